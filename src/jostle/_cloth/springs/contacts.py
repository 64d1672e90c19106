"""Where the skin that swings meets the body, the floor and the set.

Its triangles are tested, not its joints, so cloth stays out between its chains too. Lengths in the
constants are body heights.
"""

import math

from jostle._cloth.springs.bounds import ENDLESS, add_bound, carried
from jostle._cloth.springs.state import (
    ARM,
    CAPE,
    INFLUENCES,
    LEVER,
    SKIRT,
    STRAND,
    Springs,
)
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
_THROUGH = 0.08  # a limb that is this far out through cloth is still taken back behind it
_ARM_THROUGH = 0.015  # and a hand that is this far into a skirt still presses it in
_BESIDE = 0.25  # of a ball's radius: how far off a face's edge it still counts as through it
_SIDES = ((0, 0, 0, 0), (0, 0, 1, -1), (1, 0, 1, 1))  # by the kinds of face and of cluster
_FACING = 0.3  # the cosine within which a face still has the side out that it was made with
_GENTLE, _FIRM = 0.002, 0.1  # the most that one contact pushes in a pass
_SUNK, _RISE = 0.02, 0.25  # how far skin may be under its chain's top, and the slope up from there
_SPREAD = 0.3  # how much the floor sends a hem outwards
_PATCH = 8  # faces that look for the body together


@routine
def note_places(points: Record, balls: Record, joints: Record) -> None:
    """Before a step."""
    for k in range(len(points)):
        put(points[k].old_place, 0, _skinned(points[k], joints))
    for k in range(len(balls)):
        put(balls[k].old_place, 0, carried(joints[balls[k].joint], vec(balls[k].offset, 0)))


@routine
def _skinned(point: Record, joints: Record) -> Vec:
    place = ZERO
    for slot in range(INFLUENCES):
        if point.weights[slot] > 0.0:
            own = carried(joints[point.joints[slot]], vec(point.offsets, slot))
            place = along(place, own, point.weights[slot])
    return place


@routine
def find_contacts(s: Springs, solids: Solids, placements: Record, is_first: bool) -> None:
    """Gentle ones push only in a step's first pass, so the others have the last word."""
    whole = s.whole[0]
    whole.rows = 0
    if is_first:
        _place_balls(s.clusters, s.balls, s.joints)
    near, hips = _NEAR * whole.height, quat(s.joints[whole.hips].frame, 0)
    for k in range(len(s.points)):
        point = s.points[k]
        place = _skinned(point, s.joints)
        put(point.place, 0, place)
        # A chain that is lain on may start under the floor, and comes up from there.
        root = vec(s.joints[point.root].place, 0)
        lowest = min(
            whole.floor + point.lowest,
            root[1] + _RISE * length(sub(place, root)) - _SUNK * whole.height,
        )
        out = rotate(hips, vec(point.outward, 0))
        gap, way, most = place[1] - lowest, along(UP, (out[0], 0.0, out[2]), _SPREAD), _FIRM
        if is_first and len(placements):
            apart, normal, solid = nearest_solid(solids, placements, place, whole.margin + near)
            if solid >= 0 and apart - whole.margin < gap:
                gap, way, most = apart - whole.margin, normal, _GENTLE
        if gap < near:
            add_bound(
                s,
                (k, k, k),
                (1.0, 0.0, 0.0),
                way,
                (gap, ENDLESS),
                (most, LEVER * whole.height, False),
            )
    for first in range(0, len(s.faces), _PATCH):
        end = min(first + _PATCH, len(s.faces))
        count = _list_nearby(s, first, end)
        for f in range(first, end * (count > 0)):
            _meet_body(s, f, count, is_first)


@routine
def _list_nearby(s: Springs, first: int, end: int) -> int:
    """Put the clusters that may meet these faces in `nearby`, and give how many there are."""
    whole, count, is_cloth = s.whole[0], 0, False
    low = high = vec(s.points[s.faces[first].points[0]].place, 0)
    for f in range(first, end):
        is_cloth |= s.faces[f].kind != STRAND
        for corner in range(3):
            x, y, z = vec(s.points[s.faces[f].points[corner]].place, 0)
            low = (min(low[0], x), min(low[1], y), min(low[2], z))
            high = (max(high[0], x), max(high[1], y), max(high[2], z))
    for k in range(len(s.clusters)):
        cluster, squared = s.clusters[k], 0.0
        for axis in range(3):
            squared += (
                max(low[axis] - cluster.place[0, axis], cluster.place[0, axis] - high[axis], 0.0)
                ** 2
            )
        reach = _NEAR + is_cloth * _THROUGH
        s.nearby[count] = k
        count += squared < (cluster.radius + whole.margin + reach * whole.height) ** 2
    return count


