"""Between the figure's pose and the values of `fall_keys`, in a frame at a place and a heading."""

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
    inverse,
    length,
    multiply,
    put,
    quat,
    rotate,
    scale,
    sub,
    twist_angle,
    unit,
    vec,
)
from jostle._motion.actor import fall_keys as keys
from jostle._motion.actor.figure import CHEST_BEND, HEAD_BEND, WAIST_BEND, clamp, lesser
from jostle._motion.actor.leaning import (
    HUNCH,
    SHRUG,
    elbow_way,
    lean_on,
    palm_down,
    shoulder_of,
    within_reach,
)
from jostle._motion.actor.posing import pose_arm, pose_leg, pose_spine, set_pelvis
from jostle._motion.actor.stepping import leftward
from jostle._motion.feet import MOST_TOE_BEND_DEG
from jostle._motion.posture import AT_EASE

_AT_EASE = tuple(AT_EASE.tolist())
# The figure's flesh, as spheres: their middles from the ankle, and their radii.
_HEEL, _BALL, _TOES = (0.0, -0.045, -0.03), (0.0, -0.053, 0.135), 0.06
_HEEL_M, _BALL_M, _INSTEP_M, _HALF_FOOT_M = 0.03, 0.022, 0.048, 0.022
_KNEE_M, _ELBOW_M, _SEAT_M = 0.056, 0.042, 0.095
_LEG_BONE_M, _ARM_BONE_M = 0.4225, 0.27


@routine
def _three(v: Record, at: int) -> Vec:
    return (v[at] + 0.0, v[at + 1] + 0.0, v[at + 2] + 0.0)


@routine
def _set(v: Record, at: int, value: Vec) -> None:
    v[at], v[at + 1], v[at + 2] = value


@routine
def _about(axis: Vec, degrees: float) -> Quat:
    return from_rotvec(scale(axis, math.radians(degrees)))


@routine
def _toe_bend(pitch_deg: float) -> float:
    return lesser(max(pitch_deg, 0.0), MOST_TOE_BEND_DEG, 15.0) * fade(pitch_deg, 90.0, 140.0)


@routine
def _foot(pitch: float, yaw: float, tilt: float) -> tuple[Quat, Vec]:
    """Its turn, and its ankle from its place. It rolls on its ball or its heel."""
    aim, rolled = _about(UP, yaw), _about((1.0, 0.0, 0.0), pitch)
    turn = multiply(_about((1.0, 0.0, 0.0), tilt), multiply(aim, rolled))
    pivot = _BALL if pitch > 0.0 else _HEEL
    x, _, z = rotate(aim, sub(pivot, rotate(rolled, pivot)))
    tip = along(_BALL, rotate(_about((1.0, 0.0, 0.0), -_toe_bend(pitch)), (0.0, 0.0, 1.0)), _TOES)
    edge = _HALF_FOOT_M * rotate(turn, (1.0, 0.0, 0.0))[1] ** 2
    y = max(_HEEL_M - rotate(turn, _HEEL)[1], _BALL_M + edge - rotate(turn, _BALL)[1])
    y = max(y, _BALL_M + edge - rotate(turn, tip)[1])
    return turn, (x, -lesser(-y, -_INSTEP_M, 0.015), z)


@routine
def _knee_way(hips: Quat, line: Vec) -> Vec:
    return rotate(between(rotate(hips, (0.0, -0.8, 0.6)), line), rotate(hips, (0.0, 0.6, 0.8)))


@routine
def _off_floor(root: Vec, end: Vec, pole: Vec, bone_m: float, flesh_m: float) -> Vec:
    """The pole, swivelled just so far that a knee or an elbow stays on the floor."""
    line, half = unit(sub(end, root)), 0.5 * length(sub(end, root))
    down = along((0.0, -1.0, 0.0), line, line[1])
    drop = length(down) * math.sqrt(max(bone_m * bone_m - half * half, 1e-4))
    short = flesh_m - 0.5 * (root[1] + end[1]) + drop
    if short < -0.02 or drop < 1e-3:
        return pole
    down = unit(down)
    angle = math.atan2(dot(cross(down, pole), line), dot(down, pole))
    least = math.acos(max(1.0 + lesser(-short, 0.0, 0.02) / drop, 0.0))
    more = -lesser(abs(angle) - least, 0.0, 0.5 * least + 1e-6) * math.tanh(angle / 0.08)
    return rotate(from_rotvec(scale(line, more)), pole)


