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
from jostle._contact.solver.contacts import CLOSED, LAID, SHARES, side_of
from jostle._contact.solver.directed_terms import limb_force
from jostle._contact.solver.hands import side_of_hand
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
    probe_gaps,
)
from jostle._core.compiled import routine
from jostle._core.vec import (
    UP,
    ZERO,
    Record,
    along,
    basis,
    between,
    dot,
    fade,
    length,
    quat,
    rotate,
    scale,
    to_rotvec,
    unit,
    vec,
)

_PALM_PROBES = HAND_PROBES - FINGER_PROBES


@routine
def _is_partners_arm(s: Record, row: Record) -> bool:
    return bool(is_partners(s, row) and UPPER_ARM <= row.part < HAND + SIDE)


@routine
def lay_free_palms(s: Record, surfaces: Record) -> None:
    """Read a free hand's palm as laid wherever it touches and is turned at all that way.

    A capture without fingers seldom has the wrist's bend either, so only fingertips or an edge
    reach the skin. A hand on a partner's arm has taken hold of it, unless its back is to it.
    """
    tuning = s.tuning
    for side in range(2):
        part = HAND + SIDE * side
        back = rotate(quat(s.copy.performed.turn, CARRIER[part]), UP)
        for k in range(s.contact_count[part] if s.hands[side].is_free else 0):
            c, row = s.contacts[part, k], surfaces[max(s.contact_surface[part, k], 0)]
            if s.contact_surface[part, k] != CLOSED and row.kind != SPHERES:
                facing = dot(back, rotate(quat(row.turn, PERFORMER), unit(side_of(c))))
                facing += tuning.taking_arm * _is_partners_arm(s, row)
                laid = fade(facing, tuning.palm_facing, tuning.edge_facing)
                laid *= fade(c.gap, 0.5 * tuning.touching, 2.0 * tuning.touching)
                c.reading[LAID] = max(c.reading[LAID], laid)


@routine
def weigh_palms(s: Record, surfaces: Record) -> None:
    """Once contacts are weighed: how flat each free hand lies, and how far its fingers drape."""
    tuning = s.tuning
    for side in range(2):
        hand, part, touch = s.hands[side], HAND + SIDE * side, 0.0
        hand.laid = hand.on_ground = 0.0
        for k in range(s.contact_count[part] if hand.is_free else 0):
            c, row = s.contacts[part, k], surfaces[max(s.contact_surface[part, k], 0)]
            if s.contact_surface[part, k] == CLOSED:
                continue
            heeded = min(c.emphasis, 1.0)
            touch = max(touch, heeded * fade(c.gap, 0.5 * tuning.touching, 2.0 * tuning.touching))
            laid = heeded * c.reading[LAID]
            hand.laid = max(hand.laid, laid)
            hand.on_ground = laid if row.kind == PLANE else hand.on_ground
            share = laid * (tuning.palm_centring if row.kind == SKIN else 0.0)
            share = laid if row.kind == SKIN and _is_partners_arm(s, row) else share
            for probe in range(HAND_PROBES if share > 0.0 else 0):
                even = (probe >= FINGER_PROBES + 3) / (_PALM_PROBES - 3)
                c.reading[SHARES + probe] += share * (even - c.reading[SHARES + probe])
        if side == 1 and hand.is_free:  # the left has the one contact between them
            touch = max(touch, _own_hands_touch(s, surfaces))
        pace = s.dt_s / (s.dt_s + tuning.drape_s) if s.warm else 1.0
        touch = max(touch, hand.meeting, limb_force(s, 2 + side))
        hand.drape += pace * (touch * (1.0 - s.direction[0].shaping[side]) - hand.drape)


@routine
def _own_hands_touch(s: Record, surfaces: Record) -> float:
    for k in range(s.contact_count[HAND]):
        c, row = s.contacts[HAND, k], surfaces[max(s.contact_surface[HAND, k], 0)]
        if row.kind == SPHERES and not is_partners(s, row):
            near = fade(c.gap, 0.5 * s.tuning.touching, 2.0 * s.tuning.touching)
            return near * float(min(c.emphasis, 1.0))
    return 0.0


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
    weight *= fade(length(tilt), 1.0, 1.8)  # further round, it is not known which way is shorter
    for k in (0, 2):
        axis = rotate(turn, basis(k))
        build_row(s, slot, mover, ZERO, axis, 0.0)
        add_row(s.system, dot(tilt, axis), weight, 0.0)
