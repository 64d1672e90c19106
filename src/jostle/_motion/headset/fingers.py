"""A tracked hand's turn and the bends of its fingers, from the places of its joints."""

import math

import numpy as np

from jostle._body import armature as slots
from jostle._core.compiled import routine
from jostle._core.vec import (
    NO_TURN,
    UP,
    Quat,
    Record,
    between,
    cross,
    dot,
    from_rotvec,
    inverse,
    length,
    multiply,
    put,
    rotate,
    scale,
    sub,
    unit,
    vec,
)

HAND_JOINTS = 21
"""The wrist, and then three joints and the tip of each finger from the thumb."""
_NO_METACARPALS = np.delete(np.arange(25), [5, 10, 15, 20])
LAYOUTS = {HAND_JOINTS: np.arange(HAND_JOINTS), 25: _NO_METACARPALS, 26: _NO_METACARPALS + 1}
"""Which rows those are, by the number given: ours, WebXR's and OpenXR's."""
_INDEX, _MIDDLE, _LITTLE = 5, 9, 17


@routine
def read_hand(joints: Record, side: int, armature: Record, bends: Record) -> tuple[bool, Quat]:
    """Whether the palm is there, and its turn. A finger bone that is not gets a NaN in `bends`."""
    sign, reach = 1.0 - 2.0 * side, sub(vec(joints, _MIDDLE), vec(joints, 0))
    back = scale(cross(sub(vec(joints, _INDEX), vec(joints, _LITTLE)), reach), sign)
    if not 1e-6 < length(back) < 1.0:  # false for a NaN
        return False, NO_TURN
    aim = unit(reach)
    swing = between((sign, 0.0, 0.0), aim)
    up = rotate(swing, UP)
    roll = math.atan2(dot(cross(up, back), aim), dot(up, back))
    hand = multiply(from_rotvec(scale(aim, roll)), swing)
    for finger in range(5):
        above = hand
        for phalanx in range(3):
            k, joint = 3 * finger + phalanx, 1 + 4 * finger + phalanx
            bone = rotate(inverse(above), sub(vec(joints, joint + 1), vec(joints, joint)))
            straight = vec(armature.direction, slots.FINGERS + slots.HAND_SLOTS * side + k)
            bend = between(straight, unit(bone))
            put(bends, k, bend if length(bone) > 1e-4 else (math.nan, 0.0, 0.0, math.nan))
            above = multiply(above, bend)
    return True, hand
