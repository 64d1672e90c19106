"""Exact distances from a hand's vertices to a skinned surface, skinning only what can matter.

Each node of the tree keeps, for every joint that moves its vertices, a sphere around them in that
joint's frame and the range of their weights. A skinned vertex is a weighted mean of points in those
spheres, so the joints alone bound the node in any pose. A node is split when a search first enters
it, and a vertex is skinned when a search reaches its leaf. So the cost follows how near the hands
come to things, and hardly the size of the mesh.
"""

import math
from typing import NamedTuple

import numpy as np

from jostle._body.parts import Part
from jostle._core.arrays import Floats, Ints
from jostle._core.box_tree import to_triangle
from jostle._core.compiled import realtime, routine
from jostle._core.vec import (
    Vec,
    add,
    along,
    dot,
    length,
    multiply,
    normalised,
    put,
    quat,
    rotate,
    scale,
    sub,
    vec,
)

FLOOR = len(Part)
"""The surface after the parts: the plane y = 0, under which distances are negative."""
ROOTS = FLOOR + 2
"""Each part's triangles, then the left and the right hand's vertices."""
DEEPEST = 60

FIRST, END, _CHILD, _FIRST_SHELL, _END_SHELL, _DEPTH = range(6)
NODES_USED, _SHELLS_USED, _MARK = range(3)
_LEAF_ITEMS = 6
_ROUNDING_M = 1e-6


class SkinTree(NamedTuple):
    """What holds in every pose. Searches add nodes to it, so one thread uses it at a time."""

    points: Floats
    """(vertices, 6): in bind space, and in the T-pose."""
    bones: Ints
    """(vertices, influences): indices into `binds`."""
    weights: Floats
    binds: Floats
    """(bones, 13): the rows of the inverse bind matrix, then the joint."""
    items: Ints
    """(items, 3): triangles. A hand's vertex is a triangle with three equal corners."""
    nodes: Ints
    """(nodes, 6): its items, first child (0 until it is split), shells and depth."""
    shells: Floats
    """(shells, 7): centre, radius, the middle and half range of the weights, and the joint."""
    marks: Ints
    """(vertices,): so that a pass over a node's corners meets each vertex once."""
    counts: Ints
    """(3,): nodes and shells in use, and the last mark."""
    sums: Floats
    """(joints, 10): room for measuring a node."""
    met: Ints
    """(joints,): room for listing its joints."""


class Posed(NamedTuple):
    """One frame, as far as it has been worked out. A row's last number says which frame."""

    world: Floats
    """(joints, 8): rotation and place; `world[0, 7]` is the frame in hand, from 1."""
    vertices: Floats
    """(vertices, 4)."""
    spheres: Floats
    """(nodes, 5): centre and radius."""
    stack: Ints
    """(2 DEEPEST + 2, 2): room for a walk down a hand and a part together."""


class Keys(NamedTuple):
    """A clip on its skeleton, and the frames to look at."""

    rotations: Floats
    translations: Floats
    frames: Ints
    links: Ints
    """(joints, 3): parent, rotation track and translation track, or -1."""
    rest: Floats
    """(joints, 7): rotation and translation."""
    floor_m: float


@realtime
def find_gaps(
    trees: tuple[SkinTree, SkinTree],
    keys: tuple[Keys, Keys],
    posed: tuple[Posed, Posed],
    bodies: int,
    reach: float,
    gaps: Floats,
    nearest: Ints,
    hints: Ints,
) -> None:
    """From the first body's hands to the second's surfaces; with 1 body the two are the same.

    `gaps` is (samples, hand, surface). It comes with the distance under which a search may stop,
    or minus infinity for no search, and is left infinite beyond `reach`. `nearest` gets the hand's
    vertex. `hints` is (hand, surface, 4) of -1, and keeps the last vertex and triangle found.
    """
    for tree in trees:
        measure_roots(tree)
    for sample in range(len(gaps)):
        is_posed = False
        for side in range(2):
            for surface in range(FLOOR + 1):
                enough, gaps[sample, side, surface] = gaps[sample, side, surface], np.inf
                if enough == -np.inf:
                    continue
                for body in range(0 if is_posed else bodies):
                    pose_joints(keys[body], sample, posed[body].world)
                is_posed = True
                hint = hints[side, surface]
                if surface == FLOOR:
                    gap = _lowest(trees[0], posed[0], FLOOR + side, reach, enough)
                else:
                    gap = _gap(trees, posed, FLOOR + side, surface, reach, enough, hint)
                if gap < reach:
                    gaps[sample, side, surface], nearest[sample, side, surface] = gap, hint[3]


