"""Egocentric coordinates: where the performer's limbs are, relative to the surfaces near them.

After Molla, Galvan Debarba and Boulic. A limb near a surface is described by a place on that
surface and an offset from it. The place carries over by the shared grid, and the offset scales
with the bones between the two, so at contact it is zero on any body.
"""

from jostle._body.proxy.layout import (
    CARRIER,
    FINGER_PROBES,
    HAND_PROBES,
    PROBE_START,
    UPPER_ARM,
)
from jostle._body.proxy.surface import column, counterpart, refresh
from jostle._contact.solver.contacts import CLAIM, LAID, SHARES, SIDE_OF, hold, probes_of, side_of
from jostle._contact.solver.surfaces import (
    CHARACTER,
    FAR,
    PERFORMER,
    PLANE,
    SKIN,
    SOLID,
    into,
    is_partners,
    probe_gaps,
    relation_to,
    unit_of,
)
from jostle._contact.stooping import stoop_at
from jostle._core.compiled import routine
from jostle._core.vec import (
    NO_TURN,
    UP,
    ZERO,
    Quat,
    Record,
    Vec,
    along,
    between,
    dot,
    fade,
    from_rotvec,
    inverse,
    length,
    multiply,
    put,
    quat,
    rotate,
    scale,
    sub,
    to_rotvec,
    unit,
    vec,
)


@routine
def touch_width(s: Record, gap: float) -> float:
    """How much further off than a limb's nearest probe another may be, and still take part."""
    return float(s.tuning.touch_width + 0.3 * max(gap, 0.0))


@routine
def goal_gap(gap: float) -> float:
    """The gap to aim for. A buried limb touches, and a hair's breadth is narrowed."""
    return max(gap, 0.0) * (1.0 - 0.6 * fade(gap, 0.01, 0.03))


@routine
def closed_share(s: Record, c: Record, gap: float, near_miss: float) -> float:
    """The share of a gap that a pin closes, or that is put down to the tracker.

    Once a touch is made it takes a wider gap to break it, so that noise cannot make it flicker.
    """
    share, before = 0.0, c.hysteresis if s.warm else 0.0
    if near_miss > 0.0:
        share = fade(gap, near_miss * (1.0 + before), near_miss * (2.5 + before))
        made = fade(gap * (1.0 - share), 0.0, s.tuning.touching)
        c.hysteresis = before + (made - before) * min(s.dt_s / s.tuning.hysteresis_s, 1.0)
    return float(max(share, c.emphasis - 1.0))


@routine
def touch_point(
    proxy: Record, surface: Record, part: int, shares: Record, evened: float
) -> tuple[Vec, float]:
    """The mean place and radius of a part's probes, by their shares in a touch.

    At an `evened` of 1 they all count alike.
    """
    point, radius, count = ZERO, 0.0, probes_of(part)
    for k in range(count):
        share = shares[k] + evened * (1.0 / count - shares[k])
        point = along(point, vec(surface.probe, PROBE_START[part] + k), share)
        radius += share * proxy.probe_radius[PROBE_START[part] + k]
    return point, radius


@routine
def sunk(s: Record, c: Record) -> float:
    """From 0 for a limb on the skin, to 1 for one that is wholly buried."""
    return fade(c.gap, -s.tuning.sunk, 0.0)


@routine
def landing_point(s: Record, c: Record) -> tuple[Vec, float]:
    """What of the character's limb goes on the place. A buried hand comes out to lie on it."""
    evened = s.tuning.recentring * sunk(s, c) if probes_of(c.effector) == HAND_PROBES else 0.0
    return touch_point(s.target_proxy, s.target, c.effector, c.reading[SHARES:], evened)


@routine
def _path(armature: Record, pose: Record, a: int, b: int, direction: Vec) -> float:
    total = 1e-6
    while a != b:
        if armature.depth[a] < armature.depth[b]:
            a, b = b, a
        bone = sub(vec(pose.at, a), vec(pose.at, armature.parent[a]))
        total += abs(dot(bone, direction)) + 0.3 * length(bone)
        a = armature.parent[a]
    return total


