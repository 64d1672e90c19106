"""What is under each point of a foot."""

import numpy as np

from jostle._core.arrays import Floats, Ints
from jostle._core.compiled import realtime
from jostle._core.solid_queries import solid_under
from jostle._core.solids import Solids
from jostle._core.vec import Record
from jostle._judge.furniture.gaps import Visitor
from jostle._judge.measures.ground import GRAZING_H

_SUNK_H = 0.03  # a point that is this far under a face still stands on it
_DROP_H = 1.0
_BALL_H = 0.25  # a thing that moves and is smaller than this is kicked, and not stood on


def ground_under(visitor: Visitor, points_h: Floats, times_s: Floats) -> tuple[Floats, Ints]:
    """For (times, n, 3) points: the height of the face under each and its solid, or 0 and -1."""
    height_m = visitor.player.height_m
    starts_m = (points_h + np.array([0.0, _SUNK_H, 0.0])) * height_m
    drops_m, solids = np.empty(points_h.shape[:2]), np.empty(points_h.shape[:2], np.int64)
    placed = visitor.placements(times_s)
    boxes = visitor.room.solids.boxes[visitor.room.solids.trees[: placed.shape[1], 2] + 1]
    is_small = (boxes[:, 3:] - boxes[:, :3]).max(axis=1) < _BALL_H * height_m
    placed["is_there"] &= ~(is_small & visitor.solids_move)
    _drop(visitor.room.solids, placed, starts_m, _DROP_H * height_m, drops_m, solids)
    levels_h = (starts_m[..., 1] - drops_m) / height_m
    # Grass, a mat or a painted line lies just over the floor so as to be drawn, and is the floor.
    solids[(np.abs(levels_h) < GRAZING_H) & ~visitor.solids_move[solids]] = -1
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
