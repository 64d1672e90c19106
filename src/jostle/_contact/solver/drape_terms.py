"""Free fingers that curve over what is under them, joint by joint.

Every joint of a finger is drawn to the surface with a small, bounded force. Drawing the tip alone
would make a claw. The joints bend together as tendons make them, and neighbours keep each other
company.
"""

from jostle._body.proxy.layout import CARRIER, FINGER_PROBES, HAND, PROBE_START, SIDE
from jostle._body.proxy.surface import to_part
from jostle._contact.solver.clasp import palm_distance
from jostle._contact.solver.dofs import HAND_DOFS, THUMB_DOFS, WIDTH, WORLD
from jostle._contact.solver.hands import DRAPED
from jostle._contact.solver.least_squares import huber, pull
from jostle._contact.solver.surfaces import FAR
from jostle._core.compiled import routine
from jostle._core.vec import (
    UP,
    Record,
    Vec,
    along,
    dot,
    fade,
    put,
    quat,
    rotate,
    scale,
    sub,
    vec,
)

_KNUCKLE, _SPREAD, _MIDDLE, _LAST = range(4)


@routine
def drape_reach(s: Record, side: int) -> float:
    """How far from a finger a surface may be to draw it; 0 for a hand that does not drape."""
    drapes = s.hands[side].is_free and s.hands[side].drape > 0.01
    return float(s.tuning.drape_reach * s.target_proxy.hand_length) if drapes else 0.0


@routine
def note_surface(s: Record, side: int, probe: int, gap: float, normal: Vec) -> None:
    """Offer a finger probe a surface to lie on. Two that are about as near share it."""
    hand = s.hands[side]
    share = fade(gap - hand.gap[probe], -s.tuning.nearest_band, s.tuning.nearest_band)
    if share > 0.0:
        known = vec(hand.normal, probe)
        put(hand.normal, probe, along(known, sub(normal, known), share))
        hand.gap[probe] = min(hand.gap[probe], gap)


@routine
def note_palm(s: Record, side: int, o: Record, part: int, size: float) -> None:
    """Offer a hand's fingers another's palm to lie on. `size` is that body's height in ours."""
    first, reach = PROBE_START[HAND + SIDE * side], drape_reach(s, side)
    for k in range(FINGER_PROBES if reach > 0.0 else 0):
        at = to_part(o.copy.pose, part, scale(vec(s.target.probe, first + k), 1.0 / size))
        gap, normal = palm_distance(o.target_proxy, part, at)
        normal = rotate(quat(o.copy.pose.turn, CARRIER[part]), normal)
        note_surface(s, side, k, size * gap - s.target_proxy.probe_radius[first + k], normal)


@routine
def _angle(s: Record, i: int) -> float:
    """Of one of this stage's DoFs: the copied angle with the correction."""
    return float(s.joints.value[WIDTH + i] + s.joints.copied_angle[WIDTH + i])


@routine
def _couple(s: Record, i: int, j: int, ratio: float, lead: float, weight: float) -> None:
    """Add a goal: the angle of DoF i is `ratio` times that of j, and `lead` more."""
    system = s.system
    if min(s.joints.slot[WIDTH + i], s.joints.slot[WIDTH + j]) >= 0:
        error = _angle(s, i) - ratio * _angle(s, j) - lead
        system.gradient[i] += weight * error
        system.gradient[j] -= weight * ratio * error
        system.matrix[i, i] += weight
        system.matrix[j, j] += weight * ratio**2
        system.matrix[min(i, j), max(i, j)] -= weight * ratio


@routine
def _shape_terms(s: Record, side: int) -> None:
    hand, tuning, first = s.hands[side], s.tuning, HAND_DOFS * side
    gripping = hand.meeting**2 * (1.0 - s.direction[0].shaping[side])
    firmness = hand.drape + gripping * tuning.clasp_gain
    for k in range(HAND_DOFS):
        i, draped = first + k, hand.shapes[DRAPED, k]
        wanted = draped + hand.meeting * (hand.grip[k] - draped)
        weight = firmness * tuning.shape_weight * s.joints.posture_weight[WIDTH + i]
        if k >= THUMB_DOFS and (k - THUMB_DOFS) % 4 == _SPREAD:
            weight *= tuning.spread_gain
        if s.joints.slot[WIDTH + i] >= 0:
            s.system.gradient[i] += weight * (_angle(s, i) - wanted)
            s.system.matrix[i, i] += weight
    tendon, company = hand.drape * tuning.tendon_weight, hand.drape * tuning.neighbour_weight
    _couple(s, first + THUMB_DOFS - 1, first + THUMB_DOFS - 2, 1.0, 0.0, 0.5 * tendon)
    for i in range(first + THUMB_DOFS, first + HAND_DOFS, 4):
        _couple(s, i + _LAST, i + _MIDDLE, tuning.last_per_middle, 0.0, tendon)
        _couple(s, i + _MIDDLE, i + _KNUCKLE, 1.0, 0.1, hand.drape * tuning.arch_weight)
        if i > first + THUMB_DOFS:
            _couple(s, i + _KNUCKLE, i + _KNUCKLE - 4, 1.0, 0.0, company)
            _couple(s, i + _MIDDLE, i + _MIDDLE - 4, 1.0, 0.0, company)
        # Knuckles of a hand at rest do not bend backwards.
        d = WIDTH + i + _KNUCKLE
        least = -tuning.most_extension - s.joints.copied_angle[d]
        s.joints.low[d] = max(s.joints.low[d], min(least, 0.0) - (1.0 - hand.drape))


@routine
def drape_terms(s: Record) -> None:
    """Add the rows of the free fingers, for the surfaces that were offered since the last time."""
    tuning, proxy = s.tuning, s.target_proxy
    for side in range(2):
        hand, reach = s.hands[side], drape_reach(s, side)
        if reach > 0.0 or hand.meeting > 0.0:
            _shape_terms(s, side)
        for k in range(FINGER_PROBES):
            gap, i = hand.gap[k], PROBE_START[HAND + SIDE * side] + k
            hand.gap[k] = FAR
            if gap < reach:
                slot, normal = proxy.probe_slot[i], vec(hand.normal, k)
                # Only what is under a finger draws it, not what is beside it or on its nail.
                under = dot(normal, rotate(quat(s.copy.pose.turn, slot), UP))
                share = fade(under, tuning.under_finger, -tuning.under_finger * (k < 3))
                share *= hand.drape * (1.0 - hand.meeting) * fade(gap, 0.5 * reach, reach)
                weight = share * (tuning.thumb_drape_weight if k < 3 else tuning.drape_weight)
                weight *= huber(gap, tuning.drape_delta)
                pull(s, slot, vec(s.target.probe, i), WORLD, normal, gap, weight)
