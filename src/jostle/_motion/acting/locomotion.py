"""Walking and running: a path, a speed along it, and the footfalls that keep to both.

The tables of gait are our own, for an adult. Other bodies move as one would at the same Froude
number, so a child runs where a giant strolls.
"""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from jostle._core.arrays import Floats
from jostle._core.easing import FPS, blurred, frame_at, least_jerk
from jostle._motion.acting.foot_tracks import GRAVITY_M_S2
from jostle._motion.acting.plan import (
    ADULT_LEG_M,
    LEFTWARD,
    OTHER,
    Footfall,
    Footprint,
    Places,
    Plan,
)
from jostle._motion.acting.turning_steps import shuffle, shuffle_towards, time_for, uncrossed

_FASTEST_M_S, _KEENEST_M_S2 = 7.0, 5.0
_SLOWEST_M_S = 0.6
_SPEEDS_M_S = (0.0, 0.6, 1.25, 1.55, 1.8, 3.0, 5.0, 8.0)
_STEP_S = (0.54, 0.6, 0.51, 0.44, 0.375, 0.35, 0.3, 0.24)
_OVERLAP = (0.24, 0.26, 0.2, 0.13, -0.14, -0.36, -0.52, -0.6)
"""The share of a step in which both feet are down, or if negative neither."""
_LIFT = (0.032, 0.04, 0.055, 0.065, 0.12, 0.23, 0.36, 0.46)
SHORT_WAY = 0.8
_TURNED_IN_STRIDE, _TURNED_ON_ARRIVAL = math.radians(62.0), math.radians(38.0)
_SAMPLES = 24  # of the path, between two of its points


@dataclass(frozen=True)
class Leg:
    """Part of a journey: through these places to the last, by a time."""

    places: Sequence[complex]
    arrive_s: float


@dataclass(frozen=True, eq=False)
class _Course:
    """Where a body means to be at each time, were it on wheels."""

    t: Floats
    places: Places
    yaws: Floats
    speeds_m_s: Floats
    """As an adult would feel them."""
    efforts: Floats
    """Its acceleration, in g."""

    def at(self, time_s: float) -> Footprint:
        place, yaw = (np.interp(time_s, self.t, track) for track in (self.places, self.yaws))
        return Footprint(complex(place), float(yaw))

    def gait(self, time_s: float, table: Sequence[float]) -> float:
        return float(np.interp(np.interp(time_s, self.t, self.speeds_m_s), _SPEEDS_M_S, table))


def least_time_s(plan: Plan, distance: float, turn: float = 0.0) -> float:
    """For a sprint from a stand to a stand, after turning by so many radians."""
    length_m = distance * ADULT_LEG_M
    top_m_s = min(math.sqrt(length_m * _KEENEST_M_S2) + 1e-9, _FASTEST_M_S)
    running_s = length_m / top_m_s + top_m_s / _KEENEST_M_S2
    return plan.build.pace * (0.35 + 0.17 * abs(turn) + running_s)


def length_of(start: complex, legs: Sequence[Leg]) -> float:
    return float(np.abs(np.diff([start, *(p for leg in legs for p in leg.places)])).sum())


def travel(plan: Plan, start_s: float, legs: Sequence[Leg], facing: complex | None = None) -> None:
    """Go through the legs of a journey and stand at its end, facing a place."""
    start_s, end_s, end = max(start_s, plan.free_s), legs[-1].arrive_s, legs[-1].places[-1]
    if length_of(plan.stand.place, legs) < SHORT_WAY:
        stand = Footprint(end, plan.stand.yaw)
        stance = plan.stance_at(stand if facing is None else stand.facing(facing))
        shuffle(plan, stance, max(start_s, end_s - time_for(plan, stance)), end_s)
        return
    start_s = _set_off(plan, start_s, legs)
    stand = _course(plan, start_s, legs).at(end_s)
    goal = stand if facing is None else stand.facing(facing)
    turn = goal.yaw - stand.yaw
    if abs(turn) > _TURNED_ON_ARRIVAL:  # it gets there early, and turns the rest on the spot
        spare_s = end_s - start_s - 1.25 * least_time_s(plan, length_of(plan.stand.place, legs))
        turning_s = min(plan.build.pace * (0.3 + 0.27 * abs(turn)), max(spare_s, 0.0))
        legs = hurried(legs, start_s, end_s - turning_s)
        turn = math.copysign(_TURNED_ON_ARRIVAL, turn)
    course = _course(plan, start_s, legs, turn)
    last = plan.stance_at(Footprint(end, stand.yaw + turn))
    _stride(plan, course, start_s, legs[-1].arrive_s, last, "right" if turn > 0 else "left", turn)
    shuffle(plan, plan.stance_at(Footprint(end, goal.yaw)), 0.0, end_s)


