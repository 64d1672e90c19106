"""The path of a camera that stays still or follows, for films and for the viewer alike."""

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.series import local_lines


def middles(points: Floats) -> Floats:
    """(times, 3): the middle of the box around each of (times, points, 3)."""
    return np.asarray(0.5 * (points.min(axis=1) + points.max(axis=1)))


def staying(places: Floats) -> Floats:
    """(times, 3): always the middle of these places."""
    return np.tile(middles(places[None]), (len(places), 1))


def following(places: Floats, times_s: Floats, lag_s: float) -> Floats:
    """(times, axes) at even times, without their sway. A steady run is followed to its ends."""
    if times_s[-1] <= times_s[0]:
        return places.copy()
    return local_lines(places, min(lag_s / (times_s[1] - times_s[0]), len(places)), 4.0)[0]
