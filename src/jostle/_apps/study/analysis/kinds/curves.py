"""Psychometric curves and their thresholds."""

import math
from collections.abc import Mapping

import numpy as np

from jostle._apps.study.analysis import apa
from jostle._apps.study.analysis.answers import Answers, numbers_of
from jostle._apps.study.analysis.plots import Samples, curves_plot
from jostle._apps.study.analysis.sections import Block, Part, Result, Section
from jostle._apps.study.analysis.tables import Table
from jostle._apps.study.stats.psychometric import RESAMPLES, Threshold, fit_threshold


def threshold_of(answers: Answers, along: str, resamples: int = RESAMPLES) -> Threshold | None:
    """Someone who lacks a level still counts at the others."""
    factor = answers.factors[along]
    rows = answers[~np.isnan(answers.values) & (factor.codes >= 0)]
    people = rows.people.compact()
    yes, total = np.zeros((2, len(people.levels), len(factor.levels)))
    place = people.codes, rows.factors[along].codes
    np.add.at(yes, place, rows.values)
    np.add.at(total, place, 1.0)
    shown = total.any(axis=0)
    x = numbers_of(factor.levels)[shown]
    return fit_threshold(x, yes[:, shown], total[:, shown], resamples=resamples)


def psychometric_section(part: Part) -> Section:
    along, *others = part.test.factors
    levels = part.answers.factors[along].compact().levels
    xs = numbers_of(levels)
    digits = max(0, 2 - math.floor(math.log10(float(np.ptp(xs)) or 1.0)))
    unit = part.unit(along)
    results: list[Block] = []
    figures, rows, values = [], [], []
    for by in ((), *((name,) for name in others)):
        series, fits = {}, []
        for at, answers in part.answers.split(by):
            fit = threshold_of(answers, along)
            series["".join(at.values())] = [answers.scores({along: level}) for level in levels]
            fits.append(fit)
            name, people = apa.named(at) or "All trials", len(answers.people.compact().levels)
            values.append(_values({**part.at, **at}, people, fit))
            if fit is None:
                results.append(Result(name, "no threshold: the answers do not change along it"))
                continue
            half, ends = apa.number(fit.curve.threshold, digits), apa.interval(fit.interval, digits)
            line = f"50% threshold = {half} {unit}".strip() + f", 95% CI {ends}"
            results.append(Result(name, line, not by, _caveat(fit, xs.min(), xs.max())))
            width = apa.number(-1 / fit.curve.slope, digits)
            lapses, deviance = apa.percent(fit.curve.lapses, 1), apa.number(fit.curve.deviance, 1)
            rows.append((name, str(people), half, ends, width, lapses, deviance))
        samples = Samples(part.label(along), levels, part.y, series, "".join(map(part.label, by)))
        caption = f"Logistic curve{f's by {by[0]}' if by else ' of all trials'}"
        figures.append(curves_plot(caption, samples, fits))
    about = (
        "Logistic curves by maximum likelihood, with lapses where the answers show them. A yes or "
        f"no task has no guess rate. Intervals are from {RESAMPLES} resamples of the participants."
    )
    header = ("Curve", "n", "Threshold", "95% CI", "Width", "Lapses", "Deviance")
    note = "But for lapses, the share of yes is 1 / (1 + exp((x − threshold) / width))."
    table = Table(f"Thresholds of {part.label(along)}", header, rows, note)
    blocks = [*part.preamble(), about, *results, *figures, *[table] * bool(rows)]
    return Section(part.title, blocks, {"thresholds": values})


def _caveat(fit: Threshold, least: float, most: float) -> str:
    caveats = {
        "it lies outside the levels shown": not least <= fit.curve.threshold <= most,
        "yes and no do not overlap, so the slope is not known": fit.curve.separated,
        "the interval is of one participant's trials": fit.resampled == "trials",
    }
    return "; ".join(words for words, applies in caveats.items() if applies)


def _values(at: Mapping[str, str], people: int, fit: Threshold | None) -> dict[str, object]:
    return {
        "at": at,
        "participants": people,
        "threshold": fit and fit.curve.threshold,
        "ci95": fit and [end if math.isfinite(end) else None for end in fit.interval],
        "se_if_independent": fit and fit.curve.threshold_se,
        "width": fit and -1 / fit.curve.slope,
        "lapses": fit and fit.curve.lapses,
        "deviance": fit and fit.curve.deviance,
        "separated": fit and fit.curve.separated,
        "resampled": fit and fit.resampled,
    }
