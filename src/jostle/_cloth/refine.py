"""Halving edges until the triangles can show the folds, and no further.

An edge is halved in every triangle that has it, whatever its mesh or its side of a seam, so no
crack opens. New vertices lie on the old triangles, so the shape at rest is the same.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar, cast

import numpy as np

from jostle._cloth.patch import Patch, lift, spans
from jostle._cloth.surface import Surface, sides_of
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.errors import JostleError
from jostle._core.lazy import Lazy
from jostle._core.mesh import Mesh, Morph, MorphKey
from jostle._core.refinement import Refinement, extended

Rows = TypeVar("Rows", Ints, Floats)

_MOST_PASSES = 12
_MOST_ADDED = 500_000
_LONGEST, _SHORTEST = 0.8, 0.08  # edges, in wavelengths
_PROBES = np.linspace(0.0, 1.0, 5)[:, None, None]


@dataclass(frozen=True, eq=False)
class _Work:
    points: Floats
    welds: Ints
    triangles: Ints
    sources: Ints
    """(triangles,): the surface's triangle that each is part of."""
    shares: Floats
    """(triangles, 3, 3): each corner, as shares of that triangle's corners."""


def refined(
    surface: Surface, patches: Sequence[Patch], tolerance: float
) -> tuple[list[Mesh], Ints]:
    """The surface's meshes, and for each of their triangles the one that it came from.

    `tolerance` is how far an edge may stray from the folds, as a share of a crest's height.
    """
    is_touched = np.zeros(len(surface.points), dtype=bool)
    for patch in patches:
        is_touched[surface.welds[surface.triangles[patch.is_moved]]] = True
    is_near = is_touched[surface.welds[surface.triangles]].any(axis=1)
    near, far = np.flatnonzero(is_near), np.flatnonzero(~is_near)
    corners = np.tile(np.eye(3), (len(near), 1, 1))
    work = _Work(surface.points, surface.welds, surface.triangles[near], near, corners)
    settled = 0  # edges between earlier vertices have been judged
    for _ in range(_MOST_PASSES):
        keys, lengths = _coarse_edges(work, patches, tolerance, settled)
        if not len(keys):
            break
        settled = len(work.points)
        if settled + len(keys) - len(surface.points) > _MOST_ADDED:
            raise JostleError(
                f"{surface.character.name}: these wrinkles need over {_MOST_ADDED:,} new "
                "vertices; give a longer wavelength_m or smaller regions"
            )
        work = _halved(work, keys, lengths)

    sources = np.concatenate([far, work.sources])
    order = np.argsort(sources, kind="stable")
    triangles, sources = np.concatenate([surface.triangles[far], work.triangles]), sources[order]
    mixed = np.zeros((len(work.points), 3), dtype=np.int64)
    shares = np.zeros((len(work.points), 3))
    mixed[work.triangles] = surface.triangles[work.sources][:, None]
    shares[work.triangles] = work.shares
    meshes = []
    for index, mesh in enumerate(surface.meshes):
        own, first = triangles[order][surface.owners[sources] == index], surface.firsts[index]
        added = np.unique(own[own >= len(surface.points)])
        kept = len(mesh.positions)
        own = np.where(own < len(surface.points), own - first, kept + np.searchsorted(added, own))
        step = Refinement(kept, mixed[added] - first, shares[added])
        meshes.append(_grown(mesh, own, step) if len(added) else mesh)
    return meshes, sources


def _coarse_edges(
    work: _Work, patches: Sequence[Patch], tolerance: float, settled: int
) -> tuple[Ints, Floats]:
    """The sorted keys of the welded edges to halve, and their lengths."""
    sides = sides_of(work.welds[work.triangles])
    found: list[Ints] = [np.zeros(0, dtype=np.int64)]
    sizes: list[Floats] = [np.zeros(0)]
    for patch in patches:
        own = sides[patch.is_moved[work.sources]]
        keys, which = np.unique(own, return_inverse=True)
        starts, ends = work.points[keys >> 32], work.points[keys & 0xFFFFFFFF]
        lengths, is_near = spans(patch, starts, ends)
        is_coarse = is_near & (lengths > _LONGEST)
        asked = is_near & ~is_coarse & (lengths > _SHORTEST) & (keys & 0xFFFFFFFF >= settled)
        probes = starts[asked] + _PROBES * (ends - starts)[asked]
        exact = lift(patch, probes.reshape(-1, 3)).sum(axis=1).reshape(len(_PROBES), -1)
        flat = exact[0] + _PROBES[:, 0] * (exact[-1] - exact[0])
        is_coarse[asked] = np.abs(exact - flat).max(axis=0) > tolerance
        _with_longest(is_coarse, which.reshape(-1, 3), lengths * is_near)
        found.append(keys[is_coarse])
        sizes.append(lengths[is_coarse])
    keys, first = np.unique(np.concatenate(found), return_index=True)
    return keys, np.concatenate(sizes)[first]


def _with_longest(is_coarse: Bools, sides: Ints, lengths: Floats) -> None:
    """A triangle that is split must be split on its longest side too, or slivers breed."""
    longest = sides[np.arange(len(sides)), lengths[sides].argmax(axis=1)]
    while (lacking := is_coarse[sides].any(axis=1) & ~is_coarse[longest]).any():
        is_coarse[longest[lacking]] = True


