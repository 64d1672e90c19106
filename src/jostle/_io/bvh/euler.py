"""Euler angles in BVH's sense: degrees, with the first channel's turn outermost."""

from collections.abc import Sequence

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats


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
    """(frames, 4) to (frames, 3) angles about three different axes, without jumps in time."""
    i, j, k = axes
    sign = 1.0 if (j - i) % 3 == 1 else -1.0
    m = quat.to_matrix(quat.unit(rotations))
    level = np.hypot(m[:, j, k], m[:, k, k])
    first = np.where(level < 1e-9, 0.0, np.arctan2(-sign * m[:, j, k], m[:, k, k]))
    second = np.arctan2(sign * m[:, i, k], level)
    # Taken from what the first angle leaves over, which stays exact in gimbal lock.
    row = np.cos(first)[:, None] * m[:, j] + sign * np.sin(first)[:, None] * m[:, k]
    angles = np.stack([first, second, np.arctan2(sign * row[:, i], row[:, j])], axis=-1)
    # Every rotation has a twin set of angles. Tools that blend angles need the nearer one.
    twin = np.pi + angles * [1, -1, 1]
    swaps = np.cos(twin[1:] - angles[:-1]).sum(-1) > np.cos(np.diff(angles, axis=0)).sum(-1)
    use_twin = np.concatenate([[False], np.cumsum(swaps) % 2 == 1])
    return np.degrees(np.unwrap(np.where(use_twin[:, None], twin, angles), axis=0))
