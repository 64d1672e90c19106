"""A study's rows, from its database or an export, with the designs that they answer."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from jostle._apps.study.analysis.served import (
    History,
    Served,
    as_served,
    edited_since,
    history_of,
    last_answered,
    revision_of,
    with_askings,
)
from jostle._apps.study.design.folder import Study
from jostle._apps.study.design.model import Design
from jostle._apps.study.stats.cells import number_in
from jostle._apps.study.store.database import Store
from jostle._apps.study.store.places import databases_in
from jostle._apps.study.store.records import Source
from jostle._apps.study.store.schema import is_database
from jostle._apps.study.store.tidy import COLUMNS, NOTES, Cell, Row, as_written, tidy
from jostle._core.errors import JostleError, warn
from jostle._io.spreadsheet import Sheet, read_sheet

_WHO = ("participant", "source", "status", "attention_failed")
_NEEDED = (*_WHO, "phase", "trial", "question", "response", "value")
_NUMBERS = (
    *("attention_failed", "trial", "value", "rt_ms", "frames", "dropped_frames"),
    *("revision", "same_as_revision"),
)
_READ = (*_NEEDED, *_NUMBERS, *NOTES, "stimuli", "stimulus")


@dataclass(frozen=True)
class Recorded:
    study: Study
    """As it was served, with today's analysis."""
    rows: Sequence[Row]
    started: Sequence[str]
    """A database also knows those who never answered."""
    history: History


def read_recorded(path: Path, today: Study) -> Recorded:
    """`today` need not have been checked: only what is used of it is."""
    sheet, started = None, []
    if is_database(path):
        with Store(path) as store:
            table, history = tidy(store), history_of(store)
            started = [each.name for each in store.participants()]
        rows = with_askings(table.rows, history)
    else:
        sheet = read_sheet(path, _NEEDED)
        rows, history = traced(rows_in(sheet), today.folder)
    served = last_answered(rows, history)
    study = as_served(today, served)
    if sheet is not None:
        rows = _with_levels(sheet, rows, study.design)
        _check_rows(sheet, rows, study.design)
        if served is None:
            _check_factors(sheet, rows, study.design)
    if served is not None and (parts := edited_since(served, today.design)):
        warn(
            f"{today.path}: it is not what participants were given (its {'; its '.join(parts)}); "
            "the report is of what they were given"
        )
    if any(revision_of(row) and not row.get("asked_as") for row in rows):
        warn(
            f"{path}: it does not say how its questions were worded, and its database is not in "
            f"{today.data_folder}; the words are taken from {today.path}"
        )
    return Recorded(study, rows, started, history)


def rows_in(sheet: Sheet, decimal: str | None = None) -> list[Row]:
    """An export's own columns, as far as it still has them."""
    columns: dict[str, Sequence[Cell]] = {}
    for name in filter(sheet.has, _READ):
        if name in _NUMBERS:
            numbers = sheet.numbers(name, decimal)
            columns[name] = [None if math.isnan(each) else each for each in numbers]
        else:
            columns[name] = list(map(as_written, sheet.column(name)))
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def traced(rows: list[Row], folder: Path) -> tuple[list[Row], History]:
    """With the history of the database in a study's folder that they were exported from, if any.

    People whom it does not hold, as in a joined file, keep their own account of their wording.
    """
    held, history = set[Cell](), dict[int, Served]()
    for path in databases_in(folder):  # an old backup holds some of them too
        with suppress(JostleError), Store(path) as store:
            if len(found := _people_in(store, rows)) > len(held):
                held, history = found, dict(history_of(store))
    pairs = zip(rows, with_askings(rows, history), strict=True)
    return [
        own if own.get("asked_as") and own["participant"] not in held else told
        for own, told in pairs
    ], history


def _people_in(store: Store, rows: Sequence[Row]) -> set[Cell]:
    """Those most of whose rows it holds: every study has a p001, and dates get respelt."""

    def mark(row: Row) -> tuple[Cell, ...]:
        names = ("participant", "trial", "question", "stimulus", "value", "rt_ms", "revision")
        return tuple(row.get(name) or None for name in names)

    stored, margin = set(map(mark, tidy(store).rows)), Counter[Cell]()
    for row in rows:
        margin[row["participant"]] += 1 if mark(row) in stored else -1
    return set(+margin)


def _with_levels(sheet: Sheet, rows: Sequence[Row], design: Design) -> list[Row]:
    """A spreadsheet respells a level such as 0.50, or TRUE, when it saves."""
    columns = {}
    for name in filter(sheet.has, design.factors):
        own = design.factors[name].levels
        known = {_level_key(level): level for level in own}
        cells = map(as_written, sheet.column(name))
        columns[name] = [c if c in own else known.get(_level_key(c), c) for c in cells]
    return [
        {**row, **{name: column[index] for name, column in columns.items()}}
        for index, row in enumerate(rows)
    ]


def _level_key(level: str) -> float | str:
    number = number_in(level)
    return level.casefold() if number is None else number


def _check_rows(sheet: Sheet, rows: Sequence[Row], design: Design) -> None:
    seen: set[tuple[Cell, ...]] = set()
    for index, row in enumerate(rows):
        key = tuple(row.get(name) for name in ("participant", "trial", "question", *design.factors))
        if row["source"] not in get_args(Source):
            remedy = "an export has person, preview or simulated there, so remove the row"
            raise sheet.error(index, f"its source is {row['source']!r:.60}", remedy)
        if not row["participant"]:
            raise sheet.error(index, "participant is empty", "fill it in, or export again")
        if key in seen:
            cause = f"{row['participant']} has answered this already"
            raise sheet.error(index, cause, "remove the row, or rename the people of a joined file")
        seen.add(key)


def _check_factors(sheet: Sheet, rows: Sequence[Row], design: Design) -> None:
    """A factor that the design has lost would be averaged over. A derived one tells nothing new."""
    main = [index for index, row in enumerate(rows) if row["phase"] == "main"]
    cells = [tuple(rows[index].get(name) for name in design.factors) for index in main]
    known = {name.casefold() for name in (*COLUMNS, *design.factors)}
    for name in (name for name in _where_factors_stand(sheet) if name.casefold() not in known):
        column = sheet.column(name)
        if len({*zip(cells, (column[index] for index in main), strict=True)}) > len({*cells}):
            raise JostleError(
                f"{sheet.path}: the design has no factor {name!r:.60}; analyse it with the design "
                "that was served, or if that column is your own, move it to the end"
            )


def _where_factors_stand(sheet: Sheet) -> Iterable[str]:
    header = [name.casefold() for name in sheet.header]
    last = header.index("question") if "question" in header else 0
    return filter(None, sheet.header[header.index("slot") if "slot" in header else 0 : last])
