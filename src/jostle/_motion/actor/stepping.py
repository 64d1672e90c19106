"""The one way to step: walking, running, turning, side-stepping and catching a push.

The feet take turns at a pace that the speed sets. Each lands under where the body will be half way
through its stance, and rolls there on its real sole. The tables of gait are our own, for an adult.
"""

import math

import numpy as np

from jostle._core.compiled import routine
from jostle._core.vec import Record, Vec, fade
from jostle._motion.actor.figure import (
    HALF_HIPS_M,
    LEG_M,
    clamp,
    follow,
    looked_up,
    share_of,
    way,
)
from jostle._motion.actor.travel import place_in, upset, velocity_of
from jostle._motion.feet import PITCHES_DEG

FOOT = np.dtype(
    [
        ("place", "c16"),  # of the floor under its ankle, were it flat
        ("yaw", "f8"),
        ("lift", "f8"),
        ("pitch", "f8", 2),  # degrees; positive raises the heel
        ("is_up", "u1"),
        ("swung", "f8"),  # from 0 to 1
        ("span", "f8"),  # of its swing, in steps
        ("start", "c16"),
        ("start_yaw", "f8"),
        ("aim", "c16"),
        ("target", "c16"),  # which follows the aim
        ("target_yaw", "f8"),
        ("top", "f8"),
        ("run", "f8"),
        ("off_pitch", "f8"),
        ("stance", "c16"),  # an order: from its usual place when standing, forward and to the left
        ("stance_yaw", "f8"),
    ],
    align=True,
)
STEPS = np.dtype(
    [
        ("feet", FOOT, 2),
        ("is_stepping", "u1"),
        ("next", "i8"),  # the foot that lands at the end of this step
        ("phase", "f8"),  # from one landing to the next
        ("step_s", "f8"),
        ("overlap", "f8"),
        ("run", "f8"),
        ("landings", "i8"),
        ("heights", "f8", len(PITCHES_DEG)),  # of the ankle as the sole rolls
        ("advances", "f8", len(PITCHES_DEG)),
    ],
    align=True,
)

_SPEEDS_M_S = (0.0, 0.6, 1.25, 1.7, 2.15, 3.0, 5.0, 8.0)
_STEP_S = (0.48, 0.58, 0.52, 0.45, 0.38, 0.35, 0.3, 0.24)
_OVERLAP = (0.24, 0.26, 0.2, 0.14, -0.14, -0.36, -0.52, -0.6)
"""The share of a step in which both feet are down, or if negative neither."""
_LIFT_M = (0.035, 0.04, 0.05, 0.06, 0.11, 0.19, 0.3, 0.39)
_UPSETS_M_S, _CATCHING_S = (0.3, 0.7, 1.3, 2.0, 2.8), (0.6, 0.5, 0.41, 0.33, 0.28)
_QUICKEST_S = 0.2
_LONGEST_BACK_M, _LONGEST_ASIDE_M = 0.55, 0.36
HALF_STANCE_M, TOE_OUT = 0.113, math.radians(7.0)
_ASTRAY_M, _ASKEW = 0.11, math.radians(22.0)  # from its place, before a standing foot steps
_APART_M, _CLEAR_M = 0.14, 0.32  # between feet side by side, and one behind the other
_FIRST_PITCH, _PITCH_STEP = float(PITCHES_DEG[0]), float(PITCHES_DEG[1] - PITCHES_DEG[0])


@routine
def leftward(side: int) -> float:
    return 1.0 - 2.0 * side


@routine
def ankle_of(s: Record, side: int, pitch_deg: float) -> Vec:
    foot = s.feet[side]
    row = clamp((pitch_deg - _FIRST_PITCH) / _PITCH_STEP, 0.0, len(s.heights) - 1.001)
    k = int(row)
    height = s.heights[k] + (row - k) * (s.heights[k + 1] - s.heights[k])
    at = foot.place + way(foot.yaw) * (
        s.advances[k] + (row - k) * (s.advances[k + 1] - s.advances[k])
    )
    return (at.imag, height + foot.lift, at.real)


@routine
def socket_of(t: Record, side: int, place: complex) -> complex:
    return place + way(t.heading[0]) * complex(0.0, leftward(side) * HALF_HIPS_M)


@routine
def headroom(ankle: Vec, socket: complex, straight: float) -> float:
    """The highest that a hip joint can be over a place, with its leg so straight."""
    gap = socket - complex(ankle[2], ankle[0])
    return ankle[1] + math.sqrt(max((straight * LEG_M) ** 2 - abs(gap) ** 2, 0.2))


@routine
def seconds_left(s: Record, side: int) -> float:
    return (1.0 - s.feet[side].swung) * s.feet[side].span * s.step_s  # type: ignore[no-any-return]


