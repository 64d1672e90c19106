"""manifest.json, version 1: which file shows which stimulus. Participants must never get it."""

import json
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from jostle._apps.study.design.conditions import stimuli_of
from jostle._apps.study.design.folder import Study
from jostle._apps.study.design.settings import settings_digest
from jostle._core.errors import FormatError, JostleError, arg
from jostle._io.atomic import STATE, write_whole
from jostle._io.authored_yaml import Strict
from jostle._io.preflight import check_output

MANIFEST_FILE = "manifest.json"


class Entry(Strict):
    file: str = Field(pattern=r"^[0-9a-f]{8,64}\.mp4$")
    """Beside the manifest: H.264, and named so as to say nothing. Stimuli may share a file."""
    settings: str
    """The `settings_digest` that it was made from."""
    width: int
    height: int
    fps: float
    frames: int


class Manifest(Strict):
    version: Literal[1] = 1
    draft: bool
    stimuli: dict[str, Entry]
    """By `Stimulus.key`."""


def check_manifest_path(path: Path) -> None:
    """A build may replace an earlier build's manifest, and no other file of that name."""
    try:
        read_manifest(path)
    except FormatError:
        check_output(path)


def write_manifest(study: Study, manifest: Manifest) -> None:
    check_manifest_path(path := study.stimuli_folder(manifest.draft) / MANIFEST_FILE)
    write_whole(path, manifest.model_dump_json(indent=1).encode(), STATE)


def built(study: Study, draft: bool = False) -> Manifest:
    """The manifest of the full or the draft build, if that holds all that the design now shows."""
    folder = study.stimuli_folder(draft)
    remedy = "run jostle study build" + " --draft" * draft
    if not (folder / MANIFEST_FILE).is_file():
        cause = f"its {'draft ' * draft}stimuli have not been built"
        if not draft and (study.stimuli_folder(True) / MANIFEST_FILE).is_file():
            cause = "only draft stimuli have been built"
            remedy += f", or add {arg('draft', True)} to try the study out"
        raise JostleError(f"{study.path}: {cause}; {remedy}")
    manifest = read_manifest(folder / MANIFEST_FILE)
    for key, stimulus in stimuli_of(study.design).items():
        entry = manifest.stimuli.get(key)
        if entry is None or entry.settings != settings_digest(study.design, stimulus):
            raise JostleError(f"{study.path}: its stimuli have changed since the build; {remedy}")
        if not (folder / entry.file).is_file():
            raise JostleError(f"{folder / entry.file}: this video is missing; {remedy}")
    return manifest


def read_manifest(path: Path) -> Manifest:
    try:
        values = json.loads(path.read_bytes())
        if isinstance(values, dict) and values.get("version", 1) != 1:
            cause = f"it is version {values['version']!r:.20}, and this jostle reads 1"
            raise FormatError(f"{path}: {cause}; upgrade jostle")
        return Manifest.model_validate(values)
    except (OSError, ValueError, RecursionError, ValidationError):
        raise FormatError(f"{path}: it is damaged; run jostle study build --overwrite") from None
