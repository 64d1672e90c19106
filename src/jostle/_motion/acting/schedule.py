"""Who has the feet when: cues put in order, and each fitted between its neighbours.

Moves and clips keep their times. Travel gives way to them, by arriving early or by stopping and
going on afterwards. A turn waits for a free moment, and a gesture's steps are left out in travel.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from jostle._body.roles import SIDES
from jostle._core.arrays import Floats
from jostle._core.errors import warn
from jostle._motion.acting import football
from jostle._motion.acting.cues import Face, Go, Move, Script
from jostle._motion.acting.locomotion import (
    SHORT_WAY,
    Leg,
    hurried,
    least_time_s,
    length_of,
    travel,
)
from jostle._motion.acting.moves import MOVES
from jostle._motion.acting.plan import LEFTWARD, BodyDimensions, Footprint, Plan
from jostle._motion.acting.splicing import SplicedClip, step_into
from jostle._motion.acting.turning_steps import shuffle_towards, tidy

_KICKS = ("shoot", "pass")
_HELD = ("crouch", "step_back", "square_up")
_JOINED_S = 0.15  # a wait between two journeys that is too short to stop for
_LEAST_TURN = math.radians(18.0)
_MOST_HURRIED = 0.7  # of a journey's time
_DRIBBLING_FOOT = "right"


@dataclass(frozen=True)
class _Journey:
    start_s: float
    legs: list[Leg]
    facing: complex | None
    ball_radius_m: float | None


_Item: TypeAlias = _Journey | Face | Move | SplicedClip


def planned(
    build: BodyDimensions,
    t: Floats,
    script: Script,
    extras: Sequence[Move],
    clips: Sequence[SplicedClip],
) -> tuple[Plan, list[SplicedClip]]:
    """The plan, and the whole-body `clips` each in its place. `extras` are gestures' moves."""
    start = Footprint(build.place(script.place), math.radians(script.heading_deg))
    plan = Plan(build, t, {side: start.moved(0.0, LEFTWARD[side] * build.stance) for side in SIDES})
    journeys = _journeys(build, start.place, [cue for cue in script.cues if isinstance(cue, Go)])
    taken = [(j.start_s, j.legs[-1].arrive_s) for j in journeys] + [c.span_s for c in clips]
    queue: list[_Item] = [*journeys, *clips]
    queue += [cue for cue in script.cues if isinstance(cue, Face | Move)]
    queue += [m for m in extras if not any(a < _due_s(m, build.pace) < b for a, b in taken)]
    queue.sort(key=lambda item: _due_s(item, build.pace))
    placed = []
    while queue:
        item = queue.pop(0)
        after, until_s = _next_need(queue, build.pace)
        if isinstance(item, _Journey):
            _travel(plan, script.character.name, item, after, queue)
        elif isinstance(item, Face):
            stand = plan.stand.facing(build.place(item.point))
            if abs(stand.yaw - plan.stand.yaw) > _LEAST_TURN:
                shuffle_towards(plan, plan.stance_at(stand), item.start_s, until_s)
        elif isinstance(item, SplicedClip):
            placed.append(step_into(plan, item, until_s))
        elif item.name in _KICKS:
            _kick(plan, item, until_s)
        else:
            (football.trap if item.name == "trap" else MOVES[item.name])(plan, item, until_s)
        if isinstance(item, Move):  # a stance that there was no time to leave is left now
            done_s = max(item.stages.cancelled_s or item.stages.end_s, plan.free_s) + 0.4
            tidy(plan, done_s, min([until_s, *(_starts_s(each) for each in queue)]))
    return plan, placed


def _next_need(queue: Sequence[_Item], pace: float) -> tuple[_Item | None, float]:
    """What must have the feet next, and when."""
    for item in queue:
        can_wait = isinstance(item, Move) and (item.name == "crouch" or item.stages.cancelled_s)
        if not can_wait and not isinstance(item, Face):
            return item, _due_s(item, pace)
    return None, math.inf


def _starts_s(item: _Item) -> float:
    if isinstance(item, Move):
        return item.stages.start_s
    return item.fades_s[0] if isinstance(item, SplicedClip) else item.start_s


def _due_s(item: _Item, pace: float) -> float:
    """When it can wait for the feet no longer."""
    if isinstance(item, Move):
        stages = item.stages
        if item.name not in _HELD and stages.cancelled_s is None:
            return stages.resolve_s - (0.48 if item.name in ("trap", "lunge") else 0.6) * pace
    return item.span_s[0] if isinstance(item, SplicedClip) else _starts_s(item)


def _journeys(build: BodyDimensions, start: complex, gos: Sequence[Go]) -> list[_Journey]:
    """Travel that follows on without a stop is one journey. A later cue redirects an earlier."""
    journeys: list[_Journey] = []
    for go in sorted(gos, key=lambda go: go.start_s):
        leg = Leg([build.place(point) for point in (*go.via, go.to)], go.arrive_s)
        facing = None if go.facing is None else build.place(go.facing)
        journey = _Journey(go.start_s, [leg], facing, go.ball_radius_m)
        if journeys and _follows_on(journeys[-1].legs[-1], go.start_s, leg):
            last = journeys.pop()
            legs = _parted(start, last, go.start_s)[0]
            if last.ball_radius_m == go.ball_radius_m:
                journey = replace(journey, start_s=last.start_s, legs=[*legs, leg])
            elif legs:
                journeys.append(replace(last, legs=legs))
                start = legs[-1].places[-1]
        elif journeys:
            start = journeys[-1].legs[-1].places[-1]
        journeys.append(journey)
    return journeys


