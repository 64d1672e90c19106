"""Hand against hand: a body's two, or one and a partner's."""

from jostle._body.proxy.layout import CARRIER, HAND, HAND_PROBES, PROBE_START, SIDE
from jostle._contact.solver.distance_queries import CHARACTER, PERFORMER
from jostle._contact.solver.dofs import ARMS
from jostle._contact.solver.egocentric import (
    PIN_REACH,
    TOUCHING,
    goal_gap,
    is_partner,
    movable_slot,
    path_ratio,
    snap_near_miss,
    touch_point,
    touch_width,
)
from jostle._contact.solver.least_squares import (
    align,
    huber,
    keep_clear,
    pull,
    pull_all_ways,
    weight_for,
)
from jostle._contact.solver.limb_terms import pin_gain
from jostle._contact.solver.relations import BOTH_HANDS
from jostle._contact.solver.state import FAR
from jostle._core.compiled import routine
from jostle._core.vec import (
    ZERO,
    Record,
    along,
    dot,
    fade,
    inverse,
    length,
    multiply,
    put,
    quat,
    scale,
    sub,
    unit,
    vec,
)

_LEFT_SLOT, _RIGHT_SLOT = int(CARRIER[HAND]), int(CARRIER[HAND + SIDE])
_PALM = 19  # the probe in the middle of a palm
_MARGIN = 0.006
_NEAREST = 0.003


@routine
def _pair_gaps(hands: Record, s: Record, o: Record, body: int, within: float) -> float:
    """Measure every probe of one hand against the other's, unless the hands are far apart."""
    first, other_first = PROBE_START[hands.parts[0]], PROBE_START[hands.parts[1]]
    proxy, other_proxy = s.target_proxy, o.target_proxy
    probes, other_probes = s.target.probe, o.target.probe
    if body == PERFORMER:
        proxy, other_proxy = s.source_proxy, o.source_proxy
        probes, other_probes = s.source.probe, o.source.probe
    apart = length(sub(vec(probes, first + _PALM), vec(other_probes, other_first + _PALM)))
    least = FAR
    if apart < within + 0.8 * (proxy.hand_length + other_proxy.hand_length):
        others = hands.others  # a row for each of x, y, z and radius, so that the loop vectorises
        for b in range(HAND_PROBES):
            others[0, b], others[1, b], others[2, b] = vec(other_probes, other_first + b)
            others[3, b] = other_proxy.probe_radius[other_first + b]
        for a in range(HAND_PROBES):
            at, radius = vec(probes, first + a), proxy.probe_radius[first + a]
            for b in range(HAND_PROBES):
                other = (others[0, b], others[1, b], others[2, b])
                hands.pair_gaps[a, b] = length(sub(at, other)) - radius - others[3, b]
        for a in range(HAND_PROBES):
            nearest = FAR
            for b in range(HAND_PROBES):
                nearest = min(nearest, hands.pair_gaps[a, b])
            hands.nearest[a], least = nearest, min(least, nearest)
    return least


@routine
def _buried_apart(s: Record) -> float:
    """1 when the hands went into one part from different sides: meeting inside it is no touch."""
    apart = 0.0
    for pair in range(len(BOTH_HANDS)):
        left, right = BOTH_HANDS[pair, 0], BOTH_HANDS[pair, 1]
        buried = fade(max(s.ego.gap[left], s.ego.gap[right]), -0.02, -0.005)
        agree = dot(vec(s.ego.entry, left), vec(s.ego.entry, right))
        apart = max(apart, buried * fade(agree, 0.2, 0.7))
    return apart


@routine
def measure_hands(s: Record, o: Record, hands: Record) -> None:
    """Describe one of the performer's hands from the other hand of a `HAND_PAIR`."""
    ours, theirs = hands.parts[0], hands.parts[1]
    pin = max(o.emphasis[int(ours > HAND), theirs] - 1.0, 0.0)
    reach = s.tuning.height_range + pin * PIN_REACH
    was_near = s.warm and hands.gap < FAR
    gap = _pair_gaps(hands, s, o, PERFORMER, reach)
    separation = 0.0 if is_partner(o) else (1.0 - pin) * _buried_apart(s) * reach
    reach -= separation
    share, hands.hysteresis = snap_near_miss(s, gap, hands.hysteresis, s.near_miss)
    pin = max(pin, share)
    hands.gap = separation + gap - pin * max(gap, 0.0) if gap < reach else FAR
    o.gaps[int(ours > HAND), theirs, 0] = hands.gap
    if gap >= reach:
        return
    total = 0.0
    for a in range(HAND_PROBES):
        hands.share[0, a] = hands.share[1, a] = 0.0
    for a in range(HAND_PROBES):
        for b in range(HAND_PROBES):
            behind = max(hands.pair_gaps[a, b], 0.0) - max(gap, 0.0)
            share = max(1.0 - behind / touch_width(gap), 0.0) ** 2
            hands.share[0, a] += share
            hands.share[1, b] += share
            total += share
    for a in range(HAND_PROBES):
        hands.share[0, a] /= total
        hands.share[1, a] /= total

    point, radius = touch_point(s.source_proxy, s.source, ours, hands.share[0])
    other_point, other_radius = touch_point(o.source_proxy, o.source, theirs, hands.share[1])
    offset, buried = sub(point, other_point), max(-gap, 0.0)
    # Hands that pass into each other come apart on the side that they came in by.
    direction = unit(along(offset, vec(hands.entry, 0), 2.0 * buried if was_near else 0.0))
    put(hands.entry, 0, direction)
    thickness = (
        touch_point(s.target_proxy, s.target, ours, hands.share[0])[1]
        + touch_point(o.target_proxy, o.target, theirs, hands.share[1])[1]
    ) / (radius + other_radius)
    ratio = path_ratio(o, CARRIER[ours], CARRIER[theirs], direction)
    collide = length(offset) - gap
    put(
        hands.offset,
        0,
        scale(direction, collide * thickness + goal_gap(hands.gap - separation) * ratio),
    )


