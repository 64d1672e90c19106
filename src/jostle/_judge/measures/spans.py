"""Runs of frames, and statistics over a moving window."""

from collections.abc import Callable
from typing import Any

import numpy as np

from jostle._core.arrays import Bools, Floats
from jostle._core.series import runs_of, windows

MERGE_S = 0.2
"""Faulty frames that are no further apart than this belong to one finding."""


def runs(flags: Bools, fps: float, merge_s: float = 0.0, least_s: float = 0.0) -> list[slice]:
    """The runs of true frames, joined across short gaps.

    A run is kept if its true frames, each lasting 1 / fps, add up to `least_s` or are all there is.
    """
    least = min(least_s * fps - 1e-6, len(flags))
    found = (slice(*run) for run in runs_of(flags, merge_s * fps + 1e-6))
    return [run for run in found if np.count_nonzero(flags[run]) >= least]


def lasting(flags: Bools, fps: float, least_s: float) -> Bools:
    """The flags without their runs that are shorter than this."""
    kept = np.zeros(len(flags), dtype=bool)
    for run in runs(flags, fps, least_s=least_s):
        kept[run] = True
    return kept


def peak(values: Floats, run: slice) -> int:
    """The frame of a run with the greatest value."""
    return int(run.start + np.nanargmax(values[run]))


def moving(statistic: Callable[..., Any], values: Floats | Bools, reach: int) -> Floats:
    """A statistic such as `np.min` of each (frames,) value with `reach` on either side."""
    return np.asarray(statistic(windows(values, reach, "mirrored"), axis=-1))
