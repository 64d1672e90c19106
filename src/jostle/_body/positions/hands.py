"""Hands and fingers from their points. A hand that has none lies on whatever its wrist is at."""

import math

from jostle._body.positions.landmarks import (
    ANKLE,
    DIGITS,
    ELBOW,
    HEAD,
    HIP,
    HIPS,
    KNEE,
    SHOULDER,
    SIDE,
    WRIST,
)
from jostle._body.positions.rig import (
    X,
    Z,
    aimed,
    aligned,
    angle_about,
    attach,
    seen,
    turned,
)
from jostle._core.compiled import routine
from jostle._core.limbs import towards
from jostle._core.vec import (
    NO_TURN,
    UP,
    Quat,
    Record,
    Vec,
    add,
    along,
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
    twist_angle,
    unit,
    vec,
)

# Our own figures. Angles are in radians: a roll turns the thumb inward, and a bend is to the palm.
_EASY_ROLL, _BEARING_ROLL, _LEAST_ROLL, _MOST_ROLL = 0.25, 1.1, -1.5, 1.7
_MOST_BACK, _MOST_BEND = 1.3, 0.8
_SETTLE_S = 0.06
_HAND_M, _FINGERTIP_M, _PALM_M, _SOFT_M = 0.15, 0.17, 0.02, 0.02
_NEAR_M, _FAR_M = 0.08, 0.15
_EASY_CURL, _LAST_JOINT = 0.25, 0.6
_FOREARM_SHARE = 0.5  # of the hand's roll


@routine
def _from_capsule(point: Vec, start: Vec, end: Vec, radius: float) -> tuple[float, Vec]:
    """The gap to it, and the way out of it."""
    axis = sub(end, start)
    share = min(max(dot(sub(point, start), axis) / (dot(axis, axis) + 1e-12), 0.0), 1.0)
    away = sub(point, along(start, axis, share))
    return length(away) - radius, unit(away)


@routine
def _from_part(rig: Record, side: int, part: int, point: Vec) -> tuple[float, Vec]:
    """Likewise for one of eleven rough parts of the body, as the hand on this side meets it."""
    at, own, other = rig.at, SIDE * (part % 2), SIDE * (1 - side)
    if part < 4:  # the trunk is two columns side by side, each bent at the top of the back
        out, chest = 0.05 - 0.1 * (part % 2), quat(rig.turn, rig.chest)
        top = scale(add(vec(at, SHOULDER), vec(at, SHOULDER + SIDE)), 0.5)
        ribs = add(top, rotate(chest, (out, -0.22, 0.02)))
        end = add(vec(at, HIPS), rotate(quat(rig.turn, HIPS), (1.3 * out, 0.0, 0.0)))
        end = end if part < 2 else add(top, rotate(chest, (out, -0.06, 0.015)))
        return _from_capsule(point, ribs, end, 0.1)
    if part < 6:
        return _from_capsule(point, vec(at, HIP + own), vec(at, KNEE + own), 0.07)
    if part < 8:
        return _from_capsule(point, vec(at, KNEE + own), vec(at, ANKLE + own), 0.05)
    if part < 10:
        start = SHOULDER + other + part - 8
        return _from_capsule(point, vec(at, start), vec(at, start + 1), 0.04)
    head = quat(rig.turn, HEAD)
    chin, brow = rotate(head, (0.0, 0.01, 0.03)), rotate(head, (0.0, 0.07, 0.01))
    return _from_capsule(point, add(vec(at, HEAD), chin), add(vec(at, HEAD), brow), 0.08)


@routine
def _nearest(rig: Record, side: int, point: Vec) -> tuple[float, Vec]:
    """The gap to the body or the floor, and the way out, which is short between two of them."""
    total = math.exp(-max(point[1] - rig.floor, -0.2) / _SOFT_M)
    normal, gap = scale(UP, total), total * (point[1] - rig.floor)
    for part in range(11):
        own, away = _from_part(rig, side, part, point)
        weight = math.exp(-min(own, 1.0) / _SOFT_M)
        total, normal, gap = total + weight, along(normal, away, weight), gap + weight * own
    return gap / total, scale(normal, 1.0 / total)


@routine
def _inferred(rig: Record, side: int, forearm: Quat) -> Quat:
    """In line with the forearm, but for a palm that turns to what is near and lies along it."""
    sign, wrist = 1.0 - 2.0 * side, vec(rig.at, WRIST + SIDE * side)
    way, palm = rotate(forearm, (sign, 0.0, 0.0)), rotate(forearm, (0.0, -1.0, 0.0))
    gap, normal = _nearest(rig, side, along(wrist, way, 0.5 * _HAND_M))
    near = fade(gap, _NEAR_M, _FAR_M) * fade(length(normal), 0.7, 0.3)
    normal = unit(normal)
    # Where the forearm points straight at a thing, the hand bears on it, with its fingers ahead.
    into = -dot(way, normal)
    bearing = fade(into, 0.92, 0.75)
    roll = _EASY_ROLL + (_BEARING_ROLL - _EASY_ROLL) * bearing * near
    easy = rotate(from_rotvec(scale(way, sign * roll)), palm)
    more = sign * angle_about(way, easy, along(scale(normal, near * (bearing - 1.0)), easy, 0.25))
    roll = min(max(roll + more * fade(abs(more), 2.0, 2.9), _LEAST_ROLL), _MOST_ROLL)
    facing = -dot(rotate(from_rotvec(scale(way, sign * roll)), palm), normal)
    rise = gap + 0.5 * _HAND_M * into - _PALM_M  # of the wrist
    slope = math.asin(min(max(rise / _HAND_M, 0.0), 1.0))
    bend = slope - math.atan2(into, math.sqrt(max(1.0 - into * into, 0.0)))
    bend = min(max(bend, -_MOST_BACK), _MOST_BEND) * near * max(bearing, fade(facing, 0.3, -0.2))
    if bend > 0.0:  # an arm that only hangs beside the thigh does not reach for it
        bend *= fade(facing, 0.7, 0.3) * fade(_hanging(rig, side), 0.85, 0.95)
    share = 1.0 - math.exp(-rig.dt_s / _SETTLE_S) if rig.warm else 1.0
    rig.wrist[side, 0] += share * (roll - rig.wrist[side, 0])
    rig.wrist[side, 1] += share * (bend - rig.wrist[side, 1])
    turn = multiply(forearm, from_rotvec(scale(X, rig.wrist[side, 0])))
    return multiply(turn, from_rotvec(scale(Z, -sign * rig.wrist[side, 1])))


