"""Logistic curves through yes or no answers, with bootstrap intervals.

A yes or no task has no guess rate, unlike a choice between two. So the curve runs from 0 to 1, less
what lapses take from both ends alike, and its threshold is always where half say yes.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import expit, ndtr, stdtrit, xlogy

from jostle._apps.study.stats.cells import Floats, Mask

RESAMPLES = 2000
_STEPS = 60
_LAPSES = np.linspace(0, 0.2, 41)
_WORTH_LAPSES = 2.71  # the deviance that they must save: p < .05 for a parameter at its bound


@dataclass(frozen=True)
class Logistic:
    """But for lapses, the share of yes is 1 / (1 + exp(-(intercept + slope * x)))."""

    intercept: float
    slope: float
    lapses: float
    """The share of answers given at random."""
    threshold: float
    """Where half say yes."""
    threshold_se: float
    """As if trials were independent, which those of one person are not."""
    deviance: float
    separated: bool
    """Yes and no do not overlap, so the slope is Firth's penalised one, and says little."""

    def share(self, x: Floats) -> Floats:
        return _share(self.intercept + self.slope * x, self.lapses)


@dataclass(frozen=True)
class Threshold:
    curve: Logistic
    interval: tuple[float, float]
    """95%. An end is infinite where the data put no bound on it."""
    resampled: Literal["participants", "trials"]
    band_x: Floats
    band: Floats
    """(2, band_x): the 95% interval of the curve."""


def fit_logistic(x: Floats, yes: Floats, total: Floats, lapses: float = 0.0) -> Logistic | None:
    """Maximum likelihood. None for one level, one answer throughout, or a level curve."""
    x, yes, total = x[total > 0], yes[total > 0], total[total > 0]
    if len(np.unique(x)) < 2 or yes.sum() in (0, total.sum()):
        return None
    intercept, slope = (float(each[0]) for each in _fit(x, yes[None], total[None], lapses))
    if abs(slope) * np.ptp(x) < 1e-9:
        return None
    threshold, share = -intercept / slope, _share(intercept + slope * x, lapses)
    weights = total * share * (1 - share) * _gain(intercept + slope * x, lapses) ** 2
    centre = weights @ x / weights.sum()
    variance = 1 / weights.sum() + (threshold - centre) ** 2 / (weights @ (x - centre) ** 2)
    deviance = float(_deviance(yes, total, share))
    separated = bool(_separated(x, yes[None], total[None])[0])
    error = math.sqrt(variance) / abs(slope)
    return Logistic(intercept, slope, lapses, threshold, error, deviance, separated)


def fit_threshold(
    x: Floats, yes: Floats, total: Floats, *, seed: int = 0, resamples: int = RESAMPLES
) -> Threshold | None:
    """The curve of everyone's answers, which are (people, levels).

    People are resampled, since one person's trials are alike. A lone person's trials are drawn
    from the curve instead, and the interval then speaks only of that person.
    """
    yes, total = yes[total.any(axis=1)], total[total.any(axis=1)]
    pooled = x, yes.sum(axis=0), total.sum(axis=0)
    curve = fit_logistic(*pooled, _likeliest_lapses(*pooled))
    if curve is None:
        return None
    people, random, tail = len(yes), np.random.default_rng(seed), 0.025
    if people > 1:
        drawn = random.multinomial(people, np.full(people, 1 / people), resamples)
        said, asked = drawn @ yes, drawn @ total
        # Plain percentiles are too narrow for few people. This is Hesterberg's expanded interval.
        tail = float(ndtr(math.sqrt(people / (people - 1)) * stdtrit(people - 1, tail)))
    else:
        asked = np.repeat(total, resamples, axis=0)
        said = random.binomial(asked.astype(int), curve.share(x)).astype(float)
    intercepts, slopes = _fit(x, said, asked, curve.lapses)

    # A resample that slopes the wrong way, or not at all, has its threshold beyond either end.
    beyond = np.copysign(np.inf, (0.5 * asked - said).sum(axis=1) * curve.slope)
    thresholds = np.divide(-intercepts, slopes, out=beyond, where=slopes * curve.slope > 0)
    ordered, skipped = np.sort(thresholds), int(tail * resamples)
    low, high = float(ordered[skipped]), float(ordered[-1 - skipped])
    if curve.separated:  # every resample agrees, but any point between yes and no fits as well
        seen = x[total.any(axis=0)]
        low = min(low, float(seen[seen < curve.threshold].max(initial=-np.inf)))
        high = max(high, float(seen[seen > curve.threshold].min(initial=np.inf)))
    band_x = np.linspace(x.min(), x.max(), 41)
    shares = np.sort(_share(intercepts + slopes * band_x[:, None], curve.lapses), axis=1)
    return Threshold(
        curve,
        (low, high),
        "participants" if people > 1 else "trials",
        band_x,
        shares[:, [skipped, -1 - skipped]].T,
    )


