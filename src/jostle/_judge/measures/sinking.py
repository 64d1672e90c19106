"""Touches whose arm is inside the trunk, found fast enough for every `retarget`.

Indexing the trunk for the exact depth would cost more than the rest of the list. So a sparse set of
vertices is judged by a line through each, and the worst moment of each spell is confirmed by its
winding number. An arm that is only just too deep, or for less than `_SCAN_S`, can be overlooked.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.compiled import realtime, routine
from jostle._core.touch import Touch
from jostle._core.vec import Vec, cross, dot, length, sub
from jostle._judge.measures.contact import PENETRATING_H
from jostle._judge.measures.gaps import Player, parts_of, searching
from jostle._judge.measures.queries import drop_near
from jostle._judge.measures.skin_tree import (
    END,
    FIRST,
    FLOOR,
    Keys,
    Posed,
    SkinTree,
    beyond,
    measure_roots,
    node_children,
    node_sphere,
    pose_joints,
    posed_vertex,
    to_face,
)
from jostle._judge.measures.spans import moving, peak, runs
from jostle._judge.measures.surface import FOREARMS, HANDS, TRUNK, thinned
from jostle._judge.measures.touches import LIMBS, LOST_S
from jostle._judge.measures.winding import crossing, off_grid

_TRUNK = tuple(int(part) for part in TRUNK)
_SPACING_H = 0.006
_SCAN_S = 0.25
_REACH = 3.0  # in limits: the skin is not looked for further from a vertex that is outside


def unless_sunk(
    touches: Sequence[Touch], ours: Player, theirs: Player, times_s: Floats, rate_hz: float
) -> list[Touch]:
    """The touches, of which none is kept whose arm penetrates their trunk for `LOST_S`."""
    during = np.zeros((len(touches), len(times_s), 2), bool)
    for table, touch in zip(during, touches, strict=True):
        if touch.outcome == "kept":
            first, end = np.searchsorted(times_s, (touch.start_s - 1e-3, touch.end_s + 1e-3))
            table[first:end, LIMBS.index(touch.limb)] = True
    if not during.any():
        return list(touches)
    wanted = np.asarray(during.any(axis=0))
    depths_m, judged = _sunk_m(ours, theirs, times_s, rate_hz, wanted), []
    for table, touch in zip(during, touches, strict=True):
        own_m = (depths_m * table).max(axis=1)
        depth_m, time_s = round(float(own_m.max()), 4), round(float(times_s[own_m.argmax()]), 3)
        sunk = replace(touch, kept=False, sunk=True, miss_m=depth_m, worst_s=time_s)
        judged.append(sunk if depth_m else touch)
    return judged


def _sunk_m(ours: Player, theirs: Player, times_s: Floats, rate_hz: float, wanted: Bools) -> Floats:
    """(samples, 2): each wanted arm's depth during a spell of penetration, and else 0."""
    limit_m = PENETRATING_H * min(ours.height_m, theirs.height_m)
    step, depths_m = math.ceil(_SCAN_S * rate_hz - 1e-6), np.zeros(wanted.shape)
    for side in np.flatnonzero(wanted.any(axis=0)).tolist():
        probes, found = _probes(ours, side), np.zeros((len(times_s), 4))
        asked = np.zeros(len(times_s), bool)
        for run in runs(wanted[:, side], rate_hz):
            asked[run][(run.stop - run.start - 1) % step // 2 :: step] = True
        with searching(ours, theirs, times_s) as both:
            _find_deepest(*both, np.flatnonzero(asked), probes, probes.copy(), limit_m, found)
            asked = (moving(np.max, found[:, 0], step - 1) > 0) & wanted[:, side] & ~asked
            _find_deepest(*both, np.flatnonzero(asked), probes, probes.copy(), limit_m, found)
            for run in runs(found[:, 0] > 0, rate_hz, least_s=LOST_S):
                worst = peak(found[:, 0], run)
                if _winding(both[0][1], both[1][1], both[2][1], worst, found[worst, 1:]) > 0.5:
                    depths_m[run, side] = found[run, 0]
    return depths_m


def _probes(player: Player, side: int) -> Ints:
    """Evenly spread vertices of a hand and forearm."""
    tree = player.tree
    items = [
        tree.items[slice(*tree.nodes[r, [FIRST, END]])] for r in (FOREARMS[side], FLOOR + side)
    ]
    vertices = np.flatnonzero(np.bincount(np.concatenate(items).ravel()))
    parts = parts_of(player, vertices)
    vertices = vertices[(parts == FOREARMS[side]) | (parts == HANDS[side])]
    return thinned(vertices, tree.points[:, 3:], _SPACING_H * player.height_m)


@realtime
def _find_deepest(
    trees: tuple[SkinTree, SkinTree],
    keys: tuple[Keys, Keys],
    posed: tuple[Posed, Posed],
    bodies: int,
    samples: Ints,
    probes: Ints,
    waiting: Ints,
    limit: float,
    found: Floats,
) -> None:
    """Give each of these samples' rows the depth and place of its deepest probe over the limit."""
    for tree in trees:
        measure_roots(tree)
    for sample in samples:
        for body in range(bodies):
            pose_joints(keys[body], sample, posed[body].world)
        for index, probe in enumerate(probes):
            waiting[index] = probe
            posed_vertex(trees[0], posed[0], probe)
        count, best = len(probes), limit
        while count:
            p = posed_vertex(trees[0], posed[0], waiting[count - 1])
            if _is_enclosed(trees[1], posed[1], p):
                depth = _distance(trees[1], posed[1], p, np.inf)
            else:
                depth = -_distance(trees[1], posed[1], p, _REACH * limit)
            if depth > best:
                best = found[sample, 0] = depth
                found[sample, 1], found[sample, 2], found[sample, 3] = p
            count = drop_near(posed[0].vertices, waiting, count - 1, p, best - depth)


@routine
def _distance(tree: SkinTree, pose: Posed, p: Vec, best: float) -> float:
    """From a point to the trunk, or `best` if that is less."""
    stack, height = pose.stack, _stack_trunk(pose.stack)
    while height:
        height -= 1
        node = stack[height, 0]
        if beyond(tree, pose, node, p) >= best:
            continue
        halves = node_children(tree, node)
        if halves > 0:
            nearer = beyond(tree, pose, halves + 1, p) < beyond(tree, pose, halves, p)
            stack[height, 0], stack[height + 1, 0] = halves + 1 - nearer, halves + nearer
            height += 2
            continue
        for item in range(tree.nodes[node, FIRST], tree.nodes[node, END]):
            a, b, c = _corners(tree, pose, item, p)
            best = to_face((0.0, 0.0, 0.0), a, b, c, best)
    return best


@routine
def _is_enclosed(tree: SkinTree, pose: Posed, p: Vec) -> bool:
    """Whether a line along Z leaves the trunk on both sides of a point."""
    stack, height, exits = pose.stack, _stack_trunk(pose.stack), 0
    while height:
        height -= 1
        node = stack[height, 0]
        centre, radius = node_sphere(tree, pose, node)
        if length((centre[0] - p[0], centre[1] - p[1], 0.0)) > radius:
            continue
        halves = node_children(tree, node)
        if halves > 0:
            stack[height, 0], stack[height + 1, 0] = halves, halves + 1
            height += 2
            continue
        for item in range(tree.nodes[node, FIRST], tree.nodes[node, END]):
            a, b, c = _corners(tree, pose, item, off_grid(p))
            exits += crossing(a, b, c)[0]
    return exits >= 2


@routine
def _stack_trunk(stack: Ints) -> int:
    for index, part in enumerate(_TRUNK):
        stack[len(_TRUNK) - 1 - index, 0] = part
    return len(_TRUNK)


@routine
def _corners(tree: SkinTree, pose: Posed, item: int, p: Vec) -> tuple[Vec, Vec, Vec]:
    """A triangle as seen from a point."""
    return (
        sub(posed_vertex(tree, pose, tree.items[item, 0]), p),
        sub(posed_vertex(tree, pose, tree.items[item, 1]), p),
        sub(posed_vertex(tree, pose, tree.items[item, 2]), p),
    )


@realtime
def _winding(tree: SkinTree, keys: Keys, pose: Posed, sample: int, place: Floats) -> float:
    """The trunk's winding number, as the sum of its triangles' solid angles."""
    pose_joints(keys, sample, pose.world)
    p, total = (place[0], place[1], place[2]), 0.0
    for part in _TRUNK:
        for item in range(tree.nodes[part, FIRST], tree.nodes[part, END]):
            a, b, c = _corners(tree, pose, item, p)
            u, v, w = length(a), length(b), length(c)
            spread = u * v * w + dot(a, b) * w + dot(b, c) * u + dot(c, a) * v
            total += math.atan2(dot(a, cross(b, c)), spread)
    return total / (2.0 * math.pi)
