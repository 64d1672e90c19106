"""Both arms, on a trunk that is already posed. Each is worked out as a left one."""

import math

import numpy as np

from jostle._body import armature as slots
from jostle._core.arrays import Floats
from jostle._core.compiled import realtime, routine
from jostle._core.vec import (
    Quat,
    Record,
    Vec,
    add,
    along,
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
    vec,
)
from jostle._motion.actor.figure import SINK, clamp, follow, lesser, softly
from jostle._motion.actor.gestures.aiming import SHOULDER_M, aim_of
from jostle._motion.actor.gestures.arm_angles import PALM, limit, reach_for
from jostle._motion.actor.gestures.keys import CHANNELS, TIES
from jostle._motion.actor.gestures.schedule import Going, follow_owner, owner_of
from jostle._motion.actor.gestures.strokes import WIDTH, forget_settled, play, stroke_of
from jostle._motion.actor.gestures.tables import Tables
from jostle._motion.posture import ANGLES, ARM, change

# After a track's angles come the way off the skin that the hand is on, and how far it is on any,
# is a gesture's, holds something and is at `at`; and last that place, times how far.
_LIFT, _PLACING = len(ANGLES), ARM.stop
_TOUCHING, _OWNED, _HOLDING, _PULL, _SPOT = range(_LIFT + _PLACING, _LIFT + _PLACING + 5)
assert _SPOT + 3 == WIDTH

_CHEST, _AIM, _AT = map(TIES.index, ("chest", "aim", "at"))
_BOW, _TURN, _LEAN, _SHRUG, _HUNCH = map(CHANNELS.index, ("bow", "turn", "lean", "shrug", "hunch"))
_OTHER_HAND_LATE_S = 0.04  # two arms that move as one look like a puppet's
_MOST_ACROSS_DEG, _MOST_DOWN_DEG = 54.0, 65.0
_ARM_M, _MOST_RISE_M = 0.535, 0.4
_STOUT_SPREAD_DEG, _STOUT_TWIST_DEG = 12.0, -30.0


def arm_lags() -> Floats:
    """The elbow leads, and the wrist and then the fingers follow. On the way down the hand goes
    slack first, and the elbow stays bent, which keeps it close in."""
    rising = change(elbow=-0.08, pronate=0.04, flex=0.1, deviate=0.1, knuckle=0.06, curl=0.1)
    falling = change(swing=-0.08, spread=-0.18, elbow=0.14, pronate=-0.2, knuckle=-0.1, curl=-0.1)
    return np.pad([rising, falling], ((0, 0), (0, WIDTH - _LIFT)))


@routine
def _on_chest(f: Record, side: int, point: Vec) -> Vec:
    """From the world."""
    chest = f.joint[slots.UPPER_CHEST]
    x, y, z = rotate(inverse(quat(f.turn, chest)), sub(point, vec(f.at, chest)))
    return x * (1.0 - 2.0 * side), y, z


@routine
def _aiming(key: Record, line: Vec) -> Quat:
    """The turn from forward towards a line from the shoulder, as far as this key's arm goes."""
    # What is behind stays to one side, so that the arm never swaps sides at a stroke.
    ahead = -lesser(-line[2], -0.1 * length(line) - 0.02, 0.1)
    out = math.degrees(math.atan2(line[0], ahead))
    down = math.degrees(math.atan2(-line[1], math.hypot(line[0], line[2])))
    out = (
        lesser(out, key.most_out_deg, 25.0) if out > 0.0 else -lesser(-out, _MOST_ACROSS_DEG, 25.0)
    )
    pitch = from_rotvec((math.radians(softly(down, _MOST_DOWN_DEG)), 0.0, 0.0))
    return multiply(from_rotvec((0.0, math.radians(out), 0.0)), pitch)


@routine
def _spot(f: Record, p: Record, key: Record, side: int) -> Vec:
    outward = rotate(quat(f.turn, f.joint[slots.UPPER_CHEST]), (1.0 - 2.0 * side, 0.0, 0.0))
    return along((p.spot[0, 0], p.spot[1, 0], p.spot[2, 0]), outward, key.beside)


@routine
def _line_to_spot(f: Record, s: Record, p: Record, key: Record, side: int) -> Vec:
    """On the chest, with the character's shoulder and arm in place of the figure's."""
    line = sub(_on_chest(f, side, _spot(f, p, key, side)), vec(key.shoulder, 0))
    line = sub(line, (s.build.broader_m, s.build.shoulder_m - SHOULDER_M, 0.0))
    return scale(line, 1.0 / s.build.arm)


