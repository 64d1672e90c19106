"""Places and ways on the floor. Points are (3,), and a heading is in degrees to the left of +Z."""

from collections.abc import Sequence

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.directions import heading_of, way_of

UP = np.array([0.0, 1.0, 0.0])
LEVEL = np.array([1.0, 0.0, 1.0])


def on_floor(x_and_z: Sequence[float]) -> Floats:
    return np.array([x_and_z[0], 0.0, x_and_z[1]])


def apart_m(first: Floats, second: Floats) -> float:
    """Over the floor."""
    return float(np.linalg.norm((second - first) * LEVEL))


def heading_to(start: Floats, end: Floats) -> float:
    return heading_of(end - start)


def way_to(start: Floats, end: Floats) -> Floats:
    """A level unit vector; +Z if the two are one place."""
    return way_of(heading_to(start, end))


def left_of(way: Floats) -> Floats:
    return np.asarray(np.cross(UP, way))


def turn_deg(from_deg: float, to_deg: float) -> float:
    """The shorter turn, to the left."""
    return (to_deg - from_deg + 180.0) % 360.0 - 180.0