def _follows_on(last: Leg, start_s: float, leg: Leg) -> bool:
    """A small step after arriving is no part of the walk, or one back would turn the body round."""
    is_adjustment = (
        start_s > last.arrive_s - _JOINED_S and length_of(last.places[-1], [leg]) < SHORT_WAY
    )
    return start_s < last.arrive_s + _JOINED_S and not is_adjustment


def _parted(start: complex, journey: _Journey, at_s: float) -> tuple[list[Leg], list[Leg]]:
    """A journey's legs before and after a time."""
    done = [leg for leg in journey.legs if leg.arrive_s <= at_s + _JOINED_S]
    rest = journey.legs[len(done) :]
    start_s = done[-1].arrive_s if done else journey.start_s
    if not rest or at_s < start_s + _JOINED_S:
        return done, rest
    places = np.array([done[-1].places[-1] if done else start, *rest[0].places])
    along = np.append(0.0, np.cumsum(np.abs(np.diff(places)) + 1e-9))
    gone = along[-1] * (at_s - start_s) / (rest[0].arrive_s - start_s)
    passed = [*places[1:][along[1:] < gone], complex(np.interp(gone, along, places))]
    ahead = Leg([*places[along >= gone]], rest[0].arrive_s)
    return [*done, Leg(passed, at_s)], [ahead, *rest[1:]]


def _as_one(legs: Sequence[Leg], arrive_s: float) -> Leg:
    return Leg([place for leg in legs for place in leg.places], arrive_s)


def _travel(
    plan: Plan, who: str, journey: _Journey, after: _Item | None, queue: list[_Item]
) -> None:
    """A kick that ends it is taken from the queue, and what is left of it is put back."""
    pace, start_s, legs = plan.build.pace, max(journey.start_s, plan.free_s), journey.legs
    arrive_s, facing = legs[-1].arrive_s, journey.facing
    if isinstance(after, Move | SplicedClip) and (until_s := _due_s(after, pace)) < arrive_s:
        if until_s - start_s > _MOST_HURRIED * (arrive_s - start_s) or arrive_s < until_s + pace:
            legs = hurried(legs, start_s, until_s)
        else:
            (legs, rest), facing = _parted(plan.stand.place, journey, until_s), None
            on_s = after.fades_s[2] if isinstance(after, SplicedClip) else after.stages.end_s
            rest = [_as_one(rest, arrive_s)]
            queue.insert(queue.index(after) + 1, replace(journey, start_s=on_s, legs=rest))
    if not legs:
        return
    length = length_of(plan.stand.place, legs)
    turn = plan.stand.facing(legs[0].places[0]).yaw - plan.stand.yaw
    soonest_s = start_s + least_time_s(plan, length, turn) * (length > SHORT_WAY)
    if soonest_s > legs[-1].arrive_s + 0.02:
        if soonest_s > arrive_s + 0.5:
            warn(
                f"{who}: {length * plan.build.leg_m:.1f} m is too far to go by {arrive_s:.2f} s, "
                f"so it arrives at {soonest_s:.2f} s; allow more time, or bring the place nearer"
            )
        legs = [_as_one(legs, soonest_s)]
    count, before = len(plan.falls), plan.foot(_DRIBBLING_FOOT)
    radius_m, lying = journey.ball_radius_m, plan.ball
    if radius_m is not None and lying is None:
        lying = football.ready_ball(plan, plan.stand, _DRIBBLING_FOOT, radius_m)
    kick = after if isinstance(after, Move) and after.name in _KICKS and length > 1.0 else None
    if kick is not None and legs[-1].arrive_s > football.stroke_s(plan, kick) - 0.25 * pace:
        queue.remove(kick)
        *_, last_but_one, end = [plan.stand.place, *(p for leg in legs for p in leg.places)]
        yaw = Footprint(last_but_one, plan.stand.yaw).facing(end).yaw
        plan.ball = lying if radius_m is None else None
        ball = football.ball_for(plan, kick, Footprint(end, yaw))
        football.running_kick(plan, kick, ball, start_s, legs, _next_need(queue, pace)[1])
    else:
        kick = None
        travel(plan, start_s, legs, facing)
    last_s = math.inf if kick is None else kick.stages.resolve_s
    falls = [f for f in plan.falls[count:] if f.side == _DRIBBLING_FOOT and f.off_s < last_s]
    if radius_m is not None and falls:
        stands = [fall for fall in falls[1:] if abs(fall.to.place - legs[-1].places[-1]) < 0.3]
        if kick is None and stands:  # the ball is left alone while it turns at the end
            falls = falls[: falls.index(stands[0]) + 1]
        plan.ball = lying
        football.dribbled(plan, falls, before, radius_m)
        plan.ball = None
        if kick is None:
            football.come_to_rest(plan, falls[-1], radius_m)
        plan.touches.sort(key=lambda touch: touch.time_s)


def _kick(plan: Plan, move: Move, until_s: float) -> None:
    """A ball that is out of reach is run up to."""
    stages, ball = move.stages, football.ball_for(plan, move, plan.stand)
    distance, start_s = abs(ball.place - plan.stand.place), max(stages.start_s, plan.free_s)
    if stages.cancelled_s is not None and start_s > stages.cancelled_s:
        football.wind_up(plan, move)
    elif distance < 1.6 or stages.cancelled_s is not None:
        football.kick(plan, move, until_s)
    elif start_s + 0.6 * least_time_s(plan, distance) < stages.resolve_s:
        legs = [Leg([ball.place], stages.resolve_s)]
        football.running_kick(plan, move, ball, start_s, legs, until_s)
    else:
        warn(
            f"a ball {distance * plan.build.leg_m:.1f} m away cannot be reached by "
            f"{stages.resolve_s:.2f} s, so it is kicked from where the player stands; start sooner"
        )
        football.kick(plan, replace(move, at=None), until_s)
