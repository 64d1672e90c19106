"""The one way to step: walking, running, turning, side-stepping and catching a push.

The feet take turns at a pace that the speed sets. Each lands where the body will pass over it, and
rolls there on its real sole. A step is hurried when the body is leaving the other foot out of
reach. The tables of gait are our own, for an adult.
"""

import math

import numpy as np

from jostle._core.compiled import routine
from jostle._core.vec import Record, Vec, fade
from jostle._motion.actor.figure import (
    HALF_HIPS_M,
    HIP_HEIGHT_M,
    LEG_M,
    at_most,
    clamp,
    follow,
    lesser,
    looked_up,
    share_of,
    way,
)
from jostle._motion.actor.stagger import place_in
from jostle._motion.actor.travel import clear_of_walls, part_along, upset, velocity_of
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
        ("path", "c16"),  # where it would be, but for the other leg
        ("slope", "c16"),  # of that, over the swing
        ("top", "f8"),
        ("run", "f8"),
        ("off_pitch", "f8"),
        ("knee", "f8"),  # radians from as straight as it may be
        ("stance", "c16"),  # an order: from its usual place when standing, forward and to the left
        ("stance_yaw", "f8"),
        ("heel", "f8"),  # an order: degrees that a planted heel rises at least
        ("is_led", "?"),  # a move swings it and lands it, and is only told its target
        ("is_marked", "?"),  # or sets that too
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
        ("stubby", "f8"),  # 1 or more: how large its character's feet and trunk are for its legs
        ("roll", "f8"),  # the share of the usual pitch that its character's long feet allow
        ("slack_m", "f8"),  # kept in its knees: short, quick legs would snap out of being straight
        ("shaken", "f8"),  # from 0 to 1: short, quick steps that keep its hips up
        ("wary", "f8"),  # from 0 to 1: slow, high steps onto the toes
        ("trail", "c16"),  # how far the hips keep from the centre of mass, over a stride
        ("landings", "i8"),
        ("is_held", "?"),  # an order: no foot lifts of its own accord
        ("ordered_s", "f8"),  # an order: the length of this step, unless it is 0
        ("free_s", "f8"),  # what that would be otherwise
        ("heights", "f8", len(PITCHES_DEG)),  # of the ankle as the sole rolls
        ("advances", "f8", len(PITCHES_DEG)),
    ],
    align=True,
)

_SPEEDS_M_S = (0.0, 0.5, 0.9, 1.3, 1.75, 2.15, 2.6, 3.5, 5.0, 8.0)
_STEP_S = (0.5, 0.62, 0.6, 0.525, 0.45, 0.39, 0.375, 0.345, 0.305, 0.25)
_OVERLAP = (0.24, 0.28, 0.25, 0.19, 0.12, -0.14, -0.28, -0.42, -0.52, -0.62)
"""The share of a step in which both feet are down, or if negative neither."""
_LIFT_M = (0.05, 0.05, 0.05, 0.055, 0.06, 0.12, 0.17, 0.23, 0.3, 0.39)
"""The solver would take a slow foot that is any lower for one on the floor, and drag it."""
_UPSETS_M_S = (0.3, 0.63, 1.2, 1.8, 2.8)
_CATCHING_S, _STAGGERING_S = (0.78, 0.6, 0.47, 0.38, 0.3), (0.62, 0.48, 0.42, 0.36, 0.3)
"""From a push to the end of the first step, and each step after."""
_QUICKEST_S, _CATCHING_SWING_S = 0.23, 0.38
_LONGEST_BACK_M, _LONGEST_ASIDE_M = 0.54, 0.3
_PASSED_M, _ALONG_M, _ACROSS_M = 0.1, 0.46, 0.36
"""The ellipse about a footprint in which its hip can be: its centre, ahead, and its half axes."""
_UNDER_M = 0.1  # how far a foot may be to the wrong side of the hips
_STAGGER_DIP_M = 0.04  # of the hips. A real person's sank 3 cm, pushed from behind
_MOST_TWIST = math.radians(65.0)
HALF_STANCE_M, TOE_OUT = 0.113, math.radians(7.0)
_ASTRAY_M, _ASKEW = 0.11, math.radians(22.0)  # from its place, before a standing foot steps
_APART_M, _CLEAR_M = 0.15, 0.32  # between feet side by side, and one behind the other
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
def headroom(s: Record, ankle: Vec, socket: complex, straight: float) -> float:
    """The highest that a hip joint can be over a place, with its leg so straight."""
    gap = socket - complex(ankle[2], ankle[0])
    return ankle[1] + math.sqrt(max((straight * (LEG_M - s.slack_m)) ** 2 - abs(gap) ** 2, 0.2))


