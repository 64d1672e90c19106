"""A trunk that hangs from the eyes, and leans as little as it must to place its pelvis."""

from jostle._body import armature as slots
from jostle._contact.solver.kinematics import bend_pose
from jostle._core.compiled import routine
from jostle._core.vec import (
    ZERO,
    Record,
    Vec,
    add,
    along,
    basis,
    cross,
    dot,
    from_rotvec,
    length,
    multiply,
    put,
    quat,
    rotate,
    scale,
    sub,
    vec,
)
from jostle._motion.headset.build import TRUNK

_ROUNDS, _MOST_STEP = 5, 0.4
_SEGMENTS = len(TRUNK)


@routine
def pelvis_of(pose: Record) -> Vec:
    return scale(add(vec(pose.at, slots.THIGH), vec(pose.at, slots.THIGH + slots.LIMB)), 0.5)


@routine
def eyes_in(b: Record, pose: Record) -> Vec:
    return add(vec(pose.at, slots.HEAD), rotate(quat(pose.turn, slots.HEAD), vec(b.eyes, 0)))


@routine
def hang(b: Record, armature: Record, pose: Record, unbent: Record, eyes: Vec) -> None:
    """Join up a pose whose body slots have their turns in the world, with its eyes at a place."""
    bend_pose(armature, pose, unbent)
    shift = sub(eyes, eyes_in(b, pose))
    for slot in range(armature.count):
        put(pose.at, slot, add(vec(pose.at, slot), shift))


@routine
def _lever(b: Record, k: int) -> Vec:
    return rotate(from_rotvec(vec(b.wanted_lean, k)), vec(b.levers, k))


@routine
def _column(b: Record, axis: int, slack: float) -> Vec:
    """How the pelvis moves under a unit pull along an axis."""
    moved = scale(basis(axis), slack)
    for k in range(_SEGMENTS):
        lever = _lever(b, k)
        moved = along(moved, cross(cross(lever, basis(axis)), lever), b.give[k])
    return moved


@routine
def lean_to(
    b: Record, armature: Record, pose: Record, goal: Vec, slack: tuple[float, float], share: float
) -> None:
    """Turn the trunk's slots, by damped least squares. The pose must then be hung again.

    Args:
        slack: How loosely the pelvis is tied to its goal, across the floor and in height.
        share: Of the way from the last frame's lean to this one's.
    """
    eyes = above = eyes_in(b, pose)
    for k in range(_SEGMENTS - 1, -1, -1):
        below = pelvis_of(pose) if k == 0 else vec(pose.at, k) if armature.real[k] else above
        put(b.levers, k, sub(below, above))
        put(b.wanted_lean, k, ZERO)
        above = below
    pulled = ZERO
    for _ in range(_ROUNDS):
        miss = sub(
            sub(goal, eyes), (slack[0] * pulled[0], slack[1] * pulled[1], slack[0] * pulled[2])
        )
        for k in range(_SEGMENTS):
            miss = sub(miss, _lever(b, k))
        x, y, z = _column(b, 0, slack[0]), _column(b, 1, slack[1]), _column(b, 2, slack[0])
        pull = (dot(miss, cross(y, z)), dot(miss, cross(z, x)), dot(miss, cross(x, y)))
        pull, most = scale(pull, 1.0 / dot(x, cross(y, z))), _MOST_STEP
        for k in range(_SEGMENTS):
            most = max(most, b.give[k] * length(cross(_lever(b, k), pull)))
        pull = scale(pull, _MOST_STEP / most)
        pulled = add(pulled, pull)
        for k in range(_SEGMENTS):
            put(
                b.wanted_lean, k, along(vec(b.wanted_lean, k), cross(_lever(b, k), pull), b.give[k])
            )
    for k in range(_SEGMENTS):
        put(b.lean, k, along(vec(b.lean, k), sub(vec(b.wanted_lean, k), vec(b.lean, k)), share))
        put(pose.turn, k, multiply(from_rotvec(vec(b.lean, k)), quat(pose.turn, k)))
    for collar in (slots.COLLAR, slots.COLLAR + slots.LIMB):
        chest = from_rotvec(vec(b.lean, slots.CHEST))
        put(pose.turn, collar, multiply(chest, quat(pose.turn, collar)))
