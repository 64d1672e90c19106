"""Steps on the spot: turning, side-stepping, and taking up a stance."""

import math
from collections.abc import Mapping

import numpy as np

from jostle._body.roles import SIDES
from jostle._motion.acting.plan import LEFTWARD, OTHER, Footfall, Footprint, Plan, between

STEP_S, QUICKEST_STEP_S = 0.42, 0.25
_WIDEST_TURN, _MOST_TOED_IN = math.radians(92.0), math.radians(22.0)
_MOST_STEPS = 14
_LONGEST_STEP, _LONGEST_SIDE_STEP = 0.68, 0.45
_SAME_PLACE, _SAME_YAW = 0.025, math.radians(9.0)


def steps_to(plan: Plan, stance: Mapping[str, Footprint]) -> list[tuple[str, Footprint]]:
    """The fewest footprints that lead to a stance. Each foot in turn gets as near to its own as
    the other lets it, and for choice the one on the side that the body turns or goes to leads."""
    start, goal = plan.stand, between(stance["left"], stance["right"])
    way = (goal.place - start.place) / between(start, goal).ahead
    lead = "left" if 0.35 * (goal.yaw - start.yaw) + way.imag > 0 else "right"

    def led_by(side: str) -> list[tuple[str, Footprint]]:
        feet, steps = {each: plan.foot(each) for each in SIDES}, []
        for tries in range(_MOST_STEPS + 2):
            other, to = feet[OTHER[side]], stance[side]
            if not _is_same(other, stance[OTHER[side]]) and tries < _MOST_STEPS:
                to = _within_reach(plan, side, to, other)
            if not _is_same(feet[side], to):
                steps.append((side, to))
                feet[side] = to
            side = OTHER[side]
        return steps

    return min(led_by(lead), led_by(OTHER[lead]), key=len)


def time_for(plan: Plan, stance: Mapping[str, Footprint]) -> float:
    """The seconds that it takes to reach a stance in comfort."""
    return len(steps_to(plan, stance)) * STEP_S * plan.build.pace


def shuffle(
    plan: Plan, stance: Mapping[str, Footprint], start_s: float, by_s: float = math.inf
) -> None:
    """Step into a stance, hurrying as far as feet can if it must be done by a time."""
    _take(plan, steps_to(plan, stance), max(start_s, plan.free_s), by_s)


def shuffle_towards(
    plan: Plan, stance: Mapping[str, Footprint], start_s: float, by_s: float
) -> None:
    """Like `shuffle`, but leave out the steps that there is no time for."""
    steps, start_s = steps_to(plan, stance), max(start_s, plan.free_s)
    count = min(max(by_s - start_s, 0.0) / (QUICKEST_STEP_S * plan.build.pace), len(steps))
    _take(plan, steps[: int(count)], start_s, by_s)


def step(
    plan: Plan, side: str, to: Footprint, off_s: float, on_s: float, lift: float = 0.04
) -> None:
    """One step: onto the heel going forward, and onto the toes going back or aside."""
    stride = (to.place - plan.foot(side).place) / to.ahead
    leaving = float(np.interp(stride.real, [-0.5, 0.0, 0.8], [-6.0, 13.0, 30.0]))
    landing = float(np.interp(stride.real, [-0.5, 0.0, 0.25, 0.8], [20.0, 7.0, -6.0, -14.0]))
    plan.add(Footfall(side, off_s, on_s, to, lift + 0.03 * abs(stride), leaving, landing))


def tidy(plan: Plan, start_s: float, by_s: float) -> None:
    """Bring the feet side by side if there is time, moving only one of them if that will do."""
    stand, last = plan.stand, max(SIDES, key=plan.landed_s)
    beside = plan.foot(last).moved(0.0, -LEFTWARD[last] * plan.build.stance)
    is_square = abs(beside.yaw - stand.yaw) < _SAME_YAW and abs(beside.place - stand.place) < 0.3
    stance = plan.stance_at(beside if is_square else stand)
    if max(start_s, plan.free_s) + time_for(plan, stance) <= by_s:
        shuffle(plan, stance, start_s)


def uncrossed(plan: Plan, side: str, to: Footprint, other: Footprint | None = None) -> Footprint:
    """A footprint moved out, and turned, as far as keeps that leg clear of the other."""
    other, sign = other or plan.foot(OTHER[side]), LEFTWARD[side]
    opened = min(max(sign * (to.yaw - other.yaw), -_MOST_TOED_IN), _WIDEST_TURN)
    to = Footprint(to.place, other.yaw + sign * opened)
    outward = 1j * sign * between(to, other).ahead
    # Feet at an angle need more room, for their heels or their toes.
    room = 1.7 * plan.build.track + (0.04 if opened > 0 else -0.2) * opened
    lacking = max(room - ((to.place - other.place) / outward).real, 0.0)
    return Footprint(to.place + lacking * outward, to.yaw)


def _within_reach(plan: Plan, side: str, to: Footprint, other: Footprint) -> Footprint:
    to = uncrossed(plan, side, to, other)
    beside = between(to, other).ahead * 2j * LEFTWARD[side] * plan.build.stance
    way = (to.place - other.place - beside) / between(to, other).ahead
    over = max(math.hypot(way.real / _LONGEST_STEP, way.imag / _LONGEST_SIDE_STEP), 1.0)
    return Footprint(other.place + beside + between(to, other).ahead * way / over, to.yaw)


def _is_same(a: Footprint, b: Footprint) -> bool:
    return abs(a.place - b.place) <= _SAME_PLACE and abs(a.yaw - b.yaw) <= _SAME_YAW


def _take(plan: Plan, steps: list[tuple[str, Footprint]], start_s: float, by_s: float) -> None:
    least_s, usual_s = QUICKEST_STEP_S * plan.build.pace, STEP_S * plan.build.pace
    each_s = min(max((by_s - start_s) / max(len(steps), 1), least_s), usual_s)
    for side, to in steps:
        step(plan, side, to, start_s + 0.18 * each_s, start_s + each_s)
        start_s = plan.free_s
