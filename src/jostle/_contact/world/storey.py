"""Where a set has the floor that a take is played on."""

from collections.abc import Mapping

import numpy as np

from jostle._body.floor import PLAINLY_OFF
from jostle._contact.world.room import as_one
from jostle._core.prop import Prop


def storey_m(props: Mapping[str, Prop], floor_m: float, height_m: float) -> float:
    """The level of a storey or a stage at the take's floor. A take that only misses y = 0 has 0."""
    near_m = PLAINLY_OFF * height_m
    if not props or abs(floor_m) <= near_m:
        return 0.0
    heights = as_one(props.items())[0][:, 1]
    heights = heights[np.abs(heights - floor_m) < near_m]
    return float(np.median(heights)) if len(heights) else 0.0
