"""Several characters in one world, from one file or from the files of one take."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from jostle._api.loading import BUILTIN, load
from jostle._core.arguments import checked
from jostle._core.errors import JostleError
from jostle._core.names import unique_names
from jostle._core.prop import Prop
from jostle._core.scene import Scene
from jostle._io.arrays.stated import stating
from jostle._io.load import is_obj, joined_scene, open_file, open_prop, open_set
from jostle._io.provenance import traced
from jostle._io.uris import allowing_outside


@checked
@traced
def load_scene(
    *paths: str | os.PathLike[str],
    maps: Sequence[str | os.PathLike[str] | None] | None = None,
    clip: str | None = None,
    source_fps: float | None = None,
    layout: str | os.PathLike[str] | None = None,
    allow_outside: bool = False,
) -> Scene:
    """Read the humanoids, props and events of a file, or of the files of one take, onto one floor.

    It needs no names or metadata, and one character is a cast of one. Captures get one unit, one
    set of axes and one first frame.

    Args:
        paths: Whatever `load` takes. The cast is in their order.
        maps: A map file or None for each. What one says of the unit, axes or floor holds for all.
        clip: The animation to play, of several. Those whom it does not drive play their own.
        allow_outside: As for `load`, and so are `source_fps` and `layout`.

    Raises:
        JostleError: A file cannot be read, or none has the clip.
    """
    if not paths:
        raise JostleError("a scene needs files; give each one, as in load_scene('a.bvh', 'b.bvh')")
    if maps is not None and len(maps) != len(paths):
        raise JostleError(
            f"there are {len(maps)} maps for {len(paths)} files; give one or None for each"
        )
    with allowing_outside(allow_outside), stating(source_fps, layout):
        own_maps = maps or [None] * len(paths)
        parts = [_part(path, map, clip) for path, map in zip(paths, own_maps, strict=True)]
        return joined_scene(" + ".join(Path(path).name for path in paths), parts, own_maps, clip)


@checked
@traced
def load_prop(path: str | os.PathLike[str], *, allow_outside: bool = False) -> Prop:
    """Read a glTF, FBX or OBJ model as one rigid prop at the origin, or make `builtin:NAME`.

    Args:
        path: A file, whose meshes are taken as they rest, or `builtin:` and a prop's name.
            An OBJ takes a unit and an up axis as in `load_world`.
        allow_outside: As for `load`.

    Raises:
        JostleError: The file cannot be read or has no mesh, or there is no such built-in.
    """
    if not (isinstance(path, str) and path.startswith(BUILTIN)):
        with allowing_outside(allow_outside):
            return open_prop(path)
    from jostle._body.props.small_props import BUILTIN_PROPS  # off the path of `jostle retarget`

    if (name := path.removeprefix(BUILTIN)) not in BUILTIN_PROPS:
        raise JostleError(f"{path}: there is no such prop; choose {', '.join(BUILTIN_PROPS)}")
    return BUILTIN_PROPS[name]()


@checked
def load_world(*paths: str | os.PathLike[str], allow_outside: bool = False) -> Scene:
    """Read a set: a scene of props alone, one for each node or OBJ group, still or animated.

    Args:
        paths: glTF, GLB, FBX or OBJ files, or `builtin:` and a prop's name. Characters in them
            are left out. `FILE#cm`, `FILE#z-up` or `FILE#cm,z-up` says what a file's numbers
            mean, which an OBJ cannot: the unit is m, cm, mm, in, ft, or the metres in one.
        allow_outside: As for `load`.

    Raises:
        JostleError: A file cannot be read or has no mesh, or there is no such built-in.
    """
    if not paths:
        raise JostleError("a set needs files; give each one, as in load_world('room.glb')")
    with allowing_outside(allow_outside):
        parts = [_set_of(path).props for path in paths]
    names = unique_names([name for part in parts for name in part])
    props = (prop for part in parts for prop in part.values())
    title = " + ".join(Path(path).name for path in paths)
    return Scene(title, {}, dict(zip(names, props, strict=True)))


@traced
def _set_of(path: str | os.PathLike[str]) -> Scene:
    """Each prop remembers its own file."""
    if isinstance(path, str) and path.startswith(BUILTIN):
        props = {path.removeprefix(BUILTIN): load_prop(path)}
    else:
        props = open_set(path)
    return Scene(Path(path).name, {}, {n: replace(p, scenery=True) for n, p in props.items()})


def _part(
    path: str | os.PathLike[str], map: str | os.PathLike[str] | None, clip: str | None
) -> Scene:
    if isinstance(path, str) and path.startswith(BUILTIN):
        return Scene(path, {path.removeprefix(BUILTIN): load(path, map=map)})
    return _set_of(path) if is_obj(path) else open_file(path).contents(clip)
