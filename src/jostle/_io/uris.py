"""Which files an asset may refer to. Nothing is ever fetched."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TypeAlias

from jostle._core.errors import FormatError, arg
from jostle._io.atomic import note_input
from jostle._io.limits import MAX_FILE_BYTES, check_limit

Reader: TypeAlias = Callable[[str, Path, tuple[str, ...], bool], bytes]

_allowed = ContextVar("allow_outside", default=False)
_reader: ContextVar[Reader | None] = ContextVar("reader", default=None)
_UNREADABLE = "cannot be read; check the file"
_DRIVE = re.compile(r"[A-Za-z]:")
_FILE_SCHEME = re.compile(r"(?i)^file:(?://(?:localhost)?(?=/|[a-z]:))?(?:/(?=[a-z]:))?")
_ADDRESS = re.compile(r"//|/\?\?/|[A-Za-z][A-Za-z0-9+.-]+:")


@contextmanager
def allowing_outside(allow: bool = True) -> Iterator[None]:
    """Let the files opened in this block refer outside their folders.

    The leave covers every reader however it is reached, such as through a scene or a map. False
    does not withdraw an outer block's. Other threads and processes need a block of their own.
    """
    token = _allowed.set(allow or _allowed.get())
    try:
        yield
    finally:
        _allowed.reset(token)


def outside_allowed() -> bool:
    """Ask when a file is opened, and keep the answer for whatever is read from it later."""
    return _allowed.get()


@contextmanager
def referring_through(reader: Reader) -> Iterator[None]:
    """Let `reader` stand in for `from_disk` in this block, to note side files or to supply them."""
    token = _reader.set(reader)
    try:
        yield
    finally:
        _reader.reset(token)


def referenced(place: str, folder: Path, *spellings: str, allow_outside: bool) -> bytes:
    """The content of the first of these paths that is a file. They start from `folder`.

    Raises:
        FormatError: A path is refused, or none is a file. The message starts with `place`.
    """
    note_reference(place, folder, *spellings)
    return (_reader.get() or from_disk)(place, folder, spellings, allow_outside)


def note_reference(place: str, folder: Path, *spellings: str) -> None:
    """No output may replace these files, even if they are never read or lie outside the folder."""
    for path in map(_as_path, spellings):
        if not _ADDRESS.match(path):
            note_input(folder / path, place.partition(": ")[0])


def from_disk(place: str, folder: Path, spellings: tuple[str, ...], allow_outside: bool) -> bytes:
    path = located(place, folder, spellings, allow_outside)
    try:
        return path.read_bytes()
    except OSError as error:
        raise FormatError(f"{place}: {spellings[-1]!r:.120} {_UNREADABLE}") from error


def located(place: str, folder: Path, spellings: tuple[str, ...], allow_outside: bool) -> Path:
    """The file that `referenced` reads, with links resolved."""
    start = f"{place}: {spellings[-1]!r:.120}"
    outside = FormatError(
        f"{start} is outside the model's folder; move it beside the model and refer to it by "
        f"name, or pass {arg('allow_outside', True)} if you trust the model"
    )
    for spelling in spellings:
        path = _as_path(spelling)
        # Refused before it is resolved, since on Windows that alone would contact a share.
        if _ADDRESS.match(path):
            raise FormatError(
                f"{start} is an address, which is never followed; put the file beside the model "
                "and refer to it by name"
            )
        try:
            folder = folder.resolve()
            spelled = Path(os.path.normpath(folder / path))
            is_full = path.startswith("/") or _DRIVE.match(path)
            if not allow_outside and (is_full or not spelled.is_relative_to(folder)):
                raise outside
            found = (folder / path).resolve()
            if not allow_outside and not found.is_relative_to(folder):  # through a link
                raise outside
            if found.is_file():
                check_limit(place, found.stat().st_size, MAX_FILE_BYTES, "bytes")
                return found
        except (OSError, ValueError, RuntimeError) as error:
            raise FormatError(f"{start} {_UNREADABLE}") from error
    raise FormatError(f"{start} is missing; put it beside the model")


def _as_path(spelling: str) -> str:
    return _FILE_SCHEME.sub("", spelling.replace("\\", "/"))
