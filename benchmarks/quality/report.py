"""Pool the runs, judge them, and lay them out as text or JSON."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from benchmarks.quality.cases import REQUIRED, REQUIRED_OF_EACH_BODY, Limits
from benchmarks.quality.runs import Run
from jostle._judge.measures.figures import Figures, Tally, Worst, pooled, values_of

Column = tuple[str, str, int, int]
"""Heading, unit, the factor to that unit, and decimals."""

_COLUMNS = {
    "touches_kept": ("kept", "%", 100, 1),
    "right_place": ("place", "%", 100, 1),
    "penetrating": ("inside", "%", 100, 1),
    "buried": ("buried", "%", 100, 1),
    "wander_h": ("wander", "% H", 100, 1),
    "repeat_later_h": ("later", "% H", 100, 1),
    "repeat_export_h": ("export", "% H", 100, 1),
    "repeat_cut_h": ("cut", "% H", 100, 1),
    "foot_slide_cm_s": ("slide", "cm/s", 1, 3),
    "floor_h": ("floor", "% H", 100, 2),
    "raised_feet_h": ("raised", "% H", 100, 2),
    "jerk": ("jerk", "x", 1, 2),
    "bone_error_deg": ("bones", "deg", 1, 1),
    "palm_deg": ("palm", "deg", 1, 1),
    "drape_h": ("drape", "% H", 100, 2),
    "off_balance_h": ("balance", "% H", 100, 1),
}


@dataclass(frozen=True)
class Row:
    """Runs pooled. With no body it is a whole group, and with no take all of them."""

    given: str
    group: str
    body: str | None
    take: str | None
    method: str
    figures: Figures
    further: Mapping[str, Tally | Worst]
    limits: Limits

    @property
    def measures(self) -> dict[str, float | None]:
        return dict.fromkeys(_COLUMNS) | self.figures.means() | values_of(self.further)

    @property
    def failed(self) -> list[str]:
        means = self.measures
        return [name for name, limit in self.limits.items() if not within(means[name], *limit)]


def rows_of(runs: Sequence[Run], *, judged: bool, whole: bool) -> list[Row]:
    """Each take, body and group, in the order of the table.

    A figure with no samples fails in a `whole` suite; in a part of one it is not judged.
    """
    rows = []
    for given, group in dict.fromkeys((run.given, run.body.group) for run in runs):
        block = [run for run in runs if (run.given, run.body.group) == (given, group)]
        scopes: list[tuple[str | None, str | None]] = []
        for body in dict.fromkeys(run.body.name for run in block):
            scopes += [(body, None), *((body, take) for take in _takes(block))]
        scopes += [*((None, take) for take in _takes(block)), (None, None)]
        for body, take in scopes:
            for method in dict.fromkeys(run.method for run in block):
                own = [
                    run
                    for run in block
                    if run.method == method and body in (None, run.body.name)
                    if take in (None, run.take)
                ]
                figures = pooled(run.figures for run in own)
                row = Row(given, group, body, take, method, figures, _further(own), {})
                rows.append(replace(row, limits=_limits(row, whole)) if judged else row)
    return rows


def as_json(rows: Sequence[Row]) -> dict[str, Any]:
    """Every row with its means, the sums behind them, and its limits."""
    return {
        "version": 1,
        "passed": not any(row.failed for row in rows),
        "rows": [{**asdict(row), "measures": row.measures, "failed": row.failed} for row in rows],
    }


def table(rows: Sequence[Row], *, detail: bool) -> Iterator[str]:
    """Lines of text. A star marks a figure that fails."""
    block = None
    for row in rows:
        if block != (row.given, row.group):
            block = (row.given, row.group)
            yield ""
            yield f"{row.group.capitalize()} bodies, takes given {row.given}"
            yield line("", "", [*(column[0] for column in _COLUMNS.values()), "touching"])
            yield line("", "", [*(column[1] for column in _COLUMNS.values()), "samples"])
        if row.take is not None and not detail:
            continue
        means = row.measures
        cells = [_number(name, means[name]) + "*" * (name in row.failed) for name in _COLUMNS]
        label = row.body or f"all {row.group}"
        if row.take is not None:
            label = f"  {row.take}" if row.body else f"all, {row.take}"
        yield line(label, row.method, [*cells, str(row.figures.touches_kept.count)])
        if row.body is None and row.limits:
            yield line("required", "", [_limit(name, row.limits) for name in _COLUMNS])
            verdicts = {name: "FAIL" if name in row.failed else "pass" for name in row.limits}
            yield line("", "", [verdicts.get(name, "") for name in _COLUMNS])
    yield ""
    for row in rows:
        for name in row.failed:
            value, unit = _number(name, row.measures[name]), _COLUMNS[name][1]
            scope = f"{row.body or row.group}, {row.given}"
            required = f"required {_limit(name, row.limits)}"
            yield f"FAIL {scope}: {name} is {value} {unit}{_where(name, row, rows)}; {required}"
    checks, failures = sum(len(row.limits) for row in rows), sum(len(row.failed) for row in rows)
    yield f"{checks - failures} of {checks} requirements met." if checks else "Reported only."


def _further(runs: Sequence[Run]) -> dict[str, Tally | Worst]:
    sums: dict[str, Tally | Worst] = {}
    for run in runs:
        sums |= {n: sums[n] + each if n in sums else each for n, each in run.further.items()}
    return sums


def _where(name: str, row: Row, rows: Sequence[Row]) -> str:
    """The run that a worst-of measure comes from."""
    if isinstance((vars(row.figures) | dict(row.further)).get(name), Worst):
        for one in rows:
            is_part = (one.given, one.group, one.method) == (row.given, row.group, row.method)
            if is_part and one.body and one.take and one.measures[name] == row.measures[name]:
                return f" ({one.take} on {one.body})"
    return ""


def _takes(runs: Sequence[Run]) -> list[str]:
    return list(dict.fromkeys(run.take for run in runs))


def _limits(row: Row, whole: bool) -> Limits:
    if row.method != "contact" or row.take is not None:
        return {}
    limits, means = (REQUIRED_OF_EACH_BODY if row.body else REQUIRED)[row.group], row.measures
    return {name: limit for name, limit in limits.items() if whole or means[name] is not None}


def within(value: float | None, least: float | None, most: float | None) -> bool:
    if value is None:
        return False
    return (least is None or value >= least) and (most is None or value <= most)


def _number(name: str, value: float | None) -> str:
    return number_text(_COLUMNS[name], value)


def number_text(column: Column, value: float | None) -> str:
    _, _, factor, decimals = column
    return "-" if value is None else f"{value * factor:.{decimals}f}"


def _limit(name: str, limits: Limits) -> str:
    return limit_text(_COLUMNS[name], limits.get(name))


def limit_text(column: Column, ends: tuple[float | None, float | None] | None) -> str:
    least, most = (None if end is None else f"{end * column[2]:g}" for end in ends or (None, None))
    if least and most:
        return f"{least}-{most}"
    return f">={least}" if least else f"<={most}" if most else ""


def line(label: str, method: str, cells: Sequence[str]) -> str:
    padded = (cell.rjust(9) if cell.endswith("*") else cell.rjust(8) + " " for cell in cells)
    return f"{label[:27]:<28}{method:<8}{''.join(padded)}".rstrip()
