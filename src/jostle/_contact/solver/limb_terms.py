"""Terms between a limb and a skin or a plane: keep the place, the side and the touch, outside."""

from jostle._body.proxy.layout import (
    CARRIER,
    FOREARM,
    HAND,
    HAND_PROBES,
    NECK,
    PROBE_START,
    SIDE,
    THIGH,
    UPPER_ARM,
)
from jostle._body.proxy.surface import column, refresh
from jostle._contact.solver.contacts import CLOSED, LAID, probes_of
from jostle._contact.solver.dofs import BLEND
from jostle._contact.solver.egocentric import landing_point
from jostle._contact.solver.least_squares import (
    align,
    blend_in,
    huber,
    involve,
    keep_clear,
    pull,
    pull_all_ways,
    weight_for,
)
from jostle._contact.solver.surfaces import (
    CHARACTER,
    FAR,
    PERFORMER,
    SKIN,
    SOLID,
    has_places,
    into,
    is_partners,
    mover_of,
    out_of,
    probe_gaps,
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
    from_rotvec,
    inverse,
    length,
    multiply,
    quat,
    rotate,
    scale,
    sub,
    to_rotvec,
    vec,
)

_LOWER_ARMS = (FOREARM, HAND, FOREARM + SIDE, HAND + SIDE)


@routine
def pin_gain(s: Record, c: Record) -> float:
    """How many times harder a touch pulls for being pinned."""
    return float(1.0 + s.tuning.pin_gain * max(c.emphasis - 1.0, 0.0))


@routine
def place_delta(s: Record, c: Record) -> float:
    """A weakened touch goes its share of the way however far that is, so its pull grows longer."""
    return float(s.tuning.place_delta / min(max(c.emphasis, 0.1), 1.0))


@routine
def help_for(s: Record, effector: int) -> float:
    """How much a limb may ask of the rest of the body. An arm asks only while its hand touches."""
    return float(s.help[int(effector > HAND)]) if effector >= UPPER_ARM else 1.0


@routine
def _delta_scale(s: Record, row: Record) -> float:
    """How many times further off than usual a goal may be before it pulls no harder."""
    return float(s.tuning.partner_delta_scale) if is_partners(s, row) else 1.0


@routine
def _touch_share(s: Record, c: Record, relation: Record) -> float:
    tuning = s.tuning
    reach = min(tuning.touch_range, tuning.place_range * relation.range + tuning.touching)
    return fade(c.gap, tuning.touching, reach) * float(min(c.emphasis, 1.0))


@routine
def goal_of(s: Record, o: Record, row: Record, c: Record) -> Vec:
    """Where a contact with a skin or the set wants its limb, in the world."""
    if row.kind == SOLID:
        return vec(c.goal, 0)
    refresh(o.target_proxy, o.copy.pose, o.target, row.part)
    goal = along(vec(c.goal, 0), column(o.target.xyz, c.anchor), unit_of(s, row, CHARACTER))
    return out_of(s, row, CHARACTER, goal)


