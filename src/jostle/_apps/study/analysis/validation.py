"""The mistakes in `analysis` and `observers` that only show against the rest of the design.

A level that is not there only gets a warning: it matches nothing, and people do trim templates.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

from jostle._apps.study.analysis.answers import no_answers, scale_of
from jostle._apps.study.analysis.default_tests import SUITS, completed
from jostle._apps.study.analysis.spec import Planned, Tendency
from jostle._apps.study.design.model import Design
from jostle._apps.study.store.tidy import COLUMNS
from jostle._core.errors import warn
from jostle._io.authored_yaml import Lines, Place, nearest


@dataclass(frozen=True)
class _Names:
    design: Design
    lines: Lines
    edited: Design | None = None

    @cached_property
    def levels(self) -> dict[str, tuple[str, ...]]:
        return {name: each.levels for name, each in no_answers(self.design).factors.items()}

    def known(self, place: Place, kind: str, names: Sequence[str], known: Collection[str]) -> None:
        for index, name in enumerate(names):
            if name not in known:
                raise self.lines.error(
                    place, f"there is no {kind} {name!r:.60}", nearest(name, known)
                )
            if name in names[:index]:
                raise self.lines.error(place, f"{name} is named twice", "remove one")

    def factors(self, place: Place, names: Sequence[str]) -> None:
        self.known(place, "factor", names, self.levels)

    def questions(self, place: Place, names: Sequence[str]) -> None:
        asked = [question.name for task in self.design.tasks for question in task.questions]
        self.known(place, "question in a task called", names, asked)

    def where(self, place: Place, where: Mapping[str, Sequence[str]]) -> None:
        self.factors(place, list(where))
        for name, levels in where.items():
            for level in (level for level in levels if level not in self.levels[name]):
                remedy = nearest(level, self.levels[name])
                edited = self.edited.factors.get(name) if self.edited else None
                if edited and level in edited.levels:  # renamed, so what it stood for would be lost
                    cause = f"nobody was shown a level {level!r:.60}"
                    raise self.lines.error((*place, name), cause, remedy)
                error = self.lines.error((*place, name), f"it has no level {level!r:.60}", remedy)
                # A level may have been dropped from the study. A misspelt one would pool groups.
                unnamed = [each for each in self.levels[name] if each not in levels]
                if not re.search(r"\d", level) and get_close_matches(level, unnamed, cutoff=0.75):
                    raise error
                warn(str(error))


def check_analysis(design: Design, lines: Lines, edited: Design | None = None) -> None:
    """`edited` is the file's own design, where `design` is the one that was served."""
    names, so_far = _Names(design, lines, edited), list(design.factors)
    for name, derived in design.analysis.derived.items():
        place: Place = ("analysis", "derived", name)
        if name in so_far:
            raise lines.error(place, "a factor has that name already", "give it another")
        if name in COLUMNS:
            cause = "the exported table has a column of that name"
            raise lines.error(place, cause, "give it another")
        names.known((*place, "of"), "factor", derived.of, so_far)
        if not 1 <= len(derived.of) <= (1 if derived.take == "groups" else 2):
            remedy = "give one factor, or two for the size or sign of their difference"
            raise lines.error((*place, "of"), f"it names {len(derived.of)}", remedy)
        for group, levels in derived.groups.items():
            names.where((*place, "groups", group), {derived.of[0]: levels})
        so_far.append(name)
    for index, test in enumerate(design.analysis.tests):
        _check_test(names, ("analysis", "tests", index), test)
    for index, table in enumerate(design.analysis.model):
        place = ("analysis", "model", index)
        names.questions((*place, "question"), [table.question] if table.question else [])
        names.factors((*place, "along"), [table.along])
        for key in ("where", "without_contact", "gain"):
            names.where((*place, key), getattr(table, key))


def check_observers(design: Design, lines: Lines) -> None:
    names = _Names(design, lines)
    for index, tendency in enumerate(design.observers.answers):
        _check_tendency(names, ("observers", "answers", index), tendency)


def _check_test(names: _Names, place: Place, test: Planned) -> None:
    design, error = names.design, names.lines.error
    names.questions((*place, "questions"), test.questions)
    names.factors(place, (*test.factors, *test.each, *filter(None, [test.lowest_of])))
    names.where((*place, "where"), test.where)
    test = completed(design, test)
    asked = [design.questions[name] for name in test.questions]
    if not asked or any(question.type not in SUITS[test.kind] for question in asked):
        remedy = f"name one that is {' or '.join(SUITS[test.kind])}"
        raise error((*place, "questions"), f"{test.kind} does not suit the question", remedy)
    if len({(question.type, scale_of(question)) for question in asked}) > 1:
        raise error((*place, "questions"), "their scales differ", "give each its own test")
    if test.kind in ("shares", "psychometric") and len(asked) > 1:
        raise error((*place, "questions"), f"{test.kind} takes one", "give each its own test")
    if test.kind in ("ranks", "t") and len(test.factors) != 1:
        remedy = "name one, and put any others in `each`"
        raise error((*place, "factors"), f"{test.kind} compares the levels of one factor", remedy)
    if test.kind != "shares" and not test.factors:
        raise error((*place, "factors"), "no factor varies", "name one, or use `kind: shares`")
    if test.higher is not None:
        names.where((*place, "higher"), {test.factors[0]: [test.higher]} if test.factors else {})
    if test.precision is not None and test.kind != "psychometric":
        raise error((*place, "precision"), "it applies to a threshold", "use `expect` here")
    for effect in test.expect:
        if test.kind in ("shares", "psychometric"):
            raise error((*place, "expect"), f"{test.kind} tests no effect", "leave it out")
        if ">" in effect and test.kind == "ranks":
            names.where((*place, "expect"), {test.factors[0]: effect_parts(effect)})
        else:
            names.known((*place, "expect"), "tested factor", effect_parts(effect), test.factors)


def effect_parts(effect: str) -> list[str]:
    """The factors of `A:B`, or the levels of `a > b`."""
    return [part.strip() for part in (effect.split(">", 1) if ">" in effect else effect.split(":"))]


def _check_tendency(names: _Names, place: Place, tendency: Tendency) -> None:
    design, error = names.design, names.lines.error
    names.questions((*place, "questions"), tendency.questions)
    others = {name for each in design.observers.answers for name in each.questions}
    asked = [design.questions[name] for name in tendency.questions] or [
        question
        for task in design.tasks
        for question in task.questions
        if question.name not in others and question.type not in ("choice", "text")
    ]
    if tendency.curve is not None:
        names.factors((*place, "curve", "along"), [tendency.curve.along])
        if not tendency.curve.width:
            raise error((*place, "curve", "width"), "it is zero", "give the curve some width")
    for question in asked if tendency.mean is not None else ():
        low, high = scale_of(question)
        if not low < (tendency.mean or 0.0) < high:
            remedy = f"give a number between {low:g} and {high:g}"
            raise error((*place, "mean"), f"it is off the scale of {question.name}", remedy)
    for index, shift in enumerate(tendency.shifts):
        names.where((*place, "shifts", index, "when"), shift.when)
        for question in asked:
            at = (*place, "shifts", index, "option")
            if bool(shift.option) != bool(question.options):
                remedy = "name an option for a choice, and for nothing else"
                raise error(at, f"{question.name} is {question.type}", remedy)
            names.known(at, "option", [shift.option] if shift.option else [], question.options)