@routine
def _to_place(
    f: Record, s: Record, p: Record, key: Record, side: int, aim: Vec, stroke: Record
) -> None:
    """The palm on `at`."""
    line = _line_to_spot(f, s, p, key, side)
    # The palm faces whoever or whatever comes to it, and not the way that the arm goes.
    x, _, z = along(line, sub(aim, line), p.aimed[0])
    turn = _aiming(key, (x, 0.0, z))
    hand = multiply(turn, quat(key.hand, 0))
    wanted = sub(line, rotate(hand, PALM))
    wrist = (wanted[0], wanted[1], -lesser(-wanted[2], -0.1, 0.05))
    wrist = scale(wrist, lesser(length(wrist), _ARM_M - 0.003, 0.02) / length(wrist))
    reach_for(f, stroke.goal, wrist, rotate(turn, vec(key.elbow, 0)), hand)
    stroke.short_m = length(sub(wanted, wrist))


@routine
def _set_goal(f: Record, s: Record, t: Tables, side: int, stroke: Record, going: Going) -> None:
    p, key, goal = s.turns[stroke.turn], t.arms[stroke.key], stroke.goal
    r = t.routines[p.routine]
    for k in range(_PULL):
        goal[k] = key.angles[k] if k < _LIFT else 0.0
    goal[_OWNED], goal[_HOLDING] = 1.0, 1.0 * (r.grips and r.blow == r.after)
    shoulder, wrist, elbow = vec(key.shoulder, 0), vec(key.wrist, 0), vec(key.elbow, 0)
    if key.anchor >= 0:
        chest, sign = quat(f.turn, f.joint[slots.UPPER_CHEST]), 1.0 - 2.0 * side
        x, y, z, w = multiply(inverse(chest), quat(f.turn, key.anchor))
        turn = (x, sign * y, sign * z, w)
        wrist = add(_on_chest(f, side, vec(f.at, key.anchor)), rotate(turn, wrist))
        reach_for(f, goal, sub(wrist, shoulder), elbow, multiply(turn, quat(key.hand, 0)))
        goal[_TOUCHING] = 1.0
        for k in range(_PLACING):
            goal[_LIFT + k] = key.lift[k]
    elif key.tie in (_AIM, _AT):
        aim = sub(_on_chest(f, side, aim_of(p, going.place[0], going.heading[0])), shoulder)
        turn = _aiming(key, aim)
        hand = multiply(turn, quat(key.hand, 0))
        reach_for(f, goal, rotate(turn, wrist), rotate(turn, elbow), hand)
        free = s.scratch
        for k in range(_PLACING):
            free[k] = goal[k] = key.angles[k] + p.aimed[0] * (goal[k] - key.angles[k])
        if key.tie == _AT and p.placed[0] > 1e-6:
            _to_place(f, s, p, key, side, aim, stroke)
            for k in range(_PLACING):
                goal[k] = free[k] + p.placed[0] * (goal[k] - free[k])
    if r.grips and key.tie == _CHEST and side == p.side:
        # It comes to a high place and leaves it on the level, and so clears the edge of a shelf.
        rise = clamp(_line_to_spot(f, s, p, key, side)[1] - wrist[1], 0.0, _MOST_RISE_M)
        rise *= p.placed[0] * fade(p.spot[1, 0] / s.build.shoulder_m, 0.7, 0.4)
        rise *= 1.0 - s.build.stout  # whose arm would go up into its head
        if rise > 0.0:
            reach_for(f, goal, add(wrist, (0.0, rise, 0.0)), elbow, quat(key.hand, 0))
        # What it holds must clear the belly.
        goal[3] += _STOUT_SPREAD_DEG * s.build.stout
        goal[4] += _STOUT_TWIST_DEG * s.build.stout
    if stroke.centre >= 0:
        for k in range(_LIFT):
            goal[k] += (
                0.45 * (1.0 - p.strength[0]) * (t.arms[stroke.centre].angles[k] - key.angles[k])
            )


