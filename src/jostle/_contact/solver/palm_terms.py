"""A palm that lies on a skin, at the slope that the character has there."""

from jostle._body.proxy.layout import (
    CARRIER,
    FINGER_PROBES,
    HAND,
    HAND_PROBES,
    PROBE_START,
    SIDE,
    UPPER_ARM,
)
from jostle._contact.solver.contacts import CLOSED, LAID, SHARES, SIDE_OF, find, side_of
from jostle._contact.solver.directed_terms import limb_force
from jostle._contact.solver.egocentric import sunk
from jostle._contact.solver.hands import KNUCKLE_PROBES, aim_of, side_of_hand
from jostle._contact.solver.least_squares import add_row, build_row, huber, involve, pull
from jostle._contact.solver.surfaces import (
    CHARACTER,
    FAR,
    PERFORMER,
    PLANE,
    SKIN,
    SPHERES,
    is_partners,
    mover_of,
    own_row,
    probe_gaps,
)
from jostle._core.compiled import routine
from jostle._core.vec import (
    UP,
    ZERO,
    Record,
    Vec,
    add,
    along,
    basis,
    between,
    dot,
    fade,
    inverse,
    length,
    quat,
    rotate,
    scale,
    to_rotvec,
    unit,
    vec,
)


@routine
def _is_partners_arm(s: Record, row: Record) -> bool:
    return bool(is_partners(s, row) and UPPER_ARM <= row.part < HAND + SIDE)


@routine
def _touching(s: Record, c: Record) -> float:
    return fade(c.gap, 0.5 * s.tuning.touching, 2.0 * s.tuning.touching)


@routine
def _in_row(s: Record, row: Record, part: int, way: Vec) -> Vec:
    """A direction of the performer's hand, in a surface's frame."""
    turn = quat(s.copy.performed.turn, CARRIER[part])
    return rotate(inverse(quat(row.turn, PERFORMER)), rotate(turn, way))


@routine
def _facing(s: Record, row: Record, c: Record, part: int, way: Vec) -> float:
    """The cosine from that direction to the way out of the surface."""
    return dot(_in_row(s, row, part, way), unit(side_of(c)))


@routine
def lay_free_palms(s: Record, surfaces: Record) -> None:
    """Read a free hand's palm as laid wherever it touches and is turned at all that way.

    A capture without fingers seldom has the wrist's bend either. So only fingertips or an edge
    reach the skin, or the hand is stuck straight into it, and has to come out by its back. A hand
    on a partner's arm has taken hold of it, unless its back is to it.
    """
    tuning = s.tuning
    for side in range(2):
        part = HAND + SIDE * side
        for k in range(s.contact_count[part] if s.hands[side].is_free else 0):
            c, row = s.contacts[part, k], surfaces[max(s.contact_surface[part, k], 0)]
            if s.contact_surface[part, k] == CLOSED or row.kind == SPHERES or _touching(s, c) <= 0:
                continue
            stuck = sunk(s, c) * fade(
                -_facing(s, row, c, part, aim_of(side)), tuning.stuck, tuning.glancing
            )
            out = scale(_in_row(s, row, part, UP), tuning.backing_out * stuck * (row.kind == SKIN))
            out = add(unit(side_of(c)), out)
            for axis in range(3):
                c.reading[SIDE_OF + axis] = out[axis]
            facing = _facing(s, row, c, part, UP) + tuning.taking_arm * _is_partners_arm(s, row)
            laid = fade(facing, tuning.palm_facing, tuning.edge_facing) * _touching(s, c)
            c.reading[LAID] = max(c.reading[LAID], laid, stuck)


