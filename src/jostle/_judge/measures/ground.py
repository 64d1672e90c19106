"""Feet, knees and hands against the floor."""

import numpy as np

from jostle._body.roles import SIDES
from jostle._body.sizes import leg_length_m
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._judge.measures.playback import Tracks
from jostle._judge.measures.surface import Surface

STILL_H_S = 0.03
ON_FLOOR_H = 0.02

STANDARD_CM = 175.0
GRAZING_H = 0.005  # a swinging foot clears the floor by little more than this
IN_PLACE_H = 0.25
STRIDE_S = 0.7
ANKLES = tuple(f"{side}Foot" for side in SIDES)
_SUPPORT_JOINTS = tuple(side + bone for bone in ("Foot", "LowerLeg", "Hand") for side in SIDES)


def support_heights_h(surface: Surface, positions: Floats) -> Floats:
    """(supports,): each one's lowest vertex above y = 0; NaN if the body has no skin there."""
    heights = positions[:, 1]
    lowest = [heights[vertices].min() if len(vertices) else np.nan for vertices in surface.supports]
    return np.asarray(np.array(lowest) / surface.height_m)


def leg_length_h(character: Character) -> float:
    """How high the hip joints stand, which is what scales a step or a rung."""
    return leg_length_m(character) / humanoid_of(character).height_m


def floor_errors_h(
    source: Tracks, frames: Ints, source_h: Floats, result_h: Floats, leg_ratio: float
) -> tuple[Floats, Floats]:
    """Signed errors of (samples, supports) on the floor and (samples, 2) raised soles, else NaN."""
    still = source.speeds(_SUPPORT_JOINTS)[frames] < STILL_H_S
    # A support that has sunk through the floor rests on it, however deep it is.
    on_floor = np.where(still & (source_h <= ON_FLOOR_H), result_h, np.nan)
    raised = np.where(still & (source_h > ON_FLOOR_H), result_h - leg_ratio * source_h, np.nan)
    return on_floor, raised[:, :2]


def slide_cm_s(source: Tracks, result: Tracks) -> Floats:
    """(frames, 2): each ankle's speed above the source's while that is still, else NaN."""
    return excess_cm_s(source.speeds(ANKLES), result.speeds(ANKLES))


def excess_cm_s(allowed: Floats, speeds: Floats) -> Floats:
    """Likewise, from the two bodies' speeds in heights a second."""
    excess = np.maximum(speeds - allowed, 0.0)
    return np.where(allowed < STILL_H_S, STANDARD_CM * excess, np.nan)
