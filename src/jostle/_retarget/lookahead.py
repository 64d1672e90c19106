"""Look-ahead for files: smoothing a correction over time without letting go of its contacts.

A pass of the solver leaves, for each frame, the best correction and how stiffly the frame's terms
hold it there. Adding a cost on the correction's acceleration joins the frames into one banded
least-squares problem. Its answer glides where nothing holds it and stays put along a contact, and
it starts to move before a touch needs it to. Only the correction is smoothed, never the motion.
"""

import math

import numpy as np

from jostle._rig.arrays import Floats
from jostle._rig.compiled import realtime

_WINDOW, _OVERLAP = 1024, 96  # frames; long takes are solved in overlapping windows


def steadied(values: Floats, stiffness: Floats, inertia: Floats) -> Floats:
    """The path x that minimises the sum of (x - v)' K (x - v) + inertia · (x'')².

    Args:
        values: v, (frames, n).
        stiffness: K, (frames, n, n), positive definite; only the lower triangle is read.
        inertia: (n,), for second differences from frame to frame.
    """
    frames, n = values.shape
    result = np.empty_like(values)
    for start in range(0, frames, _WINDOW):
        first, last = max(start - _OVERLAP, 0), min(start + _WINDOW + _OVERLAP, frames)
        blocks = np.tril(stiffness[first:last]).astype(float)
        blocks += np.swapaxes(np.tril(blocks, -1), 1, 2)
        path = np.einsum("fij,fj->fi", blocks, values[first:last])
        # Row i of the band holds columns i - 2n to i.
        band = np.zeros((last - first, n, 2 * n + 1))
        for row in range(n):
            band[:, row, 2 * n - row :] = blocks[:, row, : row + 1]
        stencil = (1.0, -2.0, 1.0)
        for a in range(3):
            for b in range(a + 1):
                rows = slice(a, max(len(band) - 2 + a, a))
                band[rows, :, (2 - a + b) * n] += stencil[a] * stencil[b] * inertia
        _solve_banded(band.reshape(-1, 2 * n + 1), path.reshape(-1))
        result[start : start + _WINDOW] = path[start - first :][:_WINDOW]
    return result


def blurred(values: Floats, sigma_frames: float) -> Floats:
    """(frames, n) values under a Gaussian, which holds the ends."""
    reach = math.ceil(3 * sigma_frames)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma_frames) ** 2)
    padded = np.pad(values, ((reach, reach), (0, 0)), mode="edge")
    result = np.zeros_like(values)
    for shift, weight in enumerate(weights / weights.sum()):
        result += np.float32(weight) * padded[shift : shift + len(values)]
    return result


def spread(values: Floats, every: int, frames: int) -> Floats:
    """Rows of every so many frames, as a smooth curve through all the frames."""
    if every == 1:
        return values
    known = np.arange(len(values)) * every
    result = np.empty((frames, values.shape[1]), dtype=values.dtype)
    for column, known_values in enumerate(values.T):
        result[:, column] = np.interp(np.arange(frames), known, known_values)
    return blurred(result, 0.4 * every)


@realtime
def _solve_banded(band: Floats, path: Floats) -> None:
    """Cholesky in place; `path` goes from the right-hand side to the solution."""
    width = band.shape[1] - 1
    for i in range(len(path)):
        lead = max(i - width, 0)
        for j in range(lead, i + 1):
            ours, theirs = band[i, lead - i + width :], band[j, lead - j + width :]
            total = ours[j - lead]
            for k in range(j - lead):
                total -= ours[k] * theirs[k]
            ours[j - lead] = total / band[j, width] if j < i else math.sqrt(max(total, 1e-12))
        for j in range(lead, i):
            path[i] -= band[i, j - i + width] * path[j]
        path[i] /= band[i, width]
    for i in range(len(path) - 1, -1, -1):
        path[i] /= band[i, width]
        for j in range(max(i - width, 0), i):
            path[j] -= band[i, j - i + width] * path[i]
