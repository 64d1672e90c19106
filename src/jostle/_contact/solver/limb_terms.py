"""Terms between a limb and the body: keep the touch, and stay outside."""

from jostle._body.proxy.layout import CARRIER, FINGER_PROBES, HAND, PROBE_START, SIDE
from jostle._body.proxy.surface import to_world
from jostle._contact.solver.egocentric import TOUCHING, anchor, is_partner, probes_of, touch_point
from jostle._contact.solver.freedoms import ARMS, FINGERS, STANCE
from jostle._contact.solver.gaps import CHARACTER, probe_gaps
from jostle._contact.solver.least_squares import (
    align,
    keep_clear,
    pull,
    pull_all_ways,
    weight_for,
    yielding,
)
from jostle._contact.solver.relations import (
    FIRMNESS,
    FIRST_ARM_RELATION,
    FLESH,
    IN_OUTLINE,
    MOVER,
    PULL,
    RANGE,
    SURFACE_PART,
)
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
    quat,
    rotate,
    scale,
    sub,
    vec,
)

MARGIN = 0.025
"""A probe this near a surface could enter it in one step, so it gets a bound."""
_NEAREST = 0.004  # probes this much further off than the nearest share in closing a gap
# A limb as thick as a cartoon's may sink in a little: its spheres overstate it, and flesh gives.
_SLIM, _THICK, _SOFT_SKIN = 0.042, 0.06, 0.009
_FACING_LEVER = 0.08


@routine
def insistence(word: float) -> float:
    """How many times harder a touch pulls for being pinned."""
    return 1.0 + 3.0 * max(word - 1.0, 0.0)


@routine
def slack(s: Record, o: Record) -> float:
    """How many times further off than usual a goal may be before it pulls no harder."""
    return s.tuning.partner_give if is_partner(o) else 1.0


@routine
def limb_terms(s: Record, o: Record, r: int, solid: bool) -> None:
    """Add one relation's rows. Without `solid`, limbs may pass through the body to their goals."""
    tuning, gap = s.tuning, s.felt.gap[r]
    mover, slot = MOVER[r], CARRIER[MOVER[r]]
    carrier, count = anchor(o, CARRIER[SURFACE_PART[r]]), probes_of(MOVER[r])
    turn = quat(o.copy.pose.turn, CARRIER[SURFACE_PART[r]])
    if gap < FAR:
        _keep_place(s, o, r)
    if not solid:
        return

    word = s.felt.word[r]
    touch = fade(
        gap, TOUCHING, min(tuning.touch_range, tuning.place_range * RANGE[r] + TOUCHING)
    ) * min(word, 1.0)
    touch *= 0.5 + 0.5 * s.felt.lead[r]
    ranges = (MARGIN, _NEAREST, 0.9 if touch > 0.0 else MARGIN)
    least = s.reached[r] = probe_gaps(s, o, CHARACTER, r, ranges, count)
    if least >= FAR:
        return
    total, mean, point, way = 0.0, 0.0, ZERO, ZERO
    for k in range(count):
        own = s.probe_gap[k]
        if own < MARGIN or own < least + _NEAREST:
            at, out = vec(s.target.probe, PROBE_START[mover] + k), rotate(turn, vec(s.probe_way, k))
            if own < MARGIN:
                radius = s.target_proxy.probe_radius[PROBE_START[mover] + k]
                room = own + FLESH[r] + _SOFT_SKIN * fade(radius, _THICK, _SLIM)
                weight = FIRMNESS[r] * tuning.clearance_weight
                weight *= yielding(min(room, 0.0), tuning.clearance_give)
                keep_clear(s, slot, at, carrier, out, room, weight)
            share = max(1.0 - (own - least) / _NEAREST, 0.0) ** 2
            total, mean = total + share, mean + share * own
            point, way = along(point, at, share), along(way, out, share)
    if touch > 0.0:
        miss, point = mean / total - s.felt.wanted_gap[r], scale(point, 1.0 / total)
        weight = (
            PULL[r]
            * insistence(word)
            * weight_for(touch, tuning.touch_weight)
            * yielding(miss, tuning.touch_give * slack(s, o))
        )
        pull(s, slot, point, carrier, point, scale(way, 1.0 / total), miss, weight)


