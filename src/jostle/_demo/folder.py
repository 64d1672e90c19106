"""The demo's folder. A record of what the demo wrote keeps it from replacing anything else."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from jostle._errors import JostleError
from jostle._formats.atomic import write_whole

RECORD = ".jostle-demo.json"
_VERSION = 1


def claim(folder: Path, names: Iterable[str]) -> None:
    """Make the folder. Each name in it must be free, or hold just what an earlier demo wrote."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        written = _recorded(folder)
        for path in (folder / name for name in names):
            is_ours = path.is_file() and _digest(path.read_bytes()) in written
            if path.is_symlink() or (path.exists() and not is_ours):
                raise _taken(path)
    except OSError as error:
        cause = "it is a file" if folder.is_file() else error.strerror
        raise JostleError(
            f"{folder}: the demo cannot go there ({cause}); give -o a folder"
        ) from None


def fill(folder: Path, files: Mapping[str, bytes]) -> None:
    """The record goes first and keeps its old entries, so a run that is cut short can be redone."""
    claim(folder, files)
    digests = sorted(_recorded(folder) | {_digest(data) for data in files.values()})
    write_whole(folder / RECORD, json.dumps({"version": _VERSION, "sha256": digests}).encode())
    for name, data in files.items():
        write_whole(folder / name, data)


def _recorded(folder: Path) -> set[str]:
    path = folder / RECORD
    if not path.exists():
        return set()
    try:
        return set(json.loads(path.read_bytes())["sha256"])
    except (ValueError, KeyError, TypeError):
        raise _taken(path) from None


def _taken(path: Path) -> JostleError:
    return JostleError(
        f"{path}: the demo would replace it, but did not write it as it is now; "
        "move it, or give another folder with -o"
    )


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
