"""Headings: degrees to the left of +Z, about the upright."""

import math

import numpy as np

from jostle._core.arrays import Floats


def way_of(heading_deg: float) -> Floats:
    """(3,): the level unit vector."""
    angle = math.radians(heading_deg)
    return np.array([math.sin(angle), 0.0, math.cos(angle)])


def heading_of(vector: Floats) -> float:
    return math.degrees(math.atan2(vector[0], vector[2]))