@routine
def _keep_place(s: Record, o: Record, r: int) -> None:
    tuning, pose, felt, gap = s.tuning, o.copy.pose, s.felt, s.felt.gap[r]
    mover, slot, carrier = MOVER[r], CARRIER[MOVER[r]], CARRIER[SURFACE_PART[r]]
    turn = quat(pose.turn, carrier)
    point, _ = touch_point(s.target_proxy, s.target, mover, felt.share[r])
    goal = to_world(pose, carrier, vec(felt.goal, r))
    miss, normal = sub(point, goal), rotate(turn, vec(felt.normal, r))
    carrier = anchor(o, carrier)
    word = s.felt.word[r]
    close = fade(gap, TOUCHING, tuning.place_range * RANGE[r]) * felt.lead[r] * min(word, 1.0)
    near = fade(gap, TOUCHING, tuning.height_range * RANGE[r]) * (0.3 + 0.7 * felt.lead[r])
    # A mere near miss is not worth wrenching an arm for.
    give = 0.3 + (slack(s, o) - 0.3) * fade(gap, TOUCHING, 2.0 * tuning.touch_range)
    give *= tuning.give
    worth = PULL[r] * insistence(word) * yielding(length(miss), give)
    weight = worth * weight_for(near * min(word, 1.0), tuning.height_weight)
    pull(s, slot, point, carrier, goal, normal, dot(miss, normal), weight)
    weight = worth * weight_for(close, tuning.place_weight)
    pull_all_ways(s, slot, point, carrier, goal, miss, weight)
    if mover in (HAND, HAND + SIDE):
        wanted = multiply(turn, quat(felt.facing, r))
        weight = weight_for(close, tuning.facing_weight) * _FACING_LEVER**2
        align(s, slot, carrier, multiply(quat(s.copy.pose.turn, slot), inverse(wanted)), weight)


@routine
def finger_terms(s: Record, o: Record, r: int) -> None:
    """Keep a hand's fingers out of a surface, and close those that touch it in the source."""
    tuning, proxy, carrier = s.tuning, s.target_proxy, anchor(o, CARRIER[SURFACE_PART[r]])
    if probe_gaps(s, o, CHARACTER, r, (MARGIN, 0.0, MARGIN), FINGER_PROBES) >= FAR:
        return
    for k in range(FINGER_PROBES):
        gap, i = s.probe_gap[k], PROBE_START[MOVER[r]] + k
        if gap < MARGIN:
            slot, at = proxy.probe_slot[i], vec(s.target.probe, i)
            out = rotate(quat(o.copy.pose.turn, CARRIER[SURFACE_PART[r]]), vec(s.probe_way, k))
            # What a finger cannot clear by bending a little is the arm's to clear.
            weight = tuning.hand_clearance_weight * yielding(min(gap, 0.0), 0.002)
            keep_clear(s, slot, at, carrier, out, gap, weight)
            if k % 3 == 2 and s.felt.gap[r] < FAR:
                theirs = s.felt.tip_gap[r, k // 3]
                share = fade(theirs, 0.002, TOUCHING) * fade(gap, 0.5 * MARGIN, MARGIN)
                share *= min(s.felt.word[r], 1.0)
                miss = gap - max(theirs, 0.0)
                pull(s, slot, at, carrier, at, out, miss, weight_for(share, tuning.wrap_weight))


@routine
def relation_terms(s: Record, o: Record, first: int, last: int, solid: bool) -> None:
    """Add the rows of the relations from `first` up to `last` that belong to the current stage."""
    stage = s.system.stage
    for r in range(first, last):
        by_hand = MOVER[r] in (HAND, HAND + SIDE)
        if not (s.whole_hands or IN_OUTLINE[r]):
            continue
        if stage == (STANCE if r < FIRST_ARM_RELATION else ARMS):
            limb_terms(s, o, r, solid)
            if by_hand:
                o.gaps[int(MOVER[r] > HAND), SURFACE_PART[r], 1] = s.reached[r]
        elif stage == FINGERS and by_hand and s.reached[r] < MARGIN:
            finger_terms(s, o, r)
