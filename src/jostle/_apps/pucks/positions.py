"""Where to be without the ball. Nobody has a role: each job goes to whoever is best placed."""

import cmath
import math

from jostle._apps.pucks import bodies, chances
from jostle._apps.pucks.bodies import Ball, Puck
from jostle._apps.pucks.pitch import END_X, dot, forward, goal_of, unit, within
from jostle._apps.pucks.sight import Sight

_STEPS = [cmath.rect(3.0, math.radians(d)) for d in range(0, 360, 60)]
_LUNGE_M = 1.6
_OUTLET_M = 10.0  # from its own end: a pass to anyone deeper leads nowhere


def find_space(sight: Sight, ball: complex, last: complex) -> complex:
    """A place near by from which to offer a pass. `last` is kept unless another is better."""
    me, rivals = sight.me, sight.rivals
    goal = goal_of(1 - me.team)
    far_post = goal - forward(me.team) * 5.5 - math.copysign(3.0, ball.imag) * 1j

    def worth(place: complex) -> float:
        open_lane = chances.lane(ball, place, bodies.pass_speed(abs(place - ball)), rivals)
        value = (0.1 + open_lane) * chances.prospect(place, me.team, rivals)
        gap_m = abs(place - ball)
        value *= min(gap_m / 5.0, 1.0) ** 2 * min(9.0 / max(gap_m, 1.0), 1.0) ** 2
        value *= min(abs(place - goal) / 5.0, 1.0) ** 2
        value *= min((END_X + forward(me.team) * place.real) / _OUTLET_M, 1.0) ** 2
        return value * (1.15 if place == last else 1.0)

    steps = [*_STEPS, unit(far_post - me.place) * min(abs(far_post - me.place), 4.0)]
    return max([last, *(within(me.place + step, 1.5) for step in steps)], key=worth)


def is_last(sight: Sight, busy: int) -> bool:
    """Whether this player is nearest its own goal, of those who are not `busy` with the ball."""
    home = goal_of(sight.me.team)
    far_m = abs(sight.me.place - home)
    return all(abs(m.place - home) > far_m for m in sight.mates if m.index != busy)


def cover(sight: Sight, ball: complex) -> complex:
    """Behind an attack: in the way of a break, and to one side if that opens a pass back."""
    home = goal_of(sight.me.team)
    far_m, line = abs(ball - home), unit(ball - home)
    middle = home + line * max(far_m - 6.0, min(far_m / 2, 2.5))

    def worth(place: complex) -> float:
        speed = bodies.pass_speed(abs(place - ball))
        detour_m = abs(place - middle) + abs(place - sight.me.place) + 0.5 * abs(place.imag)
        crowding_m = max(5.0 - abs(place - ball), 0.0)
        return chances.lane(ball, place, speed, sight.rivals) - 0.04 * detour_m - 0.2 * crowding_m

    return max((within(middle + line * side, 1.0) for side in (0, 3j, -3j)), key=worth)


def guard(team: int, ball: complex) -> complex:
    """Between the ball and the goal, and nearer the goal as the ball comes."""
    home = goal_of(team)
    far_m = abs(ball - home)
    return within(home + unit(ball - home) * max(1.3, 0.3 * (far_m - 6.0)), 0.7)


def mark(sight: Sight, ball: complex, holder: int) -> complex | None:
    """Beside the most dangerous rival without the ball, on the side of the goal and the ball."""
    home = goal_of(sight.me.team)
    free = [rival for rival in sight.rivals if rival.index != holder]
    if not free:
        return None
    rival = min(free, key=lambda rival: abs(rival.place - home))
    place = rival.place + rival.velocity * 0.2
    return within(place + unit(home - place) * 1.5 + unit(ball - place) * 0.9, 0.7)


def press(me: Puck, ball: Ball) -> complex:
    """At the dribbler, getting between it and the goal first."""
    ahead = ball.place + ball.velocity * min(abs(ball.place - me.place) / 8.0, 0.5)
    keep_m = min(0.5 + abs(ahead - me.place) * 0.4, 2.5)
    return within(ahead + unit(goal_of(me.team) - ahead) * keep_m, 0.5)


def cut_out(me: Puck, start: complex, end: complex) -> complex:
    """The nearest point on the line of a kick."""
    line = unit(end - start)
    return start + line * max(1.0, min(dot(me.place - start, line), abs(end - start) - 0.8))


def lunge(me: Puck, ball: Ball, now_s: float) -> complex:
    """The direction of a tackle after its wind-up, or zero if it would not get the ball."""
    holder, delay_s = ball.holder, bodies.TACKLE_WIND_UP_S
    if holder is None or holder.team == me.team:
        return 0j
    if now_s + delay_s < max(me.stumble_until_s, ball.safe_until_s) or me.lunge_until_s:
        return 0j
    start = me.place + me.velocity * delay_s
    gap = ball.place + holder.velocity * (delay_s + 0.12) - start
    exposed = dot(holder.heading, unit(start - holder.place - holder.velocity * delay_s)) > 0.2
    return unit(gap) if exposed and abs(gap) < _LUNGE_M else 0j
