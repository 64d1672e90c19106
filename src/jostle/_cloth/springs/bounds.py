"""Contacts as linear bounds on the links, all met together by projected Gauss-Seidel.

Lengths in the constants are body heights.
"""

from jostle._cloth.springs.state import (
    INFLUENCES,
    ROW_LINKS,
    SLIDING,
    TURNING,
    Springs,
)
from jostle._core.compiled import routine
from jostle._core.vec import (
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

ENDLESS = 1e9

_RECOVERY = 0.3  # a second
_HOPELESS_RAD = (0.3, 0.6)  # a contact that needs such a turn is given up
_LIFTED = 0.25  # a sine: the floor stands no link up any steeper, whatever lies on its chain
_FURTHEST_RAD = 0.06  # in one pass
_MOST_SLIDE = 0.015  # of a chain's top from its seat
_MOST_PRESS = 1.7  # the same for a skirt, in margins: the balls stand a little proud of the skin
_SEATING_S = 0.12
_SWEEPS = 8
_SOFTNESS = 0.002
_DONE = 0.002


@routine
def carried(joint: Record, offset: Vec) -> Vec:
    return add(vec(joint.place, 0), rotate(quat(joint.frame, 0), offset))


@routine
def add_bound(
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
            slope = ZERO if link.is_raised and slope[1] > 0.0 else slope
            put(row.slopes, k, slope)
            # A hand presses it in by little more than its margin, so they need take no notice.
            pressed += row.slides[k] * dot(way, rotate(frame, vec(link.slide, 0)))
            row.slides[k] = 0.0
        elif closed > 0.5 * ENDLESS and link.way[0, 1] > _LIFTED and slope[1] > 0.0:
            slope = ZERO
            put(row.slopes, k, slope)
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
    at = carried(joints[j], offset)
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
def meet_bounds(s: Springs, is_first: bool) -> bool:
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
    return bool(furthest < _DONE * whole.height)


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
