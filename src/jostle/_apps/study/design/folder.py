"""A study's folder.

design.yaml       the researcher's
stimuli/          the videos, manifest.json and review.html
stimuli-draft/    the same from a draft build, which so never disturbs a running study
data/             what participants answered
"""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from jostle._apps.study.analysis.validation import check_analysis
from jostle._apps.study.design.model import Design
from jostle._apps.study.design.validation import check_design
from jostle._core.errors import JostleError
from jostle._io.atomic import FilePath
from jostle._io.authored_yaml import Lines, read_authored

DESIGN_FILE = "design.yaml"
_REMEDY = "write one with jostle study init"


@dataclass(frozen=True)
class Study:
    design: Design
    lines: Lines

    @property
    def path(self) -> Path:
        return self.lines.path

    @property
    def folder(self) -> Path:
        return self.path.parent

    @property
    def data_folder(self) -> Path:
        return self.folder / "data"

    def stimuli_folder(self, draft: bool) -> Path:
        return self.folder / ("stimuli-draft" if draft else "stimuli")


def open_study(path: FilePath) -> Study:
    """Read and check a design, given its file or its folder."""
    return checked(read_study(path))


def read_study(path: FilePath, data: bytes | None = None) -> Study:
    """Each key is valid, but they may not fit together. `data` is what the file once held."""
    path = Path(path)
    if data is None and path.is_dir():
        path = path / DESIGN_FILE
    if data is None and not path.exists():
        raise JostleError(f"{path}: there is no such design; {_REMEDY}")
    document = read_authored(path, Design, "a study's design", _REMEDY, data=data)
    return Study(document.values, document.lines)


def checked(study: Study) -> Study:
    check_design(study.design, study.lines)
    check_analysis(study.design, study.lines)
    return study


def plan_digest(design: Design) -> str:
    """Changes when plans or the meaning of an answer do. Wording and analyses are left out."""
    wording = {"prompt", "labels", "text", "instructions", "label"}
    by_factor = {"only", "show"}  # a factor may be called `label` too

    def bare(value: object) -> object:
        if isinstance(value, dict):
            kept = (key for key in value if key not in wording)
            return {key: value[key] if key in by_factor else bare(value[key]) for key in kept}
        return [bare(each) for each in value] if isinstance(value, list | tuple) else value

    # Defaults are left out, so that a key added by a later release changes nothing.
    asked = design.model_dump(
        include={"seed", "tasks", "demographics", "closing"}, exclude_defaults=True
    )
    checks = [check.model_dump(exclude_defaults=True) for check in design.attention]
    factors = [(name, list(each.levels), each.between) for name, each in design.factors.items()]
    text = json.dumps([bare(asked), bare(checks), factors], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]
