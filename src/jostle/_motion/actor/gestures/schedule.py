"""From an actor's orders to its turns, and which of them has each arm, the trunk and the feet."""

import math
from typing import NamedTuple

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.compiled import routine
from jostle._core.vec import Record, put, vec
from jostle._motion.actor.gestures.aiming import BUILD, begin_aiming, directed
from jostle._motion.actor.gestures.strokes import NOBODY, TRACK, new_stroke
from jostle._motion.actor.gestures.tables import Tables
from jostle._motion.actor.gestures.turns import (
    ACTION,
    EITHER,
    EMOTION,
    GRIP,
    ORDER,
    REACH,
    SIGNAL,
    TURN,
    advance,
    form_of,
    is_called_again,
    is_striking,
    start,
    time_blow,
)
from jostle._motion.posture import ARM

MOST_GESTURES, MOST_TURNS = 6, 10
DOING, FEELING = 2, 3
"""Tracks, after those of the left arm and the right."""

GESTURING = np.dtype(
    [
        ("count", "i8"),
        ("orders", ORDER, MOST_GESTURES),
        ("reaches", "u1", 2),  # the activity puts that hand on a point
        ("build", BUILD),
        ("now_s", "f8"),
        ("takes", "i8"),
        ("turns", TURN, MOST_TURNS),
        ("tracks", TRACK, 4),
        ("scratch", "f8", ARM.stop),
        # Springs.
        ("balancing", "f8", 2),  # how far a push has taken the arms
        ("plumb", "f8", 2),
        ("wide", "f8", 2),
    ],
    align=True,
)

_LEFT_HANDED_DEG = 12.0  # the right hand takes what is straight ahead
_TAKING_BACK_S = 0.5
_LINGER_S = 0.12  # so that a hand that is wanted again at once does not drop in between


class Going(NamedTuple):
    """What gestures need to know of the gait, as views of its state."""

    place: Record
    heading: Floats
    going: Floats
    alarm: Floats


@routine
def _is_same(order: Record, other: Record) -> bool:
    return bool(order.gesture == other.gesture and order.quiet == other.quiet)


@routine
def _is_asked(s: Record, order: Record, first: int) -> bool:
    is_asked = False
    for i in range(first, s.count):
        is_asked |= _is_same(s.orders[i], order)
    return is_asked


@routine
def _turn_for(s: Record, order: Record, going: Going) -> Record:
    """The one that goes on with an order, or else a new one in place of the longest unused."""
    oldest = 0
    for k in range(MOST_TURNS):
        p = s.turns[k]
        if p.is_asked and _is_same(p.order, order):
            return p
        if p.asked_s < s.turns[oldest].asked_s:
            oldest = k
    p = s.turns[oldest]
    s.takes += 1
    p.life, p.routine, p.is_asked = s.takes, -1, True
    begin_aiming(p, order, s.build, going.place[0], going.heading[0])
    return p


@routine
def _obey(s: Record, order: Record, going: Going, t: Tables, before_s: float) -> None:
    p = _turn_for(s, order, going)
    is_told = p.routine < 0 or order.resolves_in_s != p.order.resolves_in_s
    due_s = s.now_s + order.resolves_in_s if is_told else p.due_s
    chosen, rank = form_of(p, order, t)
    r = t.routines[chosen]
    if chosen != p.routine or (is_told and is_called_again(p, r, due_s, s.now_s)):
        is_left = directed(order, s.build, going.place[0], going.heading[0])[0] > _LEFT_HANDED_DEG
        if p.routine < 0:
            p.side = 0 if is_left and not r.grips else 1
        s.takes += 1
        p.routine, p.rank, p.take = chosen, rank, s.takes
        start(p, t, before_s)
    if is_told:
        time_blow(p, t, due_s, before_s)
    p.asked_s, last = s.now_s, p.order
    p.side = p.side if order.side == EITHER else order.side
    last.gesture, last.side, last.quiet = order.gesture, order.side, order.quiet
    last.intensity, last.resolves_in_s = order.intensity, order.resolves_in_s
    last.has_aim, last.has_at = order.has_aim, order.has_at
    put(last.aim, 0, vec(order.aim, 0))
    put(last.at, 0, vec(order.at, 0))


@routine
def take_orders(s: Record, going: Going, t: Tables, dt_s: float) -> None:
    before_s = s.now_s
    s.now_s += dt_s
    for k in range(MOST_TURNS):
        p = s.turns[k]
        p.is_asked = p.is_asked and _is_asked(s, p.order, 0)
        if p.is_asked:
            p.asked_s = math.inf  # so that no new one takes its place
    for i in range(s.count):
        if not _is_asked(s, s.orders[i], i + 1):  # of two with one name, the last counts
            _obey(s, s.orders[i], going, t, before_s)
    for k in range(MOST_TURNS):
        p, r = s.turns[k], t.routines[s.turns[k].routine]
        # A blow that has landed is followed through.
        has_landed = p.is_on and is_striking(p, r) and p.due_s <= before_s + 1e-6
        p.is_on = p.is_asked or (has_landed and p.key <= r.after and s.now_s < p.arrive_s)
        if p.is_on:
            advance(p, t, before_s, s.now_s)
    # A new signal or feeling ends the last, where an action only covers it for a while.
    for k in range(MOST_TURNS):
        for i in range(MOST_TURNS):
            p, other = s.turns[k], s.turns[i]
            if other.is_asked and other.rank == p.rank and other.take > p.take:
                p.is_on = p.is_on and p.rank not in (SIGNAL, EMOTION)


