"""How hard a push is, and which way it goes.

Hoyet et al. give a mean impulse for each of five levels, but no body mass. We take their target
for a 75 kg adult, which makes a level a change of velocity. Other bodies get the same Froude
number: the velocity goes with the square root of the leg's length. So mass never changes a level.

A direction is the way that the push sends a body, in that body's own frame as the push starts,
anticlockwise from above. 0° is from behind, and sends it forward (+Z in the T-pose); 90° is from
its right, and sends it to its left (+X); 180° is from the front; -90° is from its left.
"""

import math

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.directions import heading_of, way_of
from jostle._core.skeleton import Pose

IMPULSES_NS = (47.0, 88.0, 133.0, 164.0, 207.0)
"""Published: levels 1 to 5."""
LEVEL_NAMES = ("very light", "light", "medium", "heavy", "very heavy")

ADULT_MASS_KG = 75.0
"""Assumed."""
ADULT_LEG_M = 0.92
"""Assumed: the hip joints' height above the soles."""
_ADULT_HEIGHTS_M = (1.55, 1.95)

_LEVELS = np.arange(6.0)
_SPEEDS_M_S = np.array([0.0, *IMPULSES_NS]) / ADULT_MASS_KG
_LAST_STEP_M_S = float(_SPEEDS_M_S[5] - _SPEEDS_M_S[4])


def assumed_mass_kg(character: Character) -> float:
    """75 kg for a body of an adult's height, and by the cube of its height beyond that range."""
    height = humanoid_of(character).height_m
    return ADULT_MASS_KG * float(height / np.clip(height, *_ADULT_HEIGHTS_M)) ** 3


def speed_of_level(level: float, leg_m: float = ADULT_LEG_M) -> float:
    """The change of velocity in m/s. Levels run straight between the five, from 0 and past 5."""
    adult = float(np.interp(level, _LEVELS, _SPEEDS_M_S)) + max(level - 5, 0) * _LAST_STEP_M_S
    return adult * math.sqrt(leg_m / ADULT_LEG_M)


def level_of_speed(speed_m_s: float, leg_m: float = ADULT_LEG_M) -> float:
    """The inverse of `speed_of_level`."""
    adult = speed_m_s / math.sqrt(leg_m / ADULT_LEG_M)
    beyond = max(adult - float(_SPEEDS_M_S[5]), 0) / _LAST_STEP_M_S
    return float(np.interp(adult, _SPEEDS_M_S, _LEVELS)) + beyond


def impulse_of_level(
    level: float, leg_m: float = ADULT_LEG_M, mass_kg: float = ADULT_MASS_KG
) -> float:
    """In N·s."""
    return mass_kg * speed_of_level(level, leg_m)


def level_of_impulse(
    impulse_ns: float, leg_m: float = ADULT_LEG_M, mass_kg: float = ADULT_MASS_KG
) -> float:
    return level_of_speed(impulse_ns / mass_kg, leg_m)


def level_name(level: float) -> str:
    """The paper's words for the nearest of its five."""
    return LEVEL_NAMES[min(max(round(level), 1), 5) - 1]


def wrapped_deg(angle_deg: float) -> float:
    """The same angle, over -180 and up to 180."""
    return 180.0 - (180.0 - angle_deg) % 360.0


def direction_vector(direction_deg: float, facing_deg: float = 0.0) -> Floats:
    """(3,): the level unit vector along which a push sends a body that faces this way."""
    return way_of(direction_deg + facing_deg)


def direction_of(vector: Floats, facing_deg: float = 0.0) -> float:
    """The inverse of `direction_vector`. With no facing it is the vector's bearing in the world."""
    return wrapped_deg(heading_of(vector) - facing_deg)


def facing_of(character: Character, world: Pose) -> float:
    """The bearing in degrees of the body's front, from its hips and shoulders in one world pose."""
    roles, at = humanoid_of(character).roles, world.translations
    leftward = np.zeros(3)
    for bone in ("UpperLeg", "UpperArm"):
        leftward += quat.unit(at[roles[f"left{bone}"]] - at[roles[f"right{bone}"]])
    return direction_of(leftward, 90.0)
