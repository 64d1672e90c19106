"""Rows of values over time."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from jostle._core.arrays import Bools, Floats


def runs_of(flags: Bools, bridge: float = 0) -> list[tuple[int, int]]:
    """The first index of each run of true values, and the one after its last.

    Runs with no more than `bridge` false values between them are one.
    """
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    bridged = 2 * np.flatnonzero(edges[2::2] - edges[1:-1:2] <= bridge)
    kept = np.delete(edges, np.append(bridged + 1, bridged + 2)).tolist()
    return list(zip(kept[::2], kept[1::2], strict=True))


def windows(values: Floats, reach: int) -> Floats:
    """(frames, ..., 2 reach + 1). The ends carry straight on, so a filter leaves them in place."""
    widths = [(reach, reach)] + [(0, 0)] * (values.ndim - 1)
    padded = np.pad(values, widths, mode="reflect", reflect_type="odd")
    return sliding_window_view(padded, 2 * reach + 1, axis=0)


def smoothed(values: Floats, sigma: float) -> Floats:
    """(frames, ...) under a Gaussian filter of `sigma` frames."""
    reach = round(3 * sigma)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    return np.asarray(np.einsum("...w,w->...", windows(values, reach), weights / weights.sum()))