def _likeliest_lapses(x: Floats, yes: Floats, total: Floats) -> float:
    """Zero unless the answers show some. Ignored, they drag a steep curve to the far levels."""
    x, yes, total = x[total > 0], yes[total > 0], total[total > 0]
    if len(np.unique(x)) < 4:
        return 0.0
    lapses = _LAPSES[:, None]
    a, b = _fit(x, np.tile(yes, lapses.shape), np.tile(total, lapses.shape), lapses)
    deviances = _deviance(yes, total, _share(a[:, None] + b[:, None] * x, lapses))
    is_better = deviances[0] - deviances.min() > _WORTH_LAPSES
    return float(_LAPSES[deviances.argmin()]) if is_better else 0.0


def _share(odds: Floats, lapses: Floats | float) -> Floats:
    return np.asarray(lapses / 2 + (1 - lapses) * expit(odds))


def _gain(odds: Floats, lapses: Floats | float) -> Floats:
    """How fast the log odds of yes change with the curve's own: 1 without lapses."""
    attentive = expit(odds) * expit(-odds) + 1e-300
    return np.asarray(
        (1 - lapses) * attentive / ((1 - lapses) ** 2 * attentive + lapses * (2 - lapses) / 4)
    )


def _deviance(yes: Floats, total: Floats, share: Floats) -> Floats:
    no, seen = total - yes, yes / total
    lost = xlogy(yes, seen) + xlogy(no, 1 - seen) - xlogy(yes, share) - xlogy(no, 1 - share)
    return np.asarray(2 * lost.sum(axis=-1))


def _fit(x: Floats, yes: Floats, total: Floats, lapses: Floats | float) -> tuple[Floats, Floats]:
    """The intercept and slope of each row of (fits, levels), all by Fisher scoring at once."""
    middle, scale = float(x.mean()), float(np.ptp(x)) / 2
    z = (x - middle) / scale
    # With lapses, a stray answer no longer keeps the slope from growing without end.
    penalised = _separated(x, yes, total)[:, None] | (lapses > 0)
    a, b = np.zeros((2, len(yes), 1))
    for _ in range(_STEPS):
        share, gain = _share(a + b * z, lapses), _gain(a + b * z, lapses)
        weights = total * share * (1 - share) * gain**2 + 1e-12
        mass = weights.sum(axis=1, keepdims=True)
        centre = (weights @ z)[:, None] / mass
        apart = z - centre
        spread = (weights * apart**2).sum(axis=1, keepdims=True)
        leverage = weights * (1 / mass + apart**2 / spread) * penalised
        misses = (yes - total * share) * gain + leverage * (0.5 - share)
        turn = (misses * apart).sum(axis=1, keepdims=True) / spread
        lift = misses.sum(axis=1, keepdims=True) / mass - turn * centre
        size = np.abs(lift) + np.abs(turn)
        # Firth's term steepens the score up to twofold, so a whole step may swing for ever.
        step = np.where(penalised, 0.6, 1.0) / np.maximum(size / 5, 1.0)
        a, b = a + step * lift, b + step * turn
        if (size < np.where(penalised, 1e-4, 1e-9)).all():
            break
    return (a - b * middle / scale)[:, 0], b[:, 0] / scale


def _separated(x: Floats, yes: Floats, total: Floats) -> Mask:
    """Where the likelihood has no maximum: all yes lie to one side of all no."""
    ends = [
        (np.where(given, x, np.inf).min(axis=1), np.where(given, x, -np.inf).max(axis=1))
        for given in (yes > 0, yes < total)
    ]
    return np.asarray((ends[0][1] <= ends[1][0]) | (ends[1][1] <= ends[0][0]))
