"""Aim assist: from where a person points, roughly, to a kick or a tackle."""

from collections.abc import Sequence

from jostle._apps.pucks import bodies, chances
from jostle._apps.pucks.bodies import Ball, Kick, Puck
from jostle._apps.pucks.pitch import dot, goal_of, unit, within

_PASS_COSINE = 0.25  # about 75 degrees
_SHOT_COSINE = 0.25
_TACKLE_COSINE = 0.0
_SOFTEST_SHOT = 15.5
_INTO_SPACE_M = 7.0


def assisted_pass(me: Puck, ball: Ball, pucks: Sequence[Puck], aim: complex) -> Kick:
    """To the teammate nearest the aim, ahead of its run. With nobody that way, into space."""
    mates = [puck for puck in pucks if puck.team == me.team and puck is not me]
    mate = max(mates, key=lambda mate: dot(unit(mate.place - me.place), aim))
    if dot(unit(mate.place - me.place), aim) < _PASS_COSINE:
        return Kick("pass", ball.place, within(me.place + aim * _INTO_SPACE_M, 0.5), 9.0)
    far_m = abs(mate.place - ball.place)
    flight_s = bodies.roll_time_s(far_m, bodies.pass_speed(far_m))
    target = within(mate.place + mate.velocity * min(0.7 * flight_s, 0.6), 0.8)
    return Kick("pass", ball.place, target, bodies.pass_speed(abs(target - ball.place)), mate.index)


def assisted_shot(me: Puck, ball: Ball, pucks: Sequence[Puck], aim: complex, power: float) -> Kick:
    """At the corner that the aim favours, or the most open part of the goal if it favours none.

    Aimed away from the goal, it is a clearance that goes where it is aimed.
    """
    speed = _SOFTEST_SHOT + (bodies.SHOT_SPEED - _SOFTEST_SHOT) * power
    goal = goal_of(1 - me.team)
    off = aim / (unit(goal - ball.place) or aim)
    if off.real < _SHOT_COSINE:
        return Kick("shot", ball.place, me.place + aim * 2 * _INTO_SPACE_M, speed)
    if abs(off.imag) > 0.45:
        side = 1 if (off.imag > 0) == (me.team == 0) else -1
        return Kick("shot", ball.place, goal + side * chances.CORNER_Y * 1j, speed)
    rivals = [puck for puck in pucks if puck.team != me.team]
    return Kick("shot", ball.place, chances.best_shot(ball.place, me.team, rivals).target, speed)


def assisted_tackle(me: Puck, ball: Ball, aim: complex) -> complex:
    """At where the ball will be, if it is near and not behind."""
    gap = ball.place + ball.velocity * 0.12 - me.place
    return unit(gap) if abs(gap) < 3.5 and dot(gap, aim) > _TACKLE_COSINE else aim