@routine
def _claim(p: Record, r: Record, side: int) -> float:
    """Its rank for that arm, or -1. What is held gives way to what is done with it."""
    if not p.is_on or not r.wants[0 if side == p.side else 1]:
        return -1.0
    if r.grips and (r.paired or side == p.side):
        return GRIP + (0.5 if r.blow < r.after else 0.0)
    return 1.0 * p.rank  # type: ignore[no-any-return]


@routine
def _is_outranked(s: Record, t: Tables, k: int, side: int, rank: float) -> bool:
    for i in range(MOST_TURNS):
        if i != k and _claim(s.turns[i], t.routines[s.turns[i].routine], side) > rank:
            return True
    return bool(s.reaches[side] and rank < REACH)


@routine
def change_hands(s: Record, t: Tables) -> None:
    """A gesture whose hand is wanted for something more pressing leads with the other."""
    for k in range(MOST_TURNS):
        p, r = s.turns[k], t.routines[s.turns[k].routine]
        is_free = p.is_on and p.order.side == EITHER and r.wants[0] and not r.grips
        is_taken = is_free and _is_outranked(s, t, k, p.side, 1.0 * p.rank)
        if is_taken and not _is_outranked(s, t, k, 1 - p.side, 1.0 * p.rank):
            p.side = 1 - p.side


@routine
def owner_of(s: Record, t: Tables, track: int) -> int:
    """The turn with the best claim to a track, and of equals the latest."""
    owner, best = NOBODY, REACH - 0.5 if track < DOING and s.reaches[track] else -0.5
    for k in range(MOST_TURNS):
        p, r = s.turns[k], t.routines[s.turns[k].routine]
        claim = -1.0
        if track < DOING:
            claim = _claim(p, r, track)
            if claim >= 0.0 and r.paired and _is_outranked(s, t, k, 1 - track, claim):
                claim = -1.0
        elif p.is_on and r.takes_the_trunk and (p.rank >= ACTION) == (track == DOING):
            claim = 1.0 * (is_striking(p, r) if track == DOING else p.rank == EMOTION)
        if claim > best or (claim == best and p.take > s.turns[owner].take):
            owner, best = k, claim
    return owner


@routine
def follow_owner(s: Record, t: Tables, number: int, owner: int, key: int, dt_s: float) -> bool:
    """Add the stroke that a track's owner calls for, if any, and say whether it needs a goal.

    `key` tells one goal from another, and is -1 for none.
    """
    track, before_s = s.tracks[number], s.now_s - dt_s
    if key < 0:
        if track.owner != NOBODY:
            new_stroke(track, before_s + _LINGER_S, track.let_go_s).lets_go = True
        track.owner = NOBODY
        return False
    p, r = s.turns[owner], t.routines[s.turns[owner].routine]
    is_new = track.owner != owner or track.take != 2 * p.take + p.side
    if not is_new and key == track.key:
        return False
    leave_s, arrive_s = max(p.leave_s, before_s), p.arrive_s + p.overlap_s
    if is_new:
        is_late = p.leave_s < before_s - 1e-9
        back_s = track.let_go_s if track.owner != NOBODY else _TAKING_BACK_S
        track.gentle_s = before_s + (back_s if is_late else 0.0)
    if not (is_striking(p, r) and p.key < r.after and p.due_s > before_s + 0.2 * is_new):
        arrive_s = max(arrive_s, track.gentle_s)
    stroke = new_stroke(track, leave_s, max(arrive_s - leave_s, 0.05))
    stroke.turn, stroke.life = owner, p.life
    stroke.overshoot = 0.0 if r.loop <= p.key < r.blow or t.keys[p.key].through else 0.075
    track.owner, track.take, track.key = owner, 2 * p.take + p.side, key
    track.let_go_s = r.let_go_s * (1.0 if number < DOING else 1.15)
    return True


@routine
def tell_feet(f: Record, s: Record, t: Tables) -> None:
    told, rank = f.footwork, -1
    told.take = 0
    for k in range(MOST_TURNS):
        p = s.turns[k]
        is_better = p.rank > rank or (p.rank == rank and p.take > told.take)
        if p.is_on and t.routines[p.routine].steps and is_better:
            told.take, told.routine, told.side, rank = p.take, p.routine, p.side, p.rank
            told.intensity, told.clock_s = p.order.intensity, s.now_s - p.start_s
            told.resolves_in_s = p.due_s - s.now_s
            told.has_aim, told.has_at = p.order.has_aim, p.order.has_at
            put(told.aim, 0, vec(p.order.aim, 0))
            put(told.at, 0, vec(p.order.at, 0))