def run_up(plan: Plan, start_s: float, legs: Sequence[Leg], side: str, onto: Footprint) -> None:
    """Travel without slowing, so that one foot lands on a print as the last leg ends."""
    start_s, end_s = _set_off(plan, max(start_s, plan.free_s), legs), legs[-1].arrive_s
    arriving = _course(plan, start_s, legs, stops=False).at(end_s).yaw
    turn = cmath.phase(onto.ahead * cmath.exp(-1j * arriving))
    course = _course(plan, start_s, legs, turn, stops=False)
    _stride(plan, course, start_s, end_s, {side: Footprint(onto.place, arriving + turn)}, side, 1.0)


def hurried(legs: Sequence[Leg], start_s: float, end_s: float) -> list[Leg]:
    """The same journey, timed to end at another moment."""
    scale = (end_s - start_s) / max(legs[-1].arrive_s - start_s, 1e-6)
    if len(legs) > 1 and end_s - legs[-2].arrive_s > 0.6 * (legs[-1].arrive_s - legs[-2].arrive_s):
        return [*legs[:-1], Leg(legs[-1].places, end_s)]
    return [Leg(leg.places, start_s + scale * (leg.arrive_s - start_s)) for leg in legs]


def _set_off(plan: Plan, start_s: float, legs: Sequence[Leg]) -> float:
    """When it starts to walk: after turning round, and late if it would otherwise creep."""
    stand, pace = plan.stand, plan.build.pace
    slowest_s = pace * (1.0 + length_of(stand.place, legs[:1]) * ADULT_LEG_M / _SLOWEST_M_S)
    start_s = max(start_s, legs[0].arrive_s - slowest_s)
    turn = _course(plan, start_s, legs, eased=False).yaws[0] - stand.yaw
    if abs(turn) > _TURNED_IN_STRIDE:
        steps = 1 if abs(turn) < 2.0 * _TURNED_IN_STRIDE else 2
        stance = plan.stance_at(Footprint(stand.place, stand.yaw + turn))
        shuffle_towards(plan, stance, start_s, start_s + (0.12 + 0.26 * steps) * pace)
    return max(start_s, plan.free_s)


def _path(points: Sequence[complex]) -> Places:
    """A curve through places, which swings no wider at a corner than its shorter side allows."""
    at = np.array(points)
    chords = np.diff(at)
    lengths = np.maximum(np.abs(chords), 1e-9)
    ways = chords / lengths
    middles = (ways[1:] + ways[:-1]) / 2 * np.minimum(lengths[1:], lengths[:-1])
    slopes = np.concatenate([chords[:1], middles, chords[-1:]])
    u = np.arange(_SAMPLES) / _SAMPLES
    bowed = u * (1 - u) * (slopes[:-1, None] * (1 - u) - slopes[1:, None] * u)
    return np.append(at[:-1, None] + chords[:, None] * u * u * (3 - 2 * u) + bowed, at[-1])


def _course(
    plan: Plan,
    start_s: float,
    legs: Sequence[Leg],
    last_turn: float = 0.0,
    *,
    stops: bool = True,
    eased: bool = True,
) -> _Course:
    stand, pace = plan.stand, plan.build.pace
    path = _path([stand.place, *(place for leg in legs for place in leg.places)])
    along = np.append(0.0, np.cumsum(np.abs(np.diff(path))))
    marks = along[_SAMPLES * np.cumsum([0, *(len(leg.places) for leg in legs)])]
    end_s = max(legs[-1].arrive_s, start_s + 0.6 * pace)
    first_s, last_s = start_s + 0.05 * pace, end_s - (0.12 * pace if stops else 0.0)
    usual_m_s = along[-1] * ADULT_LEG_M * pace / (last_s - first_s)
    ramp_s = min(pace * (0.5 + 0.3 * usual_m_s), 0.46 * (last_s - first_s))
    times_s = np.array([first_s, *(leg.arrive_s for leg in legs[:-1]), last_s])
    first_s, last_s = first_s + 0.5 * ramp_s, last_s - (0.5 * ramp_s if stops else 0.0)
    apart_s = 0.35 * (last_s - first_s) * marks / max(marks[-1], 1e-9)
    apart_s += 1e-3 * np.arange(len(marks))
    times_s = np.clip(times_s, first_s + apart_s, last_s - apart_s[-1] + apart_s)
    t = np.arange(start_s - ramp_s - pace, end_s + ramp_s + 2.0 * pace, 1.0 / FPS)
    gone = np.interp(t, times_s, marks)
    if not stops:
        gone += np.maximum(t - last_s, 0.0) * np.diff(marks)[-1] / np.diff(times_s)[-1]
        path = np.append(path, path[-1] + 1e3 * np.exp(1j * np.angle(path[-1] - path[-2])))
        along = np.append(along, along[-1] + 1e3)
    # A running mean gives even speeds a start and a stop. The blur rounds off corners.
    gone = uniform_filter1d(gone, 2 * frame_at(0.5 * ramp_s) + 1, mode="nearest")
    places = blurred(np.interp(gone, along, path), pace * min(0.45 + 0.2 * usual_m_s, 1.3))
    moving = np.flatnonzero(np.abs(np.diff(path)) > 1e-6)
    ways = np.unwrap(np.angle(np.diff(path)[moving] / stand.ahead)) if len(moving) else np.zeros(1)
    yaws = blurred(np.interp(gone, along[moving] if len(moving) else [0.0], ways), 1.2 * pace)
    if eased:
        yaws -= yaws[0] * (1.0 - least_jerk((t - start_s + 0.1 * pace) / (0.85 * pace)))
    yaws += last_turn * least_jerk((t - end_s + 1.2 * pace) / (1.2 * pace))
    speeds_m_s = np.abs(np.gradient(places)) * FPS * ADULT_LEG_M * pace
    efforts = np.abs(np.gradient(np.gradient(places))) * FPS**2 * plan.build.leg_m / GRAVITY_M_S2
    return _Course(t, places.astype(complex), stand.yaw + yaws, speeds_m_s, efforts)


