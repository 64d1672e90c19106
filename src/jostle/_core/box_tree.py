"""A bounding-box tree over triangles that move, and the closest point on them."""

import math
from typing import NamedTuple

import numpy as np

from jostle._core.arrays import Floats, Ints
from jostle._core.compiled import realtime, routine
from jostle._core.vec import Vec, dot, sub, vec

_LEAF_TRIANGLES = 4


class Tree(NamedTuple):
    """A complete binary tree: node 1 is the root, and node n has children 2n and 2n + 1.

    Its shape is fixed. `refit` moves the boxes to a new pose in place.
    """

    triangles: Ints
    """(triangles, 3), in the order of the leaves."""
    numbers: Ints
    """(triangles,): where each stood in the array that the tree was built from."""
    boxes: Floats
    """(nodes, 6): least x, y, z, then greatest."""
    stack: Ints
    """(depth + 2,): room for a walk down the tree."""


def tree_of(triangles: Ints, centres: Floats) -> Tree:
    """Group triangles by halving at the median of their (triangles, 3) centres."""
    depth, order = int(depth_for(len(triangles))), np.arange(len(triangles))
    halve(order, np.array(centres, float, order="C"), depth)
    sorted_triangles = np.ascontiguousarray(triangles[order], dtype=np.uint32)
    return Tree(sorted_triangles, order, np.zeros((2 << depth, 6)), np.zeros(depth + 2, np.int64))


def depth_for(counts: int | Ints) -> Ints:
    """Of the trees over so many triangles."""
    return np.ceil(np.log2(np.maximum(np.divide(counts, _LEAF_TRIANGLES), 1.0))).astype(np.int64)


@realtime
def halve(order: Ints, centres: Floats, depth: int) -> None:
    """Put these rows of `centres` in the order of a tree's leaves."""
    count = len(order)
    for level in range(depth):
        for node in range(1 << level):
            own = order[node * count >> level : (node + 1) * count >> level]
            widest, longest = 0, -1.0
            for axis in range(3):
                low, high = math.inf, -math.inf
                for row in own:
                    low, high = min(low, centres[row, axis]), max(high, centres[row, axis])
                widest, longest = (axis, high - low) if high - low > longest else (widest, longest)
            middle = ((2 * node + 1) * count >> level + 1) - (node * count >> level)
            _partition(own, centres[:, widest], middle)


@routine
def _partition(order: Ints, keys: Floats, middle: int) -> None:
    """Hoare's selection: no key before the middle is greater than any from there on."""
    first, last = 0, len(order) - 1
    while first < last:
        pivot, i, j = keys[order[middle]], first, last
        while i <= j:
            while keys[order[i]] < pivot:
                i += 1
            while keys[order[j]] > pivot:
                j -= 1
            if i <= j:
                order[i], order[j], i, j = order[j], order[i], i + 1, j - 1
        first, last = (i if j < middle else first), (j if middle < i else last)


@realtime
def refit(tree: Tree, positions: Floats) -> None:
    """Fit the boxes to these (vertices, 3) positions."""
    boxes, triangles = tree.boxes, tree.triangles
    leaves = len(boxes) // 2
    for node in range(leaves, 2 * leaves):
        x0 = y0 = z0 = 1e30
        x1 = y1 = z1 = -1e30
        first, end = leaf_span(tree, node)
        for triangle in range(first, end):
            for corner in range(3):
                x, y, z = vec(positions, triangles[triangle, corner])
                x0, y0, z0 = min(x0, x), min(y0, y), min(z0, z)
                x1, y1, z1 = max(x1, x), max(y1, y), max(z1, z)
        boxes[node, 0], boxes[node, 1], boxes[node, 2] = x0, y0, z0
        boxes[node, 3], boxes[node, 4], boxes[node, 5] = x1, y1, z1
    for node in range(leaves - 1, 0, -1):
        for axis in range(3):
            boxes[node, axis] = min(boxes[2 * node, axis], boxes[2 * node + 1, axis])
            boxes[node, axis + 3] = max(boxes[2 * node, axis + 3], boxes[2 * node + 1, axis + 3])


@realtime
def closest(tree: Tree, positions: Floats, p: Vec, reach: float) -> tuple[float, int, float, float]:
    """Distance, triangle, and the weights of its second and third corners at the closest point.

    When nothing is nearer than `reach`, that is the distance and the triangle is -1.
    """
    boxes, triangles, stack = tree.boxes, tree.triangles, tree.stack
    best, found, best_v, best_w = reach * reach, -1, 0.0, 0.0
    stack[0], height = 1, 1
    while height:
        height -= 1
        node = stack[height]
        if to_box(boxes, node, p) >= best:
            continue
        if node < len(boxes) // 2:
            nearer = 2 * node + (to_box(boxes, 2 * node + 1, p) < to_box(boxes, 2 * node, p))
            stack[height], stack[height + 1] = nearer ^ 1, nearer
            height += 2
            continue
        first, end = leaf_span(tree, node)
        for triangle in range(first, end):
            a = vec(positions, triangles[triangle, 0])
            b = vec(positions, triangles[triangle, 1])
            c = vec(positions, triangles[triangle, 2])
            squared, v, w = to_triangle(sub(p, a), sub(b, a), sub(c, a))
            if squared < best:
                best, found, best_v, best_w = squared, triangle, v, w
    return math.sqrt(best), found, best_v, best_w


@routine
def leaf_span(tree: Tree, node: int) -> tuple[int, int]:
    """A leaf's first triangle, and the one after its last."""
    leaf, count, depth = node - len(tree.boxes) // 2, len(tree.triangles), len(tree.stack) - 2
    return leaf * count >> depth, (leaf + 1) * count >> depth


@routine
def to_box(boxes: Floats, node: int, p: Vec) -> float:
    """The squared distance, which is 0 inside."""
    x: float = max(boxes[node, 0] - p[0], p[0] - boxes[node, 3], 0.0)
    y: float = max(boxes[node, 1] - p[1], p[1] - boxes[node, 4], 0.0)
    z: float = max(boxes[node, 2] - p[2], p[2] - boxes[node, 5], 0.0)
    return x * x + y * y + z * z


@routine
def to_triangle(p: Vec, b: Vec, c: Vec) -> tuple[float, float, float]:
    """Squared distance to the triangle (origin, b, c), and the closest point's weights."""
    bb, bc, cc, pb, pc, pp = dot(b, b), dot(b, c), dot(c, c), dot(p, b), dot(p, c), dot(p, p)
    area = bb * cc - bc * bc
    v, w = cc * pb - bc * pc, bb * pc - bc * pb
    if area > 1e-12 * bb * cc and v >= 0.0 and w >= 0.0 and v + w <= area:
        v, w = v / area, w / area
        return max(pp - v * pb - w * pc, 0.0), v, w
    # Outside the face, or the face is a sliver: the closest point is on one of the three edges.
    v = min(max(pb / (bb + 1e-300), 0.0), 1.0)
    w = min(max(pc / (cc + 1e-300), 0.0), 1.0)
    far, lead = max(bb - 2.0 * bc + cc, 0.0), pc - pb - bc + bb
    t = min(max(lead / (far + 1e-300), 0.0), 1.0)
    to_b, to_c = pp + v * (v * bb - 2.0 * pb), pp + w * (w * cc - 2.0 * pc)
    to_far = pp - 2.0 * pb + bb + t * (t * far - 2.0 * lead)
    if to_far < min(to_b, to_c):
        return max(to_far, 0.0), 1.0 - t, t
    return (max(to_b, 0.0), v, 0.0) if to_b < to_c else (max(to_c, 0.0), 0.0, w)
