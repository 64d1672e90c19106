"""Look-ahead for files: smoothing a correction over time without letting go of its contacts.

A pass of the solver leaves, for each frame, the best correction and how stiffly the frame's terms
hold it there. Adding a cost on the correction's acceleration joins the frames into one banded
least-squares problem. Its answer glides where nothing holds it and stays put along a contact, and
it starts to move before a touch needs it to. Only the correction is smoothed, never the motion.
"""

import math

import numpy as np

from jostle._contact.solver.dofs import (
    DOFS,
    FIRST_HIPS_DOF,
    FIRST_LEG_DOF,
    FIRST_TRUNK_DOF,
    POSTURE_WEIGHT,
    WIDTH,
)
from jostle._contact.solver.state import BODY_STIFFNESS
from jostle._contact.solver.tuning import Tuning
from jostle._core.arrays import Floats
from jostle._core.compiled import realtime
from jostle._core.series import bell, filtered, interpolated

_TREMOR_S = 0.06
_SHUFFLE = 0.0054  # body heights a second: a planted foot's speed
_PIVOTS = 4  # rows are eliminated four at a time, for which each ends in three zeros
_STENCIL = (1.0, -2.0, 1.0)
_WINDOW, _OVERLAP = 512, 96  # frames; long takes are solved in overlapping windows


def speeds_of(followed: Floats, fps: float) -> Floats:
    """(frames, places): how fast (frames, places, 3) go to the next frame, without their tremor."""
    places = blurred(followed.reshape(len(followed), -1), _TREMOR_S * fps).reshape(followed.shape)
    return np.asarray(np.linalg.norm(np.diff(places, axis=0, append=places[-1:]), axis=-1) * fps)


def landings(wanted: Floats, weights: Floats, speed: Floats, fps: float, tuning: Tuning) -> Floats:
    """(frames, 2): a foot's level shift. It holds its mean over a stance, and changes in a swing.

    The shifts that are `wanted` have (frames,) weights.
    """
    frames = tuning.landing_travel * fps / (speed[:, None] + _SHUFFLE)
    stiffness = np.outer(weights, [1.0, 0.0, 1.0])
    return smoothest_path(wanted, stiffness, np.zeros(2), np.repeat(frames**2, 2, axis=1))


