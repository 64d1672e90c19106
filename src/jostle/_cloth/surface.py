"""A character's body meshes as one surface, in the pose in which wrinkles are laid out."""

from dataclasses import dataclass

import numpy as np

from jostle._body.parts import Part, joint_parts
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character
from jostle._core.mesh import Mesh
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._core.skinning import skin
from jostle._core.topology import area_vectors, joined_triangles

_WELD_M = 2e-5


@dataclass(frozen=True, eq=False)
class Surface:
    """Vertices and triangles are those of the meshes, in order."""

    character: Character
    slots: tuple[int, ...]
    """Which of the character's meshes it holds."""
    world: Pose
    """The T-pose, or the rest pose of what is not a humanoid."""
    points: Floats
    triangles: Ints
    owners: Ints
    """(triangles,): indices into `slots`."""
    firsts: Ints
    """(meshes + 1,): where each mesh's vertices begin."""
    welds: Ints
    """(vertices,): equal for vertices that are one point, across seams and meshes."""

    @property
    def meshes(self) -> list[Mesh]:
        return [self.character.meshes[slot] for slot in self.slots]


def surface_of(character: Character, *, rigid: bool = False) -> Surface:
    """Of its skinned meshes, or with `rigid` of the others. It must have one."""
    slots = tuple(slot for slot, mesh in enumerate(character.meshes) if mesh.rigid == rigid)
    meshes = [character.meshes[slot] for slot in slots]
    pose = character.humanoid.tpose if character.humanoid else character.skeleton.rest
    world = forward_kinematics(character.skeleton, pose)
    points = np.concatenate([skin(mesh, world) for mesh in meshes])
    firsts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)])
    owners = np.repeat(np.arange(len(meshes)), [len(mesh.triangles) for mesh in meshes])
    joined = joined_triangles(meshes).astype(np.int64)
    return Surface(character, slots, world, points, joined, owners, firsts, _welds(points))


def share_on(surface: Surface, joints: Ints) -> Floats:
    """(vertices,): how much of each vertex's weight is on these joints."""
    return np.concatenate(
        [(np.isin(m.bind_joints, joints)[m.bones] * m.weights).sum(axis=1) for m in surface.meshes]
    )


def share_on_parts(surface: Surface, *parts: Part) -> Floats:
    return share_on(surface, np.flatnonzero(np.isin(joint_parts(surface.character), parts)))


def face_normals(points: Floats, triangles: Ints) -> Floats:
    return quat.unit(area_vectors(points, triangles))


def sides_of(ids: Ints) -> Ints:
    """(triangles, 3): a number for the side that starts at each corner, the same from both ways."""
    following = np.roll(ids, -1, axis=1)
    return np.asarray(np.minimum(ids, following) << 32 | np.maximum(ids, following))


def _welds(points: Floats) -> Ints:
    """Points that share a cell of any of four staggered grids: close ones do in at least one."""
    welds = np.arange(len(points))
    for shift in (0.0, 0.25, 0.5, 0.75):
        cells = np.floor(points / _WELD_M + shift).astype(np.int64)
        order = np.lexsort((welds, *cells.T))
        is_first = np.concatenate([[True], np.diff(cells[order], axis=0).any(axis=1)])
        welds[order] = welds[order][is_first][np.cumsum(is_first) - 1]
    return welds
