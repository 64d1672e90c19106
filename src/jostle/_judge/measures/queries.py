"""Questions about a set of vertices and a surface.

Distance changes no faster than position, so each vertex that is looked at rules out a ball of its
neighbours. The answers are those of looking at every vertex, from a few dozen of them.
"""

import numpy as np

from jostle._core.arrays import Floats, Ints
from jostle._core.box_tree import Tree, closest
from jostle._core.compiled import kernel, realtime, routine
from jostle._core.vec import Vec, dot, sub, vec
from jostle._judge.measures.winding import winding

_FAR = 1e15


def deepest_vertex(
    tree: Tree, rim: Ints, positions: Floats, vertices: Ints, least: float
) -> tuple[float, int, int]:
    """Depth, vertex and nearest triangle of the vertex that is furthest inside the surface.

    Inside is a winding number over 0.5. If none is deeper than `least` this gives 0, -1, -1.
    """
    return _deepest(tree, rim, positions, vertices.copy(), least)


@realtime
def boxes_meet(positions: Floats, some: Ints, others: Ints) -> bool:
    """Whether the bounding boxes of two sets of vertices overlap."""
    (low, high), (least, most) = _box(positions, some), _box(positions, others)
    gap = max(max(sub(low, most)), max(sub(least, high)))
    return not gap > 0.0


@routine
def _box(positions: Floats, vertices: Ints) -> tuple[Vec, Vec]:
    low, high = (_FAR, _FAR, _FAR), (-_FAR, -_FAR, -_FAR)
    for vertex in vertices:
        x, y, z = vec(positions, vertex)
        low = min(low[0], x), min(low[1], y), min(low[2], z)
        high = max(high[0], x), max(high[1], y), max(high[2], z)
    return low, high


@realtime
def deepest_in_box(
    tree: Tree, rim: Ints, positions: Floats, waiting: Ints, least: float
) -> tuple[float, int, int]:
    """Likewise of the vertices inside the surface's bounding box. `waiting` is used up."""
    box, count = tree.boxes[1], 0
    for vertex in waiting:
        x, y, z = vec(positions, vertex)
        waiting[count] = vertex
        count += box[0] < x < box[3] and box[1] < y < box[4] and box[2] < z < box[5]
    return _deepest(tree, rim, positions, waiting[:count], least)


@realtime
def _deepest(
    tree: Tree, rim: Ints, positions: Floats, waiting: Ints, least: float
) -> tuple[float, int, int]:
    count, best, found, under = len(waiting), least, -1, -1
    while count:
        vertex = waiting[count - 1]
        p = vec(positions, vertex)
        distance, triangle, _, _ = closest(tree, positions, p, _FAR)
        settled = best - distance
        if distance > 0.5 * best:
            number, slope, radius = winding(tree, rim, positions, p)
            if number <= 0.5:
                # A neighbour is outside too, or just through the surface and so not deep.
                outside = min(distance + best, radius, (0.5 - number) / (slope + 1e-30))
                settled = max(settled, outside)
            elif distance > best:
                best, found, under = distance, vertex, tree.numbers[triangle]
        count = drop_near(positions, waiting, count - 1, p, settled)
    return best if found >= 0 else 0.0, found, under


@kernel
def patch_centre(
    tree: Tree, positions: Floats, vertices: Ints, reach: float, chart: Floats
) -> Floats:
    """(3,): the mean of the surface points closest to those vertices that are within `reach`.

    The mean is taken in `chart`, the (vertices, 3) positions of the same surface in another pose.
    """
    total, count = np.zeros(3), 0
    for vertex in vertices:
        _, triangle, v, w = closest(tree, positions, vec(positions, vertex), reach)
        if triangle >= 0:
            count += 1
            for corner, weight in enumerate((1.0 - v - w, v, w)):
                for axis in range(3):
                    total[axis] += weight * chart[tree.triangles[triangle, corner], axis]
    for axis in range(3):
        total[axis] /= count
    return total


@routine
def drop_near(positions: Floats, waiting: Ints, count: int, p: Vec, radius: float) -> int:
    """Take the vertices within `radius` of p out of the first `count`; gives how many are left."""
    if not radius > 0.0:
        return count
    left = 0
    for i in range(count):
        step = sub(vec(positions, waiting[i]), p)
        waiting[left] = waiting[i]
        left += dot(step, step) >= radius * radius
    return left
