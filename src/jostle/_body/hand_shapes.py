"""A hand's shape as anatomical angles in degrees, and the shapes that have names."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from jostle._body.mannequin.landmarks import curl_axis
from jostle._core import quat
from jostle._core.arrays import Floats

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
_X, _Y, _Z = np.eye(3)


def angles_of(shape: Fingers) -> Floats:
    """(finger angles,)."""
    return np.array(
        [shape.get(n, shape.get(n.rstrip("0123"), row[0])) for n, row in FINGER_ANGLES.items()]
    )


def finger_turns(side: str, angles: Floats, left_thumb: Floats) -> Floats:
    """(..., 15, 4): each joint's turn about the T-pose's axes, from the thumb's root outward.

    `left_thumb` is the way that the left thumb points in the T-pose.
    """
    fan, oppose, adduct, thumb, knuckles, curls = np.split(np.radians(angles), [1, 2, 3, 4, 8], -1)
    # Each joint turns up to twice, in order, as the left one would.
    rotvecs = np.zeros((2, *angles.shape[:-1], 15, 3))
    first, second = rotvecs
    first[..., 0, :], second[..., 0, :] = oppose * _X, adduct * _Y
    first[..., 1, :] = first[..., 2, :] = thumb * curl_axis("Thumb", quat.unit(left_thumb))
    first[..., 3::3, 1], second[..., 3::3, 2] = fan * FANS, -knuckles
    first[..., 4::3, 2], first[..., 5::3, 2] = -curls, -0.55 * curls
    a, b = quat.from_rotvec(rotvecs if side == "left" else rotvecs * [1.0, -1.0, -1.0])
    return quat.multiply(a, b)
