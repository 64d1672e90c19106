"""Files to a scene, and one of a file's several people to a character."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from jostle._body.mapping.names import read_name
from jostle._errors import FormatError, warn
from jostle._formats.atomic import FilePath
from jostle._formats.gltf.reader import GltfOrigin
from jostle._formats.load import examine_raw
from jostle._formats.read import read
from jostle._formats.scene.find import moves, people_in, person
from jostle._formats.scene.gltf import gltf_people
from jostle._formats.scene.space import in_one_space
from jostle._rig.character import Character, clip_name
from jostle._rig.names import unique_names
from jostle._rig.scene import Scene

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
    cast = {} if map is not None and wanted is None else _people(raw)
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
    cast = _people(raw) or {_stem(raw): raw}
    if wanted is None:
        return cast
    name = _chosen(cast, file, wanted)
    return {name: cast[name]}


def scene_of(
    name: str,
    raws: Sequence[tuple[str, Character]],
    maps: Sequence[FilePath | None],
    clip: str | None,
) -> Scene:
    """People who were recorded together, each with the clip that it plays made its default."""
    members = [raw for _, raw in raws]
    if len(members) == 1:
        only = members[0] if members[0].humanoid else examine_raw(members[0], map=maps[0])[0]
        members = [only if clip is None else replace(only, default_clip=clip_name(only, clip))]
    else:
        members = in_one_space(_playing(name, members, clip), maps)
    return Scene(name, dict(zip(unique_names([own for own, _ in raws]), members, strict=True)))


def _stem(raw: Character) -> str:
    return Path(raw.name).stem


def _people(raw: Character) -> dict[str, Character]:
    """Empty for a file of one, unless it was saved as a scene."""
    if isinstance(raw._origin, GltfOrigin):
        found = gltf_people(raw, raw._origin)
    else:
        found = [(raw.skeleton.names[tops[0]], person(raw, tops)) for tops in people_in(raw)]
    names = unique_names([_known_as(top, i) for i, (top, _) in enumerate(found)])
    cast = {}
    for name, (_, each) in zip(names, found, strict=True):
        cast[name] = replace(each, name=f"{raw.name}{MEMBER}{name}")
    kept = sum(len(mesh.triangles) for each in cast.values() for mesh in each.meshes)
    if cast and kept < sum(len(mesh.triangles) for mesh in raw.meshes):
        warn(f"{raw.name}: meshes that belong to none of its characters are left out")
    return cast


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
        remedy = f"choose with --clip: {', '.join(names)}" if names else "leave --clip out"
        raise FormatError(f"{name}: it has no clip {clip!r}; {remedy}")
    result = []
    for each in members:
        own = clip if clip in each.clips else each.default_clip
        if own is None and len(each.clips):
            moving = (own for own in each.clips if moves(each.clips[own]))
            own = next(moving, next(iter(each.clips)))
            if next(moving, None) is not None:
                warn(f"{each.name}: it has several clips and plays {own!r}; choose with --clip")
        result.append(replace(each, default_clip=own))
    return result
