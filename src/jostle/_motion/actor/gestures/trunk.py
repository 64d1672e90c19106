"""Posture and face: every channel of `keys`, with what an actor does over what it feels."""

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.compiled import realtime, routine
from jostle._core.vec import Record, fade, put
from jostle._motion.actor.figure import FORWARD, SINK, TIP, WEIGHT, clamp, follow, softly
from jostle._motion.actor.gestures.aiming import keep_aiming
from jostle._motion.actor.gestures.arms import plan_arm
from jostle._motion.actor.gestures.keys import ATTENTION, CHANNELS, FACE, PELVIS
from jostle._motion.actor.gestures.schedule import (
    DOING,
    FEELING,
    MOST_TURNS,
    Going,
    change_hands,
    follow_owner,
    owner_of,
    take_orders,
    tell_feet,
)
from jostle._motion.actor.gestures.strokes import NOBODY, WIDTH, forget_settled, play, stroke_of
from jostle._motion.actor.gestures.tables import Tables
from jostle._motion.actor.gestures.turns import ACTION

_HOLD = len(CHANNELS)  # a last column: how far any gesture has taken hold
_BOW, _TURN, _TOWARD, _STOOP = map(CHANNELS.index, ("bow", "turn", "toward", "stoop"))
_FACE = CHANNELS.index(FACE[0])
_SIDED = tuple(name in ("weight", "turn", "lean", "look", "tilt", "glance") for name in CHANNELS)
_UNSCALED = tuple(name in (*ATTENTION, "lids") for name in CHANNELS)
_MOST_FACING_DEG = 48.0
_UNDER_AN_ACTION = 0.45  # how much of a feeling's posture still shows
_REMEMBERED_S = 1.5


def trunk_lags() -> Floats:
    """The pelvis leads, and the head follows the chest. A face is the first to change, and the
    last to recover."""
    lags = 0.12 * np.isin(CHANNELS, ("nod", "tilt")) - 0.1 * np.isin(CHANNELS, PELVIS)
    lags = lags + np.outer([-0.2, 0.2], np.isin(CHANNELS, FACE))
    return np.pad(lags, ((0, 0), (0, WIDTH - _HOLD)))


@routine
def _set_goal(stroke: Record, p: Record) -> None:
    # A signal or an action must be read however faintly it is meant.
    least, goal = 0.75 if p.rank >= ACTION else 0.6, stroke.goal
    for k in range(_HOLD):
        goal[k] = stroke.asked[k] * (1.0 if _UNSCALED[k] else least + (1 - least) * p.strength[0])
    goal[_HOLD] = 1.0
    goal[_TURN] += goal[_TOWARD] * softly(p.aside[0], _MOST_FACING_DEG)
    goal[_STOOP] *= p.placed[0]
    for k in (TIP, _BOW, SINK, FORWARD):  # `stoop.py` finds what the character needs of these
        goal[k] *= 1.0 - goal[_STOOP]


@routine
def _play_trunk(f: Record, s: Record, t: Tables, number: int) -> None:
    track, owner = s.tracks[number], owner_of(s, t, number)
    if follow_owner(s, t, number, owner, s.turns[owner].beat if owner >= 0 else -1, f.dt_s):
        p, stroke = s.turns[owner], stroke_of(track, track.count - 1)
        for k in range(_HOLD):
            stroke.asked[k] = -p.values[k] if _SIDED[k] and p.side == 1 else p.values[k]
    forget_settled(track, s.now_s)
    for k in range(track.count):
        stroke = stroke_of(track, k)
        if not stroke.lets_go and stroke.life == s.turns[stroke.turn].life:
            _set_goal(stroke, s.turns[stroke.turn])
    play(track, f.channels, _HOLD + 1, s.now_s)


@realtime
def set_channels(figures: Record, states: Record, going: Going, t: Tables) -> None:
    f, s = figures[0], states[0]
    take_orders(s, going, t, f.dt_s)
    change_hands(s, t)
    tell_feet(f, s, t)
    for k in range(MOST_TURNS):
        if s.now_s < s.turns[k].asked_s + _REMEMBERED_S:
            keep_aiming(s.turns[k], s.build, going.place[0], going.heading[0], f.dt_s)
    for k in range(_HOLD):
        f.channels[k] = 0.0
    for number in (DOING, FEELING):
        _play_trunk(f, s, t, number)

    doing, feeling = s.tracks[DOING].value, s.tracks[FEELING].value
    busy, felt = clamp(doing[_HOLD], 0.0, 1.0), clamp(feeling[_HOLD], 0.0, 1.0)
    upset = fade(going.alarm[0], 0.7, 0.25)
    calm = 1.0 - 0.75 * follow(s.balancing, upset, 0.12 if upset > s.balancing[0] else 0.35, f.dt_s)
    for k in range(_FACE):
        f.channels[k] = calm * (doing[k] + feeling[k] * (1.0 - (1.0 - _UNDER_AN_ACTION) * busy))
    for k in range(_FACE, _HOLD):
        f.channels[k] = doing[k] * (1.0 - 0.6 * felt) + feeling[k] * (1.0 - 0.25 * busy)
    owner = s.tracks[DOING].owner
    p = s.turns[owner]
    if owner != NOBODY and p.order.has_at and t.routines[p.routine].wants[0]:
        f.palms[p.side].is_led = True
        put(f.palms[p.side].at, 0, (p.spot[0, 0], p.spot[1, 0], p.spot[2, 0]))
    for side in range(2):
        plan_arm(f, s, t, side)
    # A walk shifts the weight for itself.
    f.channels[WEIGHT] *= 1.0 - going.going[0]
    f.channels[FORWARD] *= 1.0 - going.going[0]
