"""One step of Catmull-Clark subdivision of a closed mesh of quads."""

from dataclasses import dataclass

import numpy as np

from jostle._core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Subdivision:
    """The fine mesh's vertices are the coarse vertices, then its edges, then its quads."""

    quads: Ints
    edge_ends: Ints
    """(edges, 2)."""
    edge_quads: Ints
    """(edges, 2)."""
    vertex_quads: Ints
    """(vertices, 4); meaningless at `poles`."""
    poles: Ints
    """The vertices that do not have four quads."""
    stencils: Ints
    """(vertices, most): the coarse vertices that each one is averaged from."""
    shares: Floats
    """(vertices, most); unused slots hold 0."""
    triangles: Ints
    """The fine mesh."""


def subdivision(quads: Ints) -> Subdivision:
    count = int(quads.max()) + 1
    start, end = quads.ravel(), np.roll(quads, -1, axis=1).ravel()
    pairs = np.argsort(np.minimum(start, end) * count + np.maximum(start, end)).reshape(-1, 2)
    edges = np.empty(len(start), dtype=np.int64)
    edges[pairs] = count + np.arange(len(pairs))[:, None]
    before = np.roll(edges.reshape(-1, 4), 1, axis=1).ravel()
    middles = count + len(pairs) + np.arange(len(start)) // 4
    triangles = np.stack([start, edges, middles, start, middles, before], axis=1).reshape(-1, 3)

    valence = np.bincount(start)
    order = np.argsort(start, kind="stable")
    vertex = start[order]
    firsts = np.cumsum(valence) - valence
    around = order.take(firsts[:, None] + np.arange(4), mode="clip") // 4
    slot = 1 + 2 * (np.arange(len(order)) - firsts[vertex])
    stencils = np.repeat(np.arange(count)[:, None], 1 + 2 * valence.max(), axis=1)
    shares = np.zeros(stencils.shape)
    shares[:, 0] = 1.0 - 1.75 / valence
    stencils[vertex, slot] = end[order]
    shares[vertex, slot] = 1.5 / valence[vertex] ** 2
    stencils[vertex, slot + 1] = np.roll(quads, 2, axis=1).ravel()[order]
    shares[vertex, slot + 1] = 0.25 / valence[vertex] ** 2
    poles = np.flatnonzero(valence != 4)
    return Subdivision(quads, start[pairs], pairs // 4, around, poles, stencils, shares, triangles)


def refine(plan: Subdivision, points: Floats) -> Floats:
    """The smooth surface through the cage's points.

    Subdivision shrinks a cage, so this first pushes each point out by what it would lose.
    """
    pushed = 2.0 * points - _smoothed(plan, points)
    middles = _mean(pushed, plan.quads)
    edges = 0.5 * (_mean(pushed, plan.edge_ends) + _mean(middles, plan.edge_quads))
    return np.concatenate([_smoothed(plan, pushed), edges, middles])


def spread(plan: Subdivision, values: Floats) -> Floats:
    """The cage's (vertices, n) values on the fine mesh: smooth, and never overshooting."""
    middles = _mean(values, plan.quads)
    edges = 0.5 * (_mean(values, plan.edge_ends) + _mean(middles, plan.edge_quads))
    corners = 0.5 * (values + _mean(middles, plan.vertex_quads))
    corners[plan.poles] = values[plan.poles]
    return np.concatenate([corners, edges, middles])


def _smoothed(plan: Subdivision, points: Floats) -> Floats:
    return np.asarray((plan.shares[:, None] @ points.take(plan.stencils, axis=0))[:, 0])


def _mean(values: Floats, groups: Ints) -> Floats:
    total = values.take(groups[:, 0], axis=0)
    for column in groups.T[1:]:
        total += values.take(column, axis=0)
    total /= groups.shape[1]
    return total
