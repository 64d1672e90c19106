"""The mistakes in a design that only show between its keys. Each error names its line."""

import math
import re
from collections.abc import Iterable, Iterator

from jostle._apps.study.design.conditions import stimuli_of
from jostle._apps.study.design.model import Design, Task
from jostle._apps.study.design.questions import COMPARISONS, NAME, Check, Question
from jostle._apps.study.design.settings import MENTION, recipe_of, written
from jostle._apps.study.design.words import check_words
from jostle._apps.study.store.tidy import COLUMNS
from jostle._io.authored_yaml import Lines, Place, nearest

_MOST_CONDITIONS = 5000
_MOST_TRIALS = 5000
_MOST_COMPARED = 6
_KEYS_OF = {
    "yes_no": {"labels"},
    "likert": {"labels", "points"},
    "slider": {"labels", "min", "max", "step"},
    "number": {"min", "max", "step"},
    "choice": {"options"},
}
_SCALE_KEYS = set().union(*_KEYS_OF.values())


def check_design(design: Design, lines: Lines) -> None:
    check_words(design.words, lines)
    _check_factors(design, lines)
    _check_once(lines, ((("tasks", i, "name"), task.name) for i, task in enumerate(design.tasks)))
    for index, task in enumerate(design.tasks):
        _check_task(design, lines, ("tasks", index), task)
    asked = list(_questions(design))
    _check_once(lines, (((*place, "name"), question.name) for place, question, _ in asked))
    for place, question, holder in asked:
        _check_question(lines, place, question, holder)
        if isinstance(question, Check):
            _check_answer(lines, place, question)
            _check_shown(design, lines, (*place, "show"), question.show or {})
    for place, settings in written(design):
        for key, text in settings.items():
            for braced, bare in MENTION.findall(text):
                if (braced or bare) not in design.factors:
                    remedy = nearest(braced or bare, design.factors)
                    remedy += "; write ${name} where letters or _ follow" * ("_" in bare)
                    cause = f"there is no factor {braced or bare!r:.60}"
                    raise lines.error((*place, key), cause, remedy)
    for stimulus in stimuli_of(design).values():
        recipe_of(design, lines, stimulus)


def _check_factors(design: Design, lines: Lines) -> None:
    for name, factor in design.factors.items():
        if not re.fullmatch(NAME, name):
            remedy = "give a name of letters, digits and _, such as offset_ms"
            raise lines.error(("factors", name), "this will not do as a name", remedy)
        if name in COLUMNS:
            cause = "the exported table has a column of that name"
            raise lines.error(("factors", name), cause, "give the factor another")
        if not all(level.strip() and level.isprintable() for level in factor.levels):
            raise lines.error(("factors", name, "levels"), "a level has no name", "give each one")
    count = math.prod(len(factor.levels) for factor in design.factors.values())
    if count > _MOST_CONDITIONS:
        cause = f"they make {count:,} conditions"
        raise lines.error(("factors",), cause, f"keep to {_MOST_CONDITIONS:,} or fewer")


def _check_task(design: Design, lines: Lines, place: Place, task: Task) -> None:
    for name, levels in task.only.items():
        for level in levels:
            _check_shown(design, lines, (*place, "only"), {name: level})
        if not levels:
            raise lines.error((*place, "only", name), "it keeps no level", "give one or more")
        _check_once(lines, (((*place, "only", name), level) for level in levels))
    counts = {name: len(task.only.get(name, design.factors[name].levels)) for name in design.within}
    if task.compare is not None:
        _check_within(design, lines, (*place, "compare"), task.compare)
        if not 2 <= (count := counts.pop(task.compare)) <= _MOST_COMPARED:
            remedy = f"compare 2 to {_MOST_COMPARED} levels, chosen with `only` if need be"
            raise lines.error((*place, "compare"), f"it would show {count} at once", remedy)
    blocks = [((*place, "blocks", index), name) for index, name in enumerate(task.blocks)]
    _check_once(lines, blocks)
    for at, name in blocks:
        _check_within(design, lines, at, name)
        if name == task.compare:
            raise lines.error(at, f"{name} is compared in every trial", "leave it out of blocks")
    for index, practice in enumerate(task.practice):
        _check_shown(design, lines, (*place, "practice", index, "show"), practice.show)
    if (trials := math.prod(counts.values()) * task.repetitions) > _MOST_TRIALS:
        remedy = f"keep to {_MOST_TRIALS:,} or fewer"
        raise lines.error((*place, "repetitions"), f"they make {trials:,} trials", remedy)


