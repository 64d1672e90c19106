"""One joint or one limb of any rig's pose, for compiled code."""

import math
from typing import NamedTuple

from jostle._core.arrays import Floats, Ints
from jostle._core.compiled import routine
from jostle._core.vec import (
    NO_TURN,
    ZERO,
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
    normalised,
    put,
    quat,
    rotate,
    scale,
    sub,
    unit,
    vec,
)

_LOCKED_RAD = 0.15


class Posed(NamedTuple):
    """A skeleton, and a pose whose joints are relative to their parents."""

    parents: Ints
    turns: Floats
    places: Floats


@routine
def placed(parents: Ints, turns: Floats, places: Floats, joint: int, top: int) -> tuple[Quat, Vec]:
    """A joint in the frame of one above it."""
    turn, at = NO_TURN, ZERO
    while joint != top:
        own = quat(turns, joint)
        turn, at = multiply(own, turn), add(vec(places, joint), rotate(own, at))
        joint = parents[joint]
    return turn, at


@routine
def in_world(p: Posed, joint: int) -> tuple[Quat, Vec]:
    return placed(p.parents, p.turns, p.places, joint, -1)


@routine
def towards(a: Quat, b: Quat, share: float) -> Quat:
    """Part of the way from one rotation to another, the short way round."""
    other = math.copysign(share, a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3])
    own = 1.0 - share
    return normalised(
        (
            own * a[0] + other * b[0],
            own * a[1] + other * b[1],
            own * a[2] + other * b[2],
            own * a[3] + other * b[3],
        )
    )


@routine
def set_turn(p: Posed, joint: int, turn: Quat) -> None:
    """Give a joint this rotation in the world."""
    put(p.turns, joint, normalised(multiply(inverse(in_world(p, p.parents[joint])[0]), turn)))


@routine
def bend_limb(p: Posed, limb: Record, goal: Vec, turn: Quat) -> float:
    """Put a limb's end at a place and a rotation in the world, by the least change.

    `limb` has three `joints`, and the `hinge` of the middle one in its parent's frame. It returns
    how far the end falls short.
    """
    upper, lower, end = limb.joints[0], limb.joints[1], limb.joints[2]
    (first, a), (second, b), c = in_world(p, upper), in_world(p, lower), in_world(p, end)[1]
    above, below = sub(b, a), sub(c, b)
    hinge = rotate(multiply(second, inverse(quat(p.turns, lower))), vec(limb.hinge, 0))
    # A straight limb has no plane of its own, and one that is bent may be off its hinge.
    plane = cross(unit(above), unit(below))
    axis = unit(along(scale(hinge, 0.1), plane, math.copysign(1.0, dot(plane, hinge))))
    longest = max(0.999 * (length(above) + length(below)), length(sub(c, a)))
    span = min(length(sub(goal, a)), longest)
    fixed = dot(above, axis) * dot(below, axis)
    cosine, sine = dot(above, below) - fixed, dot(above, cross(axis, below))
    wanted = 0.5 * (span * span - dot(above, above) - dot(below, below)) - fixed
    straight = math.atan2(sine, cosine)
    bend = math.acos(min(max(wanted / (math.hypot(sine, cosine) + 1e-30), -0.95), 1.0))
    change = straight + bend
    if straight > _LOCKED_RAD:
        change = straight - bend
    elif straight > 0.0:  # one that is locked a little past straight comes back through straight
        more = max(bend - straight, 0.0)
        change = more + 2.0 * straight * min(more / 0.1, 1.0)
    folding = from_rotvec(scale(axis, change))
    reached = add(above, rotate(folding, below))
    swing = between(unit(reached), unit(sub(goal, a)))
    set_turn(p, upper, multiply(swing, first))
    set_turn(p, lower, multiply(multiply(swing, folding), second))
    set_turn(p, end, turn)
    return abs(length(sub(goal, a)) - length(reached))
