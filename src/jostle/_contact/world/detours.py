"""The way round furniture that stands where the performer walked. Lengths are metres."""

import numpy as np

from jostle._contact.solver.surfaces import CHARACTER
from jostle._contact.world.bearings import Furnished
from jostle._contact.world.marks import ANKLE, HIP, KNEE
from jostle._core.arrays import Floats
from jostle._core.series import runs_of

_ANGLES = np.radians(np.arange(0, 360, 22.5))
_WAYS = np.column_stack([np.sin(_ANGLES), 0.0 * _ANGLES, np.cos(_ANGLES)])
_DISTANCES = np.arange(1, 16) * 0.1
_IN, _CLEAR = 0.01, 0.09  # from a hip, a knee or a shin to the set
_BRIDGED_S, _SAMPLES = 0.4, 12


def detours(
    room: Furnished, marks: Floats, is_free: Floats, fps: float
) -> tuple[Floats, Floats, Floats]:
    """For each frame: a way along the floor, how far to go that way, and 1 if it is needed.

    A whole passage takes one way round. Frame by frame, each would leave by its nearest side.
    """
    shins = 0.5 * (marks[:, KNEE : KNEE + 2] + marks[:, ANKLE : ANKLE + 2])
    joints = np.hstack([marks[:, HIP : KNEE + 2], shins])
    is_in = (room.gaps(CHARACTER, joints, _CLEAR).gaps.min(axis=1) < _IN) & (is_free > 0.0)
    ways, lengths = np.zeros((len(marks), 3)), np.zeros(len(marks))
    for start, stop in runs_of(is_in, _BRIDGED_S * fps):
        rows = np.unique(np.linspace(start, stop - 1, _SAMPLES).astype(np.int64))
        tried = joints[rows, None, None] + _WAYS[:, None, None] * _DISTANCES[:, None, None]
        gaps = room.at(rows).gaps(CHARACTER, tried.reshape(len(rows), -1, 3), 2.0 * _CLEAR).gaps
        is_clear = gaps.reshape(tried.shape[:-1]).min(axis=-1) > _CLEAR
        needed = np.where(is_clear.any(axis=-1), _DISTANCES[is_clear.argmax(axis=-1)], np.inf)
        best = (needed.max(axis=0) + needed[0] + needed[-1]).argmin()
        if np.isfinite(needed[:, best]).all():
            ways[start:stop] = _WAYS[best]
            lengths[start:stop] = np.interp(np.arange(start, stop), rows, needed[:, best])
    return ways, lengths, 1.0 * (lengths > 0.0)
