"""Curves through time."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from jostle._core.arrays import Floats
from jostle._core.series import windows

FPS = 60.0


def frame_at(time_s: float) -> int:
    return round(time_s * FPS)


def smoothstep(values: ArrayLike, start: float | Floats = 0.0, end: float | Floats = 1.0) -> Floats:
    """From 0 at `start` to 1 at `end`, with no slope at either."""
    share = np.clip((np.asarray(values) - start) / (end - start), 0.0, 1.0)
    return np.asarray(share * share * (3.0 - 2.0 * share))


def least_jerk(progress: ArrayLike) -> Floats:
    """How people move from one rest to another."""
    t = np.clip(progress, 0.0, 1.0)
    return np.asarray(t**3 * (10.0 - 15.0 * t + 6.0 * t * t))


def ease(times_s: Floats, start_s: float, end_s: float) -> Floats:
    """From 0 to 1. Like a reach, it spends longer arriving than leaving."""
    t = np.clip((times_s - start_s) / (end_s - start_s), 0.0, 1.0)
    return least_jerk(t + 0.22 * t * (1.0 - t))


def during(times_s: Floats, start_s: float, end_s: float, fade_s: float) -> Floats:
    """1 between two times, and 0 from `fade_s` outside them."""
    return ease(times_s, start_s - fade_s, start_s) - ease(times_s, end_s, end_s + fade_s)


def pulse(times_s: Floats, start_s: float, end_s: float) -> Floats:
    """From 0 up to 1 and back."""
    return np.asarray(np.sin(np.pi * np.clip((times_s - start_s) / (end_s - start_s), 0, 1)) ** 2)


def keyed(times_s: Floats, keys: Mapping[float, float]) -> Floats:
    """A smooth curve through values at rising times. It overshoots none, and holds its ends."""
    at, values = np.array(list(keys.items()), dtype=float).T
    spans = np.diff(at)
    slopes = np.diff(values) / spans
    product, total = slopes[:-1] * slopes[1:], slopes[:-1] + slopes[1:]
    speeds = np.pad(2.0 * np.maximum(product, 0.0) / np.where(product > 0, total, 1.0), 1)
    i = np.clip(np.searchsorted(at, times_s) - 1, 0, len(spans) - 1)
    t = np.clip((times_s - at[i]) / spans[i], 0.0, 1.0)
    lean = spans[i] * t * (1 - t) * (speeds[i] * (1 - t) - speeds[i + 1] * t)
    return np.asarray(values[i] + (values[i + 1] - values[i]) * t * t * (3 - 2 * t) + lean)


def blurred(track: Floats, width_s: float) -> Floats:
    """A (frames,) track averaged under a bell of this full width."""
    half = frame_at(0.5 * width_s)
    bell = np.hanning(2 * half + 1)
    return np.convolve(np.pad(track, half, mode="edge"), bell / bell.sum(), mode="valid")


def beneath(ceiling: Floats, width_s: float) -> Floats:
    """A smooth (frames,) track that keeps close under another."""
    return blurred(windows(ceiling, frame_at(0.5 * width_s), "held").min(axis=1), width_s)


def sprung(track: Floats, period_s: float, damping: float) -> Floats:
    """A (frames,) track as a mass on a spring follows it: late, and under `damping` 1 too far."""
    phase = 2 * np.pi * np.arange(len(track)) / (FPS * period_s)
    response = np.exp(-damping * phase) * np.sin(np.sqrt(1.0 - damping**2) * phase)
    moved = np.convolve(track - track[0], response / response.sum())[: len(track)]
    return np.asarray(track[0] + moved)
