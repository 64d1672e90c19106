"""The share of viewers expected to accept each kind of error in a push.

Each was measured with the other two absent, so nothing says how they combine: never multiply them.
"""

import math
from dataclasses import dataclass

import numpy as np

from jostle._judge.perception.model import Basis, Curve, Milliseconds, PushModel

_AT_A_POINT = 0.01  # a share this near to a point's is that point's


@dataclass(frozen=True)
class Share:
    """A prediction, and what it rests on."""

    value: float
    """From 0 to 1."""
    basis: Basis


def timing_share(model: PushModel, error_ms: float, *, contact: bool = True) -> Share:
    """Early and late count alike. Away from the half-way point it rests on the slope too."""
    half, width = _half(model, contact), model.timing.width_ms
    value = 0.5 - 0.5 * math.tanh((abs(error_ms) - half.value) / (2 * width.value))
    if abs(value - 0.5) < _AT_A_POINT:
        return Share(value, half.basis)
    return Share(value, _between(half.basis, width.basis))


def force_share(model: PushModel, mismatch: float) -> Share:
    """For so many levels between the push and the reaction."""
    return _on_curve(model.force, abs(mismatch))


def angle_share(model: PushModel, error_deg: float) -> Share:
    return _on_curve(model.angle, abs(error_deg))


def timing_limit_ms(model: PushModel, share: float, *, contact: bool = True) -> float:
    """The largest error that this share, between 0 and 1, still accepts."""
    beyond = model.timing.width_ms.value * math.log(1 / share - 1)
    return max(_half(model, contact).value + beyond, 0.0)


def curve_limit(curve: Curve, share: float) -> float:
    """The error at which a curve first falls below this share; infinite if it never does."""
    before = curve.points[0]
    if before.share < share:
        return 0.0
    for point in curve.points[1:]:
        if point.share < share:
            along = (before.share - share) / (before.share - point.share)
            return before.at + along * (point.at - before.at)
        before = point
    return math.inf


def _half(model: PushModel, contact: bool) -> Milliseconds:
    return model.timing.half_ms if contact else model.timing.half_without_contact_ms


def _on_curve(curve: Curve, error: float) -> Share:
    points = curve.points
    places = [point.at for point in points]
    value = float(np.interp(error, places, [point.share for point in points]))
    after = int(np.searchsorted(places, error))
    if after == len(points):
        is_last = error <= places[-1] * (1 + _AT_A_POINT)
        return Share(value, points[-1].basis if is_last else _between(points[-1].basis, "assumed"))
    low, high = points[max(after - 1, 0)], points[after]
    nearest = min(low, high, key=lambda point: abs(point.at - error))
    if abs(nearest.share - value) < _AT_A_POINT:
        return Share(value, nearest.basis)
    return Share(value, _between(low.basis, high.basis))


def _between(a: Basis, b: Basis) -> Basis:
    if "simulated" in (a, b):
        return "simulated"
    return "assumed" if "assumed" in (a, b) else "interpolated"
