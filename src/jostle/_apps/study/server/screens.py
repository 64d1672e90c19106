"""All that a browser is told about a step.

Nothing here may depend on a condition: no level, file name or question name, and nothing that
sets an attention check apart. Videos are asked for by step and place.
"""

from typing import Any, TypeAlias

from jostle._apps.study.design.manifest import Manifest
from jostle._apps.study.design.model import Design
from jostle._apps.study.design.questions import Question
from jostle._apps.study.server.steps import Step
from jostle._apps.study.store.answers import is_per_video

Json: TypeAlias = dict[str, Any]

MAX_TEXT = 5000


def screen_of(design: Design, manifest: Manifest, step: Step) -> Json:
    trial = step.trial
    screen = {
        "kind": "trial" if step.phase in ("main", "attention") else step.phase,
        "before": [vars(page) for page in step.before],
        "questions": [_asked(question, step) for question in step.questions],
        "videos": [],
    }
    if trial is None:
        return screen
    entries = [manifest.stimuli[video.stimulus.key] for video in trial.videos]
    return screen | {
        "text": trial.text,
        "instructions": [text for text in (design.instructions, trial.task.instructions) if text],
        "start": trial.task.start,
        "replay": trial.task.replay,
        "videos": [
            {"label": video.label, "aspect": round(entry.width / entry.height, 4)}
            for video, entry in zip(trial.videos, entries, strict=True)
        ],
    }


def _asked(question: Question, step: Step) -> Json:
    shown = {"type", "prompt", "labels", "points", "min", "max", "step", "options", "required"}
    return question.model_dump(include=shown) | {
        "perVideo": is_per_video(question, step.trial),
        "maxLength": MAX_TEXT,
    }
