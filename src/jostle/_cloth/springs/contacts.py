"""Keeping the skin that swings out of the body, the floor and the set.

Its triangles are tested, not its joints, so cloth stays out between its chains too. Each contact
bounds the links that move that skin, and all are met together by projected Gauss-Seidel. Lengths
in the constants are body heights.
"""

import math

from jostle._cloth.springs.state import (
    ARM,
    CAPE,
    INFLUENCES,
    LEVER,
    ROW_LINKS,
    SKIRT,
    SLIDING,
    STRAND,
    TURNING,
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
    fade,
    inverse,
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
_THROUGH, _ARM_THROUGH = (
    0.08,
    0.015,
)  # a leg that is this far out through a skirt is still taken back in
_RECOVERY = 0.3  # a second
_HOPELESS_RAD = (0.3, 0.6)  # a contact that needs such a turn is given up
_RISE, _SUNK = 0.25, 0.02
_SIDES = ((0, 0, 0, 0), (0, 0, 1, -1), (1, 0, 1, 1))  # by the kinds of face and of cluster
_SEATING_S = 0.12
_MOST_SLIDE = 0.015
_MOST_PRESS = 1.7  # margins: the balls stand a little proud of the skin
_SWEEPS = 8
_NEVER = 1e9
_PATCH = 8
_SOFTNESS = 0.002
_FURTHEST_RAD = 0.06  # in one pass
_DONE = 0.002
_GENTLE, _FIRM = 0.002, 0.1  # the most that one contact pushes in a pass
_FACING = 0.3  # the cosine within which a face still has the side out that it was made with
_BESIDE = 0.25  # of a ball's radius: how far off a face's edge it still counts as through it
_SPREAD = 0.3  # how much the floor sends a hem outwards


@routine
def note_places(points: Record, balls: Record, joints: Record) -> None:
    """Before a step."""
    for k in range(len(points)):
        put(points[k].old_place, 0, _skinned(points[k], joints))
    for k in range(len(balls)):
        put(balls[k].old_place, 0, _carried(joints[balls[k].joint], vec(balls[k].offset, 0)))


@routine
def _carried(joint: Record, offset: Vec) -> Vec:
    return add(vec(joint.place, 0), rotate(quat(joint.frame, 0), offset))


@routine
def _skinned(point: Record, joints: Record) -> Vec:
    place = ZERO
    for slot in range(INFLUENCES):
        if point.weights[slot] > 0.0:
            own = _carried(joints[point.joints[slot]], vec(point.offsets, slot))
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
            _bound(
                s,
                (k, k, k),
                (1.0, 0.0, 0.0),
                way,
                (gap, _NEVER),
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
            place = _carried(joints[ball.joint], vec(ball.offset, 0))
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
        lever = _NEVER if is_arm and face.kind == SKIRT else face.lever
        most = _GENTLE if is_inward or is_arm else _FIRM
        _bound(s, corners, shares, way, (least, dot(moved, way)), (most, lever, not is_arm))


@routine
def _bound(
    s: Springs,
    corners: tuple[int, int, int],
    shares: Vec,
    way: Vec,
    gaps: tuple[float, float],
    force: tuple[float, float, bool],
) -> None:
    """Ask that a point among three go along `way` until a gap is closed.

    `gaps` is that, and how far what it meets has come along `way` in this step. `force` is
    the most that it pushes, the lever from which it turns links in full, and whether it is under
    the cloth.
    """
    whole, (most, full_lever, is_under) = s.whole[0], force
    if whole.rows == len(s.rows):
        return  # there are several for each face, so what is left out is held by its neighbours
    row = s.rows[whole.rows]
    row.count, row.most = 0, most * whole.height
    put(row.way, 0, way)
    for influence in range(3 * INFLUENCES):
        point, slot = s.points[corners[influence // INFLUENCES]], influence % INFLUENCES
        weight = shares[influence // INFLUENCES] * point.weights[slot]
        if weight > 1e-6:
            _add_slopes(
                s.joints, s.links, row, point.joints[slot], vec(point.offsets, slot), weight
            )
    # What has closed in this step is opened at once, and any older overlap slowly.
    gap, closed = gaps[0], gaps[1]
    for corner in range(3):
        point = s.points[corners[corner]]
        closed -= shares[corner] * dot(way, sub(vec(point.place, 0), vec(point.old_place, 0)))
    lever = turns = slides = pressed = 0.0
    for k in range(row.count):
        link, slope = s.links[row.links[k]], vec(row.slopes, k)
        if link.is_skirt and is_under:
            # Legs lift a skirt and never part it, or the cloth between two chains would cut them.
            frame = quat(s.joints[s.joints[link.root].parent].frame, 0)
            side = unit(
                cross(cross(vec(link.way, 0), rotate(frame, vec(link.side, 0))), vec(link.way, 0))
            )
            slope = along(slope, side, -dot(slope, side))
            put(row.slopes, k, slope)
            # A hand presses it in by little more than its margin, so they need take no notice.
            pressed += row.slides[k] * dot(way, rotate(frame, vec(link.slide, 0)))
            row.slides[k] = 0.0
        lever, turns = lever + length(slope) * link.length, turns + dot(slope, slope) / link.load
        slides += row.slides[k] ** 2
    gap -= min(pressed, 0.0)
    share = fade(lever / full_lever, 1.0, 0.4)
    hope = fade(-gap / (lever + 1e-9), _HOPELESS_RAD[0], _HOPELESS_RAD[1])
    gap = max(gap, min(-closed - _RECOVERY * whole.height * whole.step, 0.0))
    row.gaps[TURNING], row.gaps[SLIDING] = (
        max(gap, gap * share * hope),
        max(gap, gap * (1.0 - share)),
    )
    row.gives[TURNING], row.gives[SLIDING] = turns * (share > 0.0), slides
    whole.rows += row.count > 0


@routine
def _add_slopes(
    joints: Record, links: Record, row: Record, j: int, offset: Vec, weight: float
) -> None:
    """Each link above a point of a joint's turns what lies between its own joint and the next."""
    at = _carried(joints[j], offset)
    while j >= 0 and joints[j].is_carried:
        joint, k = joints[j], 0
        j = joint.parent
        if joint.link < 0 or links[joint.link].is_declared:
            continue
        while k < row.count and row.links[k] != joint.link:
            k += 1
        if k == ROW_LINKS:
            return
        if k == row.count:
            row.links[k], row.slides[k], row.count = joint.link, 0.0, k + 1
            put(row.slopes, k, ZERO)
        link, head = links[joint.link], vec(joint.place, 0)
        slope = cross(cross(sub(at, head), vec(row.way, 0)), vec(link.way, 0))
        put(row.slopes, k, along(vec(row.slopes, k), slope, weight / link.length))
        row.slides[k] += weight * (link.parent < 0)
        at = head


@routine
def resolve_contacts(s: Springs, is_first: bool) -> bool:
    """Set each link's `way` and `slide` to meet the bounds. True if that took next to nothing."""
    links, whole = s.links, s.whole[0]
    for k in range(len(links)):
        put(links[k].shift, 0, ZERO)
        # A chain goes back to its seat here and not as it falls, where that would give it speed.
        frame = quat(s.joints[s.joints[links[k].joint].parent].frame, 0)
        back = -whole.step / _SEATING_S * is_first
        put(links[k].nudge, 0, scale(rotate(frame, vec(links[k].slide, 0)), back))
    # Solved together, skin that is pinched near its joint would lever its whole chain up.
    for how in (TURNING, SLIDING):
        for r in range(whole.rows):
            s.rows[r].push = 0.0
        for _ in range(_SWEEPS):
            moved = 0.0
            for r in range(whole.rows):
                moved = max(moved, _push(s.rows[r], links, how))
            if moved < 0.05 * _DONE * whole.height:
                break
    furthest = 0.0
    for k in range(len(links)):
        link = links[k]
        far = length(vec(link.shift, 0))
        furthest = max(furthest, far)
        share = min(1.0 / link.length, _FURTHEST_RAD / (far + 1e-30))
        put(link.way, 0, unit(along(vec(link.way, 0), vec(link.shift, 0), share)))
        undo = inverse(quat(s.joints[s.joints[link.joint].parent].frame, 0))
        most = _MOST_PRESS * whole.margin if link.is_skirt else _MOST_SLIDE * whole.height
        slide = add(vec(link.slide, 0), rotate(undo, vec(link.nudge, 0)))
        put(link.slide, 0, scale(slide, min(most / (length(slide) + 1e-30), 1.0)))
    return furthest < _DONE * whole.height


@routine
def _push(row: Record, links: Record, how: int) -> float:
    """Meet one bound, and give how far that changed its gap."""
    if row.gives[how] == 0.0:
        return 0.0
    gap, way = row.gaps[how] + _SOFTNESS * row.push, vec(row.way, 0)
    for k in range(row.count):
        link = links[row.links[k]]
        if how == TURNING:
            gap += dot(vec(row.slopes, k), vec(link.shift, 0))
        else:
            gap += row.slides[k] * dot(way, vec(link.nudge, 0))
    more = min(max(-gap / (row.gives[how] + _SOFTNESS), -row.push), row.most - row.push)
    row.push += more
    for k in range(row.count * (more != 0.0)):
        link = links[row.links[k]]
        if how == TURNING:
            put(link.shift, 0, along(vec(link.shift, 0), vec(row.slopes, k), more / link.load))
        else:
            put(link.nudge, 0, along(vec(link.nudge, 0), way, row.slides[k] * more))
    return float(abs(more) * row.gives[how])
