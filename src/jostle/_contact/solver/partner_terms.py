"""A partner as more surface.

Each body is solved in its own body heights, against a *view* of the other: a `SOLVER` block that
holds the other's proxies and poses in those same units. The arms' relations then work on it as they
do on the body itself. Here is what only two bodies need.
"""

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy.layout import (
    CARRIER,
    FOOT,
    GRID_START,
    GRIDS,
    HAND,
    HEAD,
    NECK,
    SHIN,
    SIDE,
    THIGH,
    TORSO,
)
from jostle._body.proxy.surface import box_distance, column, distance, refresh, to_part, to_world
from jostle._contact.solver.dofs import ARMS, STANCE
from jostle._contact.solver.egocentric import (
    IMPORTANCE_RANGE,
    TOUCHING,
    measure_relations,
    touch_point,
    weigh_importance,
)
from jostle._contact.solver.hand_terms import hand_terms, measure_hands
from jostle._contact.solver.least_squares import (
    WORLD,
    align,
    huber,
    keep_clear,
    pull_all_ways,
    weight_for,
)
from jostle._contact.solver.limb_terms import MARGIN, pin_gain, relation_terms
from jostle._contact.solver.relations import (
    BY_HAND,
    EFFECTOR_SIDE,
    FIRST_ARM_RELATION,
    OWN_RELATIONS,
    RELATIONS,
    SURFACE_PART,
)
from jostle._contact.solver.state import FAR
from jostle._core.compiled import routine
from jostle._core.vec import (
    ZERO,
    Record,
    Vec,
    add,
    along,
    fade,
    inverse,
    length,
    multiply,
    put,
    quat,
    rotate,
    scale,
    sub,
    unit,
    vec,
)

_CORE = np.array(
    [TORSO, HEAD, NECK, *(p + side for side in (0, SIDE) for p in (THIGH, SHIN, FOOT))]
)
_STRETCH = 0.95  # of an arm's length: further than this it looks strained
_PALM = 0.5  # of a hand's length, from the wrist


@routine
def measure_partner(s: Record, o: Record, hand_pairs: Record) -> None:
    """Measure the arms' relations with the partner, and weigh them with the body's own."""
    measure_relations(s, o, OWN_RELATIONS, RELATIONS)
    s.partner_gap[0] = s.partner_gap[1] = FAR
    for k in range(len(hand_pairs)):
        measure_hands(s, o, hand_pairs[k])
        side = int(hand_pairs[k].parts[0] > HAND)
        s.partner_gap[side] = min(s.partner_gap[side], hand_pairs[k].gap)
    weigh_importance(s, FIRST_ARM_RELATION, RELATIONS)


@routine
def partner_terms(s: Record, o: Record, hand_pairs: Record, collide: bool) -> None:
    """Add the current stage's rows against the partner."""
    stage = s.system.stage
    if stage == STANCE:
        _lean_terms(s, o)
        _body_clearance_terms(s, o)
        return
    if stage == ARMS:
        _note_touches(s, o)
    for k in range(len(hand_pairs)):
        hands = hand_pairs[k]
        if stage == ARMS and hands.gap < FAR:
            _meeting_terms(s, o, hands)
        gap = hand_terms(s, o, hands) if collide else FAR
        if stage == ARMS:
            o.gaps[int(hands.parts[0] > HAND), hands.parts[1], 1] = gap
    relation_terms(s, o, OWN_RELATIONS, RELATIONS, collide)


@routine
def _shoulder(o: Record, side: int) -> Vec:
    return vec(o.copy.pose.at, slots.UPPER_ARM + slots.LIMB * side)


@routine
def _beyond_reach(o: Record, side: int, point: Vec) -> Vec:
    away = sub(point, _shoulder(o, side))
    reach = _STRETCH * o.plants.arm_length + _PALM * o.target_proxy.hand_length
    return scale(unit(away), max(length(away) - reach, 0.0))


@routine
def _meeting_terms(s: Record, o: Record, hands: Record) -> None:
    """Both bodies find the same meeting point. Were each hand to chase the other, whichever was
    solved first would go the whole way."""
    tuning, part, other_part = s.tuning, hands.parts[0], hands.parts[1]
    side, other_side, slot = int(part > HAND), int(other_part > HAND), CARRIER[part]
    point, _ = touch_point(s.target_proxy, s.target, part, hands.share[0])
    other, _ = touch_point(o.target_proxy, o.target, other_part, hands.share[1])
    ours = add(vec(s.copied_wrist, side), sub(point, vec(s.copy.pose.at, slot)))
    theirs = sub(other, vec(o.copy.pose.at, CARRIER[other_part]))
    theirs = add(add(vec(o.copied_wrist, other_side), theirs), vec(hands.offset, 0))
    # The longer arm goes further out of its way.
    share = s.plants.arm_length / (s.plants.arm_length + o.plants.arm_length)
    goal = along(ours, sub(theirs, ours), share)
    for _ in range(4):
        theirs = _beyond_reach(o, other_side, sub(goal, vec(hands.offset, 0)))
        goal = along(goal, add(_beyond_reach(s, side, goal), theirs), -0.7)

    emphasis = o.emphasis[side, other_part]
    near = fade(hands.gap, TOUCHING, tuning.height_range) * min(emphasis, 1.0)
    near *= fade(max(hands.gap, 0.0) - max(s.partner_gap[side], 0.0), 0.0, IMPORTANCE_RANGE)
    error = sub(point, goal)
    weight = weight_for(near, 2.0 * tuning.height_weight) * pin_gain(emphasis)
    weight *= huber(length(error), tuning.huber_delta * tuning.partner_delta_scale)
    pull_all_ways(s, slot, point, WORLD, goal, error, weight)
    excess = multiply(quat(s.copy.pose.turn, slot), inverse(quat(s.copy.performed.turn, slot)))
    weight = weight_for(near, 2.0 * tuning.facing_weight) * s.target_proxy.hand_length**2
    align(s, slot, WORLD, excess, weight)
    _note_goal(o, side, goal, near)


