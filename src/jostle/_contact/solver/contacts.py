"""Contacts, and their lifetimes.

A contact opens when a part of a limb comes near a surface, and closes when it leaves. Where the
performer's limb is buried in its assumed body, one frame cannot say which side it is on, which
surface it means or which of its probes touch. So those readings are *held*: they change only as the
limb travels over the surface. A stream holds what it found at the onset. A file is first surveyed
backwards, and the two directions together decide from the whole interval.
"""

import math

import numpy as np

from jostle._body.proxy.layout import HAND_OUTLINE, HAND_PROBES, PROBE_START
from jostle._contact.solver.surfaces import FAR, PERFORMER, SPHERES, into
from jostle._core.compiled import routine
from jostle._core.vec import Record, Vec, dot, fade, put, sub, vec

# A reading, as one row of numbers.
SIDE_OF, CLAIM, LAID, SHARES = 0, 3, 4, 5
"""The way out of the surface, in its frame; how much of the limb is on it; how flat a palm lies;
and each probe's part in the touch. For two hands, the other's shares follow."""
OTHER_SHARES = SHARES + HAND_PROBES
READING = OTHER_SHARES + HAND_PROBES

EVIDENCE = 5
"""The sums from which `grips` decides what two hands are doing."""

CONTACTS = 20
"""The most that one part of a limb can have. Beyond that, the furthest gives way."""
FORESIGHT = 640
"""The numbers that a survey keeps of a frame. What does not fit is held as in a stream."""
_OUTLINE = np.array(HAND_OUTLINE)
_ROWS = 4096  # a key is the effector times this, plus the row

CONTACT = np.dtype(
    [
        ("effector", "i8"),
        ("gap", "f8"),  # the performer's, negative where it is buried; `FAR` if it was not read
        ("target_gap", "f8"),
        ("emphasis", "f8"),
        ("importance", "f8"),
        ("hysteresis", "f8"),
        ("reading", "f8", READING),  # this frame's, and then what is decided
        ("held", "f8", READING),
        ("evidence", "f8", EVIDENCE),  # so far
        ("verdict", "f8", EVIDENCE),
        ("last_at", "f8", (len(HAND_OUTLINE), 3)),
        # The performer's touch, in the character's terms and the surface's frame.
        ("wanted_gap", "f8"),
        ("anchor", "i8"),  # a point of the surface's grid
        ("goal", "f8", (1, 3)),  # from the anchor; for two hands, from the other's probes
        ("normal", "f8", (1, 3)),
        ("facing", "f8", (1, 4)),
        ("tip_gap", "f8", 5),
        ("spacing", "f4", (2, HAND_PROBES)),  # of two hands: how far each probe stays off the other
        # Distances that were looked up earlier in this frame, in the surface's frame.
        ("looked_up", "i8"),  # a bit for each probe
        ("shape", "i8"),
        ("point", "i4", HAND_PROBES),
        ("at", "f4", (HAND_PROBES, 3)),
        ("direction", "f4", (HAND_PROBES, 3)),
        ("distance", "f4", HAND_PROBES),
    ],
    align=True,
)
CLOSED = -1
"""In place of a contact's surface."""


@routine
def probes_of(part: int) -> int:
    return int(PROBE_START[part + 1] - PROBE_START[part])


@routine
def find(s: Record, effector: int, surface: int) -> int:
    """The place of their contact among the effector's, or -1."""
    for k in range(s.contact_count[effector]):
        if s.contact_surface[effector, k] == surface:
            return k
    return -1


@routine
def opened(s: Record, effector: int, surface: int) -> Record:
    """Their contact, which starts its life now if it had none."""
    place = find(s, effector, surface)
    if place < 0:
        place = find(s, effector, CLOSED)
        if place < 0 and s.contact_count[effector] < CONTACTS:
            place = s.contact_count[effector]
            s.contact_count[effector] += 1
        elif place < 0:
            widest = -FAR
            for k in range(CONTACTS):
                gap = min(s.contacts[effector, k].gap, s.contacts[effector, k].target_gap)
                place, widest = (k, gap) if gap > widest else (place, widest)
        c, s.contact_surface[effector, place] = s.contacts[effector, place], surface
        c.effector, c.gap, c.target_gap, c.hysteresis, c.looked_up = effector, FAR, FAR, 0.0, 0
        c.emphasis, c.importance = 1.0, 0.0
        for k in range(EVIDENCE):
            c.evidence[k] = 0.0
    return s.contacts[effector, place]