@routine
def feet_heading(s: Record) -> float:
    return 0.5 * (s.feet[0].yaw + s.feet[1].yaw)  # type: ignore[no-any-return]


@routine
def _pace(s: Record, t: Record, dt_s: float) -> None:
    local = (velocity_of(t) + t.pending + 0.15 * t.urge) * way(-t.heading[0])
    usual_s = looked_up(abs(local), _SPEEDS_M_S, _STEP_S)
    step_s = min(usual_s, looked_up(upset(t), _UPSETS_M_S, _CATCHING_S))
    step_s = min(step_s, 0.5 / (1.0 + 0.16 * abs(t.heading[1])) + 0.1 * abs(local))
    step_s = min(step_s, _LONGEST_BACK_M / max(-local.real, 0.1))
    step_s = max(min(step_s, _LONGEST_ASIDE_M / max(abs(local.imag), 0.1)), _QUICKEST_S)
    s.step_s += (step_s - s.step_s) * (share_of(dt_s, 0.06) if s.is_stepping else 1.0)
    s.overlap = looked_up(abs(local), _SPEEDS_M_S, _OVERLAP)
    s.run += (fade(s.overlap, -0.25, 0.12) - s.run) * share_of(dt_s, 0.15)


@routine
def _footprint(s: Record, t: Record, side: int, landing_s: float) -> tuple[complex, float]:
    """Where a foot that lands so soon should, and its yaw."""
    foot, other, sign = s.feet[side], s.feet[1 - side], leftward(side)
    speed = abs(velocity_of(t) + t.pending + t.urge * landing_s)
    going, shaken = fade(speed, 1.0, 0.1), fade(upset(t), 1.0, 0.1)
    turn = clamp(t.aim - t.heading[0], -1.0, 1.0) * min(0.5 + 1.5 * landing_s, 1.0)
    heading = t.heading[0] + turn
    ahead, middle_s = way(heading), 0.45 * s.step_s * (1.0 + s.overlap)
    then = place_in(t, landing_s)
    reach = (place_in(t, landing_s + middle_s) - then) * ahead.conjugate()
    straight = fade(abs(reach.imag), 0.03, 0.15) * going * (1.0 - shaken)
    half = HALF_STANCE_M - straight * (0.038 + 0.012 * s.run)
    reach = complex(clamp(reach.real, -0.36, 0.4) - 0.04 * going, clamp(reach.imag, -0.3, 0.3))
    place = then + ahead * (reach + complex(0.0, sign * half) + (1.0 - going) * foot.stance)
    # Feet never cross, and only one that is well ahead or behind comes into line.
    beside, their_yaw = (
        (other.target, other.target_yaw) if other.is_up else (other.place, other.yaw)
    )
    gap = (place - beside) * ahead.conjugate()
    least = _APART_M * (1.0 - 0.6 * fade(abs(gap.real), 1.6 * _CLEAR_M, _CLEAR_M))
    place = beside + ahead * complex(gap.real, sign * max(sign * gap.imag, least))
    yaw = heading + sign * TOE_OUT + (1.0 - going) * foot.stance_yaw
    return place, their_yaw + sign * clamp(sign * (yaw - their_yaw), -0.15, 1.35)


@routine
def _astray(s: Record, t: Record, side: int) -> float:
    """Over 1 for a foot that should step."""
    place, yaw = _footprint(s, t, side, s.step_s)
    foot = s.feet[side]
    return max(abs(place - foot.place) / _ASTRAY_M, abs(yaw - foot.yaw) / _ASKEW)  # type: ignore[no-any-return]


@routine
def _is_left_behind(s: Record, t: Record, side: int) -> bool:
    """Whether the body is leaving a planted foot out of its reach."""
    gap = socket_of(t, side, t.place + 0.04 * velocity_of(t)) - s.feet[side].place
    local = gap * way(-s.feet[side].yaw)
    forward = local.real / (0.6 if local.real > 0.0 else 0.44)
    is_leaving = (gap * velocity_of(t).conjugate()).real > 0.0
    return is_leaving and forward**2 + (local.imag / 0.44) ** 2 > 1.0  # type: ignore[no-any-return]


@routine
def _lift_off(s: Record, t: Record, side: int, span: float) -> None:
    foot = s.feet[side]
    foot.is_up, foot.swung, foot.span = True, 0.0, span
    foot.start, foot.start_yaw, foot.off_pitch = foot.place, foot.yaw, foot.pitch[0]
    foot.aim, foot.target_yaw = _footprint(s, t, side, span * s.step_s)
    foot.target, velocity = foot.aim, velocity_of(t) + t.pending
    forward = max((velocity * way(-t.heading[0])).real, 0.6 * abs(velocity))
    foot.top = looked_up(forward, _SPEEDS_M_S, _LIFT_M) + 0.02 * min(upset(t), 1.0)
    foot.run = s.run