@routine
def measure_roots(tree: SkinTree) -> None:
    """Before a tree's first search."""
    for root in range(0 if tree.counts[_MARK] else ROOTS):
        _measure(tree, root)


@routine
def _gap(
    trees: tuple[SkinTree, SkinTree],
    posed: tuple[Posed, Posed],
    root: int,
    surface: int,
    best: float,
    enough: float,
    hint: Ints,
) -> float:
    """The least distance from the vertices under a root to a part, or `best` if none is nearer.

    Of two nodes that may be nearer, the larger is opened, and its nearer half is taken first.
    """
    (ours, theirs), (own, other) = trees, posed
    stack, height = own.stack, 1
    stack[0, 0], stack[0, 1] = root, surface
    while height and not best < enough:
        height -= 1
        hand, part = stack[height, 0], stack[height, 1]
        centre, radius = node_sphere(ours, own, hand)
        middle, size = node_sphere(theirs, other, part)
        if length(sub(centre, middle)) - size - radius >= best:
            continue
        if hand == root and part == surface and hint[3] >= 0:
            # What touched in the last frame mostly still does.
            a, b = posed_vertex(theirs, other, hint[0]), posed_vertex(theirs, other, hint[1])
            c = posed_vertex(theirs, other, hint[2])
            best = to_face(posed_vertex(ours, own, hint[3]), a, b, c, best)
        halves, pieces = node_children(ours, hand), node_children(theirs, part)
        if pieces > 0 and (size > radius or halves < 0):
            one = beyond(theirs, other, pieces, centre) - radius
            two = beyond(theirs, other, pieces + 1, centre) - radius
            stack[height, 0], stack[height, 1] = hand, pieces + (two >= one)
            height += max(one, two) < best
            stack[height, 0], stack[height, 1] = hand, pieces + (two < one)
            height += min(one, two) < best
            continue
        is_near = pieces > 0
        for item in range(theirs.nodes[part, FIRST], 0 if is_near else theirs.nodes[part, END]):
            # Not in a helper: a call that takes the whole tree costs a quarter of the search.
            a = posed_vertex(theirs, other, theirs.items[item, 0])
            b = posed_vertex(theirs, other, theirs.items[item, 1])
            c = posed_vertex(theirs, other, theirs.items[item, 2])
            is_near = to_face(centre, a, b, c, best + radius) < best + radius
            if is_near and halves > 0:
                break
            for each in range(ours.nodes[hand, FIRST], ours.nodes[hand, END] if is_near else 0):
                gap = to_face(posed_vertex(ours, own, ours.items[each, 0]), a, b, c, best)
                if gap < best:
                    best, hint[3] = gap, ours.items[each, 0]
                    for corner in range(3):
                        hint[corner] = theirs.items[item, corner]
        if is_near and halves > 0:
            one = beyond(ours, own, halves, middle) - size
            two = beyond(ours, own, halves + 1, middle) - size
            stack[height, 0], stack[height, 1] = halves + (two >= one), part
            height += max(one, two) < best
            stack[height, 0], stack[height, 1] = halves + (two < one), part
            height += min(one, two) < best
    return best


@routine
def _lowest(tree: SkinTree, pose: Posed, root: int, best: float, enough: float) -> float:
    """The least height of the vertices under a root, or `best` if none is lower."""
    stack, height = pose.stack, 1
    stack[0, 0] = root
    while height and not best < enough:
        height -= 1
        node = stack[height, 0]
        centre, radius = node_sphere(tree, pose, node)
        if centre[1] - radius >= best:
            continue
        halves = node_children(tree, node)
        if halves > 0:
            lower = (
                node_sphere(tree, pose, halves + 1)[0][1] < node_sphere(tree, pose, halves)[0][1]
            )
            stack[height, 0], stack[height + 1, 0] = halves + 1 - lower, halves + lower
            height += 2
            continue
        for item in range(tree.nodes[node, FIRST], tree.nodes[node, END]):
            best = min(best, posed_vertex(tree, pose, tree.items[item, 0])[1])
    return best


@routine
def to_face(p: Vec, a: Vec, b: Vec, c: Vec, best: float) -> float:
    """From a point to a triangle, or `best` if that is less. Its box rules most out."""
    x = max(min(a[0], b[0], c[0]) - p[0], p[0] - max(a[0], b[0], c[0]), 0.0)
    y = max(min(a[1], b[1], c[1]) - p[1], p[1] - max(a[1], b[1], c[1]), 0.0)
    z = max(min(a[2], b[2], c[2]) - p[2], p[2] - max(a[2], b[2], c[2]), 0.0)
    if x * x + y * y + z * z >= best * best:
        return best
    return min(math.sqrt(to_triangle(sub(p, a), sub(b, a), sub(c, a))[0]), best)


