"""How likely a shot, a pass or a dribble is to come off, and what it would be worth.

Worth is in goals, roughly: the chance of scoring next, less the chance of conceding.
"""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

from jostle._apps.pucks import bodies
from jostle._apps.pucks.bodies import Puck
from jostle._apps.pucks.pitch import POST_Y, dot, forward, goal_of, unit, within

_REACTION_S = 0.2
CORNER_Y = POST_Y - 0.85
_RANGE_M = 15.0
_STRIDE_M = 3.0
_APART_M = 5.0  # a shorter pass escapes nobody, and only goes to and fro
_BEARINGS = [cmath.rect(1.0, math.radians(d)) for d in (0, 35, -35, 75, -75, 120, -120, 180)]


@dataclass(frozen=True, slots=True)
class Option:
    """`action` is shoot, pass or dribble."""

    action: str
    target: complex
    chance: float
    worth: float
    receiver: int | None = None

    @property
    def is_clearance(self) -> bool:
        return self.action == "pass" and self.receiver is None


def _likely(margin: float) -> float:
    """The logistic function."""
    return 0.5 + 0.5 * math.tanh(margin / 2)


def lane(start: complex, end: complex, speed: float, rivals: Sequence[Puck]) -> float:
    """The chance that no rival gets to a ball on its way."""
    length_m = abs(end - start)
    if length_m < 1e-6:
        return 1.0
    back, clear = length_m / (end - start), 1.0
    mean_speed = max(speed - bodies.BALL_DRAG * length_m / 2, 3.0)
    for rival in rivals:
        local = (rival.place + rival.velocity * 0.15 - start) * back
        along_m = local.real
        if along_m < -0.3:
            continue
        along_m = min(along_m, length_m)
        running_s = along_m / mean_speed - _REACTION_S
        run_m = 0.0 if running_s <= 0 else running_s * min(13 * running_s, 4.2)
        clear *= _likely((abs(local - along_m) - bodies.REACH_M - run_m) / 0.33)
    return clear


def shot_at(start: complex, target: complex, rivals: Sequence[Puck]) -> float:
    far_m = max(abs(target - start), 0.5)
    squareness = max(abs(target.real - start.real) / far_m, 0.05)
    spread_m = 0.045 * far_m  # a logistic with the width of a running shot's error
    room_m = POST_Y * squareness - 0.24
    aside_m = abs(target.imag) * squareness
    inside = _likely((room_m - aside_m) / spread_m) - _likely((-room_m - aside_m) / spread_m)
    return max(inside, 0.0) * lane(start, target, bodies.SHOT_SPEED, rivals)


def threat(place: complex, team: int) -> float:
    """What it is worth to have the ball at a place, wherever the others are."""
    gap = goal_of(1 - team) - place
    return 0.03 + 0.5 * math.exp(-math.hypot(gap.real, 1.3 * gap.imag) / 8.0)


_MIDFIELD_THREAT = threat(0j, 0)


def _peril(place: complex, team: int) -> float:
    """What it costs to keep the ball in one's own half, where it may yet be lost."""
    return 0.5 * max(threat(place, 1 - team) - _MIDFIELD_THREAT, 0.0)


def prospect(place: complex, team: int, rivals: Sequence[Puck]) -> float:
    """What it is worth to have the ball at a place, given the room there and the sight of goal."""
    room_m = min([abs(rival.place - place) for rival in rivals], default=5.0)
    worth = threat(place, team) * (0.6 + 0.1 * min(room_m, 5.0))
    goal = goal_of(1 - team)
    if abs(goal - place) < 10.0:
        corner = goal + math.copysign(CORNER_Y, place.imag) * 1j
        worth += (1 - worth) * 0.45 * shot_at(place, corner, rivals)
    return worth


