"""What a build has measured, kept in the study's .cache folder. It is safe to delete."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from jostle._apps.study.design.folder import Study
from jostle._apps.study.stimuli.framing import Framing, Survey
from jostle._core.errors import JostleError
from jostle._core.workers.locks import try_lock
from jostle._io.atomic import STATE, write_whole

_VERSION = "1"  # names the folder, so that another release's cache is never read


@contextmanager
def claimed(study: Study, output: Path) -> Iterator[Path]:
    """Yields the cache's folder, to one build at a time."""
    cache = study.folder / ".cache" / _VERSION
    try:
        cache.mkdir(parents=True, exist_ok=True)
        output.mkdir(exist_ok=True)
        lock = (cache / "build.lock").open("ab")
    except OSError as error:
        cause = f"it cannot be written ({error.strerror})"
        raise JostleError(f"{error.filename}: {cause}; move it, or copy the study") from None
    with lock:
        if not try_lock(lock):
            raise JostleError(f"{study.folder}: it is already being built; wait for that to end")
        yield cache


def read_survey(cache: Path, key: str) -> Survey | None:
    try:
        with np.load(cache / f"{key}.npz") as stored:
            return Survey(stored["points"], *stored["numbers"].tolist())
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile):
        return None


def write_survey(cache: Path, key: str, survey: Survey) -> None:
    numbers = (survey.angle_deg, survey.elevation_deg, survey.scale_m, survey.seconds)
    np.savez(data := io.BytesIO(), points=survey.points, numbers=numbers)
    write_whole(cache / f"{key}.npz", data.getvalue(), STATE)


def read_framing(cache: Path, key: str) -> Framing | None:
    try:
        (x, y, z), *numbers = json.loads((cache / f"{key}.json").read_bytes())
        return Framing((float(x), float(y), float(z)), *map(float, numbers))
    except (OSError, ValueError, TypeError):
        return None


def write_framing(cache: Path, key: str, framing: Framing) -> None:
    write_whole(cache / f"{key}.json", json.dumps(astuple(framing)).encode(), STATE)
