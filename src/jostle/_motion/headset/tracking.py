"""From what devices report to steady points: noise is smoothed, and a lost device is stood in for.

Each device's noise is measured as it comes, and a clean one passes through exactly. Whenever a
point's source changes or jumps, the difference is kept as an offset that dies away.
"""

import math

import numpy as np

from jostle._core.compiled import realtime, routine
from jostle._core.vec import (
    ZERO,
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
    normalised,
    put,
    quat,
    rotate,
    scale,
    sub,
    to_rotvec,
    vec,
)
from jostle._motion.actor.figure import follow, share_of
from jostle._motion.headset.fingers import HAND_JOINTS, read_hand
from jostle._motion.headset.points import (
    ANKLE,
    COUNT,
    EYES,
    PELVIS,
    WRIST,
    angle_of,
    facing_of,
    yawed,
)

USUAL_EYES_M = 1.635
_LOST, _DEVICE, _JOINTS = range(3)

# Of a place, or of a turn as the arc that it sweeps at `_LEVER_M`.
_SIGNAL = np.dtype(
    [
        ("speed", "f8", (1, 3)),
        ("change", "f8", (1, 3)),  # the last second difference
        ("noise", "f8"),  # a variance
        ("behind", "f8", (3, 2)),  # how far the smoothed value trails, and its rate
        ("offset", "f8", (3, 2)),
        ("drift", "f8", (1, 3)),  # the smoothed speed
        ("lead", "f8", 3),  # that of the smoothed value, by which it makes up for trailing
    ],
    align=True,
)
_TRACK = np.dtype(
    [
        ("source", "i8"),
        ("lost_s", "f8"),
        ("trust", "f8", 2),
        ("signals", _SIGNAL, 2),
        # As last reported, and as last shown.
        ("at", "f8", (2, 3)),
        ("turn", "f8", (2, 4)),
    ],
    align=True,
)
DEVICES = np.dtype(
    [
        # Given for a frame, in the room's metres. NaN is lost.
        ("dt_s", "f8"),
        ("at", "f8", (COUNT, 3)),
        ("turn", "f8", (COUNT, 4)),
        ("joints", "f8", (2, HAND_JOINTS, 3)),  # of tracked hands, which come before controllers
        # The wearer.
        ("is_calibrated", "?"),
        ("eyes_m", "f8"),
        ("to_point", "f8", (COUNT, 3)),  # from each device, in its point's frame
        ("to_turn", "f8", (COUNT, 4)),
        # Kept from frame to frame.
        ("warm", "?"),
        ("heading", "f8"),
        ("lasting_m", "f8"),  # a height that the eyes have kept for a moment
        ("tallest_m", "f8"),
        ("tracks", _TRACK, COUNT),
    ],
    align=True,
)

_SHORTEST_S, _USUAL_S, _LONGEST_S = 1e-3, 1 / 60, 0.5
_FURTHEST_M, _LEVER_M = 1e5, 0.15
_CLEAN_M, _NOISE_S = 0.0006, 0.3
_JUMP_M, _MOST_M_S2 = 0.09, 120.0  # further than this from where it was going is no movement
_COASTING_S, _RETURNING_S, _BLINK_S = 0.06, 0.12, 0.2
_HELD_S, _DROPPED_S = 1.0, 2.0
_HANGING = (0.135, -0.475, -0.03)  # a left wrist from the eyes, in eye heights
_LEAST_STANDING_M = 1.35


@routine
def _reported(d: Record, k: int, bends: Record, armature: Record) -> tuple[int, Vec, Quat]:
    if WRIST <= k < PELVIS and abs(d.joints[k - WRIST, 0, 0]) < _FURTHEST_M:
        is_sound, turn = read_hand(d.joints[k - WRIST], k - WRIST, armature, bends[k - WRIST])
        if is_sound:
            return _JOINTS, vec(d.joints[k - WRIST], 0), turn
    at, turn = vec(d.at, k), quat(d.turn, k)
    size = turn[0] ** 2 + turn[1] ** 2 + turn[2] ** 2 + turn[3] ** 2
    if not (length(at) < _FURTHEST_M and 1e-6 < size < 1e6):  # false for a NaN
        return _LOST, at, turn
    turn = multiply(normalised(turn), quat(d.to_turn, k))
    return _DEVICE, add(at, rotate(turn, vec(d.to_point, k))), turn


