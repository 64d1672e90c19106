"""Binary or ASCII FBX to a character."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.transform import LazyClips
from jostle._io.child_process import in_child
from jostle._io.fbx.contents import read_clips, read_contents
from jostle._io.fbx.images import images_beside, with_images
from jostle._io.fbx.origin import FbxOrigin, Take


def read_fbx(path: Path) -> Character:
    """The scene at its node pose, in metres and Y up by the units and axes that it states."""
    return _character(path.absolute(), path.read_bytes(), scenery=False)


def _character(path: Path, data: bytes, *, scenery: bool) -> Character:
    file = path.name
    found = in_child(read_contents, file, data, scenery, place=file)
    names, clips = list(found.takes), dict(found.clips)

    def clip(name: str) -> Clip:
        if name not in clips:
            waiting = [later for later in names[names.index(name) :] if later not in clips]
            place = f"{file}: take {name!r}"
            clips.update(in_child(read_clips, file, data, waiting, scenery, place=place))
        return clips[name]

    images = images_beside(path, found.textures)
    dressed = with_images(path, found.maps, images)
    parts = tuple(
        replace(p, mesh=replace(p.mesh, material=dressed.get(p.mesh.material, p.mesh.material)))
        for p in found.parts
    )
    origin = FbxOrigin(
        path=path,
        format="FBX",
        bind_turns=found.bind_turns,
        with_scenery=partial(_character, path, data, scenery=True) if found.has_scenery else None,
        data=data,
        layout=found.layout,
        parts=parts,
        takes=found.takes,
        clips=LazyClips(names, clip) if len(clips) < len(names) else dict(clips),
        images=images,
        props=found.props,
    )
    meshes, default = tuple(part.mesh for part in parts), _default(found.takes)
    return Character(file, found.skeleton, meshes, origin.clips, None, default, _origin=origin)


def _default(takes: Mapping[str, Take]) -> str | None:
    """The last that jostle added, or else a lone one that moves."""
    added = [take for take in takes.values() if take.note and not take.note.get("own")]
    if added:
        return max(added, key=lambda take: take.rank).name
    moving = [name for name, take in takes.items() if take.moves]
    return moving[0] if len(moving) == 1 else None
