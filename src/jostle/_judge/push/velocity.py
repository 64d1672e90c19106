"""Velocity from sampled paths: smoothed as far as their noise needs, or fitted over one push."""

import math
from dataclasses import dataclass

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.series import interpolated, local_lines

_SPEED_NOISE_M_S = 0.02
_WIDEST_S = 0.09
_GLITCH_M = 0.02
_STRIDE_S = (0.8, 1.6)
_MOST_KNOTS = 9
_TOPPLING = 0.2  # of the mean acceleration in the push
_FREER = 0.1  # a force of any shape must leave this share of the error, or less, to be believed

_SHARES = np.linspace(0.0, 1.0, 201)
_FORCES = [
    np.sin(np.pi * _SHARES),
    *(
        _SHARES**rise * (1 - _SHARES) ** fall
        for rise, fall in ((0, 0), (2, 2), (0, 1), (1, 0), (1, 2), (2, 1), (0, 3), (1, 4), (1, 7))
    ),
]
"""How a push's force may run from its start to its end: rounded, flat, peaked and skewed."""


def _integral(values: Floats) -> Floats:
    return np.concatenate([[0.0], np.cumsum(values[1:] + values[:-1]) / (2 * (len(values) - 1))])


_GAINS = [_integral(force) / _integral(force)[-1] for force in _FORCES]
_TRAVELS = [_integral(gain) for gain in _GAINS]


@dataclass(frozen=True, eq=False)
class Change:
    """A change of velocity."""

    start_s: float
    end_s: float
    before_m_s: Floats
    gained_m_s: Floats

    @property
    def speed_m_s(self) -> float:
        return float(np.linalg.norm(self.gained_m_s))


def noise_m(path: Floats) -> float:
    """The deviation of a (frames, axes) path's jitter, from its fourth differences."""
    if len(path) < 12:
        return 0.0
    typical = np.median(np.abs(np.diff(path, 4, axis=0)), axis=0).max()
    return float(typical / 0.6745 / math.sqrt(70))


def without_glitches(path: Floats) -> Floats:
    """The path without the leaps of a frame or two that swapped markers cause."""
    if len(path) < 5:
        return path
    around = np.lib.stride_tricks.sliding_window_view(path, 5, axis=0)
    middle = np.median(around, axis=-1)
    leaps = np.abs(path[2:-2] - middle) > _GLITCH_M + 5 * noise_m(path)
    # A quick, real turn leaves the median too, but its neighbours lead up to it.
    ends = np.abs(around[..., 0] - around[..., 4]) + np.abs(around[..., 1] - around[..., 3])
    bad = np.zeros(len(path), dtype=bool)
    bad[2:-2] = (leaps & (np.abs(path[2:-2] - middle) > 0.25 * ends)).any(axis=1)
    frames = np.arange(len(path))
    return interpolated(frames, frames[~bad], path[~bad])


def smoothing_s(path: Floats, fps: float) -> float:
    """The width of the Gaussian that brings the noise in this path's velocity down to 2 cm/s."""
    variance = (noise_m(path) / _SPEED_NOISE_M_S) ** 2 / (4 * math.sqrt(math.pi) * fps)
    return min(float(variance ** (1 / 3)), _WIDEST_S)


def velocity_of(path: Floats, fps: float, width_s: float) -> Floats:
    """(frames, axes): the slope of a line through each frame's neighbours, weighted by a Gaussian.

    The line needs no made-up frames past the ends, where a short take often has its push.
    """
    if len(path) < 2:
        return np.zeros_like(path)
    return local_lines(path, width_s * fps, 3.5)[1] * fps


def without_stride(
    path: Floats, velocity: Floats, start: int, end: int, rate_hz: float
) -> Floats | None:
    """The path less the surge and sway of the stride that leads up to frame `start`, carried on
    past `end`. None unless the velocity repeats. `rate_hz` is frames to an adult's second."""
    lead, (least, most) = round(0.4 * rate_hz), (round(each * rate_hz) for each in _STRIDE_S)
    lags = np.arange(max(least, end - start), min(most, start - lead) + 1)
    if not len(lags):
        return None
    frames = np.arange(start - lead, start + 1)
    strays = velocity[frames] - velocity[frames - lags[:, None]]
    errors = np.sqrt(np.mean(strays**2, axis=1)).sum(axis=1)
    lag = int(lags[errors.argmin()])
    stride = path[start - lag : start + 1]
    if errors.min() > 0.7 * velocity[start - lag : start].std(axis=0).sum():
        return None
    sway = stride - np.linspace(stride[0], stride[-1], lag + 1)
    return np.asarray(path - sway[(np.arange(len(path)) - start) % lag])