@routine
def _hanging(rig: Record, side: int) -> float:
    return -unit(sub(vec(rig.at, WRIST + SIDE * side), vec(rig.at, ELBOW + SIDE * side)))[1]


@routine
def pose_hands(rig: Record) -> None:
    """They need the rest of the body posed."""
    inferred = (1.0 - _turn_hand(rig, 0), 1.0 - _turn_hand(rig, 1))
    moves = (_to_other_hand(rig, 0), _to_other_hand(rig, 1))
    for side in range(2):
        wrist, out = WRIST + SIDE * side, (1.0 - 2.0 * side, 0.0, 0.0)
        turn, forearm = quat(rig.turn, wrist), quat(rig.turn, wrist - 1)
        way = along(rotate(turn, out), moves[side], inferred[side] / _FINGERTIP_M)
        turn = aimed(turn, out, way)
        put(rig.turn, wrist, turn)
        roll = twist_angle(multiply(inverse(forearm), turn), X)
        roll *= _FOREARM_SHARE * fade(abs(roll), 2.0, math.pi)
        put(rig.turn, wrist - 1, turned(forearm, rotate(forearm, X), roll))
        for digit in range(5):
            _pose_finger(rig, side, DIGITS + SIDE * side + 4 * digit, digit > 0)


@routine
def _fingertip(rig: Record, side: int) -> Vec:
    wrist, reach = WRIST + SIDE * side, _FINGERTIP_M * (1.0 - 2.0 * side)
    return along(vec(rig.at, wrist), rotate(quat(rig.turn, wrist), X), reach)


@routine
def _to_other_hand(rig: Record, side: int) -> Vec:
    """Hands that all but meet are taken to meet: this one's fingers go half of the way."""
    other = vec(rig.at, WRIST + SIDE * (1 - side))
    gap, away = _from_capsule(_fingertip(rig, side), other, _fingertip(rig, 1 - side), _PALM_M)
    return scale(away, -0.5 * max(gap, 0.0) * fade(gap, _NEAR_M, _FAR_M))


@routine
def _turn_hand(rig: Record, side: int) -> float:
    """As its points show, or else as inferred. It returns how far they show where it points."""
    wrist, out = WRIST + SIDE * side, (1.0 - 2.0 * side, 0.0, 0.0)
    forearm = quat(rig.turn, wrist - 1)
    first, second = rig.knuckles[side, 0], rig.knuckles[side, 1]
    thumb_side, little_side = rig.across[side, 0], rig.across[side, 1]
    rolled = min(rig.trust[thumb_side], rig.trust[little_side]) if thumb_side >= 0 else 0.0
    pointed = min(rig.trust[first], rig.trust[second]) if first >= 0 else 0.0
    turn = forearm if min(rolled, pointed) >= 1.0 else _inferred(rig, side, forearm)
    if pointed > 0.0:
        way = add(seen(rig, wrist, first), seen(rig, wrist, second))
        shown = aimed(turn, out, way)
        if rolled > 0.0:
            shown = towards(shown, aligned(out, Z, way, seen(rig, little_side, thumb_side)), rolled)
        turn = towards(turn, shown, pointed)
    put(rig.turn, wrist, turn)
    return pointed


@routine
def _pose_finger(rig: Record, side: int, first: int, curls: bool) -> None:
    bend = NO_TURN
    for mark in range(first, first + 3):
        if rig.joint[mark] < 0:
            return
        above, target = attach(rig, mark), rig.target[mark]
        if target >= 0:
            easy = from_rotvec(scale(Z, (2.0 * side - 1.0) * _EASY_CURL * curls))
            way = rotate(inverse(above), seen(rig, mark, target))
            shown = _bend(vec(rig.aim, mark), way, curls and mark > first)
            bend = towards(easy, shown, min(rig.trust[mark], rig.trust[target]))
        else:  # one tendon bends the last two joints
            bend = from_rotvec(scale(to_rotvec(bend), _LAST_JOINT))
        put(rig.turn, mark, multiply(above, bend))


@routine
def _bend(rest: Vec, way: Vec, is_hinge: bool) -> Quat:
    """A finger joint's turn. Its outer joints bend one way only, whatever noise says."""
    if not is_hinge:
        return aimed(NO_TURN, rest, way)
    axis = scale(Z, -rest[0])
    curl = angle_about(axis, rest, way)
    return from_rotvec(scale(axis, min(max(curl, -0.3), 2.0) * fade(curl, -1.0, -2.0)))
