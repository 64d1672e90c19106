"""Feet and a ball: dribbling, trapping and kicking. The ball is met by the shoe's real skin."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jostle._body.mannequin.landmarks import mirror
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.easing import during, keyed
from jostle._motion.acting.cues import Move
from jostle._motion.acting.foot_tracks import swung
from jostle._motion.acting.locomotion import Leg, hurried, run_up
from jostle._motion.acting.moves import aimed, wound
from jostle._motion.acting.plan import (
    LEFTWARD,
    OTHER,
    BallTouch,
    BodyDimensions,
    Footfall,
    Footprint,
    Plan,
    Waypoint,
)
from jostle._motion.acting.turning_steps import shuffle, shuffle_towards, step, tidy, uncrossed
from jostle._motion.feet import Tread, placed

_ROOM = 0.2  # between the toes and a ball that lies ready
_TOUCHED_AT = 0.88  # of a swing: the foot has slowed to the body's speed, and so to the ball's
_MOST_ACROSS = math.radians(35.0)  # between the way that it faces and the way that it kicks
_STROKE_S = 0.58


@dataclass(frozen=True)
class _Style:
    """Of a kick. Each pair is the foot's lift and pitch."""

    back: tuple[float, float]
    contact: tuple[float, float]
    through: tuple[float, float]
    turned_deg: float
    """Outward, as it meets the ball."""
    size: float


_STYLES = {
    "shoot": _Style((0.5, 90.0), (0.02, 40.0), (0.46, -28.0), 8.0, 1.0),
    "pass": _Style((0.17, 38.0), (0.045, 0.0), (0.17, -16.0), 58.0, 0.55),
}


def ready_ball(plan: Plan, stand: Footprint, side: str, radius_m: float) -> complex:
    """Where a ball lies at the feet of one who stands there."""
    return stand.moved(_ahead(plan.build, radius_m), LEFTWARD[side] * plan.build.stance).place


def dribbled(plan: Plan, falls: Sequence[Footfall], before: Footprint, radius_m: float) -> None:
    """Note the touches of a foot that takes these steps from a print, the last being its stop."""
    build, radius = plan.build, radius_m / plan.build.leg_m
    shares = np.linspace(0.2, _TOUCHED_AT, 24)
    for fall in falls[:-1]:
        over = before.place + swung(fall, shares) * (fall.to.place - before.place)
        reach = _reach(build, fall.side, 0.0, 0.03, 0.0, radius)
        balls = over + fall.to.ahead * complex(reach, LEFTWARD[fall.side] * 0.3 * radius)
        times_s, before = fall.off_s + shares * (fall.on_s - fall.off_s), fall.to
        if plan.ball is not None:  # it lies still until the foot comes up to it, and takes it on
            reached = ((balls - plan.ball) / fall.to.ahead).real >= 0.0
            if not reached.any():
                continue
            centre, met_s = build.point(plan.ball, radius), float(times_s[reached.argmax()])
            plan.touches.append(BallTouch("dribble", met_s, centre, fall.side))
            plan.ball = None
            if times_s[-1] - met_s < 0.03:
                continue
        centre = build.point(balls[-1], radius)
        plan.touches.append(BallTouch("dribble", float(times_s[-1]), centre, fall.side))


def come_to_rest(plan: Plan, last: Footfall, radius_m: float) -> None:
    """The ball stops ahead of the stand, before the foot that takes a last step gets there."""
    plan.ball = ready_ball(plan, plan.stand, last.side, radius_m)
    centre = plan.build.point(plan.ball, radius_m / plan.build.leg_m)
    plan.touches.append(BallTouch("rest", last.on_s - 0.06, centre, last.side))


def trap(plan: Plan, move: Move, until_s: float) -> None:
    build, stages, sign = plan.build, move.stages, LEFTWARD[move.side]
    pace, at_s, radius = build.pace, stages.resolve_s, move.ball_radius_m / build.leg_m
    stand = aimed(plan, move)
    if move.at is not None:
        short = build.place(move.at) - ready_ball(plan, stand, move.side, move.ball_radius_m)
        stand = Footprint(stand.place + short, stand.yaw)
    off_s = at_s - 0.36 * pace
    shuffle_towards(plan, plan.stance_at(stand), stages.start_s, stages.cancelled_s or off_s - 0.05)
    plan.layer(wound(plan, stages, at_s + 0.7, 0.6), sink=0.045, tip=6.0, bow=7.0)
    if stages.cancelled_s is not None:
        return
    stand = plan.stand
    ball = Footprint(ready_ball(plan, stand, move.side, move.ball_radius_m), stand.yaw)
    if move.at is not None and abs(build.place(move.at) - ball.place) < 0.3:
        ball = Footprint(build.place(move.at), stand.yaw)
    foot = ball.moved(-_reach(build, move.side, -12.0, 0.05, 42.0, radius), 0.0, 42.0 * sign)
    via = (
        Waypoint(at_s - 0.07 * pace, foot, 0.09, -12.0),
        Waypoint(at_s + 0.02 * pace, foot, 0.05, -12.0),
    )
    home = plan.foot(move.side)
    plan.add(Footfall(move.side, off_s, at_s + 0.42 * pace, home, 0.0, 14.0, 10.0, via=via))
    for side in SIDES:
        plan.arm(side, during(plan.t, at_s - 0.1, at_s + 0.1, 0.5 * pace), spread=15.0, elbow=24.0)
    plan.ball = ball.place
    plan.touches.append(BallTouch("trap", at_s, build.point(ball.place, radius), move.side))


