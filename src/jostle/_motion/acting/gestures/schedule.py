"""Which routine each cue plays, with which hands, and when each key falls."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import cycle

import numpy as np

from jostle._core.errors import JostleError
from jostle._motion.acting.cues import Gesture, Move, Side, Stages, points_of
from jostle._motion.actor.gestures.actions import ACTIONS
from jostle._motion.actor.gestures.emotions import EMOTIONS
from jostle._motion.actor.gestures.keys import Key, Routine
from jostle._motion.actor.gestures.signals import REFUSAL, SIGNALS

GESTURES = (*SIGNALS, *ACTIONS, *EMOTIONS)

_MILD, _STRONG = 0.3, 0.6  # the intensities that part an emotion's three forms
_HURRIED = 0.6  # the least share of its time that a key is given
_LONGEST_COIL_S = 0.7
_TAKING_OVER_S = 0.15
_HANDOVER_S = 0.4  # a hand that is wanted again this soon does not drop in between


class Rank(IntEnum):
    """The higher takes an arm from the lower."""

    MOOD = 0
    EMOTION = 1
    ACTION = 2
    SIGNAL = 3
    GRIP = 4


@dataclass(frozen=True, eq=False)
class Beat:
    """The way to a key."""

    key: Key
    leave_s: float
    arrive_s: float
    loops: bool = False


@dataclass(frozen=True, eq=False)
class Turn:
    """A cue as it is played."""

    cue: Gesture
    routine: Routine
    rank: Rank
    side: Side
    """Of the leading hand."""
    start_s: float
    end_s: float
    """When it starts to let go."""
    arms: dict[str, float]
    """The sides whose arms it has, and when it starts to let go of each."""

    def rank_of(self, side: str) -> Rank:
        return Rank.GRIP if self.routine.grips and side == self.side else self.rank


def scheduled(
    gestures: Sequence[Gesture],
    duration_s: float,
    nearer: Callable[[Gesture], Side] = lambda _: "right",
) -> list[Turn]:
    """A turn for each cue, in the same order. `nearer` gives the side that a cue's aim is on."""
    turns = [replace(turn, end_s=min(turn.end_s, duration_s)) for turn in map(_alone, gestures)]
    for i, turn in enumerate(turns):
        # A new signal or feeling ends the last one, where an action only covers it for a while.
        if turn.rank in (Rank.SIGNAL, Rank.EMOTION):
            later = [t.start_s for t in turns if t.rank == turn.rank and t.start_s > turn.start_s]
            turns[i] = replace(turn, end_s=min([turn.end_s, *later]))

    def precedence(i: int) -> tuple[int, float]:
        return -turns[i].rank_of(turns[i].side), turns[i].start_s

    for i in sorted(range(len(turns)), key=precedence):
        turns[i] = _with_arms(turns[i], turns, nearer)
    return [_handed_over(turn, turns) for turn in turns]


def beats_of(turn: Turn) -> list[Beat]:
    """In order of time."""
    routine, stages = turn.routine, turn.cue.stages
    lead_s, blow_s = (sum(key.travel_s for key in keys) for keys in (routine.lead, routine.blow))
    strikes = bool(routine.blow) and stages.cancelled_s is None
    pace, until_s = 1.0, turn.end_s
    if strikes:
        pace = min((stages.resolve_s - turn.start_s) / (lead_s + blow_s), 1.0)
        latest_s = stages.resolve_s - pace * blow_s
        wound_s = max(stages.commit_s, turn.start_s + lead_s, latest_s - _LONGEST_COIL_S)
        until_s = min(wound_s, latest_s)

    beats = list(_in_a_row(routine.lead, turn.start_s, pace))
    slower = 1.3 - 0.3 * turn.cue.intensity
    for beat in _in_a_row(cycle(routine.loop), beats[-1].arrive_s, slower):
        if beat.leave_s >= until_s:
            break
        beats.append(replace(beat, loops=True))
    beats = [beats[0], *(beat for beat in beats[1:] if beat.leave_s < until_s)]
    if strikes:
        first, *rest = _in_a_row(routine.blow, latest_s, pace)
        beats += [replace(first, leave_s=until_s) if rest else first, *rest]
        beats += _in_a_row(routine.after, stages.resolve_s, 1.0)
    return beats


