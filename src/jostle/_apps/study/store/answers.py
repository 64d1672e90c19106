"""From what was answered in a planned trial to the rows that are stored."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from jostle._apps.study.design.conditions import Video
from jostle._apps.study.design.plan import Trial
from jostle._apps.study.design.questions import COMPARISONS, RATINGS, Check, Question
from jostle._apps.study.store.records import Answer, Phase

Single: TypeAlias = float | str | None
Value: TypeAlias = Single | Mapping[str, Single]
"""As `Question` describes. Ranks, and ratings of compared videos, are keyed by the level."""


def compared(trial: Trial | None) -> list[Video]:
    """The videos side by side, from left to right, without the reference."""
    return [video for video in (trial.videos if trial else ()) if video.level is not None]


def is_per_video(question: Question, trial: Trial | None) -> bool:
    return question.type in (*RATINGS, *COMPARISONS) and bool(compared(trial))


def trial_answers(trial: Trial, values: Mapping[str, Value], number: int) -> list[Answer]:
    """One row a question, or one for each compared video. `number` counts the plan's from 1."""
    return [
        replace(
            answer,
            task=trial.task.name,
            block=trial.block,
            trial=number,
            repetition=trial.repetition,
        )
        for question in trial.questions
        for answer in _rows(question, values.get(question.name), trial)
    ]


def form_answers(
    questions: Sequence[Question], values: Mapping[str, Value], phase: Phase
) -> list[Answer]:
    """For the questions before and after the trials."""
    return [_row(question, values.get(question.name), phase) for question in questions]


def _rows(question: Question, value: Value, trial: Trial) -> Iterator[Answer]:
    if not is_per_video(question, trial):
        yield replace(_row(question, value, trial.kind), factors=trial.levels)
        return
    for place, video in enumerate(compared(trial), 1):
        assert video.level is not None
        if isinstance(value, Mapping):
            own = value.get(video.level)
        else:
            own = None if value is None else float(value == video.level)
        row = _row(question, own, trial.kind)
        yield replace(row, factors=video.stimulus.levels, item=video.level, place=place)


def _row(question: Question, value: Value, phase: Phase) -> Answer:
    assert not isinstance(value, Mapping)
    correct = value == question.expected if isinstance(question, Check) else None
    if value is None or isinstance(value, str):
        words, number = value or "", None
    elif question.type in ("yes_no", "side_by_side"):
        words, number = "yes" if value else "no", float(value)
    else:
        words, number = f"{value:.15g}", float(value)
    return Answer(question.name, question.type, words, number, phase, correct=correct)
