"""What a performer's foot stands on, through a whole take. Lengths are metres."""

import numpy as np

from jostle._contact.lookahead import smoothest_path
from jostle._contact.world.bearings import PARTED_M, REACH_M, STILL_M_S, Bearing, Gaps, touching
from jostle._contact.world.marks import ANKLE, FEET, MEMBERS
from jostle._core.easing import smoothstep

FOOT_S = 0.04
"""The time over which a foot's shift is smoothed."""
_MOVING_M_S = 0.5
_SHIFTING_M = 0.05  # a foot's shift changes over about this much of its travel
_LEVEL_M = 0.004  # a set that is this near to the floor's height is what is stood on


class Footing:
    """Each array has a row a frame."""

    def __init__(self, found: Gaps, bearing: Bearing, side: int, fps: float) -> None:
        """`bearing` is that of the foot on faces that bear weight."""
        sole, self.bearing = found.points[:, MEMBERS[FEET + side]], bearing
        lowest = sole[..., 1].min(axis=1)
        self.is_on_set = (bearing.gap < np.abs(lowest) + _LEVEL_M) & (bearing.gap < REACH_M)
        gap = np.where(self.is_on_set, bearing.gap, lowest)
        travel = (
            bearing.travel * (self.is_on_set * smoothstep(gap, REACH_M, 0.6 * REACH_M))[:, None]
        )
        self.carried = np.cumsum(travel, axis=0) - travel
        """How far what it stands on has taken it."""

        # A foot that rolls or pivots has a point that rests.
        points = np.hstack([found.points[:, [ANKLE + side]], sole])
        steps = np.diff(points, axis=0, append=points[-1:]) - travel[:, None]
        speeds = np.linalg.norm(steps, axis=-1) * fps
        pivot, ankle = speeds.min(axis=1), speeds[:, 0]
        self.resting = touching(gap) * smoothstep(pivot, _MOVING_M_S, STILL_M_S)
        along = pivot * (0.2 + 0.8 * smoothstep(gap, 0.0, PARTED_M))
        moving = np.maximum(np.column_stack([along, ankle, along]) - STILL_M_S, 0.0)
        self.drag = (_SHIFTING_M * fps / (moving + 1e-3)) ** 2
        """On a change of its shift, along each axis."""

        under, weights = (lowest - gap - self.carried[:, 1])[:, None], 100.0 * self.resting + 1e-6
        inertia = np.array([(FOOT_S * fps) ** 4])
        self.level = self.carried.copy()
        """A point that goes along with what it stands on, at that height."""
        self.level[:, 1:2] += smoothest_path(under, weights[:, None], inertia, self.drag[:, 1:2])
