"""Tables of results, as text and CSV."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from jostle._apps.study.store.tidy import as_csv

SIMULATED = "SIMULATED DATA: no person gave these answers"
ALPHA = "\N{GREEK SMALL LETTER ALPHA}"

_NUMERIC = re.compile(r"[<=>\[]? ?[−+]?\.?\d[\d.,\s−%\]]*|–|")


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    strong: frozenset[int] = frozenset()
    """The rows that are significant."""
    folded: bool = False
    """Detail, which a page shows on request."""

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it is set to the right."""
        return [
            place > 0 and all(_NUMERIC.fullmatch(row[place]) for row in self.rows)
            for place in range(len(self.header))
        ]


def table_lines(table: Table) -> list[str]:
    rows, numeric = [table.header, *table.rows], table.numeric
    widths = [max(len(row[place]) for row in rows) for place in range(len(numeric))]
    return [
        "  ".join(
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(row, widths, numeric, strict=True)
        ).rstrip()
        for row in rows
    ]


def table_csv(table: Table, simulated: bool) -> bytes:
    header = [*table.header, *["source"] * simulated]
    header = [name + " " * header[:place].count(name) for place, name in enumerate(header)]
    rows = [[*(c.replace("−", "-") for c in row), *["simulated"] * simulated] for row in table.rows]
    return as_csv(header, (dict(zip(header, row, strict=True)) for row in rows))