@routine
def path_ratio(s: Record, row: Record, effector: int, direction: Vec) -> float:
    """The bones from a limb to a surface, along a direction: the character's over the source's."""
    copy = s.copy
    if row.kind in (PLANE, SOLID):
        return float(copy.stride)
    if is_partners(s, row):  # no bones lead from one body to another
        return float(s.partner_ratio)
    a, b = CARRIER[effector], CARRIER[row.part]
    return _path(copy.target, copy.pose, a, b, direction) / _path(
        copy.source, copy.performed, a, b, direction
    )


@routine
def laying_flat(turn: Quat, fingers: Vec, normal: Vec) -> Vec:
    """The rotation vector that takes a hand which points into a surface to lie along it.

    One that points straight in bends backwards, onto its palm.
    """
    aim = rotate(turn, fingers)
    inward = min(dot(aim, normal), 0.0)
    lying = along(aim, rotate(turn, UP), -0.5 * inward)
    lying = along(lying, normal, -min(dot(lying, normal), 0.0) if inward < 0.0 else 0.0)
    return to_rotvec(between(aim, unit(lying)))


@routine
def _inflation(s: Record, o: Record, row: Record) -> float:
    return o.inflation[row.part] * unit_of(s, row, PERFORMER) if row.kind == SKIN else 0.0


@routine
def _performed_facing(s: Record, row: Record, c: Record, normal: Vec, gap: float) -> Quat:
    """The performer's hand in the surface's frame, with what is buried of it turned out."""
    slot = CARRIER[c.effector]
    facing = multiply(inverse(quat(row.turn, PERFORMER)), quat(s.copy.performed.turn, slot))
    laid = laying_flat(facing, vec(s.copy.source.direction, slot - 1), normal)
    return multiply(from_rotvec(scale(laid, fade(gap, -0.03, -0.005))), facing)


