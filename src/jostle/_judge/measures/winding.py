"""The generalised winding number of a surface that may be open, layered or in pieces.

Hang a curtain from the surface's rim to infinity along -Z. Surface and curtain together are
closed, so their winding number is the signed count of crossings by a ray along +Z, which the tree
finds quickly and which never meets the curtain. Taking away the curtain's solid angle leaves the
surface's own number: exact, at a cost that grows with the rim and not with the triangles.
"""

import math

import numpy as np

from jostle._core.arrays import Floats, Ints
from jostle._core.box_tree import Tree, leaf_span
from jostle._core.compiled import realtime, routine
from jostle._core.vec import Vec, dot, sub, vec


def rim_of(triangles: Ints) -> Ints:
    """(edges, 2): the directed edges that no neighbouring triangle cancels."""
    starts, ends = triangles.ravel().astype(np.int64), np.roll(triangles, -1, axis=1).ravel()
    base = int(triangles.max(initial=0)) + 1
    keys = np.minimum(starts, ends) * base + np.maximum(starts, ends)
    keys, which = np.unique(keys, return_inverse=True)
    net = np.bincount(which, np.sign(ends - starts), len(keys)).astype(np.int64)
    edges = np.column_stack([keys // base, keys % base])
    edges[net < 0] = edges[net < 0, ::-1]
    return np.repeat(edges, np.abs(net), axis=0).astype(np.uint32)


@realtime
def winding(tree: Tree, rim: Ints, positions: Floats, p: Vec) -> tuple[float, float, float]:
    """The number at p, then a slope and a radius for culling.

    Within that radius of p, and short of the surface, the number changes by at most that slope.
    """
    p = off_grid(p)
    cosine, sine, turns, field, nearest = 1.0, 0.0, 0, 0.0, 1e30
    for edge in range(len(rim)):
        a = sub(vec(positions, rim[edge, 0]), p)
        b = sub(vec(positions, rim[edge, 1]), p)
        to_a, to_b = math.sqrt(dot(a, a)), math.sqrt(dot(b, b))
        # Van Oosterom and Strackee's solid angle, with the third corner in the direction -Z.
        spread = (to_a - a[2]) * (to_b - b[2]) + a[0] * b[0] + a[1] * b[1]
        swept = a[0] * b[1] - a[1] * b[0]
        # The half angles add up as a product of complex numbers, which saves an atan2 for each.
        x, y = cosine * spread - sine * swept, cosine * swept + sine * spread
        turns += (min(sine, swept) >= 0.0 > y) - (max(sine, swept) < 0.0 <= y)
        size = abs(x) + abs(y)
        if size > 0.0:
            cosine, sine = x / size, y / size
        length = math.sqrt(dot(sub(a, b), sub(a, b)))
        clear = max(0.5 * (to_a + to_b - length), 1e-12)
        field += length / (clear * clear)
        nearest = min(nearest, clear)
    curtain = turns + math.copysign(math.atan2(sine, cosine), sine + 1e-300) / (2 * math.pi)
    # The gradient is the rim's Biot-Savart field, which at most quadruples halfway to the rim.
    return _crossings(tree, positions, p) - curtain, field / math.pi, 0.5 * nearest


@routine
def off_grid(p: Vec) -> Vec:
    """So that a ray along Z does not run exactly through an edge of a symmetric model."""
    return (p[0] + 1.4142135e-9, p[1] + 2.7182818e-9, p[2])


@routine
def _crossings(tree: Tree, positions: Floats, p: Vec) -> int:
    """How many more times a ray along +Z leaves through the surface than it enters."""
    boxes, triangles, stack = tree.boxes, tree.triangles, tree.stack
    stack[0], height, count = 1, 1, 0
    while height:
        height -= 1
        node = stack[height]
        in_line = (
            boxes[node, 0] <= p[0] <= boxes[node, 3] and boxes[node, 1] <= p[1] <= boxes[node, 4]
        )
        if not in_line or boxes[node, 5] < p[2]:
            continue
        if node < len(boxes) // 2:
            stack[height], stack[height + 1] = 2 * node, 2 * node + 1
            height += 2
            continue
        first, end = leaf_span(tree, node)
        for triangle in range(first, end):
            a = sub(vec(positions, triangles[triangle, 0]), p)
            b = sub(vec(positions, triangles[triangle, 1]), p)
            c = sub(vec(positions, triangles[triangle, 2]), p)
            way, is_ahead = crossing(a, b, c)
            count += way * is_ahead
    return count


@routine
def crossing(a: Vec, b: Vec, c: Vec) -> tuple[int, bool]:
    """Whether the Z axis, going away from 0, leaves (1) or enters (-1) by a triangle, and at +Z."""
    u, v, w = b[0] * c[1] - b[1] * c[0], c[0] * a[1] - c[1] * a[0], a[0] * b[1] - a[1] * b[0]
    if not (min(u, v, w) > 0.0 or max(u, v, w) < 0.0):
        return 0, False
    volume = u * a[2] + v * b[2] + w * c[2]
    return int(volume > 0.0) - int(volume < 0.0), volume * u > 0.0
