"""The table that is exported: the answers, with what another program needs to analyse them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from jostle._apps.study.analysis.answers import factors_of
from jostle._apps.study.analysis.exclusions import reasons_for
from jostle._apps.study.analysis.served import (
    History,
    as_served,
    history_of,
    last_answered,
    with_askings,
)
from jostle._apps.study.analysis.spec import Exclude
from jostle._apps.study.design.folder import read_study
from jostle._apps.study.design.model import Design
from jostle._apps.study.design.question_context import askings
from jostle._apps.study.store.database import Store
from jostle._apps.study.store.tidy import NOTES, Row, Tidy, tidy
from jostle._core.errors import JostleError, warn


def export_of(store: Store, study: Path | None, *, identities: bool = False) -> Tidy:
    """A design that is lost or half edited never keeps anyone from their answers."""
    table, history = tidy(store, identities=identities), _history_of(store)
    rules = history[max(history)].design.analysis.exclude if history else Exclude()
    if study is not None:
        try:
            today = read_study(study)
            rules = today.design.analysis.exclude
            table = with_derived(table, as_served(today, last_answered(table.rows, history)).design)
        except JostleError as error:
            warn(f"any derived factors are left out: {error}")
    return _with_notes(table, with_askings(table.rows, history), rules)


def annotated(table: Tidy, design: Design) -> Tidy:
    """The export of a dry run, which answers this design."""
    asked = askings(design)
    rows = [{**row, "asked_as": asked[str(row["question"])].wording} for row in table.rows]
    return _with_notes(table, rows, design.analysis.exclude)


def _with_notes(table: Tidy, rows: Sequence[Row], rules: Exclude) -> Tidy:
    marked = tuple(
        {**dict.fromkeys(NOTES), **row, "excluded_for": " ".join(reasons) or None}
        for row, reasons in zip(rows, reasons_for(rows, rules), strict=True)
    )
    return replace(table, columns=(*table.columns, *NOTES), rows=marked)


def _history_of(store: Store) -> History:
    try:
        return history_of(store)
    except JostleError as error:
        warn(f"the questions' words are left out: {error}")
        return {}


def with_derived(table: Tidy, design: Design) -> Tidy:
    """They follow the design's own factors, and are empty where those are."""
    if not (names := tuple(design.analysis.derived)):
        return table
    levels = {name: [str(row.get(name) or "") for row in table.rows] for name in design.factors}
    factors, at = factors_of(design, levels), table.columns.index("question")
    rows = tuple(
        {**row, **{name: factors[name].label(index) or None for name in names}}
        for index, row in enumerate(table.rows)
    )
    return replace(table, columns=(*table.columns[:at], *names, *table.columns[at:]), rows=rows)
