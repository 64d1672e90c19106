"""What a checked clip and its source are played among."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from jostle._body.floor import floor_height
from jostle._contact.world.room import Room, is_still, shape_of
from jostle._contact.world.take_points import furniture_among, points_of
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.errors import JostleError
from jostle._core.filed_props import FiledProps
from jostle._core.names import printable
from jostle._core.prop import Prop, placed, transforms_at
from jostle._core.scene import Scene
from jostle._io.performer import as_performer


def among(member: Character, scene: Scene) -> Character:
    """With the scene's props as its own."""
    return replace(member, props=scene.props) if scene.props else member


def own_props(character: Character, clip: str, notes: list[str]) -> dict[str, Prop]:
    """Those of its props that are a set for this clip. The others get a note."""
    performer = as_performer(character, clip) if character.props else character
    filed, kept = performer.props, {}
    props = filed.playing(clip) if isinstance(filed, FiledProps) else filed
    if props and isinstance(filed, FiledProps) and not filed.are_left_out:
        take = performer.clips[clip]
        kept = furniture_among(props, points_of(performer, take, floor_height(performer, take)))
        why = "are flat, out of reach or round the body"
    else:
        why = "change size"
        for name, prop in props.items():
            with suppress(JostleError):
                shape_of(name, prop)
                kept[name] = prop
    if others := [printable(name) for name in props if name not in kept]:
        more = f" and {len(others) - 1} more" * (len(others) > 1)
        notes.append(f"props that {why} are not judged: {others[0]}{more}")
    return kept


def retimed(
    props: Mapping[str, Prop], clip: Clip, start_s: float, floor_m: float
) -> dict[str, Prop]:
    """On the clock of a clip that starts at this time, and over a floor that was at this height."""
    times_s, shown = start_s + np.arange(clip.frames) / clip.fps, {}
    for name, prop in props.items():
        moves, turns, scales = transforms_at(prop, times_s[: 1 if is_still(prop) else None])
        shown[name] = placed(prop, moves - (0.0, floor_m, 0.0), turns, scales, fps=clip.fps)
    return shown


def rooms_of(performed: Mapping[str, Prop], own: Mapping[str, Prop]) -> tuple[Room, Room]:
    """The source's and the result's. The result's own props stand in for those of their names."""
    theirs = Room(performed)
    return theirs, Room({**performed, **own}) if own else theirs
