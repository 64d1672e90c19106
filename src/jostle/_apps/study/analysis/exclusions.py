"""Which answers do not count. The report, the export and `study anova` all ask here."""

import math
from collections.abc import Collection, Sequence

from jostle._apps.study.analysis.spec import Exclude
from jostle._apps.study.store.tidy import Cell, Row
from jostle._core.names import counted

OF_PEOPLE = ("source", "incomplete", "attention")
OF_TRIALS = ("dropped_frames", "too_fast")


def reasons_for(
    rows: Sequence[Row], rules: Exclude, *, previews: bool = False
) -> list[tuple[str, ...]]:
    """For each row, every reason that applies, in the order above. With none, it counts."""
    counted = counted_sources(rows, previews=previews)
    people = {row["participant"]: row for row in rows}
    of_person = {name: _of_person(row, rules, counted) for name, row in people.items()}
    trials: dict[tuple[Cell, Cell], list[Row]] = {}
    for row in (row for row in rows if row.get("phase") == "main" and row.get("trial")):
        trials.setdefault((row["participant"], row["trial"]), []).append(row)
    of_trial = {key: _of_trial(trial, rules) for key, trial in trials.items()}
    return [
        of_person[row["participant"]] + of_trial.get((row["participant"], row.get("trial")), ())
        for row in rows
    ]


def counted_sources(rows: Sequence[Row], *, previews: bool = False) -> set[str]:
    """Simulated observers count only where there is nobody else, and previews only if asked."""
    wanted, found = {"person", "preview"} if previews else {"person"}, set(map(source_of, rows))
    return {"simulated"} if "simulated" in found and not wanted & found else wanted


def source_of(row: Row) -> str:
    """The name is a second mark, so that no one changed cell makes a person of an observer."""
    name, stated = str(row["participant"]), str(row.get("source", "person"))
    return next((each for each in ("simulated", "preview") if name.startswith(each)), stated)


def described(rules: Exclude) -> dict[str, str]:
    """Each reason in words."""
    most = rules.failed_checks_over
    checks = f"more than {counted(most, 'attention check')}" if most else "an attention check"
    return {
        "source": "Previews, and simulated observers among people",
        "incomplete": "Did not finish",
        "attention": f"Failed {checks}",
        "revision": "Answered only other revisions",
        "dropped_frames": f"Over {rules.dropped_frames_over:.0%} of frames dropped",
        "too_fast": f"Answered in under {rules.faster_than_ms:g} ms",
    }


def number_at(row: Row, name: str) -> float:
    value = row.get(name)
    return math.nan if value is None else float(value)


def _of_person(row: Row, rules: Exclude, counted: Collection[str]) -> tuple[str, ...]:
    applies = (
        source_of(row) not in counted,
        rules.incomplete and row.get("status", "complete") != "complete",
        number_at(row, "attention_failed") > rules.failed_checks_over,
    )
    return tuple(reason for reason, does in zip(OF_PEOPLE, applies, strict=True) if does)


def _of_trial(trial: Sequence[Row], rules: Exclude) -> tuple[str, ...]:
    """A trial took as long as its latest answer, whichever question that was to."""
    dropped, frames = (number_at(trial[0], name) for name in ("dropped_frames", "frames"))
    times = [time for each in trial if not math.isnan(time := number_at(each, "rt_ms"))]
    applies = (
        dropped > rules.dropped_frames_over * frames,
        max(times, default=math.inf) < rules.faster_than_ms,
    )
    return tuple(reason for reason, does in zip(OF_TRIALS, applies, strict=True) if does)
