"""A step laid out on the ground: where it leads, how long it takes and what will come of it."""

import math
from collections.abc import Sequence
from itertools import pairwise
from random import Random

import numpy as np

from jostle._rig.arrays import Floats
from jostle._stage.aim import BALL_RADIUS_M, attempt, chance, flight_s
from jostle._stage.ground import Ground
from jostle._stage.places import LEVEL, apart_m, way_to
from jostle._stage.play import Step
from jostle._stage.repertoire import BALL_OF, MEETINGS, MOVES, SPEED_M_S
from jostle._stage.story import Deed

TICK_S = 0.05
"""Every stage lasts a whole number of these."""
STOOPING_S = 1.8
"""The end of a fetch, in which a ball is picked up."""

_USUAL_SKILL = 0.8
_SETTING_OFF_S, _WAITING_S = 0.7, 1.0
_BESIDE_M, _FETCHING_M, _NEAR_ENOUGH_M = 0.65, 0.4, 0.3
_STAGGER_M = ([1, 2, 3, 4, 5], [0.1, 0.55, 1.3, 2.1, 3.0])  # by level, about as an adult reacts


def chance_of(ground: Ground, who: str, step: Step) -> float:
    kind, ball = step.manner.kind, ground.ball_of(who)
    if kind in (*MOVES, *MEETINGS):
        return 1.0
    if kind not in BALL_OF or ball is None:
        return _skill(ground, who, step)
    mark = ground.mark(step.target, ball)
    return chance(kind, ground.places[who], mark, _skill(ground, who, step))


def move(ground: Ground, who: str, step: Step, now_s: float) -> Deed:
    kind, stand, ball = step.manner.kind, ground.places[who], _at_feet(ground, who)
    path, aim, takes_s = [stand], None, _WAITING_S
    if step.target is not None:
        end = ground.place_of(step.target)
        if isinstance(step.target, str):
            gap_m = _FETCHING_M if kind == "fetch" else ground.radius_m(step.target) + _BESIDE_M
            aim, end = end, end + min(gap_m, apart_m(stand, end)) * way_to(end, stand)
        path = ground.path(who, end)
        takes_s = _walk_s(path, "dribble" if ball else kind)
    takes_s = step.entry.seconds or takes_s
    if kind == "fetch":
        ball = str(step.target)
        takes_s += STOOPING_S * (ground.file.props[ball].kind == "ball")
    elif step.entry.facing is not None:
        aim = ground.place_of(step.entry.facing)
    return _deed(ground, who, step, (now_s, 0.0, takes_s, 0.0), path, aim, ball)


def approach(ground: Ground, who: str, step: Step, now_s: float) -> Deed | None:
    """The walk up to the target, if the action is done from nearer than this."""
    manner, stand, ball = step.manner, ground.places[who], _at_feet(ground, who)
    if manner.within is None or step.target is None:
        return None
    aim = ground.place_of(step.target)
    if manner.kind not in MEETINGS and apart_m(stand, aim) < manner.within + _NEAR_ENOUGH_M:
        return None
    path = ground.path(who, aim + manner.within * way_to(aim, stand))
    takes_s = _walk_s(path, "run" if manner.kind == "high_five" and not ball else "walk")
    deed = _deed(ground, who, step, (now_s, 0.0, takes_s, 0.0), path, aim, ball)
    deed.approaches = True
    return deed


def action(ground: Ground, who: str, step: Step, now_s: float, random: Random) -> Deed:
    """Its outcome is drawn now, and nobody learns of it before the resolution."""
    manner, stand, stroke_s = step.manner, ground.places[who], step.manner.stroke
    aim = None if step.target is None else ground.place_of(step.target)
    ball = ground.ball_of(who) if manner.kind in BALL_OF else None
    flight, success = None, None if step.entry.outcome is None else step.entry.outcome == "success"
    if ball is not None:
        mark, radius_m = ground.mark(step.target, ball), BALL_RADIUS_M[BALL_OF[manner.kind]]
        skill = _skill(ground, who, step)
        flight = attempt(manner.kind, stand, mark, skill, radius_m, random, success)
        aim, success = mark.centre, flight.arrives
        stroke_s = stroke_s or flight_s(manner.kind, stand, mark)
    elif success is None:
        success = random.random() < chance_of(ground, who, step)
    assert stroke_s is not None
    times_s = (now_s, step.entry.wind_up or manner.wind_up, stroke_s, manner.follow_through)
    deed = _deed(ground, who, step, times_s, [stand], aim, ball)
    deed.flight, deed.success = flight, success
    return deed


def carry(ground: Ground, deed: Deed, time_s: float) -> None:
    """Put a walker where it has got to."""
    along_m = np.cumsum([0.0, *(apart_m(a, b) for a, b in pairwise(deed.path))])
    gone_m = along_m[-1] * (time_s - deed.start_s) / (deed.resolve_s - deed.start_s)
    axes = np.array(deed.path).T
    ground.places[deed.who] = np.array([np.interp(gone_m, along_m, axis) for axis in axes])


def take_effect(ground: Ground, deed: Deed) -> None:
    """At the resolution."""
    if deed.kind == "fetch":
        ground.holders[str(deed.ball)] = deed.who
    elif deed.flight is not None:
        ground.holders[str(deed.ball)] = deed.partner if deed.success else None
        ground.places[str(deed.ball)] = deed.flight.rests * LEVEL
    elif deed.kind == "shove":
        place, far_m = ground.places[str(deed.partner)], np.interp(deed.level, *_STAGGER_M)
        ground.places[str(deed.partner)] = place + far_m * way_to(deed.path[0], place)


def _skill(ground: Ground, who: str, step: Step) -> float:
    skills, kind = ground.file.cast[who].skill, step.manner.kind
    return skills.get(step.entry.do, skills.get(kind, _USUAL_SKILL if kind in BALL_OF else 1.0))


def _at_feet(ground: Ground, who: str) -> str | None:
    ball = ground.ball_of(who)
    return ball if ball and ground.file.props[ball].kind == "football" else None


def _walk_s(path: Sequence[Floats], kind: str) -> float:
    return _SETTING_OFF_S + sum(apart_m(a, b) for a, b in pairwise(path)) / SPEED_M_S[kind]


def _deed(
    ground: Ground,
    who: str,
    step: Step,
    times_s: tuple[float, float, float, float],
    path: list[Floats],
    aim: Floats | None,
    ball: str | None,
) -> Deed:
    """`times_s` is the start, and then the length of each stage."""
    ticks = np.cumsum([0, *(math.ceil(each / TICK_S - 1e-6) for each in times_s[1:])])
    start_s, commit_s, resolve_s, end_s = (times_s[0] + TICK_S * ticks).tolist()
    places = {name: ground.places[name] for name in ground.file.cast}
    seen_by = tuple(name for name in places if name != who and who not in ground.unseen_by(name))
    return Deed(who, step, start_s, commit_s, resolve_s, end_s, path, aim, places, seen_by, ball)
