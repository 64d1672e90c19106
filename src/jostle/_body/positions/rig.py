"""The state of the solve: a measured body, one frame's points, and the pose made of them."""

import math

import numpy as np

from jostle._body.positions.landmarks import COUNT
from jostle._core.compiled import routine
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
    multiply,
    put,
    quat,
    rotate,
    scale,
    sub,
    unit,
    vec,
)

X: Vec = (1.0, 0.0, 0.0)
Z: Vec = (0.0, 0.0, 1.0)

# Rows are by landmark. At rest the body is in the T-pose, and no joint is turned.
RIG = np.dtype(
    [
        ("has", "u1", COUNT),  # whether the points include it
        ("joint", "i8", COUNT),  # its index in the skeleton, or -1
        ("parent", "i8", COUNT),
        ("offset", "f8", (COUNT, 3)),
        ("target", "i8", COUNT),  # the landmark that its bone points at, or -1
        ("aim", "f8", (COUNT, 3)),  # the way to that at rest
        ("chest", "i8"),  # the top joint of the back
        ("rise", "f8", COUNT),  # how far a joint of the back turns with the shoulders, 0 to 1
        ("collars", "f8"),  # how much the collarbones' roots count for the chest's turn
        ("face", "f8", (3, COUNT)),  # weights that give the head's left, its front and its middle
        ("face_rest", "f8", (3, 3)),
        ("knuckles", "i8", (2, 2)),  # for each hand, two landmarks that it points between
        ("across", "i8", (2, 2)),  # and two that show its thumb's side
        ("points", "f8", (COUNT, 3)),
        ("trust", "f8", COUNT),  # 0 for a point of a hand or a foot that has been lost for long
        ("dt_s", "f8"),
        ("warm", "?"),
        ("floor", "f8"),
        ("twist", "f8", 4),  # of the arms and legs, kept for while they are straight
        ("wrist", "f8", (2, 2)),  # an inferred hand's roll and bend
        ("flex", "f8", (2, 4)),  # an inferred foot's turn on its shin
        ("last_ankle", "f8", (2, 3)),
        ("moved", "f8", 2),  # each ankle since the last frame
        ("firm", "f8", 2),  # 1 for a foot that is standing, and 0 for one that swings
        ("give", "f8", (4, 3)),  # the pelvis's shift and roll, and both again after more smoothing
        ("at", "f8", (COUNT, 3)),
        ("turn", "f8", (COUNT, 4)),  # in the world
    ],
    align=True,
)


@routine
def across(v: Vec, axis: Vec) -> Vec:
    """The part of a vector that is square to a unit axis."""
    return along(v, axis, -dot(v, axis))


@routine
def angle_about(axis: Vec, start: Vec, end: Vec) -> float:
    a, b = across(start, axis), across(end, axis)
    return math.atan2(dot(cross(a, b), axis), dot(a, b))


@routine
def turned(turn: Quat, axis: Vec, angle: float) -> Quat:
    return multiply(from_rotvec(scale(axis, angle)), turn)


@routine
def aimed(turn: Quat, rest: Vec, way: Vec) -> Quat:
    """By the shortest swing, so that what points along `rest` when unturned points this way."""
    return multiply(between(rotate(turn, unit(rest)), unit(way)), turn)


@routine
def aligned(rest: Vec, rest_side: Vec, way: Vec, side: Vec) -> Quat:
    """The turn that takes `rest` along `way`, and `rest_side` as near as it can to `side`."""
    way = unit(way)
    swing = between(unit(rest), way)
    return turned(swing, way, angle_about(way, rotate(swing, rest_side), side))


@routine
def seen(rig: Record, start: int, end: int) -> Vec:
    """From one point to another."""
    return sub(vec(rig.points, end), vec(rig.points, start))


@routine
def attach(rig: Record, mark: int) -> Quat:
    """Put a joint in its place on its parent, and give the parent's turn."""
    above = quat(rig.turn, rig.parent[mark])
    put(rig.at, mark, add(vec(rig.at, rig.parent[mark]), rotate(above, vec(rig.offset, mark))))
    return above