@routine
def place_terms(s: Record, bodies: Record, surfaces: Record, effector: int) -> None:
    """Add the rows that put a limb where the performer's was.

    Its surfaces agree on one place and facing first. Were each to pull by itself, with bounded
    force, the limb would be at rest anywhere between two of them.
    """
    tuning, slot, is_hand = s.tuning, CARRIER[effector], probes_of(effector) == HAND_PROBES
    total, closest, gain, delta, laid = 0.0, 0.0, 0.0, 0.0, 0.0
    point, error, excess = ZERO, ZERO, ZERO
    for k in range(s.contact_count[effector]):
        c, row = s.contacts[effector, k], surfaces[max(s.contact_surface[effector, k], 0)]
        if s.contact_surface[effector, k] == CLOSED or c.gap >= FAR or not has_places(row):
            continue
        relation, turn = relation_to(s, effector, row), quat(row.turn, CHARACTER)
        at, mover = landing_point(s, c)[0], mover_of(s, row, c.anchor)
        miss = sub(at, goal_of(s, bodies[row.body], row, c))
        normal, emphasis = rotate(turn, vec(c.normal, 0)), min(c.emphasis, 1.0)
        # A mere near miss is not worth wrenching an arm for.
        own_delta = fade(c.gap, tuning.touching, 2.0 * tuning.touch_range)
        own_delta = place_delta(s, c) * (0.3 + (_delta_scale(s, row) - 0.3) * own_delta)
        own_gain = relation.worth * pin_gain(s, c)
        near = fade(c.gap, tuning.touching, tuning.height_range * relation.range) * emphasis
        weight = weight_for(near * (0.3 + 0.7 * c.importance), tuning.height_weight)
        weight *= own_gain * huber(length(miss), own_delta)
        # At a touch, the gap to the skin that is really there takes over from this.
        touch = _touch_share(s, c, relation)
        weight *= 1.0 - tuning.height_handover * touch
        involve(s.system, help_for(s, effector) * touch)
        pull(s, slot, at, mover, normal, dot(miss, normal), weight)

        close = fade(c.gap, tuning.touching, tuning.place_range * relation.range)
        close *= c.importance * emphasis
        if close > 1e-3:
            total, closest = total + close * own_gain, max(closest, close)
            share = close * own_gain / total
            blend_in(s, mover, share)
            point, error = (
                along(point, sub(at, point), share),
                along(error, sub(miss, error), share),
            )
            gain, delta = gain + share * (own_gain - gain), delta + share * (own_delta - delta)
            if is_hand:
                wanted = multiply(turn, quat(c.facing, 0))
                own = to_rotvec(multiply(quat(s.copy.pose.turn, slot), inverse(wanted)))
                excess = along(excess, sub(own, excess), share)
                laid += share * (c.reading[LAID] - laid)
    if total > 0.0:
        involve(s.system, help_for(s, effector))
        weight = gain * weight_for(closest, tuning.place_weight) * huber(length(error), delta)
        pull_all_ways(s, slot, point, BLEND, error, weight)
        if is_hand:
            involve(s.system, 0.0)
            weight = weight_for(closest, tuning.facing_weight) * tuning.facing_lever**2
            weight *= 1.0 + laid * (tuning.palm_weight - 1.0)
            weight *= huber(length(excess), tuning.facing_delta)
            align(s, slot, BLEND, from_rotvec(excess), weight)


@routine
def _core(surface: Record, part: int) -> float:
    """Half of a part's least thickness."""
    core = FAR
    for axis in range(3):
        core = min(core, 0.5 * (surface.high[part, axis] - surface.low[part, axis]))
    return core


@routine
def _side_term(s: Record, o: Record, row: Record, c: Record, relation: Record) -> float:
    """Keep a limb to its side of a part's middle. Returns how far it is on the wrong one, to 1."""
    tuning, core = s.tuning, _core(o.target, row.part) * unit_of(s, row, CHARACTER)
    at, radius = landing_point(s, c)
    normal = rotate(quat(row.turn, CHARACTER), vec(c.normal, 0))
    place = scale(column(o.target.xyz, c.anchor), unit_of(s, row, CHARACTER))
    height = dot(sub(at, out_of(s, row, CHARACTER, place)), normal) + core
    share = fade(c.gap, tuning.touching, tuning.height_range * relation.range)
    share *= min(c.emphasis, 1.0) * max(c.importance, relation.passable)
    if height < core + radius:
        room = height - 0.5 * (core + radius)
        weight = share * tuning.side_weight * huber(min(room, 0.0), tuning.place_delta)
        keep_clear(s, CARRIER[c.effector], at, mover_of(s, row, c.anchor), normal, room, weight)
    return float(share * fade(height, -0.5 * core, 0.0))


@routine
def _snagged(s: Record, o: Record, row: Record, c: Record, k: int) -> float:
    """1 where a probe is caught behind a limb that the performer's is clear of, on its far side."""
    size = unit_of(s, row, PERFORMER)
    at = into(s, row, PERFORMER, vec(s.source.probe, PROBE_START[c.effector] + k))
    offset = along(at, column(o.source.xyz, c.point[k]), -size)
    behind = -dot(offset, column(o.source.normal, c.point[k])) / (size * _core(o.source, row.part))
    return fade(behind, 2.0, 1.0) * fade(c.gap, s.tuning.free_gap, 0.0)


