"""Arms, legs and feet from their points: true lengths, hinges that hinge, and natural twist."""

import math

from jostle._body.positions.landmarks import ANKLE, BALL, HIP, KNEE, SHOULDER, SIDE, TOE_TIP
from jostle._body.positions.rig import (
    X,
    Z,
    across,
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
    UP,
    Quat,
    Record,
    Vec,
    along,
    between,
    cross,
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

# Our own limits, in radians. A bend shows its plane from the first to the second.
_STRAIGHT, _BENT, _NEVER_BACKWARDS = 0.1, 0.45, 0.7
_UNTWIST_S = 0.5
_MOST_ANKLE, _MOST_TOES, _TOE_OUT = 0.7, 0.95, 0.14
_ANKLE_M, _ANKLE_RAD_S = 0.075, 6.0


@routine
def natural_span(rig: Record, upper: int) -> tuple[Vec, float]:
    """From a limb's root to its end, if its bones point as they were seen to, and how straight."""
    first, second = length(vec(rig.offset, upper + 1)), length(vec(rig.offset, upper + 2))
    span = scale(unit(seen(rig, upper, upper + 1)), first)
    span = along(span, unit(seen(rig, upper + 1, upper + 2)), second)
    return span, fade(length(span) / (first + second), 0.97, 0.85)


@routine
def _hinge(rig: Record, limb: int, first: Vec, second: Vec, natural: Vec) -> Vec:
    """The axis of an elbow or a knee. While that is straight it eases back to the natural one."""
    plane = cross(first, second)
    bend = math.atan2(length(plane), dot(first, second))
    twist = rig.twist[limb] if rig.warm else 0.0
    change = angle_about(first, rotate(from_rotvec(scale(first, twist)), natural), plane)
    backwards = fade(abs(change), 2.3, 1.6) * fade(bend, _BENT, _NEVER_BACKWARDS)
    doubt = 1.0 - fade(bend, _BENT, _STRAIGHT) * (1.0 - backwards)
    twist += change * (1.0 - (doubt ** (30.0 * rig.dt_s) if rig.warm else doubt))
    twist -= math.tau * round(twist / math.tau)
    rig.twist[limb] = twist = twist * math.exp(-doubt * rig.dt_s / _UNTWIST_S)
    return rotate(from_rotvec(scale(first, twist)), unit(across(natural, first)))


@routine
def _reach(rig: Record, limb: int, upper: int, rest_hinge: Vec, natural: Vec) -> None:
    """Two bones to the end's point. If nearly straight and not stood on, they keep their bend."""
    rest, root = unit(vec(rig.offset, upper + 1)), vec(rig.at, upper)
    a, b = length(vec(rig.offset, upper + 1)), length(vec(rig.offset, upper + 2))
    first = unit(seen(rig, upper, upper + 1))
    hinge = _hinge(rig, limb, first, unit(seen(rig, upper + 1, upper + 2)), natural)
    span, straight = natural_span(rig, upper)
    to_end = sub(vec(rig.points, upper + 2), root)
    line, far = unit(to_end), length(to_end)
    far += straight * (length(span) - far) * (1.0 if limb < 2 else 1.0 - rig.firm[limb - 2])
    far = min(max(far, abs(a - b) + 0.01), a + b)
    swing = between(unit(span), line)
    first, hinge = rotate(swing, first), rotate(swing, hinge)
    pole = unit(along(across(first, line), cross(line, hinge), 1e-3))
    cosine = min(max((a * a + far * far - b * b) / (2.0 * a * far), -1.0), 1.0)
    first = along(scale(line, cosine), pole, math.sqrt(1.0 - cosine * cosine))
    turn = aligned(rest, rest_hinge, first, hinge)
    put(rig.turn, upper, turn)
    attach(rig, upper + 1)
    put(rig.turn, upper + 1, aimed(turn, rest, along(scale(line, far), first, -a)))
    attach(rig, upper + 2)


@routine
def pose_arm(rig: Record, side: int) -> None:
    """From the collarbone to the wrist's place."""
    upper = SHOULDER + SIDE * side
    chest = attach(rig, upper - 1)
    to_shoulder = sub(vec(rig.points, upper), vec(rig.at, upper - 1))
    put(rig.turn, upper - 1, aimed(chest, vec(rig.offset, upper), to_shoulder))
    attach(rig, upper)
    hinge = (0.0, 2.0 * side - 1.0, 0.0)
    swung = aimed(chest, vec(rig.offset, upper + 1), seen(rig, upper, upper + 1))
    _reach(rig, side, upper, hinge, rotate(swung, hinge))


@routine
def pose_leg(rig: Record, side: int) -> None:
    hip, knee, ankle = HIP + SIDE * side, KNEE + SIDE * side, ANKLE + SIDE * side
    natural = rotate(aimed(attach(rig, hip), vec(rig.offset, knee), seen(rig, hip, knee)), X)
    toe = rig.target[ankle]
    if toe >= 0:  # a straight leg points its knee where it points its foot
        sideways = cross(unit(seen(rig, ankle, knee)), unit(seen(rig, ankle, toe)))
        natural = along(natural, sideways, 3.0 * rig.trust[toe])
    _reach(rig, 2 + side, hip, X, natural)
    turn = _standing_foot(rig, side)
    if toe >= 0:
        shown = aligned(vec(rig.aim, ankle), X, seen(rig, ankle, toe), rotate(turn, X))
        turn = towards(turn, shown, rig.trust[toe])
    else:
        turn = _eased_foot(rig, side, turn)
    put(rig.turn, ankle, turn)
    _pose_toes(rig, side)


@routine
def _standing_foot(rig: Record, side: int) -> Quat:
    """Flat where it is down or still, as far as an ankle bends, and else square to its shin."""
    ankle = ANKLE + SIDE * side
    shin, at = quat(rig.turn, ankle - 1), vec(rig.points, ankle)
    moved = rig.moved[side]
    down = fade(at[1] - rig.floor - _ANKLE_M, 0.03, 0.14)
    down += (1.0 - down) * fade(moved / rig.dt_s, 0.05, 0.4) * fade(rotate(shin, UP)[1], 0.9, 0.7)
    down *= fade(rotate(shin, UP)[1], 0.55, 0.15)
    flat = aligned(UP, Z, UP, cross(rotate(shin, X), UP))
    flat = turned(flat, UP, _TOE_OUT * (1.0 - 2.0 * side))
    tilt = to_rotvec(multiply(flat, inverse(shin)))
    turn = multiply(
        from_rotvec(scale(tilt, down * min(_MOST_ANKLE / (length(tilt) + 1e-9), 1.0))), shin
    )
    if not rig.warm:
        return turn
    # A planted foot does not swivel with the knee, until that has turned far.
    last = quat(rig.turn, ankle)
    strain = fade(length(to_rotvec(multiply(turn, inverse(last)))), 0.8, 0.35)
    freed = moved / 0.01 + rig.dt_s * (60.0 * (1.0 - down) + 10.0 * strain)
    return towards(last, turn, 1.0 - math.exp(-freed)) if rig.target[ankle] < 0 else turn


@routine
def _eased_foot(rig: Record, side: int, turn: Quat) -> Quat:
    """A foot that nothing shows takes its time to land and to leave."""
    shin = quat(rig.turn, KNEE + SIDE * side)
    flex, last = multiply(inverse(shin), turn), quat(rig.flex, side)
    if rig.warm:
        angle = length(to_rotvec(multiply(flex, inverse(last))))
        flex = towards(last, flex, min(_ANKLE_RAD_S * rig.dt_s / (angle + 1e-9), 1.0))
    put(rig.flex, side, flex)
    return multiply(shin, flex)


@routine
def _pose_toes(rig: Record, side: int) -> None:
    ball, tip = BALL + SIDE * side, TOE_TIP + SIDE * side
    turn = attach(rig, ball)
    if rig.has[ball] and rig.has[tip]:
        shown = angle_about(rotate(turn, X), rotate(turn, vec(rig.aim, ball)), seen(rig, ball, tip))
        bend = rig.trust[tip] * min(max(shown, -_MOST_TOES), 0.4)
    else:  # they lie on the floor while the heel rises
        pitch = math.atan2(-rotate(turn, Z)[1], rotate(turn, UP)[1])
        bend = -min(max(pitch, 0.0), _MOST_TOES) * fade(pitch, 1.3, 1.9)
        bend *= fade(rig.at[ball, 1] - rig.floor, 0.04, 0.09) * (rig.has[tip] == 0)
    put(rig.turn, ball, turned(turn, rotate(turn, X), bend))
