"""Hand against hand: a body's two, or one and a partner's."""

from jostle._body.proxy.layout import CARRIER, HAND, HAND_PROBES, HEAD, PROBE_START, SIDE, TORSO
from jostle._contact.solver.contacts import (
    CLAIM,
    LAID,
    OTHER_SHARES,
    READING,
    SHARES,
    SIDE_OF,
    find,
    hold,
    side_of,
)
from jostle._contact.solver.dofs import BODY, WORLD
from jostle._contact.solver.drape_terms import note_palm
from jostle._contact.solver.egocentric import (
    closed_share,
    goal_gap,
    path_ratio,
    touch_point,
    touch_width,
)
from jostle._contact.solver.hands import side_of_hand
from jostle._contact.solver.least_squares import (
    align,
    huber,
    involve,
    keep_clear,
    pull,
    pull_all_ways,
    weight_for,
)
from jostle._contact.solver.limb_terms import help_for, pin_gain, place_delta
from jostle._contact.solver.surfaces import (
    CHARACTER,
    FAR,
    PERFORMER,
    is_partners,
    least_gap,
    own_row,
    relation_to,
    unit_of,
)
from jostle._core.compiled import routine
from jostle._core.vec import (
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
    rotate,
    scale,
    sub,
    unit,
    vec,
)


@routine
def _pair_gaps(s: Record, o: Record, row: Record, which: int, c: Record, within: float) -> float:
    """Measure every probe of one hand against the other's, unless the hands are far apart."""
    pair, first, other_first = s.hand_pair, PROBE_START[c.effector], PROBE_START[row.part]
    proxy, other_proxy = s.target_proxy, o.target_proxy
    probes, other_probes = s.target.probe, o.target.probe
    if which == PERFORMER:
        proxy, other_proxy = s.source_proxy, o.source_proxy
        probes, other_probes = s.source.probe, o.source.probe
    least, others, size = FAR, pair.others, unit_of(s, row, which)
    if least_gap(s, o, row, which, c.effector) < within:
        for b in range(HAND_PROBES):
            others[0, b], others[1, b], others[2, b] = scale(
                vec(other_probes, other_first + b), size
            )
            others[3, b] = other_proxy.probe_radius[other_first + b] * size
        for a in range(HAND_PROBES):
            at, radius = vec(probes, first + a), proxy.probe_radius[first + a]
            for b in range(HAND_PROBES):
                other = (others[0, b], others[1, b], others[2, b])
                pair.gaps[a, b] = length(sub(at, other)) - radius - others[3, b]
        for a in range(HAND_PROBES):
            nearest = FAR
            for b in range(HAND_PROBES):
                nearest = min(nearest, pair.gaps[a, b])
            pair.nearest[a], least = nearest, min(least, nearest)
    return least


@routine
def meeting_points(
    s: Record, o: Record, row: Record, which: int, c: Record
) -> tuple[Vec, Vec, float]:
    """The middles of the probes by which two hands touch, and the sum of their radii."""
    proxy, other_proxy, surface, other_surface = s.target_proxy, o.target_proxy, s.target, o.target
    if which == PERFORMER:
        proxy, other_proxy = s.source_proxy, o.source_proxy
        surface, other_surface = s.source, o.source
    size = unit_of(s, row, which)
    ours, radius = touch_point(proxy, surface, c.effector, c.reading[SHARES:], 0.0)
    theirs, other = touch_point(other_proxy, other_surface, row.part, c.reading[OTHER_SHARES:], 0.0)
    return ours, scale(theirs, size), radius + other * size


@routine
def _note_spacing(s: Record, c: Record, gap: float, most: float) -> None:
    """What of the performer's two hands does not touch is kept apart, up to `most`. Otherwise
    thick fingers would meet before the ones that are meant to."""
    gaps, near = s.hand_pair.gaps, max(gap, 0.0) + s.tuning.hand_margin
    for a in range(HAND_PROBES):
        c.spacing[0, a] = min(max(s.hand_pair.nearest[a] - near, 0.0), most)
        c.spacing[1, a] = most
    for a in range(HAND_PROBES):
        for b in range(HAND_PROBES if s.hand_pair.nearest[a] < near + most else 0):
            c.spacing[1, b] = min(c.spacing[1, b], max(gaps[a, b] - near, 0.0))


