"""The contact method on one take: its solve, with edits and a set, and its list of touches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from jostle._body.floor import floor_height
from jostle._contact import loops
from jostle._contact.loop_detection import Cycle
from jostle._contact.pairing import copied, pair
from jostle._core.arguments import Progress
from jostle._core.arrays import Ints
from jostle._core.character import Character
from jostle._core.clip import Clip, sample, sliced
from jostle._core.prop import Prop
from jostle._core.touch import Making, Touch
from jostle._io.swinging import without_skirts

if TYPE_CHECKING:
    from jostle._api.setting import Setting
    from jostle._contact.world.room import Room
    from jostle._io.edits_file import Edits
    from jostle._judge.measures.gaps import Player


@dataclass(frozen=True, eq=False)
class Take:
    motion: Character
    whole: Clip
    floor_m: float
    span: Clip
    """What is retargeted of it, from `start_s`."""
    start_s: float
    cycle: Cycle | None


def with_contacts(
    take: Take,
    character: Character,
    source_body: Character | None,
    file: "Edits | None",
    setting: "Setting",
    progress: Progress | None,
) -> "tuple[Clip, Room]":
    """The result with its touches, and its room."""
    from jostle._api.setting import rows_of
    from jostle._contact.clip_solve import Among, draft_rows, keep_contacts
    from jostle._contact.run_up import with_run_up
    from jostle._contact.source_body import with_fingers_of
    from jostle._judge.measures.touch_list import own_touches, playing

    motion, clip, floor_m = take.motion, take.span, take.floor_m
    source_body = source_body and with_fingers_of(motion, source_body)
    performer, edited, times_s = source_body or motion, None, np.arange(clip.frames) / clip.fps
    if file is not None:
        from jostle._contact.editing.edited_solve import edited_solve
        from jostle._contact.editing.emphasis import listed_as
        from jostle._io.edits_file import bodies_of, limb_edits
        from jostle._judge.measures.touches import SURFACES

        performer, character = bodies_of(file, [performer, character])
        edits = limb_edits(file, clip)
        edited = listed_as(edits, times_s, 1, (0, 0), SURFACES)
    performer, character = without_skirts(performer), without_skirts(character)
    held: dict[str, Prop] = {}
    wielded: list[Touch] = []

    def solve(longer: Clip, frames: Ints) -> Clip:
        first = None if source_body is None else pair(motion, longer, source_body, floor_m)
        longer, level_m = (copied(first), 0.0) if first else (longer, floor_m)
        pairings = [pair(performer, longer, character, level_m, skins=True, through=first)]

        def with_edits(among: Among, progress: Progress | None) -> list[Clip]:
            keep = among(keep_contacts, [0])
            if file is None:
                return keep(pairings, progress=progress)
            return edited_solve(pairings, edits, frames / clip.fps, progress, keep)

        asked = [(edit, edit.force(frames / clip.fps)) for edit in (edits if file else ())]
        on_take_s = take.start_s + frames / clip.fps
        results, things, hands = setting.solved(pairings, on_take_s, with_edits, progress, asked)
        first_row = np.flatnonzero(frames[: len(frames) - clip.frames + 1] == 0)[-1]
        held.update(rows_of(things, rows := slice(first_row, first_row + clip.frames)))
        wielded[:] = [grip for hand in hands for grip in hand.touches(rows, clip.fps)]
        return results[0]

    if take.cycle is None:
        longer, frames = with_run_up(take.whole, take.start_s, clip, draft_rows(clip)[0])
        result = sliced(solve(longer, frames), slice(-frames[0], clip.frames - frames[0]))
    else:
        result = loops.solved_round(motion, clip, take.cycle, character, solve)
    source = playing(performer, take.whole, floor_m, take.start_s)
    if source_body is not None:
        span = sample(take.whole, take.start_s + times_s, clip.fps)
        source = playing(performer, copied(pair(motion, span, source_body, floor_m)))
    made, room = playing(character, result), setting.room_from(take.start_s, result, held)
    result = replace(result, touches=own_touches(source, made, edited))
    return with_set_touches(result, source, made, room, take.start_s, wielded), room


def with_set_touches(
    clip: Clip,
    source: "Player",
    made: "Player",
    room: "Room",
    start_s: float,
    wielded: Sequence[Touch],
    who: int = 0,
) -> Clip:
    if not room and not wielded:
        return clip
    from jostle._api.holding import fitted_grips
    from jostle._judge.furniture.touch_list import merged, set_touches

    on_set = set_touches(source, made, room, fitted_grips(room, who, start_s))
    return replace(clip, touches=merged(clip.touches, [*on_set, *wielded]))


def with_own_touches(character: Character, clip: Clip, start_s: float) -> Clip:
    from jostle._judge.measures.touch_list import own_touches, playing

    player = playing(without_skirts(character), clip, floor_height(character, clip))
    return replace(
        clip, touches=own_touches(player, player, None), making=Making("contact", start_s)
    )
