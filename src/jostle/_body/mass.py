"""The centre of mass of a humanoid.

The segment figures are from P. de Leva, "Adjustments to Zatsiorsky-Seluyanov's segment inertia
parameters", Journal of Biomechanics 29(9), 1996. Which joint stands for which landmark is ours.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.skeleton import Pose, forward_kinematics

Sex: TypeAlias = Literal["male", "female"]

GRAVITY_M_S2 = 9.81
DE_LEVA: dict[Sex, dict[str, tuple[float, float]]] = {
    "male": {
        "head": (6.94, 59.76),  # vertex to mid-gonion
        "trunk": (43.46, 43.10),  # mid-shoulder to mid-hip
        "upper_arm": (2.71, 57.72),
        "forearm": (1.62, 45.74),
        "hand": (0.61, 79.00),  # wrist to the third knuckle
        "thigh": (14.16, 40.95),
        "shank": (4.33, 43.95),
        "foot": (1.37, 44.15),  # heel to toe tip
    },
    "female": {
        "head": (6.68, 58.94),
        "trunk": (42.57, 37.82),
        "upper_arm": (2.55, 57.54),
        "forearm": (1.38, 45.59),
        "hand": (0.56, 74.74),
        "thigh": (14.78, 36.12),
        "shank": (4.81, 43.52),
        "foot": (1.29, 40.14),
    },
}
"""Published: a segment's percentage of the body's mass, and how far along it its centre lies."""

# Assumed, in body heights from the wrist and the ankle: few rigs have joints at these landmarks.
_KNUCKLE, _HEEL, _TOE_TIP = 0.05, -0.035, 0.115


@dataclass(frozen=True, eq=False)
class MassModel:
    """A body's mass as points that ride on its joints."""

    joints: Ints
    """(points,)."""
    offsets_m: Floats
    """(points, 3), in each joint's own frame."""
    shares: Floats
    """(points,), summing to 1."""
    segments: tuple[str, ...]
    """(points,): the key in `DE_LEVA`."""


def mass_model(character: Character, sex: Sex = "male") -> MassModel:
    """Each segment's mass, divided between its two ends so that its centre is De Leva's."""
    humanoid = humanoid_of(character)
    roles, height = humanoid.roles, humanoid.height_m
    tpose = forward_kinematics(character.skeleton, humanoid.tpose)
    points: list[tuple[int, Floats, float, str]] = []

    def at(role: str, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> tuple[int, Floats]:
        """A place so far from a joint along the T-pose's axes."""
        return roles[role], quat.rotate(quat.inverse(tpose.rotations[roles[role]]), [x, y, z])

    def add(name: str, start: tuple[int, Floats], end: tuple[int, Floats], part: float = 1) -> None:
        mass, along = DE_LEVA[sex][name]
        points.append((*start, part * mass * (100 - along), name))
        points.append((*end, part * mass * along, name))

    add("head", at("head", y=height - tpose.translations[roles["head"], 1]), at("head"))
    for side, outward in zip(SIDES, (1, -1), strict=True):
        shoulder, elbow, wrist = (at(side + bone) for bone in ("UpperArm", "LowerArm", "Hand"))
        hip, knee, ankle = (at(side + bone) for bone in ("UpperLeg", "LowerLeg", "Foot"))
        sole = -tpose.translations[ankle[0], 1]
        add("trunk", shoulder, hip, 0.5)
        add("upper_arm", shoulder, elbow)
        add("forearm", elbow, wrist)
        add("hand", wrist, at(f"{side}Hand", x=outward * _KNUCKLE * height))
        add("thigh", hip, knee)
        add("shank", knee, ankle)
        heel, toe_tip = (at(f"{side}Foot", y=sole, z=z * height) for z in (_HEEL, _TOE_TIP))
        add("foot", heel, toe_tip)
    joints, offsets, shares, segments = zip(*points, strict=True)
    return MassModel(np.array(joints), np.array(offsets), np.array(shares) / sum(shares), segments)


def mass_points(model: MassModel, world: Pose) -> Floats:
    """(..., points, 3): where the model's points are in world poses."""
    turned = quat.rotate(world.rotations[..., model.joints, :], model.offsets_m)
    return np.asarray(world.translations[..., model.joints, :] + turned)


def centre_of_mass(model: MassModel, world: Pose) -> Floats:
    """World poses (..., joints) to metres (..., 3)."""
    return np.asarray(model.shares @ mass_points(model, world))