def smoothed(
    corrections: Floats, stiffness: Floats, arm_delays_s: Floats, fps: float, tuning: Tuning
) -> Floats:
    """A pass's (frames, DoFs) corrections, given the solver's `stiffness` in each frame.

    An arm's takes (frames, 2) seconds to change, where only the copied pose holds it.
    """
    frames = fps * arm_delays_s
    drag = np.zeros((len(frames), WIDTH))
    drag[:, :FIRST_LEG_DOF] = np.repeat(frames**2, FIRST_LEG_DOF // 2, axis=1)
    drag[:, FIRST_TRUNK_DOF:FIRST_HIPS_DOF] = frames.min(axis=1, keepdims=True) ** 2
    drag *= POSTURE_WEIGHT[:WIDTH]
    smooth_s = np.full(DOFS, tuning.finger_smooth_s)
    smooth_s[:WIDTH] = tuning.trunk_smooth_s
    smooth_s[:FIRST_TRUNK_DOF] = tuning.leg_smooth_s
    smooth_s[:FIRST_LEG_DOF] = tuning.arm_smooth_s
    inertia = POSTURE_WEIGHT * (smooth_s * fps) ** 4
    fingers = enumerate(range(WIDTH, DOFS), BODY_STIFFNESS)
    groups = [(0, WIDTH, 0, BODY_STIFFNESS), *((d, d + 1, k, k + 1) for k, d in fingers)]
    result = np.zeros_like(corrections)
    for first, last, start, end in groups:
        values = corrections[:, first:last]
        if values.any():
            result[:, first:last] = smoothest_path(
                values, stiffness[:, start:end], inertia[first:last], None if first else drag
            )
    return result


def smoothest_path(
    values: Floats, stiffness: Floats, inertia: Floats, drag: Floats | None = None
) -> Floats:
    """The path x that minimises the sum of (x - v)' K (x - v) + inertia · x''² + drag · x'².

    Args:
        values: v, (frames, n).
        stiffness: K, positive definite: (frames, n (n + 1) / 2), its lower triangle by rows.
        inertia: (n,), for second differences from frame to frame.
        drag: (frames, n), for the step to the next frame.
    """
    frames, n = values.shape
    result = np.zeros_like(values)
    window = frames if drag is not None and n < WIDTH else _WINDOW  # drag may reach far
    for start in range(0, frames, window):
        first, last = max(start - _OVERLAP, 0), min(start + window + _OVERLAP, frames)
        band, path = np.zeros(((last - first) * n, 2 * n + _PIVOTS)), np.zeros((last - first) * n)
        own, held = (
            np.array(array[first:last], np.float32, order="C") for array in (values, stiffness)
        )
        _assemble(own, held, np.array(inertia, float), band, path)
        if drag is not None:
            steps = drag[first : last - 1].ravel()
            band[:-n, 0] += steps
            band[n:, 0] += steps
            band[:-n, n] -= steps
        _solve_banded(band, path)
        # A window takes over from the one before in the middle of what they share.
        share = (np.arange(first, last) - start) / (0.2 * _OVERLAP) + 0.5 if start else np.ones(1)
        result[first:last] += share.clip(0.0, 1.0)[:, None] * (
            path.reshape(-1, n) - result[first:last]
        )
    return result


def blurred(values: Floats, sigma_frames: float) -> Floats:
    """(frames, n) values under a Gaussian, which holds the ends."""
    weights = bell(sigma_frames, math.ceil(3 * sigma_frames)).astype(np.float32)
    return filtered(values, weights, "held")


def upsampled(values: Floats, every: int, frames: int) -> Floats:
    """Rows of every so many frames, as a smooth curve through all the frames."""
    if every == 1:
        return values
    lines = interpolated(np.arange(frames), np.arange(len(values)) * every, values)
    return blurred(lines.astype(values.dtype), 0.55 * every)


@realtime
def _assemble(
    values: Floats, stiffness: Floats, inertia: Floats, band: Floats, path: Floats
) -> None:
    """The normal equations. Row i of the band holds columns i to i + 2n."""
    frames, n = values.shape
    for frame in range(frames):
        place = 0
        for i in range(n):
            for j in range(i + 1):
                k = stiffness[frame, place]
                band[frame * n + j, i - j] += k
                path[frame * n + i] += np.float64(k) * values[frame, j]
                if j < i:
                    path[frame * n + j] += np.float64(k) * values[frame, i]
                place += 1
            for a in range(3 if frame + 2 < frames else 0):
                for b in range(a + 1):
                    weight = _STENCIL[a] * _STENCIL[b] * inertia[i]
                    band[(frame + b) * n + i, (a - b) * n] += weight


@realtime
def _solve_banded(band: Floats, path: Floats) -> None:
    """Gaussian elimination in place; `path` goes from the right-hand side to the solution."""
    width = band.shape[1] - _PIVOTS
    for first in range(0, len(path), _PIVOTS):
        end = min(first + _PIVOTS, len(path))
        for i in range(first, end):
            band[i, 0] = 1.0 / max(band[i, 0], 1e-12)
            for below in range(1, end - i):
                row, rest, share = band[i + below], band[i, below:], band[i, below] * band[i, 0]
                path[i + below] -= share * path[i]
                for k in range(width + 1 - below):
                    row[k] -= share * rest[k]
        for i in range(end, min(end + width, len(path))):
            a, b = band[end - 4, i - end + 4 :], band[end - 3, i - end + 3 :]
            c, d = band[end - 2, i - end + 2 :], band[end - 1, i - end + 1 :]
            p, q = a[0] * band[end - 4, 0], b[0] * band[end - 3, 0]
            r, s = c[0] * band[end - 2, 0], d[0] * band[end - 1, 0]
            path[i] -= p * path[end - 4] + q * path[end - 3] + r * path[end - 2] + s * path[end - 1]
            row = band[i]
            for k in range(len(a)):
                row[k] -= p * a[k] + q * b[k] + r * c[k] + s * d[k]
    for i in range(len(path) - 1, -1, -1):
        total, rest, later = path[i], band[i, 1:], path[i + 1 :]
        for k in range(min(width, len(later))):
            total -= rest[k] * later[k]
        path[i] = total * band[i, 0]