@routine
def allowed_by(s: Record, overlap: Vec, out: Vec) -> float:
    """How deep a probe may be against a normal, given its way out at rest. One that is deep even
    then is in its limb's socket, and says nothing."""
    return max(dot(overlap, out), 0.0) + 5.0 * float(max(length(overlap) - s.tuning.in_socket, 0.0))


@routine
def _allowance(s: Record, row: Record, c: Record, k: int, out: Vec) -> float:
    """How much further than usual a probe may sink in, against a world normal."""
    tuning, proxy, i = s.tuning, s.target_proxy, PROBE_START[c.effector] + k
    depth = tuning.soft_skin * fade(proxy.probe_radius[i], tuning.thick, tuning.slim)
    depth *= c.effector in _LOWER_ARMS
    is_own = row.kind == SKIN and not is_partners(s, row)
    if is_own and c.effector in _LOWER_ARMS and row.part == c.effector - 1:
        depth += tuning.elbow_fold * (probes_of(c.effector) - 1 - k) ** 2
    elif is_own and c.effector not in _LOWER_ARMS:
        # A limb cannot get away from the skin that it carries along.
        carried = proxy.socket[c.point[k], (c.effector - THIGH) // SIDE]
        overlap = rotate(
            quat(s.copy.pose.turn, CARRIER[c.effector]), vec(proxy.overlap[i], row.part)
        )
        depth += allowed_by(s, overlap, out) + tuning.socket_depth * carried**2
        if c.effector < UPPER_ARM:  # legs belong under a skirt
            depth += tuning.under_skirt * length(vec(proxy.to_flesh, c.point[k]))
    return float(depth)


@routine
def limb_terms(s: Record, o: Record, row: Record, c: Record) -> None:
    """Add the rows that keep a limb out of a surface, and on it while the performer's is."""
    tuning, relation, first = s.tuning, relation_to(s, c.effector, row), PROBE_START[c.effector]
    slot, count, turn = CARRIER[c.effector], probes_of(c.effector), quat(row.turn, CHARACTER)
    margin, band = tuning.margin, tuning.nearest_band
    involve(s.system, help_for(s, c.effector))
    touch, firmness = _touch_share(s, c, relation), relation.clearance * tuning.clearance_weight
    if c.gap < FAR and row.kind == SKIN:
        astray = _side_term(s, o, row, c, relation)
        passing = 1.0 - min(2.0 * astray * relation.passable * tuning.release, 1.0)
        touch, firmness = touch * passing, firmness * passing**4
    ranges = (margin, band, 0.9 if touch > 0.0 else margin)
    least = c.target_gap = probe_gaps(s, o, row, CHARACTER, c, ranges, count)
    if least >= FAR:
        return
    total, mean, point, direction, nearest = 0.0, 0.0, ZERO, ZERO, 0
    can_snag = c.effector >= UPPER_ARM and row.kind == SKIN and THIGH <= row.part < NECK
    for k in range(count):
        own = s.probe_gap[k]
        if own < margin or own < least + band:
            at, out = vec(s.target.probe, first + k), rotate(turn, vec(s.probe_normal, k))
            room = own + relation.depth + _allowance(s, row, c, k, out)
            if room < margin:
                weight = firmness * huber(min(room, 0.0), tuning.clearance_delta * relation.force)
                if can_snag:
                    weight *= (1.0 - _snagged(s, o, row, c, k)) ** 4
                keep_clear(s, slot, at, mover_of(s, row, c.point[k]), out, room, weight)
            share = max(1.0 - (own - least) / band, 0.0) ** 2
            total, mean = total + share, mean + share * own
            point, direction = along(point, at, share), along(direction, out, share)
            nearest = c.point[k] if own == least else nearest
    if touch > 0.0:
        error, point = mean / total - c.wanted_gap, scale(point, 1.0 / total)
        weight = relation.worth * pin_gain(s, c) * weight_for(touch, tuning.touch_weight)
        weight *= tuning.least_precedence + (1.0 - tuning.least_precedence) * c.importance
        weight *= huber(error, tuning.touch_delta * _delta_scale(s, row))
        direction = scale(direction, 1.0 / total)
        pull(s, slot, point, mover_of(s, row, nearest), direction, error, weight)
