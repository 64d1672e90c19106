"""The answers that count, as columns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from jostle._apps.study.analysis.spec import Derived
from jostle._apps.study.design.model import Design
from jostle._apps.study.design.questions import Question
from jostle._apps.study.stats.cells import (
    Cells,
    Factor,
    Floats,
    Ints,
    Mask,
    cells_of,
    factor_of,
    number_in,
)


@dataclass(frozen=True)
class Answers:
    """A row for each question on each screen, and for each video where videos are compared."""

    people: Factor
    screens: Ints
    """Rows of one person with the same number were answered together."""
    questions: Factor
    factors: Mapping[str, Factor]
    """The design's, and those derived from them."""
    between: frozenset[str]
    values: Floats
    """1 for yes or for the video picked, a rating, a rank, or an option's index. NaN if skipped."""

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Mask | Ints) -> "Answers":
        return replace(
            self,
            people=self.people[rows],
            screens=self.screens[rows],
            questions=self.questions[rows],
            factors={name: factor[rows] for name, factor in self.factors.items()},
            values=self.values[rows],
        )

    def match(self, where: Mapping[str, Sequence[str]]) -> Mask:
        rows = np.ones(len(self), dtype=bool)
        for name, levels in where.items():
            rows &= self.factors[name].among(levels)
        return rows

    def to(self, questions: Sequence[str], where: Mapping[str, Sequence[str]] = {}) -> "Answers":
        return self[self.questions.among(questions) & self.match(where)]

    def split(self, names: Sequence[str]) -> Iterator[tuple[dict[str, str], "Answers"]]:
        """Each combination of these factors' levels that has answers."""
        for levels in product(*(self.factors[name].levels for name in names)):
            at = dict(zip(names, levels, strict=True))
            rows = self.match({name: [level] for name, level in at.items()})
            if rows.any():
                yield at, self[rows] if at else self

    def scores(self, at: Mapping[str, str]) -> Floats:
        """The mean of each person who answered at these levels."""
        rows = self.match({name: [level] for name, level in at.items()}) & ~np.isnan(self.values)
        counts = np.bincount(self.people.codes[rows])
        sums = np.bincount(self.people.codes[rows], self.values[rows])
        return np.asarray(sums[counts > 0] / counts[counts > 0])

    def cells(self, names: Sequence[str]) -> Cells:
        """Averaged over everything else, the questions too."""
        placed = np.all([self.factors[name].codes >= 0 for name in names], axis=0)
        rows = self if np.all(placed) else self[placed]
        within = {name: rows.factors[name] for name in names if name not in self.between}
        between = {name: rows.factors[name] for name in names if name in self.between}
        return cells_of(rows.people, rows.values, within, between)


def answers_of(
    design: Design,
    people: Sequence[str],
    screens: Sequence[int],
    questions: Sequence[str],
    levels: Mapping[str, Sequence[str]],
    values: Sequence[float],
) -> Answers:
    """From columns of equal length. `levels` has one for each of the design's factors."""
    between = set(design.between)
    for name, derived in design.analysis.derived.items():
        if between.issuperset(derived.of):
            between.add(name)
    return Answers(
        factor_of(people),
        np.array(screens, dtype=np.intp),
        factor_of(questions, design.questions),
        factors_of(design, levels),
        frozenset(between),
        np.array(values, dtype=float),
    )


def no_answers(design: Design) -> Answers:
    """It still has every factor and its levels."""
    return answers_of(design, [], [], [], dict.fromkeys(design.factors, ()), [])


def scale_of(question: Question) -> tuple[float, float]:
    if question.type == "likert":
        return 1.0, float(question.points)
    return (question.min, question.max) if question.type in ("slider", "number") else (0.0, 1.0)


def numbers_of(levels: Sequence[str]) -> Floats:
    """What levels stand for: their numbers if all are numbers, or else their places from 1."""
    numbers = [number_in(level) for level in levels]
    return np.arange(1.0, len(levels) + 1) if None in numbers else np.array(numbers, dtype=float)


def are_numbers(levels: Sequence[str]) -> bool:
    return all(number_in(level) is not None for level in levels)


def factors_of(design: Design, levels: Mapping[str, Sequence[str]]) -> dict[str, Factor]:
    """The design's and the derived ones, from a column for each of the former."""
    factors = {name: factor_of(levels[name], each.levels) for name, each in design.factors.items()}
    for name, derived in design.analysis.derived.items():
        if derived.of and set(derived.of) <= factors.keys():  # `check_analysis` names the mistake
            factors.setdefault(name, _derive(derived, [factors[each] for each in derived.of]))
    return factors


def _derive(derived: Derived, sources: Sequence[Factor]) -> Factor:
    first, *second = sources
    if derived.take == "groups":
        group_of = {old: new for new, olds in derived.groups.items() for old in olds}
        table = factor_of([group_of.get(level, "") for level in first.levels], derived.groups)
    else:
        numbers = numbers_of(first.levels)
        if second:
            numbers = (numbers[:, None] - numbers_of(second[0].levels)).ravel()
        if derived.take == "size":
            table = factor_of([f"{abs(number):.10g}" for number in numbers])
        else:
            names = [derived.names[int(np.sign(number)) + 1] for number in numbers]
            table = factor_of(names, dict.fromkeys(derived.names)).compact()
    places = first.codes * len(second[0].levels) + second[0].codes if second else first.codes
    known = np.all([source.codes >= 0 for source in sources], axis=0)
    return Factor(table.levels, np.where(known, table.codes[places * known], -1))
