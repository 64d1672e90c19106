"""Linear blend skinning: the one routine that poses a mesh."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from jostle._core import quat, vec
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.compiled import realtime
from jostle._core.mesh import Mesh, MorphKey
from jostle._core.skeleton import Pose


def morphed(mesh: Mesh, weights: Mapping[MorphKey, float]) -> Mesh:
    """The mesh fixed in the shape that these weights give, or itself if they change nothing."""
    positions, normals = mesh.positions, mesh.normals
    for key, weight in weights.items():
        morph = mesh.morphs.get(key)
        if morph is not None and (share := weight - morph.rest_weight):
            positions = positions + share * morph.positions
            if normals is not None and morph.normals is not None:
                normals = normals + share * morph.normals
    if positions is mesh.positions:
        return mesh
    normals = None if normals is None else quat.unit(normals)
    return replace(mesh, positions=positions, normals=normals, morphs={})


def bone_matrices(mesh: Mesh, world: Pose) -> Floats:
    """(bones, 3, 4): bind space to the world, for one frame's world pose."""
    matrices = np.empty((len(mesh.bind_joints), 3, 4))
    _place_bones(
        np.require(world.translations[mesh.bind_joints], np.float64, ["C"]),
        np.require(world.rotations[mesh.bind_joints], np.float64, ["C"]),
        np.require(mesh.inverse_binds, np.float64, ["C", "W"]),
        matrices,
    )
    return matrices


def skin(mesh: Mesh, world: Pose) -> Floats:
    """(vertices, 3): the mesh in one frame's world pose."""
    return _carry(mesh, mesh.positions, bone_matrices(mesh, world))


def skin_normals(mesh: Mesh, normals: Floats, world: Pose) -> Floats:
    """(vertices, 3): bind-space normals turned with the mesh, at unit length."""
    matrices = bone_matrices(mesh, world)
    matrices[:, :, 3] = 0.0
    return quat.unit(_carry(mesh, normals, matrices))


def some_vertices(mesh: Mesh, vertices: Ints | Bools) -> Mesh:
    """As much of a mesh as it takes to `skin` some of its vertices."""
    bones, weights = mesh.bones[vertices], mesh.weights[vertices]
    return replace(mesh, positions=mesh.positions[vertices], bones=bones, weights=weights)


def heaviest_bones(mesh: Mesh) -> Ints:
    """(vertices,): indices into its `bind_joints`."""
    return np.asarray(mesh.bones[np.arange(len(mesh.bones)), mesh.weights.argmax(axis=1)])


def inverse_binds(world: Pose) -> Floats:
    """(joints, 4, 4) for a mesh that is modelled around joints in this world pose."""
    undo, binds = quat.inverse(world.rotations), np.tile(np.eye(4), (len(world.rotations), 1, 1))
    binds[:, :3, :3], binds[:, :3, 3] = quat.to_matrix(undo), -quat.rotate(undo, world.translations)
    return binds


def _carry(mesh: Mesh, points: Floats, matrices: Floats) -> Floats:
    result = np.empty((len(points), 3))
    _blend(
        np.require(points, np.float64, ["C", "W"]),
        np.require(mesh.bones, np.int32, ["C", "W"]),
        np.require(mesh.weights, np.float64, ["C", "W"]),
        np.require(matrices, np.float64, ["C", "W"]),
        result,
    )
    return result


@realtime
def _blend(points: Floats, bones: Ints, weights: Floats, matrices: Floats, result: Floats) -> None:
    for vertex in range(len(points)):
        x, y, z = points[vertex, 0], points[vertex, 1], points[vertex, 2]
        total = vec.ZERO
        for slot in range(bones.shape[1]):
            weight, b = weights[vertex, slot], np.uint32(bones[vertex, slot])
            if weight != 0.0:
                m = matrices[b]
                moved = (
                    m[0, 0] * x + m[0, 1] * y + m[0, 2] * z + m[0, 3],
                    m[1, 0] * x + m[1, 1] * y + m[1, 2] * z + m[1, 3],
                    m[2, 0] * x + m[2, 1] * y + m[2, 2] * z + m[2, 3],
                )
                total = vec.along(total, moved, weight)
        vec.put(result, vertex, total)


@realtime
def _place_bones(places: Floats, turns: Floats, binds: Floats, matrices: Floats) -> None:
    for bone in range(len(binds)):
        place, turn = vec.vec(places, bone), vec.quat(turns, bone)
        for column in range(4):
            axis = (binds[bone, 0, column], binds[bone, 1, column], binds[bone, 2, column])
            moved = vec.along(vec.rotate(turn, axis), place, binds[bone, 3, column])
            for row in range(3):
                matrices[bone, row, column] = moved[row]
