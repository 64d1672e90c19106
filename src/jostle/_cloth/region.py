"""A set of wrinkles once it is anchored to a character."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.mesh import Mesh, MorphKey

TARGET_PREFIX = "jostle_wrinkle_"
"""Begins the name of every morph target that holds our wrinkles. Faces often have a plain
"wrinkle_brow" of their own, which must never be replaced."""


def is_wrinkle(key: MorphKey) -> bool:
    return key[1].startswith(TARGET_PREFIX)


@dataclass(frozen=True, eq=False)
class Region:
    """One control curve and the cloth around it."""

    name: str
    curve: Mesh
    """Points on the cloth from one end of the curve to the other, with normals and no triangles."""
    length_m: float
    width_m: float
    wavelength_m: float
    colour: tuple[float, float, float]
    """The cloth's mean colour, linear RGB."""
    targets: tuple[str, ...]
    """The names of its morph targets."""
    vertices: int
    """How many vertices it moves."""


Gains: TypeAlias = Callable[[Character, Sequence[Region], Clip, Floats], Floats]
"""From exact wrinkle heights, (frames, regions) in metres, to factors on them from 0 to 1."""
