"""Those of a study's rows that count, as answers to analyse."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from jostle._apps.study.analysis.answers import Answers, answers_of, scale_of
from jostle._apps.study.analysis.exclusions import (
    OF_PEOPLE,
    OF_TRIALS,
    counted_sources,
    number_at,
    reasons_for,
    source_of,
)
from jostle._apps.study.analysis.revisions import (
    QuestionVersion,
    QuestionVersions,
    check_wordings,
    numbered,
)
from jostle._apps.study.analysis.served import History, revision_of
from jostle._apps.study.design.model import Design
from jostle._apps.study.design.questions import Question
from jostle._apps.study.store.tidy import Row
from jostle._core.errors import JostleError, arg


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
    """Participants, by the first reason that applies: `source`, `incomplete` or `attention`, and
    where revisions are chosen, `revision`."""
    trials: int
    """Of those who are kept, before any is excluded."""
    excluded_trials: Mapping[str, Mapping[str, int]]
    """By `dropped_frames` and `too_fast`, and then by participant."""
    skipped: int
    simulated: bool
    previews: bool
    draft: bool
    ways: QuestionVersions

    def answers_in(self, way: QuestionVersion) -> Answers:
        main = (row for row in self.rows if row["phase"] == "main")
        return self.answers[np.fromiter(map(way.has, main), bool)]


def sample_of(
    design: Design,
    rows: Sequence[Row],
    origin: str,
    started: Sequence[str] = (),
    *,
    previews: bool = False,
    history: History | None = None,
    revisions: Collection[int] = (),
    pool: bool = False,
) -> Sample:
    """With `revisions`, only the answers that were given under those."""
    judged = list(
        zip(rows, reasons_for(rows, design.analysis.exclude, previews=previews), strict=True)
    )
    counted = counted_sources(rows, previews=previews)
    standing: dict[str, str | None] = {
        name: "incomplete" if source_of({"participant": name}) in counted else "source"
        for name in started
    }
    for row, reasons in judged:
        standing[str(row["participant"])] = next((r for r in reasons if r in OF_PEOPLE), None)
    if revisions:
        _check_revisions(rows, revisions, origin)
        judged = [(row, reasons) for row, reasons in judged if revision_of(row) in revisions]
        there = {row["participant"] for row, _ in judged if row["phase"] == "main"}
        standing |= {who: "revision" for who, why in standing.items() if not (why or who in there)}
    excluded = {
        reason: tuple(sorted(who for who, why in standing.items() if why == reason))
        for reason in (*OF_PEOPLE, *["revision"] * bool(revisions))
    }
    if not (kept := {who for who, why in standing.items() if why is None}):
        raise _nobody(origin, excluded)

    judged = [(row, reasons) for row, reasons in judged if row["participant"] in kept]
    faults = {(r["participant"], r["trial"]): why[:1] for r, why in judged if r["phase"] == "main"}
    own = [row for row, reasons in judged if not reasons]
    main = [row for row in own if row["phase"] == "main"]
    ways = QuestionVersions.among(own, history or {}, pooled=pool)
    answers = _answers(design, main, origin)
    check_wordings(ways, design, own, origin)
    return Sample(
        answers=answers,
        rows=own,
        started=len(standing) - len(excluded["source"]),
        kept=tuple(sorted(kept)),
        excluded=excluded,
        trials=len(faults),
        excluded_trials={
            kind: Counter(str(who) for (who, _), fault in faults.items() if kind in fault)
            for kind in OF_TRIALS
        },
        skipped=sum(not row["response"] and row["value"] is None for row in main),
        simulated="simulated" in counted,
        previews=any(source_of(row) == "preview" for row, _ in judged),
        draft=any(row.get("stimuli") == "draft" for row in own),
        ways=ways,
    )


def _check_revisions(rows: Sequence[Row], revisions: Collection[int], origin: str) -> None:
    known = sorted(set(map(revision_of, rows)) - {0})
    if absent := [number for number in revisions if number not in known]:
        remedy = f"it has {numbered(known)}" if known else f"leave {arg('revision')} out"
        raise JostleError(f"{origin}: it has no answers to revision {absent[0]}; {remedy}")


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
            values.append(number_at(row, "value"))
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


def _nobody(origin: str, excluded: Mapping[str, Sequence[str]]) -> JostleError:
    remedies = {
        "revision": ("in other revisions", f"give another {arg('revision')}"),
        "incomplete": ("unfinished", "wait for more, or set analysis.exclude.incomplete to false"),
        "attention": ("failing attention checks", "raise analysis.exclude.failed_checks_over"),
        "source": ("previewing", f"add {arg('previews', True)} to analyse those"),
    }
    found = [
        (len(excluded[reason]), *words)
        for reason, words in remedies.items()
        if excluded.get(reason)
    ]
    if not found:
        return JostleError(f"{origin}: it holds no answers yet; `jostle study serve` collects them")
    counts = ", ".join(f"{count} {words}" for count, words, _ in found)
    return JostleError(f"{origin}: nobody is left to analyse ({counts}); {found[0][2]}")
