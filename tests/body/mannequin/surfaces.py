"""Checks on triangle meshes."""

import numpy as np
from scipy.spatial import cKDTree

from jostle._judge.measures.surface import surface_of


def welded(character):
    """The skin as the measures see it: one mesh, with repeated vertices joined."""
    return surface_of(character).mesh


def crossing_triangles(points, triangles):
    """The triangles that an edge of the same mesh passes through."""
    edges = np.concatenate([triangles[:, pair] for pair in ([0, 1], [1, 2], [2, 0])])
    edges = edges[edges[:, 0] < edges[:, 1]]
    _, near = cKDTree(points[triangles].mean(axis=1)).query(points[edges].mean(axis=1), k=16)
    edges, near = np.repeat(edges, near.shape[1], axis=0), near.ravel()
    apart = ~(triangles[near][:, :, None] == edges[:, None]).any(axis=(1, 2))
    (p, q), (a, b, c) = points[edges[apart].T], points[triangles[near[apart]].T]

    def side(w, x, y, z):
        volume = np.einsum("ij,ij->i", np.cross(x - w, y - w), z - w)
        return np.sign(volume) * (np.abs(volume) > 1e-18)

    around = side(p, q, a, b) + side(p, q, b, c) + side(p, q, c, a)
    return near[apart][(side(a, b, c, p) * side(a, b, c, q) < 0) & (np.abs(around) == 3)]


def volume_m3(points, triangles):
    a, b, c = points[triangles.T]
    return float((np.cross(a, b) * c).sum() / 6)