@routine
def _note_goal(o: Record, side: int, goal: Vec, share: float) -> None:
    """Keep a running mean of where a hand is wanted."""
    goals, shares = o.partner.reach_goal, o.partner.reach_share
    shares[side] += share
    put(goals, side, along(vec(goals, side), sub(goal, vec(goals, side)), share / shares[side]))


@routine
def _note_touches(s: Record, o: Record) -> None:
    for side in range(2):
        o.partner.reach_share[side] = 1e-9
        put(o.partner.reach_goal, side, ZERO)
    for r in range(OWN_RELATIONS, RELATIONS):
        if BY_HAND[r] and s.ego.gap[r] < FAR:
            share = fade(s.ego.gap[r], TOUCHING, s.tuning.place_range) * s.ego.importance[r]
            goal = to_world(o.copy.pose, CARRIER[SURFACE_PART[r]], vec(s.ego.goal, r))
            _note_goal(o, EFFECTOR_SIDE[r], goal, share * min(s.ego.emphasis[r], 1.0))


@routine
def _lean_terms(s: Record, o: Record) -> None:
    """Bring a shoulder within reach of where its hand was last wanted."""
    for side in range(2):
        share = min(o.partner.reach_share[side], 1.0)
        beyond = _beyond_reach(s, side, vec(o.partner.reach_goal, side))
        # Planted legs cannot make a body taller, and would only lock straight trying.
        share *= fade(unit(beyond)[1], 0.3, 0.7)
        beyond = (beyond[0], min(beyond[1], 0.0), beyond[2])
        if share > 1e-3 and length(beyond) > 0.0:
            weight = (
                share * s.tuning.lean_weight * huber(length(beyond), 2.0 * s.tuning.huber_delta)
            )
            slot = slots.UPPER_ARM + slots.LIMB * side
            keep_clear(s, slot, _shoulder(s, side), WORLD, unit(beyond), -length(beyond), weight)


@routine
def _bounding_sphere(o: Record, part: int) -> tuple[Vec, float]:
    """A sphere around a part of the character."""
    low, high = vec(o.target.low, part), vec(o.target.high, part)
    centre = to_world(o.copy.pose, CARRIER[part], scale(add(low, high), 0.5))
    return centre, 0.5 * length(sub(high, low))


@routine
def _body_clearance_terms(s: Record, o: Record) -> None:
    """Keep the trunk, head and legs out of the partner's."""
    for part in _CORE:
        centre, radius = _bounding_sphere(s, part)
        for other in _CORE:
            if box_distance(o.target, other, to_part(o.copy.pose, other, centre)) < radius + MARGIN:
                refresh(s.target_proxy, s.copy.pose, s.target, part)
                refresh(o.target_proxy, o.copy.pose, o.target, other)
                _ring_bounds(s, o, part, other)


@routine
def _ring_bounds(s: Record, o: Record, part: int, other: int) -> None:
    """Give each ring of a part's grid a bound where it is nearest to the partner's part."""
    tuning, pose, sectors = s.tuning, o.copy.pose, GRIDS[part, 1]
    for ring in range(GRID_START[part], GRID_START[part + 1], sectors):
        least, at, out, slot = MARGIN, ZERO, ZERO, 0
        for i in range(ring, ring + sectors):
            point = to_world(s.copy.pose, CARRIER[part], column(s.target.xyz, i))
            local = to_part(pose, other, point)
            if box_distance(o.target, other, local) <= max(least, 0.0):
                gap, direction = distance(o.target, other, local)
                if gap < least:
                    least, at, out, slot = gap, point, direction, int(s.target_proxy.slot[i, 0])
        if least < MARGIN:
            room = least - tuning.partner_room
            weight = tuning.partner_clearance_weight * huber(min(room, 0.0), 0.01)
            keep_clear(
                s, slot, at, WORLD, rotate(quat(pose.turn, CARRIER[other]), out), room, weight
            )
