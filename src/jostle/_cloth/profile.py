"""The control curve of Larboulette and Cani (2004): it keeps its length by forming waves.

Compression is the share of the distance between the curve's ends that a pose has taken away.
"""

import numpy as np

from jostle._cloth.folds import Folds, heights
from jostle._core.arrays import Floats

KEPT_TO = 0.4
"""The length is kept up to this compression. Beyond it real folds lie over each other, and ours
level off towards `MOST`."""
MOST = 0.5
_STEPS = 33
_SAMPLES_A_WAVE = 48
_LAG = 0.3  # of a wavelength: how high a stage stands before the next one stirs


def section(folds: Folds) -> tuple[Floats, Floats]:
    """(points,) metres along the curve from its middle, and (points, stages) heights there."""
    length_m = folds.placement.length_m
    count = _SAMPLES_A_WAVE * max(1, round(length_m / folds.placement.wavelength_m))
    along_m = np.linspace(-0.5 * length_m, 0.5 * length_m, count + 1)
    return along_m, heights(folds, along_m, np.zeros(count + 1))


def amplitudes_m(folds: Folds, compressions: Floats) -> Floats:
    """(compressions, stages): the factors on `heights` at which the curve has its rest length."""
    along_m, shape = section(folds)
    run = np.diff(along_m) * (1.0 - compressions[:, None])
    rise, lag_m = np.diff(shape, axis=0).T, _LAG * folds.placement.wavelength_m

    def staged(front_m: Floats) -> Floats:
        # A stage starts softly, and all of them close on the same height.
        ahead = np.maximum(front_m[:, None] - lag_m * np.arange(folds.stages), 0.0)
        return np.asarray(1.5 * lag_m * np.tanh(ahead / (1.5 * lag_m)) + 0.1 * ahead)

    low = np.zeros(len(compressions))
    high = low + 10.0 * folds.placement.length_m
    for _ in range(32):
        middle = 0.5 * (low + high)
        is_long = np.hypot(run, staged(middle) @ rise).sum(axis=1) > folds.placement.length_m
        low, high = np.where(is_long, low, middle), np.where(is_long, middle, high)
    return staged(np.where(compressions > 0.0, low, 0.0))


def amplitude_table(folds: Folds) -> Floats:
    """(steps, stages), at even steps of the square root of compression, in which waves grow
    almost linearly, from none to `MOST`."""
    compressions = MOST * np.linspace(0.0, 1.0, _STEPS) ** 2
    return amplitudes_m(folds, _folded(compressions, folds.placement.slack))


def _folded(compressions: Floats, slack: float) -> Floats:
    """How much of each compression goes into folds: little below `slack`, and at `MOST` all.

    A curve that keeps its length rises as the square root of compression, so a tenth of a bend
    gives a third of the height. Worn cloth first shifts and gives. This curve is our assumption.
    """
    if slack == 0.0:
        return compressions
    return compressions**3 / (compressions**2 + slack**2) * (1.0 + (slack / MOST) ** 2)
