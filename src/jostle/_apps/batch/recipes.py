"""Checksums of all that goes into a result. They follow content, so folders may be moved."""

import hashlib
import json
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from jostle._apps.batch.jobs import BUILTIN, Input, Job, Reference, Setup
from jostle._apps.batch.release import this_release
from jostle._apps.batch.state import State
from jostle._core.errors import FormatError
from jostle._io.members import file_and_member
from jostle._io.uris import located


class Recipes:
    def __init__(self, setup: Setup, sides: Mapping[str, list[Reference]], state: State) -> None:
        """`sides` are the side files of the characters, the source body and the set, by name."""
        self._state, self._allow_outside = state, setup.options.allow_outside
        self._began_ns = time.time_ns()

        def facts(*inputs: Input | None) -> list[object]:
            return [each and self._facts(each.name, sides.get(each.name, ())) for each in inputs]

        shared = [
            this_release(),
            asdict(setup.options),
            facts(setup.source_body, setup.edits, setup.limits, setup.wrinkle_spec),
            facts(setup.layout),
            facts(*setup.world),
            facts(*setup.maps),
            facts(*setup.character_maps),
        ]
        self._characters = [_checksum(shared, facts(each)) for each in setup.characters]

    def of(self, job: Job, references: Iterable[Reference]) -> str:
        """From the inputs as they are now."""
        return _checksum(self._characters[job.character], self._facts(job.motion, references))

    def changed_meanwhile(self, job: Job, references: Iterable[Reference]) -> bool:
        """Whether the motion was written during this run, so that a worker may have read either."""
        for path in filter(None, self._files(job.motion, references)):
            with suppress(OSError):
                facts = path.stat()
                dates = (facts.st_mtime_ns, facts.st_ctime_ns)
                if any(self._began_ns <= date <= time.time_ns() for date in dates):
                    return True
        return False

    def _facts(self, name: str, references: Iterable[Reference]) -> list[object]:
        """The file's own name is one of them, since a BVH's clip is called after it."""
        paths = self._files(name, references)
        return [Path(name).name, *(self._state.checksum(path) if path else "" for path in paths)]

    def _files(self, name: str, references: Iterable[Reference]) -> list[Path | None]:
        """The input, and each side file or None where it is missing or out of bounds."""
        if name.startswith(BUILTIN):
            return []
        file = file_and_member(name)[0]
        paths: list[Path | None] = [file]
        for reference in references:
            try:
                paths.append(located(name, file.parent, reference, self._allow_outside))
            except FormatError:
                paths.append(None)
        return paths


def _checksum(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
