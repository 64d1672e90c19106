"""Hand against hand, and fingertip against fingertip."""

from jostle._body.proxy.layout import CARRIER, HAND, HAND_PROBES, PROBE_START, SIDE
from jostle._retarget.solver.freedoms import ARMS
from jostle._retarget.solver.limbs import insistence
from jostle._retarget.solver.relations import BOTH_HANDS, FINGERTIP_PAIRS, TWO_HAND_PAIRS
from jostle._retarget.solver.sense import (
    PIN_REACH,
    TOUCHING,
    closed,
    path_ratio,
    touch_point,
    touch_width,
)
from jostle._retarget.solver.state import FAR
from jostle._retarget.solver.system import (
    align,
    keep_clear,
    pull,
    pull_all_ways,
    weight_for,
    yielding,
)
from jostle._rig.compiled import routine
from jostle._rig.vec import (
    ZERO,
    Record,
    Vec,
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

_LEFT, _RIGHT = int(PROBE_START[HAND]), int(PROBE_START[HAND + SIDE])
_LEFT_SLOT, _RIGHT_SLOT = int(CARRIER[HAND]), int(CARRIER[HAND + SIDE])
_PALM = 19  # the probe in the middle of a palm
_MARGIN = 0.006
_HANDS_NEAR = 0.05
_NEAREST = 0.003
# In hand lengths: fingertips this close touch, and this far apart do not matter to each other.
_TIPS_TOUCH, _TIPS_APART = 0.015, 0.2


@routine
def _pair_gaps(s: Record, proxy: Record, surface: Record, within: float) -> float:
    """Measure every probe of one hand against the other's, unless the hands are far apart."""
    apart = length(sub(vec(surface.probe, _LEFT + _PALM), vec(surface.probe, _RIGHT + _PALM)))
    least = FAR
    if apart < within + 1.6 * proxy.hand_length:
        others = s.hands.others  # a row for each of x, y, z and radius, so that the loop vectorises
        for b in range(HAND_PROBES):
            others[0, b], others[1, b], others[2, b] = vec(surface.probe, _RIGHT + b)
            others[3, b] = proxy.probe_radius[_RIGHT + b]
        for a in range(HAND_PROBES):
            at, radius = vec(surface.probe, _LEFT + a), proxy.probe_radius[_LEFT + a]
            for b in range(HAND_PROBES):
                other = (others[0, b], others[1, b], others[2, b])
                s.hands.pair_gaps[a, b] = length(sub(at, other)) - radius - others[3, b]
        for a in range(HAND_PROBES):
            nearest = FAR
            for b in range(HAND_PROBES):
                nearest = min(nearest, s.hands.pair_gaps[a, b])
            s.hands.nearest[a], least = nearest, min(least, nearest)
    return least


@routine
def _buried_apart(s: Record) -> float:
    """1 when the hands went into one part from different sides: meeting inside it is no touch."""
    apart = 0.0
    for pair in range(len(BOTH_HANDS)):
        left, right = BOTH_HANDS[pair, 0], BOTH_HANDS[pair, 1]
        buried = fade(max(s.felt.gap[left], s.felt.gap[right]), -0.02, -0.005)
        agree = dot(vec(s.felt.entry, left), vec(s.felt.entry, right))
        apart = max(apart, buried * fade(agree, 0.2, 0.7))
    return apart


@routine
def sense_hands(s: Record) -> None:
    """Describe one of the performer's hands from the other."""
    hands, pin = s.hands, max(s.emphasis[0, HAND + SIDE] - 1.0, 0.0)
    reach = s.tuning.height_range + pin * PIN_REACH
    was_near = s.warm and hands.gap < FAR
    gap = _pair_gaps(s, s.source_proxy, s.source, reach)
    aloof = (1.0 - pin) * _buried_apart(s) * reach
    reach -= aloof
    hands.gap = aloof + gap - pin * max(gap, 0.0) if gap < reach else FAR
    s.gaps[0, HAND + SIDE, 0] = s.gaps[1, HAND, 0] = hands.gap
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

    left, left_radius = touch_point(s.source_proxy, s.source, HAND, hands.share[0])
    right, right_radius = touch_point(s.source_proxy, s.source, HAND + SIDE, hands.share[1])
    offset, buried = sub(left, right), max(-gap, 0.0)
    # Hands that pass into each other come apart on the side that they came in by.
    way = unit(along(offset, vec(hands.entry, 0), 2.0 * buried if was_near else 0.0))
    put(hands.entry, 0, way)
    thickness = (
        touch_point(s.target_proxy, s.target, HAND, hands.share[0])[1]
        + touch_point(s.target_proxy, s.target, HAND + SIDE, hands.share[1])[1]
    ) / (left_radius + right_radius)
    ratio = path_ratio(s.copy, _LEFT_SLOT, _RIGHT_SLOT, way)
    solid = length(offset) - gap
    put(hands.offset, 0, scale(way, solid * thickness + closed(hands.gap - aloof) * ratio))


@routine
def hand_terms(s: Record, solid: bool) -> float:
    """Add the rows between the two hands, for the arms or the fingers. Returns their gap."""
    hands, tuning, proxy, pose = s.hands, s.tuning, s.target_proxy, s.copy.pose
    touch, word = 0.0, s.emphasis[0, HAND + SIDE]
    if hands.gap < FAR and s.system.stage == ARMS:
        touch = fade(hands.gap, TOUCHING, tuning.touch_range) * min(word, 1.0)
        left, _ = touch_point(proxy, s.target, HAND, hands.share[0])
        right, _ = touch_point(proxy, s.target, HAND + SIDE, hands.share[1])
        miss = sub(sub(left, right), vec(hands.offset, 0))
        near = fade(hands.gap, TOUCHING, tuning.height_range) * min(word, 1.0)
        weight = weight_for(near, tuning.height_weight) * yielding(length(miss), tuning.give)
        pull_all_ways(s, _LEFT_SLOT, left, _RIGHT_SLOT, right, miss, weight * insistence(word))
        theirs = s.copy.performed.turn
        facing = multiply(inverse(quat(theirs, _RIGHT_SLOT)), quat(theirs, _LEFT_SLOT))
        wanted = multiply(quat(pose.turn, _RIGHT_SLOT), facing)
        excess = multiply(quat(pose.turn, _LEFT_SLOT), inverse(wanted))
        weight = weight_for(near, 4.0 * tuning.facing_weight) * proxy.hand_length**2
        align(s, _LEFT_SLOT, _RIGHT_SLOT, excess, weight)
    if not solid:
        return FAR

    least = _pair_gaps(s, proxy, s.target, 0.9 if touch > 0.0 else _MARGIN)
    if least >= FAR:
        return least
    total, mean, point, way = 0.0, 0.0, ZERO, ZERO
    for a in range(HAND_PROBES):
        if hands.nearest[a] >= max(_MARGIN, least + _NEAREST):
            continue
        at = vec(s.target.probe, _LEFT + a)
        for b in range(HAND_PROBES):
            gap = hands.pair_gaps[a, b]
            if gap < max(_MARGIN, least + _NEAREST):
                out = unit(sub(at, vec(s.target.probe, _RIGHT + b)))
                if gap < _MARGIN:
                    weight = tuning.hand_clearance_weight * yielding(min(gap, 0.0), 0.002)
                    ours, theirs = proxy.probe_slot[_LEFT + a], proxy.probe_slot[_RIGHT + b]
                    keep_clear(s, ours, at, theirs, out, gap, weight)
                share = max(1.0 - (gap - least) / _NEAREST, 0.0) ** 2
                total, mean = total + share, mean + share * gap
                point, way = along(point, at, share), along(way, out, share)
    short = mean / total - closed(hands.gap)
    if touch > 0.0 and short > 0.0:
        point = scale(point, 1.0 / total)
        weight = weight_for(touch, tuning.touch_weight) * yielding(short, tuning.touch_give)
        weight *= insistence(word)
        pull(s, _LEFT_SLOT, point, _RIGHT_SLOT, point, scale(way, 1.0 / total), short, weight)
    return least


@routine
def _tips(pair: int) -> tuple[int, int]:
    a = (_RIGHT if FINGERTIP_PAIRS[pair, 0] else _LEFT) + 3 * FINGERTIP_PAIRS[pair, 1] + 2
    return a, (_RIGHT if FINGERTIP_PAIRS[pair, 2] else _LEFT) + 3 * FINGERTIP_PAIRS[pair, 3] + 2


@routine
def _on_phalanx(proxy: Record, surface: Record, tip: int, back: float) -> tuple[Vec, float]:
    """The centre and radius of a last phalanx, a share of the way back from its tip."""
    at, radius = vec(surface.probe, tip), proxy.probe_radius[tip]
    centre = along(at, sub(vec(surface.probe, tip - 1), at), back)
    return centre, radius + back * (proxy.probe_radius[tip - 1] - radius)


@routine
def _closest(surface: Record, a: int, b: int) -> tuple[float, float]:
    """Where two last phalanges are closest. Parallel ones meet at their tips."""
    u = sub(vec(surface.probe, a - 1), vec(surface.probe, a))
    v = sub(vec(surface.probe, b - 1), vec(surface.probe, b))
    apart, on_a, on_b = sub(vec(surface.probe, a), vec(surface.probe, b)), 0.0, 0.0
    for _ in range(4):
        on_a = min(max((on_b * dot(u, v) - dot(apart, u)) / (1.05 * dot(u, u) + 1e-12), 0.0), 1.0)
        on_b = min(max((on_a * dot(u, v) + dot(apart, v)) / (1.05 * dot(v, v) + 1e-12), 0.0), 1.0)
    return on_a, on_b


@routine
def sense_fingertips(s: Record) -> None:
    """Find the performer's fingertips that are meeting."""
    hands, proxy = s.hands, s.source_proxy
    for pair in range(len(FINGERTIP_PAIRS)):
        hands.tip_weight[pair] = 0.0
        if hands.tips_watched[pair] and (pair >= TWO_HAND_PAIRS or hands.gap < _HANDS_NEAR):
            a, b = _tips(pair)
            on_a, on_b = _closest(s.source, a, b)
            ours, our_radius = _on_phalanx(proxy, s.source, a, on_a)
            theirs, their_radius = _on_phalanx(proxy, s.source, b, on_b)
            gap = (length(sub(ours, theirs)) - our_radius - their_radius) / proxy.hand_length
            share = fade(gap, _TIPS_TOUCH, _TIPS_APART)
            share *= min(
                s.emphasis[FINGERTIP_PAIRS[pair, 0], HAND + SIDE * FINGERTIP_PAIRS[pair, 2]], 1.0
            )
            hands.tip_weight[pair] = weight_for(share, s.tuning.fingertip_weight)
            gap = max(gap, 0.0) * fade(gap, 2.0 * _TIPS_TOUCH, 0.0)
            hands.tip_gap[pair] = gap * s.target_proxy.hand_length
            hands.tip_place[pair, 0], hands.tip_place[pair, 1] = on_a, on_b
            put(hands.tip_way, pair, unit(sub(ours, theirs)))


@routine
def fingertip_terms(s: Record) -> None:
    hands, proxy = s.hands, s.target_proxy
    for pair in range(TWO_HAND_PAIRS if s.system.stage == ARMS else len(FINGERTIP_PAIRS)):
        weight = hands.tip_weight[pair]
        if weight > 1e-3:
            a, b = _tips(pair)
            slot_a, slot_b = proxy.probe_slot[a], proxy.probe_slot[b]
            # Lightly, the same sides of the two fingers; firmly, the gap wherever it is least.
            ours, our_radius = _on_phalanx(proxy, s.target, a, hands.tip_place[pair, 0])
            theirs, their_radius = _on_phalanx(proxy, s.target, b, hands.tip_place[pair, 1])
            wanted = hands.tip_gap[pair] + our_radius + their_radius
            miss = along(sub(ours, theirs), vec(hands.tip_way, pair), -wanted)
            light = weight / (1.0 + 0.2 * weight) * yielding(length(miss), 0.01)
            pull_all_ways(s, slot_a, ours, slot_b, theirs, miss, light)

            on_a, on_b = _closest(s.target, a, b)
            ours, our_radius = _on_phalanx(proxy, s.target, a, on_a)
            theirs, their_radius = _on_phalanx(proxy, s.target, b, on_b)
            gap = length(sub(ours, theirs)) - our_radius - their_radius - hands.tip_gap[pair]
            firm = weight * yielding(gap, 0.002) * (0.1 if s.system.stage == ARMS else 1.0)
            pull(s, slot_a, ours, slot_b, theirs, unit(sub(ours, theirs)), gap, firm)