@routine
def _follow(f: Record, s: Record, t: Tables, side: int) -> None:
    track, owner = s.tracks[side], owner_of(s, t, side)
    p = s.turns[owner]
    hand, r = 0 if side == p.side else 1, t.routines[p.routine]
    if follow_owner(s, t, side, owner, p.arms[hand] if owner >= 0 else -1, f.dt_s):
        stroke, tie = stroke_of(track, track.count - 1), t.arms[p.arms[hand]].tie
        stroke.key, stroke.centre = p.arms[hand], r.centre[hand] if r.loop <= p.key < r.blow else -1
        stroke.short_m = 0.0
        if tie not in (_CHEST, _AIM):
            stroke.overshoot = 0.0
        if hand == 1 and not r.paired and tie != _AT:
            stroke.leave_s += _OTHER_HAND_LATE_S
    forget_settled(track, s.now_s)


@routine
def _kept(s: Record, side: int) -> float:
    """How far a push leaves the arm to its gesture."""
    return 1.0 - s.balancing[0] * clamp(1.0 - s.tracks[side].value[_HOLDING], 0.0, 1.0)  # type: ignore[no-any-return]


@routine
def plan_arm(f: Record, s: Record, t: Tables, side: int) -> None:
    """Bring its strokes up to date, and order the character's palm to any `at` that it nears."""
    track, palm = s.tracks[side], f.palms[side]
    _follow(f, s, t, side)
    for k in range(track.count):
        stroke = stroke_of(track, k)
        p, key = s.turns[stroke.turn], t.arms[stroke.key]
        if not stroke.lets_go and stroke.life == p.life:
            pull = (key.tie == _AT) * p.placed[0] * fade(stroke.short_m, 0.2, 0.4)
            stroke.goal[_PULL], spot = pull, _spot(f, p, key, side)
            for axis in range(3):
                stroke.goal[_SPOT + axis] = pull * spot[axis]
    play(track, f.arms[side], WIDTH, s.now_s)
    value = track.value
    # The palm takes a moment to heed, so a hurried stroke calls for it from the start.
    first = 0.55 * fade(stroke_of(track, track.count - 1).takes_s, 0.2, 0.13)
    near = clamp(_kept(s, side) * value[_PULL], 0.0, 1.0)
    # A stout body's arm is far from where the figure's is, and needs the whole stroke too.
    pull = near + (1.0 - s.build.stout) * (fade(near, 1.0, first) - near)
    if pull > 1e-6:
        spot = (value[_SPOT], value[_SPOT + 1], value[_SPOT + 2])
        palm.share, palm.ease_s, palm.shape, palm.stoops = pull, 0.0, 0, 0
        put(palm.at, 0, scale(spot, 1.0 / value[_PULL]))
        put(palm.way, 0, (0.0, 0.0, 0.0))


@realtime
def move_arms(figures: Record, states: Record, going: Going, t: Tables) -> None:
    f, s = figures[0], states[0]
    # An arm that hangs stays plumb, a moment late.
    plumb = follow(s.plumb, 0.8 * f.channels[_BOW], 0.1, f.dt_s)
    # It keeps clear of a knee that is bent, and of hips that a move throws about.
    wide = follow(s.wide, 6.0 * (f.footwork.take > 0), 0.3, f.dt_s) + 40.0 * max(
        f.channels[SINK], 0.0
    )
    for side in range(2):
        angles, track = f.arms[side], s.tracks[side]
        angles[0] += f.channels[_SHRUG]
        angles[1] += f.channels[_HUNCH]
        angles[2] += plumb
        angles[3] += abs(0.1 * f.channels[_TURN]) + (1.0 - 2.0 * side) * f.channels[_LEAN]
        angles[3] += wide
        for k in range(track.count):
            stroke = stroke_of(track, k)
            if not stroke.lets_go and stroke.life == s.turns[stroke.turn].life:
                _set_goal(f, s, t, side, stroke, going)
        play(track, angles, WIDTH, s.now_s)
        value = track.value
        kept = _kept(s, side)
        # So a hand comes down on the skin from above it, and leaves the same way.
        lifted = 4.0 * clamp(1.0 - kept * value[_TOUCHING], 0.0, 1.0)
        for k in range(_LIFT):
            angles[k] += kept * (value[k] - angles[k])
            if k < _PLACING:
                angles[k] += kept * lifted * value[_LIFT + k]
        limit(angles)
        f.gestured_arms[side] = kept * clamp(value[_OWNED], 0.0, 1.0)
