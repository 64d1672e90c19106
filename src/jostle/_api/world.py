"""A set: the furniture, stairs and things that a take is played among."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from jostle._api.scenes import load_world
from jostle._api.subjects import listed
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.filed_props import FiledProps, Placing, moved
from jostle._core.names import unique_names
from jostle._core.prop import Prop
from jostle._core.scene import Scene

_Part: TypeAlias = str | os.PathLike[str] | Scene | Prop
World: TypeAlias = _Part | Sequence[_Part]


def props_of(world: World | None) -> dict[str, Prop]:
    """Each under a name of its own."""
    names: list[str] = []
    props: list[Prop] = []
    for part in listed(world):
        if isinstance(part, Scene):
            named = dict(part.props)
        elif isinstance(part, Prop):
            named = {"prop": part}
        else:
            named = dict(load_world(part).props)
        names += named
        props += named.values()
    return dict(zip(unique_names(names), props, strict=True))


def props_with(motion: Character, clip: str, floor_m: float = 0.0) -> dict[str, Prop]:
    """The set in a motion's own file, playing that clip, in the space of the motion as it is.

    Unlike `motion.props` it has no ground, helper shape or distant backdrop.
    """
    own = motion.props
    props = own.playing(clip) if isinstance(own, FiledProps) else own
    if not props:
        return {}
    from jostle._contact.world.take_points import furniture_among, points_of

    return furniture_among(props, points_of(motion, motion.clips[clip], floor_m))


def check_near(
    props: Mapping[str, Prop], motion: Character, clip: Clip, floor_m: float
) -> dict[str, Prop]:
    """The props of a world, in the space of the motion as it is, whose floor is at `floor_m`.

    A set may have the numbers of the motion's file, which loading has scaled, turned or lowered,
    so use what is returned. Each file of it is judged alone, against the whole `clip`.

    Raises:
        JostleError: A file is in other units or axes, or none is near the take.
    """
    if not props:
        return {}
    from jostle._contact.world.set_space import placings_of
    from jostle._contact.world.take_points import points_of

    take = points_of(motion, clip, floor_m)
    from_file = motion.props.from_file if isinstance(motion.props, FiledProps) else Placing()
    files: dict[Path | None, dict[str, Prop]] = {}
    for name, prop in props.items():
        files.setdefault(prop._inputs[0][0] if prop._inputs else None, {})[name] = prop
    named = [(file.name if file else "world", own.values()) for file, own in files.items()]
    found = dict(props)
    for own, placing in zip(files.values(), placings_of(named, take, from_file), strict=True):
        found |= moved(own, placing)
    return found
