"""How a mesh's triangles are joined."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.compiled import realtime
from jostle._core.mesh import Mesh


def distinct_rows(rows: NDArray[np.number[Any]]) -> tuple[Ints, Ints]:
    """The first of each distinct row, and for every row the place of its like among those.

    They are in order of the last column, then of the one before it. It is several times as quick
    as `np.unique` along an axis.
    """
    order = np.lexsort(rows.T)
    is_first = np.ones(len(rows), dtype=bool)
    is_first[1:] = np.diff(rows[order], axis=0).any(axis=1)
    which = np.empty(len(rows), dtype=np.int64)
    which[order] = np.cumsum(is_first) - 1
    return order[is_first], which


def welded(mesh: Mesh) -> Ints:
    """(vertices,): equal for vertices that are one point, as along the seams of a texture."""
    return distinct_rows(mesh.positions)[1]


def islands(triangles: Ints, vertices: int) -> Ints:
    """(vertices,): the lowest vertex that each is joined to, however indirectly."""
    roots = np.arange(vertices)
    _connect(np.require(triangles, np.int64, ["C", "W"]), roots)
    return roots


def joined_triangles(meshes: Sequence[Mesh]) -> Ints:
    """Over the vertices of all of them, one after another."""
    firsts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes[:-1])])
    return np.concatenate([m.triangles + first for m, first in zip(meshes, firsts, strict=True)])


def area_vectors(points: Floats, triangles: Ints) -> Floats:
    """(triangles, 3): each one's normal, as long as twice its area."""
    a, b, c = points.take(triangles.T, axis=0)
    return np.cross(b - a, c - a)


def vertex_normals(points: Floats, triangles: Ints, welds: Ints | None = None) -> Floats:
    """(vertices, 3), weighted by area. Vertices that are equal in `welds` share theirs."""
    welds = np.arange(len(points)) if welds is None else welds
    areas, corners = area_vectors(points, triangles).repeat(3, axis=0), welds[triangles].ravel()
    sums = np.column_stack([np.bincount(corners, axis, len(points)) for axis in areas.T])
    return quat.unit(sums[welds])


def tube(rings: int, sectors: int) -> Ints:
    """(quads, 4): the cells between neighbouring rings of points."""
    grid = np.arange(rings * sectors).reshape(rings, sectors)
    beside = np.roll(grid, -1, axis=1)
    return np.stack([grid[:-1], beside[:-1], beside[1:], grid[1:]], axis=-1).reshape(-1, 4)


def nearest_along_edges(mesh: Mesh, is_bound: Bools) -> Ints:
    """(vertices,): itself if it is bound, else a bound one near by, or -1 if none is joined."""
    points = welded(mesh)
    donors = np.full(points.max() + 1, -1)
    donors[points[is_bound]] = np.flatnonzero(is_bound)
    corners = points[mesh.triangles]
    corners = corners[(donors[corners] < 0).any(axis=1)]
    ends = np.concatenate([corners[:, [a, b]] for a in range(3) for b in range(3) if a != b])
    places = np.empty((len(donors), 3))
    places[points] = mesh.positions
    while len(front := ends[(donors[ends[:, 0]] < 0) & (donors[ends[:, 1]] >= 0)]):
        lengths = np.linalg.norm(places[front[:, 0]] - mesh.positions[donors[front[:, 1]]], axis=1)
        front = front[np.argsort(lengths, kind="stable")]
        front = front[np.unique(front[:, 0], return_index=True)[1]]
        donors[front[:, 0]] = donors[front[:, 1]]
    return np.where(is_bound, np.arange(len(points)), donors[points])


def is_solid(mesh: Mesh) -> Bools:
    """(triangles,): true on closed shells that face outwards, whose backs can never be seen."""
    count, corners = len(mesh.positions), welded(mesh)[mesh.triangles]
    shells, following = islands(corners, count)[corners[:, 0]], np.roll(corners, 1, axis=1)
    edges, reverses = np.sort(corners * count + following, axis=None), following * count + corners
    is_paired = edges[np.searchsorted(edges, reverses) % len(edges)] == reverses
    holes = np.bincount(shells, ~is_paired.all(axis=1))
    a, b, c = (mesh.positions - mesh.positions.mean(axis=0))[mesh.triangles.T]
    mirrors = np.sign(np.linalg.det(mesh.inverse_binds))[mesh.bones[mesh.triangles[:, 0], 0]]
    volumes = np.bincount(shells, np.einsum("ta,ta->t", np.cross(a, b), c) * mirrors)
    return np.asarray(((holes == 0) & (volumes > 0))[shells])


@realtime
def _connect(triangles: Ints, pieces: Ints) -> None:
    """Turn each vertex's own number into the lowest of those that triangles join it to."""
    for t in range(len(triangles)):
        for corner in range(1, 3):
            a, b = triangles[t, 0], triangles[t, corner]
            while pieces[a] != a:
                pieces[a] = pieces[pieces[a]]
                a = pieces[a]
            while pieces[b] != b:
                pieces[b] = pieces[pieces[b]]
                b = pieces[b]
            pieces[max(a, b)] = min(a, b)
    for vertex in range(len(pieces)):
        pieces[vertex] = pieces[pieces[vertex]]