def moves_of(gesture: Gesture) -> list[Move]:
    """What the feet do for a gesture."""
    turn, stages = _alone(gesture), gesture.stages
    aim = None if gesture.aim is None else points_of(gesture.aim, stages.resolve_s)
    moves = []
    for step in turn.routine.steps:
        own = stages
        if step.times_s is not None:
            start, commit, resolve, end = (stages.start_s + time for time in step.times_s)
            own = Stages(start, commit, resolve, end)
        if step.times_s is None or own.commit_s < turn.end_s:
            moves.append(Move(step.name, own, step.strength * gesture.intensity, aim, turn.side))
    return moves


def _alone(cue: Gesture) -> Turn:
    """With no arms yet."""
    if cue.name in SIGNALS:
        refuses = cue.name == "reject" and cue.aim is None
        routine, rank = REFUSAL if refuses else SIGNALS[cue.name], Rank.SIGNAL
    elif cue.name in ACTIONS:
        routine, rank = ACTIONS[cue.name], Rank.ACTION
    elif cue.name not in EMOTIONS:
        raise JostleError(f"there is no gesture {cue.name!r}; choose {', '.join(GESTURES)}")
    elif cue.quiet or cue.intensity < _MILD:
        routine, rank = EMOTIONS[cue.name].quiet, Rank.MOOD
    else:
        forms, rank = EMOTIONS[cue.name], Rank.EMOTION
        routine = forms.strong if forms.strong and cue.intensity >= _STRONG else forms.shown
    stages = cue.stages
    start_s, end_s = (
        stages.start_s,
        stages.end_s if stages.cancelled_s is None else stages.cancelled_s,
    )
    if routine.blow and stages.cancelled_s is None:
        # A blow lands on time, even if it must begin before its cue.
        least_s = _HURRIED * sum(key.travel_s for key in (*routine.lead, *routine.blow))
        start_s = min(start_s, stages.resolve_s - least_s)
        end_s = max(end_s, stages.resolve_s + routine.after[0].travel_s)
    return Turn(cue, routine, rank, cue.side or "right", start_s, max(end_s, start_s), {})


def _with_arms(turn: Turn, turns: Sequence[Turn], nearer: Callable[[Gesture], Side]) -> Turn:
    """Those of higher rank have their arms already."""

    def free_until(side: str) -> float:
        taken = [
            other.start_s
            for other in turns
            if other.rank_of(side) > turn.rank_of(side)
            and other.arms.get(side, -np.inf) > turn.start_s + _HANDOVER_S
        ]
        return min([turn.end_s, *taken])

    side = turn.side
    if turn.cue.side is None and not turn.routine.grips:
        near = nearer(turn.cue)
        side = max((near, _opposite(near)), key=free_until)
    keys = turn.routine.keys
    wanted = {side: any(k.arm for k in keys), _opposite(side): any(k.other for k in keys)}
    ends: dict[str, float] = {each: free_until(each) for each in wanted if wanted[each]}
    if turn.routine.paired:
        ends = dict.fromkeys(ends, min(ends.values()))
    least_s = min(turn.start_s + _HANDOVER_S, turn.end_s)
    return replace(turn, side=side, arms={each: at for each, at in ends.items() if at >= least_s})


def _handed_over(turn: Turn, turns: Sequence[Turn]) -> Turn:
    """With each arm kept up until the gesture that wants it next has taken over."""
    arms = dict(turn.arms)
    for side, end_s in turn.arms.items():
        for other in turns:
            if (
                side in other.arms
                and other is not turn
                and 0 <= other.start_s - end_s < _HANDOVER_S
            ):
                arms[side] = max(arms[side], other.start_s + _TAKING_OVER_S)
    return replace(turn, arms=arms)


def _opposite(side: Side) -> Side:
    return "left" if side == "right" else "right"


def _in_a_row(keys: Sequence[Key] | Iterator[Key], start_s: float, pace: float) -> Iterator[Beat]:
    for key in keys:
        yield Beat(key, start_s, start_s + pace * key.travel_s)
        start_s += pace * key.travel_s
