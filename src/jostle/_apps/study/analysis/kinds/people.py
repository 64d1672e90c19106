"""Who took part, what was excluded, and what they said outside the trials."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from jostle._apps.study.analysis import apa
from jostle._apps.study.analysis.exclusions import described
from jostle._apps.study.analysis.reading import Sample
from jostle._apps.study.analysis.sections import Block, Quotes, Section
from jostle._apps.study.analysis.tables import Table
from jostle._apps.study.design.model import Design
from jostle._apps.study.design.questions import Question
from jostle._apps.study.store.tidy import Row
from jostle._core.names import counted


def sample_section(design: Design, sample: Sample) -> Section:
    rules, total = design.analysis.exclude, sample.trials
    who = apa.who(sample.simulated)
    reasons = described(rules)
    of_all = f" of {counted(sample.started, who)}"
    rows = [
        (reasons[reason], f"{len(names)}{of_all * (reason != 'source')}", ", ".join(names))
        for reason, names in sample.excluded.items()
        if names or reason != "source"
    ]
    rows += [
        (
            reasons[fault],
            f"{sum(counts.values())} of {counted(total, 'trial')}",
            ", ".join(f"{name} ({count})" for name, count in sorted(counts.items())),
        )
        for fault, counts in sample.excluded_trials.items()
        if fault != "too_fast" or rules.faster_than_ms
    ]
    trials = total - sum(sum(counts.values()) for counts in sample.excluded_trials.values())
    words = f"Of {counted(sample.started, who)} who started, the analysis uses {len(sample.kept)}"
    words += f" and their {counted(trials, 'trial')}. Practice is left out."
    words += f" {counted(sample.skipped, 'question')} had no reply." * bool(sample.skipped)
    times = [float(t) for r in sample.rows if r["phase"] == "main" and (t := r.get("rt_ms"))]
    if times:
        words += f" The median response time is {np.median(times) / 1000:.1f} s."
    blocks: list[Block] = [words, Table("Exclusions", ("Reason", "Excluded", "Who"), rows)]
    if summaries := [*_groups(design, sample), *_forms(design, sample)]:
        blocks.append(Table(f"The {who}s", ("", "Summary"), summaries))
    values = {
        "started": sample.started,
        "analysed": len(sample.kept),
        "excluded": sample.excluded,
        "trials": trials,
        "excluded_trials": sample.excluded_trials,
    }
    return Section(f"{who.capitalize()}s", blocks, values)


def texts_section(design: Design, sample: Sample) -> Section:
    quotes: list[Block] = []
    values: dict[str, list[dict[str, str]]] = {}
    for name in (name for name, question in design.questions.items() if question.type == "text"):
        for way in sample.ways.of(design, [name]):
            rows = [
                (
                    str(row["participant"]),
                    ", ".join(str(row[each]) for each in design.factors if row.get(each)),
                    str(row["response"]),
                )
                for row in _replies(name, sample)
                if way.has(row)
            ]
            quotes += [Quotes(way.design.questions[name].prompt + way.suffix, rows)] * bool(rows)
            texts = [{"participant": who, "text": words} for who, _, words in rows]
            values.setdefault(name, []).extend(texts)
    return Section("Free text", quotes, values)


def _groups(design: Design, sample: Sample) -> Iterator[tuple[str, str]]:
    for name in design.between:
        groups = {row["participant"]: row.get(name) for row in sample.rows}
        counts = Counter(groups.values())
        yield name, "; ".join(f"{level}: {counts[level]}" for level in design.factors[name].levels)


def _forms(design: Design, sample: Sample) -> Iterator[tuple[str, str]]:
    for question in (*design.demographics, *design.closing):
        for way in sample.ways.of(design, [question.name]) if question.type != "text" else ():
            if summary := _summary(question, [*filter(way.has, _replies(question.name, sample))]):
                yield question.name + way.suffix, summary


def _replies(question: str, sample: Sample) -> list[Row]:
    rows = (row for row in sample.rows if row["question"] == question)
    return [row for row in rows if row["phase"] != "practice" and row["response"]]


def _summary(question: Question, rows: Sequence[Row]) -> str:
    if question.type in ("choice", "yes_no"):
        counts = Counter(row["response"] for row in rows)
        return "; ".join(f"{answer}: {count}" for answer, count in counts.most_common())
    values = np.array([row["value"] for row in rows if row["value"] is not None], dtype=float)
    if not len(values):
        return ""
    deviation = apa.number(values.std(ddof=1) if len(values) > 1 else None)
    spread = f"from {values.min():g} to {values.max():g}, n = {len(values)}"
    return f"M = {apa.number(values.mean())}, SD = {deviation}, {spread}"
