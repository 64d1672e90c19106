"""An arm to its wrist and a leg to its ankle, on any body's slots. Only world turns are set."""

import math

from jostle._body import armature as slots
from jostle._core.compiled import routine
from jostle._core.vec import (
    UP,
    Quat,
    Record,
    Vec,
    add,
    along,
    between,
    cross,
    dot,
    fade,
    from_rotvec,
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
from jostle._motion.actor.figure import lesser, softly
from jostle._motion.actor.posing import limb_turn

_STRETCHED, _MOST_SHRUG = 0.985, 0.4
_LEAST_EASE = 0.2
_KNEE = 0.06  # its radius, in legs


@routine
def _bend(b: Record, pose: Record, slot: int, line: Vec, pole: Vec, hinge: Vec) -> None:
    turn, folded = limb_turn(b, slot, line, pole, hinge)
    put(pose.turn, slot, turn)
    put(pose.turn, slot + 1, multiply(turn, from_rotvec(scale(hinge, folded))))


@routine
def unwrung(pole: Vec, line: Vec, chest: Quat, side: int) -> Vec:
    """An elbow's way, kept within a right angle of the easiest for an arm along a unit line."""
    sign = 1.0 - 2.0 * side
    middle, easy = rotate(chest, (0.6 * sign, 0.0, 0.8)), (0.56 * sign, -0.71, -0.42)
    easy = rotate(between(middle, line), rotate(chest, easy))
    lacking = -lesser(dot(pole, easy) - _LEAST_EASE, 0.0, _LEAST_EASE)
    # No way is easiest for an arm that points back through the body.
    return along(pole, easy, lacking * fade(dot(line, middle), -0.4, -0.8))


@routine
def reach_arm(b: Record, armature: Record, pose: Record, side: int, wrist: Vec, pole: Vec) -> None:
    """The collarbone helps an arm that falls short."""
    collar, upper = slots.COLLAR + slots.LIMB * side, slots.UPPER_ARM + slots.LIMB * side
    shoulder = vec(pose.at, upper)
    if armature.real[collar]:
        line, bone = sub(wrist, shoulder), sub(shoulder, vec(pose.at, collar))
        short = -lesser(_STRETCHED * b.arm - length(line), 0.0, 0.03 * b.arm)
        axis = cross(bone, unit(line))
        angle = short * length(axis) / (dot(axis, axis) + 0.1 * dot(bone, bone) + 1e-9)
        most = _MOST_SHRUG * (0.4 + 0.6 * fade(unit(line)[1], -0.3, -0.9))  # it drops little
        shrug = from_rotvec(scale(unit(axis), softly(angle, most)))
        put(pose.turn, collar, multiply(shrug, quat(pose.turn, collar)))
        shoulder = add(vec(pose.at, collar), rotate(shrug, bone))
    line = sub(wrist, shoulder)
    span = lesser(length(line), 0.998 * b.arm, 0.025 * b.arm)  # or the elbow would snap straight
    _bend(b, pose, upper, scale(unit(line), span), pole, (0.0, 2.0 * side - 1.0, 0.0))


@routine
def reach_leg(
    b: Record, pose: Record, side: int, ankle: Vec, ahead: Vec, foot: Quat, toe_bend: float
) -> None:
    """An ankle that is out of reach rises straight up, so that it never slides."""
    thigh = slots.THIGH + slots.LIMB * side
    hip, leg = (
        vec(pose.at, thigh),
        length(vec(b.offset, thigh + 1)) + length(vec(b.offset, thigh + 2)),
    )
    x, y, z = sub(ankle, hip)
    line = (x, max(y, -math.sqrt(max((0.998 * leg) ** 2 - x * x - z * z, 0.0))), z)
    # A knee that is drawn up points up as well as ahead, and one at the floor swings out.
    pole, way = along(ahead, UP, 2.0 * dot(line, ahead) / leg), unit(line)
    outward = scale(cross(UP, ahead), 1.0 - 2.0 * side)
    bulge = 0.5 * math.sqrt(max(leg * leg - dot(line, line), 0.0))
    for _ in range(4):
        pole = unit(along(pole, way, -dot(pole, way)))
        sunk = max(_KNEE - (hip[1] + 0.5 * line[1] + bulge * pole[1]) / leg, 0.0)
        pole = along(pole, along(outward, UP, 0.5), 4.0 * sunk)
    _bend(b, pose, thigh, line, pole, (1.0, 0.0, 0.0))
    put(pose.turn, thigh + 2, foot)
    put(pose.turn, thigh + 3, multiply(foot, from_rotvec((-toe_bend, 0.0, 0.0))))
