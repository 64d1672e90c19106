"""How large a character is."""

import numpy as np

from jostle._body.roles import SIDES
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.skeleton import forward_kinematics
from jostle._core.skinning import skin


def height_of(character: Character) -> float:
    """A humanoid's height, or the longest side of anything else."""
    if character.humanoid is not None:
        return float(character.humanoid.height_m)
    return float(np.ptp(rest_points(character), axis=0).max()) or 1.0


def rest_points(character: Character) -> Floats:
    """(points, 3): the vertices at rest, or the joints of a bare skeleton."""
    world = forward_kinematics(character.skeleton, character.skeleton.rest)
    return np.concatenate([skin(mesh, world) for mesh in character.meshes] or [world.translations])


def leg_length_m(character: Character) -> float:
    """The height of the hip joints in the T-pose."""
    humanoid = humanoid_of(character)
    tpose = forward_kinematics(character.skeleton, humanoid.tpose)
    hips = [humanoid.roles[f"{side}UpperLeg"] for side in SIDES]
    return float(tpose.translations[hips, 1].mean())