@routine
def read_contact(s: Record, o: Record, row: Record, surface: int, c: Record, reach: float) -> None:
    """Read the performer's limb against a skin or plane, up to a gap of `reach`; hold that."""
    tuning, relation, count = s.tuning, relation_to(s, c.effector, row), probes_of(c.effector)
    inflation, first = _inflation(s, o, row), PROBE_START[c.effector]
    ranges = (0.0, touch_width(s, 0.0) + inflation, reach + inflation + 0.02)
    gap = probe_gaps(s, o, row, PERFORMER, c, ranges, count) - inflation
    if gap >= reach:
        c.gap = FAR
        return
    # To close a gap, the performer is taken to be that much stouter here.
    near_miss = max(s.near_miss, tuning.guessed_miss * o.is_guessed * (row.part < UPPER_ARM))
    closed = max(gap, 0.0) * closed_share(s, c, gap, near_miss * relation.near_miss)
    inflation, gap = inflation + closed, gap - closed
    c.wanted_gap = inflation  # until `carry_over`

    # The probes that touch are those at the skin: of a buried limb, where it goes in and out.
    least, claim, palm_gap = FAR, 0.0, FAR
    for k in range(count):
        own = s.probe_gap[k] - inflation
        c.reading[SHARES + k] = max(own, -own - 2.0 * s.source_proxy.probe_radius[first + k], 0.0)
        least = min(least, c.reading[SHARES + k])
        claim += fade(own, max(gap, 0.0), max(gap, 0.0) + touch_width(s, gap)) / count
        if count == HAND_PROBES and k >= FINGER_PROBES:
            palm_gap = min(palm_gap, own)
        elif count == HAND_PROBES and k % 3 == 2:
            c.tip_gap[k // 3] = own
    total, side, buried = 0.0, ZERO, fade(gap, -tuning.sunk, 0.0)
    for k in range(count):
        share = max(1.0 - (c.reading[SHARES + k] - least) / touch_width(s, gap), 0.0) ** 2
        c.reading[SHARES + k], total = share, total + share
        side = along(side, vec(s.probe_normal, k), share) if share > 0.0 else side
    for k in range(count):
        c.reading[SHARES + k] /= total
    # The deeper a limb is, the less the nearest skin says about its side.
    side = scale(side, (1.0 - 0.9 * buried * fade(least, 2.0 * tuning.sunk, 0.0)) / total)
    for k in range(3):
        c.reading[SIDE_OF + k] = side[k]
    c.reading[CLAIM] = claim * fade(gap, 0.0, tuning.touch_range) + 0.02 * fade(gap, 0.0, reach)
    c.reading[LAID] = 0.0
    if count == HAND_PROBES and palm_gap < tuning.free_gap:
        back = dot(rotate(_performed_facing(s, row, c, unit(side), gap), UP), unit(side))
        facing = fade(back + 0.7 * buried, 0.8, 0.4)
        c.reading[LAID] = facing * fade(palm_gap, 0.5 * tuning.touching, 2.0 * tuning.touching)
    hold(s, row, surface, c, gap, relation.side_hold)


@routine
def _set_place(s: Record, c: Record) -> tuple[Vec, Vec]:
    """Where on the set a limb touches: the performer's place, and the character's."""
    planes, total, theirs, ours = s.planes, 1e-12, ZERO, ZERO
    for k in range(probes_of(c.effector)):
        i = PROBE_START[c.effector] + k
        if planes.distance[PERFORMER, i] < FAR:
            share, normal = c.reading[SHARES + k] + 1e-6, vec(planes.normal[PERFORMER], i)
            place = along(vec(planes.at[PERFORMER], i), normal, -planes.distance[PERFORMER, i])
            theirs, ours = (
                along(theirs, place, share),
                along(ours, vec(planes.counterpart, i), share),
            )
            total += share
    return scale(theirs, 1.0 / total), scale(ours, 1.0 / total)


@routine
def carry_over(s: Record, o: Record, row: Record, c: Record) -> None:
    """Say in the character's terms what was decided about a contact."""
    tuning, effector, inflation, buried = s.tuning, c.effector, c.wanted_gap, sunk(s, c)
    point, radius = touch_point(s.source_proxy, s.source, effector, c.reading[SHARES:], 0.0)
    point = into(s, row, PERFORMER, point)
    place, normal, goal, their_normal = (point[0], 0.0, point[2]), UP, ZERO, UP
    stoop = NO_TURN
    if row.kind == SOLID:
        place, goal = _set_place(s, c)
        normal = their_normal = unit(side_of(c))
    elif row.kind == SKIN:
        size, their_size = unit_of(s, row, PERFORMER), unit_of(s, row, CHARACTER)
        refresh(o.target_proxy, o.copy.pose, o.target, row.part)
        aim = (unit(side_of(c)), buried, tuning.side_pull * buried, tuning.patch)
        c.anchor, place, normal, goal, their_normal = counterpart(
            o.source, o.target, row.part, scale(point, 1.0 / size), aim
        )
        place, stoop = scale(place, size), stoop_at(o.copy, o.target_proxy, c.anchor)
        goal = scale(sub(goal, column(o.target.xyz, c.anchor)), their_size)

    ratio = path_ratio(s, row, effector, rotate(quat(row.turn, PERFORMER), normal))
    offset = sub(point, place)
    height = max(dot(offset, normal) - radius - inflation, 0.0) * ratio + landing_point(s, c)[1]
    aside = rotate(stoop, along(offset, normal, -dot(offset, normal)))
    goal = along(goal, aside, ratio * (1.0 - buried))
    put(c.goal, 0, along(goal, their_normal, height))
    put(c.normal, 0, their_normal)
    c.wanted_gap = goal_gap(c.gap) * ratio
    if effector >= UPPER_ARM and probes_of(effector) == HAND_PROBES:
        laid, facing = c.reading[LAID], _performed_facing(s, row, c, normal, c.gap)
        flat = scale(to_rotvec(between(rotate(facing, UP), normal)), laid)
        flat, facing = rotate(stoop, flat), multiply(stoop, facing)
        normal = rotate(stoop, normal)
        share = tuning.surface_turn + laid * (1.0 - tuning.surface_turn)
        slope = between(normal, unit(along(normal, sub(their_normal, normal), share)))
        put(c.facing, 0, multiply(slope, multiply(from_rotvec(flat), facing)))
