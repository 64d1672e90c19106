"""Things in the hands, as `retarget` and `duet` call on them. Importing this costs nothing."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from jostle._body.roles import SIDES
from jostle._body.sockets import in_hands
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.names import free_name
from jostle._core.prop import Prop
from jostle._core.touch import Touch

if TYPE_CHECKING:
    from jostle._contact.editing.values import LimbEdit
    from jostle._contact.holding.weapons import Wielding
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
    pairings: Sequence["Pairing"],
    room: "Room",
    times_s: Floats,
    solve: Callable[..., list[Clip]],
    asked: Sequence[tuple["LimbEdit", Floats]] = (),
) -> tuple[list[Clip], dict[str, Prop], list["Wielding"]]:
    """The clips, the room's props that are carried, and the hands on socket weapons, by frame.

    `times_s` has each frame's time on the props' clock. `solve(room=, directions=, edits=, part=)`
    is the contact method, and is called twice if anything is held; `part` has the shares of the
    work at which a call starts and ends. `asked` has an animator's edits, with their forces.
    """
    from jostle._contact.holding.held_solve import held_solve

    return held_solve(pairings, room, times_s, solve, asked)


def fitted_grips(room: "Room", who: int, start_s: float) -> dict[str, list[Touch]]:
    """A body's grips on each of the `fitted_things` in a result's room, on that result's clock."""
    from jostle._contact.holding.things import FittedProp

    return {
        name: [
            Touch(f"{SIDES[g.side]} hand", name, *span, 0.0, True, on_set=True)
            for g in prop.grips
            for span in [(g.start_s - start_s, g.end_s - start_s)]
            if g.who == who
        ]
        for name, (prop, _) in room.replaced.items()
        if isinstance(prop, FittedProp)
    }
