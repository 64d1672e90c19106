"""Giving a character's clips other names, in its file as well."""

from collections.abc import Mapping
from dataclasses import replace

from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.transform import LazyClips, added_names
from jostle._io.fbx.origin import FbxOrigin
from jostle._io.gltf.reader import GltfOrigin


def with_clips_renamed(character: Character, new_names: Mapping[str, str]) -> Character:
    """A file's animations are renamed where they lie, so they are still saved untouched."""

    def renamed(clips: Mapping[str, Clip]) -> LazyClips:
        old_names = {new_names.get(name, name): name for name in clips}
        return LazyClips(old_names, lambda name: clips[old_names[name]])

    origin, clips = character._origin, renamed(character.clips)
    clips.added = tuple(new_names.get(name, name) for name in added_names(character))
    if isinstance(origin, GltfOrigin) and not new_names.keys().isdisjoint(origin.clips):
        top = origin.document.top
        animations = [
            entry.data | {"name": new_names[name]} if name in new_names else entry.data
            for name, entry in zip(origin.clips, top.children("animations"), strict=True)
        ]
        root = top.data | {"animations": animations}
        document = replace(origin.document, top=replace(top, data=root, root=root))
        origin = replace(origin, document=document, clips=renamed(origin.clips))
    elif isinstance(origin, FbxOrigin):
        takes = {new_names.get(name, name): take for name, take in origin.takes.items()}
        origin = replace(origin, takes=takes, clips=renamed(origin.clips))
    default = character.default_clip and new_names.get(
        character.default_clip, character.default_clip
    )
    return replace(character, clips=clips, default_clip=default, _origin=origin)
