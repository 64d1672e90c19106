"""Which files in its folder a batch may replace: only those that a batch wrote, as it left them."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from jostle._apps.batch.naming import SUMMARY_CSV, SUMMARY_HTML
from jostle._apps.batch.state import State
from jostle._core.errors import JostleError, warn
from jostle._io.atomic import guarding, write_whole
from jostle._io.preflight import check_output

_KIND = "batch"
"""So a result that somebody made for the same name with `jostle retarget` is kept too."""


def check_result(folder: Path, name: str, state: State) -> None:
    """Refuse now what `write_result` would."""
    if (folder / name).is_file():
        with _vouching(folder, name, state):
            check_output(folder / name, kind=_KIND)


def write_result(folder: Path, name: str, content: bytes, state: State) -> None:
    with suppress(OSError):  # the write says what is wrong
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    with _vouching(folder, name, state):
        write_whole(folder / name, content, _KIND)


def check_summaries(folder: Path, state: State) -> None:
    """A state that has results and no checksum of a summary cannot tell if one was edited.

    Such a summary is set aside, so that the batch goes on and nothing is lost.
    """
    for name in (SUMMARY_CSV, SUMMARY_HTML):
        try:
            check_result(folder, name, state)
        except JostleError:
            if state.summaries or not state.made:
                raise
            path = folder / name
            names = (path.with_stem(f"{path.stem}-old-{number}") for number in count(1))
            kept = path.rename(next(each for each in names if not each.exists()))
            warn(f"{path}: it may have been edited, so it is kept as {kept.name}")


@contextmanager
def _vouching(folder: Path, name: str, state: State) -> Iterator[None]:
    """The state knows its results on any machine. Dates are not trusted with this."""
    known = state.made[name].sha256 if name in state.made else state.summaries.get(name)
    found = ""
    with suppress(OSError):
        if known and (folder / name).is_file():
            with (folder / name).open("rb") as file:
                found = hashlib.file_digest(file, "sha256").hexdigest()
    with guarding(overwrite=bool(known) and found == known):
        yield
