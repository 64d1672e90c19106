"""Which map is for which input."""

from collections.abc import Sequence
from pathlib import Path

from jostle._core.errors import JostleError, map_writer, warn
from jostle._io.load import open_file


def share_out(maps: Sequence[Path], inputs: Sequence[str]) -> dict[str, Path]:
    """Give each map to the inputs whose joints it names."""
    if not maps:
        return {}
    from jostle._api.loading import BUILTIN

    files = [name for name in dict.fromkeys(inputs) if not name.startswith(BUILTIN)]
    map_of: dict[str, Path] = {}
    opened = {name: open_file(name) for name in files}
    fits = {path: [name for name in files if opened[name].fits(path)] for path in maps}
    for path in sorted(maps, key=lambda path: len(fits[path])):
        free = [name for name in fits[path] if name not in map_of]
        if not free:
            cause = "another map is for the same input" if fits[path] else "it fits no input"
            raise JostleError(f"{path}: {cause}; write a map for each file with {map_writer()}")
        map_of[free[0]] = path
    for name in files:
        if name not in map_of and (unused := [path for path in maps if name in fits[path]]):
            warn(f"{unused[0]}: it fits more than one input, and is not used for {name}")
    return map_of
