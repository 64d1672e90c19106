"""A character to a file, in the format that its suffix names."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Ints
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.clip import Clip
from jostle._core.errors import FormatError, JostleError, arg, warn, worded
from jostle._core.filed_props import FiledProps, Placing, moved
from jostle._core.key_reduction import thinner
from jostle._core.prop import Prop
from jostle._core.transform import LazyClips, added_names, with_clips
from jostle._io.atomic import FilePath, check_place, write_whole
from jostle._io.bvh.writer import bvh_text
from jostle._io.clip_check import check_clip
from jostle._io.gltf.amend import amended
from jostle._io.gltf.animation_only import without_surfaces
from jostle._io.gltf.build import built
from jostle._io.gltf.draft import Draft, write_gltf
from jostle._io.gltf.reader import GltfOrigin, file_of
from jostle._io.origin import as_filed, format_name, source_path
from jostle._io.preflight import check_output
from jostle._io.root_joint import warn_of_added_root

SUFFIXES = (".glb", ".gltf", ".fbx", ".vrm", ".vrma", ".bvh")
SCENE_SUFFIXES = (".glb", ".gltf", ".fbx")
"""Those that hold props, and several characters."""
_MAX_KEY_ERROR_MM = 100.0


def save(
    character: Character,
    path: FilePath,
    *,
    animation_only: bool = False,
    key_error_mm: float | None = None,
    vrma_beside: bool = True,
) -> None:
    """Write one of `SUFFIXES`, whole or not at all.

    A character read from glTF, VRM or FBX is written in that format as its own file, plus the
    clips, vertices and morph targets added since. BVH and VRMA take the skeleton and the default
    clip.
    """
    path = Path(path)
    check_place(path, [source_path(character)])
    check_format(character, path, animation_only=animation_only, key_error_mm=key_error_mm)
    if animation_only:
        warn_of_added_root(character)
    suffix = path.suffix.lower()
    if suffix not in SCENE_SUFFIXES and (props := _new_props(character)):
        warn(
            f"{path.name}: a {suffix} file cannot hold props, so it has the motion without "
            f"{', '.join([*props][:3])}{', ...' * (len(props) > 3)}; save a .glb to get both"
        )
        character = replace(character, props={})
    if suffix == ".bvh":
        character = as_filed(character)
        write_whole(path, bvh_text(character, _bvh_clip(character)))
    elif suffix == ".vrma":
        from jostle._io.gltf.vrma import vrm_animation

        check_clip(character, clip_name(character))
        write_gltf(vrm_animation(character, clip_name(character)), path)
    elif suffix == ".fbx":
        _save_fbx(character, path, animation_only, key_error_mm)
    elif suffix == ".vrm":
        from jostle._io.gltf.vrma_beside import write_vrma_beside

        write_gltf(draft_of(_for_vrm_players(character), animation_only, key_error_mm), path)
        if vrma_beside and (origin := file_of(character)):
            write_vrma_beside(character, origin, path)
    else:
        write_gltf(draft_of(character, animation_only, key_error_mm), path)


def check_savable(character: Character, path: FilePath, **options: Any) -> None:
    """Raise now what `save` would about this path, so that long work is not done in vain."""
    check_format(character, path, **options)
    check_output(path, [source_path(character)])


def check_format(
    character: Character,
    path: FilePath,
    *,
    animation_only: bool = False,
    key_error_mm: float | None = None,
    all_clips: bool = False,
    with_world: bool = False,
) -> None:
    """Raise if the format that the suffix names cannot hold the character, or take the options."""
    path = Path(path)
    suffix = path.suffix.lower()
    if key_error_mm is not None and not 0 < key_error_mm <= _MAX_KEY_ERROR_MM:
        raise JostleError(
            f"{arg('key_error_mm', key_error_mm)} is out of range; give more than 0 and at most "
            f"{_MAX_KEY_ERROR_MM:g}, such as 1"
        )
    for option, is_given, suffixes in (
        (arg("animation_only"), animation_only, SCENE_SUFFIXES),
        (arg("with_world"), with_world, SCENE_SUFFIXES),
        (arg("key_error_mm"), key_error_mm is not None, (*SCENE_SUFFIXES, ".vrm")),
    ):
        if is_given and suffix in SUFFIXES and suffix not in suffixes:
            raise FormatError(
                f"{path}: {option} does not apply to {suffix}; leave it out, or end the name "
                f"with one of {', '.join(suffixes)}"
            )
    if all_clips and suffix in (".bvh", ".vrma"):
        one = worded(program="retarget one clip", command="leave out --all-clips")
        raise FormatError(
            f"{path}: a {suffix} file holds one clip; {one}, or write a .glb, .gltf, .fbx or .vrm"
        )
    if suffix not in SUFFIXES:
        cause = f"{suffix} cannot be written" if suffix else "it has no suffix"
        raise FormatError(f"{path}: {cause}; end the name with one of {', '.join(SUFFIXES)}")
    if suffix == ".vrma":
        humanoid_of(character)
    if suffix == ".vrm" and not (format_name(character).startswith("VRM ") and file_of(character)):
        raise FormatError(
            f"{path}: {character.name} is not a VRM avatar, so it has no licence or humanoid "
            "metadata to write; save it as .glb"
        )


def draft_of(character: Character, animation_only: bool, key_error_mm: float | None) -> Draft:
    """The character as a glTF, on its file's own hierarchy."""
    added, character = added_names(character), as_filed(character)
    origin = file_of(character)
    names = [name for name in character.clips if origin is None or name not in origin.clips]
    if animation_only:
        if not character.clips:
            clip_name(character)
        if origin is None and added:
            names = list(added)
            character = replace(character, clips=LazyClips(names, character.clips.__getitem__))
    for name in names:
        check_clip(character, name)
    if key_error_mm is not None and names:
        thin = thinner(character, key_error_mm / 1000)
        character = _exchanged(character, {name: thin(character.clips[name]) for name in names})
    elif key_error_mm is not None and character.clips:
        warn(f"{character.name}: its file's own clips are saved untouched, so no keys are dropped")
    draft = _whole_draft(character, origin)
    for animation in draft.root.get("animations", ()) if origin is None and added else ():
        if animation["name"] not in added:
            animation["extras"]["jostle"]["own"] = True
    if props := _new_props(character):
        from jostle._io.scene.write_props import add_beside

        own = draft.root.get("animations", [])[0 if origin is None else len(origin.clips) :]
        own = [each for each in own if not each["extras"]["jostle"].get("own")]
        filed = Placing(origin.metres_per_unit, origin.turn) if origin else Placing()
        add_beside(draft, moved(props, filed.undone()), own, animation_only)
    if not animation_only:
        return draft
    count = len(draft.root["animations"]) - (0 if origin is None else len(origin.clips))
    return without_surfaces(draft, character.name, count or None)