@routine
def seconds_left(s: Record, side: int) -> float:
    return (1.0 - s.feet[side].swung) * s.feet[side].span * s.step_s  # type: ignore[no-any-return]


@routine
def feet_heading(s: Record) -> float:
    return 0.5 * (s.feet[0].yaw + s.feet[1].yaw)  # type: ignore[no-any-return]


@routine
def _outward(t: Record, side: int) -> complex:
    return 1j * leftward(side) * way(t.heading[0] + 0.05 * t.heading[1])


@routine
def _in_ellipse(s: Record, offset: complex, heading: float) -> complex:
    local = offset * way(-heading)
    along_m = _ALONG_M - 0.08 * s.shaken - _PASSED_M * (1.0 - s.roll)
    return complex(local.real / along_m, local.imag / (_ACROSS_M - 0.06 * s.shaken))


@routine
def _seconds_in_reach(s: Record, t: Record, side: int) -> float:
    """Until the body leaves a planted foot behind."""
    heading, velocity = s.feet[side].yaw, velocity_of(t) + 0.6 * t.pending
    if abs(velocity) < 0.2 or t.is_swaying:
        return math.inf
    middle = s.feet[side].place + (_PASSED_M * s.roll + 0.03 * s.shaken) * way(heading)
    gap = socket_of(t, side, t.place + t.hips) - middle
    at, rate = _in_ellipse(s, gap, heading), _in_ellipse(s, velocity, heading)
    along = at * rate.conjugate() * (1.0 / abs(rate))
    left_s = (math.sqrt(max(1.0 - along.imag**2, 0.0)) - along.real) / abs(rate)
    outward = _outward(t, side)
    closing = part_along(velocity, outward)
    room = part_along(s.feet[side].place - t.place - t.hips, outward) + _UNDER_M
    if closing > 0.4:
        left_s = min(left_s, room / closing)
    return max(left_s, 0.0)


@routine
def _is_catching(t: Record) -> bool:
    """Whether it is toppling from a stand, with its first step still to land."""
    return not (t.is_caught or t.is_swaying) and abs(t.drive) < 0.3


