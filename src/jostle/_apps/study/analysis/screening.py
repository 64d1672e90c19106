"""Our own export on its way into `study anova`, which so counts what `study analyse` counts."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from jostle._apps.study.analysis.exclusions import OF_PEOPLE, OF_TRIALS, reasons_for
from jostle._apps.study.analysis.recorded import rows_in, traced
from jostle._apps.study.analysis.revisions import QuestionVersions, numbered
from jostle._apps.study.analysis.spec import Exclude
from jostle._apps.study.design.folder import DESIGN_FILE, read_study
from jostle._apps.study.store.tidy import COLUMNS, Row
from jostle._core.errors import FormatError, JostleError, arg, warn, worded
from jostle._io.spreadsheet import Sheet

_ASKED_FOR_BY = {
    "source": ("source",),
    "status": ("incomplete",),
    "attention_failed": ("attention",),
    "excluded_for": (*OF_PEOPLE, *OF_TRIALS),
}
"""Whoever chooses or compares by one of these columns has said what to do about its reasons."""
_WORDS = {
    "source": "previews or simulated",
    "incomplete": "did not finish",
    "attention": "failed attention checks",
    "dropped_frames": "trials with dropped frames",
    "too_fast": "trials answered too fast",
}


@dataclass(frozen=True)
class Excluded:
    """By reason, as in a report."""

    people: Mapping[str, Sequence[str]] = field(default_factory=dict)
    trials: Mapping[str, Mapping[str, int]] = field(default_factory=dict)

    def __str__(self) -> str:
        trials = {
            r: [f"{n} of {who}" for who, n in each.items()] for r, each in self.trials.items()
        }
        found = {**self.people, **trials}
        return "; ".join(f"{', '.join(each)} ({_WORDS[r]})" for r, each in found.items() if each)


def is_export(sheet: Sheet) -> bool:
    marks = ("phase", "question", "attention_failed")
    sheet = _respelt(sheet)
    return sheet.has("excluded_for") or all(map(sheet.has, marks))


def _respelt(sheet: Sheet) -> Sheet:
    """A heading tidied to `Attention Failed` must not let those people back in."""
    ours = {name.replace("_", " "): name for name in COLUMNS}
    return replace(sheet, header=tuple(ours.get(name.casefold(), name) for name in sheet.header))


def screened(
    whole: Sheet, chosen: Sheet, subject: str, named: Collection[str], *, keep: bool
) -> tuple[Sheet, Excluded]:
    """Those of the `chosen` rows that count. `named` are the columns that the user named."""
    named = {name.casefold().replace(" ", "_") for name in named}
    pairs = zip(rows_in(_respelt(whole)), whole.column(subject), strict=True)
    rows, reasons, basis = _judged(
        _respelt(whole), [{"participant": who, **row} for row, who in pairs]
    )
    lifted = {r for name, each in _ASKED_FOR_BY.items() if keep or name in named for r in each}
    wanted = set(chosen.lines)
    first = {
        line: (row, next((reason for reason in applying if reason not in lifted), None))
        for line, row, applying in zip(whole.lines, rows, reasons, strict=True)
        if line in wanted
    }
    out = {(why, str(row["participant"]), row.get("trial")) for row, why in first.values() if why}
    excluded = Excluded(
        {r: sorted({who for why, who, _ in out if why == r}) for r in OF_PEOPLE},
        {r: Counter(sorted(who for why, who, _ in out if why == r)) for r in OF_TRIALS},
    )
    kept = [row for row, why in first.values() if why is None]
    keeping = arg("keep_excluded", True)
    if not kept:
        raise JostleError(f"{whole.path}: nobody is left: {excluded}; add {keeping}")
    if not named & {"revision", "same_as_revision", "asked_as"}:
        _check_one_way(whole, kept)
    if out:
        warn(f"{whole.path}: left out {basis}: {excluded}; {keeping} counts them")
    return chosen.only([first[line][1] is None for line in chosen.lines]), excluded


def _judged(sheet: Sheet, rows: list[Row]) -> tuple[list[Row], Sequence[Sequence[str]], str]:
    """The rows, each one's reasons, and whose rules those are."""
    for folder in sheet.path.resolve().parents[:2]:
        if (folder / DESIGN_FILE).is_file():
            rows, history = traced(rows, folder)
            if history:
                with suppress(FormatError):  # while it is half edited, the export's own will do
                    rules = read_study(folder).design.analysis.exclude
                    return rows, reasons_for(rows, rules), f"by the rules of {folder / DESIGN_FILE}"
    if not sheet.has("excluded_for"):
        return rows, reasons_for(rows, Exclude()), "by the default rules"
    reasons = [str(row["excluded_for"]).split() for row in rows]
    for index, each in enumerate(reasons):
        if not _WORDS.keys() >= set(each):
            remedy = f"leave it empty, or give any of {', '.join(_WORDS)}"
            raise sheet.error(index, f"excluded_for is {' '.join(each)!r:.60}", remedy)
    return rows, reasons, "as excluded_for says"


def _check_one_way(sheet: Sheet, rows: Sequence[Row]) -> None:
    ways = QuestionVersions.among(rows, {})
    if len(groups := ways.alike(list(ways.asked))) > 1:
        raise JostleError(
            f"{sheet.path}: {', '.join(ways.revised)} may not have been asked alike in "
            f"{' and in '.join(map(numbered, groups))}; choose with {where_is('revision', 'N')}, "
            "repeated for those to pool"
        )
    wordings = Counter(name for name, _ in {(r.get("question"), r.get("asked_as")) for r in rows})
    if twice := [name for name, count in wordings.items() if count > 1]:  # as in a joined file
        remedy = f"choose with {where_is('asked_as', 'WORDS')}, repeated for those to pool"
        raise JostleError(f"{sheet.path}: {twice[0]} was asked in different words; {remedy}")


def where_is(column: str, value: str) -> str:
    """A choice of rows, as its user would write it."""
    return worded(program=f"where={ {column: value} }", command=f"--where {column}={value}")
