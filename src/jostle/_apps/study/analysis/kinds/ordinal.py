"""Tests on ranks, for questionnaires, rankings and preferences, and a questionnaire's alpha."""

from collections.abc import Mapping
from dataclasses import asdict, replace

import numpy as np

from jostle._apps.study.analysis import apa
from jostle._apps.study.analysis.answers import Answers
from jostle._apps.study.analysis.kinds.shares import distribution
from jostle._apps.study.analysis.pairs import ordering
from jostle._apps.study.analysis.plots import Samples, box_plot, means_plot
from jostle._apps.study.analysis.sections import (
    TOO_FEW,
    Block,
    Part,
    Result,
    Section,
    complete_cells,
)
from jostle._apps.study.analysis.tables import ALPHA, Table
from jostle._apps.study.stats import ranks
from jostle._apps.study.stats.cells import DesignError
from jostle._apps.study.stats.means import cronbach, shapiro_wilk
from jostle._apps.study.stats.permutation import DRAWS, PValue
from jostle._apps.study.stats.posthoc import holm
from jostle._apps.study.stats.ranked import Ranked

_ALL = "all items"
_BEFORE_P = {"exact": "exact ", "monte_carlo": "Monte Carlo ", "large_sample": ""}
_P_IS = {
    "exact": "exact, given the ties",
    "monte_carlo": f"from {DRAWS:,} random permutations",
    "large_sample": "from the large-sample approximation",
}


def ranked(answers: Answers, factor: str, draws: int = DRAWS) -> tuple[Ranked, list[str]]:
    """Also a sentence on who was left out."""
    cells, left_out = complete_cells(answers, [factor])
    if len(cells.levels(factor)) < 2:
        raise DesignError(f"there are answers at only one level of {factor}")
    scores = {level: cells.scores({factor: level}) for level in cells.levels(factor)}
    return Ranked(factor in cells.within, scores, draws), left_out


def ranks_section(part: Part) -> Section:
    (factor,), names = part.test.factors, part.test.questions
    kind = part.design.questions[names[0]].type
    items = {_ALL: part.answers} if len(names) > 1 else {}
    items |= {name: rows for name in names if len(rows := part.answers.to([name]))}
    compared = {name: ranked(answers, factor) for name, answers in items.items()}
    found = {name: each for name, (each, _) in compared.items()}
    first = next(iter(found.values()))
    about = "Wilcoxon's signed-rank test" if first.paired else "The Mann-Whitney test"
    about += " of each participant's mean."
    if len(first.pairs) > 1:
        about = "Friedman's test" if first.paired else "The Kruskal-Wallis test"
        about += " of each participant's mean, and the pairs that differ after Holm's correction."
    about += " Rank 1 is the best, and > is “preferred to”." * (kind == "ranking")
    blocks = [*part.preamble(), about + _which_p(found)]
    blocks += dict.fromkeys(words for _, left_out in compared.values() for words in left_out)
    least = min(each.least_holm_p for each in found.values())
    if least >= part.alpha and not first.is_too_few:
        blocks.append(
            f"With so few {part.who}s no pair can differ significantly, whatever they answer: "
            f"{'Holm ' * (len(first.pairs) > 1)}p cannot be under {apa.bounded(least, 3)}."
        )
    blocks += [_result(name, each, part.alpha, kind == "ranking") for name, each in found.items()]
    values: dict[str, object] = {"items": {name: _values(each) for name, each in found.items()}}
    reliability, values["cronbach"] = _reliability(part)
    blocks += reliability[:1]

    series = {"": list(first.scores.values())}
    samples = Samples(part.label(factor), list(first.scores), part.y, series)
    if kind in ("yes_no", "side_by_side"):
        blocks.append(means_plot(f"Share by {factor}", samples))
    elif len(names) > 1 or kind in ("slider", "number"):
        blocks.append(box_plot(f"Each participant's mean of {part.subject}", samples))
    spreads = {
        name: distribution(replace(part, answers=items[name]), name, factor)
        for name in names
        if name in items and kind in ("likert", "ranking")
    }
    blocks += [figure for figure, _, _ in spreads.values()]
    values["counts"] = {name: counts for name, (_, _, counts) in spreads.items()}
    blocks += [_summary(found, factor), _pairs(found, part.alpha), *reliability[1:]]
    blocks += [replace(table, folded=len(names) > 1) for _, table, _ in spreads.values()]
    return Section(part.title, blocks, values)


def _which_p(found: Mapping[str, Ranked]) -> str:
    words = {
        True: " An exact p counts every permutation of the ranks, ties included, and a Monte Carlo "
        f"p counts {DRAWS:,} random ones.",
        False: " A plain p is from the large-sample approximation.",
    }
    return "".join(dict.fromkeys(words[each.is_small] for each in found.values()))


