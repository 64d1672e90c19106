"""The touches of a set that `retarget` and `duet` list, with the verdicts that `check` gives."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from jostle._contact.world.room import Room, is_still
from jostle._core.arrays import Floats, Ints
from jostle._core.touch import Touch
from jostle._judge.furniture.gaps import CHARACTER, INSIDE_H, PERFORMER, Visitor
from jostle._judge.furniture.touches import GRIPPED_H, REGIONS, contacts_of, depths_of, misses_h
from jostle._judge.measures.gaps import KEPT_H, Player
from jostle._judge.measures.spans import MERGE_S, peak, runs
from jostle._judge.measures.touches import GUESSED_PERCENT, LOST_S, skin_step


def set_touches(source: Player, result: Player, room: Room) -> tuple[Touch, ...]:
    """In order of time. A spell inside the set where the source touches nothing is a `stray`."""
    if not room:
        return ()
    step, clip, height_m = skin_step(result.clip), result.clip, result.height_m
    times_s, rate_hz = np.arange(0, clip.frames, step) / clip.fps, clip.fps / step
    visitor, guessed_h = Visitor(result, room, CHARACTER), GUESSED_PERCENT / 100

    def made(limb: str, prop: str, samples: Ints, sizes_h: Floats) -> Touch:
        ends = samples[[0, -1, int(sizes_h.argmax()) if sizes_h.any() else len(samples) // 2]]
        start_s, end_s, worst_s = (round(float(time_s), 3) for time_s in times_s[ends])
        miss_m, kept = round(float(sizes_h.max()) * height_m, 4), not sizes_h.any()
        return Touch(limb, prop, start_s, end_s, miss_m, kept, worst_s=worst_s, on_set=True)

    contacts = contacts_of(Visitor(source, room, PERFORMER), times_s, rate_hz)
    limit_h = KEPT_H + guessed_h * (source.is_guessed or result.is_guessed)
    misses = misses_h(contacts, visitor, times_s, rate_hz, limit_h)
    touches = [made(*contact, gaps_h) for contact, gaps_h in zip(contacts, misses, strict=True)]

    slack_h = guessed_h * result.is_guessed
    depths_h, pieces = depths_of(visitor, times_s, INSIDE_H + slack_h, GRIPPED_H + slack_h)
    for limb, zones in REGIONS.items():
        own_h = depths_h[:, zones].max(axis=1)
        for run in runs(own_h > 0.0, rate_hz, MERGE_S, LOST_S):
            worst = peak(own_h, run)
            piece = pieces[worst, zones[depths_h[worst, zones].argmax()]]
            prop = visitor.prop_name(piece, times_s[worst])
            inside = made(limb, prop, np.arange(run.start, run.stop), own_h[run])
            _add_spell(touches, replace(inside, sunk=True, stray=True), room)
    return tuple(sorted(touches, key=lambda touch: touch.start_s))


def merged(own: Sequence[Touch], on_set: Sequence[Touch], room: Room) -> tuple[Touch, ...]:
    """A body's touches with those of its set, in order of time.

    A thing that is held keeps its size, so a hand on it lets go of whatever else it then misses.
    """
    held = {name for name, prop in room.added.items() if not is_still(prop)}
    grips = [touch for touch in on_set if touch.surface in held and not touch.stray]

    def gives_way(touch: Touch) -> bool:
        middle_s = 0.5 * (touch.start_s + touch.end_s)
        hands = (grip.limb for grip in grips if grip.start_s <= middle_s <= grip.end_s)
        is_missed = touch.outcome == "missed" and touch.edit is None and not touch.sunk
        return is_missed and any(hand in (touch.limb, touch.surface) for hand in hands)

    freed = (replace(touch, edit="ignored") if gives_way(touch) else touch for touch in own)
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