@routine
def _pace(s: Record, t: Record, dt_s: float) -> None:
    local = (velocity_of(t) + t.pending + 0.15 * t.urge) * way(-t.heading[0])
    s.shaken = fade(upset(t), 1.0, 0.1)
    step_s = looked_up(abs(local), _SPEEDS_M_S, _STEP_S) * (1.0 + 0.15 * s.wary * (1.0 - s.run))
    step_s = min(step_s, looked_up(upset(t), _UPSETS_M_S, _STAGGERING_S) + 0.2 * s.wary)
    step_s = min(step_s, 0.55 / (1.0 + 0.2 * abs(t.heading[1])) + 0.15 * abs(local))
    if _is_catching(t):
        step_s = looked_up(t.jolt, _UPSETS_M_S, _CATCHING_S)
    step_s = min(step_s, _LONGEST_BACK_M / max(-local.real, 0.1))
    step_s = min(step_s, max(_LONGEST_ASIDE_M / max(abs(local.imag), 0.1), 0.3))
    step_s /= s.stubby**0.25  # a leg that can hardly fold takes short steps
    s.overlap = looked_up(abs(local), _SPEEDS_M_S, _OVERLAP)
    if s.feet[s.next].is_up and seconds_left(s, s.next) < 0.13:
        step_s = max(step_s, s.step_s)  # it is too late to land anywhere else
    if s.is_stepping and s.feet[1 - s.next].is_up:
        step_s = min(step_s, s.step_s + 0.01)
    elif s.is_stepping:
        due_s = _seconds_in_reach(s, t, 1 - s.next) + max(-s.overlap * step_s, 0.0)
        step_s = min(step_s, (due_s + 0.02) / max(1.0 - s.phase, 0.01))
    step_s = max(step_s, _QUICKEST_S)
    s.step_s += (step_s - s.step_s) * (share_of(dt_s, 0.05) if s.is_stepping else 1.0)
    s.free_s, s.step_s = step_s, s.ordered_s if s.ordered_s > 0.0 else s.step_s
    s.run += (fade(s.overlap, -0.25, 0.12) - s.run) * share_of(dt_s, 0.12)
    s.trail += (t.hips - s.trail) * share_of(dt_s, 0.3)


@routine
def _braced_stance(t: Record, side: int, ahead: complex) -> complex:
    """One foot goes towards a push that it expects, and the other away. In the body's frame."""
    local = t.braced * ahead.conjugate()
    return leftward(side) * complex(0.2 * local.real, 0.03 * abs(local) + 0.13 * abs(local.imag))


@routine
def _footprint(s: Record, t: Record, side: int, landing_s: float) -> tuple[complex, float]:
    """Where a foot that lands so soon should, and its yaw."""
    foot, other, sign = s.feet[side], s.feet[1 - side], leftward(side)
    speed = abs(velocity_of(t) + t.pending + t.urge * landing_s) * (not t.is_swaying)
    going, shaken = fade(speed, 1.0, 0.1), s.shaken
    turn = clamp(t.aim - t.heading[0], -1.0, 1.0) * min(0.5 + 1.5 * landing_s, 1.0)
    heading, catch_s = t.heading[0] + turn, (1.0 - s.phase * s.is_stepping) * s.step_s
    ahead, stance_s = way(heading), min(s.step_s, 0.62) * (1.0 + s.overlap)
    then = place_in(t, landing_s, catch_s)
    passed = (place_in(t, landing_s + 0.5 * stance_s, catch_s) - then) * ahead.conjugate()
    # A heel that rises lengthens the leg behind, so the body passes a foot early in its stance.
    forward = passed.real * (0.72 + 0.1 * shaken if passed.real > 0.0 else 1.1)
    straight = fade(abs(passed.imag), 0.03, 0.15) * going * (1.0 - shaken) * (passed.real > 0.0)
    half = HALF_STANCE_M - straight * (0.035 + 0.01 * s.run) * (1.0 - s.wary)
    # Under hips that stay high, a fast foot lands nearer, or its knee would be straight and snap.
    high = max(shaken, 1.0 - 1.0 / s.stubby**2) * fade(speed, 2.6, 1.4)
    forward = clamp(forward, -0.36, 0.28 + 0.03 * s.run * (1.0 - high) - 0.09 * high)
    own = complex(forward, sign * clamp(sign * passed.imag + half, 0.02, 0.29))
    stance = (1.0 - going) * foot.stance + (1.0 - 0.7 * going) * _braced_stance(t, side, ahead)
    then += going * s.trail
    place, yaw = then + ahead * own, heading + sign * TOE_OUT + (1.0 - going) * foot.stance_yaw
    place += ahead * stance
    if not (other.is_up and s.next == side):
        # Feet never cross, and only one that is well ahead or behind comes into line.
        beside = other.target if other.is_up else other.place
        widest = 1.35 / math.sqrt(s.stubby)
        their_yaw = other.target_yaw if other.is_up else other.yaw
        yaw = their_yaw + sign * clamp(sign * (yaw - their_yaw), -0.15 - 0.3 * going, widest)
        between = way(0.5 * (yaw + their_yaw))
        gap = (place - beside) * between.conjugate()
        least = _APART_M * (1.0 - fade(abs(gap.real), 1.8 * _CLEAR_M, 0.8 * _CLEAR_M))
        place += between * 1j * sign * clamp(least - sign * gap.imag, 0.0, 0.3)
    socket = then + ahead * complex(0.0, sign * HALF_HIPS_M)
    place = socket + at_most(place - socket, 0.37 - 0.05 * shaken + abs(stance))
    toes = max(-(t.wall[0] * way(-yaw)).real, 0.0)
    return clear_of_walls(t, place, 0.1 + 0.14 * toes), yaw


