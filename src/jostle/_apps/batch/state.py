"""What earlier runs made in an output folder: a journal of JSON lines, in docs/reference/stored.md.

A line is added after its file is in place, so a kill between the two only repeats that job.
"""

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any

from jostle._apps.batch.jobs import Outcome, outcome_from
from jostle._core.errors import JostleError, arg, warn
from jostle._core.workers.locks import try_lock
from jostle._io.atomic import STATE, write_whole

STATE_FOLDER = ".jostle-batch"
VERSION = 1
_FORMAT = "jostle batch state"
# The coarsest clock of a file system (FAT). A file this new may change again and keep its date.
_SETTLED_NS = 2_000_000_000


@dataclass(frozen=True)
class Made:
    recipe: str
    """A checksum of everything that went into it."""
    sha256: str
    """Of the output; empty when the file had no animation, and nothing was written."""
    outcome: Outcome


class State:
    def __init__(self) -> None:
        self.made: dict[str, Made] = {}
        self.summaries: dict[str, str] = {}
        """The checksum of each, by its name."""
        self._files: dict[str, tuple[int, int, str]] = {}
        self._journal: IO[bytes] | None = None

    def checksum(self, path: Path) -> str:
        """Of a file's content, which is read only if its size or date is new. Empty if absent."""
        try:
            facts, key = path.stat(), str(path.absolute())
            known = self._files.get(key)
            if known is not None and known[:2] == (facts.st_size, facts.st_mtime_ns):
                return known[2]
            if not path.is_file():
                return ""
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:
            return ""
        if abs(time.time_ns() - facts.st_mtime_ns) > _SETTLED_NS:
            self._note(key, (facts.st_size, facts.st_mtime_ns, digest))
        return digest

    def record(self, output: str, made: Made, written: Path | None) -> None:
        if written is not None:
            facts = written.stat()
            self._note(str(written.absolute()), (facts.st_size, facts.st_mtime_ns, made.sha256))
        self.made[output] = made
        self._append({"output": output, **asdict(made)})

    def record_summary(self, name: str, content: bytes) -> None:
        self.summaries[name] = hashlib.sha256(content).hexdigest()
        self._append({"summary": name, "sha256": self.summaries[name]})

    def _note(self, key: str, stamp: tuple[int, int, str]) -> None:
        self._files[key] = stamp
        self._append(_file_entry(key, stamp))

    def _append(self, entry: dict[str, object]) -> None:
        if self._journal is not None:
            self._journal.write(_line(entry))
            self._journal.flush()

    def _take(self, entry: dict[str, Any]) -> None:
        if "file" in entry:
            self._files[entry["file"]] = (entry["size"], entry["mtime_ns"], entry["sha256"])
        elif "summary" in entry:
            self.summaries[entry["summary"]] = entry["sha256"]
        else:
            outcome = outcome_from(entry["outcome"])
            self.made[entry["output"]] = Made(entry["recipe"], entry["sha256"], outcome)

    def _lines(self) -> Iterator[bytes]:
        yield _line({"format": _FORMAT, "version": VERSION})
        for key, stamp in self._files.items():
            yield _line(_file_entry(key, stamp))
        for output, made in self.made.items():
            yield _line({"output": output, **asdict(made)})
        for name, sha256 in self.summaries.items():
            yield _line({"summary": name, "sha256": sha256})


@contextmanager
def opened_state(folder: Path) -> Iterator[State]:
    """Makes the output folder if need be, and keeps other runs out of it."""
    home = folder / STATE_FOLDER
    try:
        home.mkdir(parents=True, exist_ok=True)
        with (home / "lock").open("ab") as lock:
            if not try_lock(lock):
                raise JostleError(
                    f"{folder}: another batch is writing there; wait for it, or give "
                    f"{arg('output')} another folder"
                )
            path = home / "state.jsonl"
            state = _read(path)
            write_whole(path, state._lines(), STATE)  # without what was superseded or torn
            with path.open("ab") as state._journal:
                yield state
    except OSError as error:
        raise JostleError(
            f"{folder}: it cannot be written ({error.strerror or error}); give {arg('output')} "
            "another folder"
        ) from error


def _read(path: Path) -> State:
    state = State()
    with suppress(FileNotFoundError), path.open("rb") as file:
        try:
            version = int(json.loads(file.readline())["version"])
        except (ValueError, TypeError, KeyError):
            warn(f"{path}: line 1: it is damaged, so every result is made again")
            return state
        if version > VERSION:
            raise JostleError(
                f"{path}: line 1: it is version {version}, from a later jostle; upgrade, or delete "
                "it to make every result again"
            )
        for line in file:
            with suppress(ValueError, TypeError, KeyError):  # torn by a kill: its job runs again
                state._take(json.loads(line))
    return state


def _file_entry(key: str, stamp: tuple[int, int, str]) -> dict[str, object]:
    return {"file": key, "size": stamp[0], "mtime_ns": stamp[1], "sha256": stamp[2]}


def _line(entry: dict[str, object]) -> bytes:
    return json.dumps(entry, separators=(",", ":")).encode() + b"\n"
