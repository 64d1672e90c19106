"""One frame of everything that swings, for clips and streams alike.

A frame is cut into short steps, over which the body moves from its last pose to the new one.
"""

import math

from jostle._cloth.springs.bounds import meet_bounds
from jostle._cloth.springs.contacts import find_contacts, note_places
from jostle._cloth.springs.declared import follow_settings
from jostle._cloth.springs.hanging import fall, keep_speed
from jostle._cloth.springs.state import Springs
from jostle._core.arrays import Floats
from jostle._core.compiled import realtime, routine
from jostle._core.solids import Solids
from jostle._core.vec import (
    UP,
    ZERO,
    Quat,
    Record,
    Vec,
    add,
    along,
    between,
    dot,
    inverse,
    length,
    multiply,
    normalised,
    put,
    quat,
    rotate,
    scale,
    sub,
    unit,
    vec,
)

_PAUSE_S = 0.5
_JUMP, _FASTEST = 0.15, 8.0  # heights, and heights a second, that the hips may go in a frame
_SPIN_RAD, _FASTEST_RAD_S = 0.8, 25.0
_SETTLE_S = 0.3
_CALM = 12.0  # extra damping while settling, per second
_PASSES = 4  # of finding contacts and meeting them, at most
# Sines. Cloth swings freely out and in, but not so far across that its chains could tangle, and a
# skirt that a thigh is pressed through at the waist does not climb any higher to be rid of it.
_MOST_ACROSS, _OVER_LEVEL, _OVER_LEGS = 0.5, 0.15, 0.35
_WIDEST_COSINE = -0.6  # a link that doubles right back has no twist that is nearest to its rest
_WIDEST_SKIRT_COSINE = -0.3  # any further, and a kick throws it over the chest


@realtime
def swing(
    s: Springs, dt_s: Floats, moves: Floats, turns: Floats, solids: Solids, placements: Record
) -> None:
    """Set the links' transforms in a parent-relative pose, `dt_s[0]` after the last."""
    whole, dt = s.whole[0], dt_s[0]
    if not _is_finite(s, moves, turns):
        whole.is_started = False
        return
    stages = 1 if dt > 1e-5 else 0
    if not whole.is_started or not dt <= _PAUSE_S or _has_jumped(s, moves, turns, max(dt, 0.0)):
        _start(s, moves, turns)
        whole.is_started, stages, dt = True, 2, _SETTLE_S  # into the pose, and then still in it
    steps, calm = max(math.ceil(dt * whole.rate - 0.01), 1), _CALM * (stages == 2)
    for _ in range(stages):
        for step in range(steps):
            whole.step = h = dt / steps
            note_places(s.points, s.balls, s.joints)
            _pose(s, moves, turns, (step + 1) / steps)
            fall(s, h, calm)
            is_done = False
            for passes in range(_PASSES + 1):
                _aim(s, h * (passes == 0), calm)
                if is_done or passes == _PASSES:
                    break
                find_contacts(s, solids, placements, passes == 0)
                is_done = meet_bounds(s, passes == 0)
            keep_speed(s.links, h)
        for j in range(len(s.joints)):
            joint = s.joints[j]
            put(joint.last_move, 0, vec(moves, joint.source))
            put(joint.last_turn, 0, quat(turns, joint.source))
    for k in range(len(s.links)):
        joint = s.joints[s.links[k].joint]
        put(turns, joint.source, quat(joint.turn, 0))
        put(moves, joint.source, vec(joint.move, 0))


@routine
def _is_finite(s: Springs, moves: Floats, turns: Floats) -> bool:
    total = 0.0
    for j in range(len(s.joints)):
        source = s.joints[j].source
        total += length(vec(moves, source)) + length(vec(turns, source)) + turns[source, 3]
    return math.isfinite(total)


@routine
def _has_jumped(s: Springs, moves: Floats, turns: Floats, dt: float) -> bool:
    hips = s.joints[s.whole[0].hips]
    place, frame, above = vec(moves, hips.source), quat(turns, hips.source), hips.parent
    while above >= 0:
        source = s.joints[above].source
        place = add(vec(moves, source), rotate(quat(turns, source), place))
        frame, above = multiply(quat(turns, source), frame), s.joints[above].parent
    turned = 2.0 * math.acos(min(abs(multiply(frame, inverse(quat(hips.frame, 0)))[3]), 1.0))
    gone = length(sub(place, vec(hips.place, 0))) / s.whole[0].height
    return gone > _JUMP + _FASTEST * dt or turned > _SPIN_RAD + _FASTEST_RAD_S * dt


@routine
def _start(s: Springs, moves: Floats, turns: Floats) -> None:
    """In the T-pose at the hips' place, where all is known to be on the right side of the body."""
    for j in range(len(s.joints)):
        joint = s.joints[j]
        is_limb = joint.is_body and j != s.whole[0].hips
        put(joint.last_move, 0, vec(moves, joint.source))
        put(joint.last_turn, 0, quat(joint.tpose, 0) if is_limb else quat(turns, joint.source))
        if joint.link >= 0:
            put(joint.turn, 0, quat(s.links[joint.link].rest, 0))
            put(joint.move, 0, vec(s.links[joint.link].seat, 0))
    _pose(s, moves, turns, 0.0)
    for k in range(len(s.links)):
        link = s.links[k]
        joint = s.joints[link.joint]
        put(link.way, 0, rotate(quat(joint.frame, 0), vec(link.axis, 0)))
        put(link.tail, 0, along(vec(joint.place, 0), vec(link.way, 0), link.length))
        put(link.velocity, 0, ZERO)
        put(link.slide, 0, ZERO)


