"""A region on the cloth: how far, and which way, it moves any point.

The move depends on position alone. So the two sides of a seam stay together, and a pocket, a
lining or a shirt under a jacket goes with the layer over it.
"""

from dataclasses import dataclass, replace

import numpy as np

from jostle._cloth.folds import Folds, extent_m, folds_of, heights, straightened
from jostle._cloth.parameterisation import Chart, Hits, chart_about, coordinates, hits_at, points_at
from jostle._cloth.placement import Placement
from jostle._cloth.surface import Surface, face_normals
from jostle._cloth.wardrobe import Wardrobe
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.easing import smoothstep

_CELLS = 48
_HEM = 0.6  # wavelengths over which folds die away towards the edge of the cloth
_SMOOTHING = 0.4  # wavelengths over which normals are averaged


@dataclass(frozen=True, eq=False)
class Patch:
    chart: Chart
    folds: Folds
    half_size_m: Floats
    """(2,): of the grids, along and across."""
    freedom: Floats
    """(cells, cells, 1): 0 where the outermost surface is not cloth, rising to 1 away from it."""
    normals: Floats
    """(cells, cells, 3): of the outermost surface."""
    is_moved: Bools
    """(triangles,): the cloth that it may move."""
    outermost: Ints
    """The triangles of cloth that are seen, once for each cell with folds."""
    cover: float
    """The share of the folds that falls on cloth."""


def patch_of(surface: Surface, wardrobe: Wardrobe, chart: Chart, placement: Placement) -> Patch:
    folds, wave_m = folds_of(placement), placement.wavelength_m
    half = np.array([extent_m(placement), 0.5 * placement.width_m])
    lines = np.linspace(-half, half, _CELLS).T
    along, across = (each.ravel() for each in np.meshgrid(*lines, indexing="ij"))
    hits = hits_at(surface, chart, along, across)
    seen, is_cloth = hits.triangles, wardrobe.is_cloth
    is_free = (seen >= 0) & is_cloth[seen] & ~wardrobe.is_held(hits)
    if wardrobe.covers is not None:
        is_near = chart_about(wardrobe.covers, placement.joint, 0.0, 0.0).is_member
        over = hits_at(wardrobe.covers, replace(chart, is_member=is_near), along, across)
        is_free &= _radii_m(wardrobe.covers, chart, over) < _radii_m(surface, chart, hits)

    gaps = [np.square(line[:, None] - line) for line in lines]
    squares = np.where(is_free, np.inf, 0.0).reshape(_CELLS, _CELLS)
    squares = (gaps[0][:, :, None] + squares).min(axis=1)
    squares = (gaps[1] + squares[:, None, :]).min(axis=2)
    cell_m = 2.0 * float(np.hypot(*half)) / (_CELLS - 1)
    freedom = smoothstep((np.sqrt(squares) - cell_m) / (_HEM * wave_m))

    turns = across / chart.radius_m
    radial = np.column_stack([np.sin(turns), np.cos(turns)]) @ chart.axes[1:]
    normals = face_normals(surface.points, surface.triangles[seen]) * (seen >= 0)[:, None]
    normals *= np.sign(np.einsum("pa,pa->p", normals, radial))[:, None]
    blurs = [np.exp(-0.5 * gap / (_SMOOTHING * wave_m) ** 2) for gap in gaps]
    grid = (normals + 1e-3 * radial).reshape(_CELLS, _CELLS, 3)
    grid = quat.unit(np.einsum("ij,kl,jla->ika", *blurs, grid, optimize=True))

    shape = heights(folds, along, across).sum(axis=1)
    cover = float(shape @ freedom.ravel() / max(float(shape.sum()), 1e-9))
    is_moved = is_cloth & chart.is_member & _overlaps(surface, chart, half)
    outermost = seen[is_free & (shape > 0.0)]
    return Patch(chart, folds, half, freedom[..., None], grid, is_moved, outermost, cover)


def lift(patch: Patch, points: Floats) -> Floats:
    """(points, stages): the heights of the folds, about 1 on a crest."""
    along, across, _ = coordinates(patch.chart, points)
    return heights(patch.folds, along, across) * _read(patch, patch.freedom, along, across)


def directions(patch: Patch, points: Floats) -> Floats:
    """(points, 3): the cloth's normals, without the detail that is finer than a fold."""
    along, across, _ = coordinates(patch.chart, points)
    return quat.unit(_read(patch, patch.normals, along, across))


def spans(patch: Patch, starts: Floats, ends: Floats) -> tuple[Floats, Bools]:
    """How many wavelengths long edges are, where a run along a fold counts for little, and
    whether they may touch the region."""
    placement = patch.folds.placement
    along, across, _ = coordinates(patch.chart, np.concatenate([starts, ends]))
    places = np.stack([straightened(placement, along, across), across]).reshape(2, 2, -1)
    half = 0.5 * np.array([[placement.length_m], [placement.width_m]])
    is_near = ((places.min(axis=1) < half) & (places.max(axis=1) > -half)).all(axis=0)
    is_near &= np.abs(places[1, 0] - places[1, 1]) < np.pi * patch.chart.radius_m
    lengths = np.hypot(places[0, 0] - places[0, 1], 0.45 * np.linalg.norm(ends - starts, axis=1))
    return lengths / placement.wavelength_m, is_near


def _radii_m(surface: Surface, chart: Chart, hits: Hits) -> Floats:
    """How far each is from the bone, or 0 where nothing was hit."""
    return np.where(hits.triangles >= 0, coordinates(chart, points_at(surface, hits))[2], 0.0)


def _overlaps(surface: Surface, chart: Chart, half_size_m: Floats) -> Bools:
    places = np.stack(coordinates(chart, surface.points)[:2], axis=-1)[surface.triangles]
    low, high = places.min(axis=1), places.max(axis=1)
    is_behind = high[:, 1] - low[:, 1] > np.pi * chart.radius_m
    is_behind &= np.abs(places[..., 1]).min(axis=1) > half_size_m[1]
    return np.asarray(((low < half_size_m) & (high > -half_size_m)).all(axis=1) & ~is_behind)


def _read(patch: Patch, grid: Floats, along_m: Floats, across_m: Floats) -> Floats:
    place = (np.stack([along_m, across_m]) / patch.half_size_m[:, None] + 1.0) * (_CELLS - 1) / 2
    place = np.clip(place, 0.0, _CELLS - 1 - 1e-9)
    (i, j), (u, v) = place.astype(int), (place % 1.0)[..., None]
    near, far = (grid[row, j] * (1.0 - v) + grid[row, j + 1] * v for row in (i, i + 1))
    return np.asarray(near * (1.0 - u) + far * u)
