"""Tests on ranks, corrected for ties, with p from the large-sample distribution.

Each gives None where every value is tied, since nothing can then be said.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from jostle._apps.study.stats.cells import Floats


@dataclass(frozen=True)
class Omnibus:
    chi2: float
    df: int
    p: float
    effect: float
    """Kendall's W for Friedman's test, and epsilon squared for Kruskal-Wallis."""


@dataclass(frozen=True)
class RankPair:
    statistic: float
    """Wilcoxon's V or Mann-Whitney's U, of the first sample."""
    n: int
    """Pairs that differ, or people in both groups."""
    Z: float
    """Positive where the first sample is the higher."""
    p: float
    p_continuity: float
    r: float


def friedman(scores: Floats) -> Omnibus | None:
    """Of (people, conditions). scipy's refuses two conditions."""
    people, count = scores.shape
    ranks = ranks_of(scores) - (count + 1) / 2
    total = float(np.square(ranks).sum())
    if not total:
        return None
    chi2 = (count - 1) * float(np.square(ranks.sum(axis=0)).sum()) / total
    return Omnibus(
        chi2, count - 1, float(stats.chi2.sf(chi2, count - 1)), chi2 / people / (count - 1)
    )


def kruskal_wallis(groups: Sequence[Floats]) -> Omnibus | None:
    ranks = ranks_of(np.concatenate(groups))
    if len(groups) < 2 or not np.ptp(ranks):
        return None
    h, p = stats.kruskal(*np.split(ranks, np.cumsum([len(group) for group in groups])[:-1]))
    return Omnibus(float(h), len(groups) - 1, float(p), float(h) / (len(ranks) - 1))


def wilcoxon(a: Floats, b: Floats, *, pratt: bool = False) -> RankPair | None:
    """Signed ranks. Pairs that do not differ are dropped before ranking, or by Pratt, after."""
    changes = differences(a, b)
    if not (n := int(np.count_nonzero(changes))):
        return None
    zeros = "pratt" if pratt else "wilcox"
    # One-sided, so that the statistic and Z keep their direction.
    test = stats.wilcoxon(changes, zero_method=zeros, alternative="greater", method="approx")
    expected = n * (n + 1 + 2 * pratt * (len(changes) - n)) / 4
    return _pair(float(test.statistic), expected, float(test.zstatistic), n)


def mann_whitney(a: Floats, b: Floats) -> RankPair | None:
    """scipy's gives no Z."""
    ranks = ranks_of(np.concatenate([a, b]))
    variance = len(a) * len(b) * float(ranks.var()) / max(len(ranks) - 1, 1)
    if not variance:
        return None
    u = float(ranks[: len(a)].sum()) - len(a) * (len(a) + 1) / 2
    expected = len(a) * len(b) / 2
    return _pair(u, expected, (u - expected) / math.sqrt(variance), len(ranks))


def _pair(statistic: float, expected: float, z: float, n: int) -> RankPair:
    nearer = z * (1 - 0.5 / max(abs(statistic - expected), 0.5))  # the continuity correction
    p, corrected = (math.erfc(abs(each) / math.sqrt(2)) for each in (z, nearer))
    return RankPair(statistic, n, z, p, corrected, z / n**0.5)


def differences(a: Floats, b: Floats) -> Floats:
    return _rounded(a - b, float(np.abs([a, b]).max(initial=0.0)))


def ranks_of(values: Floats) -> Floats:
    """Along the last axis. Ties share the mean of their ranks."""
    return np.asarray(
        stats.rankdata(_rounded(values, float(np.abs(values).max(initial=0.0))), axis=-1)
    )


def _rounded(values: Floats, scale: float) -> Floats:
    """Means of repetitions that are equal on paper differ in their last bits, and have to tie."""
    return np.round(values / 10 ** math.ceil(math.log10(scale)), 11) if scale else values