@routine
def _astray(s: Record, t: Record, side: int) -> float:
    """Over 1 for a foot that should step."""
    place, yaw = _footprint(s, t, side, s.step_s)
    foot = s.feet[side]
    return max(abs(place - foot.place) / _ASTRAY_M, abs(yaw - foot.yaw) / _ASKEW)  # type: ignore[no-any-return]


@routine
def _is_left_behind(s: Record, t: Record, side: int, hip_height: float) -> bool:
    """Whether the body is leaving a planted foot out of its reach, or turning too far over it."""
    twist = t.heading[0] - s.feet[side].yaw
    is_wrung = abs(twist) > _MOST_TWIST and twist * t.heading[1] > 0.0 and upset(t) > 0.7
    left_s, foot = _seconds_in_reach(s, t, side), s.feet[side]
    socket = socket_of(t, side, t.place + t.hips + 0.01 / s.roll * velocity_of(t))
    room = headroom(s, ankle_of(s, side, foot.pitch[0]), socket, 0.993)
    if left_s < 0.07 and (s.run > 0.3 or not s.feet[1 - side].is_up) and room < hip_height:
        return True
    # Nor does it drag the hips down in the instant before the other lands.
    is_behind = part_along(socket - foot.place, velocity_of(t)) > 0.0
    is_relieved = s.feet[1 - side].is_up and seconds_left(s, 1 - side) < 0.06
    if is_behind and is_relieved and room < hip_height - 0.004:
        return True
    # One who staggers lets a foot go rather than squat to keep it down.
    is_leaving = s.shaken > 0.8 * s.roll and is_behind
    lowest = HIP_HEIGHT_M - _STAGGER_DIP_M * math.sqrt(s.roll)
    if is_leaving and room < min(lowest, hip_height + 0.005):
        return True
    return is_wrung or left_s < 0.005


@routine
def _lift_off(s: Record, t: Record, side: int, span: float) -> None:
    foot = s.feet[side]
    foot.is_up, foot.swung, foot.span = True, 0.0, span
    foot.start, foot.start_yaw, foot.off_pitch = foot.place, foot.yaw, foot.pitch[0]
    foot.path, foot.slope = foot.place, 0j
    foot.aim, foot.target_yaw = _footprint(s, t, side, span * s.step_s)
    foot.target, velocity = foot.aim, velocity_of(t) + 0.3 * t.pending
    forward = max((velocity * way(-t.heading[0])).real, 0.6 * abs(velocity))
    foot.top = looked_up(forward, _SPEEDS_M_S, _LIFT_M) + 0.02 * min(upset(t), 1.0)
    foot.top += 0.04 * s.wary * (1.0 - s.run)
    foot.top = max(foot.top / s.stubby, min(foot.top, 0.05))
    foot.run = s.run