def _save_fbx(
    character: Character, path: Path, animation_only: bool, key_error_mm: float | None
) -> None:
    """Each way imports only what it needs."""
    if format_name(character) == "FBX":
        from jostle._io.fbx.amending.file import fits_its_file, save_amended

        if fits_its_file(character):
            save_amended(character, path, animation_only, key_error_mm)
            return
    from jostle._io.fbx.writing.files import save_character

    save_character(character, path, animation_only, key_error_mm)


def _for_vrm_players(avatar: Character) -> Character:
    """They swing its springs themselves, so its new clips do not."""
    from jostle._io.gltf.spring_bones import without_spring_tracks

    filed = origin.clips if (origin := file_of(avatar)) else {}
    new = (name for name in avatar.clips if name not in filed)
    return _exchanged(avatar, {n: without_spring_tracks(avatar, avatar.clips[n]) for n in new})


def _exchanged(character: Character, clips: Mapping[str, Clip]) -> Character:
    if isinstance(character.clips, dict):
        return replace(character, clips={**character.clips, **clips})
    if not clips:
        return character
    return replace(with_clips(character, clips), default_clip=character.default_clip)


def _new_props(character: Character) -> Mapping[str, Prop]:
    """Those that came with a result. Its own file's are written with that file."""
    return {} if isinstance(character.props, FiledProps) else character.props


def _whole_draft(character: Character, origin: GltfOrigin | None) -> Draft:
    if origin is not None:
        return amended(character, origin)
    if isinstance(character._origin, GltfOrigin) and character._origin.meshes:
        warn(
            f"{character.name}: its joints or meshes were changed, so it is written anew, "
            "without extensions or full materials"
        )
    return built(character)


def _bvh_clip(character: Character) -> Clip:
    if character.clips:
        return check_clip(character, clip_name(character))
    none: Ints = np.zeros(0, dtype=np.int64)
    return Clip(30.0, none, quat.identity(1, 0), none, np.zeros((1, 0, 3)))  # one frame of rest
