"""Which means differ: Newman-Keuls, and Holm's correction."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, ndtr

_Z = np.linspace(-8.5, 8.5, 137)


@dataclass(frozen=True)
class Range:
    high: str
    low: str
    diff: float
    span: int
    """How many of the sorted means lie from one to the other, both counted."""
    q: float
    p_range: float
    p: float
    """The largest `p_range` of any range that holds this one, which is the step-down rule."""


def newman_keuls(means: Mapping[str, float], mse: float, df: float, count: float) -> list[Range]:
    """Every pair, widest first. `count` is the cells behind each mean, and `mse` is over zero."""
    order = sorted(means, key=lambda name: means[name])
    found: dict[tuple[int, int], Range] = {}
    for span in range(len(order), 1, -1):
        for low in range(len(order) - span + 1):
            high = low + span - 1
            diff = means[order[high]] - means[order[low]]
            q = diff / math.sqrt(mse / count)
            p = range_tail(q, span, df)
            wider = [found[at].p for at in ((low - 1, high), (low, high + 1)) if at in found]
            found[low, high] = Range(order[high], order[low], diff, span, q, p, max([p, *wider]))
    return list(found.values())


def range_tail(q: float, means: int, df: float) -> float:
    """The chance that the studentized range exceeds q, to about 1e-10.

    Both integrands are smooth and die away, where the trapezoid rule converges exponentially.
    scipy's adaptive integration takes tens of times as long.
    """
    least, most = 0.5 * np.log(chdtri(df, [1 - 1e-12, 1e-12]) / df)
    log_s = np.linspace(least, most, max(48, int((most - least) / 0.06)))
    weights = np.exp(df * (log_s - 0.5 * np.expm1(2 * log_s)))
    inside = ndtr(_Z) - ndtr(_Z - q * np.exp(log_s)[:, None])
    density = np.exp(-0.5 * _Z**2)
    beyond = (ndtr(_Z) ** (means - 1) - inside ** (means - 1)) @ density * means / density.sum()
    return float(np.clip(beyond @ weights / weights.sum(), 0.0, 1.0))


def holm(ps: Sequence[float | None]) -> list[float | None]:
    """Adjusted p values, in the same order. Tests that could not be made do not count."""
    made = sorted((p, index) for index, p in enumerate(ps) if p is not None)
    adjusted: list[float | None] = [None] * len(ps)
    highest = 0.0
    for rank, (p, index) in enumerate(made):
        adjusted[index] = highest = max(highest, min(1.0, p * (len(made) - rank)))
    return adjusted
