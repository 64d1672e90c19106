"""Output that is written whole or not at all, and the one rule for what it may replace.

An input is never replaced, nor is a file that an input refers to. Any other file is replaced only
if it is empty, if it is an untouched result of the same kind, or if the user said to overwrite it.
"""

import filecmp
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from jostle._core.errors import FormatError, JostleError, arg
from jostle._io.seals import is_untouched, seal

Chunk: TypeAlias = bytes | memoryview
FilePath: TypeAlias = str | os.PathLike[str]
Inputs: TypeAlias = dict[Path, str]
"""Each file with the name of the input that refers to it, or "" if it was given itself."""

DRAFTS = f".jostle-{'[0-9a-f]' * 12}.part"
"""A pattern for the names of drafts, which only a killed process leaves behind."""
STATE = "state"
"""The kind of jostle's own bookkeeping, such as a cache, which it reads and then replaces."""


@dataclass
class _Guard:
    overwrite: bool = False
    irreplaceable: bool = False
    inputs: tuple[Inputs, ...] = ()
    """Those of each open block, from the outermost."""
    outputs: set[Path] = field(default_factory=set)
    """Those that exist, and have been checked but not yet written."""
    untouched: set[tuple[object, ...]] = field(default_factory=set)
    """So that a large result is read once, however often it is checked."""


_guard: ContextVar[_Guard | None] = ContextVar("guard", default=None)


@contextmanager
def guarding(*, overwrite: bool = False, irreplaceable: bool = False) -> Iterator[Inputs]:
    """No file that is read in this block is replaced in it. Yields those files, as they come.

    Args:
        overwrite: Replace files that may hold the user's work. An outer block's leave stands.
        irreplaceable: What is written cannot be made again, so it counts as the user's work.
    """
    outer = _guard.get() or _Guard()
    inner = _Guard(
        overwrite or outer.overwrite,
        irreplaceable or outer.irreplaceable,
        (*outer.inputs, {}),
        outer.outputs,
        outer.untouched,
    )
    token = _guard.set(inner)
    try:
        yield inner.inputs[-1]
    finally:
        _guard.reset(token)


def note_input(path: FilePath, referrer: str = "") -> None:
    """Every reader calls this, so an output that is an input is refused whichever comes first."""
    if (guard := _guard.get()) is not None:
        source = Path(path).absolute()
        for inputs in guard.inputs:
            inputs.setdefault(source, referrer)
        for output in guard.outputs:
            _check_apart(output, source, referrer)


@contextmanager
def reading(path: FilePath) -> Iterator[None]:
    """A block that reads this input, and in which the system's errors become ours."""
    note_input(path)
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise FormatError(f"{path}: it cannot be read ({cause}); check the path") from error


def check_place(path: FilePath, inputs: Iterable[Path | None] = ()) -> None:
    """The part of the rule that nothing overrules: it can be a file, and it is no input."""
    path, guard = Path(path), _guard.get() or _Guard()
    given = dict.fromkeys(filter(None, inputs), "")
    for source in given:
        note_input(source)
    if _exists(path):
        for source, referrer in (guard.inputs[0] if guard.inputs else given).items():
            _check_apart(path, source, referrer)
        guard.outputs.add(path)


def make_folder(path: FilePath) -> None:
    """With any that are missing above it. One that exists is left as it is."""
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise JostleError(f"{path}: it cannot be made a folder ({cause}); give another") from None


def write_whole(path: FilePath, data: Chunk | Iterable[Chunk], kind: str = "") -> None:
    """Write bytes, or a stream of them. After any failure an existing file is as it was."""
    with drafted(path, kind) as draft, draft.open("xb") as file:
        file.writelines([data] if isinstance(data, bytes | memoryview) else data)


@contextmanager
def drafted(path: FilePath, kind: str = "") -> Iterator[Path]:
    """Yields a file name to write to. The file takes the place of `path` if all goes well."""
    path, guard = Path(path), _guard.get() or _Guard()
    (_exists if kind == STATE else check_place)(path)
    target = Path(os.path.realpath(path))  # write through a link, not over it
    draft = target.with_name(f".jostle-{os.urandom(6).hex()}.part")
    try:
        yield draft
        if kind != STATE:
            if not guard.irreplaceable:
                seal(draft, path.suffix, kind)
            if not (is_free(path, kind) or filecmp.cmp(draft, path, shallow=False)):
                check_overwrite(path)
        with suppress(OSError):
            shutil.copymode(target, draft)
        draft.replace(target)
        guard.outputs.discard(path)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _exists(path: Path) -> bool:
    """Raises if no ordinary file could have this name."""
    try:
        if path.is_dir():
            raise JostleError(f"{path}: it is a folder; give the name of a file to write")
        if not path.parent.is_dir():
            raise JostleError(f"{path}: the folder {path.parent} does not exist; create it first")
        if (exists := path.exists()) and not path.is_file():
            raise JostleError(f"{path}: it is not an ordinary file; write to another name")
    except OSError as error:
        raise _unwritable(path, error) from error
    return exists


def _check_apart(path: Path, source: Path, referrer: str) -> None:
    with suppress(OSError, ValueError):
        if path.samefile(source):
            cause = f"it is also an input{referrer and f', since {referrer} refers to it'}"
            raise AnInputError(f"{path}: {cause}; write to another file")


class AnInputError(JostleError):
    """An output is an input. It passes through code that goes on without an unreadable file."""


def is_free(path: Path, kind: str) -> bool:
    """Whether nothing is lost with this file."""
    guard = _guard.get() or _Guard()
    try:
        facts = path.stat()
    except OSError:
        return True
    key = (path, kind, facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)
    if facts.st_size and key not in guard.untouched and not is_untouched(path, kind):
        return False
    guard.untouched.add(key)
    return True


def check_overwrite(path: Path) -> None:
    if not (_guard.get() or _Guard()).overwrite:
        raise JostleError(
            f"{path}: it exists and may hold your work, being no untouched result of this kind; "
            f"move it, write elsewhere, or replace it with {arg('overwrite', True)}"
        )


def _unwritable(path: Path, error: OSError) -> JostleError:
    cause = error.strerror or error
    return JostleError(f"{path}: it cannot be written ({cause}); choose another place or name")
