"""Where a point is against placed solids, and what is under it. Lengths are metres."""

import math

import numpy as np
from numpy.typing import ArrayLike

from jostle._core.arrays import Floats, Ints
from jostle._core.box_tree import Tree, closest, leaf_span, to_box
from jostle._core.compiled import realtime, routine
from jostle._core.solids import DEEPEST_M, Solids, tree_in
from jostle._core.vec import (
    NO_TURN,
    UP,
    Record,
    Vec,
    along,
    cross,
    dot,
    inverse,
    put,
    quat,
    rotate,
    scale,
    sub,
    unit,
    vec,
)

PLACEMENT = np.dtype(
    [("origin", "f8", (1, 3)), ("turn", "f8", (1, 4)), ("is_there", "?")], align=True
)
"""Where a solid stands. Placements come in rows, with one for each solid."""

_ON_EDGE = 1e-7


def placements_of(*shape: int) -> Record:
    """Each where it was made."""
    placements = np.zeros(shape, PLACEMENT)
    placements["turn"], placements["is_there"] = NO_TURN, True
    return placements


def gaps_to(
    solids: Solids, placements: Record, points: ArrayLike, reach_m: float
) -> tuple[Floats, Floats, Ints]:
    """`nearest_solid` for (frames, n, 3) points and (frames, solids) placements, or one row."""
    at = np.require(points, np.float32, ["C", "W"])
    gaps, normals = np.zeros(at.shape[:2], np.float32), np.zeros_like(at)
    which = np.zeros(at.shape[:2], np.int32)
    rows = np.require(placements, requirements=["C", "W"]).reshape(-1, placements.shape[-1])
    _measure(solids, rows, at, float(reach_m), (gaps, normals, which))
    return gaps, normals, which


@realtime
def _measure(
    solids: Solids,
    placements: Record,
    points: Floats,
    reach: float,
    found: tuple[Floats, Floats, Ints],
) -> None:
    for frame in range(len(points)):
        placed = placements[min(frame, len(placements) - 1)]
        for k in range(points.shape[1]):
            gap, normal, solid = nearest_solid(solids, placed, vec(points[frame], k), reach)
            found[0][frame, k], found[2][frame, k] = gap, solid
            put(found[1][frame], k, normal)


@routine
def into_solid(placement: Record, point: Vec) -> Vec:
    return rotate(inverse(quat(placement.turn, 0)), sub(point, vec(placement.origin, 0)))


@routine
def out_of_solid(placement: Record, point: Vec) -> Vec:
    return along(rotate(quat(placement.turn, 0), point), vec(placement.origin, 0), 1.0)


@routine
def nearest_solid(
    solids: Solids, placements: Record, point: Vec, reach: float
) -> tuple[float, Vec, int]:
    """The gap, negative inside, the way out, and the solid. Beyond `reach`: that, up, and -1."""
    least, way, found = reach, UP, -1
    for solid in range(len(placements)):
        if not placements[solid].is_there:
            continue
        tree, p = tree_in(solids, solid, 0), into_solid(placements[solid], point)
        tree.stack[0], height = 1, 1
        while height:
            height -= 1
            node = tree.stack[height]
            if to_box(tree.boxes, node, p) > max(least, 0.0) ** 2:
                continue
            if node < len(tree.boxes) // 2:
                nearer = 2 * node
                nearer += to_box(tree.boxes, nearer + 1, p) < to_box(tree.boxes, nearer, p)
                tree.stack[height], tree.stack[height + 1] = nearer ^ 1, nearer
                height += 2
                continue
            first, end = leaf_span(tree, node)
            for k in range(first, end):
                beyond = _to_corners(solids.positions, tree.triangles[k, 0], p)
                if beyond <= max(least, 0.0) ** 2:
                    within = least + _slab(solids, tree.numbers[k]) if beyond > 0.0 else DEEPEST_M
                    gap, normal = _to_piece(solids, tree.numbers[k], p, max(within, least))
                    if gap < least:
                        least, way = gap, rotate(quat(placements[solid].turn, 0), normal)
                        found = solid
    return least, way, found


@routine
def _slab(solids: Solids, piece: int) -> float:
    return float(solids.thickness[piece]) if solids.thickness[piece] < DEEPEST_M else 0.0


@routine
def _to_corners(positions: Floats, low: int, p: Vec) -> float:
    """The squared distance to the box from this position to the next."""
    squared = 0.0
    for axis in range(3):
        squared += max(positions[low, axis] - p[axis], p[axis] - positions[low + 1, axis], 0.0) ** 2
    return squared


