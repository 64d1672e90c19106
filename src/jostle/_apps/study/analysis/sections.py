"""What a report is made of, and how a design's things are named in it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from jostle._apps.study.analysis.answers import Answers, scale_of
from jostle._apps.study.analysis.apa import named
from jostle._apps.study.analysis.plots import Axis, Figure
from jostle._apps.study.analysis.spec import Planned
from jostle._apps.study.analysis.tables import Table
from jostle._apps.study.design.model import Design
from jostle._apps.study.stats.cells import Cells, DesignError
from jostle._core.names import counted

TOO_FEW = "no test, since it takes two or more participants"


@dataclass(frozen=True)
class Result:
    """A line to paste into a paper."""

    name: str
    line: str
    significant: bool = False
    remark: str = ""


@dataclass(frozen=True)
class Quotes:
    """What participants wrote: who, about what, and the words."""

    caption: str
    rows: Sequence[tuple[str, str, str]]


Block: TypeAlias = str | Result | Figure | Table | Quotes
"""Text is a paragraph."""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    values: Mapping[str, object] = field(default_factory=dict)
    """The same, for JSON."""


@dataclass(frozen=True)
class Report:
    title: str
    simulated: bool
    cautions: Sequence[str]
    sections: Sequence[Section]
    values: Mapping[str, object]


@dataclass(frozen=True)
class Part:
    """One run of a planned test: on all of its answers, or at one level of its `each`."""

    design: Design
    test: Planned
    at: Mapping[str, str]
    answers: Answers
    who: str = "participant"
    """What to call those who are counted."""
    suffix: str = ""
    """Names the revisions, where others are analysed apart."""

    @property
    def alpha(self) -> float:
        return self.design.analysis.alpha

    @property
    def subject(self) -> str:
        return " + ".join(self.test.questions) if len(self.test.questions) < 3 else "all items"

    @property
    def title(self) -> str:
        by = f" by {' × '.join(self.test.factors)}" * bool(self.test.factors)
        title = self.test.title or f"{self.subject}{by}"
        return title + f" ({named(self.at)})" * bool(self.at) + self.suffix

    @property
    def y(self) -> Axis:
        question = self.design.questions[self.test.questions[0]]
        if question.type == "yes_no":
            word = question.labels[0] if question.labels else "yes"
            return Axis(f"Answered “{word}”", 0, 1, is_share=True)
        if question.type == "side_by_side":
            return Axis("Chosen", 0, 1, is_share=True)
        low, high = scale_of(question)
        if question.type in ("number", "ranking"):
            values = self.answers.values
            low, high = np.nanmin(values, initial=question.type == "ranking"), np.nanmax(values)
        return Axis(self.subject, float(low), float(max(high, low + 1e-6)))

    def unit(self, factor: str) -> str:
        derived = self.design.analysis.derived.get(factor)
        source = derived.of[0] if derived and derived.take == "size" else factor
        return self.design.factors[source].unit if source in self.design.factors else ""

    def label(self, factor: str) -> str:
        return f"{factor} ({unit})" if (unit := self.unit(factor)) else factor

    def preamble(self) -> list[Block]:
        """What was asked, and which of the answers are used."""
        questions, test = self.design.questions, self.test
        asked = [f"“{questions[name].prompt.strip()}”" for name in test.questions]
        words = asked if len(asked) == 1 else []
        words += [f"Only {name} = {', '.join(levels)}." for name, levels in test.where.items()]
        if test.lowest_of:
            words.append(f"Each cell uses the {test.lowest_of} with the lowest mean, a worst case.")
        return [" ".join(words)] if words else []


def parts_of(design: Design, test: Planned, answers: Answers) -> Iterator[Part]:
    """A t test keeps the levels of its `each` together, as one family.

    A factor with one level left, as in a trimmed template, is dropped.
    """
    chosen = answers.to(test.questions, test.where)
    for at, rows in chosen.split(() if test.kind == "t" else test.each):
        rows = _lowest(rows, test) if test.lowest_of else rows
        varying = tuple(n for n in test.factors if len(rows.factors[n].compact().levels) > 1)
        fixed = 0 if test.kind == "anova" else 1  # the others are defined by their first factor
        factors = tuple(dict.fromkeys((*test.factors[:fixed], *varying))) or test.factors
        yield Part(design, test.model_copy(update={"factors": factors}), at, rows)


def complete_cells(answers: Answers, factors: Sequence[str]) -> tuple[Cells, list[str]]:
    """Only those with an answer in every cell, and a sentence that names the others, if any."""
    cells = answers.cells(factors)
    first: dict[str, str] = {}
    for who, at in cells.missing():
        first.setdefault(who, f"{who} ({at})" if at else who)
    whole = cells.complete()
    if not whole.people:
        example = f", for example {next(iter(first.values()))}" if first else ""
        raise DesignError(f"nobody has an answer in every cell{example}")
    left = f"Left out here for an empty cell: {counted(len(first), 'participant')}, "
    return whole, [left + "; ".join(first.values()) + "."] if first else []


def _lowest(answers: Answers, test: Planned) -> Answers:
    names = (*test.factors, str(test.lowest_of))
    factors = [answers.factors[name] for name in names]
    shape = tuple(len(factor.levels) + 1 for factor in factors)
    cell = np.ravel_multi_index([factor.codes + 1 for factor in factors], shape)
    given, size = ~np.isnan(answers.values), int(np.prod(shape))
    counts = np.bincount(cell[given], minlength=size)
    sums = np.bincount(cell[given], answers.values[given], minlength=size)
    means = np.divide(sums, counts, out=np.full(size, np.inf), where=counts > 0)
    lowest = means.reshape(-1, shape[-1]).argmin(axis=1)
    return answers[lowest[cell // shape[-1]] == cell % shape[-1]]
