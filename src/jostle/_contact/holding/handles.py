"""Where a long thing is held, and which end does the work, from its shape."""

from dataclasses import dataclass

import numpy as np

from jostle._core import series
from jostle._core.arrays import Floats, Ints
from jostle._core.topology import area_vectors

_STATIONS = 96
_SLENDER = 2.5  # a pole's length over its thickness; a blade or a brush may be wider than that
_LONGER = 1.3  # and over that width
_ROUND = 0.55  # a section's least width over its greatest
_EVEN = 1.45  # a handle's thickest section over its thinnest
_OWN_AXIS = 0.95  # the cosine within which a model's own axis is taken for the long one


@dataclass(frozen=True, eq=False)
class Handle:
    """In the thing's own frame."""

    butt_m: Floats
    """The middle of its rear end."""
    way: Floats
    """From there to the working end."""
    edge: Floats
    """Across that, the way in which the thing is widest."""
    length_m: float
    thickness_m: float


def handle_of(positions: Floats, triangles: Ints) -> Handle | None:
    """The thin, round stretch of a long thing; None if the thing is not long.

    A model that was made for a socket has its origin where it is held, which settles a doubt.
    """
    axes = _axes(positions, triangles)
    own = positions @ axes.T
    low, sides = own.min(axis=0), np.ptp(own, axis=0)
    if sides[0] <= max(_SLENDER * sides[2], _LONGER * sides[1]):
        return None
    step = sides[0] / _STATIONS
    stations = low[0] + step * (np.arange(_STATIONS) + 0.5)
    middles, widths = _sections(own, triangles, stations)
    thickness = widths.max(axis=1)
    if np.quantile(thickness, 0.1) * 2.0 * _SLENDER > sides[0]:
        return None
    is_round = (widths.min(axis=1) > _ROUND * thickness) & (thickness > 0.0)
    is_round = is_round if is_round.sum() > _STATIONS // 16 else thickness > 0.0
    is_thin = is_round & (thickness <= _EVEN * np.quantile(thickness[is_round], 0.25))
    runs, origin = series.runs_of(is_thin, 1), -low[0] / step
    first, end = max(runs, key=lambda run: run[1] - run[0])
    held = [run for run in runs if run[0] - 2 <= origin <= run[1] + 2 and run[1] - run[0] > 4]
    off_centre = abs(origin / _STATIONS - 0.5)
    if held:
        first, end = held[0]
    elif 0.1 < off_centre < 0.4:  # such as a rifle, whose only thin part is its barrel
        first, end = sorted((round(origin), _STATIONS // 2 + round(0.2 * (_STATIONS / 2 - origin))))
    is_forward = first + end < _STATIONS or (
        first + end == _STATIONS and origin < first + 0.5 * end
    )
    butt = low[0] + step * (first if is_forward else end)
    return Handle(
        np.array([butt, *np.median(middles[first:end], axis=0)]) @ axes,
        axes[0] if is_forward else -axes[0],
        axes[1],
        (end - first) * step,
        float(np.median(thickness[first:end])),
    )


def _axes(positions: Floats, triangles: Ints) -> Floats:
    """(3, 3): rows for the ways in which it is longest, widest and thinnest."""
    areas = np.linalg.norm(area_vectors(positions, triangles), axis=1).repeat(3) + 1e-12
    spread = np.cov(positions[triangles].reshape(-1, 3).T, aweights=areas)
    axes = np.linalg.eigh(spread)[1].T[::-1]
    own = np.eye(3)[np.argsort(-np.ptp(positions, axis=0))]
    slanted, square = (np.ptp(positions @ each.T, axis=0).prod() for each in (axes, own))
    return own if abs(axes[0] @ own[0]) > _OWN_AXIS or square <= slanted else axes


def _sections(own: Floats, triangles: Ints, stations: Floats) -> tuple[Floats, Floats]:
    """The (stations, 2) middles and widths of the cuts across the first axis."""
    starts, ends = own[triangles.ravel()], own[np.roll(triangles, 1, axis=1).ravel()]
    middles, widths = np.zeros((2, len(stations), 2))
    for k, station in enumerate(stations):
        crosses = (starts[:, 0] < station) != (ends[:, 0] < station)
        if crosses.any():
            a, b = starts[crosses], ends[crosses]
            cut = (a + (b - a) * (station - a[:, :1]) / (b[:, :1] - a[:, :1]))[:, 1:]
            middles[k], widths[k] = 0.5 * (cut.min(axis=0) + cut.max(axis=0)), np.ptp(cut, axis=0)
    return middles, widths
