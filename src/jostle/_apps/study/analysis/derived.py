"""An export with a column for each derived factor, for analysis in another program."""

from dataclasses import replace

from jostle._apps.study.analysis.answers import factors_of
from jostle._apps.study.design.model import Design
from jostle._apps.study.store.tidy import Tidy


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
