"""Fingertip against fingertip."""

from jostle._body.proxy.layout import HAND, PROBE_START, SIDE
from jostle._contact.solver.dofs import BODY
from jostle._contact.solver.edits import emphasis_on
from jostle._contact.solver.least_squares import huber, involve, pull, pull_all_ways, weight_for
from jostle._contact.solver.relations import FINGERTIP_PAIRS, TWO_HAND_PAIRS
from jostle._contact.solver.surfaces import own_row
from jostle._core.compiled import routine
from jostle._core.vec import Record, Vec, along, dot, fade, length, put, sub, unit, vec

_LEFT, _RIGHT = int(PROBE_START[HAND]), int(PROBE_START[HAND + SIDE])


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
def read_fingertips(s: Record, hands_gap: float) -> None:
    """Find the performer's fingertips that are meeting."""
    tips, proxy = s.tips, s.source_proxy
    for pair in range(len(FINGERTIP_PAIRS)):
        tips.weight[pair] = 0.0
        is_near = pair >= TWO_HAND_PAIRS or hands_gap < s.tuning.tips_range
        if s.whole_hands and tips.watched[pair] and is_near:
            a, b = _tips(pair)
            on_a, on_b = _closest(s.source, a, b)
            ours, our_radius = _on_phalanx(proxy, s.source, a, on_a)
            theirs, their_radius = _on_phalanx(proxy, s.source, b, on_b)
            gap = (length(sub(ours, theirs)) - our_radius - their_radius) / proxy.hand_length
            share = fade(gap, s.tuning.tips_touch, s.tuning.tips_apart)
            other = own_row(s, HAND + SIDE * FINGERTIP_PAIRS[pair, 2])
            share *= min(emphasis_on(s, HAND + SIDE * FINGERTIP_PAIRS[pair, 0], other), 1.0)
            tips.weight[pair] = weight_for(share, s.tuning.fingertip_weight)
            gap = max(gap, 0.0) * fade(gap, 2.0 * s.tuning.tips_touch, 0.0)
            tips.gap[pair] = gap * s.target_proxy.hand_length
            tips.place[pair, 0], tips.place[pair, 1] = on_a, on_b
            put(tips.direction, pair, unit(sub(ours, theirs)))


@routine
def fingertip_terms(s: Record) -> None:
    tips, proxy = s.tips, s.target_proxy
    involve(s.system, 0.0)
    for pair in range(TWO_HAND_PAIRS if s.system.stage == BODY else len(FINGERTIP_PAIRS)):
        weight = tips.weight[pair]
        if weight > 1e-3:
            a, b = _tips(pair)
            slot_a, slot_b = proxy.probe_slot[a], proxy.probe_slot[b]
            # Lightly, the same sides of the two fingers; firmly, the gap wherever it is least.
            ours, our_radius = _on_phalanx(proxy, s.target, a, tips.place[pair, 0])
            theirs, their_radius = _on_phalanx(proxy, s.target, b, tips.place[pair, 1])
            wanted = tips.gap[pair] + our_radius + their_radius
            error = along(sub(ours, theirs), vec(tips.direction, pair), -wanted)
            light = weight / (1.0 + 0.2 * weight) * huber(length(error), 0.01)
            pull_all_ways(s, slot_a, ours, slot_b, error, light)

            on_a, on_b = _closest(s.target, a, b)
            ours, our_radius = _on_phalanx(proxy, s.target, a, on_a)
            theirs, their_radius = _on_phalanx(proxy, s.target, b, on_b)
            gap = length(sub(ours, theirs)) - our_radius - their_radius - tips.gap[pair]
            firm = weight * huber(gap, s.tuning.finger_delta)
            pull(s, slot_a, ours, slot_b, unit(sub(ours, theirs)), gap, firm)
