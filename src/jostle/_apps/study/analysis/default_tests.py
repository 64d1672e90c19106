"""Which tests a design gets: those that it lists, and sensible ones for its other questions."""

from collections.abc import Iterator

from jostle._apps.study.analysis.answers import are_numbers
from jostle._apps.study.analysis.spec import Planned
from jostle._apps.study.design.model import Design, Task
from jostle._apps.study.design.questions import Question

SUITS = {
    "anova": ("yes_no", "likert", "slider", "number", "side_by_side", "ranking"),
    "psychometric": ("yes_no", "side_by_side"),
    "ranks": ("likert", "slider", "number", "yes_no", "ranking", "side_by_side"),
    "t": ("slider", "number", "likert", "yes_no", "side_by_side"),
    "shares": ("choice", "likert", "yes_no", "ranking", "side_by_side", "slider", "number"),
}
"""The types of question that each kind of test takes."""
_LEVELS_FOR_A_CURVE = 4


def planned_tests(design: Design) -> list[Planned]:
    """Each with its questions and factors filled in."""
    tests = [completed(design, test) for test in design.analysis.tests]
    covered = {name for test in tests for name in test.questions}
    for task in design.tasks:
        tests += _defaults(design, task, [q for q in task.questions if q.name not in covered])
    return tests


def completed(design: Design, test: Planned) -> Planned:
    """By default, the first question that suits, and every factor that varies in its task."""
    questions = test.questions or first_question(design, SUITS[test.kind])
    if test.factors or not questions:
        return test.model_copy(update={"questions": questions})
    spoken_for = {*test.each, test.lowest_of, *(k for k, v in test.where.items() if len(v) == 1)}
    varying = _varying(design, task_of(design, questions[0]), design.questions[questions[0]])
    factors = tuple(name for name in varying if name not in spoken_for)
    return test.model_copy(update={"questions": questions, "factors": factors})


def first_question(design: Design, types: tuple[str, ...]) -> tuple[str, ...]:
    """Its name, or nothing."""
    return tuple(q.name for task in design.tasks for q in task.questions if q.type in types)[:1]


def task_of(design: Design, question: str) -> Task:
    return next(task for task in design.tasks if any(q.name == question for q in task.questions))


def _levels(design: Design, task: Task, factor: str) -> tuple[str, ...]:
    return task.only.get(factor) or tuple(design.factors[factor].levels)


def _varying(design: Design, task: Task, question: Question) -> tuple[str, ...]:
    """The factor that is compared comes first, unless the question is asked once for all videos."""
    names = [n for n in design.factors if n != task.compare and len(_levels(design, task, n)) > 1]
    of_each = task.compare is not None and question.type not in ("choice", "number", "text")
    return (*[str(task.compare)] * of_each, *names)


def _defaults(design: Design, task: Task, questions: list[Question]) -> Iterator[Planned]:
    scales: dict[int, list[str]] = {}
    for question in questions:
        if question.type == "likert" and len(_varying(design, task, question)) == 1:
            scales.setdefault(question.points, []).append(question.name)
    for question in questions:
        factors, kind = _varying(design, task, question), question.type
        plain = Planned(kind="shares", questions=(question.name,), factors=factors)
        changes: list[dict[str, object]] = [{"kind": "anova"}]
        if kind == "text":
            continue
        if kind == "choice" or not factors:
            changes = [{}]
        elif kind in ("ranking", "side_by_side"):
            changes = [{"kind": "ranks", "factors": factors[:1]}]
            changes += [{}] * (kind == "side_by_side" and len(factors) > 1)
        elif kind == "likert" and len(factors) == 1:
            items = tuple(scales[question.points])
            changes = [{"kind": "ranks", "questions": items}] * (question.name == items[0])
        elif kind == "yes_no":
            changes[:0] = _curves(design, task, factors)
        elif len(factors) == 1 and len(_levels(design, task, factors[0])) == 2:
            changes = [{"kind": "t"}]
        yield from (plain.model_copy(update=change) for change in changes)


def _curves(design: Design, task: Task, factors: tuple[str, ...]) -> list[dict[str, object]]:
    """Along the factor with the most levels that are numbers, if it has enough."""
    counts = {n: len(found) for n in factors if are_numbers(found := _levels(design, task, n))}
    if max(counts.values(), default=0) < _LEVELS_FOR_A_CURVE:
        return []
    along = max(counts, key=lambda name: counts[name])
    return [{"kind": "psychometric", "factors": (along, *(n for n in factors if n != along))}]
