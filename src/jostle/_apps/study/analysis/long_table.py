"""Anyone's long table, as the cells of an ANOVA. Nothing is left out without a word."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from jostle._apps.study.analysis.screening import Excluded, is_export, screened, where_is
from jostle._apps.study.stats.cells import Cells, DesignError, cells_of, factor_of
from jostle._core.errors import JostleError, arg, warn
from jostle._io.authored_yaml import nearest
from jostle._io.spreadsheet import Sheet, read_sheet

_NAMED = 6


@dataclass(frozen=True)
class LongTable:
    cells: Cells
    dropped: tuple[str, ...]
    """The participants who were left out for an empty cell."""
    excluded: Excluded
    """What was left out of our own export before that."""
    simulated: bool


def read_cells(
    path: Path,
    subject: str,
    response: str,
    within: Sequence[str],
    between: Sequence[str],
    *,
    where: Mapping[str, Sequence[str]],
    decimal: str | None = None,
    drop_incomplete: bool = False,
    keep_excluded: bool = False,
) -> LongTable:
    labels = [subject, *within, *between]
    names = [*labels, response]
    if twice := [name for name in names if names.count(name) > 1]:
        raise JostleError(f"the column {twice[0]!r} is named twice; give each column one role")
    table = read_sheet(path, [*names, *where])
    sheet, excluded = _filtered(table, where), Excluded()
    if not sheet.rows:
        raise JostleError(f"{path}: it has no rows below its header; give one for each answer")
    if is_export(table):
        _check_one(sheet, names, {"phase": "main", "question": "NAME"})
        sheet, excluded = screened(table, sheet, subject, [*labels, *where], keep=keep_excluded)
        _check_one(sheet, names, {"source": "person"})
        drop_incomplete = True  # as a report does: an excluded trial may have emptied the cell
    for name in labels:
        if "" in (column := sheet.column(name)):
            remedy = f"fill it in, or leave such rows out with {where_is('COLUMN', 'VALUE')}"
            raise sheet.error(column.index(""), f"{name} is empty", remedy)
    values = np.array(sheet.numbers(response, decimal))
    factors = {name: factor_of(sheet.column(name)) for name in labels}
    try:
        cells = cells_of(
            factors[subject], values, *({n: factors[n] for n in role} for role in (within, between))
        )
    except DesignError as error:
        raise DesignError(f"{path}: {error}") from None

    blank = [str(sheet.lines[row]) for row in np.flatnonzero(np.isnan(values))]
    empty = f"{response} has no value on line{'s' * (len(blank) > 1)} {_some(blank, ', ')}"
    gaps = cells.missing()
    missing = _some([f"{who} has no {response}" + f" for {at}" * bool(at) for who, at in gaps])
    whole = cells.complete()
    if gaps and len(whole.people) < 2:
        _check_strays(sheet, within, len(cells.people))
    if gaps and not (drop_incomplete and whole.people):
        remedy = f"fill that in, or leave such participants out with {arg('drop_incomplete', True)}"
        if not whole.people:
            remedy = f"nobody has every cell, so check the levels' spelling, and {arg('between')}"
        raise DesignError(f"{path}: missing: {missing}{f' ({empty})' * bool(blank)}; {remedy}")
    dropped = tuple(dict.fromkeys(who for who, _ in gaps))
    if dropped:
        warn(f"{path}: left out: {', '.join(dropped)} ({missing})")
    _warn_of_misspellings(sheet, subject, between)
    if blank:
        warn(f"{path}: {empty}; a cell's mean is that of its other rows")
    if whole.counts.min() < whole.counts.max():
        odd = whole.counts != np.bincount(whole.counts.astype(int).ravel()).argmax()
        person, *place = np.argwhere(odd)[0]
        count = f"{whole.people[person]} has {whole.counts[person, *place]:g}"
        at = f" for {whole.named(place)}" * bool(place)
        warn(f"{path}: cells differ in their number of rows ({count}{at}); each counts as its mean")
    simulated = sheet.has("source") and "simulated" in sheet.column("source")
    return LongTable(whole, dropped, excluded, simulated)


def _filtered(sheet: Sheet, where: Mapping[str, Sequence[str]]) -> Sheet:
    for name, wanted in where.items():
        column = sheet.column(name)
        if absent := [value for value in wanted if value not in column]:
            known = _some(sorted(set(column) - {""}), ", ")
            raise JostleError(f"{sheet.path}: no row has {name}={absent[0]}; there are {known}")
        sheet = sheet.only([cell in wanted for cell in column])
    return sheet


def _check_one(sheet: Sheet, names: Sequence[str], examples: Mapping[str, str]) -> None:
    """Our own export also holds previews, practice and other questions, not to be averaged in."""
    for name, example in examples.items():
        if name not in names and sheet.has(name) and len(found := set(sheet.column(name))) > 1:
            cause = f"it has more than one {name} ({_some(sorted(found), ', ')})"
            raise JostleError(f"{sheet.path}: {cause}; choose with {where_is(name, example)}")


def _check_strays(sheet: Sheet, within: Sequence[str], people: int) -> None:
    """One misspelt level leaves everyone else without it, so it is that row which is named."""
    for name in within:
        level, count = Counter(column := sheet.column(name)).most_common()[-1]
        if count == 1 and people > 2:
            remedy = nearest(level, sorted(set(column) - {level}), "correct it, or remove the row")
            raise sheet.error(column.index(level), f"no other row has {name}={level}", remedy)


def _warn_of_misspellings(sheet: Sheet, subject: str, between: Sequence[str]) -> None:
    """Among participants and groups one leaves no cell empty: it just makes another of them."""
    for name in (subject, *between):
        column, spelt = sheet.column(name), dict[str, str]()
        sizes = Counter(level for level, _ in set(zip(column, sheet.column(subject), strict=True)))
        largest = max(sizes.values())
        for level, row in {level: row for row, level in enumerate(column)}.items():
            first = spelt.setdefault(unicodedata.normalize("NFKC", level).casefold(), level)
            place = f"{sheet.path}: line {sheet.lines[row]}"
            if first != level:
                warn(f"{place}: {name} {level!r} counts apart from {first!r}; is it the same?")
            elif sizes[level] == 1 < largest:
                warn(f"{place}: {name} {level!r} is a group of one participant; is it misspelt?")


def _some(items: Sequence[str], joint: str = "; ") -> str:
    more = len(items) - _NAMED
    return joint.join(items[:_NAMED]) + f"{joint}and {more} more" * (more > 0)
