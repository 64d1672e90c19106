"""A step laid out on the ground: where it leads, how long it takes and what will come of it."""

import math
from functools import partial
from random import Random

import numpy as np

from jostle._apps.stage import standing_spots
from jostle._apps.stage.aim import BALL_RADIUS_M, attempt, chance, flight_s
from jostle._apps.stage.pathfinding import Walk, planned
from jostle._apps.stage.places import LEVEL, apart_m, heading_to, way_to
from jostle._apps.stage.prop_kinds import is_small, size_of
from jostle._apps.stage.repertoire import ADDRESSES, BALL_OF, MEETINGS, MOVES, SPEED_M_S
from jostle._apps.stage.script import Step
from jostle._apps.stage.story import Deed
from jostle._apps.stage.world_state import Ground
from jostle._core.arrays import Floats

TICK_S = 0.05
"""Every stage lasts a whole number of these."""
STOOPING_S = 1.8
"""The end of a move in which a thing is picked up or put down."""

_USUAL_SKILL = 0.8
_WAITING_S, _WAVING_S, _HIDDEN_S = 1.0, 1.8, 0.5
_BESIDE_M, _FETCHING_M, _NEAR_ENOUGH_M = 0.65, 0.4, 0.3
_STAGGER_M = ([1, 2, 3, 4, 5], [0.1, 0.55, 1.3, 2.1, 3.0])  # by level, about as an adult reacts


def chance_of(ground: Ground, who: str, step: Step) -> float:
    kind, ball = step.manner.kind, ground.held_by(who)
    if kind in (*MOVES, *MEETINGS):
        return 1.0
    if kind not in BALL_OF or ball is None:
        return _skill(ground, who, step)
    mark = ground.mark(step.target, ball)
    return chance(kind, ground.places[who], mark, _skill(ground, who, step))


def move(ground: Ground, who: str, step: Step, now_s: float) -> Deed:
    kind, target, ball = step.manner.kind, step.target, _at_feet(ground, who)
    walk, aim, takes_s = None, None, step.entry.seconds or _WAITING_S
    if kind in ADDRESSES:
        aim = None if target is None else ground.place_of(target)
        takes_s = step.entry.seconds or max(step.speaking_s, _WAVING_S * (kind == "wave"))
    elif target is not None:
        if isinstance(target, str):
            aim = ground.place_of(target)
            gap_m = _FETCHING_M if kind == "fetch" else ground.radius_m(target) + _BESIDE_M
            end = standing_spots.beside(
                ground, who, target, min(gap_m, apart_m(ground.places[who], aim))
            )
        else:
            end = standing_spots.at_or_near(ground, who, ground.place_of(target))
        walk = walk_to(ground, who, end, now_s, "dribble" if ball else kind, step.entry.seconds)
        takes_s = walk.arrives_s - now_s
    if kind == "fetch":
        ball = str(target)
        takes_s += STOOPING_S * (ground.file.props[ball].kind == "ball")
    elif step.entry.facing is not None:
        aim = ground.place_of(step.entry.facing)
    return deed_of(ground, who, step, (now_s, 0.0, takes_s, 0.0), aim, ball, walk)


def approach(ground: Ground, who: str, step: Step, now_s: float) -> Deed | None:
    """The walk to where the action can be done, if that is not here."""
    end, ball = _stand_for(ground, who, step), _at_feet(ground, who)
    if end is None:
        return None
    gait = "run" if step.manner.kind == "high_five" and not ball else "walk"
    gait = "sneak" if who in ground.sneaking and not (ball or step.entry.announced) else gait
    walk, aim = walk_to(ground, who, end, now_s, gait), ground.place_of(step.target)
    deed = deed_of(ground, who, step, (now_s, 0.0, walk.arrives_s - now_s, 0.0), aim, ball, walk)
    deed.approaches, deed.instead = True, "sneak" if gait == "sneak" else None
    return deed


def action(ground: Ground, who: str, step: Step, now_s: float, random: Random) -> Deed:
    """Its outcome is drawn now, and nobody learns of it before the resolution."""
    manner, stand, stroke_s = step.manner, ground.places[who], step.manner.stroke
    aim = None if step.target is None else ground.place_of(step.target)
    ball = ground.held_by(who) if manner.kind in BALL_OF else None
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
    wind_up_s = step.entry.wind_up or (manner.wind_up if step.entry.announced else _HIDDEN_S)
    times_s = (now_s, wind_up_s, stroke_s, manner.follow_through)
    deed = deed_of(ground, who, step, times_s, aim, ball)
    deed.flight, deed.success = flight, success
    if manner.kind == "give":
        deed.thing = ground.held_by(who)
    elif manner.kind == "take":
        deed.thing = ground.held_by(step.target) if deed.partner else step.thing
        deed.aim = aim if deed.partner else ground.base_of(str(step.thing))
    return deed


