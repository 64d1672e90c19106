"""The least signed distance from each zone of a skin to a set, which is taken piece by piece.

Inside is by the winding number, so the solver's own signed distance plays no part. Distance changes
no faster than position, so one query at the middle of a node of the skin's tree rules out the node.
"""

import math
from typing import NamedTuple

import numpy as np

from jostle._core.arrays import Floats, Ints
from jostle._core.box_tree import closest, to_box
from jostle._core.compiled import realtime, routine
from jostle._core.solid_queries import into_solid
from jostle._core.solids import Solids, tree_in
from jostle._core.topology import area_vectors
from jostle._core.vec import Record, Vec, along, cross, dot, sub, unit, vec
from jostle._judge.measures.skin_tree import (
    END,
    FIRST,
    ROOTS,
    Keys,
    Posed,
    SkinTree,
    measure_roots,
    node_children,
    node_sphere,
    pose_joints,
    posed_vertex,
)
from jostle._judge.measures.winding import winding

_SQUARELY = 0.9  # the cosine from which a point is plainly before or behind a sheet's face
_FAR = 1e15


class Pieces(NamedTuple):
    """Each array has a row for each of the trees of `Solids`."""

    owners: Ints
    """A piece's solid, or -1 for a tree that is no piece."""
    outlines: Floats
    """(trees, 6): the box round all that is inside it."""
    levels: Floats
    """The winding number above which a point is inside."""
    rim_ends: Ints
    """(trees + 1,): where each one's edges start in `rims`."""
    rims: Ints


def pieces_of(solids: Solids, count: int) -> Pieces:
    """Of so many solids."""
    trees, sizes = len(solids.trees), solids.trees[:, 1]
    tree_of = np.repeat(np.arange(trees), sizes)
    is_top = tree_of < count
    owners, outlines = np.full(trees, -1), np.zeros((trees, 6))
    owners[solids.numbers[is_top]] = tree_of[is_top]
    outlines[solids.numbers[is_top]] = solids.positions[solids.triangles[is_top, :2]].reshape(-1, 6)

    # A sheet's number is a half just behind it, and a quarter behind its rim. A room's is -1 in
    # the room, and 0 in its walls.
    is_sheet = np.isfinite(solids.thickness)
    shells = np.flatnonzero(~is_sheet[tree_of])
    faces, middles = solids.triangles[shells], 0.5 * (outlines[:, :3] + outlines[:, 3:])
    offsets = solids.positions[faces[:, 0]] - middles[tree_of[shells]]
    cones = np.einsum("ta,ta->t", area_vectors(solids.positions, faces), offsets)
    is_room = np.bincount(tree_of[shells], cones, trees) < 0.0
    levels = np.where(is_sheet, 0.25, np.where(is_room, -0.5, 0.5))

    rows, corners = np.nonzero(~solids.edge_normals.any(axis=-1) & ~is_top[:, None])
    rims = np.column_stack([solids.triangles[rows, (corners + k) % 3] for k in (1, 2)])
    return Pieces(owners, outlines, levels, np.searchsorted(tree_of[rows], range(trees + 1)), rims)


@realtime
def find_set_gaps(
    tree: SkinTree,
    keys: Keys,
    pose: Posed,
    solids: Solids,
    pieces: Pieces,
    placements: Record,
    enough: Floats,
    gaps: Floats,
    found: Ints,
) -> None:
    """`placements` is (samples, solids), and the last three are (samples, zone).

    `gaps` comes with how far to look, or minus infinity for no search, and is lowered. A search
    may stop under `enough`. `found` gets the piece.
    """
    measure_roots(tree)
    for sample in range(len(gaps)):
        reach = -np.inf
        for zone in range(ROOTS):
            reach = max(reach, gaps[sample, zone])
        if reach == -np.inf:
            continue
        pose_joints(keys, sample, pose.world)
        middle, size = _round_body(tree, pose)
        for piece in range(len(pieces.owners)):
            if pieces.owners[piece] < 0 or not placements[sample, pieces.owners[piece]].is_there:
                continue
            placed = placements[sample, pieces.owners[piece]]
            if _to_outline(pieces, piece, into_solid(placed, middle)) - size >= reach:
                continue
            for zone in range(ROOTS):
                limits = gaps[sample, zone], enough[sample, zone]
                if limits[0] >= limits[1] and limits[0] > -np.inf:
                    gap = _least(tree, pose, zone, solids, pieces, piece, placed, limits)
                    if gap < limits[0]:
                        gaps[sample, zone], found[sample, zone] = gap, piece


