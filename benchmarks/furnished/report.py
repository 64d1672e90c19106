"""Pool the furniture suite's runs, judge them, and lay them out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchmarks.furnished.cases import REQUIRED, REQUIRED_OF_EACH_BODY
from benchmarks.furnished.runs import Run
from benchmarks.quality.cases import Limits
from benchmarks.quality.report import limit_text, line, number_text, within
from jostle._judge.measures.figures import Tally, pooled

_COLUMNS = {
    "set_kept": ("set kept", "%", 100, 1),
    "seat": ("seat", "%", 100, 1),
    "foot": ("feet", "%", 100, 1),
    "hand": ("hands", "%", 100, 1),
    "in_set": ("in set", "%", 100, 1),
    "source_in_set": ("source", "in set %", 100, 1),
    "slide_cm_s": ("slide", "cm/s", 1, 3),
    "strict_slide_cm_s": ("strictly", "cm/s", 1, 3),
    "jerk": ("jerk", "x", 1, 2),
    "buried": ("buried", "%", 100, 1),
    "touches_kept": ("own kept", "%", 100, 1),
    "penetrating": ("inside", "%", 100, 1),
    "bone_error_deg": ("bones", "deg", 1, 1),
}


@dataclass(frozen=True)
class Row:
    label: str
    measures: dict[str, float | None]
    limits: Limits

    @property
    def failed(self) -> list[str]:
        """A measure with no samples is not judged."""
        judged = {n: limit for n, limit in self.limits.items() if self.measures[n] is not None}
        return [name for name, limit in judged.items() if not within(self.measures[name], *limit)]


def rows_of(runs: Sequence[Run], *, judged: bool, detail: bool) -> list[Row]:
    """Each body, each take, and last all of them."""

    def row(label: str, own: Sequence[Run], limits: Limits) -> Row:
        means = pooled(run.figures for run in own).means()
        means |= {n: sum((run.further[n] for run in own), Tally()).mean for n in own[0].further}
        return Row(label, {name: means[name] for name in _COLUMNS}, limits if judged else {})

    rows = []
    for body in dict.fromkeys(run.body for run in runs):
        own = [run for run in runs if run.body == body]
        rows.append(row(body, own, REQUIRED_OF_EACH_BODY))
        rows += [row(f"  {run.take}", [run], {}) for run in own if detail]
    for take in dict.fromkeys(run.take for run in runs):
        rows.append(row(f"all, {take}", [run for run in runs if run.take == take], {}))
    return [*rows, row("all", runs, REQUIRED)]


def table(rows: Sequence[Row]) -> Iterator[str]:
    """Lines of text. A star marks a figure that fails."""
    for heading in range(2):
        yield line("", "", [str(column[heading]) for column in _COLUMNS.values()])
    for row in rows:
        cells = (
            number_text(column, row.measures[name]) + "*" * (name in row.failed)
            for name, column in _COLUMNS.items()
        )
        yield line(row.label, "", list(cells))
    for label, row in (("required", rows[-1]), ("of each body", rows[0])):
        if row.limits:
            yield line(label, "", [limit_text(c, row.limits.get(n)) for n, c in _COLUMNS.items()])
    failures = sum(len(row.failed) for row in rows)
    yield f"{failures} requirements are not met." if rows[-1].limits else "Reported only."
