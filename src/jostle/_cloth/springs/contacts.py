"""Keeping the skin that swings out of the body, the floor and the set.

Its triangles are tested, not its joints, so cloth stays out between its chains too. Each contact
bounds the links that move that skin, and all are met together by projected Gauss-Seidel. Lengths
in the constants are body heights.
"""

import math

from jostle._cloth.springs.state import INFLUENCES, ROW_LINKS, Springs
from jostle._core.box_tree import to_triangle
from jostle._core.compiled import routine
from jostle._core.solid_queries import nearest_solid
from jostle._core.solids import Solids
from jostle._core.vec import (
    UP,
    ZERO,
    Record,
    Vec,
    add,
    along,
    cross,
    dot,
    fade,
    length,
    put,
    quat,
    rotate,
    scale,
    sub,
    unit,
    vec,
)

_NEAR = 0.004  # a gap that may close while others are opened
_THROUGH = 0.08  # a leg that is this far out through a skirt is still taken back in
_LEVERS = (0.04, 0.015)  # skin this near to its joint cannot be moved by turning that
_SWEEPS = 8
_SOFTNESS = 0.002
_FURTHEST_RAD = 0.06  # in one pass
_DONE = 0.002
_ARM_PUSH = 0.002  # an arm gives way to the rest, which it may press the cloth against
_SPREAD = 0.3  # how much the floor sends a hem outwards


@routine
def find_contacts(s: Springs, solids: Solids, placements: Record) -> None:
    whole = s.whole[0]
    whole.rows = 0
    near = _NEAR * whole.height
    _place_balls(s)
    for k in range(len(s.points)):
        point, place = s.points[k], ZERO
        for slot in range(INFLUENCES):
            if point.weights[slot] > 0.0:
                joint = s.joints[point.joints[slot]]
                own = rotate(quat(joint.frame, 0), vec(point.offsets, slot))
                place = along(place, add(vec(joint.place, 0), own), point.weights[slot])
        put(point.place, 0, place)
        gap = place[1] - whole.floor - point.lowest
        if gap < near:
            out = rotate(quat(s.joints[whole.hips].frame, 0), vec(point.outward, 0))
            way = along(UP, (out[0], 0.0, out[2]), _SPREAD)
            _bound(s, (k, k, k), (1.0, 0.0, 0.0), way, gap, math.inf)
        if len(placements):
            gap, way, solid = nearest_solid(solids, placements, place, whole.margin + near)
            if solid >= 0:
                most = _ARM_PUSH * whole.height
                _bound(s, (k, k, k), (1.0, 0.0, 0.0), way, gap - whole.margin, most)
    for k in range(len(s.faces)):
        _meet_body(s, k)


@routine
def _place_balls(s: Springs) -> None:
    for k in range(len(s.clusters)):
        cluster, middle = s.clusters[k], ZERO
        first, end = cluster.balls[0], cluster.balls[1]
        for b in range(first, end):
            ball = s.balls[b]
            joint = s.joints[ball.joint]
            place = add(vec(joint.place, 0), rotate(quat(joint.frame, 0), vec(ball.offset, 0)))
            put(ball.place, 0, place)
            middle = along(middle, place, 1.0 / (end - first))
        put(cluster.place, 0, middle)
        cluster.radius = 0.0
        for b in range(first, end):
            reach = length(sub(vec(s.balls[b].place, 0), middle)) + s.balls[b].radius
            cluster.radius = max(cluster.radius, reach)


@routine
def _meet_body(s: Springs, f: int) -> None:
    """A bound for the deepest ball of each cluster."""
    whole, face = s.whole[0], s.faces[f]
    corners = (face.points[0], face.points[1], face.points[2])
    a = vec(s.points[corners[0]].place, 0)
    ab, ac = sub(vec(s.points[corners[1]].place, 0), a), sub(vec(s.points[corners[2]].place, 0), a)
    inward, normal = scale(add(ab, ac), 1.0 / 3.0), unit(cross(ab, ac))
    middle, near = add(a, inward), _NEAR * whole.height
    size = max(length(inward), length(sub(ab, inward)), length(sub(ac, inward)))
    size += whole.margin + near
    for k in range(len(s.clusters)):
        cluster = s.clusters[k]
        through = _THROUGH * whole.height * (s.balls[cluster.balls[0]].leg_height > -math.inf)
        through *= face.hem < math.inf
        away = sub(vec(cluster.place, 0), middle)
        if dot(away, away) > (size + cluster.radius + through) ** 2:
            continue
        least, way, shares = near, UP, ZERO
        for b in range(cluster.balls[0], cluster.balls[1]):
            clearance, centre = s.clearances[f, b], sub(vec(s.balls[b].place, 0), a)
            ahead, is_covered = dot(centre, normal), s.balls[b].leg_height > face.hem
            is_through = is_covered and ahead > 0.0
            if clearance <= 0.0 or abs(ahead) > clearance + (through if is_through else least):
                continue
            squared, v, w = to_triangle(centre, ab, ac)
            gap = math.sqrt(max(squared, 0.0)) - clearance
            if is_through:
                aside = squared - ahead * ahead
                if aside > (0.25 * clearance) ** 2:
                    continue
                gap = -ahead - clearance
            if gap < least:
                least, shares = gap, (1.0 - v - w, v, w)
                way = normal if is_through else unit(sub(along(scale(ab, v), ac, w), centre))
        if least < near:
            most = _ARM_PUSH * whole.height if cluster.is_arm else math.inf
            _bound(s, corners, shares, way, least, most)


