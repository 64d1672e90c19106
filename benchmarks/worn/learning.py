"""Fitting the prior's network to examples, by Adam with dropout."""

import numpy as np

from jostle._core.arrays import Floats
from jostle._motion.headset import cues, prior

_BATCH, _RATE, _DECAY = 256, 3e-3, 0.15
_DROPPED, _CUE_NOISE = 0.25, 0.1
_USUAL = np.array(
    [
        *[[0.2] * 3] * 5,
        *[[0.6, 0.25, 0.25]] * 2,
        *[[0.4] * 3] * 2,
        *[[0.06, 0.4, 0.06]] * 2,
        *[[0.3, 0.35, 0.3]] * 2,
        [0.12, 0.04, 0.12],
    ],
    np.float32,
).ravel()
"""An error of this size in each guess costs the same. Larger ones count in proportion."""


def fitted(values: Floats, truths: Floats, steps: int, seed: int = 0) -> dict[str, Floats]:
    """The fields of `prior.NETWORK`."""
    random, middle = np.random.default_rng(seed), np.median(truths, axis=0)
    inputs = np.column_stack([values, np.ones(len(values))]).astype(np.float32)
    wanted = ((truths - middle) / _USUAL).astype(np.float32)
    shapes = [prior.NETWORK[name].shape for name in ("to_hidden", "from_hidden", "direct")]
    weights = [
        (size * random.normal(size=shape)).astype(np.float32)
        for size, shape in zip((0.1, 0.01, 0.0), shapes, strict=True)
    ]
    means, squares = ([np.zeros_like(each) for each in weights] for _ in range(2))
    noise = _CUE_NOISE * random.standard_normal((16 * _BATCH, cues.COUNT + 1), np.float32)
    noise[:, -1] = 0.0
    masks = (random.random((16 * _BATCH, prior.HIDDEN)) > _DROPPED) / np.float32(1 - _DROPPED)
    for step in range(1, steps + 1):
        rows, (a, b) = (
            random.integers(len(inputs), size=_BATCH),
            random.integers(15 * _BATCH, size=2),
        )
        x, kept = inputs[rows] + noise[a : a + _BATCH], masks[b : b + _BATCH]
        sums = x @ weights[0]
        root = np.sqrt(sums * sums + 0.25)
        ramps = 0.5 * (sums + root) * kept
        error = ramps @ weights[1] + x @ weights[2] - wanted[rows]
        error /= np.sqrt(error * error + 0.1)
        slopes = x.T @ (error @ weights[1].T * ramps / root), ramps.T @ error, x.T @ error
        rate = _RATE * min(step / 100, 1.0) * (1.0 - step / (steps + 1))
        for weight, mean, square, slope in zip(weights, means, squares, slopes, strict=True):
            mean += 0.1 * (slope - mean)
            square += max(0.005, 1 / step) * (slope * slope - square)
            weight -= rate * (mean / np.sqrt(square + 1e-8) + _DECAY * weight)
    direct = weights[2] * _USUAL
    direct[-1] += middle
    least, most = np.percentile(truths, [0.02, 99.98], axis=0)
    named = {"to_hidden": weights[0], "from_hidden": weights[1] * _USUAL, "direct": direct}
    return named | {"least": least, "most": most}