@routine
def _place_balls(clusters: Record, balls: Record, joints: Record) -> None:
    for k in range(len(clusters)):
        cluster, middle = clusters[k], ZERO
        first, end = cluster.balls[0], cluster.balls[1]
        for b in range(first, end):
            ball = balls[b]
            place = carried(joints[ball.joint], vec(ball.offset, 0))
            put(ball.place, 0, place)
            middle = along(middle, place, 1.0 / (end - first))
        put(cluster.place, 0, middle)
        cluster.radius = 0.0
        for b in range(first, end):
            reach = length(sub(vec(balls[b].place, 0), middle)) + balls[b].radius
            cluster.radius = max(cluster.radius, reach)


@routine
def _meet_body(s: Springs, f: int, count: int, is_first: bool) -> None:
    """A bound for the deepest ball of each cluster."""
    whole, face = s.whole[0], s.faces[f]
    corners = (face.points[0], face.points[1], face.points[2])
    a = vec(s.points[corners[0]].place, 0)
    ab, ac = sub(vec(s.points[corners[1]].place, 0), a), sub(vec(s.points[corners[2]].place, 0), a)
    inward, normal = scale(add(ab, ac), 1.0 / 3.0), unit(cross(ab, ac))
    middle, near = add(a, inward), _NEAR * whole.height
    size = max(length(inward), length(sub(ab, inward)), length(sub(ac, inward)))
    size += whole.margin + near
    outward = rotate(quat(s.joints[s.points[corners[0]].joints[0]].frame, 0), vec(face.outward, 0))
    faces_out = dot(normal, outward) > _FACING
    for k in range(count):
        cluster = s.clusters[s.nearby[k]]
        is_arm, away = cluster.kind == ARM, sub(vec(cluster.place, 0), middle)
        # 1 if the cluster belongs behind the face, and -1 if in front.
        side = _SIDES[face.kind][cluster.kind] * faces_out
        through = (
            (_ARM_THROUGH if is_arm and face.kind == SKIRT else _THROUGH) * whole.height * abs(side)
        )
        if dot(away, away) > (size + cluster.radius + through) ** 2 or (is_arm and not is_first):
            continue
        least, way, shares, moved = near, UP, ZERO, ZERO
        for b in range(cluster.balls[0], cluster.balls[1]):
            clearance, centre = s.clearances[f, b], sub(vec(s.balls[b].place, 0), a)
            ahead = dot(centre, normal)
            is_through = side * ahead > 0.0 and s.balls[b].height > face.hem
            if clearance <= 0.0 or abs(ahead) > clearance + (through if is_through else least):
                continue
            off = sub(centre, inward)
            if dot(off, off) - ahead**2 > (size + clearance) ** 2:
                continue
            squared, v, w = to_triangle(centre, ab, ac)
            gap = math.sqrt(squared) - clearance
            if is_through:
                is_over = squared - ahead**2 < (_BESIDE * clearance) ** 2
                gap = -abs(ahead) - clearance if is_over else near
            if gap < least:
                least, shares = gap, (1.0 - v - w, v, w)
                moved = sub(vec(s.balls[b].place, 0), vec(s.balls[b].old_place, 0))
                way = unit(sub(along(scale(ab, v), ac, w), centre))
                way = scale(normal, side) if is_through else way
        if least >= near:
            continue
        # Where cloth is pinched, what is under it wins. No arm lifts a skirt or holds a cape in.
        is_inward = dot(way, outward) < 0.0
        if (is_inward and not is_first) or (is_arm and face.kind == (CAPE if is_inward else SKIRT)):
            continue
        if way[1] < -_FACING:  # and what is lain on is pressed no lower than the floor
            over = a[1] + shares[1] * ab[1] + shares[2] * ac[1] - whole.floor - whole.margin
            least = max(least, max(over, 0.0) / way[1])
        # A hand at the waist would swing a whole panel, so it only presses a skirt in.
        lever = ENDLESS if is_arm and face.kind == SKIRT else face.lever
        most = _GENTLE if is_inward or is_arm else _FIRM
        add_bound(s, corners, shares, way, (least, dot(moved, way)), (most, lever, not is_arm))
