"""What a checked clip and its source are played among."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from jostle._contact.world.room import Room, is_still, shape_of
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.errors import JostleError
from jostle._core.names import printable
from jostle._core.prop import Prop, placed, transforms_at
from jostle._core.scene import Scene


def among(member: Character, scene: Scene) -> Character:
    """With the scene's props as its own."""
    return replace(member, props={**member.props, **scene.props}) if scene.props else member


def rigid_props(props: Mapping[str, Prop], notes: list[str]) -> dict[str, Prop]:
    """Of a file's own props, those that can be touched. The others get a note."""
    rigid = {}
    for name, prop in props.items():
        with suppress(JostleError):
            shape_of(name, prop)
            rigid[name] = prop
    if others := [printable(name) for name in props if name not in rigid]:
        more = f" and {len(others) - 1} more" * (len(others) > 1)
        notes.append(f"props that change size are not judged: {others[0]}{more}")
    return rigid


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