@routine
def join_swing(
    s: Record, t: Record, side: int, swung: float, left: float, velocity: complex
) -> None:
    """Take up a foot that is already in the air, to land it in so many steps."""
    foot, lift = s.feet[side], s.feet[side].lift
    _lift_off(s, t, side, left)
    foot.swung, foot.span = swung, left / (1.0 - swung)
    foot.slope, foot.top = velocity * foot.span * s.step_s, max(foot.top, min(lift, 0.4))


@routine
def _swing(s: Record, t: Record, side: int, steps: float, dt_s: float) -> None:
    """Along the cubic from where it is and how it moves to its target, which may shift."""
    foot, late = s.feet[side], 1.06 + 0.16 * s.feet[side].run  # a runner's foot trails
    before = foot.swung**late
    u = foot.swung = min(foot.swung + steps / foot.span, 1.0)
    left_s = seconds_left(s, side)
    foot.aim, yaw = _footprint(s, t, side, left_s)
    foot.target += at_most((foot.aim - foot.target) * share_of(dt_s, 0.03), 22.0 * left_s * dt_s)
    foot.target_yaw += (yaw - foot.target_yaw) * share_of(dt_s, 0.06) * fade(left_s, 0.16, 0.02)
    if foot.is_led:
        return
    rest = max(1.0 - before, 1e-9)
    k, gap, lead = (u**late - before) / rest, foot.target - foot.path, foot.slope * rest
    foot.path += gap * k * k * (3.0 - 2.0 * k) + lead * k * (1.0 - k) ** 2
    foot.slope = (gap * 6.0 * k + lead * (1.0 - 3.0 * k)) * ((1.0 - k) / rest)
    foot.yaw = foot.start_yaw + fade(u, 0.8, 0.0) * (foot.target_yaw - foot.start_yaw)
    arc = max(math.sin(math.pi * u ** (0.75 + 0.05 * foot.run)), 0.0)
    foot.lift = foot.top * arc**1.5 * math.tanh(u / max(0.12, 0.075 / (foot.span * s.step_s)))
    # It keeps to its own side of the hips, and swings wide of the other leg.
    outward = _outward(t, side)
    under = -lesser(part_along(foot.path - t.place - t.hips, outward) - 0.03, 0.0, 0.03)
    foot.path += outward * under * share_of(dt_s, 0.04) * fade(u, 0.15, 0.0) * fade(u, 0.7, 0.95)
    other = s.feet[1 - side]
    gap = (foot.path - other.place + 0.06 * (way(foot.yaw) - way(other.yaw))) * outward.conjugate()
    lacking = -lesser(gap.real - _APART_M - 0.01, 0.0, 0.03) * math.exp(
        -((gap.imag / _CLEAR_M) ** 2)
    )
    foot.place = foot.path + outward * min(lacking, 0.25) * fade(abs(u - 0.5), 0.2, 0.5)


@routine
def landing_pitch(s: Record, side: int) -> float:
    """A foot that steps forwards lands on its heel, and any other on its ball."""
    foot = s.feet[side]
    step = (foot.target - foot.start) * way(-foot.target_yaw)
    forward = clamp(step.real / 1.2, -0.5, 1.0)
    pitch = -(18.0 - 13.0 * foot.run) * forward if forward > 0.0 else -58.0 * forward
    return s.roll * (pitch + (12.0 - pitch) * s.wary)  # type: ignore[no-any-return]