def value_at(values: Floats, fps: float, time_s: float) -> Floats:
    """(frames, axes) to (axes,), between frames."""
    frames = np.arange(len(values))
    return interpolated(time_s * fps, frames, values)


def fitted(path: Floats, fps: float, rough: Change, width_s: float, *, topples: bool) -> Change:
    """A rough change made exact, by fitting steady travel, one push and braking to the positions.

    Smoothing rounds off the peak of the velocity and smears its start; a fit does neither, and
    times the start between frames. `width_s` is the smoothing that the path's noise calls for.
    A body that `topples` may go on gaining a little speed.
    """
    margin_s = max(0.08 + 3 * width_s, 2.5 / fps)
    first = max(math.floor((rough.start_s - margin_s) * fps), 0)
    last = min(math.ceil((rough.end_s + margin_s) * fps), len(path) - 1)
    if last - first < 7:
        return rough
    times, places = np.arange(first, last + 1) / fps, path[first : last + 1] - path[first]
    length_s = rough.end_s - rough.start_s
    start_s, end_s = rough.start_s + 0.15 * length_s, rough.end_s - 0.1 * length_s
    best = (math.inf, 0, start_s, end_s, np.zeros((4, path.shape[1])))
    chance = 8 * noise_m(path) ** 2
    for shape in range(len(_FORCES)):
        trial, reach_s = (math.inf, shape, start_s, end_s, best[4]), 0.28 * length_s
        for _ in range(4):
            tried = np.linspace(-reach_s, reach_s, 7)
            starts, ends = (
                each.ravel() for each in np.meshgrid(trial[2] + tried, trial[3] + tried)
            )
            starts = np.maximum(starts, times[0])
            ends = np.maximum(np.minimum(ends, times[-1]), starts + 0.25 / fps)
            errors, terms = _fits(times, places, shape, starts, ends, _TOPPLING * topples)
            pick = int(np.argmin(errors))
            trial = (float(errors[pick]), shape, starts[pick], ends[pick], terms[pick])
            reach_s /= 3.5
        # Noise must not choose the shape: another has to beat the rounded one by more than chance.
        trial = (trial[0] + (shape > 0) * chance, *trial[1:])
        best = min(best, trial, key=lambda each: each[0])
    _, shape, start_s, end_s, terms = best
    terms[1:3] = _freed(path, fps, Change(start_s, end_s, terms[1], terms[2]), shape, margin_s)
    # Shapes differ most in their faint first moments, so all are timed by the same two marks.
    faint, plain = np.interp([0.02, 0.1], _GAINS[shape], _SHARES)
    onset_s = start_s + max(faint - 0.79 * (plain - faint), 0.0) * (end_s - start_s)
    return _cut_off(path, fps, Change(float(onset_s), float(end_s), terms[1], terms[2]))


def _cut_off(path: Floats, fps: float, fit: Change) -> Change:
    """The fit, ended where a clean path shows its force to stop dead. Toppling may follow so
    closely that the fit takes it for more of the push, or some of the push for toppling."""
    first = max(math.floor(fit.start_s * fps) - 1, 0)
    velocity = np.diff(path[first : math.ceil(fit.end_s * fps) + 5], axis=0) * fps
    pulls = np.diff(velocity, axis=0) @ fit.gained_m_s / max(fit.speed_m_s, 1e-9)
    if len(pulls) < 6 or pulls.max() < 50.0 * noise_m(path) * fps:
        return fit
    shares, peak = pulls / pulls.max(), int(pulls.argmax())
    stop = peak + int(np.argmax(shares[peak:] < 0.1))
    if stop < 4 or shares[stop - 2] < 0.6 or np.abs(shares[stop : stop + 2]).max() > 0.1:
        return fit
    end_s = (first + stop - 0.5 + shares[stop - 1]) / fps
    return Change(fit.start_s, float(end_s), fit.before_m_s, velocity[stop] - fit.before_m_s)


