"""What a browser sends for a step, checked against the plan and turned into rows."""

import math
from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from jostle._apps.study.design.manifest import Manifest
from jostle._apps.study.design.questions import Question
from jostle._apps.study.server.screens import MAX_TEXT
from jostle._apps.study.server.steps import Step
from jostle._apps.study.store.answers import (
    Single,
    Value,
    compared,
    form_answers,
    is_per_video,
    trial_answers,
)
from jostle._apps.study.store.records import Answer

_Count = Annotated[int, Field(ge=0, le=10**9)]
_Ms = Annotated[float, Field(ge=0, le=1e12)]


class Refused(Exception):
    """A request that is not carried out. The page has its own words for each `code`."""

    def __init__(self, status: int, code: str, detail: str = "") -> None:
        super().__init__(detail or code)
        self.status, self.code = status, code


class Sent(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, strict=True, frozen=True)


class Given(Sent):
    value: float | str | list[float | None] | None
    """Compared videos go from left to right: a list of ratings or ranks, or the index of one."""
    rt_ms: _Ms | None = None


class Measured(Sent):
    frames: _Count | None = None
    dropped_frames: _Count | None = None
    plays: _Count | None = None
    sync_error_ms: _Ms | None = None
    hidden_ms: _Ms | None = None
    video_px: _Count | None = None


class Reply(Sent):
    step: _Count
    edition: str
    """Of the design that the page was showing."""
    answers: list[Given]
    playback: Measured = Measured()


def answers_in(reply: Reply, step: Step, manifest: Manifest) -> list[Answer]:
    if len(reply.answers) != len(step.questions):
        raise Refused(422, "invalid", f"this step has {len(step.questions)} questions")
    values, times = {}, {}
    for number, (question, given) in enumerate(zip(step.questions, reply.answers, strict=True), 1):
        try:
            values[question.name] = _value(question, given, step)
        except ValueError as error:
            raise Refused(422, "invalid", f"answer {number}: {error}") from None
        times[question.name] = given.rt_ms
    if (trial := step.trial) is None:
        rows = form_answers(step.questions, values, step.phase)
        return [replace(row, rt_ms=times[row.question]) for row in rows]
    files = [manifest.stimuli[video.stimulus.key].file for video in trial.videos]
    own = {video.level: file for video, file in zip(trial.videos, files, strict=True)}
    return [
        replace(row, rt_ms=times[row.question], stimulus=own.get(row.item) or " ".join(files))
        for row in trial_answers(trial, values, step.number)
    ]


def _value(question: Question, given: Given, step: Step) -> Value:
    value = given.value
    if value is None or not is_per_video(question, step.trial):
        return _single(question, value)
    levels = [str(video.level) for video in compared(step.trial)]
    if question.type == "side_by_side":
        if not isinstance(value, float) or value not in range(len(levels)):
            raise ValueError("it is none of the videos")
        return levels[int(value)]
    if not isinstance(value, list) or len(value) != len(levels):
        raise ValueError("it needs a value for each video")
    if question.type != "ranking":
        return {level: _single(question, own) for level, own in zip(levels, value, strict=True)}
    if set(value) != set(range(1, len(levels) + 1)):
        raise ValueError("it must give each rank once")
    return dict(zip(levels, value, strict=True))


def _single(question: Question, value: object) -> Single:
    if question.type == "text" and isinstance(value, str):
        value = value.replace("\0", "").strip() or None
    if value is None:
        if question.required:
            raise ValueError("it is required")
        return None
    if isinstance(value, str):
        if value in question.options or (question.type == "text" and len(value) <= MAX_TEXT):
            return value
    elif isinstance(value, float) and _is_on_scale(question, value):
        return value
    raise ValueError("it is not among the possible answers")


def _is_on_scale(question: Question, value: float) -> bool:
    if question.type == "yes_no":
        return value in (0, 1)
    if question.type == "likert":
        return value in range(1, question.points + 1)
    if question.type not in ("slider", "number") or not question.min <= value <= question.max:
        return False
    steps = (value - question.min) / question.step
    return math.isclose(steps, round(steps), abs_tol=1e-6)
