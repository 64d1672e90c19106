"""Whether a closed hand has anything in it."""

import numpy as np

from jostle._core.arrays import Bools, Floats

_CLOSED = 0.87  # of a straight finger's reach from the wrist to its last joint
_EMPTY = 0.25  # of the palm's length


def hollow_m(wrist_m: Floats, fingers_m: Floats) -> Floats:
    """(..., 3): between the palm and the fingers, from (..., fingers, 3 joints, 3) places."""
    knuckles, ends = fingers_m[..., 0, :].mean(axis=-2), fingers_m[..., 2, :].mean(axis=-2)
    return np.asarray(0.15 * wrist_m + 0.3 * knuckles + 0.55 * ends)


def is_empty(wrist_m: Floats, fingers_m: Floats, gap_m: Floats) -> Bools:
    """Whether it is closed on air, given the gap from its `hollow_m` to the nearest thing."""
    own = fingers_m - wrist_m[..., None, None, :]
    bones = np.linalg.norm(np.diff(own, axis=-2, prepend=0.0), axis=-1).mean(axis=-2)
    reach = np.linalg.norm(own[..., 2, :], axis=-1).mean(axis=-1)
    return np.asarray((reach < _CLOSED * bones.sum(axis=-1)) & (gap_m > _EMPTY * bones[..., 0]))
