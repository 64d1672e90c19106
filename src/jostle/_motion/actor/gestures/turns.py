"""A turn is a gesture as it is played: which routine, and when each of its keys falls."""

import math

import numpy as np

from jostle._core.compiled import routine
from jostle._core.vec import Record
from jostle._motion.actor.figure import clamp
from jostle._motion.actor.gestures.keys import CHANNELS
from jostle._motion.actor.gestures.repertoire import Rank
from jostle._motion.actor.gestures.tables import Tables

MOOD, EMOTION, ACTION, SIGNAL, REACH, GRIP = map(int, Rank)
EITHER = -1

ORDER = np.dtype(
    [
        ("gesture", "i8"),
        ("side", "i8"),  # 0 is the left
        ("intensity", "f8"),
        ("resolves_in_s", "f8"),  # infinite until it is known
        ("aim", "f8", (1, 3)),
        ("at", "f8", (1, 3)),
        *((flag, "?") for flag in ("has_aim", "has_at", "quiet")),
    ],
    align=True,
)
TURN = np.dtype(
    [
        ("order", ORDER),  # the last that it had
        ("life", "i8"),  # counts up among an actor's turns, as each begins
        ("take", "i8"),  # and likewise whenever one starts its routine again
        ("is_asked", "?"),
        ("is_on", "?"),  # it is asked for or following through, and no later one has ended it
        ("asked_s", "f8"),  # when it last was
        *((field, "i8") for field in ("routine", "rank", "side")),
        ("start_s", "f8"),
        ("due_s", "f8"),  # of the resolution
        # The way to its present key.
        ("key", "i8"),
        ("beat", "i8"),
        *((field, "f8") for field in ("leave_s", "arrive_s", "overlap_s")),
        ("values", "f8", len(CHANNELS)),
        ("arms", "i8", 2),
        # Springs, so that its orders may jump.
        *((field, "f8", 2) for field in ("strength", "aimed", "placed", "aside", "down", "near")),
        ("spot", "f8", (3, 2)),
    ],
    align=True,
)

_MILD, _STRONG = 0.3, 0.6  # the intensities that part an emotion's three forms
_HURRIED = 0.6  # the least share of its time that a key is given
_SOONEST_S = 0.3  # of a blow, from the start
_LONGEST_COIL_S = 0.7
_OVERLAP = 0.42  # of the shorter of two strokes that run into each other


@routine
def form_of(p: Record, order: Record, t: Tables) -> tuple[int, int]:
    """A routine and its rank. A feeling that fades keeps its form until it is quiet."""
    forms, was = t.gestures[order.gesture], p.routine
    if forms.quiet >= 0:
        mild = _MILD if was in (-1, forms.quiet) else 0.8 * _MILD
        if order.quiet or order.intensity < mild:
            return forms.quiet, MOOD
    if forms.strong >= 0 and (order.intensity >= _STRONG or was == forms.strong):
        return forms.strong, forms.rank
    return forms.unaimed if forms.unaimed >= 0 and not order.has_aim else forms.usual, forms.rank


@routine
def start(p: Record, t: Tables, now_s: float) -> None:
    p.start_s, p.due_s, p.key = now_s, math.inf, t.routines[p.routine].lead - 1
    p.arrive_s, p.overlap_s, p.arms[0], p.arms[1] = now_s, 0.0, -1, -1
    for channel in range(len(p.values)):
        p.values[channel] = 0.0


@routine
def is_striking(p: Record, r: Record) -> bool:
    return bool(r.blow < r.after and p.key >= r.blow)


@routine
def is_called_again(p: Record, r: Record, due_s: float, now_s: float) -> bool:
    """Its blow is put off, or another is to follow it."""
    is_too_late = p.key >= r.after - 1 and due_s > max(p.due_s + 0.2, now_s + 0.05)
    return is_striking(p, r) and (due_s == math.inf or is_too_late)


@routine
def time_blow(p: Record, t: Tables, due_s: float, now_s: float) -> None:
    """When it is due, or else as soon as an arm can get there."""
    r = t.routines[p.routine]
    if r.blow == r.after:
        p.due_s = due_s
    elif p.key < r.after - 1:
        soonest_s = max(p.start_s + _SOONEST_S, now_s + _HURRIED * t.keys[r.after - 1].travel_s)
        p.due_s = max(due_s, soonest_s)


@routine
def _following(r: Record, key: int) -> int:
    """The next key when no blow is due, or -1."""
    if key + 1 == r.blow:
        return r.loop if r.loop < r.blow else -1
    return key + 1 if key + 1 < r.end else -1


@routine
def _next(p: Record, t: Tables) -> tuple[int, float]:
    """The next key, and when the way to it begins."""
    r = t.routines[p.routine]
    key = _following(r, p.key)
    at_s = p.arrive_s if key >= 0 else math.inf
    if r.blow == r.after or p.due_s == math.inf or p.key >= r.after - 1:
        return key, at_s
    if p.key + 1 < r.loop:
        return key, min(at_s, p.due_s - _HURRIED * t.keys[key].to_blow_s)
    blow = max(p.key + 1, r.blow)
    left_s = t.keys[blow].to_blow_s
    coil_s = _LONGEST_COIL_S if blow == r.blow < r.after - 1 else 0.0
    from_s = p.due_s - left_s - coil_s
    if not r.loop <= p.key < r.blow:
        from_s = min(max(from_s, p.arrive_s), p.due_s - _HURRIED * left_s)
    return (blow, from_s) if p.key >= r.blow or from_s <= at_s + 1e-9 else (key, at_s)


@routine
def _set_out(p: Record, t: Tables, k: int, leave_s: float, from_s: float) -> None:
    r, key = t.routines[p.routine], t.keys[k]
    takes_s = key.travel_s
    if r.loop <= k < r.blow:
        takes_s *= 1.3 - 0.3 * p.order.intensity
    elif k < r.after and r.blow < r.after and p.due_s < math.inf:
        spare_s = p.due_s - from_s - key.to_blow_s
        takes_s *= clamp(1.0 + spare_s / key.to_blow_s, _HURRIED, 1.0)
        if k >= r.blow:
            takes_s += max(spare_s, 0.0)
    p.key, p.leave_s, p.arrive_s, p.overlap_s = k, leave_s, from_s + takes_s, 0.0
    if key.through and k + 1 < r.end:
        p.overlap_s = _OVERLAP * min(takes_s, t.keys[k + 1].travel_s)
    p.beat += 1
    for channel in range(len(p.values)):
        if key.sets[channel]:
            p.values[channel] = key.values[channel]
    for hand in range(2):
        if key.arms[hand] >= 0:
            p.arms[hand] = key.arms[hand]


@routine
def advance(p: Record, t: Tables, before_s: float, now_s: float) -> None:
    """Through whatever keys it sets out for in a step."""
    while True:
        key, from_s = _next(p, t)
        leave_s = max(from_s - p.overlap_s, before_s)
        if leave_s > now_s:
            return
        _set_out(p, t, key, leave_s, max(from_s, before_s))
