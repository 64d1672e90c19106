"""Telling a head or trunk from what is worn on it: long hair, a hat, a backpack, a cape.

Hands keep clear of such things, so they are wrapped like any skin. But the middle of a part, from
which its grid is laid out, is the body's own: a ponytail must not move where the face is.
"""

import numpy as np

from jostle._core.arrays import Floats, Ints
from jostle._core.topology import distinct_rows, islands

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
    firsts, welded = distinct_rows(np.round(points[used] / _WELD))
    joined = welded[corners].reshape(-1, 3)
    pieces = islands(joined, len(firsts))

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
    return np.asarray(triangles[own[np.searchsorted(labels, pieces[joined[:, 0]])]])
