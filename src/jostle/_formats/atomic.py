"""Output that is written whole or not at all, and never over an input."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from jostle._errors import JostleError

Chunk: TypeAlias = bytes | memoryview
FilePath: TypeAlias = str | os.PathLike[str]


def check_output(path: FilePath, inputs: Iterable[FilePath | None] = ()) -> None:
    """Refuse an output that cannot or must not be written. Inputs that are no file are skipped."""
    path = Path(path)
    try:
        if path.is_dir():
            raise JostleError(f"{path}: it is a folder; give the name of a file to write")
        if not path.parent.is_dir():
            raise JostleError(f"{path}: the folder {path.parent} does not exist; create it first")
    except OSError as error:
        raise _unwritable(path, error) from error
    for source in inputs:
        with suppress(OSError, ValueError):
            if source is not None and path.samefile(source):
                raise JostleError(f"{path}: it is also an input; write to another file")


def write_whole(path: FilePath, data: Chunk | Iterable[Chunk]) -> None:
    """Write bytes, or a stream of them. After any failure an existing file is as it was."""
    with drafted(path) as draft, draft.open("xb") as file:
        file.writelines([data] if isinstance(data, bytes | memoryview) else data)


@contextmanager
def drafted(path: FilePath) -> Iterator[Path]:
    """Yields a file name to write to. The file takes the place of `path` if all goes well."""
    path = Path(path)
    check_output(path)
    target = Path(os.path.realpath(path))  # write through a link, not over it
    if target.exists() and not target.is_file():
        raise JostleError(f"{path}: it is not an ordinary file; write to another name")
    draft = target.with_name(f".jostle-{os.urandom(6).hex()}.part")
    try:
        yield draft
        with suppress(OSError):
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _unwritable(path: Path, error: OSError) -> JostleError:
    cause = error.strerror or error
    return JostleError(f"{path}: it cannot be written ({cause}); choose another place or name")
