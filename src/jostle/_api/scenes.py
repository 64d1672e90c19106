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
    path: str | os.PathLike[str], *, clip: str | None = None, allow_outside: bool = False
) -> Scene:
    """Read every humanoid in a file. It needs no names or metadata; one character is a cast of one.

    Args:
        path: Whatever `load` takes.
        clip: The animation to play, of several. Those whom it does not drive play their own.
        allow_outside: As for `load`.

    Raises:
        JostleError: The file cannot be read, or has no such clip.
    """
    return load_together([path], clip=clip, allow_outside=allow_outside)


def load_together(
    paths: Sequence[str | os.PathLike[str]],
    *,
    maps: Sequence[str | os.PathLike[str] | None] | None = None,
    clip: str | None = None,
    allow_outside: bool = False,
) -> Scene:
    """Read the files of one take with one floor, one unit and one set of axes.

    Args:
        paths: Whatever `load` takes. The cast is in their order, and named after them.
        maps: A map file or None for each. What one says of the unit, axes or floor holds for all.
        clip: The animation to play, in the files that have it.
        allow_outside: As for `load`.

    Raises:
        JostleError: A file cannot be read, or none has the clip.
    """
    if isinstance(paths, str | os.PathLike) or not paths:
        raise JostleError(
            "a scene needs a list of files; give one or more, as in ['a.bvh', 'b.bvh']"
        )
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
