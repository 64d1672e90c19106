"""Files to a scene, and one of a file's several people to a character."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from jostle._body.mapping.names import read_name
from jostle._core.character import Character, clip_name
from jostle._core.errors import FormatError, arg, warn
from jostle._core.events import Timeline
from jostle._core.names import unique_names
from jostle._core.scene import Scene
from jostle._core.skeleton import subtree
from jostle._io.atomic import FilePath
from jostle._io.gltf.reader import GltfOrigin
from jostle._io.load import examine_raw
from jostle._io.read import read
from jostle._io.scene.common_space import in_one_space, moved_like
from jostle._io.scene.gltf import gltf_people
from jostle._io.scene.people import moves, people_in, person
from jostle._io.scene.props import noted_props, props_in
from jostle._io.scene.timelines import read_notes

MEMBER = "#"
"""Between a file and the name or number of one of its people."""


def file_and_member(path: FilePath) -> tuple[Path, str | None]:
    """`scene.glb#ann` names a member, unless a file has that very name."""
    text = os.fspath(path)
    marks = [at for at, letter in enumerate(text) if letter == MEMBER]
    with suppress(OSError):  # reading will say what is wrong with the path
        for at in marks if marks and not Path(text).exists() else ():
            if Path(text[:at]).is_file():
                return Path(text[:at]), text[at + 1 :]
    return Path(text), None


def load_one(path: FilePath, *, map: FilePath | None = None) -> Character:
    """A file's character. Of several it is the one named, or the first, with a warning.

    A map that comes with no member's name picks its joints from the whole file.
    """
    file, wanted = file_and_member(path)
    raw = read(file)
    cast = {} if map is not None and wanted is None else _cast(raw)
    if len(cast) < 2 and wanted is None:
        return examine_raw(next(iter(cast.values()), raw), map=map)[0]
    cast = cast or {_stem(raw): raw}
    name = _chosen(cast, file, wanted)
    if wanted is None:
        warn(
            f"{file.name}: it holds {len(cast)} characters ({', '.join(cast)}), and {name} is "
            f"used; choose one as in {file.name}{MEMBER}{list(cast)[1]}"
        )
    if len(cast) == 1:
        return examine_raw(cast[name], map=map)[0]
    members = in_one_space(list(cast.values()), [map if each == name else None for each in cast])
    return members[list(cast).index(name)]


def raw_cast(path: FilePath) -> dict[str, Character]:
    """A file's people as `read` gives characters, or the one of them that is named."""
    file, wanted = file_and_member(path)
    raw = read(file)
    cast = _cast(raw) or {_stem(raw): raw}
    if wanted is None:
        return cast
    name = _chosen(cast, file, wanted)
    return {name: cast[name]}


def raw_scene(path: FilePath, clip: str | None = None) -> Scene:
    """Like `raw_cast`, with the file's props, timelines and shot. A named member comes alone."""
    file, wanted = file_and_member(path)
    if wanted is not None:
        return Scene(Path(path).name, raw_cast(path))
    raw = read(file)
    cast, owned = _people(raw)
    if not cast and not _is_only_props(raw):
        return Scene(file.name, {_stem(raw): raw})
    if not cast and clip is not None:
        clip_name(raw, clip)
    props = props_in(raw, owned, clip)
    props = dict(zip(unique_names([*cast, *props])[len(cast) :], props.values(), strict=True))
    if not isinstance(raw._origin, GltfOrigin):
        return Scene(file.name, cast, props)
    return Scene(file.name, cast, props, *read_notes(raw._origin.document.top))


def scene_of(
    name: str, parts: Sequence[Scene], maps: Sequence[FilePath | None], clip: str | None
) -> Scene:
    """What `raw_scene` gave for the files of one take, and a map or None for each, as one scene.

    Each member has the clip that it plays made its default.
    """
    raws = [raw for part in parts for raw in part.cast.values()]
    own_maps = [map for part, map in zip(parts, maps, strict=True) for _ in part.cast]
    if len(raws) == 1:
        only = raws[0] if raws[0].humanoid else examine_raw(raws[0], map=own_maps[0])[0]
        members = [only if clip is None else replace(only, default_clip=clip_name(only, clip))]
    else:
        members = in_one_space(_playing(name, raws, clip), own_maps) if raws else []
    examined = iter(members)
    names = iter(unique_names([own for part in parts for own in _names_in(part)]))
    cast: dict[str, Character] = {}
    timelines: dict[str, Timeline] = {}
    props, shots = {}, []
    for part in parts:
        renamed = {own: next(names) for own in _names_in(part)}
        cast |= {renamed[own]: next(examined) for own in part.cast}
        first = [(raw, cast[renamed[own]]) for own, raw in part.cast.items()][:1]
        for own, prop in part.props.items():
            props[renamed[own]] = moved_like(prop, *first[0]) if first else prop
        timelines |= {renamed[own]: timeline for own, timeline in part.timelines.items()}
        if part.shot is not None:
            shots.append(
                replace(part.shot, frame=tuple(renamed.get(n, n) for n in part.shot.frame))
            )
    return Scene(name, cast, props, timelines, next(iter(shots), None))