@routine
def _swivel(f: Record, slot: int, line: Vec, pole: Vec, hinge: Vec) -> float:
    """Degrees about a limb's line, from a pole to the way that its middle joint bends."""
    bends = cross(line, rotate(quat(f.turn, f.joint[slot]), hinge))
    return math.degrees(math.atan2(dot(cross(pole, bends), line), dot(pole, bends)))


@routine
def read_pose(f: Record, place: complex, heading: float, v: Record) -> None:
    """Of a body that is more upright than on its side. Palms and drag are left as they are."""
    undo, origin = from_rotvec((0.0, -heading, 0.0)), (place.imag, 0.0, place.real)
    sockets = add(vec(f.at, f.joint[slots.THIGH]), vec(f.at, f.joint[slots.THIGH + slots.LIMB]))
    _set(v, keys.PELVIS, rotate(undo, sub(scale(sockets, 0.5), origin)))
    hips, chest = quat(f.turn, f.joint[slots.HIPS]), quat(f.turn, f.joint[slots.UPPER_CHEST])
    x, y, z = rotate(multiply(undo, hips), UP)
    pitch, lean = math.degrees(math.atan2(z, y)), math.degrees(math.asin(clamp(x, -1.0, 1.0)))
    spin = twist_angle(multiply(inverse(_hips((pitch, 0.0, lean))), multiply(undo, hips)), UP)
    _set(v, keys.HIPS, (pitch, math.degrees(spin), lean))
    _set(v, keys.BACK, add(vec(f.bends, WAIST_BEND), vec(f.bends, CHEST_BEND)))
    _set(v, keys.HEAD, vec(f.bends, HEAD_BEND))
    for side in range(2):
        at, sign = keys.SIDE * side, leftward(side)
        thigh, arm = slots.THIGH + slots.LIMB * side, slots.UPPER_ARM + slots.LIMB * side
        ankle, wrist = vec(f.at, f.joint[thigh + 2]), vec(f.at, f.joint[arm + 2])
        turn = multiply(undo, quat(f.turn, f.joint[thigh + 2]))
        x, _, z = rotate(turn, (1.0, 0.0, 0.0))
        yaw = math.degrees(math.atan2(-z, x))
        pitch = math.degrees(twist_angle(multiply(_about(UP, -yaw), turn), (1.0, 0.0, 0.0)))
        _set(v, keys.FOOT_TURN + at, (pitch, yaw, 0.0))
        _set(v, keys.FOOT + at, sub(rotate(undo, sub(ankle, origin)), _foot(pitch, yaw, 0.0)[1]))
        line = unit(sub(ankle, vec(f.at, f.joint[thigh])))
        v[keys.KNEE + at] = -sign * _swivel(f, thigh, line, _knee_way(hips, line), (1.0, 0.0, 0.0))
        _set(v, keys.WRIST + at, rotate(undo, sub(wrist, origin)))
        line = unit(sub(wrist, vec(f.at, f.joint[arm])))
        v[keys.ELBOW + at] = sign * _swivel(
            f, arm, line, elbow_way(chest, side, line), (0.0, -sign, 0.0)
        )


@routine
def _hips(degrees: Vec) -> Quat:
    tipped = multiply(_about((1.0, 0.0, 0.0), degrees[0]), _about((0.0, 0.0, -1.0), degrees[2]))
    return multiply(tipped, _about(UP, degrees[1]))


