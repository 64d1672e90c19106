"""Telling a head or trunk from what is worn on it: long hair, a hat, a backpack, a cape.

Hands keep clear of such things, so they are wrapped like any skin. But the middle of a part, from
which its grid is laid out, is the body's own: a ponytail must not move where the face is.
"""

import numpy as np

from jostle._core.arrays import Floats, Ints
from jostle._core.compiled import realtime

_WELD = 1e-5  # body heights, as are all lengths here
_STANDS_OUT = 0.02


def own_triangles(points: Floats, triangles: Ints, inside: Floats, axes: slice) -> Ints:
    """Those of a part's triangles that are not in a separate piece that stands out from it.

    `inside` is a point within the part. The pieces that lie around it in plan are the body, and
    only standing out along `axes` counts.
    """
    if not len(triangles):
        return triangles
    used, corners = np.unique(triangles, return_inverse=True)
    cells = np.round(points[used] / _WELD).astype(np.int64) @ np.array([1, 1 << 21, 1 << 42])
    _, firsts, welded = np.unique(cells, return_index=True, return_inverse=True)
    corners = welded[corners].reshape(-1, 3)
    pieces = np.arange(len(firsts))
    _connect(corners, pieces)

    order = np.argsort(pieces, kind="stable")
    labels, starts = np.unique(pieces[order], return_index=True)
    ordered = points[used[firsts[order]]]
    low, high = np.minimum.reduceat(ordered, starts), np.maximum.reduceat(ordered, starts)
    around = ((low < inside) & (inside < high))[:, ::2].all(axis=1)
    level = around & (low[:, 1] < inside[1]) & (inside[1] < high[:, 1])
    if not level.any():
        return triangles
    least, most = low[level].min(axis=0) - _STANDS_OUT, high[level].max(axis=0) + _STANDS_OUT
    own = ((low > least) & (high < most))[:, axes].all(axis=1)
    # Trousers and belts go round the trunk below its middle; a hat sits wholly above a head's.
    own |= around & (low[:, 1] < inside[1])
    return np.asarray(triangles[own[np.searchsorted(labels, pieces[corners[:, 0]])]])


@realtime
def _connect(triangles: Ints, pieces: Ints) -> None:
    """Turn each vertex's own number into the lowest of those that triangles join it to."""
    for t in range(len(triangles)):
        for corner in range(1, 3):
            a, b = triangles[t, 0], triangles[t, corner]
            while pieces[a] != a:
                pieces[a] = pieces[pieces[a]]
                a = pieces[a]
            while pieces[b] != b:
                pieces[b] = pieces[pieces[b]]
                b = pieces[b]
            pieces[max(a, b)] = min(a, b)
    for vertex in range(len(pieces)):
        pieces[vertex] = pieces[pieces[vertex]]
