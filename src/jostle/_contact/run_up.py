"""What a take does just before and after a span of it, which is solved too and then dropped.

A contact is decided from its whole life, and a correction starts before it is needed. Without a
run-up, where a take is trimmed would change what its hands do.
"""

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Ints
from jostle._core.clip import Clip, sample

_BEFORE_S, _AFTER_S = 4.0, 1.0
_CUT_RAD = 1.5  # in one frame: another take, or a reference pose


def with_run_up(whole: Clip, start_s: float, span: Clip, every: int) -> tuple[Clip, Ints]:
    """The longer clip, and the span's frame for each of its own.

    It starts on a multiple of `every` of the take's frames, so that drafts take the same ones.
    """
    fps, end_s = span.fps, start_s + span.duration_s
    first_s, last_s = max(start_s - _BEFORE_S, 0.0), min(end_s + _AFTER_S, whole.duration_s)
    for cut_s in _cuts_s(whole, first_s, start_s):
        first_s = max(first_s, cut_s + 1.0 / whole.fps)
    last_s = min([last_s, *_cuts_s(whole, end_s, last_s)])
    before, after = (max(int(s * fps + 1e-3), 0) for s in (start_s - first_s, last_s - end_s))
    before = max(before - (before - round(start_s * fps)) % every, 0)
    frames = np.arange(-before, span.frames + after)
    return sample(whole, start_s + frames / fps, fps) if before + after else span, frames


def _cuts_s(whole: Clip, start_s: float, end_s: float) -> list[float]:
    """The times of the frames between these that a cut follows."""
    first = int(start_s * whole.fps + 1e-3)
    turns = whole.rotations[first : round(end_s * whole.fps) + 1]
    is_cut = (quat.angle_between(turns[:-1], turns[1:]) > _CUT_RAD).sum(axis=1) >= 2
    return [(first + frame) / whole.fps for frame in np.flatnonzero(is_cut).tolist()]
