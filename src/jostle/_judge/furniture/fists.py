"""Fists that brush a thing and have nothing in them."""

import numpy as np

from jostle._body.fists import hollow_m, is_empty
from jostle._core.arrays import Floats
from jostle._core.clip import frames_at, world_poses
from jostle._core.solid_queries import gaps_to
from jostle._judge.furniture.gaps import Visitor


def empty_fists_h(visitor: Visitor, side: int, times_s: Floats) -> Floats:
    """(times,): from a closed hand's hollow to the set if there is nothing in it, and else 0."""
    player = visitor.player
    if not player.hands or len(player.hands[side]) == 1:
        return np.zeros(len(times_s))
    clip, frames = frames_at(player.clip, player.start_s + times_s)
    joints_m = world_poses(player.skeleton, clip, frames).translations[:, player.hands[side]]
    joints_m = joints_m - (0.0, player.floor_m, 0.0)
    hand = joints_m[:, 0], joints_m[:, 1:].reshape(len(times_s), -1, 3, 3)
    things = visitor.room.solids, visitor.placements(times_s)
    gaps_m = gaps_to(*things, hollow_m(*hand)[:, None], player.height_m)[0][:, 0]
    return np.where(is_empty(*hand, gaps_m), gaps_m / player.height_m, 0.0)
