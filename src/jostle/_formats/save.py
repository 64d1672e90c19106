"""A character to a file, in the format that its suffix names."""

from pathlib import Path

import numpy as np

from jostle._errors import FormatError, warn
from jostle._formats.atomic import FilePath, check_output, write_whole
from jostle._formats.bvh.writer import bvh_text
from jostle._formats.gltf.amend import amended
from jostle._formats.gltf.build import built
from jostle._formats.gltf.draft import Draft, as_glb, as_gltf
from jostle._formats.gltf.reader import GltfOrigin
from jostle._formats.limits import MAX_FILE_BYTES, check_limit
from jostle._formats.read import format_name, source_path
from jostle._rig import quat
from jostle._rig.arrays import Ints
from jostle._rig.character import Character, clip_name
from jostle._rig.clip import Clip

SUFFIXES = (".glb", ".gltf", ".vrm", ".bvh")


def save(character: Character, path: FilePath) -> None:
    """Write .glb, .gltf, .vrm or .bvh, whole or not at all, and never over the character's file.

    A character read from glTF or VRM is written as that file plus the clips added since. BVH
    takes the skeleton and the default clip.
    """
    path = Path(path)
    check_savable(character, path)
    suffix = path.suffix.lower()
    if suffix == ".bvh":
        write_whole(path, bvh_text(character, _bvh_clip(character)))
        return
    draft = _draft(character)
    check_limit(str(path), draft.size, MAX_FILE_BYTES, "bytes")
    write_whole(path, as_gltf(draft) if suffix == ".gltf" else as_glb(draft))


def check_savable(character: Character, path: FilePath) -> None:
    """Raise now what `save` would about this path, so that long work is not done in vain."""
    path = Path(path)
    check_output(path, [source_path(character)])
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        cause = f"{suffix} cannot be written" if suffix else "it has no suffix"
        raise FormatError(f"{path}: {cause}; end the name with one of {', '.join(SUFFIXES)}")
    if suffix == ".vrm" and not (format_name(character).startswith("VRM") and _file_of(character)):
        raise FormatError(
            f"{path}: {character.name} is not a VRM avatar, so it has no licence or humanoid "
            "metadata to write; save it as .glb"
        )


def _file_of(character: Character) -> GltfOrigin | None:
    """The glTF that the character came from, if it still has that file's joints and meshes."""
    origin = character._origin
    if not isinstance(origin, GltfOrigin) or origin.mesh_count != len(character.meshes):
        return None
    return origin if origin.rig.skeleton.names == character.skeleton.names else None


def _draft(character: Character) -> Draft:
    origin = _file_of(character)
    for name in character.clips:
        if origin is None or name not in origin.clips:
            _check_clip(character, name)
    if origin is not None:
        return amended(character, origin)
    if isinstance(character._origin, GltfOrigin) and character._origin.mesh_count:
        warn(
            f"{character.name}: its joints or meshes were changed, so it is written anew, "
            "without extensions or full materials"
        )
    return built(character)


def _bvh_clip(character: Character) -> Clip:
    if character.clips:
        return _check_clip(character, clip_name(character))
    none: Ints = np.zeros(0, dtype=np.int64)
    return Clip(30.0, none, quat.identity(1, 0), none, np.zeros((1, 0, 3)))  # one frame of rest


def _check_clip(character: Character, name: str) -> Clip:
    clip, place = character.clips[name], f"{character.name}: clip {name!r}"
    if clip.frames == 0 or not 0 < clip.fps < np.inf:
        raise FormatError(
            f"{place}: it has {clip.frames} frames at {clip.fps} fps; it needs a frame and a rate"
        )
    lengths = np.einsum("fja,fja->fj", clip.rotations, clip.rotations)
    for joints, is_sound in (
        (clip.rotated, np.isfinite(lengths) & (lengths > 1e-12)),
        (clip.moved, np.isfinite(clip.translations).all(axis=-1)),
    ):
        if not is_sound.all():
            frame, slot = np.argwhere(~is_sound)[0]
            raise FormatError(
                f"{place}: joint {character.skeleton.names[joints[slot]]!r} has a NaN, infinite "
                f"or all-zero key at frame {frame}; correct the clip before saving it"
            )
    shape = (clip.frames, len(clip.morphed))
    if clip.morphed and not (clip.weights.shape == shape and np.isfinite(clip.weights).all()):
        raise FormatError(
            f"{place}: its morph weights are not {shape[0]} by {shape[1]} finite numbers; "
            "correct the clip before saving it"
        )
    return clip