def take_effect(ground: Ground, deed: Deed) -> None:
    """At the resolution."""
    if deed.walk:
        ground.walked[deed.who] = ground.walks.pop(deed.who)
        ground.headings[deed.who] = heading_to(*deed.path[-2:])
    if deed.aim is not None:
        ground.headings[deed.who] = heading_to(deed.path[-1], deed.aim)
    if deed.kind == "fetch":
        ground.holders[str(deed.ball)], ground.supports[str(deed.ball)] = deed.who, None
    elif deed.kind in ("give", "take") and deed.success:
        ground.holders[str(deed.thing)] = deed.partner if deed.kind == "give" else deed.who
        ground.supports[str(deed.thing)] = None
    elif deed.flight is not None:
        ground.holders[str(deed.ball)] = deed.partner if deed.success else None
        ground.places[str(deed.ball)] = deed.flight.rests * LEVEL
    elif deed.kind == "shove":
        place, far_m = ground.places[str(deed.partner)], _stagger_m(deed.step)
        deed.reels_to = ground.places[str(deed.partner)] = place + far_m * way_to(
            deed.path[0], place
        )


def _skill(ground: Ground, who: str, step: Step) -> float:
    skills, kind = ground.file.cast[who].skill, step.manner.kind
    return skills.get(step.entry.do, skills.get(kind, _USUAL_SKILL if kind in BALL_OF else 1.0))


def _at_feet(ground: Ground, who: str) -> str | None:
    ball = ground.held_by(who)
    return ball if ball and ground.file.props[ball].kind == "football" else None


def _stagger_m(step: Step) -> float:
    return float(np.interp(step.level, *_STAGGER_M))


def _stand_for(ground: Ground, who: str, step: Step) -> Floats | None:
    """Near enough to the target, with room for a stagger or with a clear way for a ball."""
    manner, target = step.manner, step.target
    if target is None:
        return None
    if manner.kind == "take" and target == step.thing:
        return standing_spots.in_reach(ground, who, str(target))
    if manner.kind == "shove" and manner.within:
        has_room = partial(
            standing_spots.can_reel, ground, who, str(target), far_m=_stagger_m(step)
        )
        return standing_spots.beside(ground, who, target, manner.within, has_room)
    away_m = apart_m(ground.places[who], ground.place_of(target))
    if manner.kind in ("give", "take") and manner.within:
        thing = ground.file.props[str(ground.held_by(who if manner.kind == "give" else target))]
        load_m = 0.0 if is_small(thing) else 0.7 * min(size_of(thing)[::2])
        is_seen = partial(standing_spots.is_in_front, ground, str(target))
        suits = is_seen if manner.kind == "give" else lambda _: True
        return standing_spots.beside(ground, who, target, manner.within + load_m, suits)
    meets = manner.kind in MEETINGS
    if manner.within and (meets or away_m >= manner.within + _NEAR_ENOUGH_M):
        return standing_spots.beside(ground, who, target, manner.within)
    if manner.kind in BALL_OF:
        return standing_spots.in_the_clear(ground, who, target, str(ground.held_by(who)))
    return None


def walk_to(
    ground: Ground, who: str, end: Floats, now_s: float, gait: str, takes_s: float | None = None
) -> Walk:
    ends, walkers = (ground.places[who], end), list(ground.walks.values())
    things, last = ground.standing(who), ground.walked.get(who)
    return planned(
        ends, now_s, SPEED_M_S.get(gait, SPEED_M_S["walk"]), things, walkers, takes_s, last
    )


def deed_of(
    ground: Ground,
    who: str,
    step: Step,
    times_s: tuple[float, float, float, float],
    aim: Floats | None,
    ball: str | None,
    walk: Walk | None = None,
) -> Deed:
    """`times_s` is the start, and then the length of each stage."""
    ticks = np.cumsum([0, *(math.ceil(each / TICK_S - 1e-6) for each in times_s[1:])])
    start_s, commit_s, resolve_s, end_s = (times_s[0] + TICK_S * ticks).tolist()
    places = {name: ground.places[name] for name in ground.file.cast}
    seen_by = tuple(name for name in places if name != who and who not in ground.unseen_by(name))
    return Deed(
        who, step, start_s, commit_s, resolve_s, end_s, aim, places, seen_by, ball, walk=walk
    )
