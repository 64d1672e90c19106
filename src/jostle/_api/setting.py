"""What a take is played among: its set, the furniture of its edits, and what it holds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from jostle._api.holding import fitted_things, needs_holding, solved_holding
from jostle._api.world import clip_placed
from jostle._contact.clip_solve import Among, Keep
from jostle._contact.pairing import Pairing
from jostle._contact.world.room import Room
from jostle._contact.world.storey import raising, room_on_storey
from jostle._core.arguments import Progress
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.filed_props import moved
from jostle._core.prop import Prop, transforms_at
from jostle._core.vec import Record

if TYPE_CHECKING:
    from jostle._contact.editing.values import LimbEdit
    from jostle._contact.holding.weapons import Wielding
    from jostle._io.edits_file import Edits


@dataclass(frozen=True, eq=False)
class Setting:
    room: Room
    """On the take's own clock, over a floor at y = 0."""
    level_m: float = 0.0
    """Where the set has that floor."""

    def solved(
        self,
        pairings: Sequence[Pairing],
        times_s: Floats,
        solve: Callable[[Among, Progress | None], list[Clip]],
        progress: Progress | None = None,
        asked: Sequence[tuple["LimbEdit", Floats]] = (),
    ) -> tuple[list[Clip], dict[str, Prop], list["Wielding"]]:
        """The clips, what they hold and what they wield, with a row for each of these times.

        `asked` has the edits of limbs that `solve` heeds, each with its force at these times.
        """

        def in_room(
            room: Room,
            directions: Sequence[Record] | None = None,
            edits: Sequence[Record] | None = None,
            part: tuple[float, float] = (0.0, 1.0),
        ) -> list[Clip]:
            def among(keep: Keep, group: Sequence[int]) -> Keep:
                keep = partial(keep, room=room, times_s=times_s)
                ways, said = (
                    [each[who] for who in group] if each else None for each in (directions, edits)
                )
                return partial(_asking_too, keep, ways, said) if ways or said else keep

            return solve(
                among, progress and (lambda done: progress(part[0] + done * (part[1] - part[0])))
            )

        if not needs_holding([pairing.character.body for pairing in pairings], self.room):
            return in_room(self.room), {}, []
        return solved_holding(pairings, self.room, times_s, in_room, asked)

    def finished(self, character: Character, clip: Clip) -> Clip:
        """On the set's own floor."""
        return clip_placed(character, clip, raising(self.level_m))

    def room_from(self, start_s: float, clip: Clip, held: Mapping[str, Prop]) -> Room:
        """On the clock of a result, whose character has the `held` things in their stead."""
        times_s = start_s + np.arange(clip.frames) / clip.fps

        def played(props: Mapping[str, Prop]) -> dict[str, Prop]:
            return {name: _played(prop, times_s, clip.fps) for name, prop in props.items()}

        shared = played(self.room.shared)
        if not held and all(shared[name] is prop for name, prop in self.room.shared.items()):
            return self.room
        carried = {name: (shared.pop(name), prop) for name, prop in held.items()}
        return Room(shared, {**self.room.replaced, **carried}, {**played(self.room.added), **held})

    def props_of(self, room: Room, with_world: bool) -> dict[str, Prop]:
        """What is saved with a result, of its `room_from`."""
        return moved({**(room.shared if with_world else {}), **room.added}, raising(self.level_m))


def setting_of(
    props: Mapping[str, Prop],
    edits: "Edits | None",
    motions: Sequence[Character],
    clips: Sequence[Clip],
    floor_m: float,
    cast: Sequence[str] = ("",),
) -> Setting:
    """For whole clips, whose floor is at `floor_m`."""
    room, level_m = room_on_storey(props, floor_m, humanoid_of(motions[0]).height_m)
    if edits is not None and edits.furniture:
        from jostle._api.furnishing import furnished

        found = furnished(edits, motions, clips, floor_m, cast)
        room = replace(found, shared=room.shared)
    if edits is not None and edits.held:
        things = fitted_things(edits, motions, clips, floor_m, room, cast)
        room = replace(room, shared={**room.shared, **things})
    return Setting(room, level_m)


def _asking_too(
    keep: Keep,
    more_directions: Sequence[Record] | None,
    more_edits: Sequence[Record] | None,
    pairings: Sequence[Pairing],
    *,
    directions: Sequence[Record] | None = None,
    edits: Sequence[Record] | None = None,
    **others: Any,
) -> list[Clip]:
    from jostle._contact.editing.merging import merged_directions, merged_edits

    directions = merged_directions(directions, more_directions)
    return keep(pairings, directions=directions, edits=merged_edits(edits, more_edits), **others)


def rows_of(props: Mapping[str, Prop], rows: Ints | slice) -> dict[str, Prop]:
    """Props that have a row for each frame, in some of those frames."""

    def some(track: Floats) -> Floats:
        return track[rows] if len(track) > 1 else track

    return {
        name: replace(
            prop,
            translations=some(prop.translations),
            rotations=some(prop.rotations),
            scales=some(prop.scales),
        )
        for name, prop in props.items()
    }


def _played(prop: Prop, times_s: Floats, fps: float) -> Prop:
    if prop.frames == 1:
        return prop
    moves, turns, scales = transforms_at(prop, times_s)
    return replace(prop, translations=moves, rotations=turns, scales=scales, fps=fps)
