"""What one participant sees, and in which order: a pure function of the design and their number.

Orders come from a hash and not from a random generator, whose stream may change with its library:
someone who resumes after an upgrade gets the plan that they began.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeVar

from jostle._apps.study.design.conditions import (
    Stimulus,
    Video,
    cells,
    completed,
    crossed,
    groups,
    stimuli_of,
    videos_of,
)
from jostle._apps.study.design.model import Design, Task
from jostle._apps.study.design.questions import Levels, Question
from jostle._core.names import counted

Item = TypeVar("Item")


@dataclass(frozen=True)
class Trial:
    kind: Literal["practice", "main", "attention"]
    """Only `main` is analysed. An attention trial has one question, which is a `Check`."""
    task: Task
    levels: Levels
    """Of every factor but the one that the task compares, between factors too."""
    videos: tuple[Video, ...]
    """Left to right. An attention check may have none."""
    questions: tuple[Question, ...]
    """An example, which is only watched, has none."""
    block: int = 0
    """From 1 in each task; 0 in practice."""
    repetition: int = 1
    text: str | None = None
    """What to say above a practice trial."""


@dataclass(frozen=True)
class Plan:
    participant: int
    group: Levels
    trials: tuple[Trial, ...]


def plan_for(design: Design, participant: int) -> Plan:
    """Number participants from 0 as they arrive.

    Each run of as many participants as there are groups fills every group once. In a group, the
    order of blocks and the places of compared videos go round balanced Latin squares.
    """
    every = groups(design)
    turn, place = divmod(participant, len(every))
    group = _shuffled(every, design.seed, "groups", turn)[place]
    trials = [
        trial for task in design.tasks for trial in _trials(design, task, group, participant, turn)
    ]
    return Plan(participant, group, tuple(_with_checks(design, trials, group, participant)))


class Counts(NamedTuple):
    stimuli: int
    groups: int
    trials: int
    """For each participant, without practice and attention checks."""

    def __str__(self) -> str:
        each = f" in each of {self.groups} groups" * (self.groups > 1)
        trials = counted(self.trials, "trial")
        return f"{self.stimuli} stimuli, and {trials} for each participant{each}"


def counts_of(design: Design) -> Counts:
    trials = sum(len(cells(design, task)) * task.repetitions for task in design.tasks)
    return Counts(len(stimuli_of(design)), len(groups(design)), trials)


def latin_row(items: Sequence[Item], row: int) -> list[Item]:
    """A row of a Williams square: over `latin_rows` rows, each item is as often in each place,
    and as often straight after each other item.
    """
    count = len(items)
    first = [(step + 1) // 2 if step % 2 else -(step // 2) for step in range(count)]
    order = [items[(start + row) % count] for start in first]
    return order[::-1] if row % latin_rows(count) >= count else order


def latin_rows(count: int) -> int:
    return count if count % 2 == 0 or count == 1 else 2 * count


def _trials(
    design: Design, task: Task, group: Levels, participant: int, turn: int
) -> Iterator[Trial]:
    """`turn` is the participant's number within their group."""
    seed = (design.seed, participant, task.name)
    questions = task.questions
    if task.shuffle_questions:
        questions = tuple(_shuffled(questions, *seed, "questions"))

    def levels_in(cell: Levels) -> Levels:
        levels = completed(design, group | cell)
        return {name: level for name, level in levels.items() if name != task.compare}

    for number, each in enumerate(task.practice):
        videos = _placed(videos_of(design, task, group | each.show, each), turn + number)
        asked = questions if each.ask else ()
        yield Trial("practice", task, levels_in(each.show), videos, asked, text=each.text)

    every = cells(design, task)
    # Seeded, so that a side does not go with a level of some other factor.
    rows = _shuffled(range(len(every)), design.seed, task.name, "sides")
    for block, fixed in enumerate(_blocks(design, task, turn), 1):
        members = [index for index, cell in enumerate(every) if fixed.items() <= cell.items()]
        seen = dict.fromkeys(members, 0)
        if len(every) == len(members) and task.repetitions == 1 and len(every) <= _FEW:
            order = latin_row(members, turn)
        else:
            order = _shuffled(members * task.repetitions, *seed, block)
        for index in order:
            cell = every[index]
            row = turn + rows[index] + seen[index]
            seen[index] += 1
            videos = _placed(videos_of(design, task, group | cell), row)
            yield Trial("main", task, levels_in(cell), videos, questions, block, seen[index])


_FEW = 6
"""So few trials, seen once each, are ordered by a Latin square: chance would not balance them."""


def _blocks(design: Design, task: Task, turn: int) -> list[Levels]:
    """Nested, the first factor outermost. A factor's order moves on when those before have gone
    round, so that every combination of orders comes up.
    """
    blocks: list[Levels] = [{}]
    for name in task.blocks:
        levels = crossed(design, [name], task)
        blocks = [outer | inner for outer in blocks for inner in latin_row(levels, turn)]
        turn //= latin_rows(len(levels))
    return blocks


def _placed(videos: list[Video], row: int) -> tuple[Video, ...]:
    fixed = [video for video in videos if video.label is not None]
    return (*fixed, *latin_row(videos[len(fixed) :], row))


def _with_checks(
    design: Design, trials: list[Trial], group: Levels, participant: int
) -> Iterator[Trial]:
    """Each check follows a trial drawn from its own equal share of the session."""
    checks = _shuffled(design.attention, design.seed, participant, "checks")
    counted = [index for index, trial in enumerate(trials) if trial.kind == "main"]
    after = []
    for number in range(len(checks)):
        start, end = (len(counted) * edge // len(checks) for edge in (number, number + 1))
        share = counted[start : max(end, start + 1)]
        after.append(_shuffled(share, design.seed, participant, "check", number)[0])
    for index, trial in enumerate(trials):
        yield trial
        for check in (check for check, at in zip(checks, after, strict=True) if at == index):
            levels = group if check.show is None else completed(design, group | check.show)
            videos = () if check.show is None else (Video(Stimulus(levels)),)
            yield replace(
                trial,
                kind="attention",
                levels=levels,
                videos=videos,
                questions=(check,),
                repetition=1,
            )


def _shuffled(items: Sequence[Item], *seed: object) -> list[Item]:
    def draw(index: int) -> bytes:
        return hashlib.sha256("/".join(map(str, (*seed, index))).encode()).digest()

    return [items[index] for index in sorted(range(len(items)), key=draw)]
