"""A set: the furniture, stairs and things that a take is played among."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from jostle._api.scenes import load_world
from jostle._api.subjects import listed
from jostle._body.floor import floor_height
from jostle._core import quat
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.errors import JostleError
from jostle._core.filed_props import FiledProps, Placing, carried_along, moved
from jostle._core.following import followed
from jostle._core.joint_tracks import with_world_track, world_track
from jostle._core.names import unique_names
from jostle._core.prop import Prop
from jostle._core.scene import Scene
from jostle._core.skeleton import Pose
from jostle._io.performer import as_performer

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


def in_set(
    props: Mapping[str, Prop], takes: Sequence[Character], clip: str | None = None
) -> tuple[dict[str, Prop], list[Character]]:
    """A set and the people of a take, in the set's own place. It raises as `among_takes` does."""
    found, back = among_takes(props, takes, clip)
    return moved(found, back), [take if back.is_none else _placed(take, back) for take in takes]


def among_takes(
    props: Mapping[str, Prop], takes: Sequence[Character], clip: str | None = None
) -> tuple[dict[str, Prop], Placing]:
    """A set where the people of a take are, and the way back to its own place in metres.

    It may have the numbers of the motion's file, which loading has scaled, turned or lowered. Each
    file of the set is judged alone, against the whole clip.

    Raises:
        JostleError: A file is in other units or axes, or none is near the take.
    """
    moving = [each for each in takes if each.clips and each.humanoid is not None]
    if not (props and moving):
        return dict(props), Placing()
    from jostle._contact.world.set_space import placings_of, upright
    from jostle._contact.world.take_points import TakePoints, points_of

    def points(take: Character) -> TakePoints:
        name = clip if clip and clip in take.clips else take.default_clip or next(iter(take.clips))
        performer = as_performer(take, name)
        whole = performer.clips[name]
        return points_of(performer, whole, floor_height(performer, whole))

    files: dict[Path | None, dict[str, Prop]] = {}
    for name, prop in props.items():
        files.setdefault(prop._inputs[0][0] if prop._inputs else None, {})[name] = prop
    named = [(file.name if file else "world", own.values()) for file, own in files.items()]
    filed = moving[0].props
    from_file = filed.from_file if isinstance(filed, FiledProps) else Placing()
    for take in moving:  # it need only go with one of them
        with suppress(*[JostleError] * (take is not moving[-1])):
            placings = placings_of(named, points(take), from_file)
            break
    found = dict(props)
    for own, placing in zip(files.values(), placings, strict=True):
        found |= moved(own, placing)
    return found, upright(placings[0]).undone()


def clip_placed(character: Character, clip: Clip, by: Placing) -> Clip:
    if by.is_none:
        return clip
    joint = humanoid_of(character).roles["hips"]
    hips = world_track(character.skeleton, clip, joint)
    hips = Pose(by.of(hips.translations), quat.multiply(by.turn, hips.rotations))
    return followed(character, with_world_track(character.skeleton, clip, joint, hips))


def _placed(take: Character, by: Placing) -> Character:
    humanoid = humanoid_of(take)
    clips = {name: clip_placed(take, clip, by) for name, clip in take.clips.items()}
    if humanoid.floor_m is not None:
        humanoid = replace(humanoid, floor_m=humanoid.floor_m + float(by.shift[1]))
    return replace(take, clips=clips, humanoid=humanoid, props=carried_along(take.props, by))