def _halved(work: _Work, keys: Ints, lengths: Floats) -> _Work:
    welded = sides_of(work.welds[work.triangles])
    slots = np.minimum(np.searchsorted(keys, welded), len(keys) - 1)
    is_split = keys[slots] == welded
    edges, first, which = np.unique(
        sides_of(work.triangles)[is_split], return_index=True, return_inverse=True
    )
    count = len(work.points)
    middles = np.full(welded.shape, -1)
    middles[is_split] = count + which
    own = slots[is_split][first]
    _, leaders, groups = np.unique(own, return_index=True, return_inverse=True)
    points = 0.5 * (work.points[edges >> 32] + work.points[edges & 0xFFFFFFFF])
    urgency = np.append(np.zeros(count), lengths[own] + 1.0)

    triangles, sources, shares = work.triangles, work.sources, work.shares
    while (busy := (middles >= 0).any(axis=1)).any():
        side = (urgency[middles[busy]] * (middles[busy] >= 0)).argmax(axis=1)
        turned = np.flatnonzero(busy)[:, None], (side[:, None] + np.arange(3)) % 3
        (a, b, c), (m, bc, ca) = triangles[turned].T, middles[turned].T
        at_a, at_b, at_c = shares[turned].swapaxes(0, 1)
        at_m, none = 0.5 * (at_a + at_b), np.full(len(m), -1)
        triangles = _rejoined(triangles[~busy], (a, m, c), (m, b, c))
        middles = _rejoined(middles[~busy], (none, none, ca), (none, bc, none))
        shares = _rejoined(shares[~busy], (at_a, at_m, at_c), (at_m, at_b, at_c))
        sources = np.concatenate([sources[~busy], sources[busy], sources[busy]])
    welds = np.concatenate([work.welds, count + leaders[groups]])
    return _Work(np.concatenate([work.points, points]), welds, triangles, sources, shares)


def _rejoined(whole: Rows, *halves: tuple[Rows, Rows, Rows]) -> Rows:
    return cast(Rows, np.concatenate([whole, *(np.stack(half, axis=1) for half in halves)]))


def _grown(mesh: Mesh, triangles: Ints, step: Refinement) -> Mesh:
    def grow(values: Floats | None) -> Floats | None:
        return None if values is None else extended(values, step)

    def morph(key: MorphKey) -> Morph:
        old = mesh.morphs[key]
        return replace(old, positions=extended(old.positions, step), normals=grow(old.normals))

    normals = grow(mesh.normals)
    if normals is not None:
        normals[step.kept :] = quat.unit(normals[step.kept :])
    bones, weights = mixed_influences(mesh, step.corners, step.shares)
    return replace(
        mesh,
        positions=extended(mesh.positions, step),
        triangles=triangles,
        bones=np.concatenate([mesh.bones, bones.astype(mesh.bones.dtype)]),
        weights=np.concatenate([mesh.weights, weights]),
        normals=normals,
        uvs=grow(mesh.uvs),
        colours=grow(mesh.colours),
        morphs=Lazy(mesh.morphs, morph),
        refinement=_composed(mesh.refinement, step),
    )


def mixed_influences(mesh: Mesh, corners: Ints, shares: Floats) -> tuple[Ints, Floats]:
    """The bones and weights of points on triangles, with no more slots than the mesh has."""
    weights = shares[..., None] * mesh.weights[corners]
    return _heaviest(mesh.bones[corners], weights, mesh.bones.shape[1])


def _composed(earlier: Refinement | None, step: Refinement) -> Refinement:
    """Both steps as one. A triangle of the first lies within one of the file's, so three do."""
    if earlier is None:
        return step
    corners = np.concatenate([np.arange(earlier.kept).repeat(3).reshape(-1, 3), earlier.corners])
    shares = np.concatenate([np.tile([1.0, 0.0, 0.0], (earlier.kept, 1)), earlier.shares])
    new = _heaviest(corners[step.corners], step.shares[..., None] * shares[step.corners], 3)
    return Refinement(
        earlier.kept, np.vstack([earlier.corners, new[0]]), np.vstack([earlier.shares, new[1]])
    )


def _heaviest(ids: Ints, weights: Floats, count: int) -> tuple[Ints, Floats]:
    """Each row's weights summed by id, cut to the largest few, and scaled to sum to 1."""
    ids, weights = ids.reshape(len(ids), -1), weights.reshape(len(ids), -1)
    is_same = ids[:, :, None] == ids[:, None, :]
    totals = (is_same * weights[:, None, :]).sum(axis=2) * ~np.tril(is_same, -1).any(axis=2)
    # Rounded, and ties go by id, so that both sides of a seam drop the same bone.
    order = np.lexsort((ids, -totals.round(9)))[:, :count]
    ids, totals = np.take_along_axis(ids, order, 1), np.take_along_axis(totals, order, 1)
    return np.where(totals > 0.0, ids, 0), totals / totals.sum(axis=1, keepdims=True)
