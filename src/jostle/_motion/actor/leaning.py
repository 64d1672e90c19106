"""A hand put on something that bears it, such as a thigh or the floor, as the angles of an arm."""

import math

from jostle._body import armature as slots
from jostle._body.hand_shapes import FLAT
from jostle._core.compiled import routine
from jostle._core.vec import (
    Quat,
    Record,
    Vec,
    add,
    along,
    between,
    from_rotvec,
    inverse,
    length,
    multiply,
    quat,
    rotate,
    scale,
    sub,
    twist_angle,
    unit,
    vec,
)
from jostle._motion.actor.figure import clamp, lesser
from jostle._motion.actor.posing import pose_arm, reach
from jostle._motion.posture import ANGLES, ARM, posture

SHRUG, HUNCH, _SWING, _SPREAD, _TWIST, _ELBOW, _PRONATE, _FLEX, _DEVIATE = map(
    ANGLES.index,
    ("shrug", "hunch", "swing", "spread", "twist", "elbow", "pronate", "flex", "deviate"),
)
_FLAT, _FINGERS = tuple(posture(**FLAT).tolist()), ARM.stop
_LONGEST_M = 0.525


@routine
def shoulder_of(f: Record, side: int) -> Vec:
    """For the collar that its angles ask for."""
    pose_arm(f, side)
    return vec(f.at, f.joint[slots.UPPER_ARM + slots.LIMB * side])


@routine
def elbow_way(chest: Quat, side: int, line: Vec) -> Vec:
    """Where the elbow points with the wrist along a unit line: back, down and a little out.

    It is carried there from the middle of the arm's range, so it flips nowhere within reach.
    """
    sign = 1.0 - 2.0 * side
    middle, pole = (0.6 * sign, -0.64, 0.48), (0.2 * sign, -0.46, -0.86)
    return rotate(between(rotate(chest, middle), line), rotate(chest, pole))


@routine
def palm_down(side: int, yaw: float) -> Quat:
    """A hand that lies flat, with its fingers so far to the left of +Z."""
    return from_rotvec((0.0, yaw - (1.0 - 2.0 * side) * 0.5 * math.pi, 0.0))


@routine
def within_reach(shoulder: Vec, wrist: Vec) -> Vec:
    """A bearing arm is never quite straight."""
    line = sub(wrist, shoulder)
    return along(shoulder, unit(line), lesser(length(line), _LONGEST_M, 0.02))


@routine
def _as_left(turn: Quat, side: int) -> Quat:
    sign = 1.0 - 2.0 * side
    return (turn[0], sign * turn[1], sign * turn[2], turn[3])


@routine
def lean_on(f: Record, side: int, wrist: Vec, pole: Vec, hand: Quat, flat: float) -> None:
    """Set an arm's angles, after `shoulder_of`. `flat` is how far the hand takes that turn."""
    a, upper = f.arms[side], slots.UPPER_ARM + slots.LIMB * side
    reach(f, upper, wrist, pole, (0.0, 2.0 * side - 1.0, 0.0))
    turn = _as_left(quat(f.local, f.joint[upper]), side)
    x, y, z = rotate(turn, (1.0, 0.0, 0.0))
    swing, out = math.atan2(z, -y), -math.acos(clamp(x, -1.0, 1.0))
    aimed = multiply(from_rotvec((-swing, 0.0, 0.0)), from_rotvec((0.0, 0.0, out)))
    a[_SWING], a[_SPREAD] = math.degrees(swing), math.degrees(out) + a[SHRUG] + 90.0
    a[_TWIST] = math.degrees(twist_angle(multiply(inverse(aimed), turn), (1.0, 0.0, 0.0)))
    elbow = _as_left(quat(f.local, f.joint[upper + 1]), side)
    a[_ELBOW] = -math.degrees(twist_angle(elbow, (0.0, 1.0, 0.0)))

    # The wrist's hinge lies across both forearm and palm, which leaves the fingers free to turn.
    turn = _as_left(multiply(inverse(quat(f.turn, f.joint[upper + 1])), hand), side)
    back, fingers = rotate(turn, (0.0, 1.0, 0.0)), rotate(turn, (1.0, 0.0, 0.0))
    roll = add(scale(back, 1.0 + back[0] * back[0]), scale(fingers, -back[0] * back[0] * back[0]))
    pronate = clamp(math.atan2(roll[2], roll[1]), -1.7, 1.9)
    turn = multiply(from_rotvec((-pronate, 0.0, 0.0)), turn)
    back = rotate(turn, (0.0, 1.0, 0.0))
    flex = clamp(math.atan2(back[0], back[1]), -1.55, 0.9)
    fingers = rotate(multiply(from_rotvec((0.0, 0.0, flex)), turn), (1.0, 0.0, 0.0))
    deviate = 0.6 * math.tanh(math.atan2(fingers[2], fingers[0]) / 0.6)
    for k, angle in ((_PRONATE, pronate), (_FLEX, flex), (_DEVIATE, deviate)):
        a[k] += flat * (math.degrees(angle) - a[k])
    for k in range(_FINGERS, len(_FLAT)):
        a[k] += flat * (_FLAT[k] - a[k])