def _check_within(design: Design, lines: Lines, place: Place, name: str) -> None:
    if name not in design.factors:
        raise lines.error(place, f"there is no factor {name!r:.60}", nearest(name, design.factors))
    if design.factors[name].between:
        cause = f"{name} is between participants, so each sees one level of it"
        raise lines.error(place, cause, "name a within factor here")


def _check_shown(design: Design, lines: Lines, place: Place, levels: dict[str, str]) -> None:
    for name, level in levels.items():
        _check_within(design, lines, (*place, name), name)
        if level not in (known := design.factors[name].levels):
            cause = f"it has no level {level!r:.60}"
            raise lines.error((*place, name), cause, nearest(level, known))


def _check_once(lines: Lines, names: Iterable[tuple[Place, str]]) -> None:
    first: dict[str, Place] = {}
    for place, name in names:
        if name in first:
            cause = f"{name!r:.60} is already on line {lines.line(first[name])}"
            raise lines.error(place, cause, "change or remove one")
        first[name] = place


def _questions(design: Design) -> Iterator[tuple[Place, Question, Task | None]]:
    for index, task in enumerate(design.tasks):
        for number, question in enumerate(task.questions):
            yield ("tasks", index, "questions", number), question, task
    for section in ("demographics", "attention", "closing"):
        for number, question in enumerate(getattr(design, section)):
            yield (section, number), question, None


def _check_question(lines: Lines, place: Place, question: Question, task: Task | None) -> None:
    kind = question.type
    for key in sorted(question.model_fields_set & _SCALE_KEYS - _KEYS_OF.get(kind, set())):
        raise lines.error((*place, key), f"it does not apply to a {kind} question", "leave it out")
    if kind in COMPARISONS and (task is None or task.compare is None):
        remedy = "put it in a task with `compare:` and the factor whose levels are shown together"
        raise lines.error((*place, "type"), f"{kind} needs several videos", remedy)
    if len(question.labels) not in (0, 2, question.points if kind == "likert" else 2):
        remedy = "give two: for yes, then for no" if kind == "yes_no" else "give the two ends"
        remedy += f", or one for each of the {question.points} points" * (kind == "likert")
        raise lines.error((*place, "labels"), f"there are {len(question.labels)}", remedy)
    if kind == "choice" and len(question.options) < 2:
        raise lines.error((*place, "options"), "there is nothing to choose", "give two or more")
    _check_once(lines, (((*place, "options", i), each) for i, each in enumerate(question.options)))
    if question.min + question.step > question.max:
        cause = f"{question.min:g} to {question.max:g} holds no step of {question.step:g}"
        raise lines.error((*place, "max"), cause, "raise max, or lower min or step")


def _check_answer(lines: Lines, place: Place, check: Check) -> None:
    cause = f"{check.correct!r:.60} is not a possible answer"
    if check.type == "text":
        raise lines.error((*place, "type"), "text has no one right answer", "use choice")
    if check.type in ("yes_no", "choice"):
        if check.correct not in (answers := check.options or ("yes", "no")):
            raise lines.error((*place, "correct"), cause, nearest(check.correct, answers))
        return
    low, high, step = (
        (1, check.points, 1) if check.type == "likert" else (check.min, check.max, check.step)
    )
    try:
        value = float(check.correct)
    except ValueError:
        value = math.nan
    if not (low <= value <= high and abs(math.remainder(value - low, step)) < 1e-9):
        remedy = f"give a number from {low:g} to {high:g}, in steps of {step:g}"
        raise lines.error((*place, "correct"), cause, remedy)