@routine
def _keep_spacing(s: Record, c: Record) -> float:
    """Take the spacing off the character's gaps. Returns the least that is left."""
    pair, least = s.hand_pair, FAR
    for a in range(HAND_PROBES):
        if pair.nearest[a] < c.target_gap + s.tuning.hand_spacing + s.tuning.hand_margin:
            for b in range(HAND_PROBES):
                pair.gaps[a, b] -= max(c.spacing[0, a], c.spacing[1, b])
                pair.nearest[a] = min(pair.nearest[a], pair.gaps[a, b])
        least = min(least, pair.nearest[a])
    return least


@routine
def read_hands(s: Record, o: Record, row: Record, surface: int, c: Record, reach: float) -> None:
    """Read one of the performer's hands against another, up to a gap of `reach`, and hold that."""
    gap = _pair_gaps(s, o, row, PERFORMER, c, reach)
    if gap >= reach:
        c.gap = FAR
        return
    total, reading, width = 0.0, c.reading, touch_width(s, gap)
    for k in range(SHARES, READING):
        reading[k] = 0.0
    for a in range(HAND_PROBES):
        for b in range(HAND_PROBES if s.hand_pair.nearest[a] < max(gap, 0.0) + width else 0):
            behind = max(s.hand_pair.gaps[a, b], 0.0) - max(gap, 0.0)
            share = max(1.0 - behind / width, 0.0) ** 2
            reading[SHARES + a] += share
            reading[OTHER_SHARES + b] += share
            total += share
    for k in range(SHARES, READING):
        reading[k] /= total
    _note_spacing(s, c, gap, 0.0 if is_partners(s, row) else s.tuning.hand_spacing)
    ours, theirs, thickness = meeting_points(s, o, row, PERFORMER, c)
    # Hands that are sunk into each other say less about the side that they are on.
    side = scale(sub(ours, theirs), 1.0 / max(length(sub(ours, theirs)), thickness))
    side = rotate(inverse(quat(row.turn, PERFORMER)), side)
    for k in range(3):
        reading[SIDE_OF + k] = side[k]
    reading[CLAIM] = reading[LAID] = 0.0
    c.wanted_gap = gap  # until `carry_hands_over`
    gap -= max(gap, 0.0) * closed_share(s, c, gap, s.near_miss)
    hold(s, row, surface, c, gap, relation_to(s, c.effector, row).side_hold)


@routine
def _buried_apart(s: Record) -> float:
    """1 when the hands went into one part from different sides: meeting inside it is no touch."""
    apart = 0.0
    for part in (TORSO, HEAD):
        left, right = find(s, HAND, own_row(s, part)), find(s, HAND + SIDE, own_row(s, part))
        if min(left, right) >= 0:
            a, b = s.contacts[HAND, left], s.contacts[HAND + SIDE, right]
            agree = dot(unit(side_of(a)), unit(side_of(b)))
            apart = max(apart, fade(max(a.gap, b.gap), -0.02, -0.005) * fade(agree, 0.2, 0.7))
    return apart


@routine
def carry_hands_over(s: Record, o: Record, row: Record, c: Record) -> None:
    """Say in the characters' terms what was decided about two hands."""
    ours, theirs, thickness = meeting_points(s, o, row, PERFORMER, c)
    thicker = meeting_points(s, o, row, CHARACTER, c)[2] / thickness
    side, turn = unit(side_of(c)), quat(row.turn, PERFORMER)
    ratio = path_ratio(s, row, c.effector, rotate(turn, side))
    collide = length(sub(ours, theirs)) - c.wanted_gap
    c.wanted_gap = goal_gap(c.gap)
    put(c.goal, 0, scale(side, collide * thicker + c.wanted_gap * ratio))
    put(c.facing, 0, multiply(inverse(turn), quat(s.copy.performed.turn, CARRIER[c.effector])))
    if not is_partners(s, row) and c.emphasis <= 1.0:
        c.emphasis *= 1.0 - _buried_apart(s)


