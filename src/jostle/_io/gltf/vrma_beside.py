"""A VRMA beside a written VRM for each new clip, since VRM players ignore a file's `animations`."""

import re
from itertools import count
from pathlib import Path

from jostle._core.character import Character
from jostle._core.errors import JostleError, warn
from jostle._core.names import unique_names
from jostle._io.atomic import check_place, is_free
from jostle._io.gltf.draft import write_gltf
from jostle._io.gltf.extras import noted
from jostle._io.gltf.reader import GltfOrigin
from jostle._io.gltf.vrma import vrm_animation

_MARK = "beside_vrm"
_HEAD_BYTES = 1024  # the top-level `extras` are written straight after `asset`
_LONGEST_NAME = 40


def write_vrma_beside(character: Character, origin: GltfOrigin, vrm: Path) -> None:
    """`out.vrma` for one new clip and `out.NAME.vrma` for several, with a warning that says so.

    The VRM is written by now, so a failure here is a warning too.
    """
    names = [name for name in character.clips if name not in origin.clips]
    # Windows and macOS take names that differ only in case for one file.
    words = unique_names([re.sub(r"[^\w-]+", "_", n)[:_LONGEST_NAME].lower() for n in names])
    stems = [f"{vrm.stem}.{word}" for word in words] if len(names) > 1 else [vrm.stem]
    lead = f"{vrm.name}: VRM players ignore the clips in a .vrm"
    paths: list[Path] = []
    try:
        for name, stem in zip(names, stems, strict=False):
            draft = vrm_animation(character, name)
            draft.root["extras"] = noted({_MARK: True})
            write_gltf(draft, path := _place(vrm, stem, paths))
            paths.append(path)
    except JostleError as error:
        warn(f"{lead}, and a .vrma for them could not be written beside it: {error}")
        return
    if paths:
        more = f" and {len(paths) - 1} more beside it" * (len(paths) > 1)
        warn(f"{lead}, so the motion is also in {paths[0].name}{more}; play that on the avatar")


def _place(vrm: Path, stem: str, taken: list[Path]) -> Path:
    """The first of `stem.vrma`, `stem_2.vrma`, ... that costs nothing. Nobody asked for this
    file, so leave to overwrite does not reach it."""
    paths = (vrm.with_name(f"{stem}{f'_{n}' * (n > 1)}.vrma") for n in count(1))
    return next(path for path in paths if path not in taken and _is_spare(path))


def _is_spare(path: Path) -> bool:
    """Whether nothing is there, or an untouched file that came the same way and is no input."""
    try:
        path.lstat()
    except OSError:
        return True
    try:
        check_place(path)
        with path.open("rb") as file:
            return _MARK.encode() in file.read(_HEAD_BYTES) and is_free(path, "")
    except (JostleError, OSError):
        return False
