"""Checking an output before the work that makes it, by the rule of `atomic`."""

import warnings
from collections.abc import Iterable
from pathlib import Path

from jostle._core.errors import JostleError
from jostle._io.atomic import (
    AnInputError,
    FilePath,
    check_overwrite,
    check_place,
    guarding,
    is_free,
)

_MAY_HAVE_SIDE_FILES = (".gltf", ".glb", ".vrm", ".fbx")


def check_output(path: FilePath, inputs: Iterable[FilePath | None] = (), kind: str = "") -> None:
    """Refuse now what writing would, so that long work is not done in vain.

    Args:
        path: The output.
        inputs: Files that may not have been read yet. Those that are no file are skipped.
        kind: What the result is, where its suffix does not say: "trace", "map" and the like.
    """
    path = Path(path)
    with guarding():
        sources = [Path(each) for each in inputs if each is not None]
        check_place(path, sources)
        if not is_free(path, kind):
            _note_side_files(sources)
            check_overwrite(path)


def _note_side_files(models: Iterable[Path]) -> None:
    """Of models that the command has yet to read, so that `--overwrite` is not advised in vain."""
    from jostle._io.read import read  # most outputs are new, and need no reader

    for model in (each for each in models if each.suffix.lower() in _MAY_HAVE_SIDE_FILES):
        try:
            with warnings.catch_warnings(action="ignore"):
                read(model)
        except AnInputError:
            raise
        except JostleError:
            continue  # it is no model, or the command will say what is wrong with it
