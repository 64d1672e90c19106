"""t tests with Cohen's d, normality, and the reliability of a questionnaire.

Each gives None where there are too few values, or they do not vary.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.special import stdtr, stdtrit

from jostle._apps.study.stats.cells import Floats


@dataclass(frozen=True)
class TTest:
    diff: float
    ci95: tuple[float, float]
    t: float
    df: float
    p: float
    p_greater: float
    """One-sided, that the first sample is the higher."""
    d_z: float | None
    """Of paired samples: over the standard deviation of the differences."""
    d_pooled_sd: float


@dataclass(frozen=True)
class Normality:
    W: float
    p: float


@dataclass(frozen=True)
class Reliability:
    alpha: float
    standardized: float | None
    if_dropped: tuple[float | None, ...]


def paired_t(a: Floats, b: Floats) -> TTest | None:
    if not _varies(a - b, a):
        return None
    deviation = float((a - b).std(ddof=1))
    return _t(a, b, deviation / math.sqrt(len(a)), len(a) - 1, float((a - b).mean()) / deviation)


def welch_t(a: Floats, b: Floats) -> TTest | None:
    """For two groups, whose variances may differ."""
    if min(len(a), len(b)) < 2 or not (_varies(a, a) or _varies(b, b)):
        return None
    of_a, of_b = float(a.var(ddof=1)) / len(a), float(b.var(ddof=1)) / len(b)
    df = (of_a + of_b) ** 2 / (of_a**2 / (len(a) - 1) + of_b**2 / (len(b) - 1))
    return _t(a, b, math.sqrt(of_a + of_b), df, None)


def shapiro_wilk(values: Floats) -> Normality | None:
    if not 3 <= len(values) <= 5000 or not _varies(values, values):
        return None
    w, p = stats.shapiro(values)
    return Normality(float(w), float(p))


def cronbach(scores: Floats) -> Reliability | None:
    """Of (people, items)."""
    alpha = _alpha(scores)
    if alpha is None:
        return None
    all_vary = all(_varies(item, item) for item in scores.T)
    return Reliability(
        alpha,
        _alpha(scores / scores.std(axis=0)) if all_vary else None,
        tuple(_alpha(np.delete(scores, item, axis=1)) for item in range(scores.shape[1])),
    )


def _alpha(scores: Floats) -> float | None:
    items, sums = scores.shape[1], scores.sum(axis=1)
    if items < 2 or not _varies(sums, scores):
        return None
    return float(items / (items - 1) * (1 - scores.var(axis=0).sum() / sums.var()))


def _t(a: Floats, b: Floats, error: float, df: float, d_z: float | None) -> TTest:
    diff = float(a.mean() - b.mean())
    t, reach = diff / error, error * float(stdtrit(df, 0.975))
    pooled = math.sqrt((len(a) * a.var() + len(b) * b.var()) / (len(a) + len(b) - 2))
    two_sided, greater = float(2 * stdtr(df, -abs(t))), float(stdtr(df, -t))
    return TTest(diff, (diff - reach, diff + reach), t, df, two_sided, greater, d_z, diff / pooled)


def _varies(values: Floats, scale: Floats) -> bool:
    return len(values) > 1 and bool(np.ptp(values) > 1e-12 * np.abs(scale).max())
