"""How often each answer was given."""

from collections.abc import Mapping

import numpy as np

from jostle._apps.study.analysis import apa
from jostle._apps.study.analysis.default_tests import task_of
from jostle._apps.study.analysis.plots import (
    Figure,
    Samples,
    box_plot,
    means_plot,
    ramp,
    stack_plot,
)
from jostle._apps.study.analysis.sections import Block, Part, Result, Section
from jostle._apps.study.analysis.tables import Table
from jostle._apps.study.design.questions import Question
from jostle._io.charts import colour


def shares_section(part: Part) -> Section:
    """One question, by each factor in turn. It describes, and tests nothing."""
    (name,) = part.test.questions
    kind = part.design.questions[name].type
    figures: list[Block] = []
    tables, values = [], dict[str, object]()
    if kind in ("slider", "number"):
        scores = part.answers.scores({})
        samples = Samples("", [name], part.y, {"": [scores]})
        values = {"mean": float(scores.mean())}
        figures = [Result(name, f"M = {apa.number(scores.mean())}"), box_plot(name, samples)]
    elif kind == "side_by_side":
        compared = str(task_of(part.design, name).compare)
        for other in [factor for factor in part.test.factors if factor != compared] or [""]:
            figure, table, values[other or "all"] = _preferences(part, compared, other)
            figures.append(figure)
            tables.append(table)
    else:
        for factor in part.test.factors or ("",):
            figure, table, values[factor or "all"] = distribution(part, name, factor)
            figures.append(figure)
            tables.append(table)
    return Section(part.title, [*part.preamble(), *figures, *tables], {"counts": values})


def distribution(
    part: Part, name: str, factor: str
) -> tuple[Figure, Table, Mapping[str, Mapping[str, int]]]:
    """The count of each answer at each level of a factor, or with none, of them all."""
    question, answers = part.design.questions[name], part.answers
    answers = answers[~np.isnan(answers.values)]
    parts, fills, first = _parts(question, int(answers.values.max(initial=2)))
    counts = {
        at.get(factor, "all"): np.bincount(rows.values.astype(int) - first, minlength=len(parts))
        for at, rows in answers.split([factor] if factor else [])
    }
    rows = [
        (level, str(row.sum()), *(apa.percent(count / row.sum(), 1) for count in row))
        for level, row in counts.items()
    ]
    by = f" by {factor}" * bool(factor)
    caption = f"Answers{by} to “{question.prompt.strip()}”"
    return (
        stack_plot(
            caption, name, parts, {k: row.astype(float) for k, row in counts.items()}, fills
        ),
        Table(f"Answers to {name}{by}", (factor, "Answers", *parts), rows),
        {level: dict(zip(parts, row.tolist(), strict=True)) for level, row in counts.items()},
    )


def _parts(question: Question, most: int) -> tuple[list[str], list[str], int]:
    """The possible answers, their colours, and the value of the first."""
    if question.type == "choice":
        return list(question.options), list(map(colour, range(len(question.options)))), 0
    if question.type == "ranking":
        return [f"Rank {rank}" for rank in range(1, most + 1)], ramp(most)[::-1], 1
    if question.type == "yes_no":
        return list(question.labels or ("yes", "no"))[::-1], ramp(2), 0
    labels = list(question.labels) or ["", ""]
    if len(labels) < question.points:
        labels[1:1] = [""] * (question.points - 2)
    return [f"{i} {label}".strip() for i, label in enumerate(labels, 1)], ramp(len(labels)), 1


def _preferences(
    part: Part, compared: str, other: str
) -> tuple[Figure, Table, Mapping[str, Mapping[str, int]]]:
    """How often each video was chosen, at each level of another factor or with none, in all."""
    shown = part.answers.factors[compared].compact().levels
    split = {
        at.get(other, "all"): rows for at, rows in part.answers.split([other] if other else [])
    }
    series = {each: [rows.scores({compared: each}) for rows in split.values()] for each in shown}
    counts = {
        level: {each: int(np.nansum(rows.values[rows.match({compared: [each]})])) for each in shown}
        for level, rows in split.items()
    }
    caption = f"Times that each {compared} was chosen" + f", by {other}" * bool(other)
    table = Table(caption, (other, *shown), [(k, *map(str, v.values())) for k, v in counts.items()])
    samples = Samples(part.label(other), list(split), part.y, series, compared)
    return means_plot(f"Share of choices{f' by {other}' * bool(other)}", samples), table, counts
