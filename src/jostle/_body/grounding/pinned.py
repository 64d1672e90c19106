"""A take whose root was never tracked, as from video: the feet say where the body went."""

import numpy as np

from jostle._body.grounding.undersides import FEET, GRAVITY_H_S2, Undersides
from jostle._core.arrays import Floats
from jostle._core.series import smoothed

# Our own limits; lengths are in body heights.
_STILL = 0.08  # of the underside's rise and fall: a root that moves less was not tracked
_PLAIN_RISE = 0.025
_TOPPLES = 0.3  # how far the trunk's direction changes in a take that is more than sitting
_NOISE_S = 0.025
_LEAST_JUMP = 0.02
_BEARING = 0.02
_ON_THE_SPOT = 0.35


def is_pinned(body: Undersides, *, is_bare: bool) -> bool:
    """Whether the root keeps one height while the body's underside does not.

    A sitter who swings the legs, or a swimmer keyed about the origin, does that too. So the body
    must stand on the floor at some time, unless it is a capture that tumbles about.
    """
    rise = float(np.ptp(body.lowest))
    if rise < _PLAIN_RISE or np.ptp(body.roots[..., 1], axis=0).min() > _STILL * rise:
        return False
    stands = (body.standing.any(axis=1) & (np.abs(body.lowest) < 2 * _PLAIN_RISE)).any()
    return bool(stands or (is_bare and np.ptp(body.trunk[:, 1]) > _TOPPLES))


def pinned_error_h(body: Undersides) -> Floats:
    """(samples, 3): minus the root's path, as the supports give it."""
    error = np.zeros((len(body.lowest), 3))
    error[:, 1] = smoothed(body.lowest, _NOISE_S * body.rate_hz)
    error[:, 1] -= _flights(body.centre[:, 1] - error[:, 1], body.rate_hz)
    if np.ptp(body.roots[..., ::2], axis=0).max(axis=1).min() < _STILL * np.ptp(body.lowest):
        error[:, ::2] = _sway(body)
    return error


def _flights(resting: Floats, rate_hz: float) -> Floats:
    """How high the body is in the air, given its centre's height if it never left the floor.

    Nothing falls faster than gravity, so legs that are drawn up faster than that have jumped.
    """
    clearance = np.zeros(len(resting))
    drop, landed = GRAVITY_H_S2 / rate_hz**2, 0
    for start in (np.flatnonzero(np.diff(resting, 2) < -drop) + 1).tolist():
        if start < landed:
            continue
        steps = np.arange(1, min(round(rate_hz), len(resting) - start))
        speed = resting[start] - resting[start - 1]
        above = resting[start] + speed * steps - drop * steps * (steps + 1) / 2
        above -= resting[start + steps]
        count = int(np.argmax(above <= 0.0))
        if speed > 0.0 and count and above[:count].max() > _LEAST_JUMP:
            clearance[start + 1 : start + 1 + count], landed = above[:count], start + 1 + count
    return clearance


def _sway(body: Undersides) -> Floats:
    """(samples, 2): how the feet slide under a body that goes nowhere. A gait stays in place."""
    weights = np.maximum(1.0 - (body.heights[:, FEET] - body.lowest[:, None]) / _BEARING, 0.0)
    moves = np.nan_to_num(body.velocities[:, FEET, ::2]) * weights[..., None]
    speeds = moves.sum(axis=1) / np.maximum(weights.sum(axis=1, keepdims=True), 1.0)
    path = (np.cumsum(speeds, axis=0) - (speeds + speeds[0]) / 2) / body.rate_hz
    return np.asarray(path * (np.linalg.norm(path, axis=1).max() < _ON_THE_SPOT))