@routine
def _round_body(tree: SkinTree, pose: Posed) -> tuple[Vec, float]:
    middle, size = (0.0, 0.0, 0.0), -np.inf
    for zone in range(ROOTS):
        centre, radius = node_sphere(tree, pose, zone)
        if size == -np.inf:
            middle = centre
        size = max(size, math.sqrt(dot(sub(centre, middle), sub(centre, middle))) + radius)
    return middle, size


@routine
def _least(
    tree: SkinTree,
    pose: Posed,
    zone: int,
    solids: Solids,
    pieces: Pieces,
    piece: int,
    placed: Record,
    limits: tuple[float, float],
) -> float:
    """The least gap of a zone's vertices, or the first limit if that is less."""
    (best, enough), stack, height = limits, pose.stack, 1
    stack[0, 0] = zone
    while height and not best < enough:
        height -= 1
        node = stack[height, 0]
        centre, radius = node_sphere(tree, pose, node)
        if radius < 0.0:
            continue
        if _gap(solids, pieces, piece, into_solid(placed, centre), best + radius) >= best + radius:
            continue
        halves = node_children(tree, node)
        if halves > 0:
            # Most things are rested on, so the lower half is the likelier.
            lower = (
                node_sphere(tree, pose, halves + 1)[0][1] < node_sphere(tree, pose, halves)[0][1]
            )
            stack[height, 0], stack[height + 1, 0] = halves + 1 - lower, halves + lower
            height += 2
            continue
        for item in range(tree.nodes[node, FIRST], tree.nodes[node, END]):
            p = into_solid(placed, posed_vertex(tree, pose, tree.items[item, 0]))
            best = min(best, _gap(solids, pieces, piece, p, best))
    return best


@routine
def _to_outline(pieces: Pieces, piece: int, p: Vec) -> float:
    """Minus infinity where the point may be inside."""
    squared = 0.0 if pieces.levels[piece] < 0.0 else to_box(pieces.outlines, piece, p)
    return math.sqrt(squared) if squared > 0.0 else -np.inf


@routine
def _gap(solids: Solids, pieces: Pieces, piece: int, p: Vec, reach: float) -> float:
    """Negative inside. One that is beyond `reach` may be given as that."""
    outside = _to_outline(pieces, piece, p)
    if outside >= reach:
        return reach
    tree, positions, thickness = (
        tree_in(solids, piece, 1),
        solids.positions,
        solids.thickness[piece],
    )
    distance, triangle, v, w = closest(tree, positions, p, reach if outside > 0.0 else _FAR)
    if triangle < 0 or (outside > 0.0 and thickness == np.inf):
        return distance if triangle >= 0 else reach
    side = 0.0
    if thickness < np.inf:
        a = vec(positions, tree.triangles[triangle, 0])
        ab = sub(vec(positions, tree.triangles[triangle, 1]), a)
        ac = sub(vec(positions, tree.triangles[triangle, 2]), a)
        side = dot(along(along(sub(p, a), ab, -v), ac, -w), unit(cross(ab, ac)))
    if abs(side) <= _SQUARELY * distance:
        rim = pieces.rims[pieces.rim_ends[piece] : pieces.rim_ends[piece + 1]]
        side = pieces.levels[piece] - winding(tree, rim, positions, p)[0]
    return distance if side >= 0.0 else max(-distance, distance - thickness)