@routine
def beyond(tree: SkinTree, pose: Posed, node: int, p: Vec) -> float:
    """How far outside a node's sphere a point is."""
    centre, radius = node_sphere(tree, pose, node)
    return length(sub(p, centre)) - radius


@routine
def pose_joints(keys: Keys, sample: int, world: Floats) -> None:
    frame, rest = keys.frames[sample], keys.rest
    for joint in range(len(world)):
        parent, turned, moved = keys.links[joint, 0], keys.links[joint, 1], keys.links[joint, 2]
        turn = quat(rest, joint) if turned < 0 else normalised(quat(keys.rotations[frame], turned))
        place = _place(rest, joint) if moved < 0 else vec(keys.translations[frame], moved)
        if parent < 0:
            place = (place[0], place[1] - keys.floor_m, place[2])
        else:
            turn, place = multiply(quat(world, parent), turn), _carried(world, parent, place)
        put(world, joint, turn)
        world[joint, 4], world[joint, 5], world[joint, 6] = place
    world[0, 7] = sample + 1


@routine
def _place(rows: Floats, joint: int) -> Vec:
    return (rows[joint, 4], rows[joint, 5], rows[joint, 6])


@routine
def _carried(world: Floats, joint: int, p: Vec) -> Vec:
    return add(rotate(quat(world, joint), p), _place(world, joint))


@routine
def _in_joint(binds: Floats, bone: int, p: Vec) -> Vec:
    m = binds[bone]
    return (
        dot((m[0], m[1], m[2]), p) + m[3],
        dot((m[4], m[5], m[6]), p) + m[7],
        dot((m[8], m[9], m[10]), p) + m[11],
    )


@routine
def posed_vertex(tree: SkinTree, pose: Posed, vertex: int) -> Vec:
    if pose.vertices[vertex, 3] != pose.world[0, 7]:
        _skin(tree.points, tree.bones, tree.weights, tree.binds, pose.world, pose.vertices, vertex)
    return vec(pose.vertices, vertex)


@routine
def _skin(
    points: Floats, bones: Ints, weights: Floats, binds: Floats, world: Floats, out: Floats, v: int
) -> None:
    p, total = vec(points, v), (0.0, 0.0, 0.0)
    for slot in range(bones.shape[1]):
        if weights[v, slot] != 0.0:
            bone = bones[v, slot]
            carried = _carried(world, int(binds[bone, 12]), _in_joint(binds, bone, p))
            total = along(total, carried, weights[v, slot])
    put(out, v, (total[0], total[1], total[2], world[0, 7]))


@routine
def node_sphere(tree: SkinTree, pose: Posed, node: int) -> tuple[Vec, float]:
    """Around a node's skinned vertices. The radius is minus infinity if it has none."""
    if pose.spheres[node, 4] != pose.world[0, 7]:
        first, end = tree.nodes[node, _FIRST_SHELL], tree.nodes[node, _END_SHELL]
        _bound(tree.shells, first, end, pose.world, tree.sums, pose.spheres[node])
    return vec(pose.spheres, node), pose.spheres[node, 3]


@routine
def _bound(shells: Floats, first: int, end: int, world: Floats, room: Floats, out: Floats) -> None:
    centre, weight = (0.0, 0.0, 0.0), 1e-300
    for shell in range(first, end):
        carried = _carried(world, int(shells[shell, 6]), vec(shells, shell))
        put(room, shell - first, carried)
        centre, weight = along(centre, carried, shells[shell, 4]), weight + shells[shell, 4]
    centre, hull, widest, drift = scale(centre, 1.0 / weight), -np.inf, 0.0, 0.0
    for shell in range(first, end):
        away = length(sub(vec(room, shell - first), centre))
        hull, widest = max(hull, away + shells[shell, 3]), max(widest, shells[shell, 3])
        drift += shells[shell, 5] * away
    out[0], out[1], out[2] = centre
    out[3], out[4] = min(hull, widest + drift) + _ROUNDING_M, world[0, 7]


@routine
def node_children(tree: SkinTree, node: int) -> int:
    """The first of a node's two children, or -1 for a leaf."""
    if tree.nodes[node, _CHILD] == 0:
        _split(tree, node)
    child: int = tree.nodes[node, _CHILD]
    return child


