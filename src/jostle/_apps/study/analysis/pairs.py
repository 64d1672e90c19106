"""The comparisons that follow an ANOVA."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise, product

import numpy as np

from jostle._apps.study.analysis.apa import crossed, is_significant, number, p_value
from jostle._apps.study.analysis.tables import Table
from jostle._apps.study.stats.anova import Effect
from jostle._apps.study.stats.cells import Cells
from jostle._apps.study.stats.means import TTest, paired_t, welch_t
from jostle._apps.study.stats.posthoc import Range, holm, newman_keuls

_MOST_MEANS = 30  # Newman-Keuls says little about more, and takes long


@dataclass(frozen=True)
class Pair:
    high: str
    low: str
    diff: float
    q: float | None
    p_newman_keuls: float | None
    t_test: TTest | None
    p_holm: float | None

    def p(self, method: str) -> float | None:
        """Holm's stands in where Newman-Keuls does not apply."""
        use_holm = method == "holm" or self.p_newman_keuls is None
        return self.p_holm if use_holm else self.p_newman_keuls


def compare(cells: Cells, effects: Mapping[str, Effect], names: Sequence[str]) -> list[Pair]:
    """The pairs of an effect's cells that differ in one factor only."""
    places = list(product(*map(cells.levels, names)))
    scores = {place: cells.scores(dict(zip(names, place, strict=True))) for place in places}
    means = {" / ".join(place): float(each.mean()) for place, each in scores.items()}
    ranges = _ranges(cells, effects, names, means, [len(each) for each in scores.values()])
    pairs = []
    for two in combinations(places, 2):
        differing = [name for name, a, b in zip(names, *two, strict=True) if a != b]
        if len(differing) > 1:
            continue
        low, high = sorted(two, key=lambda place: means[" / ".join(place)])
        test = (paired_t if differing[0] in cells.within else welch_t)(scores[high], scores[low])
        above, below = " / ".join(high), " / ".join(low)
        found = ranges.get((above, below))
        q, p = (found.q, found.p) if found else (None, None)
        pairs.append(Pair(above, below, means[above] - means[below], q, p, test, None))
    adjusted = holm([pair.t_test.p if pair.t_test else None for pair in pairs])
    return [replace(pair, p_holm=p) for pair, p in zip(pairs, adjusted, strict=True)]


def _ranges(
    cells: Cells,
    effects: Mapping[str, Effect],
    names: Sequence[str],
    means: Mapping[str, float],
    people: Sequence[int],
) -> dict[tuple[str, str], Range]:
    """Cells of an interaction also differ by its main effects, so their error terms are pooled.

    No one error term serves for factors within and between together.
    """
    within = [name for name in names if name in cells.within]
    if 0 < len(within) < len(names) or len(means) > _MOST_MEANS:
        return {}
    terms = [each for key, each in effects.items() if set(key.split(":")) <= set(names)]
    error, df = sum(each.ss_error for each in terms), sum(each.df2 for each in terms)
    if not error:
        return {}
    each_gives = cells.means[0].size / (len(means) if within else 1)
    count = each_gives / float(np.mean(1 / np.array(people)))
    ranges = newman_keuls(means, error / df, df if within else terms[0].df2, count)
    return {(each.high, each.low): each for each in ranges}


def ordering(means: Mapping[str, float], differing: set[tuple[str, str]]) -> str:
    """Which (high, low) differ: `a > b = c` where that is the whole truth, or else `a > c; ...`."""
    order = sorted(means, key=lambda name: -means[name])
    tiers = [[order[0]]]
    for high, low in pairwise(order):
        if (high, low) in differing:
            tiers.append([])
        tiers[-1].append(low)
    if not differing:
        return "no pair differs"
    if differing == {two for pair in combinations(tiers, 2) for two in product(*pair)}:
        return " > ".join(" = ".join(tier) for tier in tiers)
    above: dict[tuple[str, ...], list[str]] = {}
    for high in order:
        above.setdefault(tuple(low for low in order if (high, low) in differing), []).append(high)
    return "; ".join(
        f"{', '.join(highs)} > {', '.join(lows)}" for lows, highs in above.items() if lows
    )


def pairs_table(effect: str, pairs: Sequence[Pair], alpha: float, method: str) -> Table:
    header = ("Higher", "Lower", "Difference", "q", "Newman-Keuls p", "t", "df", "Holm p", "d")
    rows = []
    for pair in pairs:
        test = pair.t_test
        t, df, d = (test.t, test.df, test.d_pooled_sd) if test else (None, None, None)
        by_range = number(pair.q), p_value(pair.p_newman_keuls)
        by_t = number(t), number(df, 1).removesuffix(".0"), p_value(pair.p_holm), number(d)
        rows.append((pair.high, pair.low, number(pair.diff), *by_range, *by_t))
    strong = frozenset(i for i, pair in enumerate(pairs) if is_significant(pair.p(method), alpha))
    note = (
        "Holm's p is of paired t tests, or Welch's between groups, and d uses the pooled SD. "
        "Unlike Holm, Newman-Keuls lets false positives mount up beyond three means."
    )
    return Table(f"Pairs of {crossed(effect)}", header, rows, note, strong, folded=True)