@routine
def _roll(s: Record, t: Record, side: int, hip_height: float, dt_s: float) -> None:
    """A heel rises as the body passes over it, and as far as the leg needs."""
    foot = s.feet[side]
    if foot.is_up:
        forward = clamp(((foot.target - foot.start) * way(-foot.yaw)).real / 1.2, 0.0, 1.0)
        landing = landing_pitch(s, side)
        trailing = min(
            foot.off_pitch + 8.0 + (10.0 + 25.0 * foot.run) * forward, 68.0 + 17.0 * foot.run
        )
        trailing += (foot.off_pitch - trailing) * (1.0 - s.roll**2)  # long toes would drag
        goal = landing + (trailing - landing) * fade(foot.swung, 0.12, 0.85)
    else:
        socket = socket_of(t, side, t.place + t.hips + 0.06 * velocity_of(t))
        gap = (socket - foot.place) * way(-foot.yaw)
        highest = 62.0 * s.roll
        goal = highest * clamp((gap.real - 0.2 + 0.15 * s.wary) / 0.39, 0.0, 1.0) ** 1.7
        if gap.real < -0.15 and s.is_stepping and (velocity_of(t) * way(-foot.yaw)).real < 0.0:
            goal = -16.0 * s.roll * fade(gap.real, -0.4, -0.15)  # it leaves from its heel
        elif s.is_stepping:
            most = highest * fade(gap.real + 0.7 * abs(gap.imag), 0.3, -0.25)
            most *= fade(abs(gap), 0.3, 0.12)
            for _ in range(4):
                short = hip_height - headroom(s, ankle_of(s, side, goal), socket, 0.99)
                goal = clamp(goal + short / 0.003, goal, max(most, goal))
        goal = max(goal, foot.heel) if foot.heel > 0.0 else goal
    if not foot.is_led:
        follow(foot.pitch, goal, 0.05, dt_s)


@routine
def _set_off(s: Record, t: Record) -> None:
    left, right = _astray(s, t, 0), _astray(s, t, 1)
    if (max(left, right) > 1.0 or _is_catching(t)) and not (t.is_swaying and upset(t) > 0.05):
        # The foot on the side to which it goes or turns leads, or else the one that is behind.
        local = (velocity_of(t) + t.pending + 0.3 * t.urge) * way(-t.heading[0])
        lead = 6.0 * local.imag + 2.0 * (t.aim - t.heading[0]) + left - right
        s.is_stepping, s.phase, s.next = True, 0.0, 0 if lead > 1e-3 else 1
        if (left, right)[s.next] < 0.5 < (left, right)[1 - s.next]:
            s.next = 1 - s.next


@routine
def step_feet(s: Record, t: Record, hip_height: float, dt_s: float) -> None:
    _pace(s, t, dt_s)
    if not (s.is_stepping or s.is_held):
        _set_off(s, t)
    if s.is_stepping:
        steps, own, other = dt_s / s.step_s, s.next, 1 - s.next
        wait = max(s.overlap, 1.0 - _CATCHING_SWING_S / s.step_s) if _is_catching(t) else s.overlap
        is_due = _is_left_behind(s, t, own, hip_height) or _seconds_in_reach(s, t, other) < 0.1
        if not (s.feet[own].is_up or s.is_held) and (s.phase >= wait or is_due):
            if _astray(s, t, own) > 0.6 or abs(velocity_of(t)) > 0.25 or _is_catching(t):
                s.phase = min(s.phase, 0.55)
                _lift_off(s, t, own, 1.0 - s.phase)
            else:
                s.is_stepping = False
        may_fly = s.is_stepping and s.feet[own].is_up and not (s.feet[other].is_up or s.is_held)
        is_due = s.phase > 0.12 - 0.09 * s.shaken and _is_left_behind(s, t, other, hip_height)
        if may_fly and (s.phase >= 1.0 + s.overlap or is_due):
            _lift_off(s, t, other, 2.0 - s.phase)
        s.phase += steps
        for side in range(2):
            if s.feet[side].is_up and not s.feet[side].is_marked:
                _swing(s, t, side, steps, dt_s)
        if s.feet[own].is_up and s.phase >= 1.0 and not s.feet[own].is_led:
            s.feet[own].is_up, s.feet[own].lift = False, 0.0
            s.phase, s.next, s.landings = s.phase - 1.0, other, s.landings + 1
            t.is_caught |= t.pushed_s > 0.2 and not t.is_swaying
    for side in range(2):
        _roll(s, t, side, hip_height, dt_s)
