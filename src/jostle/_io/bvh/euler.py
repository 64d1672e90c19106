"""Euler angles in BVH's sense: degrees, with the first channel's turn outermost."""

from collections.abc import Sequence

import numpy as np

from jostle._core.arrays import Bools, Floats

_LOCKED = 2e-7  # the rounding of a float32 quaternion


def from_euler(degrees: Floats, axes: Sequence[int]) -> Floats:
    """(frames, axes) angles about these axes (0 is X) to (frames, 4) float32 quaternions."""
    halves = np.ascontiguousarray(degrees.T, dtype=np.float32) * np.float32(np.pi / 360)
    q = np.zeros((4, len(degrees)), dtype=np.float32)
    q[3] = 1
    for i, half in zip(axes, halves, strict=True):
        # q times a turn about one axis: half of the general product's terms are zero.
        j, k = (i + 1) % 3, (i + 2) % 3
        sin, cos = np.sin(half), np.cos(half)
        q[i], q[3] = cos * q[i] + sin * q[3], cos * q[3] - sin * q[i]
        q[j], q[k] = cos * q[j] + sin * q[k], cos * q[k] - sin * q[j]
    return q.T


def to_euler(rotations: Floats, axes: Sequence[int]) -> Floats:
    """(frames, ..., 4) to (frames, ..., 3) angles about three different axes, without jumps.

    A quaternion is two points in a plane, at half the sum and half the difference of the outer
    angles. The middle angle is in the ratio of their radii, and gimbal lock is a radius of zero.
    Letting a radius pass through zero gives, of each rotation's two sets of angles, the nearer.
    """
    i, j, k = axes
    sign = 1 if (j - i) % 3 == 1 else -1
    w, first, middle, last = (np.ascontiguousarray(rotations[..., axis]) for axis in (3, i, j, k))
    last = sign * last
    with np.errstate(divide="ignore", invalid="ignore"):
        total, above, is_low = _polar(w + middle, first + last)
        difference, below, is_high = _polar(w - middle, first - last)
        tilt = np.arctan(above / below)
    total, difference = np.where(is_low, difference, total), np.where(is_high, total, difference)
    tilt -= np.pi * _half_turns(tilt)
    angles = np.stack([total + difference, 2 * tilt - np.pi / 2, sign * (total - difference)])
    angles *= 180 / np.pi
    angles -= 360 * np.rint(angles[:, :1] / 360)
    return np.moveaxis(angles, 0, -1)


def _polar(x: Floats, y: Floats) -> tuple[Floats, Floats, Bools]:
    """Smooth angles, radii that start positive, and which tracks never leave the centre."""
    angles, radii = np.arctan(y / x), np.copysign(np.sqrt(x * x + y * y), x)
    is_locked = np.abs(radii) < _LOCKED
    if is_locked.any():  # there the angle is noise, and the last good one serves
        frames = np.arange(len(x)).reshape(-1, *[1] * (x.ndim - 1))
        good = np.maximum.accumulate(np.where(is_locked, is_locked.argmin(axis=0), frames))
        angles, radii = (np.take_along_axis(each, good, axis=0) for each in (angles, radii))
        angles, radii = np.nan_to_num(angles), np.where(is_locked, np.copysign(0, radii), radii)
    turns = _half_turns(angles) + np.signbit(radii[:1])
    radii *= 1 - 2 * (turns.astype(np.int32) & 1)
    return angles - np.pi * turns, radii, np.asarray(is_locked.all(axis=0))


def _half_turns(angles: Floats) -> Floats:
    """How many to take from each, so that no step is of more than a quarter turn."""
    turns = np.zeros_like(angles)
    np.cumsum(np.rint((angles[1:] - angles[:-1]) / np.pi), axis=0, out=turns[1:])
    return turns
