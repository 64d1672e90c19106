"""Several characters in one world, from one file or from the files of one take."""

import os
from collections.abc import Sequence
from pathlib import Path

from jostle._api.loading import BUILTIN, load
from jostle._errors import JostleError
from jostle._formats.scene.read import raw_cast, scene_of
from jostle._formats.uris import allowing_outside
from jostle._rig.character import Character
from jostle._rig.scene import Scene


def load_scene(
    *paths: str | os.PathLike[str],
    maps: Sequence[str | os.PathLike[str] | None] | None = None,
    clip: str | None = None,
    allow_outside: bool = False,
) -> Scene:
    """Read every humanoid in a file, or in the files of one take, onto one floor.

    It needs no names or metadata, and one character is a cast of one. Captures get one unit, one
    set of axes and one first frame.

    Args:
        paths: Whatever `load` takes. The cast is in their order.
        maps: A map file or None for each. What one says of the unit, axes or floor holds for all.
        clip: The animation to play, of several. Those whom it does not drive play their own.
        allow_outside: As for `load`.

    Raises:
        JostleError: A file cannot be read, or none has the clip.
    """
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise JostleError("a scene needs files; give each one, as in load_scene('a.bvh', 'b.bvh')")
    if maps is not None and len(maps) != len(paths):
        raise JostleError(
            f"there are {len(maps)} maps for {len(paths)} files; give one or None for each"
        )
    raws: list[tuple[str, Character]] = []
    own_maps = []
    with allowing_outside(allow_outside):
        for path, map in zip(paths, maps or [None] * len(paths), strict=True):
            if isinstance(path, str) and path.startswith(BUILTIN):
                cast = {path.removeprefix(BUILTIN): load(path, map=map)}
            else:
                cast = raw_cast(path)
            raws += cast.items()
            own_maps += [map] * len(cast)
        name = " + ".join(Path(path).name for path in paths)
        return scene_of(name, raws, own_maps, clip)