@routine
def weigh_palms(s: Record, surfaces: Record) -> None:
    """Once contacts are weighed: how flat each free hand lies, and how far its fingers drape."""
    for side in range(2):
        hand, part = s.hands[side], HAND + SIDE * side
        hand.laid = hand.on_ground = 0.0
        touch = max(hand.meeting, limb_force(s, 2 + side))
        for k in range(s.contact_count[part] if hand.is_free else 0):
            c, row = s.contacts[part, k], surfaces[max(s.contact_surface[part, k], 0)]
            if s.contact_surface[part, k] == CLOSED:
                continue
            touch, laid = max(touch, _resting(s, row, c, part)), c.reading[LAID]
            laid *= min(c.emphasis, 1.0)
            hand.laid = max(hand.laid, laid)
            hand.on_ground = laid if row.kind == PLANE else hand.on_ground
            # An arm is taken in the palm, though the performer's fingertips only just got there.
            for probe in range(HAND_PROBES if row.kind == SKIN and _is_partners_arm(s, row) else 0):
                even = (probe >= KNUCKLE_PROBES - 3) / 6.0
                c.reading[SHARES + probe] += laid * (even - c.reading[SHARES + probe])
        k = find(s, HAND, own_row(s, part))  # the left has the one contact between the two
        if k >= 0:
            touch = max(touch, _resting(s, surfaces[own_row(s, part)], s.contacts[HAND, k], part))
        pace = s.dt_s / (s.dt_s + s.tuning.drape_s) if s.warm else 1.0
        hand.drape += pace * (touch * (1.0 - s.direction[0].shaping[side]) - hand.drape)


@routine
def _resting(s: Record, row: Record, c: Record, part: int) -> float:
    """How far a hand rests on what it touches. On another hand, only its palm's side does."""
    share = _touching(s, c) * float(min(c.emphasis, 1.0))
    if row.kind == SPHERES:
        facing = _facing(s, row, c, part, UP) * (1.0 if part == c.effector else -1.0)
        share *= fade(facing, s.tuning.palm_facing, 0.0)
    return share


@routine
def palm_terms(s: Record, o: Record, row: Record, c: Record) -> None:
    """Add the rows that tilt a free, laid palm to the skin under it, and bring it down on that."""
    tuning, slot, first = s.tuning, CARRIER[c.effector], PROBE_START[c.effector]
    share = c.reading[LAID] * c.importance * min(c.emphasis, 1.0)
    if share < 0.01 or not s.hands[side_of_hand(c.effector)].is_free:
        return
    reach = tuning.palm_reach * s.target_proxy.hand_length
    if probe_gaps(s, o, row, CHARACTER, c, (reach, 0.0, reach), HAND_PROBES) >= FAR:
        return
    total, gap, point, normal, least, nearest = 1e-9, 0.0, ZERO, ZERO, FAR, 0
    for k in range(FINGER_PROBES, HAND_PROBES):
        if s.probe_gap[k] < reach:
            weight = fade(s.probe_gap[k], 0.0, reach)
            total, normal = total + weight, along(normal, vec(s.probe_normal, k), weight)
            point = along(point, vec(s.target.probe, first + k), weight)
            least, nearest = (s.probe_gap[k], k) if s.probe_gap[k] < least else (least, nearest)
    if least >= FAR:
        return
    share *= fade(least, 0.5 * reach, reach)
    gap, point = least - c.wanted_gap, scale(point, 1.0 / total)
    normal = rotate(quat(row.turn, CHARACTER), unit(normal))
    mover, turn = mover_of(s, row, c.point[nearest]), quat(s.copy.pose.turn, slot)
    involve(s.system, 0.0)
    weight = share * tuning.palm_down_weight * huber(gap, tuning.touch_delta)
    pull(s, slot, point, mover, normal, gap, weight)
    tilt = to_rotvec(between(normal, rotate(turn, UP)))
    weight = share * tuning.palm_tilt_weight * huber(length(tilt), tuning.palm_tilt_delta)
    weight *= fade(length(tilt), 0.5 * tuning.most_tilt, tuning.most_tilt)
    for k in (0, 2):
        axis = rotate(turn, basis(k))
        build_row(s, slot, mover, ZERO, axis, 0.0)
        add_row(s.system, dot(tilt, axis), weight, 0.0)