def pass_option(
    start: complex, target: complex, mate: Puck, rivals: Sequence[Puck], notice_s: float = 0.0
) -> Option:
    """`notice_s` is the start that an announcement gives the receiver."""
    far_m = abs(target - start)
    speed = bodies.pass_speed(far_m)
    running_s = bodies.roll_time_s(far_m, speed) + 0.5 * notice_s
    spare_m = running_s * 4.0 + 1.2 - abs(target - mate.place - mate.velocity * 0.15)
    chance = lane(start, target, speed, rivals) * _likely(spare_m / 0.5) * (1 - 0.006 * far_m)
    # A pass at its own goal goes in if the receiver misses it, and a very short one is fumbled.
    beyond = target + unit(target - start) * 2.0
    chance *= min(abs(beyond - goal_of(mate.team)) / 4.0, far_m / 3.0, 1.0)
    loss = threat((start + target) / 2, 1 - mate.team)
    gain = prospect(target, mate.team, rivals) - _peril(target, mate.team)
    worth = chance * gain - (1 - chance) * loss
    huddle = 0.02 * max(_APART_M - abs(mate.place - start), 0.0)
    return Option("pass", target, chance, worth - huddle, mate.index)


def best_pass(start: complex, mate: Puck, rivals: Sequence[Puck], notice_s: float = 0.0) -> Option:
    """To where the mate is heading, or into the space on either side of that."""
    feet = within(mate.place + mate.velocity * 0.4, 1.0)
    aside = unit(feet - start) * 1.6j
    onward = unit(goal_of(1 - mate.team) - feet) * 0.8
    targets = (feet, within(feet + onward + aside, 1.2), within(feet + onward - aside, 1.2))
    options = [pass_option(start, target, mate, rivals, notice_s) for target in targets]
    return max(options, key=lambda option: option.worth)


def into_space(start: complex, target: complex, team: int, rivals: Sequence[Puck]) -> Option:
    """A pass to nobody, which either side is as likely to reach first."""
    chance = lane(start, target, bodies.pass_speed(abs(target - start)), rivals)
    loose = (threat(target, team) / 2 - threat(target, 1 - team)) / 2
    return Option("pass", target, chance, chance * loose - (1 - chance) * threat(start, 1 - team))


def clearance(start: complex, team: int, rivals: Sequence[Puck]) -> Option:
    targets = [within(start + forward(team) * way * 9.0, 1.0) for way in _BEARINGS]
    far = [t for t in targets if abs(t - start) > 4.0 and abs(t - goal_of(team)) > 7.0]
    return max((into_space(start, t, team, rivals) for t in far), key=lambda option: option.worth)


def shot_option(start: complex, target: complex, team: int, rivals: Sequence[Puck]) -> Option:
    goal = goal_of(1 - team)
    possible = abs(goal - start) < _RANGE_M and abs(target - goal) < POST_Y
    chance = shot_at(start, target, rivals) if possible else 0.0
    return Option("shoot", target, chance, chance - (1 - chance) * 0.06)


def best_shot(start: complex, team: int, rivals: Sequence[Puck]) -> Option:
    targets = (goal_of(1 - team) + y * 1j for y in (0.0, CORNER_Y, -CORNER_Y))
    return max((shot_option(start, t, team, rivals) for t in targets), key=lambda o: o.chance)


def best_dribble(me: Puck, rivals: Sequence[Puck], now_s: float) -> Option:
    # Aim short of the goal, so that a dribble along the end boards turns out in front of it.
    onward = unit(goal_of(1 - me.team) - forward(me.team) - me.place) or me.heading
    loss = threat(me.place, 1 - me.team)
    threats = [r.place + r.velocity * 0.2 for r in rivals if r.stumble_until_s < now_s + 0.25]
    options = []
    for bearing in _BEARINGS:
        target = within(me.place + onward * bearing * _STRIDE_M, 1.2)
        stride = target - me.place
        if abs(stride) < 1.5:
            continue
        chance = 1.0
        for place in threats:
            gap_m = min(abs(place - target) - 0.6, abs(place - me.place - stride / 2))
            chance *= 0.25 + 0.75 * _likely((gap_m - 1.7) / 0.5)
        keen = 1 + 0.2 * (dot(unit(stride), me.heading) - 1)  # so that it does not dither
        gain = threat(target, me.team) * keen - _peril(target, me.team)
        worth = chance * gain - (1 - chance) * loss
        options.append(Option("dribble", target, chance, worth))
    return max(options, key=lambda option: option.worth)
