"""Editing a closed surface of triangles: refining a region, and cutting along a line."""

from dataclasses import dataclass

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Cloth:
    """New vertices take every value from the ends of the edge that they split."""

    points: Floats
    normals: Floats
    weights: Floats
    """(vertices, bones)."""
    fields: Floats
    """(vertices, any): signed distances to lines drawn on the surface."""
    triangles: Ints


def refined(cloth: Cloth, region: Bools) -> Cloth:
    """With every edge inside a region of vertices halved, on the curve that its normals give."""
    ends, middles = _edges(cloth, region[cloth.triangles] & region[_next(cloth.triangles)])
    finer = _split(cloth, ends, middles, np.full(len(ends), 0.5))
    edge, normals = np.diff(cloth.points[ends], axis=1), cloth.normals[ends]
    bulges = (edge * normals).sum(axis=-1, keepdims=True) * normals
    finer.points[len(cloth.points) :] += (bulges[:, 1] - bulges[:, 0]) / 8.0
    return finer


def cut(cloth: Cloth, field: int, level: float) -> Cloth:
    """With edges along the line where a field has this value."""
    values = cloth.fields[:, field] - level
    start, end = values[cloth.triangles], values[_next(cloth.triangles)]
    # The line goes through a vertex that it all but meets, and so leaves no sliver.
    crossing = (start * end < 0) & (np.minimum(abs(start), abs(end)) > 0.02 * abs(start - end))
    ends, middles = _edges(cloth, crossing)
    return _split(cloth, ends, middles, values[ends[:, 0]] / -np.diff(values[ends])[:, 0])


def _next(corners: Ints) -> Ints:
    return np.roll(corners, -1, axis=1)


def _edges(cloth: Cloth, chosen: Bools) -> tuple[Ints, Ints]:
    """The (edges, 2) ends of the chosen sides of triangles, and for (triangles, 3) sides the
    vertex that will split each, or -1."""
    start, end = cloth.triangles[chosen], _next(cloth.triangles)[chosen]
    count = len(cloth.points)
    keys, which = np.unique(
        np.minimum(start, end) * count + np.maximum(start, end), return_inverse=True
    )
    middles = np.full(cloth.triangles.shape, -1)
    middles[chosen] = count + which
    return np.stack(np.divmod(keys, count), axis=-1), middles


def _split(cloth: Cloth, ends: Ints, middles: Ints, shares: Floats) -> Cloth:
    def extended(values: Floats) -> Floats:
        start, end = values[ends.T]
        return np.concatenate(
            [values, start + shares[:, None].astype(values.dtype) * (end - start)]
        )

    count = (middles >= 0).sum(axis=1)
    pieces = [cloth.triangles[count == 0]]
    for splits in (1, 2, 3):
        # Turned so that the split sides come first.
        own = middles[count == splits]
        first = (own.argmax(axis=1) if splits == 1 else own.argmin(axis=1) + 1)[:, None]
        order = (first + np.arange(3)) % 3
        a, b, c = np.take_along_axis(cloth.triangles[count == splits], order, axis=1).T
        ab, bc, ca = np.take_along_axis(own, order, axis=1).T
        patterns = {
            1: [(a, ab, c), (ab, b, c)],
            2: [(ab, b, bc), (a, ab, bc), (a, bc, c)],
            3: [(a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca)],
        }
        pieces += [np.stack(corners, axis=-1) for corners in patterns[splits]]
    points, normals, weights, fields = map(
        extended, (cloth.points, cloth.normals, cloth.weights, cloth.fields)
    )
    return Cloth(points, quat.unit(normals), weights, fields, np.concatenate(pieces))
