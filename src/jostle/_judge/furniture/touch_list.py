"""The touches of a set that `retarget` and `duet` list, with the verdicts that `check` gives."""

from dataclasses import replace

import numpy as np

from jostle._contact.world.room import Room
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
        ends = samples[[0, -1, sizes_h.argmax() if sizes_h.any() else len(samples) // 2]]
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
            _add_spell(touches, replace(inside, sunk=True, stray=True))
    return tuple(sorted(touches, key=lambda touch: touch.start_s))


def _add_spell(touches: list[Touch], spell: Touch) -> None:
    """A touch that would count as kept takes the blame for a spell whose worst it holds."""
    for index, touch in enumerate(touches):
        is_then = touch.start_s <= (spell.worst_s or 0.0) <= touch.end_s
        if touch.limb == spell.limb and is_then and touch.kept:
            touches[index] = replace(spell, stray=False, start_s=touch.start_s, end_s=touch.end_s)
            return
    touches.append(spell)
