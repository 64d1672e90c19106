"""A foot that a move swings for the gait: through waypoints, to a footprint, by a time.

Every stretch is a cubic from where the foot is and how it moves, so it may be taken over in the
air, and its course may be cut short.
"""

import math

import numpy as np

from jostle._core.compiled import routine
from jostle._core.vec import Record
from jostle._motion.actor.figure import clamp
from jostle._motion.actor.stepping import landing_pitch
from jostle._motion.actor.travel import velocity_of

_Z, _X, _YAW, _LIFT, _PITCH = range(5)
_MOST_POINTS = 5  # with its start and its landing
_SOONEST_S = 0.06  # of a waypoint
_LONGEST_STEP_S, _QUICKEST_STEP_S = 0.8, 0.2
FREE = math.nan
"""What a waypoint leaves open."""

COURSE = np.dtype(
    [
        ("now", "f8", (5, 2)),  # each column's value and rate, whoever moves the foot
        ("count", "i8"),
        ("times_s", "f8", _MOST_POINTS),
        ("points", "f8", (_MOST_POINTS, 5)),
        ("clock_s", "f8"),
        ("lands_s", "f8"),
        ("landing_deg", "f8"),  # its pitch, or `FREE` for the gait's
        ("swung", "f8"),
    ],
    align=True,
)


@routine
def glide(state: Record, goal: float, goal_rate: float, left_s: float, dt_s: float) -> None:
    """Move a value and its rate along the cubic that reaches a goal so soon."""
    if dt_s >= left_s - 1e-6:
        state[0], state[1] = goal, goal_rate
        return
    k, gap, first, last = dt_s / left_s, goal - state[0], state[1] * left_s, goal_rate * left_s
    square, cube = 3.0 * gap - 2.0 * first - last, first + last - 2.0 * gap
    state[0] += k * (first + k * (square + k * cube))
    state[1] = (first + k * (2.0 * square + 3.0 * k * cube)) / left_s


@routine
def _columns(foot: Record) -> tuple[float, float, float, float, float]:
    return foot.place.real, foot.place.imag, foot.yaw, foot.lift, foot.pitch[0]


@routine
def watch(c: Record, foot: Record, dt_s: float) -> None:
    """After the gait's step: how a foot that it moves is moving."""
    if dt_s > 0.0 and not foot.is_led:
        values = _columns(foot)
        for k in range(5):
            c.now[k, 0], c.now[k, 1] = values[k], foot.is_up * (values[k] - c.now[k, 0]) / dt_s
        c.now[_PITCH, 1] = foot.pitch[1]


@routine
def _restart(c: Record, foot: Record, lands_s: float, landing_deg: float) -> None:
    c.count, c.clock_s, c.lands_s, c.landing_deg, c.times_s[0] = 1, 0.0, lands_s, landing_deg, 0.0
    values = _columns(foot)
    for k in range(5):
        c.points[0, k] = c.now[k, 0] = values[k]
    foot.is_marked = False


@routine
def lead(c: Record, g: Record, side: int, lands_s: float, landing_deg: float) -> None:
    """Take a foot, to land so soon where the gait would put it. Waypoints may follow."""
    foot = g.steps.feet[side]
    if not foot.is_up:
        foot.start, foot.target_yaw, foot.swung, foot.run = foot.place, foot.yaw, 0.0, g.steps.run
        foot.target = foot.place + velocity_of(g.travel) * (lands_s + 0.3)
    foot.is_up, foot.is_led, c.swung = True, True, min(foot.swung, 0.7)
    _restart(c, foot, lands_s, landing_deg)


@routine
def mark(foot: Record, place: complex, yaw: float) -> None:
    """Land a led foot just there."""
    foot.is_marked, foot.target, foot.target_yaw = True, place, yaw


@routine
def via(c: Record, in_s: float, place: complex, yaw: float, lift: float, pitch_deg: float) -> None:
    """Add a waypoint, unless it comes too soon after the last."""
    if c.times_s[c.count - 1] + _SOONEST_S <= in_s < c.lands_s:
        values = place.real, place.imag, yaw, lift, pitch_deg
        for k in range(5):
            c.points[c.count, k] = values[k]
        c.times_s[c.count], c.count = in_s, c.count + 1


@routine
def arch(c: Record, in_s: float, lift: float, pitch_deg: float) -> None:
    via(c, in_s, complex(FREE, FREE), FREE, lift, pitch_deg)


@routine
def let_drift(c: Record, foot: Record) -> None:
    """A led foot keeps its times and heights, and goes wherever the gait needs it."""
    foot.is_marked = False
    for point in range(1, c.count):
        c.points[point, _Z], c.points[point, _X] = FREE, FREE


@routine
def cut_short(c: Record, foot: Record) -> None:
    """Put a led foot down soon, wherever the gait needs it."""
    if foot.is_led and c.lands_s - c.clock_s > 0.14:
        _restart(c, foot, min(c.lands_s - c.clock_s + 0.05, 0.22 + 0.3 * foot.lift), FREE)
        arch(c, 0.45 * c.lands_s, max(0.65 * foot.lift, 0.04), FREE)


