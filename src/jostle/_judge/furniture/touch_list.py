"""The touches of a set that `retarget` and `duet` list, with the verdicts that `check` gives."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from jostle._contact.world.room import Room, is_still
from jostle._core.arrays import Floats, Ints
from jostle._core.touch import FLOOR, Touch
from jostle._judge.furniture.floor import under_floor_h
from jostle._judge.furniture.gaps import CHARACTER, INSIDE_H, PERFORMER, Visitor
from jostle._judge.furniture.touches import (
    GRIPPED_H,
    REGIONS,
    contacts_of,
    depths_of,
    listed_contacts,
    misses_h,
)
from jostle._judge.measures.gaps import KEPT_H, Player
from jostle._judge.measures.ground import STRIDE_S
from jostle._judge.measures.spans import MERGE_S, peak, runs
from jostle._judge.measures.touches import GUESSED_PERCENT, LOST_S, skin_step

_SAME_H = 0.005
_REACHING_S = 0.5  # either side of a grip, a hand is on its way


def set_touches(
    source: Player, result: Player, room: Room, fitted: Mapping[str, Sequence[Touch]] | None = None
) -> tuple[Touch, ...]:
    """In order of time. A spell under the floor, or inside the set where the source touches
    nothing, is a `stray`.

    `fitted` has the body's grips on each thing that was put into the hands of a take without it.
    Where the performer happens to meet such a thing means nothing.
    """
    if not room:
        return ()
    step, clip, height_m = skin_step(result.clip), result.clip, result.height_m
    times_s, rate_hz = np.arange(0, clip.frames, step) / clip.fps, clip.fps / step
    visitor, guessed_h = Visitor(result, room, CHARACTER), GUESSED_PERCENT / 100
    held = {name for name, prop in room.added.items() if not is_still(prop)}

    def made(limb: str, prop: str, samples: Ints, sizes_h: Floats) -> Touch:
        ends = samples[[0, -1, int(sizes_h.argmax()) if sizes_h.any() else len(samples) // 2]]
        start_s, end_s, worst_s = (round(float(time_s), 3) for time_s in times_s[ends])
        miss_m, kept = round(float(sizes_h.max()) * height_m, 4), not sizes_h.any()
        touch = Touch(limb, prop, start_s, end_s, miss_m, kept, worst_s=worst_s, on_set=True)
        return replace(touch, held=prop in held and limb.endswith("hand"))

    performer = Visitor(source, room, PERFORMER)
    contacts = contacts_of(performer, times_s, rate_hz)
    if fitted:
        contacts = [contact for contact in contacts if contact.prop not in fitted]
        grips = [grip for own in fitted.values() for grip in own]
        contacts += listed_contacts(grips, visitor, fitted, times_s)
    contacts = [each for each in contacts if each.prop not in held or each.limb.endswith("hand")]
    limit_h = KEPT_H + guessed_h * (source.is_guessed or result.is_guessed)
    misses = misses_h(contacts, visitor, times_s, rate_hz, limit_h)
    touches = [made(*each[:3], gaps_h) for each, gaps_h in zip(contacts, misses, strict=True)]

    slack_h = guessed_h * result.is_guessed
    depths_h, pieces = depths_of(visitor, times_s, INSIDE_H + slack_h, GRIPPED_H + slack_h)
    under_h = under_floor_h(performer, visitor, times_s, slack_h)
    under_h[depths_h > under_h - _SAME_H] = 0.0  # in a floor that the set has
    for limb, zones in REGIONS.items():
        own_h = under_h[:, zones].max(axis=1)
        for run in runs(own_h > 0.0, rate_hz, STRIDE_S, LOST_S):
            under = made(limb, FLOOR, np.arange(run.start, run.stop), own_h[run])
            touches.append(replace(under, sunk=True, stray=True))
        own_h = depths_h[:, zones].max(axis=1)
        for run in runs(own_h > 0.0, rate_hz, MERGE_S, LOST_S):
            worst = peak(own_h, run)
            zone = zones[depths_h[worst, zones].argmax()]
            prop = visitor.prop_name(pieces[worst, zone], times_s[worst], zone)
            inside = made(limb, prop, np.arange(run.start, run.stop), own_h[run])
            _add_spell(touches, replace(inside, sunk=True, stray=True), room)
    return tuple(sorted(touches, key=lambda touch: touch.start_s))


def merged(own: Sequence[Touch], on_set: Sequence[Touch]) -> tuple[Touch, ...]:
    """A body's touches with those of its set, in order of time.

    A thing that is held keeps its size, so a hand on it lets go of whatever else it then misses.
    """
    grips = [touch for touch in on_set if touch.held and not touch.stray]

    def gives_way(touch: Touch) -> bool:
        at_s = 0.5 * (touch.start_s + touch.end_s) if touch.worst_s is None else touch.worst_s
        hands = (g.limb for g in grips if g.start_s - _REACHING_S < at_s < g.end_s + _REACHING_S)
        is_missed = touch.outcome == "missed" and touch.edit is None and not touch.sunk
        return is_missed and any(hand in (touch.limb, touch.surface) for hand in hands)

    freed = (
        replace(touch, edit="ignored", held=True) if gives_way(touch) else touch for touch in own
    )
    return tuple(sorted([*freed, *on_set], key=lambda touch: touch.start_s))


def _add_spell(touches: list[Touch], spell: Touch, room: Room) -> None:
    """A touch that would count as kept takes the blame for a spell whose worst it holds."""
    stood_in_for = room.replaced.keys() - room.added.keys()
    for index, touch in enumerate(touches):
        is_then = touch.start_s <= (spell.worst_s or 0.0) <= touch.end_s
        is_there = touch.surface in stood_in_for or touch.surface == spell.surface
        if touch.limb == spell.limb and is_then and is_there and touch.kept:
            touches[index] = replace(spell, stray=False, start_s=touch.start_s, end_s=touch.end_s)
            return
    touches.append(spell)