def is_lone_character(scene: Scene) -> bool:
    """Whether nothing is lost by taking its first member for the whole of it."""
    return len(scene.cast) == 1 and not (scene.props or scene.timelines or scene.shot)


def _names_in(scene: Scene) -> list[str]:
    return list(dict.fromkeys([*scene.cast, *scene.props, *scene.timelines]))


def _stem(raw: Character) -> str:
    return Path(raw.name).stem


def _is_only_props(raw: Character) -> bool:
    """Of a file in which no cast was found."""
    origin = raw._origin
    if not isinstance(origin, GltfOrigin) or "skins" in origin.document.top:
        return False
    return bool(noted_props(origin.document.top))


def _cast(raw: Character) -> dict[str, Character]:
    """For those who need a character, which a prop must never pass for."""
    cast = _people(raw)[0]
    if not cast and _is_only_props(raw):
        raise FormatError(
            f"{raw.name}: it holds props and no character; give a file with one, "
            "or show this one with view or render"
        )
    return cast


def _people(raw: Character) -> tuple[dict[str, Character], set[int]]:
    """Empty for a file of one, unless it was saved as a scene. Also the joints that are theirs."""
    if isinstance(raw._origin, GltfOrigin):
        found, owned = gltf_people(raw, raw._origin)
    else:
        groups = people_in(raw)
        found = [(raw.skeleton.names[tops[0]], person(raw, tops)) for tops in groups]
        below = (subtree(raw.skeleton, top) for tops in groups for top in tops)
        owned = {joint for inside in below for joint in inside.nonzero()[0].tolist()}
    names = unique_names([_known_as(top, i) for i, (top, _) in enumerate(found)])
    cast = {}
    for name, (_, each) in zip(names, found, strict=True):
        cast[name] = replace(each, name=f"{raw.name}{MEMBER}{name}")
    if cast and _skinned(*cast.values()) < _skinned(raw):
        warn(f"{raw.name}: skinned meshes that belong to none of its characters are left out")
    return cast, owned


def _skinned(*characters: Character) -> int:
    return sum(len(mesh.triangles) for each in characters for mesh in each.meshes if not mesh.rigid)


def _known_as(top: str, index: int) -> str:
    """A top joint's name, unless it is only a bone's, which may yet have a namespace."""
    if top and not top.startswith("node_") and not read_name(top).means("Hips"):
        return top
    return top.rpartition(":")[0] or f"character_{index + 1}"


def _chosen(cast: dict[str, Character], file: Path, wanted: str | None) -> str:
    numbered = {str(number): name for number, name in enumerate(cast, 1)}
    name = wanted if wanted in cast else numbered.get("1" if wanted is None else wanted)
    if name is None:
        raise FormatError(
            f"{file.name}: it has no character {wanted!r}; after {MEMBER} give one of "
            f"{', '.join(cast)}, or a number from 1 to {len(cast)}"
        )
    return name


def _playing(name: str, members: Sequence[Character], clip: str | None) -> list[Character]:
    """A file may have one animation for everyone, one for each, or several of either kind."""
    names = list(dict.fromkeys(own for each in members for own in each.clips))
    if clip is not None and clip not in names:
        option = arg("clip")
        remedy = f"choose with {option}: {', '.join(names)}" if names else f"leave {option} out"
        raise FormatError(f"{name}: it has no clip {clip!r}; {remedy}")
    result = []
    for each in members:
        own = clip if clip in each.clips else each.default_clip
        if own is None and len(each.clips):
            moving = (own for own in each.clips if moves(each.clips[own]))
            own = next(moving, next(iter(each.clips)))
            if next(moving, None) is not None:
                warn(
                    f"{each.name}: it has several clips and plays {own!r}; choose with "
                    f"{arg('clip')}"
                )
        result.append(replace(each, default_clip=own))
    return result
