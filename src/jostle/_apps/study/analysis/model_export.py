"""A study's results as the model file that `check` reads."""

import math
from collections.abc import Iterable

import numpy as np
import yaml

from jostle._apps.study.analysis.answers import Answers, are_numbers, numbers_of
from jostle._apps.study.analysis.default_tests import first_question, planned_tests
from jostle._apps.study.analysis.kinds.curves import threshold_of
from jostle._apps.study.analysis.reading import Sample
from jostle._apps.study.analysis.spec import ModelTable
from jostle._apps.study.analysis.tables import SIMULATED
from jostle._apps.study.design.folder import Study
from jostle._core.errors import JostleError, arg
from jostle._core.names import counted
from jostle._io.authored_yaml import Place
from jostle._judge.perception.model import Curve, load_model

_MOST_MS, _MOST_AT = 10_000, 1000  # what the model file takes


class _UnmeasuredError(Exception):
    """Its cause, and its remedy."""


def model_file(study: Study, sample: Sample) -> str:
    """It has only the tables that the study measures, so the others stay as they ship."""
    design = study.design
    if not design.analysis.model:
        curves = [test.factors[0] for test in planned_tests(design) if test.kind == "psychometric"]
        example = f"model: [{{table: push.timing, along: {(*curves, 'FACTOR')[0]}}}]"
        cause = "it does not say which table of the model it measures"
        raise JostleError(f"{study.path}: {cause}; add `{example}` under `analysis`")
    basis = "simulated" if sample.simulated else "measured"
    sections: dict[str, dict[str, object]] = {}
    for index, table in enumerate(design.analysis.model):
        section, name = table.table.split(".")
        types = ("yes_no",) if section == "push" else ("likert", "slider", "yes_no")
        asked = (table.question,) if table.question else first_question(design, types)
        answers = sample.answers.to(asked, table.where)
        place: Place = ("analysis", "model", index)
        try:
            if not asked or design.questions[asked[0]].type not in types:
                raise _UnmeasuredError("no question suits it", f"name one that is {types[0]}")
            if len(sample.ways.of(design, asked)) > 1:
                remedy = f"choose with {arg('revision')}, or add {arg('pool_revisions', True)}"
                raise _UnmeasuredError(f"{asked[0]} was asked in more than one way", remedy)
            values = (
                _timing(table, answers, basis)
                if name == "timing"
                else _curve(table, answers, basis)
            )
        except _UnmeasuredError as error:
            raise study.lines.error(place, *error.args) from None
        who = "SIMULATED observer" if sample.simulated else "participant"
        source = f"{design.title}, {counted(len(answers.people.compact().levels), who)}"
        source += ", draft stimuli" * sample.draft + ", with previews" * sample.previews
        source += ", revisions pooled" * (asked[0] in sample.ways.revised)
        sections.setdefault(section, {})[name] = {"source": source, **values}
    heading = f"# {SIMULATED}.\n" * sample.simulated
    heading += "# What viewers notice, for jostle check --model. A value whose basis is not\n"
    heading += f"# {basis} is the one that jostle ships with, as is any table left out.\n"
    document = {"version": 1, **sections}
    return heading + yaml.safe_dump(document, sort_keys=False, default_flow_style=None, width=100)


def _timing(table: ModelTable, answers: Answers, basis: str) -> dict[str, object]:
    if not are_numbers(answers.factors[table.along].levels):
        raise _UnmeasuredError(
            f"{table.along} is not in numbers", "name its levels in milliseconds"
        )
    apart = answers.match(table.without_contact) & bool(table.without_contact)
    values = load_model().push.timing.model_dump(exclude={"source"})
    for key, rows in (("half_without_contact_ms", answers[apart]), ("half_ms", answers[~apart])):
        if not len(rows) and len(answers):
            continue
        fit = threshold_of(rows, table.along) if len(rows) else None
        if fit is None or fit.curve.slope > 0 or not 1 <= fit.curve.threshold <= _MOST_MS:
            cause = f"acceptance does not fall through 50% as {table.along} grows"
            raise _UnmeasuredError(cause, "see the report's curves, and widen the levels")
        if not all(map(math.isfinite, fit.interval)):
            cause = f"{key} is {fit.curve.threshold:.0f}, but the data put no bound on it"
            raise _UnmeasuredError(cause, "collect more answers, or widen the levels")
        values[key] = {"value": round(fit.curve.threshold, 1), "basis": basis}
        width = min(max(-1 / fit.curve.slope, 1.0), _MOST_MS)
        values["width_ms"] = {"value": round(width, 1), "basis": basis}
    return values


def _curve(table: ModelTable, answers: Answers, basis: str) -> dict[str, object]:
    section, name = table.table.split(".")
    levels = answers.factors[table.along].levels
    if not table.at and not are_numbers(levels):
        raise _UnmeasuredError(
            f"{table.along} is not in numbers", "give `at`, with one for each level"
        )
    places = table.at or dict(zip(levels, np.abs(numbers_of(levels)).tolist(), strict=True))
    shares = {}
    for at in sorted(set(places.values())):
        rows = answers[answers.match({table.along: [k for k, v in places.items() if v == at]})]
        if section == "push":
            shares[at] = _mean(rows)
        else:
            wrinkled = rows.match(table.gain)
            shares[at] = _mean(rows[wrinkled]) - _mean(rows[~wrinkled])
    shares = {at: share for at, share in shares.items() if not math.isnan(share)}
    if len(shares) < 2 or min(shares) < 0 or max(shares) > _MOST_AT:
        remedy = f"it needs two or more from 0 to {_MOST_AT}" + ", and `gain`" * (section != "push")
        raise _UnmeasuredError(f"{table.along} has answers at {_listed(shares)}", remedy)
    if section != "push":
        if (most := max(shares.values())) <= 0:
            raise _UnmeasuredError(
                "wrinkles gained nothing at any level", "keep the model that ships"
            )
        shares = {at: max(gain / most, 0.0) for at, gain in shares.items()}

    # Beyond what was shown, the shipped curve carries on wherever it does not rise above ours.
    shipped: Curve = getattr(getattr(load_model(), section), name)
    first, last = min(shares), max(shares)
    before = [point.model_dump() for point in shipped.points[:1] if first > 0]
    after = [p.model_dump() for p in shipped.points if p.at > last and p.share < shares[last]]
    points = [{"at": at, "share": round(share, 3), "basis": basis} for at, share in shares.items()]
    return {"points": [*before, *points, *after]}


def _mean(answers: Answers) -> float:
    scores = answers.scores({})
    return float(scores.mean()) if len(scores) else math.nan


def _listed(places: Iterable[float]) -> str:
    return ", ".join(f"{at:g}" for at in places) or "no level"
