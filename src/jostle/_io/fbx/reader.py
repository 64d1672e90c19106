"""Binary or ASCII FBX to a character."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.transform import LazyClips
from jostle._io.child_process import in_child
from jostle._io.fbx.contents import read_clips, read_contents
from jostle._io.fbx.images import with_images
from jostle._io.origin import Origin


def read_fbx(path: Path) -> Character:
    """The scene at its node pose, in metres and Y up by the units and axes that it states."""
    # The bytes are kept for the takes that are sampled later, by when the file may have changed.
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

    dressed = with_images(path, found.maps)
    moving = [name for name in names if found.takes[name]]
    again = partial(_character, path, data, scenery=True) if found.has_scenery else None
    return Character(
        file,
        found.skeleton,
        tuple(replace(m, material=dressed.get(m.material, m.material)) for m in found.meshes),
        LazyClips(names, clip) if len(clips) < len(names) else clips,
        default_clip=moving[0] if len(moving) == 1 else None,
        _origin=Origin(path=path, format="FBX", bind_turns=found.bind_turns, with_scenery=again),
    )