@routine
def leave(s: Record, effector: int, surface: int) -> None:
    """The performer's limb is not near this surface."""
    place = find(s, effector, surface)
    if place >= 0:
        s.contacts[effector, place].gap = FAR


@routine
def close_unread(s: Record, effector: int) -> None:
    """Close the contacts that the performer has left."""
    count = 0
    for k in range(s.contact_count[effector]):
        if s.contacts[effector, k].gap >= FAR:
            s.contact_surface[effector, k] = CLOSED
        elif s.contact_surface[effector, k] != CLOSED:
            count = k + 1
    s.contact_count[effector] = count


@routine
def side_of(c: Record) -> Vec:
    return (c.reading[SIDE_OF], c.reading[SIDE_OF + 1], c.reading[SIDE_OF + 2])


@routine
def _travel(s: Record, row: Record, c: Record) -> float:
    """How far the performer's limb has gone over the surface since the last frame."""
    count, squared = probes_of(c.effector), 0.0
    points = min(count, len(_OUTLINE))
    for k in range(points):
        probe = PROBE_START[c.effector] + (_OUTLINE[k] if count == HAND_PROBES else k)
        at = into(s, row, PERFORMER, vec(s.source.probe, probe))
        step = sub(at, vec(c.last_at, k))
        squared += dot(step, step)
        put(c.last_at, k, at)
    return math.sqrt(squared / points)


@routine
def foreseen_at(s: Record, effector: int, surface: int, size: int) -> int:
    """Where a survey keeps `size` numbers of a contact in `s.foresight`, or -1 if it has none.

    A negative effector names a second entry of the same contact.
    """
    key, place, foresight = effector * _ROWS + surface, 0, s.foresight
    while place + 2 + size < FORESIGHT and foresight[place] != 0 and foresight[place] != key:
        place += 2 + int(foresight[place + 1])
    if place + 2 + size >= FORESIGHT:
        return -1
    if s.surveying:
        foresight[place], foresight[place + 1], foresight[place + 2 + size] = key, size, 0
    return place + 2 if foresight[place] == key else -1


@routine
def hold(s: Record, row: Record, surface: int, c: Record, gap: float, side_hold: float) -> None:
    """Turn `c.reading` into what is decided, and take `gap` as the contact's."""
    tuning, travel = s.tuning, _travel(s, row, c)
    size = READING if row.kind == SPHERES else SHARES + probes_of(c.effector)
    free = fade(gap, tuning.free_gap, 0.0)
    travel = max(travel - tuning.tremor * s.dt_s, 0.0) + s.dwell * s.dt_s
    depth = fade(gap, -tuning.deep, -tuning.shallow) * (row.kind != SPHERES)
    pace = 1.0 - math.exp(-travel / tuning.hold_travel)
    side_hold += tuning.deep_hold * depth
    side_pace = 1.0 - math.exp(-travel / (tuning.hold_travel * side_hold))
    is_new, c.gap = c.gap >= FAR or not s.warm, gap
    for k in range(size):
        share = max(side_pace if k < CLAIM else pace, free)
        c.held[k] = c.reading[k] if is_new else c.held[k] + share * (c.reading[k] - c.held[k])
    if free >= 1.0:
        return
    place = foreseen_at(s, c.effector, surface, size)
    for k in range(size):
        if s.surveying and place >= 0:
            s.foresight[place + k] = c.held[k]
        held = 0.5 * (c.held[k] + s.foresight[place + k]) if place >= 0 else c.held[k]
        c.reading[k] += (1.0 - free) * (held - c.reading[k])
