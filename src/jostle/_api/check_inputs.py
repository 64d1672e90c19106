"""What `check` is given: one character or a scene, and a source of the same kind."""

from dataclasses import replace
from pathlib import Path
from typing import TypeAlias, TypeVar, cast

from jostle._api.loading import load
from jostle._api.maps import share_out
from jostle._api.scenes import load_scene
from jostle._api.subjects import name_of, one_take, playing
from jostle._api.world import World, in_set, props_of
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.errors import JostleError, arg, warn
from jostle._core.filed_props import FiledProps
from jostle._core.mesh_patterns import matches
from jostle._core.prop import Prop
from jostle._core.scene import Scene, members, with_cast
from jostle._core.transform import added_names
from jostle._io.fbx.origin import FbxOrigin
from jostle._io.gltf.reader import GltfOrigin
from jostle._judge.check.clips import namesake
from jostle._judge.check.surroundings import among

Given: TypeAlias = str | Character | Scene


def read_inputs(
    subjects: list[Given],
    sources: list[Given],
    maps: list[Path],
    clips: list[str],
    source_clip: str | None,
    source_body: Given | None,
) -> tuple[Character | Scene, Character | Scene | None, Character | None]:
    """The subject, its source and that one's body. A lone file's map picks one character."""
    map_of = share_out(maps, [e for e in (*subjects, *sources, source_body) if isinstance(e, str)])

    def together(parts: list[Given], clip: str | None = None) -> Scene:
        if len(parts) == 1 and not isinstance(only := parts[0], str):
            whole = only if isinstance(only, Scene) else Scene(only.name, {only.name: only})
            return whole if clip is None else playing(whole, [clip])
        files = one_take(parts)
        return load_scene(*files, maps=[map_of.get(file) for file in files], clip=clip)

    def alone(part: Given) -> Character:
        if isinstance(part, str):
            return load(part, map=map_of.get(part))
        if isinstance(part, Scene) and len(part.cast) != 1:
            raise JostleError(f"{part.name}: one character is needed here; give one of its .cast")
        if not isinstance(part, Scene):
            return part
        member = next(iter(part.cast.values()))
        return (
            member
            if isinstance(member.props, FiledProps) and isinstance(subjects[0], str)
            else among(member, part)
        )

    first = subjects[0]
    is_mapped = len(subjects) == 1 and first in map_of
    scene = None if is_mapped else with_cast(together(subjects))
    if scene is not None and len(scene.cast) > 1:
        if source_body is not None:
            raise JostleError(
                f"{name_of(first)}: {arg('source_body')} is for one character; put the take on the "
                f"performers' bodies by a duet with {arg('method', 'direct')}, and give that as "
                f"{arg('source')}"
            )
        return playing(scene, clips), together(sources, source_clip) if sources else None, None
    if len(sources) > 1:
        raise JostleError(
            f"{name_of(first)}: one character has one source; give {arg('source')} once"
        )
    source = alone(sources[0]) if sources else None
    return alone(scene or first), source, None if source_body is None else alone(source_body)


Take = TypeVar("Take", bound=Character | Scene)


def set_for(world: World | None, take: Take, clip: str | None) -> tuple[dict[str, Prop], Take]:
    """The set, and the take in its space. One that does not go with it is refused."""
    props, people = in_set(props_of(world), members(take), clip)
    if isinstance(take, Scene):
        return props, replace(take, cast=dict(zip(take.cast, people, strict=True)))
    return props, cast(Take, people[0])


def chosen_clips(
    character: Character, patterns: list[str], source: Character | None, source_clip: str | None
) -> tuple[list[str], list[str]]:
    """The clips to check, in the file's order, and those of them that the source is not for."""
    humanoid_of(character)
    names, origin = list(character.clips), character._origin
    for pattern in patterns:
        if not any(matches(name, pattern) for name in names):
            clip_name(character, pattern)  # refuses it, and lists the choices
    ours = {
        *added_names(character),
        *(origin.added if isinstance(origin, GltfOrigin | FbxOrigin) else ()),
    }
    added = [name for name in names if name in ours]
    if patterns:
        names = [name for name in names if any(matches(name, pattern) for pattern in patterns)]
    elif added or character.default_clip is not None or len(names) < 2:
        names = added or [clip_name(character)]
    if source is None:
        return names, []
    shared = [] if source_clip else [name for name in names if namesake(source, name) is not None]
    if patterns and (not shared or len(source.clips) == 1):
        return names, []
    if patterns or added:
        return names, [name for name in names if name not in (shared or [clip_name(character)])]
    if 0 < len(shared) < len(names):
        warn(f"{source.name}: it has {len(shared)} of the {len(names)} clips; those are checked")
    return (names if source_clip else shared or [clip_name(character)]), []