def stroke_s(plan: Plan, move: Move) -> float:
    """When a kicker who is standing must step in."""
    return move.stages.resolve_s - _STROKE_S * plan.build.pace


def ball_for(plan: Plan, move: Move, stand: Footprint) -> Footprint:
    """The ball that is kicked from about this stand, facing the way that the body then does."""
    build = plan.build
    towards = stand if move.aim is None else stand.facing(build.place(move.aim))
    place = ready_ball(plan, towards, move.side, move.ball_radius_m)
    if move.at is not None:
        place = build.place(move.at)
    elif plan.ball is not None and abs(plan.ball - stand.place) < 2.0 * abs(place - stand.place):
        place = plan.ball
    ball = Footprint(place, stand.yaw)
    turn = 0.0 if move.aim is None else ball.facing(build.place(move.aim)).yaw - ball.yaw
    return Footprint(place, ball.yaw + turn - _MOST_ACROSS * math.tanh(0.4 * turn / _MOST_ACROSS))


def kick(plan: Plan, move: Move, until_s: float) -> None:
    """From a stand: it lines up behind the ball, draws a foot back, and steps in."""
    stages, sign, pace = move.stages, LEFTWARD[move.side], plan.build.pace
    ball, size = ball_for(plan, move, plan.stand), _STYLES[move.name].size
    behind = ball.moved(-_ahead(plan.build, move.ball_radius_m), -sign * plan.build.stance)
    stance = plan.stance_at(behind)
    drawn = stance | {move.side: stance[move.side].moved(-0.42 * size, 0.03 * sign, 10.0 * sign)}
    shuffle_towards(plan, drawn, stages.start_s, stages.cancelled_s or stroke_s(plan, move))
    wind_up(plan, move)
    if plan.free_s < (lowered_s := stages.cancelled_s or stages.resolve_s - 0.4 * pace) - 0.2:
        poised = during(plan.t, plan.free_s + 0.2, lowered_s, 0.3) * size
        plan.layer(poised, forward=0.09, **{f"{move.side}Heel": 34.0})
    if stages.cancelled_s is not None:
        plan.ball = ball.place
        if until_s - max(stages.cancelled_s, plan.free_s) > 0.6 * pace:
            shuffle(plan, stance, stages.cancelled_s + 0.1, until_s)
        return
    planted_s, support = stages.resolve_s - 0.27 * pace, _support(plan, move, ball)
    step(plan, OTHER[move.side], support, stroke_s(plan, move) + 0.03, planted_s, 0.06)
    _strike(plan, move, ball, planted_s + 0.02 * pace, 0.0, until_s)


def running_kick(
    plan: Plan, move: Move, ball: Footprint, start_s: float, legs: Sequence[Leg], until_s: float
) -> None:
    """At the end of a journey, without breaking stride."""
    pace, support = plan.build.pace, _support(plan, move, ball)
    planted_s = move.stages.resolve_s - 0.2 * pace
    end = ball.moved(-0.45, -LEFTWARD[move.side] * 0.8 * plan.build.stance).place
    legs = [*legs[:-1], Leg([*legs[-1].places[:-1], end], legs[-1].arrive_s)]
    run_up(plan, start_s, hurried(legs, start_s, planted_s), OTHER[move.side], support)
    last = plan.falls[-1]
    wind_up(plan, move)
    ball = Footprint(ball.place, ball.yaw + last.to.yaw - support.yaw)
    _strike(plan, move, ball, planted_s - (0.03 + 0.05 * last.run) * pace, last.run, until_s)


def wind_up(plan: Plan, move: Move) -> None:
    """Over the ball and coiled, with the far arm out."""
    coil = wound(plan, move.stages, move.stages.resolve_s) * _STYLES[move.name].size
    sign = LEFTWARD[move.side]
    plan.layer(coil, sink=0.05, tip=9.0, bow=9.0, swivel=10.0 * sign, turn=6.0 * sign)
    plan.arm(OTHER[move.side], coil, spread=48.0, swing=22.0, elbow=28.0, pronate=30.0)
    plan.arm(move.side, coil, spread=20.0, swing=-26.0, elbow=38.0)