@routine
def _arc(start: Quat, end: Quat) -> Vec:
    return scale(to_rotvec(multiply(end, inverse(start))), _LEVER_M)


@routine
def _swept(turn: Quat, arc: Vec) -> Quat:
    return normalised(multiply(from_rotvec(scale(arc, 1.0 / _LEVER_M)), turn))


@routine
def _restart(g: Record, offset: Vec) -> None:
    for k in range(3):
        g.speed[0, k] = g.change[0, k] = g.behind[k, 0] = g.behind[k, 1] = g.offset[k, 1] = 0.0
        g.offset[k, 0], g.drift[0, k], g.lead[k] = offset[k], 0.0, 0.0


@routine
def _steadied(g: Record, moved: Vec, dt_s: float) -> Vec:
    """What to add to a signal that has just moved so far."""
    change = along(moved, vec(g.speed, 0), -dt_s)
    # Noise makes second differences alternate, and movement makes them agree. One jolt is no noise.
    most = 8.0 * g.noise + 20.0 * _CLEAN_M**2
    sample = min(max(-dot(change, vec(g.change, 0)) / 12.0, -most), most)
    g.noise = max(g.noise + (sample - g.noise) * share_of(dt_s, _NOISE_S), 0.0)
    put(g.speed, 0, scale(moved, 1.0 / dt_s))
    put(g.change, 0, change)
    put(
        g.drift,
        0,
        along(vec(g.drift, 0), sub(vec(g.speed, 0), vec(g.drift, 0)), share_of(dt_s, 0.1)),
    )
    lag_s = math.sqrt(max(math.sqrt(g.noise) - _CLEAN_M, 0.0))
    lag_s *= 1.25 + 1.5 * fade(length(vec(g.drift, 0)), 0.03, 0.25)
    for k in range(3):
        g.behind[k, 0] -= moved[k]
        follow(g.behind[k], 0.0, lag_s + 1e-5, dt_s)
        follow(g.offset[k], 0.0, _RETURNING_S, dt_s)
        g.lead[k] += (g.behind[k, 1] - g.lead[k]) * share_of(dt_s, 0.05)
    behind = (g.behind[0, 0], g.behind[1, 0], g.behind[2, 0])
    lead = (g.lead[0], g.lead[1], g.lead[2])  # at rest it is only noise
    behind = along(behind, lead, 0.8 * max(lag_s - 0.5 * dt_s, 0.0) * fade(length(lead), 0.2, 0.02))
    return add(behind, (g.offset[0, 0], g.offset[1, 0], g.offset[2, 0]))


@routine
def _has_jumped(t: Record, at: Vec, turn: Quat, dt_s: float) -> bool:
    most = _JUMP_M + _MOST_M_S2 * dt_s * dt_s
    moved, swept = sub(at, vec(t.at, 0)), _arc(quat(t.turn, 0), turn)
    return (
        length(along(moved, vec(t.signals[0].speed, 0), -dt_s)) > most
        or length(along(swept, vec(t.signals[1].speed, 0), -dt_s)) > most - 0.04
    )


@routine
def _follow(t: Record, source: int, at: Vec, turn: Quat, dt_s: float, warm: bool) -> None:
    place, spin = t.signals[0], t.signals[1]
    if not warm or source != t.source:
        going = along(vec(t.at, 1), vec(place.drift, 0), dt_s)
        _restart(place, sub(going, at) if warm else ZERO)
        _restart(spin, _arc(turn, quat(t.turn, 1)) if warm else ZERO)
        put(t.at, 0, at)
        put(t.turn, 0, turn)
    put(t.at, 1, add(at, _steadied(place, sub(at, vec(t.at, 0)), dt_s)))
    put(t.turn, 1, _swept(turn, _steadied(spin, _arc(quat(t.turn, 0), turn), dt_s)))
    put(t.at, 0, at)
    put(t.turn, 0, turn)


