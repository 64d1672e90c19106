"""Egocentric coordinates: where the performer's limbs are, relative to its own skin.

After Molla, Galvan Debarba and Boulic. A limb near a surface is described by a place on that
surface and an offset from it. The place carries over by the shared grid, and the offset scales
with the bones between the two, so at contact it is zero on any body.
"""

import numpy as np

from jostle._body.proxy.layout import (
    CARRIER,
    FINGER_PROBES,
    HAND_PROBES,
    HEAD,
    NECK,
    PARTS,
    PROBE_START,
    TORSO,
    UPPER_ARM,
)
from jostle._body.proxy.surface import counterpart, refresh, to_part
from jostle._contact.solver.distance_queries import PERFORMER, probe_gaps
from jostle._contact.solver.least_squares import WORLD
from jostle._contact.solver.relations import (
    BY_HAND,
    CONTACT_WEIGHT,
    EFFECTOR,
    EFFECTOR_SIDE,
    FIRST_ARM_RELATION,
    IN_OUTLINE,
    NEAR_MISS_SHARE,
    RANGE,
    SURFACE_PART,
)
from jostle._contact.solver.state import FAR
from jostle._core.compiled import routine
from jostle._core.vec import (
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

TOUCHING = 0.012
PIN_REACH = 0.7
"""A pin closes a gap up to this much wider than those that the solver heeds by itself."""
_PATCH = 0.025  # how much of a surface around the nearest point stands for the place
# A wholly buried hand went in at its wrist. Each probe's weight: fingers, then heel to knuckles.
_NEAR_WRIST = np.repeat([0.02, 1.0, 0.3, 0.1], [FINGER_PROBES, 3, 3, 3])
_FACE_FIRST = 0.7
_HYSTERESIS_S = 0.1
IMPORTANCE_RANGE = 0.05  # a surface this much further off than the nearest says little about place


@routine
def touch_width(gap: float) -> float:
    """How much further off than a limb's nearest probe another may be, and still take part."""
    return 0.015 + 0.3 * max(gap, 0.0)


@routine
def goal_gap(gap: float) -> float:
    """The gap to aim for. A buried limb touches, and a hair's breadth is narrowed."""
    return max(gap, 0.0) * (1.0 - 0.6 * fade(gap, 0.01, 0.03))


@routine
def snap_near_miss(
    s: Record, gap: float, hysteresis: float, near_miss: float
) -> tuple[float, float]:
    """The share of a gap that is put down to the tracker, and the next value of its hysteresis.

    Once a touch is made it takes a wider gap to break it, so that noise cannot make it flicker.
    """
    if near_miss <= 0.0:
        return 0.0, 0.0
    hysteresis = hysteresis if s.warm else 0.0
    share = fade(gap, near_miss * (1.0 + hysteresis), near_miss * (2.5 + hysteresis))
    made = fade(gap * (1.0 - share), 0.0, TOUCHING)
    return share, hysteresis + (made - hysteresis) * min(s.dt_s / _HYSTERESIS_S, 1.0)


@routine
def probes_of(part: int) -> int:
    return int(PROBE_START[part + 1] - PROBE_START[part])


@routine
def touch_point(proxy: Record, surface: Record, part: int, shares: Record) -> tuple[Vec, float]:
    """The mean place and radius of a part's probes, by their shares in a touch."""
    point, radius = ZERO, 0.0
    for k in range(probes_of(part)):
        point = along(point, vec(surface.probe, PROBE_START[part] + k), shares[k])
        radius += shares[k] * proxy.probe_radius[PROBE_START[part] + k]
    return point, radius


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
def is_partner(o: Record) -> bool:
    return bool(o.partner.ratio > 0.0)


@routine
def movable_slot(o: Record, slot: int) -> int:
    """What a row holds on to: our solve cannot move a partner's slots."""
    return WORLD if is_partner(o) else slot


@routine
def path_ratio(o: Record, a: int, b: int, direction: Vec) -> float:
    """The bones between two slots, projected on a direction: the character's over the source's."""
    copy = o.copy
    if is_partner(o):  # no bones lead from one body to another
        return float(o.partner.ratio)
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
def _emphasis(s: Record, o: Record, r: int) -> float:
    if r < FIRST_ARM_RELATION:
        return 1.0
    side = EFFECTOR_SIDE[r]
    emphasis: float = o.emphasis[side, SURFACE_PART[r]]
    if emphasis > 1.0 and BY_HAND[r]:
        return emphasis
    # The near misses around a touch would bring it about anyway, so they are weakened with it.
    touching = fade(s.ego.gap[r], 0.0, TOUCHING) if SURFACE_PART[r] < UPPER_ARM else 0.0
    return min(emphasis, 1.0, max(o.least_emphasis[side], touching))


@routine
def measure_relations(s: Record, o: Record, first: int, last: int) -> None:
    """Fill `s.ego` for the relations from `first` up to `last`."""
    for side in range(2):
        o.least_emphasis[side] = 1.0
        for part in range(PARTS):
            o.least_emphasis[side] = min(o.least_emphasis[side], o.emphasis[side, part])
    for r in range(first, last):
        if CONTACT_WEIGHT[r] > 0.0 and (s.whole_hands or (IN_OUTLINE[r] and BY_HAND[r])):
            _measure_relation(s, o, r)
            s.ego.emphasis[r] = _emphasis(s, o, r)
            if BY_HAND[r]:
                o.gaps[EFFECTOR_SIDE[r], SURFACE_PART[r], 0] = s.ego.gap[r]
        s.queries.probes[r] = 0


@routine
def weigh_importance(s: Record, first: int, last: int) -> None:
    """Weigh each effector's surfaces against its nearest, once all of them are measured."""
    ego = s.ego
    for r in range(first, last):
        least = face = FAR
        if ego.gap[r] < FAR:
            for other in range(first, last):
                if EFFECTOR[other] == EFFECTOR[r] and ego.emphasis[other] > 0.5:
                    least = min(least, ego.gap[other])
                    face = ego.gap[other] if SURFACE_PART[other] == HEAD else face
            if BY_HAND[r]:
                least = min(least, s.hands.gap, s.partner_gap[EFFECTOR_SIDE[r]])
        ego.importance[r] = fade(max(ego.gap[r], 0.0) - max(least, 0.0), 0.0, IMPORTANCE_RANGE)
        # A hand at the face often brushes the neck and chest, but viewers read the face.
        if BY_HAND[r] and SURFACE_PART[r] in (TORSO, NECK):
            ego.importance[r] *= 1.0 - _FACE_FIRST * fade(face, 0.0, 0.03)


@routine
def _measure_relation(s: Record, o: Record, r: int) -> None:
    ego, performed = s.ego, o.copy.performed
    effector, part, count = EFFECTOR[r], SURFACE_PART[r], probes_of(EFFECTOR[r])
    pin, inflation = max(_emphasis(s, o, r) - 1.0, 0.0), o.inflation[part]
    reach = s.tuning.height_range * RANGE[r] + pin * PIN_REACH
    s.queries.probes[r] = 0
    was_near = s.warm and ego.gap[r] < FAR
    ranges = (0.0, touch_width(0.0) + inflation, reach + inflation + 0.02)
    gap = probe_gaps(s, o, PERFORMER, r, ranges, count) - inflation
    if gap >= reach:
        ego.gap[r], ego.hysteresis[r] = FAR, 0.0
        return
    share, ego.hysteresis[r] = snap_near_miss(
        s, gap, ego.hysteresis[r], s.near_miss * NEAR_MISS_SHARE[r]
    )
    pin = max(pin, share)
    # A pin makes the performer that much stouter here, so that a near miss is a touch.
    inflation, gap = inflation + pin * max(gap, 0.0), gap - pin * max(gap, 0.0)
    ego.gap[r] = gap

    # A buried limb touches the side that it came in by, whatever of it comes out on the far side.
    entry, buried = vec(ego.entry, r), fade(gap, -0.01, 0.0) if was_near else 0.0
    total, direction = 0.0, ZERO
    for k in range(count):
        behind = max(s.probe_gap[k] - inflation, 0.0) - max(gap, 0.0)
        share = max(1.0 - behind / touch_width(gap), 0.0) ** 2
        if share > 0.0:
            share *= 1.0 - 0.99 * buried * fade(dot(vec(s.probe_normal, k), entry), -0.1, 0.6)
            if count == HAND_PROBES:
                share *= 1.0 - fade(gap, -0.04, -0.015) * (1.0 - _NEAR_WRIST[k])
            total, direction = total + share, along(direction, vec(s.probe_normal, k), share)
        ego.share[r, k] = share
        if k % 3 == 2 and k < FINGER_PROBES:
            ego.tip_gap[r, k // 3] = s.probe_gap[k] - inflation
    for k in range(count):
        ego.share[r, k] /= total
    point, radius = touch_point(s.source_proxy, s.source, effector, ego.share[r])
    point = to_part(performed, part, point)
    seen_from = along(point, entry if was_near else unit(direction), max(-gap, 0.0))
    refresh(o.target_proxy, o.copy.pose, o.target, part)
    place, normal, their_place, their_normal = counterpart(
        o.source, o.target, part, seen_from, _PATCH
    )
    put(ego.entry, r, normal)

    turn = quat(performed.turn, CARRIER[part])
    ratio = path_ratio(o, CARRIER[effector], CARRIER[part], rotate(turn, normal))
    offset = sub(point, place)
    height = max(dot(offset, normal) - radius - inflation, 0.0) * ratio
    height += touch_point(s.target_proxy, s.target, effector, ego.share[r])[1]
    goal = along(their_place, along(offset, normal, -dot(offset, normal)), ratio)
    put(ego.goal, r, along(goal, their_normal, height))
    put(ego.normal, r, their_normal)
    ego.wanted_gap[r] = goal_gap(gap) * ratio
    slope = between(normal, unit(along(normal, sub(their_normal, normal), s.tuning.surface_turn)))
    facing = multiply(inverse(turn), quat(s.copy.performed.turn, CARRIER[effector]))
    if BY_HAND[r]:
        laid = laying_flat(facing, vec(s.copy.source.direction, CARRIER[effector] - 1), normal)
        facing = multiply(from_rotvec(scale(laid, fade(gap, -0.03, -0.005))), facing)
    put(ego.facing, r, multiply(slope, facing))
