"""Jumps, stamps and stances. Each adds to a plan, and has the feet until `until_s` at most."""

import math
from collections.abc import Callable

import numpy as np

from jostle._body.roles import SIDES
from jostle._core.arrays import Floats
from jostle._core.easing import ease, keyed, pulse
from jostle._motion.acting.cues import Move, Stages
from jostle._motion.acting.foot_tracks import GRAVITY_M_S2
from jostle._motion.acting.plan import LEFTWARD, OTHER, Footfall, Footprint, Plan, Waypoint
from jostle._motion.acting.turning_steps import shuffle, shuffle_towards, step, uncrossed


def wound(plan: Plan, stages: Stages, released_s: float, over_s: float = 0.25) -> Floats:
    """(frames,): a wind-up that builds, and is spent by a time or let go of when called off."""
    full_s = max(min(stages.commit_s, stages.start_s + 0.9), stages.start_s + 0.3)
    if stages.cancelled_s is not None:
        released_s, over_s = stages.cancelled_s + 0.6, 0.6
    return ease(plan.t, stages.start_s, full_s) * (
        1.0 - ease(plan.t, released_s - over_s, released_s)
    )


def aimed(plan: Plan, move: Move) -> Footprint:
    """Where it stands, facing the aim."""
    return plan.stand if move.aim is None else plan.stand.facing(plan.build.place(move.aim))


def jump(plan: Plan, move: Move, until_s: float) -> None:
    t, pace, stages = plan.t, plan.build.pace, move.stages
    height = (0.08 + 0.2 * move.intensity) * math.sqrt(plan.build.stubby)
    half_s = math.sqrt(2.0 * height * plan.build.leg_m / GRAVITY_M_S2)
    off_s, on_s = stages.resolve_s - half_s, stages.resolve_s + half_s
    if stages.cancelled_s is not None or off_s < plan.free_s + 0.22 * pace or on_s > until_s:
        plan.layer(wound(plan, stages, stages.resolve_s, 0.4), sink=0.08, tip=6.0, bow=6.0)
        return
    for side in SIDES:
        tuck = 0.03 + (0.13 if side == move.side else 0.07) * move.intensity
        plan.add(Footfall(side, off_s, on_s, plan.foot(side), tuck, 44.0, 24.0))
    stretch = {-0.16 * pace - half_s: 0.0, -half_s: 1.0, half_s: 0.7, half_s + 0.14 * pace: 0.0}
    plan.layer(keyed(t - stages.resolve_s, stretch), sink=-0.055)
    folded = keyed((t - off_s) / pace, {-0.65: 0.0, -0.2: 1.0, 0.05: 0.0})
    folded += keyed((t - on_s) / pace, {-0.06: 0.0, 0.2: 0.75, 0.75: 0.0})
    plan.layer(folded * (0.4 + 0.6 * move.intensity), tip=17.0, bow=12.0)
    swing = keyed((t - off_s) / pace, {-0.65: 0.0, -0.24: -1.0, 0.1: 0.8, 0.9: 0.0})
    for side in SIDES:
        plan.arm(side, swing * move.intensity, swing=38.0)
        plan.arm(side, pulse(t, off_s - 0.3 * pace, on_s + 0.6 * pace), elbow=40.0, spread=12.0)


def stamp(plan: Plan, move: Move, until_s: float) -> None:
    t, pace, on_s = plan.t, plan.build.pace, move.stages.resolve_s
    off_s = max(on_s - 0.46 * pace, plan.free_s + 0.1 * pace)
    if move.stages.cancelled_s is not None or on_s - off_s < 0.28 * pace or on_s > until_s:
        return
    foot = plan.foot(move.side)
    top = Waypoint(on_s - 0.14 * pace, foot.moved(0.1), 0.1 + 0.18 * move.intensity, 0.0)
    plan.add(Footfall(move.side, off_s, on_s, foot, 0.0, 14.0, 0.0, via=(top,)))
    blow = keyed((t - on_s) / pace, {-0.45: 0.0, -0.16: -0.3, 0.07: 1.0, 0.55: 0.0})
    plan.layer(blow * move.intensity, sink=0.035, tip=3.0, bow=8.0, nod=5.0)


