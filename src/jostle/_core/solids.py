"""Rigid meshes as solids, indexed so that a query does not grow with what is far from it.

Real meshes are open, thin and in pieces that overlap. So a solid is the union of its *pieces*, the
sheets of triangles that are joined edge to edge. Each has a tree of its own, and a point is inside
if it is behind the nearest triangle of any (Bærentzen and Aanæs, 2005). A piece that encloses
nothing, such as a table top with no underside, is a slab under its face.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.box_tree import Tree, depth_for, halve, refit
from jostle._core.compiled import realtime, routine
from jostle._core.topology import area_vectors, distinct_rows, islands

DEEPEST_M = 0.6
"""A point further inside than this is not found."""
_WELD_M = 1e-5
_SHEET = 0.5  # the share of a piece's area that faces one way, from which it encloses nothing
_SLAB_M = 0.03
_GROUND_M = 0.1  # a sheet that faces up and comes down this far is ground, and solid beneath
_ROOM_M = 2.0  # a shell that faces inward is a room if it is this large, and else is inside out


class Solids(NamedTuple):
    """Some solids, each in metres in its own frame. The first trees are over each one's pieces,
    where a "triangle" is two corners of a piece's box. Then comes a tree for each piece."""

    positions: Floats
    triangles: Ints
    numbers: Ints
    """(triangles,): in a solid's tree, the tree of that piece."""
    boxes: Floats
    trees: Ints
    """(trees, 4): the first triangle, how many there are, the first box, and the depth."""
    thickness: Floats
    """(trees,): how far behind its faces a piece is solid."""
    corner_normals: Floats
    """(positions, 3), and zero on a piece's rim."""
    edge_normals: Floats
    """(triangles, 3, 3): likewise, of the edge opposite each corner."""
    stack: Ints
    """(2, 64): room for walks down the trees. Each thread needs its own."""


def no_solids() -> Solids:
    points, numbers = np.zeros((0, 3)), np.zeros(0, np.int64)
    return Solids(
        points,
        points.astype(np.uint32),
        numbers,
        np.zeros((0, 6)),
        numbers.reshape(0, 4),
        np.zeros(0),
        points.astype(np.float32),
        np.zeros((0, 3, 3), np.float32),
        np.zeros((2, 64), np.int64),
    )


def solids_of(meshes: Sequence[tuple[Floats, Ints]]) -> Solids:
    """A solid for each pair of positions and triangles, anticlockwise from outside."""
    if not (count := len(meshes)):
        return no_solids()
    positions, triangles, pieces, owners = _pieces(meshes)
    low, high = (
        f.reduceat(positions, np.flatnonzero(np.diff(pieces, prepend=-1)))
        for f in (np.minimum, np.maximum)
    )
    of_face = pieces[triangles[:, 0]]
    triangles, thickness = _oriented(positions, triangles, of_face, low, high)
    # A slab reaches out of the box round its face.
    back = -quat.unit(_sums(of_face, area_vectors(positions, triangles), len(low)))
    back *= np.where(np.isfinite(thickness), thickness, 0.0)[:, None]
    corners = np.stack([low + np.minimum(back, 0.0), high + np.maximum(back, 0.0)], axis=1)
    outlines = len(positions) + 2 * np.arange(len(low))[:, None] + np.array([0, 1, 0])
    positions = np.vstack([positions, corners.reshape(-1, 3)])

    trees_of = np.concatenate([owners, count + of_face])
    order = np.argsort(trees_of, kind="stable")
    sizes = np.bincount(trees_of, minlength=count + len(low))
    depths = depth_for(sizes)
    starts = [np.cumsum(each) - each for each in (sizes, 2 << depths)]
    trees = np.column_stack([starts[0], sizes, starts[1], depths])
    faces = np.vstack([outlines, triangles])
    _sort_leaves(order, positions[faces].mean(axis=1), trees)
    corner_normals, edge_normals = _pseudonormals(positions, triangles)
    solids = Solids(
        positions,
        np.ascontiguousarray(faces[order], np.uint32),
        count + order,
        np.zeros((int((2 << depths).sum()), 6)),
        trees,
        np.concatenate([np.zeros(count), thickness]),
        corner_normals.astype(np.float32),
        np.vstack([np.zeros((len(low), 3, 3)), edge_normals]).astype(np.float32)[order],
        np.zeros((2, 64), np.int64),
    )
    _fit_boxes(solids)
    return solids


