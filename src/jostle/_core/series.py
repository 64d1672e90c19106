"""Rows of values over time."""

import math
from collections.abc import Iterator
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from jostle._core.arrays import Bools, Floats, Ints

Ends: TypeAlias = Literal["straight", "mirrored", "held", "zero"]
"""How values go on past their ends. If straight on, a filter leaves the ends in place."""

_PADDING: dict[Ends, dict[str, Any]] = {
    "straight": {"mode": "reflect", "reflect_type": "odd"},
    "mirrored": {"mode": "reflect"},
    "held": {"mode": "edge"},
    "zero": {"mode": "constant"},
}
_NARROWEST = 0.35  # frames: under a narrower Gaussian, a line has no second point


def runs_of(flags: Bools, bridge: float = 0) -> list[tuple[int, int]]:
    """The first index of each run of true values, and the one after its last.

    Runs with no more than `bridge` false values between them are one.
    """
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    bridged = 2 * np.flatnonzero(edges[2::2] - edges[1:-1:2] <= bridge)
    kept = np.delete(edges, np.append(bridged + 1, bridged + 2)).tolist()
    return list(zip(kept[::2], kept[1::2], strict=True))


def blocks(count: int, size: int = 512) -> Iterator[slice]:
    """So many rows, a few at a time, which bounds the temporaries on long takes."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def windows(values: Floats | Bools, reach: int, ends: Ends = "straight") -> Floats:
    """(frames, ..., 2 reach + 1): each frame with its neighbours."""
    widths = [(reach, reach)] + [(0, 0)] * (values.ndim - 1)
    return sliding_window_view(np.pad(values, widths, **_PADDING[ends]), 2 * reach + 1, axis=0)


def filtered(values: Floats, weights: Floats, ends: Ends = "straight") -> Floats:
    """(frames, ...): each frame's neighbours, summed under an odd number of weights."""
    return np.asarray(np.einsum("...w,w->...", windows(values, len(weights) // 2, ends), weights))


def bell(sigma: float, reach: int) -> Floats:
    """A Gaussian's weights for `reach` frames on either side."""
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    return np.asarray(weights / weights.sum())


def smoothed(values: Floats, sigma: float) -> Floats:
    """(frames, ...) under a Gaussian filter of `sigma` frames."""
    return filtered(values, bell(sigma, round(3 * sigma)))


def local_lines(values: Floats, sigma: float, sigmas: float) -> tuple[Floats, Floats]:
    """The level, and the slope a frame, of a line through each of (frames > 1, axes) values.

    Its neighbours are weighted by a Gaussian of `sigma` frames, cut off at so many `sigmas`. The
    line needs no made-up frames, so a steady motion is followed right to its ends.
    """
    sigma = max(sigma, _NARROWEST)
    reach = math.ceil(sigmas * sigma)
    weights, steps = bell(sigma, reach), np.arange(-reach, reach + 1)
    ones = np.ones((len(values), 1))
    n0, n1, n2 = (filtered(ones, weights * steps**power, "zero") for power in range(3))
    s0, s1 = (filtered(values - values[0], weights * steps**power, "zero") for power in range(2))
    spread = n0 * n2 - n1 * n1
    return values[0] + (n2 * s0 - n1 * s1) / spread, (n0 * s1 - n1 * s0) / spread


def interpolated(at: Floats | Ints | float, known_at: Floats | Ints, values: Floats) -> Floats:
    """(..., columns): `np.interp` for (rows, columns) values."""
    return np.stack([np.interp(at, known_at, column) for column in np.transpose(values)], axis=-1)


def strays(places: Floats, reach: int) -> Floats:
    """(frames, n): the furthest that (frames, n, 3) places get within `reach` frames, or NaN."""
    furthest, starts = np.full(places.shape[:2], np.nan), max(len(places) - reach, 0)
    furthest[:starts] = 0.0
    for step in range(1, reach + 1):
        away = np.linalg.norm(places[step : step + starts] - places[:starts], axis=-1)
        np.maximum(furthest[:starts], away, out=furthest[:starts])
    return furthest
