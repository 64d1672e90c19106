"""Posture and face through time: every channel of `keys`, with all the gestures blended."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from jostle._body.mannequin.landmarks import mirror
from jostle._core.arrays import Floats
from jostle._motion.acting.cues import Gesture
from jostle._motion.acting.gestures.blend import Stroke, frames_of, played
from jostle._motion.acting.gestures.schedule import Rank, Turn, beats_of, scheduled
from jostle._motion.actor.gestures.keys import ATTENTION, CHANNELS, FACE, PELVIS
from jostle._motion.builtin.idle import IdlePosture

_SIDED = np.isin(CHANNELS, ("weight", "turn", "lean", "look", "tilt"))
_OF_FACE = np.isin(CHANNELS, FACE)
_UNSCALED = np.isin(CHANNELS, (*ATTENTION, "lids"))
# The pelvis leads, and the head follows the chest.
_LAGS = 0.12 * np.isin(CHANNELS, ("nod", "tilt")) - 0.1 * np.isin(CHANNELS, PELVIS)
_TURN, _TOWARD = CHANNELS.index("turn"), CHANNELS.index("toward")
_OVERSHOOT = 0.08
_UNDER_AN_ACTION = 0.45  # how much of a feeling's posture still shows


def channels_of(
    turns: Sequence[Turn], t: Floats, facing_deg: Callable[[Turn, slice], Floats | float]
) -> dict[str, Floats]:
    """(frames,) by name. `facing_deg` is the turn of the chest that faces a cue's aim."""
    # The last column is how far any gesture has taken hold.
    doing, feeling = np.zeros((2, len(t), len(CHANNELS) + 1))
    # A face is the first to change, and the last to recover.
    lags = np.append(_LAGS - 0.2 * _OF_FACE, 0.0), np.append(_LAGS + 0.2 * _OF_FACE, 0.0)
    for turn in sorted(turns, key=lambda turn: (turn.rank > Rank.MOOD, turn.start_s)):
        let_go_s = turn.end_s, turn.end_s + 1.15 * turn.routine.let_go_s
        span = frames_of(turn.start_s, let_go_s[1], len(t))
        if turn.routine.takes_the_trunk and span.stop > span.start:
            layer = feeling if turn.rank <= Rank.EMOTION else doing
            strokes = _strokes(turn, facing_deg(turn, span))
            layer[span] = played(t[span], layer[span], strokes, let_go_s, lags)

    busy, felt = (np.clip(layer[:, -1:], 0.0, 1.0) for layer in (doing, feeling))
    posture = doing[:, :-1] + feeling[:, :-1] * (1.0 - (1.0 - _UNDER_AN_ACTION) * busy)
    face = doing[:, :-1] * (1.0 - 0.6 * felt) + feeling[:, :-1] * (1.0 - 0.25 * busy)
    return dict(zip(CHANNELS, np.where(_OF_FACE, face, posture).T, strict=True))


def footing(gestures: Sequence[Gesture], times_s: Floats) -> IdlePosture:
    """What the gestures add to the pelvis, over feet that stay where they are."""
    channels = channels_of(scheduled(gestures, times_s[-1]), times_s, lambda *_: 0.0)
    weight, forward, sink, tip = (channels[name] for name in PELVIS)
    return IdlePosture(weight=weight, forward=forward, sink=np.maximum(sink, 0.0), tip=tip)


def _strokes(turn: Turn, facing_deg: Floats | float) -> list[Stroke]:
    # A signal or an action must be read however faintly it is meant.
    least = 0.6 if turn.rank in (Rank.MOOD, Rank.EMOTION) else 0.75
    scale = np.where(_UNSCALED, 1.0, least + (1.0 - least) * turn.cue.intensity)
    scale *= np.where(_SIDED, mirror(turn.side)[0], 1.0)

    @cache
    def goal_of(values: tuple[float, ...]) -> Floats:
        goal = np.tile(np.append(scale * values, 1.0), (np.size(facing_deg), 1))
        goal[:, _TURN] += goal[:, _TOWARD] * facing_deg
        return goal

    strokes, values = [], dict.fromkeys(CHANNELS, 0.0)
    for beat in beats_of(turn):
        values |= beat.key.channels
        strokes.append(
            Stroke(beat, goal_of(tuple(values.values())), 0.0 if beat.loops else _OVERSHOOT)
        )
    return strokes
