"""Steps on the spot: turning, side-stepping, and taking up a stance."""

import cmath
import math
from collections.abc import Mapping

import numpy as np

from jostle._body.roles import SIDES
from jostle._motion.acting.plan import LEFTWARD, OTHER, Footfall, Plan, Print, between

STEP_S, QUICKEST_STEP_S = 0.42, 0.25
_WIDEST_TURN = math.radians(92.0)
_LONGEST_STEP, _LONGEST_SIDE_STEP = 0.62, 0.42
_SAME_PLACE, _SAME_YAW = 0.025, math.radians(9.0)


def steps_to(plan: Plan, stance: Mapping[str, Print]) -> list[tuple[str, Print]]:
    """The footprints that lead to a stance. The foot on the side that it goes to opens the way,
    and the other closes up, so that they never cross."""
    start, goal = plan.stand, between(stance["left"], stance["right"])
    turn, way = goal.yaw - start.yaw, (goal.place - start.place) / between(start, goal).ahead
    needs = abs(turn) / _WIDEST_TURN, abs(way) / _LONGEST_STEP, abs(way.imag) / _LONGEST_SIDE_STEP
    pairs = max(math.ceil(max(needs)), 1)
    lead = "left" if 0.35 * turn + way.imag > 0 else "right"
    feet, steps = {side: plan.foot(side) for side in SIDES}, []
    for pair in range(1, pairs + 1):
        prints = stance if pair == pairs else plan.stance_at(between(start, goal, pair / pairs))
        is_blocked = _room(lead, prints[lead], feet[OTHER[lead]]) < plan.build.track
        for side in (OTHER[lead], lead) if is_blocked else (lead, OTHER[lead]):
            to, now = prints[side], feet[side]
            if abs(to.place - now.place) > _SAME_PLACE or abs(to.yaw - now.yaw) > _SAME_YAW:
                steps.append((side, to))
                feet[side] = to
    return steps


def time_for(plan: Plan, stance: Mapping[str, Print]) -> float:
    """The seconds that it takes to reach a stance in comfort."""
    return len(steps_to(plan, stance)) * STEP_S * plan.build.pace


def shuffle(
    plan: Plan, stance: Mapping[str, Print], start_s: float, by_s: float = math.inf
) -> None:
    """Step into a stance, hurrying as far as feet can if it must be done by a time."""
    steps, pace, now_s = steps_to(plan, stance), plan.build.pace, max(start_s, plan.free_s)
    each_s = min(max((by_s - now_s) / max(len(steps), 1), QUICKEST_STEP_S * pace), STEP_S * pace)
    for side, to in steps:
        step(plan, side, to, now_s + 0.2 * each_s, now_s + each_s)
        now_s = plan.free_s


def shuffle_towards(plan: Plan, stance: Mapping[str, Print], start_s: float, by_s: float) -> None:
    """Step into a stance, or into as much of it as there is time for."""
    spare_s = by_s - max(start_s, plan.free_s)
    for share in (1.0, 0.7, 0.45, 0.25):
        part = {side: between(plan.foot(side), stance[side], share) for side in SIDES}
        if len(steps_to(plan, part)) * QUICKEST_STEP_S * plan.build.pace <= spare_s:
            shuffle(plan, part, start_s, by_s)
            return


def step(plan: Plan, side: str, to: Print, off_s: float, on_s: float, lift: float = 0.04) -> None:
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


def _room(side: str, foot: Print, other: Print) -> float:
    """How far a foot is to its own side of the other."""
    across = (foot.place - other.place) * cmath.exp(-0.5j * (foot.yaw + other.yaw))
    return LEFTWARD[side] * across.imag


def uncrossed(plan: Plan, side: str, to: Print) -> Print:
    """A footprint moved out, and turned, as far as keeps that leg clear of the other."""
    other, sign = plan.foot(OTHER[side]), LEFTWARD[side]
    opened = min(max(sign * (to.yaw - other.yaw), math.radians(-28.0)), _WIDEST_TURN)
    to = Print(to.place, other.yaw + sign * opened)
    lacking = max(1.7 * plan.build.track - _room(side, to, other), 0.0)
    return Print(to.place + 1j * sign * lacking * between(to, other).ahead, to.yaw)