@routine
def _to_piece(solids: Solids, piece: int, p: Vec, reach: float) -> tuple[float, Vec]:
    tree = tree_in(solids, piece, 1)
    distance, triangle, v, w = closest(tree, solids.positions, p, reach)
    if triangle < 0:
        return math.inf, UP
    a, ab, ac = _triangle(tree, solids.positions, triangle)
    face, away = unit(cross(ab, ac)), along(along(sub(p, a), ab, -v), ac, -w)
    weights, outward = (1.0 - v - w, v, w), face
    for k in range(3):
        if weights[k] < _ON_EDGE:
            outward = vec(solids.edge_normals[solids.trees[piece, 0] + triangle], k)
    for k in range(3):
        if weights[k] > 1.0 - _ON_EDGE:
            outward = vec(solids.corner_normals, tree.triangles[triangle, k])
    if dot(away, outward) >= 0.0:
        return distance, unit(away) if distance > 1e-6 else face
    if 2.0 * distance > solids.thickness[piece]:
        return distance - solids.thickness[piece], unit(away)
    return -distance, scale(unit(away), -1.0) if distance > 1e-6 else face


@routine
def _triangle(tree: Tree, positions: Floats, triangle: int) -> tuple[Vec, Vec, Vec]:
    """Its first corner, and the two sides from there."""
    a = vec(positions, tree.triangles[triangle, 0])
    b, c = vec(positions, tree.triangles[triangle, 1]), vec(positions, tree.triangles[triangle, 2])
    return a, sub(b, a), sub(c, a)


@routine
def solid_under(
    solids: Solids, placements: Record, point: Vec, reach: float
) -> tuple[float, Vec, int]:
    """How far down it is to a face that looks up, its normal, and the solid; as `nearest_solid`."""
    least, way, found = reach, UP, -1
    for solid in range(len(placements)):
        if not placements[solid].is_there:
            continue
        turn, tree = quat(placements[solid].turn, 0), tree_in(solids, solid, 0)
        p, down = into_solid(placements[solid], point), rotate(inverse(turn), (0.0, -1.0, 0.0))
        tree.stack[0] = 1
        node, height = _next_leaf(tree, 1, p, down, least)
        while node > 0:
            first, end = leaf_span(tree, node)
            for k in range(first, end):
                piece = tree_in(solids, tree.numbers[k], 1)
                drop, normal = _cast(piece, solids.positions, p, down, least)
                if drop < least:
                    least, way, found = drop, rotate(turn, normal), solid
            node, height = _next_leaf(tree, height, p, down, least)
    return least, way, found


@routine
def _next_leaf(tree: Tree, height: int, p: Vec, way: Vec, reach: float) -> tuple[int, int]:
    """Go on with a walk along a ray. Gives a leaf that it meets or 0, and the stack's height."""
    while height:
        height -= 1
        node, near, far = tree.stack[height], 0.0, reach
        for axis in range(3):
            pace = 1.0 / (way[axis] if abs(way[axis]) > 1e-12 else 1e-12)
            low, high = tree.boxes[node, axis] - 1e-9, tree.boxes[node, axis + 3] + 1e-9
            a, b = (low - p[axis]) * pace, (high - p[axis]) * pace
            near, far = max(near, min(a, b)), min(far, max(a, b))
        if near <= far and node >= len(tree.boxes) // 2:
            return node, height
        if near <= far:
            tree.stack[height], tree.stack[height + 1] = 2 * node, 2 * node + 1
            height += 2
    return 0, 0


@routine
def _cast(tree: Tree, positions: Floats, p: Vec, way: Vec, reach: float) -> tuple[float, Vec]:
    """How far along a ray the first face is that it meets from the front, and its normal."""
    normal, tree.stack[0] = UP, 1
    node, height = _next_leaf(tree, 1, p, way, reach)
    while node > 0:
        first, end = leaf_span(tree, node)
        for triangle in range(first, end):
            a, ab, ac = _triangle(tree, positions, triangle)
            face, turned = cross(ab, ac), cross(sub(p, a), way)
            front = -dot(face, way)
            if front > 0.0:
                v, w = dot(ac, turned) / front, -dot(ab, turned) / front
                travel = dot(sub(p, a), face) / front
                if min(v, w, 1.0 - v - w) > -_ON_EDGE and 0.0 <= travel < reach:
                    reach, normal = travel, unit(face)
        node, height = _next_leaf(tree, height, p, way, reach)
    return reach, normal