@routine
def _split(tree: SkinTree, node: int) -> None:
    """Across the middle of its longest side in the T-pose. With no room left it stays a leaf."""
    nodes, items, points, child = tree.nodes, tree.items, tree.points, tree.counts[NODES_USED]
    first, end, nodes[node, _CHILD] = nodes[node, FIRST], nodes[node, END], -1
    shells = tree.counts[_SHELLS_USED] + 2 * (nodes[node, _END_SHELL] - nodes[node, _FIRST_SHELL])
    is_full = child + 2 > len(nodes) or shells > len(tree.shells) or nodes[node, _DEPTH] == DEEPEST
    if end - first <= _LEAF_ITEMS or is_full:
        return
    axis, widest, cut = 3, -1.0, 0.0
    for column in range(3, 6):
        low, high = np.inf, -np.inf
        for item in range(first, end, 1 + (end - first) // 64):
            place = _thrice_middle(points, items, item, column)
            low, high = min(low, place), max(high, place)
        if high - low > widest:
            axis, widest, cut = column, high - low, 0.5 * (low + high)
    middle = first + 0
    for item in range(first, end):
        if _thrice_middle(points, items, item, axis) < cut:
            for k in range(3):
                items[middle, k], items[item, k] = items[item, k], items[middle, k]
            middle += 1
    if middle in (first, end):
        middle = (first + end) // 2
    nodes[child, FIRST], nodes[child, END] = first, middle
    nodes[child + 1, FIRST], nodes[child + 1, END] = middle, end
    nodes[node, _CHILD], tree.counts[NODES_USED] = child, child + 2
    for each in range(child, child + 2):
        nodes[each, _DEPTH] = nodes[node, _DEPTH] + 1
        _measure(tree, each)


@routine
def _thrice_middle(points: Floats, items: Ints, item: int, column: int) -> float:
    a, b, c = items[item, 0], items[item, 1], items[item, 2]
    total: float = points[a, column] + points[b, column] + points[c, column]
    return total


@routine
def _measure(tree: SkinTree, node: int) -> None:
    """Give a node its shells: one pass finds each joint's box and weights, the next its radius."""
    sums, binds, bones, weights = tree.sums, tree.binds, tree.bones, tree.weights
    count = joints = 0
    for second in range(2):
        tree.counts[_MARK] += 1
        mark = tree.counts[_MARK]
        for corner in range(3 * tree.nodes[node, FIRST], 3 * tree.nodes[node, END]):
            vertex = tree.items[corner // 3, corner % 3]
            if tree.marks[vertex] == mark:
                continue
            tree.marks[vertex] = mark
            count += second
            for slot in range(bones.shape[1]):
                if weights[vertex, slot] == 0.0:
                    continue
                p = _in_joint(binds, bones[vertex, slot], vec(tree.points, vertex))
                joint = int(binds[bones[vertex, slot], 12])
                row = sums[joint]
                if row[8] == 0.0:
                    tree.met[joints], joints = joint, joints + 1
                if second:
                    out = sub(p, _box_middle(row))
                    row[9] = max(row[9], dot(out, out))
                else:
                    _widen(row, p, weights[vertex, slot])
    shell = tree.nodes[node, _FIRST_SHELL] = tree.counts[_SHELLS_USED]
    for joint in tree.met[:joints]:
        row, made = sums[joint], tree.shells[shell]
        least, most = row[6] if row[8] == count else 0.0, row[7]
        made[0], made[1], made[2] = _box_middle(row)
        made[3], made[6] = math.sqrt(row[9]), joint
        made[4], made[5] = 0.5 * (most + least), 0.5 * (most - least)
        shell, row[8] = shell + 1, 0.0
    tree.nodes[node, _END_SHELL] = tree.counts[_SHELLS_USED] = shell


@routine
def _widen(row: Floats, p: Vec, weight: float) -> None:
    """A row of `sums`: a box, the least and greatest weight, a count and a squared radius."""
    is_new = row[8] == 0.0
    for k in range(3):
        row[k] = p[k] if is_new else min(row[k], p[k])
        row[k + 3] = p[k] if is_new else max(row[k + 3], p[k])
    row[6] = weight if is_new else min(row[6], weight)
    row[7] = weight if is_new else max(row[7], weight)
    row[8], row[9] = row[8] + 1.0, 0.0


@routine
def _box_middle(row: Floats) -> Vec:
    return (0.5 * (row[0] + row[3]), 0.5 * (row[1] + row[4]), 0.5 * (row[2] + row[5]))
