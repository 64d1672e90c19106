"""Several characters in one world, from one file or from the files of one take."""

import os
from collections.abc import Sequence
from pathlib import Path

from jostle._api.loading import BUILTIN, load
from jostle._core.arguments import checked
from jostle._core.errors import JostleError
from jostle._core.prop import Prop
from jostle._core.scene import Scene
from jostle._io.load import joined_scene, open_file
from jostle._io.provenance import traced
from jostle._io.uris import allowing_outside


@checked
@traced
def load_scene(
    *paths: str | os.PathLike[str],
    maps: Sequence[str | os.PathLike[str] | None] | None = None,
    clip: str | None = None,
    allow_outside: bool = False,
) -> Scene:
    """Read the humanoids, props and events of a file, or of the files of one take, onto one floor.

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
    if not paths:
        raise JostleError("a scene needs files; give each one, as in load_scene('a.bvh', 'b.bvh')")
    if maps is not None and len(maps) != len(paths):
        raise JostleError(
            f"there are {len(maps)} maps for {len(paths)} files; give one or None for each"
        )
    with allowing_outside(allow_outside):
        own_maps = maps or [None] * len(paths)
        parts = [_part(path, map, clip) for path, map in zip(paths, own_maps, strict=True)]
        return joined_scene(" + ".join(Path(path).name for path in paths), parts, own_maps, clip)


@checked
@traced
def load_prop(path: str | os.PathLike[str], *, allow_outside: bool = False) -> Prop:
    """Read a glTF or FBX model as one rigid prop at the origin, or make `builtin:NAME`.

    Args:
        path: A file, whose meshes are taken as they rest, or `builtin:` and a prop's name.
        allow_outside: As for `load`.

    Raises:
        JostleError: The file cannot be read or has no mesh, or there is no such built-in.
    """
    if not (isinstance(path, str) and path.startswith(BUILTIN)):
        with allowing_outside(allow_outside):
            return open_file(path).prop()
    from jostle._body.props.small_props import BUILTIN_PROPS  # off the path of `jostle retarget`

    if (name := path.removeprefix(BUILTIN)) not in BUILTIN_PROPS:
        raise JostleError(f"{path}: there is no such prop; choose {', '.join(BUILTIN_PROPS)}")
    return BUILTIN_PROPS[name]()


def _part(
    path: str | os.PathLike[str], map: str | os.PathLike[str] | None, clip: str | None
) -> Scene:
    if isinstance(path, str) and path.startswith(BUILTIN):
        return Scene(path, {path.removeprefix(BUILTIN): load(path, map=map)})
    return open_file(path).contents(clip)