def _first_foot(plan: Plan, course: _Course, start_s: float) -> tuple[str, bool]:
    """The one that is behind, or on the side that it turns to; and whether that matters."""
    if plan.falls and plan.free_s > start_s - 0.1 and not plan.falls[-1].unseen:
        return OTHER[plan.falls[-1].side], True
    stand, soon = plan.stand, course.at(start_s + plan.build.pace)
    behind = ((plan.foot("right").place - plan.foot("left").place) / soon.ahead).real
    turn = soon.yaw - stand.yaw
    wish = turn if abs(turn) > 0.5 else 2.0 * behind
    return "left" if wish >= 0 else "right", abs(wish) > 0.4


def _stride(
    plan: Plan,
    course: _Course,
    start_s: float,
    end_s: float,
    last: dict[str, Footprint],
    last_side: str,
    last_turn: float,
) -> None:
    """Footfalls along a course, ending on the `last` prints. The last foot to land is `last_side`
    if there is a turn to finish."""
    pace, top_m_s = plan.build.pace, float(course.speeds_m_s.max())
    # One who is about to run, or has just been running, takes quick steps even while slow.
    longest_s = float(np.interp(top_m_s, (1.2, 2.2), (0.6, 0.38)))
    first_s = start_s + pace * min(0.5, longest_s)
    t = np.linspace(first_s, max(end_s, first_s + 0.25 * pace), 200)
    step_s = np.interp(np.interp(t, course.t, course.speeds_m_s), _SPEEDS_M_S, _STEP_S)
    step_s = np.minimum(step_s, longest_s) * np.interp(
        np.interp(t, course.t, course.efforts), (0.1, 0.5), (1.0, 0.82)
    )
    phase = np.append(0.0, np.cumsum(np.diff(t) / (pace * step_s[1:])))
    (side, is_bound), count = _first_foot(plan, course, start_s), round(phase[-1] + 0.15)
    # A short dash has no time to open its stride.
    length = abs(last[last_side].place - plan.stand.place)
    count = max(count, min(math.ceil(length / 0.8), int((t[-1] - t[0]) / (0.25 * pace)), 5), 1)
    if abs(last_turn) > 0.3 and (side if count % 2 == 0 else OTHER[side]) != last_side:
        if is_bound:
            count += 1 if phase[-1] + 0.5 > count or count < 5 else -1
        else:
            side = OTHER[side]
    strikes_s = np.interp(np.linspace(0.0, phase[-1], count + 1), phase, t)
    spans_s = np.diff(strikes_s, prepend=start_s, append=2 * strikes_s[-1] - strikes_s[-2])
    for i, strike_s in enumerate(strikes_s.tolist()):
        off_s = strike_s - spans_s[i]
        overlap = course.gait(off_s, _OVERLAP) if i else 0.24
        stance_s = spans_s[i + 1] * (1.0 + course.gait(strike_s + spans_s[i + 1], _OVERLAP))
        run = course.gait(off_s + 0.3 * spans_s[i], (0, 0, 0, 0, 0.7, 1, 1, 1)) if i else 0.0
        if i > count - len(last):
            to = last[side] if len(last) == 1 else uncrossed(plan, side, last[side])
        else:
            wide = plan.build.track - 0.012 * run
            to = course.at(strike_s + 0.5 * stance_s).moved(0.0, LEFTWARD[side] * wide)
            to = uncrossed(plan, side, to)
        drive = min(abs(to.place - plan.foot(side).place) / 1.4, 1.0)
        closes = i == count and len(last) == 2
        plan.add(
            Footfall(
                side,
                off_s + overlap * spans_s[i],
                strike_s,
                to,
                course.gait(off_s + 0.3 * spans_s[i], _LIFT) if i else 0.035,
                max(56.0 * drive, 12.0) + 22.0 * run,
                -4.0 if closes else (-17.0 + 11.0 * run) * math.sqrt(drive),
                run,
                0.0 if i > count - 2 and len(last) == 2 else drive,
            )
        )
        side = OTHER[side]