@routine
def _neighbour(c: Record, point: int, column: int, step: int) -> int:
    point += step
    while math.isnan(c.points[point, column]):
        point += step
    return point


@routine
def _rate_at(c: Record, point: int, column: int) -> float:
    """A foot sweeps through its waypoints, but rises and turns no further than they say."""
    if point == c.count:
        return 0.0
    before, after = _neighbour(c, point, column, -1), _neighbour(c, point, column, 1)
    values, times_s = c.points[:, column], c.times_s
    come = (values[point] - values[before]) / (times_s[point] - times_s[before])
    go = (values[after] - values[point]) / (times_s[after] - times_s[point])
    if column <= _X:
        return 0.5 * (come + go)  # type: ignore[no-any-return]
    return 2.0 * come * go / (come + go) if come * go > 0.0 else 0.0


@routine
def _swing(c: Record, s: Record, side: int, dt_s: float) -> None:
    foot, end = s.feet[side], c.points[c.count]
    end[_Z], end[_X], end[_YAW], end[_LIFT] = foot.target.real, foot.target.imag, foot.target_yaw, 0
    end[_PITCH] = landing_pitch(s, side) if math.isnan(c.landing_deg) else c.landing_deg
    c.times_s[c.count], until_s = c.lands_s, c.clock_s + dt_s
    for k in range(5):
        at_s = c.clock_s
        for point in range(1, c.count + 1):
            if at_s < min(c.times_s[point], until_s) and not math.isnan(c.points[point, k]):
                left_s = c.times_s[point] - at_s
                glide(c.now[k], c.points[point, k], _rate_at(c, point, k), left_s, until_s - at_s)
                at_s = c.times_s[point]
    foot.place, foot.yaw = complex(c.now[_Z, 0], c.now[_X, 0]), c.now[_YAW, 0]
    foot.lift, foot.pitch[1] = max(c.now[_LIFT, 0], 0.0), c.now[_PITCH, 1]
    foot.pitch[0], c.clock_s = clamp(c.now[_PITCH, 0], -30.0, 90.0), until_s


@routine
def _land(g: Record, side: int) -> None:
    s, t = g.steps, g.travel
    s.feet[side].is_up, s.feet[side].is_led, s.feet[side].is_marked = False, False, False
    s.feet[side].lift, s.landings = 0.0, s.landings + 1
    if s.next == side:
        s.phase, s.next = 0.0, 1 - side
    t.is_caught |= t.pushed_s > 0.2 and not t.is_swaying


@routine
def swing_led_feet(courses: Record, g: Record, dt_s: float) -> None:
    """Before the gait's step, whose own count of the steps is kept true."""
    s = g.steps
    for side in range(2):
        c, foot = courses[side], s.feet[side]
        if foot.is_led:
            foot.swung = c.swung
            c.swung += (1.0 - c.swung) * min(dt_s / (c.lands_s - c.clock_s), 1.0)
            foot.swung = c.swung if foot.is_marked else foot.swung
            _swing(c, s, side, dt_s)
            if c.clock_s >= c.lands_s - 1e-6:
                _land(g, side)
    own, other = s.feet[s.next], s.feet[1 - s.next]
    is_sooner = own.is_led and _left_s(courses[1 - s.next]) < _left_s(courses[s.next])
    if other.is_led and (is_sooner or not own.is_up):
        s.next = 1 - s.next
    if s.feet[s.next].is_led:
        left_s = _left_s(courses[s.next]) + dt_s
        s.phase = clamp(min(s.phase * s.is_stepping, 1.0 - left_s / _LONGEST_STEP_S), 0.0, 0.99)
        s.is_stepping, s.ordered_s = True, left_s / (1.0 - s.phase)
    elif s.is_held and not own.is_up and s.phase > 0.6:
        s.is_stepping = False
    for side in range(2):
        foot, step_s = s.feet[side], s.ordered_s if s.ordered_s > 0.0 else s.step_s
        if foot.is_led:
            left_s = _left_s(courses[side]) + (0.0 if foot.is_marked else dt_s)
            foot.span = left_s / (max(1.0 - foot.swung, 1e-6) * step_s)


@routine
def _left_s(c: Record) -> float:
    return c.lands_s - c.clock_s  # type: ignore[no-any-return]


@routine
def fall_in(s: Record, side: int, lands_s: float) -> None:
    """Quicken or slow the gait's steps, so that a foot lands just so soon."""
    if s.is_stepping and 0.05 < lands_s < 2.5:
        steps = 1.0 - s.phase + (s.next != side)
        steps += 2.0 * max(math.ceil(0.5 * (lands_s / s.free_s - steps) - 0.22), 0)
        s.ordered_s = clamp(lands_s / max(steps, 0.01), _QUICKEST_STEP_S, 1.25 * s.free_s)
