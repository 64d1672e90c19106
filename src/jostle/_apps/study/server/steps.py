"""A participant's session as numbered steps, each stored whole before the next is shown.

Instructions and rests are not steps of their own, so adding some later renumbers nothing.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from jostle._apps.study.design.model import Design
from jostle._apps.study.design.plan import Trial, plan_for
from jostle._apps.study.design.questions import Levels, Question
from jostle._apps.study.store.records import Phase

_LONGEST_RUN = 60
"""Trials without a rest. A longer block is cut into equal runs."""


@dataclass(frozen=True)
class Page:
    """Something to read before a step. The browser has the words for each kind."""

    kind: str
    text: str | None = None


@dataclass(frozen=True)
class Step:
    phase: Phase
    questions: tuple[Question, ...]
    trial: Trial | None = None
    number: int = 0
    """The trial's, from 1."""
    before: tuple[Page, ...] = ()


@dataclass(frozen=True)
class Session:
    group: Levels
    steps: tuple[Step, ...]


def session_for(design: Design, slot: int) -> Session:
    plan = plan_for(design, slot)
    rests = set(_rests(plan.trials))
    steps = [Step("demographics", design.demographics)] if design.demographics else []
    for index, trial in enumerate(plan.trials):
        last = plan.trials[index - 1] if index else None
        before = []
        if last is None and design.instructions:
            before.append(Page("instructions", design.instructions))
        is_new_task = last is None or last.task.name != trial.task.name
        if is_new_task and trial.task.instructions:
            before.append(Page("instructions", trial.task.instructions))
        elif is_new_task and not before:
            before.append(Page("ready" if last is None else "part"))
        elif last is not None and last.kind == "practice" and trial.kind != "practice":
            before.append(Page("practised"))
        elif index in rests and not is_new_task:
            before.append(Page("rest"))
        steps.append(Step(trial.kind, trial.questions, trial, index + 1, tuple(before)))
    if design.closing:
        steps.append(Step("closing", design.closing))
    return Session(plan.group, tuple(steps))


def _rests(trials: tuple[Trial, ...]) -> Iterator[int]:
    """The trials that begin a block, or a run within one."""
    blocks: dict[tuple[str, int], list[int]] = {}
    for index, trial in enumerate(trials):
        if trial.kind == "main":
            blocks.setdefault((trial.task.name, trial.block), []).append(index)
    for members in blocks.values():
        runs = -(-len(members) // _LONGEST_RUN)
        yield from (members[len(members) * run // runs] for run in range(runs))
