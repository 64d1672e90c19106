"""From what the figure is asked to be, to the turns of its joints."""

import math

from jostle._body import armature as slots
from jostle._body.hand_shapes import FANS
from jostle._body.mannequin.rig import TWISTS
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
from jostle._motion.actor.figure import (
    CHEST_BEND,
    HEAD_BEND,
    HIPS_BEND,
    WAIST_BEND,
    clamp,
    lesser,
)
from jostle._motion.posture import ARM

_TWISTS, _FANS, _HAND = tuple(TWISTS.values()), tuple(FANS.tolist()), ARM.stop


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
def reach(f: Record, slot: int, goal: Vec, pole: Vec, hinge: Vec) -> None:
    """Bring the end of the limb that starts at a slot to a place, with its middle towards `pole`.

    `hinge` is the axis at rest about which it bends. It never snaps quite straight.
    """
    upper, lower, end = f.joint[slot], f.joint[slot + 1], f.joint[slot + 2]
    above, bone = quat(f.turn, f.parent[upper]), unit(vec(f.offset, lower))
    line = sub(goal, add(vec(f.at, f.parent[upper]), rotate(above, vec(f.offset, upper))))
    a, b = length(vec(f.offset, lower)), length(vec(f.offset, end))
    span = max(lesser(length(line), 0.9995 * (a + b), 0.002), 0.15 * (a + b))
    lifted = math.acos(clamp((a * a + span * span - b * b) / (2.0 * a * span), -1.0, 1.0))
    folded = math.pi - math.acos(clamp((a * a + b * b - span * span) / (2.0 * a * b), -1.0, 1.0))
    line = unit(line)
    swing, wanted = between(bone, line), unit(cross(pole, line))
    axis = rotate(swing, hinge)
    roll = math.atan2(dot(cross(axis, wanted), line), dot(axis, wanted))
    turn = multiply(
        multiply(from_rotvec(scale(line, roll)), swing), from_rotvec(scale(hinge, -lifted))
    )
    set_joint(f, upper, multiply(inverse(above), turn))
    set_joint(f, lower, from_rotvec(scale(hinge, folded)))


@routine
def pose_legs(f: Record) -> None:
    hips = f.joint[slots.HIPS]
    turn = multiply(from_rotvec((0.0, f.heading, 0.0)), bent(vec(f.bends, HIPS_BEND), 1.0))
    sockets = (0.0, f.offset[f.joint[slots.THIGH], 1], f.offset[f.joint[slots.THIGH], 2])
    put(f.local, hips, turn)
    put(f.turn, hips, turn)
    put(f.at, hips, sub(vec(f.pelvis, 0), rotate(turn, sockets)))
    for side in range(2):
        thigh = slots.THIGH + slots.LIMB * side
        # A knee that is drawn up points up as well as ahead.
        line = sub(vec(f.ankles, side), vec(f.pelvis, 0))
        pole = along(vec(f.knee_ways, side), (0.0, 1.0, 0.0), dot(line, vec(f.knee_ways, side)))
        reach(f, thigh, vec(f.ankles, side), pole, (1.0, 0.0, 0.0))
        shin = inverse(quat(f.turn, f.joint[thigh + 1]))
        set_joint(f, f.joint[thigh + 2], multiply(shin, quat(f.foot_turns, side)))
        set_joint(f, f.joint[thigh + 3], from_rotvec((-f.toe_bends[side], 0.0, 0.0)))


@routine
def pose_spine(f: Record) -> None:
    waist, chest, head = vec(f.bends, WAIST_BEND), vec(f.bends, CHEST_BEND), vec(f.bends, HEAD_BEND)
    set_joint(f, f.joint[slots.SPINE], bent(waist, 0.65))
    set_joint(f, f.joint[slots.CHEST], bent(along(scale(waist, 0.35), chest, 0.4), 1.0))
    set_joint(f, f.joint[slots.UPPER_CHEST], bent(chest, 0.6))
    set_joint(f, f.joint[slots.NECK], bent(head, 0.42))
    set_joint(f, f.joint[slots.HEAD], bent(head, 0.58))


@routine
def _about(side: int, x: float, y: float, z: float) -> Quat:
    """Degrees, as the left side would turn."""
    sign = 1.0 - 2.0 * side
    return from_rotvec(scale((x, sign * y, sign * z), math.pi / 180.0))


@routine
def pose_arm(f: Record, side: int) -> None:
    """From its angles, as `posture` defines them."""
    a, collar = f.arms[side], slots.COLLAR + slots.LIMB * side
    shrug, hunch, swing, spread, twist, elbow = a[0], a[1], a[2], a[3], a[4], a[5]
    pronate, flex, deviate = a[6], a[7], a[8]
    set_joint(
        f, f.joint[collar], multiply(_about(side, 0.0, -hunch, 0.0), _about(side, 0.0, 0.0, shrug))
    )
    turn = multiply(_about(side, -swing, 0.0, 0.0), _about(side, 0.0, 0.0, spread - shrug - 90.0))
    set_joint(f, f.joint[collar + 1], multiply(turn, _about(side, twist, 0.0, 0.0)))
    set_joint(f, f.joint[collar + 2], _about(side, 0.0, -elbow, 0.0))
    turn = multiply(_about(side, pronate, 0.0, 0.0), _about(side, 0.0, 0.0, -flex))
    set_joint(f, f.joint[collar + 3], multiply(turn, _about(side, 0.0, -deviate, 0.0)))
    for k in range(len(_TWISTS)):
        put(f.local, f.twists[side, k], _about(side, _TWISTS[k] * pronate, 0.0, 0.0))
    fan, oppose, adduct, thumb = a[_HAND], a[_HAND + 1], a[_HAND + 2], a[_HAND + 3]
    first, (x, y, z) = slots.FINGERS + slots.HAND_SLOTS * side, scale(vec(f.thumb_axis, 0), thumb)
    put(
        f.local,
        f.joint[first],
        multiply(_about(side, oppose, 0.0, 0.0), _about(side, 0.0, adduct, 0.0)),
    )
    put(f.local, f.joint[first + 1], _about(side, x, y, z))
    put(f.local, f.joint[first + 2], _about(side, x, y, z))
    for finger in range(4):
        slot, knuckle, curl = first + 3 + 3 * finger, a[_HAND + 4 + finger], a[_HAND + 8 + finger]
        turn = multiply(
            _about(side, 0.0, fan * _FANS[finger], 0.0), _about(side, 0.0, 0.0, -knuckle)
        )
        put(f.local, f.joint[slot], turn)
        put(f.local, f.joint[slot + 1], _about(side, 0.0, 0.0, -curl))
        put(f.local, f.joint[slot + 2], _about(side, 0.0, 0.0, -0.55 * curl))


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