@routine
def _pose(s: Springs, moves: Floats, turns: Floats, share: float) -> None:
    """The body part of the way to the new pose, with the links bent as they were."""
    floor = 0.0
    for j in range(len(s.joints)):
        joint = s.joints[j]
        put(joint.old_place, 0, vec(joint.place, 0))
        put(joint.old_frame, 0, quat(joint.frame, 0))
        if joint.link < 0:
            last = vec(joint.last_move, 0)
            put(joint.move, 0, along(last, sub(vec(moves, joint.source), last), share))
            put(joint.turn, 0, _mixed(quat(joint.last_turn, 0), quat(turns, joint.source), share))
        _place(s.joints, j)
        if joint.has_role:
            floor = min(floor, joint.place[0, 1])
    s.whole[0].floor = floor  # a body that goes below the floor takes it along


@routine
def _aim(s: Springs, h: float, calm: float) -> None:
    """Turn each link to its `way`, from the top down. A VRM's take their step of `h` here."""
    for j in range(len(s.joints)):
        joint = s.joints[j]
        if not joint.is_carried:
            continue
        if joint.link < 0:
            _place(s.joints, j)
            continue
        link = s.links[joint.link]
        put(joint.turn, 0, quat(link.rest, 0))
        put(joint.move, 0, add(vec(link.seat, 0), vec(link.slide, 0)))
        _place(s.joints, j)
        frame, axis = quat(joint.frame, 0), vec(link.axis, 0)
        if link.is_declared and h > 0.0:
            follow_settings(s, link, rotate(frame, axis), h, calm)
        elif h > 0.0 and length(sub(vec(link.free, 0), vec(joint.place, 0))) > 1e-9:
            # From where its joint really is, or a link that a limit holds up would lift the next.
            put(link.way, 0, unit(sub(vec(link.free, 0), vec(joint.place, 0))))
        side = rotate(quat(s.joints[s.joints[link.root].parent].frame, 0), vec(link.side, 0))
        way = _within(vec(link.way, 0), side, -_MOST_ACROSS, _MOST_ACROSS)
        highest = _steepest(s.whole[0].legs, s.joints, way) if link.is_skirt else 2.0
        way, link.is_raised = _within(way, UP, -1.0, highest), way[1] > highest - 0.02
        way = rotate(inverse(frame), way)
        widest = _WIDEST_SKIRT_COSINE if link.is_skirt else _WIDEST_COSINE
        way = _within(way, axis, -1.0 if link.is_declared else widest, 1.0)
        if not link.is_declared:  # the floor comes before any of these limits
            lowest = min((s.whole[0].floor - joint.place[0, 1]) / link.length, _OVER_LEVEL)
            way = _within(way, rotate(inverse(frame), UP), lowest, 1.0)
        bend = between(axis, way)
        put(joint.turn, 0, multiply(quat(link.rest, 0), bend))
        put(joint.frame, 0, multiply(frame, bend))
        put(link.way, 0, rotate(frame, way))
        put(link.tail, 0, along(vec(joint.place, 0), vec(link.way, 0), link.length))
        if h > 0.0:
            put(link.free, 0, vec(link.tail, 0))


@routine
def _steepest(legs: Record, joints: Record, way: Vec) -> float:
    """The sine of how far up a skirt may point: a little over any leg that is on that side."""
    out, most = unit((way[0], 0.0, way[2])), _OVER_LEVEL
    for k in range(4):
        hip, end = joints[legs[k // 2, 0]], joints[legs[k // 2, 1 + k % 2]]
        leg = unit(sub(vec(end.place, 0), vec(hip.place, 0)))
        aside = length((leg[0], 0.0, leg[2])) - dot(leg, out)
        most = max(most, leg[1] + _OVER_LEGS - 0.5 * aside)
    return most


@routine
def _within(way: Vec, axis: Vec, least: float, most: float) -> Vec:
    """The nearest direction whose part along an axis is between these."""
    part = dot(way, axis)
    kept = min(max(part, least), most)
    if abs(kept - part) < 1e-9:
        return way
    return unit(along(scale(unit(along(way, axis, -part)), math.sqrt(1.0 - kept**2)), axis, kept))


@routine
def _place(joints: Record, j: int) -> None:
    joint = joints[j]
    place, frame = vec(joint.move, 0), quat(joint.turn, 0)
    if joint.parent >= 0:
        parent = joints[joint.parent]
        place = add(vec(parent.place, 0), rotate(quat(parent.frame, 0), place))
        frame = multiply(quat(parent.frame, 0), frame)
    put(joint.place, 0, place)
    put(joint.frame, 0, frame)


@routine
def _mixed(a: Quat, b: Quat, share: float) -> Quat:
    u, v = 1.0 - share, math.copysign(share, a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3])
    return normalised(
        (u * a[0] + v * b[0], u * a[1] + v * b[1], u * a[2] + v * b[2], u * a[3] + v * b[3])
    )
