"""Where a set has the floor that a take is played on."""

from collections.abc import Mapping

import numpy as np

from jostle._body.floor import PLAINLY_OFF
from jostle._contact.world.room import Room, as_one
from jostle._core.filed_props import Placing, moved
from jostle._core.prop import Prop


def storey_m(props: Mapping[str, Prop], floor_m: float, height_m: float) -> float:
    """The level of a storey or a stage at the take's floor. A take that only misses y = 0 has 0."""
    near_m = PLAINLY_OFF * height_m
    if not props or abs(floor_m) <= near_m:
        return 0.0
    heights = as_one(props.items())[0][:, 1]
    heights = heights[np.abs(heights - floor_m) < near_m]
    return float(np.median(heights)) if len(heights) else 0.0


def room_on_storey(
    props: Mapping[str, Prop], floor_m: float, height_m: float
) -> tuple[Room, float]:
    """The set with that storey brought to y = 0, and the level that it had."""
    level_m = storey_m(props, floor_m, height_m)
    return Room(moved(props, raising(-level_m))), level_m


def raising(rise_m: float) -> Placing:
    return Placing(shift=np.array([0.0, rise_m, 0.0]))