def _result(name: str, found: Ranked, alpha: float, low_is_best: bool) -> Result:
    test, pair = found.omnibus, next(iter(found.pairs.values()))
    p = found.omnibus_p if len(found.pairs) > 1 else next(iter(found.pair_ps.values()))
    if test is None or p is None:
        tied = "no test, since all answers are tied"
        return Result(name, TOO_FEW if found.is_too_few else tied)
    if pair is not None and len(found.pairs) == 1:
        statistic = f"{'V' if found.paired else 'U'} = {pair.statistic:g}, Z = {apa.number(pair.Z)}"
        size = f"r = {apa.bounded(abs(pair.r))}"
    else:
        people = len(next(iter(found.scores.values())))
        letter = f"χ²({test.df}, N = {people})" if found.paired else f"H({test.df})"
        statistic = f"{letter} = {apa.number(test.chi2)}"
        size = f"{'W' if found.paired else 'ε²'} = {apa.bounded(test.effect)}"
    sign = -1 if low_is_best else 1
    differing = {
        (a, b) if sign * each.Z > 0 else (b, a)
        for (a, b), each in found.pairs.items()
        if each and apa.is_significant(found.holm[a, b], alpha)
    }
    means = {level: sign * float(scores.mean()) for level, scores in found.scores.items()}
    remark = ordering(means, differing) if p.p < alpha else ""
    line = f"{statistic}, {_BEFORE_P[p.method]}{apa.p_is(p.p)}, {size}"
    return Result(name, line, p.p < alpha, remark)


def _summary(found: Mapping[str, Ranked], factor: str) -> Table:
    rows = []
    for name, each in found.items():
        for level, scores in each.scores.items():
            low, median, high = np.quantile(scores, [0.25, 0.5, 0.75])
            deviation = scores.std(ddof=1) if len(scores) > 1 else None
            numbers = map(apa.number, (scores.mean(), deviation, median, high - low))
            normal = shapiro_wilk(scores)
            w, p = (normal.W, normal.p) if normal else (None, None)
            rows.append((name, level, str(len(scores)), *numbers, apa.bounded(w), apa.p_value(p)))
    header = ("Question", factor, "n", "M", "SD", "Mdn", "IQR", "Shapiro-Wilk W", "p")
    return Table("Scores, and their normality", header, rows, folded=len(found) > 1)


def _pairs(found: Mapping[str, Ranked], alpha: float) -> Table:
    paired, strong = next(iter(found.values())).paired, set()
    methods = {p.method: None for each in found.values() for p in each.pair_ps.values() if p}
    rows: list[tuple[str, ...]] = []
    for name, each in found.items():
        for two, pair in each.pairs.items():
            if apa.is_significant(each.holm[two], alpha):
                strong.add(len(rows))
            numbers, p = ["–"] * 5, each.pair_ps[two]
            if pair and p:
                ps = map(apa.p_value, (p.p, each.holm[two]))
                numbers = [f"{pair.statistic:g}", apa.number(pair.Z), *ps, apa.bounded(pair.r)]
            method = [_P_IS[p.method] if p else "–"] * (len(methods) > 1)
            rows.append((name, *two, *numbers, *method))
    header = ["Question", "A", "B", "V" if paired else "U", "Z", "p", "Holm p", "r"]
    caption = "Wilcoxon signed-rank tests" if paired else "Mann-Whitney tests"
    note = "Z is positive where A has the higher values."
    if len(methods) > 1:
        header.append("p is")
    elif methods:
        note += f" p is two-sided and {_P_IS[next(iter(methods))]}."
    return Table(caption, header, rows, note, frozenset(strong), folded=len(rows) > 24)


def _reliability(part: Part) -> tuple[list[Block], dict[str, object] | None]:
    """Over every person at every level, as one row each."""
    names, answers = part.test.questions, part.answers
    as_factor = replace(answers, factors={**answers.factors, "": answers.questions})
    cells = as_factor.cells([*part.test.factors, ""])
    scores = cells.means.reshape(-1, cells.means.shape[-1])
    scores = scores[~np.isnan(scores).any(axis=1)]
    found = cronbach(scores) if len(names) > 1 else None
    if found is None:
        return [], None
    dropped = dict(zip(cells.levels(""), found.if_dropped, strict=True))
    line = f"Cronbach's {ALPHA} = {apa.bounded(found.alpha)}"
    remark = f"{len(dropped)} items, {len(scores)} sets of answers"
    rows = [
        (name, part.design.questions[name].prompt, apa.bounded(a, 3)) for name, a in dropped.items()
    ]
    note = f"With all items, {ALPHA} = {apa.bounded(found.alpha, 3)}."
    table = Table("Reliability", ("Item", "Wording", f"{ALPHA} without it"), rows, note)
    return [Result("Reliability", line, remark=remark), table], asdict(found) | {
        "if_dropped": dropped
    }


def _reported(p: PValue | None) -> dict[str, object]:
    return {"p_reported": p and p.p, "p_method": p and p.method}


def _values(found: Ranked) -> dict[str, object]:
    names = ("friedman", "wilcoxon") if found.paired else ("kruskal_wallis", "mann_whitney")
    normal = {level: shapiro_wilk(scores) for level, scores in found.scores.items()}
    pairs: list[dict[str, object]] = []
    adjusted = holm([pair.p if pair else None for pair in found.pairs.values()])
    for ((a, b), pair), p_holm in zip(found.pairs.items(), adjusted, strict=True):
        pairs.append({"a": a, "b": b, **(asdict(pair) if pair else {}), "p_holm": p_holm})
        pairs[-1] |= _reported(found.pair_ps[a, b]) | {"p_reported_holm": found.holm[a, b]}
        if found.paired and (pratt := ranks.wilcoxon(found.scores[a], found.scores[b], pratt=True)):
            pairs[-1]["Z_pratt"] = pratt.Z
    return {
        "means": {level: float(scores.mean()) for level, scores in found.scores.items()},
        "shapiro": {level: each and asdict(each) for level, each in normal.items()},
        names[0]: found.omnibus and asdict(found.omnibus) | _reported(found.omnibus_p),
        names[1]: pairs,
    }
