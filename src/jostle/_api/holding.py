"""Things in the hands, as `retarget` and `duet` call on them. Importing this costs nothing."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from jostle._body.sockets import in_hands
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.names import free_name
from jostle._core.prop import Prop

if TYPE_CHECKING:
    from jostle._contact.pairing import Pairing
    from jostle._contact.world.room import Room
    from jostle._io.edits_file import Edits


def needs_holding(characters: Sequence[Character], room: "Room | None") -> bool:
    """Whether anything moves that might be carried, or hangs from a character's hand."""
    moves = room is not None and any(prop.frames > 1 for prop in room.shared.values())
    return moves or any(in_hands(character) for character in characters)


def fitted_things(
    edits: "Edits",
    motions: Sequence[Character],
    clips: Sequence[Clip],
    floor_m: float,
    room: "Room",
    cast: Sequence[str] = ("",),
) -> dict[str, Prop]:
    """The `held` of an edits file, as props that move with these whole clips' hands.

    They are on the take's clock, over a floor at y = 0, and their names are not the room's.
    """
    if not edits.held:
        return {}
    from jostle._api.held_props import HeldProp
    from jostle._contact.fit_cache import fit_of
    from jostle._contact.holding.hand_tracks import hand_tracks

    performers = [
        hand_tracks(motion.skeleton, fit_of(motion, skin=False).armature, clip, floor_m)
        for motion, clip in zip(motions, clips, strict=True)
    ]
    things: dict[str, Prop] = {}
    for index, edit in enumerate(edits.held):
        held = HeldProp(edit, index, edits.lines, performers, cast, room)
        things[free_name(held.name, [*things, *room.shared, *room.added])] = held.fitted()
    return things


def solved_holding(
    pairings: Sequence["Pairing"], room: "Room", times_s: Floats, solve: Callable[..., list[Clip]]
) -> tuple[list[Clip], dict[str, Prop]]:
    """The clips, and those of the room's props that are carried, with a row for each frame.

    `times_s` has each frame's time on the props' clock. `solve(room=, directions=, edits=)` is the
    contact method, and is called twice if anything is held.
    """
    from jostle._contact.holding.held_solve import held_solve

    return held_solve(pairings, room, times_s, solve)
