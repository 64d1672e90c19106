"""The motion files that some files and folders stand for."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from jostle._core.errors import JostleError

SUFFIXES = (".bvh", ".fbx", ".glb", ".gltf", ".vrm", ".vrma", ".npy", ".npz")


@dataclass(frozen=True)
class MotionFile:
    name: str
    """As the user would spell it."""
    place: PurePath
    """From the deepest folder that holds everything that was given."""
    named: bool
    """It was given itself, and not met in a folder."""


@dataclass(frozen=True)
class FoundMotions:
    motions: list[MotionFile] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    """Files of other kinds, and folders that were left out."""
    unreadable: dict[str, str] = field(default_factory=dict)
    """Folders that could not be listed, each with its message."""


def find_motions(
    paths: Sequence[str], leave_out: Sequence[str | Path] = (), marker: str = ""
) -> FoundMotions:
    """In a fixed order, and each once however many names it has.

    Inside a folder, hidden files, `leave_out` and folders that hold `marker` are not looked at.
    """
    for name in paths:
        if not os.path.lexists(name):
            raise JostleError(f"{name}: there is no such file or folder; check the path")
    folders = [name for name in paths if Path(name).is_dir()]
    files = sorted(set(paths) - set(folders))
    top = _shared([*map(_parts, folders), *(_parts(name)[:-1] for name in files)])
    found, seen = FoundMotions(), set[str]()
    unwanted = {identity(name) for name in leave_out}

    def add(name: str, named: bool) -> None:
        if (key := identity(name)) not in seen and (named or key not in unwanted):
            seen.add(key)
            found.motions.append(MotionFile(name, PurePath(*_parts(name)[top:]), named))

    for name in files:
        add(name, True)
    entered = set[str]()
    for folder in sorted(folders):
        for name in _walk(folder, found, entered, unwanted, marker):
            add(name, False)
    return found


def identity(path: str | Path) -> str:
    """The same for every name of a file, on file systems that ignore case too."""
    try:
        facts = Path(path).stat()
    except (OSError, ValueError):
        facts = None
    if facts is None or not facts.st_ino:
        return os.path.normcase(os.path.realpath(path))
    return f"{facts.st_dev}:{facts.st_ino}"


def _walk(
    top: str, found: FoundMotions, entered: set[str], unwanted: set[str], marker: str
) -> Iterator[str]:
    def note(error: OSError) -> None:
        found.unreadable[error.filename] = (
            f"{error.filename}: it cannot be listed ({error.strerror}); check its permissions"
        )

    for folder, inner, files in os.walk(top, onerror=note, followlinks=True):
        key = identity(folder)
        if key in entered:  # given twice, or a link that leads back
            inner.clear()
            continue
        if folder != top and (key in unwanted or marker in inner):
            found.passed_over.append(folder)
            inner.clear()
            continue
        entered.add(key)
        inner[:] = sorted(name for name in inner if not name.startswith("."))
        for name in sorted(name for name in files if not name.startswith(".")):
            if name.lower().endswith(SUFFIXES):
                yield str(Path(folder, name))
            else:
                found.passed_over.append(str(Path(folder, name)))


def _parts(name: str) -> tuple[str, ...]:
    """Of the full path, links unresolved. A drive or share becomes an ordinary folder's name."""
    full = PurePath(os.path.normpath(Path(name).absolute()))
    drive = "".join(letter for letter in full.drive if letter.isalnum())
    return (drive, *full.parts[1:])


def _shared(paths: list[tuple[str, ...]]) -> int:
    """How many leading parts they all have in common."""
    alike = [len(set(map(os.path.normcase, parts))) == 1 for parts in zip(*paths, strict=False)]
    return [*alike, False].index(False)