def _strike(
    plan: Plan, move: Move, ball: Footprint, off_s: float, run: float, until_s: float
) -> None:
    build, style, sign = plan.build, _STYLES[move.name], LEFTWARD[move.side]
    pace, at_s, radius = build.pace, move.stages.resolve_s, move.ball_radius_m / build.leg_m
    size, out = style.size * (0.7 + 0.3 * move.intensity), style.turned_deg * sign
    line = ball if move.aim is None else ball.facing(build.place(move.aim))
    reach = _reach(build, move.side, *style.contact[::-1], style.turned_deg, radius)
    # The middle of the foot is on the line of the kick, so the ankle is inside it.
    inside = -0.3 * float(build.foot[:, 2].max()) * math.sin(math.radians(out))
    met = Footprint(line.moved(-reach, inside).place, (ball.yaw + line.yaw) / 2 + math.radians(out))
    behind = ((plan.foot(move.side).place - ball.place) / ball.ahead).real
    drawn = max(0.7 * behind, -1.15) if behind < -0.7 - 0.5 * size else -0.56 - 0.46 * size
    via = (
        Waypoint(at_s - 0.115 * pace, ball.moved(drawn, 0.05 * sign, 0.5 * out), *style.back),
        Waypoint(at_s, met, *style.contact),
        Waypoint(
            at_s + 0.16 * pace, line.moved((0.12 + 0.5 * size), 0.0, 0.6 * out), *style.through
        ),
    )
    landed_s = at_s + (0.3 + 0.2 * size - 0.06 * run) * pace
    to = uncrossed(plan, move.side, ball.moved(0.1 + 0.12 * size + 0.3 * run, -0.03 * sign))
    plan.add(Footfall(move.side, off_s, landed_s, to, 0.0, 48.0, -4.0, via=via))
    plan.touches.append(BallTouch(move.name, at_s, build.point(ball.place, radius), move.side))
    plan.ball, clock = None, (plan.t - at_s) / pace

    # The body opens like a bow as the leg goes back, and shuts across it after the ball has gone.
    opened = size * keyed(clock, {-0.5: 0.0, -0.13: 1.0, 0.08: 0.0})
    shut = size * keyed(clock, {-0.07: 0.0, 0.2: 1.0, 0.85: 0.0})
    plan.layer(opened, swivel=12.0 * sign, turn=-24.0 * sign, bow=-9.0, lean=6.0 * sign)
    plan.layer(shut, swivel=-14.0 * sign, turn=32.0 * sign, tip=-16.0, bow=24.0, lean=5.0 * sign)
    plan.layer(keyed(clock, {-0.4: 0.0, -0.04: 1.0, 0.35: 0.0}), sink=0.04 * build.stubby)
    plan.layer(keyed(clock, {-0.45: 0.0, -0.02: 1.0, 0.2: 0.8, 0.7: 0.0}), forward=-0.11)
    plan.arm(OTHER[move.side], opened, spread=56.0, swing=-6.0, pronate=30.0)
    plan.arm(OTHER[move.side], shut, swing=46.0, spread=16.0, elbow=42.0, twist=24.0)
    plan.arm(move.side, opened, swing=-4.0, spread=18.0, elbow=12.0)
    plan.arm(move.side, shut, swing=-32.0, spread=24.0, elbow=16.0)
    tidy(plan, landed_s, until_s)


def _ahead(build: BodyDimensions, radius_m: float) -> float:
    return float(build.foot[:, 2].max()) + _ROOM + radius_m / build.leg_m


def _support(plan: Plan, move: Move, ball: Footprint) -> Footprint:
    """Beside the ball, with room for the other leg to come through."""
    beside = move.ball_radius_m / plan.build.leg_m + float(np.ptp(plan.build.foot[:, 0]))
    return ball.moved(-0.2, -LEFTWARD[move.side] * max(beside + 0.06, 2.3 * plan.build.stance))


def _reach(
    build: BodyDimensions, side: str, pitch_deg: float, lift: float, out_deg: float, radius: float
) -> float:
    """How far ahead of a foot's print is the centre of a ball that the middle of it touches."""
    sole, sign = build.sole, LEFTWARD[side]
    ankle, _ = placed(sole, side, Tread(0.0, 0.0, lift, pitch_deg, 0.0, sign * out_deg))
    at = (ankle.translations - sole.footprint * mirror(side)) / sole.leg_m
    x, y, z = (at + quat.rotate(ankle.rotations, build.foot * mirror(side))).T
    aside = 0.3 * float(build.foot[:, 2].max()) * math.sin(math.radians(sign * out_deg))
    depth = radius**2 - (x - aside) ** 2 - (y - radius) ** 2
    return float(np.max((z + np.sqrt(np.maximum(depth, 0.0)))[depth >= min(depth.max(), 0.0)]))
