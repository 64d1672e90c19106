"""How a mesh's triangles are joined."""

import math

import numpy as np

from jostle._core.arrays import Bools, Ints
from jostle._core.mesh import Mesh


def welded(mesh: Mesh) -> Ints:
    """(vertices,): equal for vertices that are one point, as along the seams of a texture."""
    order = np.lexsort(mesh.positions.T)
    is_new = np.diff(mesh.positions[order], axis=0).any(axis=1)
    points = np.zeros(len(order), dtype=np.int64)
    points[order[1:]] = np.cumsum(is_new)
    return points


def islands(triangles: Ints, vertices: int) -> Ints:
    """(triangles,): the lowest vertex that each is joined to, however indirectly."""
    roots = np.arange(vertices)
    while True:
        a, b, c = corners = roots[triangles.T]
        lowest: Ints = np.minimum(np.minimum(a, b), c)
        if (corners == lowest).all():
            return lowest
        np.minimum.at(roots, corners.ravel(), np.tile(lowest, 3))
        for _ in range(math.ceil(math.log2(vertices))):
            roots = roots[roots]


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
    shells, following = islands(corners, count), np.roll(corners, 1, axis=1)
    edges, reverses = np.sort(corners * count + following, axis=None), following * count + corners
    is_paired = edges[np.searchsorted(edges, reverses) % len(edges)] == reverses
    holes = np.bincount(shells, ~is_paired.all(axis=1))
    a, b, c = (mesh.positions - mesh.positions.mean(axis=0))[mesh.triangles.T]
    mirrors = np.sign(np.linalg.det(mesh.inverse_binds))[mesh.bones[mesh.triangles[:, 0], 0]]
    volumes = np.bincount(shells, np.einsum("ta,ta->t", np.cross(a, b), c) * mirrors)
    return np.asarray(((holes == 0) & (volumes > 0))[shells])
