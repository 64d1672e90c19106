"""What is under each point of a foot."""

import numpy as np

from jostle._core.arrays import Floats, Ints
from jostle._core.compiled import realtime
from jostle._core.solid_queries import solid_under
from jostle._core.solids import Solids
from jostle._core.vec import Record
from jostle._judge.furniture.gaps import Visitor

_SUNK_H = 0.03  # a point that is this far under a face still stands on it
_DROP_H = 1.0


def ground_under(visitor: Visitor, points_h: Floats, times_s: Floats) -> tuple[Floats, Ints]:
    """For (times, n, 3) points: the height of the face under each and its solid, or 0 and -1."""
    height_m = visitor.player.height_m
    starts_m = (points_h + np.array([0.0, _SUNK_H, 0.0])) * height_m
    drops_m, solids = np.empty(points_h.shape[:2]), np.empty(points_h.shape[:2], np.int64)
    placed = visitor.placements(times_s)
    _drop(visitor.room.solids, placed, starts_m, _DROP_H * height_m, drops_m, solids)
    levels_h = (starts_m[..., 1] - drops_m) / height_m
    return np.where(solids < 0, 0.0, levels_h), solids


@realtime
def _drop(
    solids: Solids, placements: Record, starts: Floats, reach: float, drops: Floats, found: Ints
) -> None:
    for sample in range(len(starts)):
        for k in range(starts.shape[1]):
            p = (starts[sample, k, 0], starts[sample, k, 1], starts[sample, k, 2])
            drops[sample, k], _, found[sample, k] = solid_under(
                solids, placements[sample], p, reach
            )
