"""A study's answers as one long table, and that table as CSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeAlias

from jostle._apps.study.store.database import Store
from jostle._apps.study.store.records import Identity, Participant, Stored

Cell: TypeAlias = str | float | None
Row: TypeAlias = Mapping[str, Cell]

_WHO = ("participant", "source", "stimuli", "status", "attention_failed", "slot")
_WHEN = ("phase", "task", "block", "trial", "repetition")
_WHAT = (
    *("question", "kind", "item", "place", "response", "value", "correct", "rt_ms", "stimulus"),
    *("frames", "dropped_frames", "plays", "sync_error_ms", "hidden_ms", "video_px"),
    *("answered_at", "revision"),
)
_IDENTITY = tuple(vars(Identity()))
NOTES = ("same_as_revision", "excluded_for", "asked_as")
"""The last columns of an export, which take a design to fill in."""
COLUMNS = frozenset((*_WHO, *_WHEN, *_WHAT, *_IDENTITY, *NOTES))
"""The names that no factor may have."""

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_HEXADECIMAL = re.compile(r"(?=.*[a-df])[0-9a-f]{16,}")  # as Prolific's identifiers are
_SIGN = r"[\s\"]*[-=+@\uff0b\uff0d\uff1d\uff20]"
_FORMULA = re.compile(rf"{_SIGN}|['\t\r]")
# Where lists are parted by semicolons, a spreadsheet overlooks our quotes, and starts cells here.
_BREAK = r"(?<=[;\t\r\n])(?!\n)"
_INNER_FORMULA, _INNER_MARK = re.compile(rf"{_BREAK}(?={_SIGN}|')"), re.compile(f"{_BREAK}'")
# What a spreadsheet makes a number, date, time, sum of money, truth value or error of.
_CONVERTED = re.compile(
    r"\W*(\d|(true|false)\W*$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d)|#",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Tidy:
    """One row an answer. Every row has every column, with None where it does not apply."""

    columns: tuple[str, ...]
    between: tuple[str, ...]
    within: tuple[str, ...]
    rows: tuple[Row, ...]


def tidy(store: Store, *, identities: bool = False) -> Tidy:
    """Everyone's answers. With `identities`, also who they are on Prolific or in the link."""
    with store.transaction(writing=False):
        return tidy_of(store.participants(), store.answers(), identities=identities)


def tidy_of(
    participants: Iterable[Participant], answers: Sequence[Stored], *, identities: bool = False
) -> Tidy:
    people = {each.number: each for each in participants}
    between = _names(each.enrolment.group for each in people.values())
    within = tuple(n for n in _names(each.answer.factors for each in answers) if n not in between)
    columns = (*_WHO, *(_IDENTITY if identities else ()), *between, *_WHEN, *within, *_WHAT)
    failed = Counter(each.participant for each in answers if each.answer.correct is False)

    rows = []
    for each in answers:
        person, answer = people[each.participant], each.answer
        cells = {
            **answer.factors,
            **person.enrolment.group,
            **vars(person.identity),
            **vars(answer),
            **vars(each.playback),
            **who(person, failed[person.number]),
            "correct": None if answer.correct is None else int(answer.correct),
            "revision": each.revision,
            "answered_at": None if each.received is None else timestamp(each.received),
        }
        rows.append({name: cells.get(name) for name in columns})
    return Tidy(columns, between, within, tuple(rows))


def who(person: Participant, attention_failed: int) -> dict[str, Cell]:
    """The columns that lead every table, so that no row is without its marks."""
    stimuli = "draft" if person.enrolment.draft else "final"
    marks = (person.name, person.enrolment.source, stimuli, person.status)
    return dict(zip(_WHO, (*marks, attention_failed, person.enrolment.slot), strict=True))


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def as_csv(columns: Sequence[str], rows: Iterable[Row]) -> bytes:
    """UTF-8 with the mark that Excel needs. An apostrophe leads text that would not stay text."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_spelt(name, typed=False) for name in columns)
    for row in rows:
        typed = {*_IDENTITY, "response"} if row.get("kind") == "text" else _IDENTITY
        writer.writerow(_spelt(row[name], typed=name in typed) for name in columns)
    return text.getvalue().encode("utf-8-sig")


def as_written(cell: str) -> str:
    """A cell of that CSV, without the apostrophes that it may have been given."""
    return _INNER_MARK.sub("", cell.removeprefix("'"))


def _spelt(cell: Cell, *, typed: bool) -> str:
    """`typed` is for what a participant wrote; a level such as -150 is meant as a number."""
    if not isinstance(cell, str):
        return "" if cell is None else f"{cell:.15g}"
    if (_HEXADECIMAL if typed else _NUMBER).fullmatch(cell):
        return cell
    is_changed = _FORMULA.match(cell) or (typed and _CONVERTED.match(cell))
    return ("'" if is_changed else "") + _INNER_FORMULA.sub("'", cell)


def _names(levels: Iterable[Mapping[str, str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for each in levels for name in each))