@routine
def _swing(s: Record, t: Record, side: int, steps: float, dt_s: float) -> None:
    foot = s.feet[side]
    u = foot.swung = min(foot.swung + steps / foot.span, 1.0)
    place, yaw = _footprint(s, t, side, seconds_left(s, side))
    heed = share_of(dt_s, 0.035) * fade(seconds_left(s, side), 0.16, 0.02)
    foot.aim += (place - foot.aim) * heed
    foot.target += (foot.aim - foot.target) * heed
    foot.target_yaw += (yaw - foot.target_yaw) * 0.5 * heed
    gentle, brisk = u**3 * (10.0 + u * (6.0 * u - 15.0)), u * u * (3.0 - 2.0 * u)
    along = gentle + (0.45 + 0.55 * foot.run) * (brisk - gentle)
    foot.place = foot.start + along * (foot.target - foot.start)
    foot.yaw = foot.start_yaw + gentle * (foot.target_yaw - foot.start_yaw)
    foot.lift = foot.top * math.sin(math.pi * u ** (0.85 - 0.15 * foot.run)) ** (
        1.5 + 0.5 * foot.run
    )


@routine
def _roll(s: Record, t: Record, side: int, hip_height: float, dt_s: float) -> None:
    """A heel rises as the body passes over it, and a foot that steps forwards lands on its heel."""
    foot = s.feet[side]
    if foot.is_up:
        forward = clamp(((foot.target - foot.start) * way(-foot.yaw)).real / 1.2, -0.4, 1.0)
        landing = -(17.0 - 12.0 * foot.run) * forward if forward > 0.0 else -45.0 * forward
        trailing = foot.off_pitch + 8.0 + (22.0 + 20.0 * foot.run) * max(forward, 0.0)
        goal = landing + (trailing - landing) * fade(foot.swung, 0.12, 0.8)
    else:
        socket = socket_of(t, side, t.place + 0.07 * velocity_of(t))
        passed = ((socket - foot.place) * way(-foot.yaw)).real
        goal = 50.0 * clamp((passed - 0.17) / 0.45, 0.0, 1.0) ** 1.5
        while passed > -0.05 and goal < 50.0:
            short = hip_height - 0.012 - headroom(ankle_of(s, side, goal), socket, 0.99)
            if short < 5e-4 or abs(socket - foot.place) < 0.2:
                break
            goal += max(short / 0.004, 0.25)
    follow(foot.pitch, goal, 0.055, dt_s)


@routine
def _set_off(s: Record, t: Record) -> None:
    left, right = _astray(s, t, 0), _astray(s, t, 1)
    if max(left, right) > 1.0:
        # The foot on the side to which it goes or turns leads, or else the one that is behind.
        local = (velocity_of(t) + t.pending + 0.3 * t.urge) * way(-t.heading[0])
        lead = 6.0 * local.imag + 2.0 * (t.aim - t.heading[0]) + left - right
        s.is_stepping, s.phase, s.next = True, 0.0, 0 if lead > 1e-3 else 1
        s.next = s.next if (left, right)[s.next] > 0.5 else 1 - s.next


@routine
def step_feet(s: Record, t: Record, hip_height: float, dt_s: float) -> None:
    _pace(s, t, dt_s)
    if not s.is_stepping:
        _set_off(s, t)
    if s.is_stepping:
        steps, own, other = dt_s / s.step_s, s.next, 1 - s.next
        if not s.feet[own].is_up and (s.phase >= s.overlap or _is_left_behind(s, t, own)):
            if _astray(s, t, own) > 0.6 or abs(velocity_of(t)) > 0.25:
                _lift_off(s, t, own, 1.0 - s.phase)
            else:
                s.is_stepping = False
        if s.is_stepping and s.feet[own].is_up and not s.feet[other].is_up:
            if s.phase >= 1.0 + s.overlap or _is_left_behind(s, t, other):
                _lift_off(s, t, other, 2.0 - s.phase)
        s.phase += steps
        for side in range(2):
            if s.feet[side].is_up:
                _swing(s, t, side, steps, dt_s)
        if s.feet[own].is_up and s.phase >= 1.0:
            s.feet[own].is_up, s.feet[own].lift = False, 0.0
            s.phase, s.next, s.landings = s.phase - 1.0, other, s.landings + 1
            t.is_caught |= t.pushed_s > 0.2
    for side in range(2):
        _roll(s, t, side, hip_height, dt_s)
