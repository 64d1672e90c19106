"""Tests on ranks, for questionnaires, rankings and preferences, and a questionnaire's alpha."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from itertools import combinations

import numpy as np

from jostle._stats import ranks
from jostle._stats.cells import DesignError, Floats
from jostle._stats.means import cronbach, shapiro_wilk
from jostle._stats.posthoc import holm
from jostle._study.analysis import apa
from jostle._study.analysis.answers import Answers
from jostle._study.analysis.kinds.shares import distribution
from jostle._study.analysis.pairs import ordering
from jostle._study.analysis.plots import Samples, box_plot, means_plot
from jostle._study.analysis.sections import TOO_FEW, Block, Part, Result, Section, complete_cells
from jostle._study.analysis.tables import ALPHA, Table

_ALL = "all items"


@dataclass(frozen=True)
class Ranked:
    """The levels of one factor, compared."""

    paired: bool
    scores: Mapping[str, Floats]
    omnibus: ranks.Omnibus | None
    pairs: Mapping[tuple[str, str], ranks.RankPair | None]
    holm: Mapping[tuple[str, str], float | None]
    left_out: list[str]


def ranked(answers: Answers, factor: str) -> Ranked:
    cells, left_out = complete_cells(answers, [factor])
    if len(cells.levels(factor)) < 2:
        raise DesignError(f"there are answers at only one level of {factor}")
    paired = factor in cells.within
    scores = {level: cells.scores({factor: level}) for level in cells.levels(factor)}
    if _is_too_few(scores):
        untested: dict[tuple[str, str], None] = dict.fromkeys(combinations(scores, 2))
        return Ranked(paired, scores, None, untested, untested, left_out)
    omnibus = ranks.friedman(cells.means) if paired else ranks.kruskal_wallis([*scores.values()])
    test = ranks.wilcoxon if paired else ranks.mann_whitney
    pairs = {(a, b): test(scores[a], scores[b]) for a, b in combinations(scores, 2)}
    adjusted = holm([pair.p if pair else None for pair in pairs.values()])
    return Ranked(paired, scores, omnibus, pairs, dict(zip(pairs, adjusted, strict=True)), left_out)


def _is_too_few(scores: Mapping[str, Floats]) -> bool:
    """With one score at each level, the statistics are the same whatever the answers."""
    return max(map(len, scores.values())) < 2


def ranks_section(part: Part) -> Section:
    (factor,), names = part.test.factors, part.test.questions
    kind = part.design.questions[names[0]].type
    items = {_ALL: part.answers} if len(names) > 1 else {}
    items |= {name: rows for name in names if len(rows := part.answers.to([name]))}
    found = {name: ranked(answers, factor) for name, answers in items.items()}
    first = next(iter(found.values()))
    about = "Wilcoxon's signed-rank test" if first.paired else "The Mann-Whitney test"
    about += " of each participant's mean."
    if len(first.pairs) > 1:
        about = "Friedman's test" if first.paired else "The Kruskal-Wallis test"
        about += " of each participant's mean, and the pairs that differ after Holm's correction."
    about += " Rank 1 is the best, and > is “preferred to”." * (kind == "ranking")
    blocks = [*part.preamble(), about]
    blocks += dict.fromkeys(words for each in found.values() for words in each.left_out)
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


def _result(name: str, found: Ranked, alpha: float, low_is_best: bool) -> Result:
    test, pair = found.omnibus, next(iter(found.pairs.values()))
    if test is None or (pair is None and len(found.pairs) == 1):
        tied = "no test, since all answers are tied"
        return Result(name, TOO_FEW if _is_too_few(found.scores) else tied)
    if pair is not None and len(found.pairs) == 1:
        statistic = f"{'V' if found.paired else 'U'} = {pair.statistic:g}, Z = {apa.number(pair.Z)}"
        p, size = pair.p, f"r = {apa.bounded(abs(pair.r))}"
    else:
        people = len(next(iter(found.scores.values())))
        letter = f"χ²({test.df}, N = {people})" if found.paired else f"H({test.df})"
        statistic = f"{letter} = {apa.number(test.chi2)}"
        p, size = test.p, f"{'W' if found.paired else 'ε²'} = {apa.bounded(test.effect)}"
    sign = -1 if low_is_best else 1
    differing = {
        (a, b) if sign * each.Z > 0 else (b, a)
        for (a, b), each in found.pairs.items()
        if each and apa.is_significant(found.holm[a, b], alpha)
    }
    means = {level: sign * float(scores.mean()) for level, scores in found.scores.items()}
    remark = ordering(means, differing) if p < alpha else ""
    return Result(name, f"{statistic}, {apa.p_is(p)}, {size}", p < alpha, remark)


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
    rows: list[tuple[str, ...]] = []
    for name, each in found.items():
        for two, pair in each.pairs.items():
            if apa.is_significant(each.holm[two], alpha):
                strong.add(len(rows))
            numbers = ["–"] * 5
            if pair:
                ps = map(apa.p_value, (pair.p, each.holm[two]))
                numbers = [f"{pair.statistic:g}", apa.number(pair.Z), *ps, apa.bounded(pair.r)]
            rows.append((name, *two, *numbers))
    header = ("Question", "A", "B", "V" if paired else "U", "Z", "p", "Holm p", "r")
    caption = "Wilcoxon signed-rank tests" if paired else "Mann-Whitney tests"
    note = "Z is positive where A has the higher values. p is from the normal approximation."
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


def _values(found: Ranked) -> dict[str, object]:
    names = ("friedman", "wilcoxon") if found.paired else ("kruskal_wallis", "mann_whitney")
    normal = {level: shapiro_wilk(scores) for level, scores in found.scores.items()}
    pairs: list[dict[str, object]] = []
    for (a, b), pair in found.pairs.items():
        pairs.append({"a": a, "b": b, **(asdict(pair) if pair else {}), "p_holm": found.holm[a, b]})
        if found.paired and (pratt := ranks.wilcoxon(found.scores[a], found.scores[b], pratt=True)):
            pairs[-1]["Z_pratt"] = pratt.Z
    return {
        "means": {level: float(scores.mean()) for level, scores in found.scores.items()},
        "shapiro": {level: each and asdict(each) for level, each in normal.items()},
        names[0]: found.omnibus and asdict(found.omnibus),
        names[1]: pairs,
    }