@routine
def hand_placement_terms(s: Record) -> None:
    """Add the rows that place and turn a body's two hands against each other."""
    hands, tuning, proxy, pose = s.hands, s.tuning, s.target_proxy, s.copy.pose
    emphasis = s.emphasis[0, HAND + SIDE]
    if hands.gap < FAR:
        left, _ = touch_point(proxy, s.target, HAND, hands.share[0])
        right, _ = touch_point(proxy, s.target, HAND + SIDE, hands.share[1])
        error = sub(sub(left, right), vec(hands.offset, 0))
        near = fade(hands.gap, TOUCHING, tuning.height_range) * min(emphasis, 1.0)
        weight = weight_for(near, tuning.height_weight) * huber(length(error), tuning.huber_delta)
        pull_all_ways(s, _LEFT_SLOT, left, _RIGHT_SLOT, right, error, weight * pin_gain(emphasis))
        theirs = s.copy.performed.turn
        facing = multiply(inverse(quat(theirs, _RIGHT_SLOT)), quat(theirs, _LEFT_SLOT))
        wanted = multiply(quat(pose.turn, _RIGHT_SLOT), facing)
        excess = multiply(quat(pose.turn, _LEFT_SLOT), inverse(wanted))
        weight = weight_for(near, 4.0 * tuning.facing_weight) * proxy.hand_length**2
        align(s, _LEFT_SLOT, _RIGHT_SLOT, excess, weight)


@routine
def hand_terms(s: Record, o: Record, hands: Record) -> float:
    """Add the rows that keep two hands out of each other, and touching. Returns their gap."""
    tuning, part, other_part = s.tuning, hands.parts[0], hands.parts[1]
    first, other_first = PROBE_START[part], PROBE_START[other_part]
    touch, emphasis = 0.0, o.emphasis[int(part > HAND), other_part]
    if hands.gap < FAR and s.system.stage == ARMS:
        touch = fade(hands.gap, TOUCHING, tuning.touch_range) * min(emphasis, 1.0)
    least = _pair_gaps(hands, s, o, CHARACTER, 0.9 if touch > 0.0 else _MARGIN)
    if least >= FAR:
        return least
    total, mean, point, direction = 0.0, 0.0, ZERO, ZERO
    for a in range(HAND_PROBES):
        if hands.nearest[a] >= max(_MARGIN, least + _NEAREST):
            continue
        at = vec(s.target.probe, first + a)
        for b in range(HAND_PROBES):
            gap = hands.pair_gaps[a, b]
            if gap < max(_MARGIN, least + _NEAREST):
                out = unit(sub(at, vec(o.target.probe, other_first + b)))
                if gap < _MARGIN:
                    weight = tuning.hand_clearance_weight * huber(min(gap, 0.0), 0.002)
                    ours = s.target_proxy.probe_slot[first + a]
                    theirs = movable_slot(o, o.target_proxy.probe_slot[other_first + b])
                    keep_clear(s, ours, at, theirs, out, gap, weight)
                share = max(1.0 - (gap - least) / _NEAREST, 0.0) ** 2
                total, mean = total + share, mean + share * gap
                point, direction = along(point, at, share), along(direction, out, share)
    short = mean / total - goal_gap(hands.gap)
    if touch > 0.0 and short > 0.0:
        point = scale(point, 1.0 / total)
        weight = weight_for(touch, tuning.touch_weight) * huber(short, tuning.touch_delta)
        weight *= pin_gain(emphasis)
        other = movable_slot(o, CARRIER[other_part])
        pull(s, CARRIER[part], point, other, point, scale(direction, 1.0 / total), short, weight)
    return least
