"""Body parts, and the character's whole skin divided among them."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from jostle._body.roles import SIDES
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, body_meshes, humanoid_of
from jostle._core.following import inherited
from jostle._core.mesh import Mesh
from jostle._core.skeleton import Pose
from jostle._core.skinning import heaviest_bones, skin
from jostle._core.topology import joined_triangles


class Part(IntEnum):
    """The torso includes the neck and collarbones, a hand its fingers, a foot its toes."""

    TORSO = 0
    HEAD = 1
    LEFT_THIGH = 2
    LEFT_SHIN = 3
    LEFT_FOOT = 4
    RIGHT_THIGH = 5
    RIGHT_SHIN = 6
    RIGHT_FOOT = 7
    LEFT_UPPER_ARM = 8
    LEFT_FOREARM = 9
    LEFT_HAND = 10
    RIGHT_UPPER_ARM = 11
    RIGHT_FOREARM = 12
    RIGHT_HAND = 13

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


PART_ROLES = (
    "hips",
    "head",
    *(side + bone for side in SIDES for bone in ("UpperLeg", "LowerLeg", "Foot")),
    *(side + bone for side in SIDES for bone in ("UpperArm", "LowerArm", "Hand")),
)
"""The role at which each part starts, in the order of `Part`."""


@dataclass(frozen=True, eq=False)
class Skin:
    """A character's body meshes as one surface."""

    meshes: tuple[Mesh, ...]
    triangles: Ints
    """(triangles, 3), over the vertices of all the meshes in order."""
    joints: Ints
    """(vertices,): the heaviest bone's joint."""
    parts: Ints
    """(vertices,): that joint's `Part`."""

    def posed(self, world: Pose) -> Floats:
        """(vertices, 3) in one frame's world pose."""
        return np.concatenate([skin(mesh, world) for mesh in self.meshes])


def joint_parts(character: Character) -> Ints:
    """(joints,): the part of each joint. Hair, twist and other bones take their parent's."""
    roles = humanoid_of(character).roles
    return inherited(character, {roles[r]: part for part, r in enumerate(PART_ROLES)}, Part.TORSO)


def skin_of(character: Character) -> Skin:
    """The body surface of a humanoid that has meshes."""
    meshes = body_meshes(character)
    joints = np.concatenate([heaviest_joints(mesh) for mesh in meshes])
    return Skin(meshes, joined_triangles(meshes), joints, joint_parts(character)[joints])


def face_parts(parts: Ints, triangles: Ints) -> Ints:
    """(triangles,): the part of two corners, or where all three differ, the middle one."""
    a, b, c = parts.astype(np.int8)[triangles.T]
    return np.asarray(np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c)))


def heaviest_joints(mesh: Mesh) -> Ints:
    return np.asarray(mesh.bind_joints[heaviest_bones(mesh)])
