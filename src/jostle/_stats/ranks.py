"""Tests on ranks, corrected for ties, with p from the large-sample distribution.

Each gives None where every value is tied, since nothing can then be said.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtr
from scipy.stats import rankdata

from jostle._stats.cells import Floats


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
    """Of (people, conditions)."""
    people, count = scores.shape
    ranks = ranks_of(scores) - (count + 1) / 2
    total = float(np.square(ranks).sum())
    if not total:
        return None
    chi2 = (count - 1) * float(np.square(ranks.sum(axis=0)).sum()) / total
    return Omnibus(chi2, count - 1, float(chdtrc(count - 1, chi2)), chi2 / people / (count - 1))


def kruskal_wallis(groups: Sequence[Floats]) -> Omnibus | None:
    ranks = ranks_of(np.concatenate(groups))
    ranks -= ranks.mean()
    total = float(np.square(ranks).sum())
    if not total or len(groups) < 2:
        return None
    parts = np.split(ranks, np.cumsum([len(group) for group in groups])[:-1])
    share = sum(float(part.sum()) ** 2 / len(part) for part in parts) / total
    h, df = (len(ranks) - 1) * share, len(groups) - 1
    return Omnibus(h, df, float(chdtrc(df, h)), share)


def wilcoxon(a: Floats, b: Floats, *, pratt: bool = False) -> RankPair | None:
    """Signed ranks. Pairs that do not differ are dropped before ranking, or by Pratt, after."""
    ranks = signed_ranks(a, b, pratt=pratt)
    if not len(ranks):
        return None
    deviation = math.sqrt(float(np.square(ranks).sum())) / 2
    v = float(ranks[ranks > 0].sum())
    return _normal(v, float(np.abs(ranks).sum()) / 2, deviation, len(ranks))


def mann_whitney(a: Floats, b: Floats) -> RankPair | None:
    ranks = ranks_of(np.concatenate([a, b]))
    variance = len(a) * len(b) * float(ranks.var()) / max(len(ranks) - 1, 1)
    if not variance:
        return None
    u = float(ranks[: len(a)].sum()) - len(a) * (len(a) + 1) / 2
    return _normal(u, len(a) * len(b) / 2, math.sqrt(variance), len(ranks))


def _normal(statistic: float, expected: float, deviation: float, n: int) -> RankPair:
    z = (statistic - expected) / deviation
    nearer = max(abs(z) - 0.5 / deviation, 0.0)
    return RankPair(statistic, n, z, float(2 * ndtr(-abs(z))), float(2 * ndtr(-nearer)), z / n**0.5)


def signed_ranks(a: Floats, b: Floats, *, pratt: bool = False) -> Floats:
    """Of the pairs that differ."""
    differences = _rounded(a - b, float(np.abs([a, b]).max(initial=0.0)))
    if not pratt:
        differences = differences[differences != 0]
    signed = rankdata(np.abs(differences)) * np.sign(differences)
    return np.asarray(signed[differences != 0])


def ranks_of(values: Floats) -> Floats:
    """Along the last axis. Ties share the mean of their ranks."""
    return np.asarray(rankdata(_rounded(values, float(np.abs(values).max(initial=0.0))), axis=-1))


def _rounded(values: Floats, scale: float) -> Floats:
    """Means of repetitions that are equal on paper differ in their last bits, and have to tie."""
    return np.round(values / 10 ** math.ceil(math.log10(scale)), 11) if scale else values