def crouch(plan: Plan, move: Move, _: float) -> None:
    stages = move.stages
    low = wound(plan, stages, max(stages.end_s, stages.resolve_s + 0.5), 0.5)
    plan.layer(low * move.intensity, sink=0.22, tip=14.0, bow=5.0)


def lunge(plan: Plan, move: Move, until_s: float) -> None:
    t, pace, stages, sign = plan.t, plan.build.pace, move.stages, LEFTWARD[move.side]
    stand, front, size = aimed(plan, move), OTHER[move.side], 0.5 + 0.5 * move.intensity
    on_s = stages.resolve_s - 0.1 * pace
    off_s = on_s - 0.32 * pace
    stance = plan.stance_at(stand)
    drawn = stance | {move.side: stance[move.side].moved(-0.26 * size, 0.02 * sign, 34.0 * sign)}
    shuffle_towards(plan, drawn, stages.start_s, stages.cancelled_s or off_s - 0.03)
    coil = wound(plan, stages, stages.resolve_s + 0.04, 0.3 * pace)
    plan.layer(coil * size, swivel=13.0 * sign, forward=-0.05, sink=0.025, tip=-3.0)
    if stages.cancelled_s is None:
        if plan.free_s <= off_s:
            ahead = plan.foot(front).place + 0.3 * size * stand.ahead
            step(
                plan,
                front,
                uncrossed(plan, front, Footprint(ahead, plan.foot(front).yaw)),
                off_s,
                on_s,
                0.07,
            )
        thrown = keyed((t - stages.resolve_s) / pace, {-0.24: 0.0, 0.14: 1.0, 0.35: 0.9, 1.0: 0.0})
        plan.layer(thrown * size, swivel=-26.0 * sign, forward=0.11, sink=0.04, tip=10.0)
        plan.layer(thrown * size, **{f"{move.side}Heel": 36.0})
    back_s = stages.resolve_s + 0.6 * pace if stages.cancelled_s is None else stages.cancelled_s
    _return(plan, stand, back_s + 0.1, until_s)


def step_back(plan: Plan, move: Move, until_s: float) -> None:
    start_s, pace, stand = max(move.stages.start_s, plan.free_s), plan.build.pace, plan.stand
    away = -aimed(plan, move).ahead * (0.2 + 0.3 * move.intensity)
    each_s = pace * (0.48 - 0.14 * move.intensity)
    if start_s + 2.0 * each_s <= until_s:
        stance = plan.stance_at(Footprint(stand.place + away, stand.yaw))
        shuffle(plan, stance, start_s, start_s + 2.0 * each_s)
    plan.layer(pulse(plan.t, start_s, start_s + 1.3 * pace) * move.intensity, sink=0.03, bow=-5.0)


def square_up(plan: Plan, move: Move, until_s: float) -> None:
    stages, stand, sign = move.stages, aimed(plan, move), LEFTWARD[move.side]
    stance, end_s = plan.stance_at(stand), min(stages.cancelled_s or stages.end_s, until_s)
    wide = {
        move.side: stance[move.side].moved(-0.11, 0.07 * sign, 16.0 * sign),
        OTHER[move.side]: stance[OTHER[move.side]].moved(0.13, -0.07 * sign),
    }
    shuffle_towards(plan, wide, stages.start_s, end_s)
    held = wound(plan, stages, end_s + 0.5, 0.5) * move.intensity
    plan.layer(held, sink=0.03, forward=0.035, tip=5.0, bow=-5.0, swivel=-6.0 * sign)
    plan.layer(held * np.sin(4.2 * plan.t / plan.build.pace), forward=0.008, sink=0.004)
    for side in SIDES:
        plan.arm(side, held, spread=13.0, elbow=28.0, swing=-8.0, knuckle=55.0, curl=52.0)
    _return(plan, stand, end_s + 0.15, until_s)


def _return(plan: Plan, stand: Footprint, start_s: float, until_s: float) -> None:
    if until_s - max(start_s, plan.free_s) > 0.9 * plan.build.pace:
        shuffle(plan, plan.stance_at(stand), start_s, until_s)


MOVES: dict[str, Callable[[Plan, Move, float], None]] = {
    move.__name__: move for move in (jump, stamp, crouch, lunge, step_back, square_up)
}
