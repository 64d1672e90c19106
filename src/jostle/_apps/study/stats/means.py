"""t tests with Cohen's d, normality, and the reliability of a questionnaire.

Each gives None where there are too few values, or they do not vary.
"""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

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
    return _t(a, b, stats.ttest_rel(a, b), float((a - b).mean() / (a - b).std(ddof=1)))


def welch_t(a: Floats, b: Floats) -> TTest | None:
    """For two groups, whose variances may differ."""
    if min(len(a), len(b)) < 2 or not (_varies(a, a) or _varies(b, b)):
        return None
    with warnings.catch_warnings(action="ignore"):  # that one group does not vary
        return _t(a, b, stats.ttest_ind(a, b, equal_var=False), None)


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


def _t(a: Floats, b: Floats, test: Any, d_z: float | None) -> TTest:
    diff = float(a.mean() - b.mean())
    t, df, p, low, high = map(
        float, (test.statistic, test.df, test.pvalue, *test.confidence_interval())
    )
    pooled = math.sqrt((len(a) * a.var() + len(b) * b.var()) / (len(a) + len(b) - 2))
    return TTest(diff, (low, high), t, df, p, p / 2 if t > 0 else 1 - p / 2, d_z, diff / pooled)


def _varies(values: Floats, scale: Floats) -> bool:
    return len(values) > 1 and bool(np.ptp(values) > 1e-12 * np.abs(scale).max())