@routine
def _pose_leg(f: Record, side: int, origin: Vec, frame: Quat, v: Record, most_pitch: float) -> None:
    at, thigh = keys.SIDE * side, slots.THIGH + slots.LIMB * side
    (x, lift, z), (pitch, yaw, tilt) = _three(v, keys.FOOT + at), _three(v, keys.FOOT_TURN + at)
    usual, pitch = _foot(pitch, yaw, tilt)[1], lesser(pitch, most_pitch, 5.0)
    turn, ankle = _foot(pitch, yaw, tilt)
    ankle = (usual[0], ankle[1], usual[2])
    ankle = add(origin, rotate(frame, add(ankle, (x, max(lift, 0.0), z))))
    hips = f.joint[slots.HIPS]
    socket = add(vec(f.at, hips), rotate(quat(f.turn, hips), vec(f.offset, f.joint[thigh])))
    line = unit(sub(ankle, socket))
    # A leg that is left behind straightens slowly, and one that is drawn up does not fold flat.
    span = lesser(length(sub(ankle, socket)), 2.0 * _LEG_BONE_M, 0.012)
    ankle = along(socket, line, -lesser(-span, -0.2, 0.08))
    pole = _knee_way(quat(f.turn, hips), line)
    pole = rotate(_about(line, -leftward(side) * v[keys.KNEE + at]), pole)
    pole = _off_floor(socket, ankle, pole, _LEG_BONE_M, _KNEE_M)
    pose_leg(f, side, ankle, pole, multiply(frame, turn), math.radians(_toe_bend(pitch)))


@routine
def _pose_arm(f: Record, side: int, origin: Vec, frame: Quat, v: Record) -> None:
    at, angles, own = keys.SIDE * side, f.arms[side], clamp(v[keys.OWN], 0.0, 1.0)
    x, y, z = _three(v, keys.WRIST + at)
    wrist, chest = add(origin, rotate(frame, (x, max(y, 0.03), z))), f.joint[slots.UPPER_CHEST]
    _, up, ahead = rotate(inverse(quat(f.turn, chest)), sub(wrist, vec(f.at, chest)))
    for k in range(len(_AT_EASE)):
        angles[k] += own * (_AT_EASE[k] - angles[k])
    angles[SHRUG] += own * (4.0 + 10.0 * fade(up, 0.4, -0.1))
    angles[HUNCH] += own * 14.0 * math.tanh(3.0 * ahead)
    shoulder = shoulder_of(f, side)
    line = unit(sub(wrist, shoulder))
    bearing = within_reach(shoulder, wrist)
    wrist = along(wrist, sub(bearing, wrist), own)
    pole = elbow_way(quat(f.turn, chest), side, line)
    pole = rotate(_about(line, leftward(side) * v[keys.ELBOW + at]), pole)
    hand = multiply(frame, palm_down(side, math.radians(v[keys.PALM + 1 + at])))
    pole = _off_floor(shoulder, wrist, pole, _ARM_BONE_M, _ELBOW_M)
    lean_on(f, side, wrist, pole, hand, clamp(v[keys.PALM + at], 0.0, 1.0))
    pose_arm(f, side)


@routine
def write_pose(f: Record, place: complex, heading: float, v: Record, most_pitch: float) -> None:
    """A foot is pointed no further than `most_pitch`, in degrees."""
    frame, origin = from_rotvec((0.0, heading, 0.0)), (place.imag, 0.0, place.real)
    (x, y, z), turn = _three(v, keys.PELVIS), multiply(frame, _hips(_three(v, keys.HIPS)))
    set_pelvis(f, turn, add(origin, rotate(frame, (x, max(y, _SEAT_M), z))))
    put(f.bends, WAIST_BEND, scale(_three(v, keys.BACK), 0.55))
    put(f.bends, CHEST_BEND, scale(_three(v, keys.BACK), 0.45))
    put(f.bends, HEAD_BEND, _three(v, keys.HEAD))
    pose_spine(f)
    for side in range(2):
        _pose_leg(f, side, origin, frame, v, most_pitch)
        _pose_arm(f, side, origin, frame, v)
