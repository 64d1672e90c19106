"""Terms between a limb and the body: keep the touch, and stay outside."""

from jostle._body.proxy.layout import CARRIER, FINGER_PROBES, PROBE_START
from jostle._body.proxy.surface import to_world
from jostle._contact.solver.distance_queries import CHARACTER, probe_gaps
from jostle._contact.solver.dofs import ARMS, FINGERS, STANCE
from jostle._contact.solver.egocentric import (
    TOUCHING,
    is_partner,
    movable_slot,
    probes_of,
    touch_point,
)
from jostle._contact.solver.least_squares import (
    align,
    huber,
    keep_clear,
    pull,
    pull_all_ways,
    weight_for,
)
from jostle._contact.solver.relations import (
    ALLOWED_DEPTH,
    BY_HAND,
    CLEARANCE_SHARE,
    CONTACT_WEIGHT,
    EFFECTOR,
    EFFECTOR_SIDE,
    FIRST_ARM_RELATION,
    IN_OUTLINE,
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
def pin_gain(emphasis: float) -> float:
    """How many times harder a touch pulls for being pinned."""
    return 1.0 + 3.0 * max(emphasis - 1.0, 0.0)


@routine
def _huber_scale(s: Record, o: Record) -> float:
    """How many times further off than usual a goal may be before it pulls no harder."""
    return s.tuning.partner_delta_scale if is_partner(o) else 1.0


@routine
def limb_terms(s: Record, o: Record, r: int, collide: bool) -> None:
    """Add one relation's rows. Without `collide`, a limb may pass through the body."""
    tuning, gap = s.tuning, s.ego.gap[r]
    effector, slot = EFFECTOR[r], CARRIER[EFFECTOR[r]]
    carrier, count = movable_slot(o, CARRIER[SURFACE_PART[r]]), probes_of(EFFECTOR[r])
    turn = quat(o.copy.pose.turn, CARRIER[SURFACE_PART[r]])
    if gap < FAR:
        _placement_terms(s, o, r)
    if not collide:
        return

    emphasis = s.ego.emphasis[r]
    touch = fade(
        gap, TOUCHING, min(tuning.touch_range, tuning.place_range * RANGE[r] + TOUCHING)
    ) * min(emphasis, 1.0)
    touch *= 0.5 + 0.5 * s.ego.importance[r]
    ranges = (MARGIN, _NEAREST, 0.9 if touch > 0.0 else MARGIN)
    least = s.target_gap[r] = probe_gaps(s, o, CHARACTER, r, ranges, count)
    if least >= FAR:
        return
    total, mean, point, direction = 0.0, 0.0, ZERO, ZERO
    for k in range(count):
        own = s.probe_gap[k]
        if own < MARGIN or own < least + _NEAREST:
            at, out = (
                vec(s.target.probe, PROBE_START[effector] + k),
                rotate(turn, vec(s.probe_normal, k)),
            )
            if own < MARGIN:
                radius = s.target_proxy.probe_radius[PROBE_START[effector] + k]
                room = own + ALLOWED_DEPTH[r] + _SOFT_SKIN * fade(radius, _THICK, _SLIM)
                weight = CLEARANCE_SHARE[r] * tuning.clearance_weight
                weight *= huber(min(room, 0.0), tuning.clearance_delta)
                keep_clear(s, slot, at, carrier, out, room, weight)
            share = max(1.0 - (own - least) / _NEAREST, 0.0) ** 2
            total, mean = total + share, mean + share * own
            point, direction = along(point, at, share), along(direction, out, share)
    if touch > 0.0:
        error, point = mean / total - s.ego.wanted_gap[r], scale(point, 1.0 / total)
        weight = (
            CONTACT_WEIGHT[r]
            * pin_gain(emphasis)
            * weight_for(touch, tuning.touch_weight)
            * huber(error, tuning.touch_delta * _huber_scale(s, o))
        )
        pull(s, slot, point, carrier, point, scale(direction, 1.0 / total), error, weight)


@routine
def _placement_terms(s: Record, o: Record, r: int) -> None:
    tuning, pose, ego, gap = s.tuning, o.copy.pose, s.ego, s.ego.gap[r]
    effector, slot, carrier = EFFECTOR[r], CARRIER[EFFECTOR[r]], CARRIER[SURFACE_PART[r]]
    turn = quat(pose.turn, carrier)
    point, _ = touch_point(s.target_proxy, s.target, effector, ego.share[r])
    goal = to_world(pose, carrier, vec(ego.goal, r))
    error, normal = sub(point, goal), rotate(turn, vec(ego.normal, r))
    carrier = movable_slot(o, carrier)
    emphasis = s.ego.emphasis[r]
    close = (
        fade(gap, TOUCHING, tuning.place_range * RANGE[r]) * ego.importance[r] * min(emphasis, 1.0)
    )
    near = fade(gap, TOUCHING, tuning.height_range * RANGE[r]) * (0.3 + 0.7 * ego.importance[r])
    # A mere near miss is not worth wrenching an arm for.
    delta = 0.3 + (_huber_scale(s, o) - 0.3) * fade(gap, TOUCHING, 2.0 * tuning.touch_range)
    delta *= tuning.huber_delta
    gain = CONTACT_WEIGHT[r] * pin_gain(emphasis) * huber(length(error), delta)
    weight = gain * weight_for(near * min(emphasis, 1.0), tuning.height_weight)
    pull(s, slot, point, carrier, goal, normal, dot(error, normal), weight)
    weight = gain * weight_for(close, tuning.place_weight)
    pull_all_ways(s, slot, point, carrier, goal, error, weight)
    if BY_HAND[r]:
        wanted = multiply(turn, quat(ego.facing, r))
        weight = weight_for(close, tuning.facing_weight) * _FACING_LEVER**2
        align(s, slot, carrier, multiply(quat(s.copy.pose.turn, slot), inverse(wanted)), weight)


@routine
def finger_terms(s: Record, o: Record, r: int) -> None:
    """Keep a hand's fingers out of a surface, and close those that touch it in the source."""
    tuning, proxy, carrier = s.tuning, s.target_proxy, movable_slot(o, CARRIER[SURFACE_PART[r]])
    if probe_gaps(s, o, CHARACTER, r, (MARGIN, 0.0, MARGIN), FINGER_PROBES) >= FAR:
        return
    for k in range(FINGER_PROBES):
        gap, i = s.probe_gap[k], PROBE_START[EFFECTOR[r]] + k
        if gap < MARGIN:
            slot, at = proxy.probe_slot[i], vec(s.target.probe, i)
            out = rotate(quat(o.copy.pose.turn, CARRIER[SURFACE_PART[r]]), vec(s.probe_normal, k))
            # What a finger cannot clear by bending a little is the arm's to clear.
            weight = tuning.hand_clearance_weight * huber(min(gap, 0.0), 0.002)
            keep_clear(s, slot, at, carrier, out, gap, weight)
            if k % 3 == 2 and s.ego.gap[r] < FAR:
                theirs = s.ego.tip_gap[r, k // 3]
                share = fade(theirs, 0.002, TOUCHING) * fade(gap, 0.5 * MARGIN, MARGIN)
                share *= min(s.ego.emphasis[r], 1.0)
                error = gap - max(theirs, 0.0)
                pull(s, slot, at, carrier, at, out, error, weight_for(share, tuning.wrap_weight))


@routine
def relation_terms(s: Record, o: Record, first: int, last: int, collide: bool) -> None:
    """Add the rows of the relations from `first` up to `last` that belong to the current stage."""
    stage = s.system.stage
    for r in range(first, last):
        if not (s.whole_hands or IN_OUTLINE[r]):
            continue
        if stage == (STANCE if r < FIRST_ARM_RELATION else ARMS):
            limb_terms(s, o, r, collide)
            if BY_HAND[r]:
                o.gaps[EFFECTOR_SIDE[r], SURFACE_PART[r], 1] = s.target_gap[r]
        elif stage == FINGERS and BY_HAND[r] and s.target_gap[r] < MARGIN:
            finger_terms(s, o, r)
