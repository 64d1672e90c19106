"""The points of a wearer that devices can track. Their lengths are in standing eye heights."""

import math

import numpy as np

from jostle._core.compiled import routine
from jostle._core.vec import Quat, Vec, from_rotvec, rotate

NAMES = (
    *("head", "left_hand", "right_hand", "hips"),
    *("left_foot", "right_foot", "left_elbow", "right_elbow"),
)
EYES, WRIST, PELVIS, ANKLE, ELBOW = 0, 1, 3, 4, 6
"""The left one's row, where there are two. The right's is the next."""
COUNT = len(NAMES)

POINTS = np.dtype(
    [
        ("dt_s", "f8"),
        ("warm", "?"),  # whether this frame follows on from the last
        ("eyes_m", "f8"),  # the unit, in the room
        ("at", "f8", (COUNT, 3)),
        ("turn", "f8", (COUNT, 4)),  # from the T-pose, as a slot's
        ("trust", "f8", COUNT),  # 1 while it is tracked, and easing to 0 once it is lost
    ],
    align=True,
)


@routine
def on_floor(point: Vec) -> complex:
    return complex(point[2], point[0])


@routine
def over(place: complex, height: float) -> Vec:
    return (place.imag, height, place.real)


@routine
def yawed(heading: float) -> Quat:
    return from_rotvec((0.0, heading, 0.0))


@routine
def facing_of(turn: Quat) -> complex:
    """The way that a head or a foot faces. It holds when that looks straight up or down."""
    left, ahead = rotate(turn, (1.0, 0.0, 0.0)), rotate(turn, (0.0, 0.0, 1.0))
    return -1j * on_floor(left) + on_floor(ahead) * left[1] ** 2


@routine
def angle_of(direction: complex) -> float:
    return math.atan2(direction.imag, direction.real)