def _pieces(meshes: Sequence[tuple[Floats, Ints]]) -> tuple[Floats, Ints, Ints, Ints]:
    """Positions in order of piece, triangles, each position's piece, and each piece's solid."""
    firsts = np.cumsum([0, *(len(positions) for positions, _ in meshes)])
    points = np.vstack([np.zeros((0, 3)), *(positions for positions, _ in meshes)])
    faces = [triangles + first for (_, triangles), first in zip(meshes, firsts, strict=False)]
    solids = np.repeat(np.arange(len(meshes)), np.diff(firsts))
    kept, welds = distinct_rows(np.column_stack([np.rint(points / _WELD_M), solids]))
    triangles = kept[welds[np.vstack([np.zeros((0, 3), np.int64), *faces])]]
    triangles = triangles[np.linalg.norm(area_vectors(points, triangles), axis=1) > 1e-14]

    across = _across(triangles)
    own = np.arange(len(triangles))
    links = np.column_stack([own.repeat(3), *[np.where(across < 0, own[:, None], across).flat] * 2])
    labels, piece_of = np.unique(islands(links, len(triangles)), return_inverse=True)
    # Pieces that meet at an edge or a corner each get their own points there.
    keys, corners = np.unique(piece_of[:, None] * len(points) + triangles, return_inverse=True)
    pieces, sources = np.divmod(keys, max(len(points), 1))
    return points[sources], corners.reshape(-1, 3), pieces, solids[triangles[labels, 0]]


def _across(triangles: Ints) -> Ints:
    """(triangles, 3): the one triangle beyond the edge opposite each corner, or -1."""
    starts, ends = (np.roll(triangles, -k, axis=1).ravel() for k in (1, 2))
    keys = np.minimum(starts, ends) * (triangles.max(initial=0) + 1) + np.maximum(starts, ends)
    order = np.argsort(keys)
    is_same = np.diff(keys[order], prepend=-1, append=[-1, -2]) == 0
    places = np.flatnonzero(is_same[1:-1] & ~is_same[:-2] & ~is_same[2:])
    one, other = order[places], order[places + 1]
    is_alike = starts[one] == ends[other]  # or one of the two faces the wrong way
    across = np.full(len(keys), -1)
    across[one[is_alike]], across[other[is_alike]] = other[is_alike] // 3, one[is_alike] // 3
    return across.reshape(-1, 3)


def _sums(groups: Ints, vectors: Floats, count: int) -> Floats:
    return np.column_stack([np.bincount(groups, axis, count) for axis in vectors.T])


def _oriented(
    positions: Floats, triangles: Ints, of_face: Ints, low: Floats, high: Floats
) -> tuple[Ints, Floats]:
    """The triangles with what is inside out turned round, and each piece's thickness."""
    areas, count = area_vectors(positions, triangles), len(low)
    facing = _sums(of_face, areas, count) / np.bincount(
        of_face, np.linalg.norm(areas, axis=1), count
    ).reshape(-1, 1)
    is_sheet = np.linalg.norm(facing, axis=1) > _SHEET
    offsets = positions[triangles[:, 0]] - (0.5 * (low + high))[of_face]
    volumes = np.bincount(of_face, np.sum(areas * offsets, axis=1), count)
    is_turned = ~is_sheet & (volumes < 0.0) & ((high - low).min(axis=1) < _ROOM_M)
    is_ground = (facing[:, 1] > _SHEET) & (low[:, 1] < _GROUND_M)
    thickness = np.where(is_sheet, np.where(is_ground, 2.0 * DEEPEST_M, _SLAB_M), np.inf)
    return np.where(is_turned[of_face, None], triangles[:, ::-1], triangles), thickness


def _pseudonormals(positions: Floats, triangles: Ints) -> tuple[Floats, Floats]:
    normals, across = quat.unit(area_vectors(positions, triangles)), _across(triangles)
    edges = np.where(across[..., None] < 0, 0.0, normals[:, None] + normals[across])
    sides = quat.unit(positions[np.roll(triangles, -1, axis=1)] - positions[triangles])
    angles = np.arccos(np.clip(-np.sum(sides * np.roll(sides, 1, axis=1), axis=-1), -1.0, 1.0))
    shares = (angles[..., None] * normals[:, None]).reshape(-1, 3)
    corners = _sums(triangles.ravel(), shares, len(positions)).astype(float)
    for k in (1, 2):
        corners[np.roll(triangles, -k, axis=1)[across < 0]] = 0.0
    return corners, edges


@routine
def tree_in(solids: Solids, number: int, stack: int) -> Tree:
    first, box, depth = solids.trees[number, 0], solids.trees[number, 2], solids.trees[number, 3]
    end = first + solids.trees[number, 1]
    return Tree(
        solids.triangles[first:end],
        solids.numbers[first:end],
        solids.boxes[box : box + (2 << depth)],
        solids.stack[stack][: depth + 2],
    )


@realtime
def _sort_leaves(order: Ints, centres: Floats, trees: Ints) -> None:
    for k in range(len(trees)):
        halve(order[trees[k, 0] : trees[k, 0] + trees[k, 1]], centres, trees[k, 3])


@realtime
def _fit_boxes(solids: Solids) -> None:
    for number in range(len(solids.trees)):
        refit(tree_in(solids, number, 0), solids.positions)
