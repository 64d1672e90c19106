"""From what the figure is asked to be, to the turns of its joints."""

import math

from jostle._body import armature as slots
from jostle._core.compiled import realtime, routine
from jostle._core.vec import (
    Quat,
    Record,
    Vec,
    add,
    along,
    between,
    cross,
    dot,
    from_rotvec,
    inverse,
    length,
    multiply,
    put,
    quat,
    rotate,
    scale,
    sub,
    unit,
    vec,
)
from jostle._motion.actor.figure import CHEST_BEND, HEAD_BEND, HIPS_BEND, WAIST_BEND, clamp, lesser
from jostle._motion.posture import turn_arm


@routine
def bent(bend: Vec, share: float) -> Quat:
    """Degrees forward, to the left about the upright, and leaning left."""
    pitch, yaw, lean = scale(bend, share * math.pi / 180.0)
    turn = multiply(from_rotvec((0.0, yaw, 0.0)), from_rotvec((pitch, 0.0, 0.0)))
    return multiply(turn, from_rotvec((0.0, 0.0, -lean)))


@routine
def set_joint(f: Record, joint: int, local: Quat) -> None:
    """Its own turn, and its place in the world under a parent that has one."""
    above = quat(f.turn, f.parent[joint])
    put(f.local, joint, local)
    put(f.turn, joint, multiply(above, local))
    put(f.at, joint, add(vec(f.at, f.parent[joint]), rotate(above, vec(f.offset, joint))))


@routine
def set_hips(f: Record, turn: Quat, at: Vec) -> None:
    hips = f.joint[slots.HIPS]
    put(f.local, hips, turn)
    put(f.turn, hips, turn)
    put(f.at, hips, at)


@routine
def set_pelvis(f: Record, turn: Quat, pelvis: Vec) -> None:
    """Likewise, by the point between the hip joints."""
    _, below, ahead = vec(f.offset, f.joint[slots.THIGH])
    set_hips(f, turn, sub(pelvis, rotate(turn, (0.0, below, ahead))))


@routine
def limb_turn(f: Record, slot: int, line: Vec, pole: Vec, hinge: Vec) -> tuple[Quat, float]:
    """The turn of the limb that starts at a slot, and the radians by which it folds, for its end to
    be at `line` from its start and its middle towards `pole`.

    `hinge` is the axis at rest about which it bends. It never snaps quite straight.
    """
    lower, end = vec(f.offset, f.joint[slot + 1]), vec(f.offset, f.joint[slot + 2])
    a, b = length(lower), length(end)
    span = max(lesser(length(line), 0.9995 * (a + b), 0.002), 0.15 * (a + b))
    lifted = math.acos(clamp((a * a + span * span - b * b) / (2.0 * a * span), -1.0, 1.0))
    folded = math.pi - math.acos(clamp((a * a + b * b - span * span) / (2.0 * a * b), -1.0, 1.0))
    line = unit(line)
    swing, wanted = between(unit(lower), line), unit(cross(pole, line))
    axis = rotate(swing, hinge)
    roll = math.atan2(dot(cross(axis, wanted), line), dot(axis, wanted))
    turn = multiply(from_rotvec(scale(line, roll)), swing)
    return multiply(turn, from_rotvec(scale(hinge, -lifted))), folded


@routine
def reach(f: Record, slot: int, goal: Vec, pole: Vec, hinge: Vec) -> None:
    """Bring the end of the limb that starts at a slot to a place, as `limb_turn` has it."""
    upper = f.joint[slot]
    above = quat(f.turn, f.parent[upper])
    line = sub(goal, add(vec(f.at, f.parent[upper]), rotate(above, vec(f.offset, upper))))
    turn, folded = limb_turn(f, slot, line, pole, hinge)
    set_joint(f, upper, multiply(inverse(above), turn))
    set_joint(f, f.joint[slot + 1], from_rotvec(scale(hinge, folded)))


@routine
def pose_leg(f: Record, side: int, ankle: Vec, pole: Vec, turn: Quat, toe_bend: float) -> None:
    """`turn` is the foot's, in the world."""
    thigh = slots.THIGH + slots.LIMB * side
    reach(f, thigh, ankle, pole, (1.0, 0.0, 0.0))
    set_joint(f, f.joint[thigh + 2], multiply(inverse(quat(f.turn, f.joint[thigh + 1])), turn))
    set_joint(f, f.joint[thigh + 3], from_rotvec((-toe_bend, 0.0, 0.0)))


@routine
def pose_legs(f: Record) -> None:
    turn = multiply(from_rotvec((0.0, f.heading, 0.0)), bent(vec(f.bends, HIPS_BEND), 1.0))
    set_pelvis(f, turn, vec(f.pelvis, 0))
    for side in range(2):
        # A knee that is drawn up points up as well as ahead.
        line = sub(vec(f.ankles, side), vec(f.pelvis, 0))
        pole = along(vec(f.knee_ways, side), (0.0, 1.0, 0.0), dot(line, vec(f.knee_ways, side)))
        pose_leg(f, side, vec(f.ankles, side), pole, quat(f.foot_turns, side), f.toe_bends[side])


@routine
def pose_spine(f: Record) -> None:
    waist, chest, head = vec(f.bends, WAIST_BEND), vec(f.bends, CHEST_BEND), vec(f.bends, HEAD_BEND)
    set_joint(f, f.joint[slots.SPINE], bent(waist, 0.65))
    set_joint(f, f.joint[slots.CHEST], bent(along(scale(waist, 0.35), chest, 0.4), 1.0))
    set_joint(f, f.joint[slots.UPPER_CHEST], bent(chest, 0.6))
    set_joint(f, f.joint[slots.NECK], bent(head, 0.42))
    set_joint(f, f.joint[slots.HEAD], bent(head, 0.58))


@routine
def pose_arm(f: Record, side: int) -> None:
    """From its angles, as `posture` defines them."""
    turn_arm(f.local, f.arm_joints[side], side, f.arms[side], vec(f.thumb_axis, 0))
    for slot in range(slots.COLLAR + slots.LIMB * side, slots.HAND + slots.LIMB * side + 1):
        set_joint(f, f.joint[slot], quat(f.local, f.joint[slot]))


@realtime
def pose_trunk(figures: Record) -> None:
    pose_legs(figures[0])
    pose_spine(figures[0])


@realtime
def pose_arms(figures: Record) -> None:
    for side in range(2):
        pose_arm(figures[0], side)


@realtime
def hand_over(figures: Record, rotations: Record, translations: Record) -> None:
    """The figure's pose, as that of the stream's performer."""
    f = figures[0]
    for joint in range(f.count):
        put(rotations, joint, quat(f.local, joint))
    put(translations, f.joint[slots.HIPS], vec(f.at, f.joint[slots.HIPS]))