@routine
def _bound(
    s: Springs, corners: tuple[int, int, int], shares: Vec, way: Vec, gap: float, most: float
) -> None:
    """Ask that a point among three go along `way` until the gap is closed."""
    whole = s.whole[0]
    if whole.rows == len(s.rows):
        return  # there are several for each face, so what is left out is held by its neighbours
    row = s.rows[whole.rows]
    row.count = 0
    for corner in range(3):
        point = s.points[corners[corner]]
        for slot in range(INFLUENCES):
            weight, j = shares[corner] * point.weights[slot], point.joints[slot]
            if weight > 1e-6:
                joint = s.joints[j]
                at = add(
                    vec(joint.place, 0), rotate(quat(joint.frame, 0), vec(point.offsets, slot))
                )
                _add_slopes(s, row, j, at, scale(way, weight))
    give = lever = 0.0
    for k in range(row.count):
        link, slope = s.links[row.links[k]], vec(row.slopes, k)
        give += dot(slope, slope) / link.load
        lever += length(slope) * link.length
    share = fade(lever / whole.height, _LEVERS[0], _LEVERS[1])
    if share > 0.0:
        row.gap, row.give, row.push = gap * share if gap < 0.0 else gap, give, 0.0
        row.most = (
            most if share == 1.0 else min(most, _ARM_PUSH * whole.height * share / (1 - share))
        )
        whole.rows += 1


@routine
def _add_slopes(s: Springs, row: Record, j: int, at: Vec, way: Vec) -> None:
    """Each link above a point turns what lies between its joint and the next."""
    while j >= 0 and s.joints[j].is_carried:
        joint = s.joints[j]
        if joint.link >= 0 and not s.links[joint.link].is_declared:
            link, head = s.links[joint.link], vec(joint.place, 0)
            slope = scale(cross(cross(sub(at, head), way), vec(link.way, 0)), 1.0 / link.length)
            at, k = head, 0
            while k < row.count and row.links[k] != joint.link:
                k += 1
            if k < row.count:
                put(row.slopes, k, add(vec(row.slopes, k), slope))
            elif k < ROW_LINKS:
                row.links[k], row.count = joint.link, k + 1
                put(row.slopes, k, slope)
        j = joint.parent


@routine
def resolve_contacts(s: Springs) -> bool:
    """Turn each link's `way` to meet the bounds. True if that took next to nothing."""
    links, whole = s.links, s.whole[0]
    for k in range(len(links)):
        put(links[k].shift, 0, ZERO)
    for _ in range(_SWEEPS):
        for r in range(whole.rows):
            _push(s.rows[r], links)
    furthest = 0.0
    for k in range(len(links)):
        link = links[k]
        shift = vec(link.shift, 0)
        far = length(shift)
        if far > 0.0:
            share = min(1.0 / link.length, _FURTHEST_RAD / far)
            put(link.way, 0, unit(along(vec(link.way, 0), shift, share)))
            furthest = max(furthest, far)
    return furthest < _DONE * whole.height


@routine
def _push(row: Record, links: Record) -> None:
    gap = row.gap + _SOFTNESS * row.push
    for k in range(row.count):
        gap += dot(vec(row.slopes, k), vec(links[row.links[k]].shift, 0))
    more = min(max(-gap / (row.give + _SOFTNESS), -row.push), row.most - row.push)
    if more != 0.0:
        row.push += more
        for k in range(row.count):
            link = links[row.links[k]]
            put(link.shift, 0, along(vec(link.shift, 0), vec(row.slopes, k), more / link.load))