@routine
def hand_placement_terms(s: Record, row: Record, c: Record) -> None:
    """Add the rows that place and turn a body's two hands against each other."""
    tuning, turn = s.tuning, quat(row.turn, CHARACTER)
    slot, other = CARRIER[c.effector], CARRIER[row.part]
    ours, theirs, _ = meeting_points(s, s, row, CHARACTER, c)
    error = sub(sub(ours, theirs), rotate(turn, vec(c.goal, 0)))
    near = fade(c.gap, tuning.touching, tuning.height_range) * min(c.emphasis, 1.0)
    weight = weight_for(near, tuning.own_hands_weight) * huber(length(error), place_delta(s, c))
    involve(s.system, 0.0)
    middle = along(ours, error, -0.5)
    pull_all_ways(s, slot, middle, other, error, weight * pin_gain(s, c))
    excess = multiply(quat(s.copy.pose.turn, slot), inverse(multiply(turn, quat(c.facing, 0))))
    weight = weight_for(near, tuning.own_hands_facing_weight) * s.target_proxy.hand_length**2
    align(s, slot, other, excess, weight)


@routine
def hand_terms(s: Record, o: Record, row: Record, c: Record) -> None:
    """Add the rows that keep two hands out of each other, and touching."""
    tuning, pair, margin, band = s.tuning, s.hand_pair, s.tuning.hand_margin, s.tuning.nearest_band
    first, is_own, touch = PROBE_START[c.effector], not is_partners(s, row), 0.0
    # On their way to palm to palm, hands that the capture has back to back pass through each other.
    hand = s.hands[side_of_hand(c.effector)]
    meeting = hand.meeting if hand.meets == own_row(o, row.part) else 0.0
    firmness = (1.0 - meeting) ** 4
    if s.system.stage == BODY:
        touch = fade(c.gap, tuning.touching, tuning.touch_range) * min(c.emphasis, 1.0) * firmness
    else:
        note_palm(s, side_of_hand(c.effector), o, row.part, unit_of(s, row, CHARACTER))
        if is_own:
            note_palm(s, side_of_hand(row.part), s, c.effector, 1.0)
    least = _pair_gaps(s, o, row, CHARACTER, c, 0.9 if touch > 0.0 else margin)
    c.target_gap = least
    if least >= FAR:
        return
    if is_own and c.gap < FAR:
        least = _keep_spacing(s, c)
    involve(s.system, help_for(s, c.effector))
    total, mean, point, direction = 0.0, 0.0, ZERO, ZERO
    for a in range(HAND_PROBES):
        if pair.nearest[a] >= max(margin, least + band):
            continue
        at = vec(s.target.probe, first + a)
        for b in range(HAND_PROBES):
            gap = pair.gaps[a, b]
            if gap < max(margin, least + band):
                out = unit(sub(at, (pair.others[0, b], pair.others[1, b], pair.others[2, b])))
                if gap < margin:
                    weight = firmness * tuning.hand_clearance_weight
                    weight *= huber(min(gap, 0.0), tuning.finger_delta)
                    slots = s.target_proxy.probe_slot
                    theirs = slots[PROBE_START[row.part] + b] if is_own else WORLD
                    keep_clear(s, slots[first + a], at, theirs, out, gap, weight)
                share = max(1.0 - (gap - least) / band, 0.0) ** 2
                total, mean = total + share, mean + share * gap
                point, direction = along(point, at, share), along(direction, out, share)
    short = mean / total - c.wanted_gap
    if touch > 0.0 and short > 0.0:
        point, direction = scale(point, 1.0 / total), scale(direction, 1.0 / total)
        weight = weight_for(touch, tuning.touch_weight) * huber(short, tuning.touch_delta)
        other = CARRIER[row.part] if is_own else WORLD
        pull(s, CARRIER[c.effector], point, other, direction, short, weight * pin_gain(s, c))
