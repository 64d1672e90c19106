"""A hand's shape as anatomical angles in degrees, and the shapes that have names."""

import math
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from jostle._body.mannequin.landmarks import curl_axis
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.compiled import realtime, routine
from jostle._core.vec import Quat, Vec, from_rotvec, multiply, put, scale

Fingers: TypeAlias = Mapping[str, float]
"""Angles that are left out are at ease. `knuckle` and `curl` name all four fingers'."""

FINGER_ANGLES = {  # at ease; least; most; how many degrees give way as easily as one
    "fan": (1.5, 0, 9, 0.05),
    "oppose": (14, -40, 55, 1.5),  # the thumb, round to face the palm
    "adduct": (16, -20, 30, 0.7),  # and towards the fingers
    "thumb": (14, -5, 45, 1.0),
    **{f"knuckle{i}": (easy, -15, 80, 1.5) for i, easy in enumerate((10, 15, 19, 22))},
    **{f"curl{i}": (easy, 2, 85, 0.8) for i, easy in enumerate((20, 25, 29, 32))},
}

LOOSE: Fingers = {}
FLAT: Fingers = {"fan": 2, "oppose": -15, "adduct": 18, "thumb": 3, "knuckle": 5, "curl": 6}
SPREAD: Fingers = {"fan": 8, "oppose": -15, "adduct": -6, "thumb": 0, "knuckle": 0, "curl": 5}
CUPPED: Fingers = {"fan": 8, "oppose": 22, "adduct": -4, "thumb": 14, "knuckle": 18, "curl": 30}
GRIP: Fingers = {"fan": 1, "oppose": 42, "adduct": 4, "thumb": 28, "knuckle": 48, "curl": 62}
FIST: Fingers = {"fan": 0, "oppose": 30, "adduct": 18, "thumb": 42, "knuckle": 78, "curl": 92}
INDEX: Fingers = {**FIST, "knuckle0": 2, "curl0": 2}
THUMB: Fingers = {**FIST, "oppose": -28, "adduct": -34, "thumb": -8}

SHAPES = {
    "relaxed": LOOSE,
    "flat": FLAT,
    "spread": SPREAD,
    "cupped": CUPPED,
    "grip": GRIP,
    "fist": FIST,
    "point": INDEX,
    "thumbs up": THUMB,
}

FANS = np.array([-1.0, 0.0, 0.9, 2.0])
"""How far each finger, from the index, goes sideways for a degree of `fan`."""
_FANS = tuple(FANS.tolist())


def angles_of(shape: Fingers) -> Floats:
    """(finger angles,)."""
    return np.array(
        [shape.get(n, shape.get(n.rstrip("0123"), row[0])) for n, row in FINGER_ANGLES.items()]
    )


def finger_turns(side: str, angles: Floats, left_thumb: Floats) -> Floats:
    """(..., 15, 4): each joint's turn about the T-pose's axes, from the thumb's root outward.

    `left_thumb` is the way that the left thumb points in the T-pose.
    """
    rows = np.array(angles, dtype=float, order="C").reshape(-1, len(FINGER_ANGLES))
    turns, axis = np.empty((len(rows), 15, 4)), curl_axis("Thumb", quat.unit(left_thumb))
    _turn_hands(turns, np.arange(15), int(side == "right"), rows, tuple(axis.tolist()))
    return turns.reshape(*angles.shape[:-1], 15, 4)


@routine
def about(side: int, x: float, y: float, z: float) -> Quat:
    """Degrees, as the left side would turn. Side 0 is the left."""
    sign = 1.0 - 2.0 * side
    return from_rotvec(scale((x, sign * y, sign * z), math.pi / 180.0))


@routine
def turn_fingers(turns: Floats, joints: Ints, side: int, a: Floats, thumb_axis: Vec) -> None:
    """Put the turns of a hand's 15 joints in these rows, from its angles."""
    fan, oppose, adduct, (x, y, z) = a[0], a[1], a[2], scale(thumb_axis, a[3])
    put(turns, joints[0], multiply(about(side, oppose, 0.0, 0.0), about(side, 0.0, adduct, 0.0)))
    put(turns, joints[1], about(side, x, y, z))
    put(turns, joints[2], about(side, x, y, z))
    for k in range(4):
        row, knuckle, curl = 3 + 3 * k, a[4 + k], a[8 + k]
        turn = multiply(about(side, 0.0, fan * _FANS[k], 0.0), about(side, 0.0, 0.0, -knuckle))
        put(turns, joints[row], turn)
        put(turns, joints[row + 1], about(side, 0.0, 0.0, -curl))
        put(turns, joints[row + 2], about(side, 0.0, 0.0, -0.55 * curl))


@realtime
def _turn_hands(turns: Floats, joints: Ints, side: int, angles: Floats, thumb_axis: Vec) -> None:
    for k in range(len(angles)):
        turn_fingers(turns[k], joints, side, angles[k], thumb_axis)
