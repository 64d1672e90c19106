"""A study's rows, from its database or an export, and which of them count."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias, get_args

from jostle._errors import JostleError
from jostle._formats.sheet import read_sheet
from jostle._stats.cells import number_in
from jostle._study.analysis.answers import Answers, answers_of, scale_of
from jostle._study.design.model import Design
from jostle._study.design.questions import Question
from jostle._study.store.database import Store
from jostle._study.store.records import Source
from jostle._study.store.schema import is_database
from jostle._study.store.tidy import Cell, as_written, tidy

Row: TypeAlias = Mapping[str, Cell]

_WHO = ("participant", "source", "status", "attention_failed")
_NEEDED = (*_WHO, "phase", "trial", "question", "response", "value")
_NUMBERS = ("attention_failed", "trial", "value", "rt_ms", "frames", "dropped_frames")


@dataclass(frozen=True)
class Sample:
    """What is analysed, and an account of all that is not."""

    answers: Answers
    rows: Sequence[Row]
    """Everything that the participants who are kept answered, but for excluded trials."""
    started: int
    """Without those who are excluded for their source."""
    kept: tuple[str, ...]
    excluded: Mapping[str, tuple[str, ...]]
    """Participants, by the first reason that applies: `source`, `incomplete` or `attention`."""
    trials: int
    """Of those who are kept, before any is excluded."""
    excluded_trials: Mapping[str, Mapping[str, int]]
    """By `dropped_frames` and `too_fast`, and then by participant."""
    skipped: int
    simulated: bool
    previews: bool
    draft: bool


def read_rows(path: Path, design: Design) -> tuple[Sequence[Row], list[str]]:
    """The rows, and who started: a database also knows those who never answered."""
    if is_database(path):
        with Store(path) as store:
            return tidy(store).rows, [each.name for each in store.participants()]
    sheet = read_sheet(path, _NEEDED)
    columns: dict[str, Sequence[Cell]] = {}
    for name in filter(sheet.has, (*_NEEDED, *_NUMBERS, "stimuli", *design.factors)):
        if name in _NUMBERS:
            columns[name] = [None if math.isnan(each) else each for each in sheet.numbers(name)]
        else:
            columns[name] = list(map(as_written, sheet.column(name)))
    for name in design.factors.keys() & columns.keys():
        # A spreadsheet respells a level such as 0.50, or TRUE, when it saves.
        known = {_level_key(level): level for level in design.factors[name].levels}
        own = design.factors[name].levels
        columns[name] = [c if c in own else known.get(_level_key(str(c)), c) for c in columns[name]]
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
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
    return rows, []


def sample_of(
    design: Design,
    rows: Sequence[Row],
    origin: str,
    started: Sequence[str] = (),
    *,
    previews: bool = False,
) -> Sample:
    """Simulated observers count only where there is nobody else, and previews only if asked."""
    rules = design.analysis.exclude
    people = {str(row["participant"]): row for row in rows}
    sources = {name: _source(name, str(row["source"])) for name, row in people.items()}
    wanted = {"person", "preview"} if previews else {"person"}
    simulated = not wanted & set(sources.values()) and "simulated" in sources.values()
    excluded: dict[str, list[str]] = {"source": [], "incomplete": [], "attention": []}
    counted = {"simulated"} if simulated else wanted
    for name in (name for name in started if name not in people):
        excluded["incomplete" if _source(name, "person") in counted else "source"].append(name)
    kept = set()
    for name, row in people.items():
        if sources[name] not in counted:
            excluded["source"].append(name)
        elif rules.incomplete and row["status"] != "complete":
            excluded["incomplete"].append(name)
        elif _number(row, "attention_failed") > rules.failed_checks_over:
            excluded["attention"].append(name)
        else:
            kept.add(name)
    if not kept:
        raise _nobody(origin, excluded)

    own = [row for row in rows if row["participant"] in kept]
    trials: dict[tuple[Cell, Cell], list[Row]] = {}
    for row in (row for row in own if row["phase"] == "main"):
        trials.setdefault((row["participant"], row["trial"]), []).append(row)
    faults = {trial: _fault(design, answers) for trial, answers in trials.items()}
    own = [r for r in own if r["phase"] != "main" or not faults[r["participant"], r["trial"]]]
    main = [row for row in own if row["phase"] == "main"]
    return Sample(
        answers=_answers(design, main, origin),
        rows=own,
        started=len({*people, *started}) - len(excluded["source"]),
        kept=tuple(sorted(kept)),
        excluded={reason: tuple(sorted(names)) for reason, names in excluded.items()},
        trials=len(faults),
        excluded_trials={
            kind: Counter(str(who) for (who, _), fault in faults.items() if fault == kind)
            for kind in ("dropped_frames", "too_fast")
        },
        skipped=sum(not row["response"] and row["value"] is None for row in main),
        simulated=simulated,
        previews=any(sources[name] == "preview" for name in kept),
        draft=any(row.get("stimuli") == "draft" for row in own),
    )


def _source(name: str, stated: str) -> str:
    """The name is a second mark, so that no one changed cell makes a person of an observer."""
    return next((each for each in ("simulated", "preview") if name.startswith(each)), stated)


def _number(row: Row, name: str) -> float:
    value = row.get(name)
    return math.nan if value is None else float(value)


def _fault(design: Design, trial: Sequence[Row]) -> str | None:
    """A trial took as long as its latest answer, whichever question that was to."""
    rules, row = design.analysis.exclude, trial[0]
    if _number(row, "dropped_frames") > rules.dropped_frames_over * _number(row, "frames"):
        return "dropped_frames"
    times = [time for each in trial if not math.isnan(time := _number(each, "rt_ms"))]
    return "too_fast" if times and max(times) < rules.faster_than_ms else None


def _answers(design: Design, rows: Sequence[Row], origin: str) -> Answers:
    remedy = "analyse it with the design that was served"
    questions = design.questions
    names = [str(row["question"]) for row in rows]
    if strange := sorted(set(names) - questions.keys()):
        raise JostleError(f"{origin}: the design has no question {strange[0]!r:.60}; {remedy}")
    levels = {name: [str(row.get(name) or "") for row in rows] for name in design.factors}
    for name, column in levels.items():
        if strange := sorted(set(column) - {"", *design.factors[name].levels}):
            raise JostleError(
                f"{origin}: the design's {name} has no level {strange[0]!r:.60}; {remedy}"
            )
        if "" in column and all(task.compare != name for task in design.tasks):
            who = rows[column.index("")]["participant"]
            raise JostleError(f"{origin}: a trial of {who} has no level of {name}; {remedy}")
    values = []
    for row, name in zip(rows, names, strict=True):
        question = questions[name]
        if question.options:
            given, sound = str(row["response"] or ""), row["response"] in (*question.options, "")
            values.append(question.options.index(given) if given and sound else math.nan)
        else:
            values.append(_number(row, "value"))
            given = f"{values[-1]:g}"
            sound = math.isnan(values[-1]) or _is_possible(question, values[-1])
        if not sound:
            cause = (
                f"{row['participant']} answered {given!r:.60} to {name}, which it does not offer"
            )
            raise JostleError(f"{origin}: {cause}; {remedy}")
    people = [str(row["participant"]) for row in rows]
    return answers_of(
        design, people, [int(row["trial"] or 0) for row in rows], names, levels, values
    )


def _is_possible(question: Question, value: float) -> bool:
    low, high = (1, 99) if question.type == "ranking" else scale_of(question)
    return low <= value <= high and (question.type in ("slider", "number") or value.is_integer())


def _level_key(level: str) -> float | str:
    number = number_in(level)
    return level.casefold() if number is None else number


def _nobody(origin: str, excluded: Mapping[str, Sequence[str]]) -> JostleError:
    remedies = {
        "incomplete": ("unfinished", "wait for more, or set analysis.exclude.incomplete to false"),
        "attention": ("failing attention checks", "raise analysis.exclude.failed_checks_over"),
        "source": ("previewing", "add --previews to analyse those"),
    }
    found = [
        (len(excluded[reason]), *words) for reason, words in remedies.items() if excluded[reason]
    ]
    if not found:
        return JostleError(f"{origin}: it holds no answers yet; `jostle study serve` collects them")
    counts = ", ".join(f"{count} {words}" for count, words, _ in found)
    return JostleError(f"{origin}: nobody is left to analyse ({counts}); {found[0][2]}")