@routine
def _stand_in(d: Record, k: int, eyes_before: Vec, turned: float, dt_s: float) -> None:
    """It coasts, and then goes along with the head. In the end a hand hangs at its side."""
    t, eyes, braking = d.tracks[k], vec(d.tracks[EYES].at, 1), share_of(dt_s, _COASTING_S)
    drift = vec(t.signals[0].drift, 0)
    at, turn = along(vec(t.at, 1), drift, _COASTING_S * braking), quat(t.turn, 1)
    put(t.signals[0].drift, 0, scale(drift, 1.0 - braking))
    if k != EYES and not ANKLE <= k < ANKLE + 2:
        carried = add(eyes, rotate(yawed(turned), sub(at, eyes_before)))
        at = along(at, sub(carried, at), 1.0 - math.exp(-t.lost_s / _COASTING_S))
        turn = multiply(yawed(turned), turn)
    if WRIST <= k < PELVIS:
        sign, facing = 1.0 - 2.0 * (k - WRIST), yawed(d.heading)
        rest = along(eyes, rotate(facing, (sign * _HANGING[0], *_HANGING[1:])), d.eyes_m)
        rest = (rest[0], max(rest[1], 0.6 * eyes[1] - 0.1 * d.eyes_m, 0.12 * d.eyes_m), rest[2])
        hanging = multiply(facing, from_rotvec((0.0, 0.0, -1.5 * sign)))
        share = share_of(dt_s, 0.15) * fade(t.lost_s, _DROPPED_S, _HELD_S) if d.warm else 1.0
        at = along(at, sub(rest, at), share)
        turn = _swept(turn, scale(_arc(turn, hanging), share))
    put(t.at, 1, at)
    put(t.turn, 1, turn)


@routine
def _size_up(d: Record, dt_s: float) -> None:
    """With no calibration, a wearer is as tall as they have stood, or else average."""
    height = d.tracks[EYES].at[1, 1]
    is_rising = d.warm and height > d.lasting_m
    d.lasting_m = min(d.lasting_m + 0.25 * dt_s, height) if is_rising else height
    d.tallest_m = max(d.tallest_m, d.lasting_m)
    goal = d.tallest_m if d.tallest_m > _LEAST_STANDING_M else USUAL_EYES_M
    d.eyes_m += (goal - d.eyes_m) * (share_of(dt_s, 0.3) if d.warm else 1.0)


@realtime
def follow_devices(
    all_devices: Record, all_points: Record, cues: Record, bends: Record, copies: Record
) -> None:
    """Bring the points up to date. `bends` takes the fingers of each hand that has joints."""
    d, p = all_devices[0], all_points[0]
    dt_s = max(d.dt_s, _SHORTEST_S) if math.isfinite(d.dt_s) else _USUAL_S
    d.warm &= dt_s <= _LONGEST_S
    dt_s, eyes_before = min(dt_s, _LONGEST_S), vec(d.tracks[EYES].at, 1)
    turned, d.heading = (cues[0].heading - d.heading) * d.warm, cues[0].heading
    for k in range(COUNT):
        t = d.tracks[k]
        source, at, turn = _reported(d, k, bends, copies[0].source)
        if k == EYES and source != _LOST:
            # A head that jumps was teleported or recentred, and all starts afresh.
            is_far = length(sub(at, eyes_before)) > 1.0
            d.warm &= not (is_far if t.source == _LOST else _has_jumped(t, at, turn, dt_s))
        elif d.warm and source == t.source != _LOST and _has_jumped(t, at, turn, dt_s):
            source = _LOST  # for a frame, since most jumps last no longer
        if source == _LOST:
            t.lost_s = t.lost_s + dt_s if d.warm else _DROPPED_S
            _stand_in(d, k, eyes_before, turned, dt_s)
        else:
            # One that comes back from long away is eased in by its trust.
            is_shown = k < PELVIS or t.trust[0] > 0.05
            _follow(t, source, at, turn, dt_s, d.warm and is_shown)
            t.lost_s = 0.0
        t.source, trust = source, 1.0 * (t.lost_s < _BLINK_S)
        if not d.warm:
            t.trust[0], t.trust[1] = trust, 0.0
        if k == EYES and source != _LOST and not d.is_calibrated:
            _size_up(d, dt_s)
        if k == EYES and not d.warm:
            d.heading = angle_of(facing_of(quat(t.turn, 1)))
        p.trust[k] = min(max(follow(t.trust, trust, 0.2, dt_s), 0.0), 1.0)
        put(p.at, k, scale(vec(t.at, 1), 1.0 / d.eyes_m))
        put(p.turn, k, quat(t.turn, 1))
    p.dt_s, p.warm, p.eyes_m, d.warm = dt_s, d.warm, d.eyes_m, True