def _freed(path: Floats, fps: float, fit: Change, shape: int, margin_s: float) -> Floats:
    """(2, axes): the velocity before and its gain, under a force of any shape, where the path is
    clean enough to show that the force was not of the fitted one. It may tail off for longer."""
    length_s, kept = fit.end_s - fit.start_s, np.array([fit.before_m_s, fit.gained_m_s])
    knots = min(int(length_s * fps / 1.5), _MOST_KNOTS)
    if knots < 3 or fit.speed_m_s == 0:
        return kept
    way, first = fit.gained_m_s / fit.speed_m_s, max(math.floor((fit.start_s - margin_s) * fps), 0)
    peak = min(round(fit.end_s * fps), len(path) - 1)
    # The tail lasts for as long as the push goes on fading.
    gains = np.diff(path[peak : peak + round(1.5 * length_s * fps) + 2] @ way, 2)
    fades = (gains > 1e-3 * fit.speed_m_s / length_s / fps**2) & (
        np.diff(gains, append=0.0) <= 1e-9
    )
    tail_s = (peak + 1 + int(np.argmin(np.append(fades, False)))) / fps
    last = math.ceil((tail_s + margin_s) * fps)
    if last >= len(path) or fit.start_s * fps < first + 2:
        return kept
    times, places = np.arange(first, last + 1) / fps, path[first : last + 1] - path[first]
    # Knots crowd at the start, where a blow has its peak.
    marks = np.linspace(0.0, 1.0, knots) ** 1.5
    gained = np.array([_integral(np.interp(_SHARES, marks, row)) for row in np.eye(knots)])
    travels, trials = [_integral(each) for each in gained], []
    for end_s in np.linspace(min(fit.end_s, tail_s) - 0.15 * length_s, tail_s + 1 / fps, 25):
        span_s, after = end_s - fit.start_s, np.maximum(times - end_s, 0.0)
        during = [np.interp((times - fit.start_s) / span_s, _SHARES, each) for each in travels]
        pushed = span_s * np.array(during) + np.outer(gained[:, -1], after)
        basis = np.vstack([np.ones(len(times)), times - times[0], after**2, pushed]).T
        terms = np.linalg.lstsq(basis, places, rcond=None)[0]
        trials.append((float(np.sum((basis @ terms - places) ** 2)), terms))
    error, terms = min(trials, key=lambda each: each[0])
    (rigid,), _ = _fits(
        times, places, shape, np.array([fit.start_s]), np.array([fit.end_s]), _TOPPLING
    )
    if error > _FREER * rigid:
        return kept
    velocity = gained.T @ terms[3:]
    return np.array([terms[1], velocity[np.argmax(velocity @ way)]])


def _fits(
    times_s: Floats, places: Floats, shape: int, starts_s: Floats, ends_s: Floats, toppling: float
) -> tuple[Floats, Floats]:
    """For each span, the squared error and (4, axes) of place, velocity, gain and braking."""
    lengths = (ends_s - starts_s)[:, None]
    after = np.maximum(times_s - ends_s[:, None], 0.0)
    during = np.interp((times_s - starts_s[:, None]) / lengths, _SHARES, _TRAVELS[shape]) * lengths
    basis = np.stack(np.broadcast_arrays(1.0, times_s - times_s[0], during + after, after**2), 1)

    def solved(basis: Floats) -> Floats:
        normal = basis @ basis.swapaxes(1, 2) + 1e-12 * np.eye(4)
        return np.asarray(np.linalg.solve(normal, basis @ places))

    terms = solved(basis)
    # The body may go on to topple, but to speed up more than that would be more of the push.
    gains = 2.0 * np.sum(terms[:, 2] * terms[:, 3], axis=-1) * lengths[:, 0]
    basis[gains > toppling * np.sum(terms[:, 2] ** 2, axis=-1), 3] = 0.0
    terms = solved(basis)
    return np.sum((basis.swapaxes(1, 2) @ terms - places) ** 2, axis=(1, 2)), terms
