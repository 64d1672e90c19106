"""A control curve, anchored to the skinned surface."""

import numpy as np

from jostle._cloth.parameterisation import Chart, hits_at
from jostle._cloth.refine import mixed_influences
from jostle._cloth.surface import Surface
from jostle._core import quat
from jostle._core.mesh import Mesh
from jostle._core.skinning import bone_matrices

_POINTS = 9


def curve_of(surface: Surface, chart: Chart, length_m: float) -> Mesh | None:
    """Points on the outermost surface, skinned as that is. None if most are off the mesh."""
    along_m = np.linspace(-0.5, 0.5, _POINTS) * length_m
    hits = hits_at(surface, chart, along_m, np.zeros(_POINTS))
    found = hits.triangles >= 0
    if found.sum() <= _POINTS // 2:
        return None
    meshes = surface.meshes
    slots = max(mesh.bones.shape[1] for mesh in meshes)
    positions, normals = np.zeros((2, found.sum(), 3))
    weights, joints, binds = np.zeros((len(positions), slots)), [], []
    for point, (triangle, shares) in enumerate(
        zip(hits.triangles[found], hits.shares[found], strict=True)
    ):
        owner = surface.owners[triangle]
        mesh, corners = meshes[owner], surface.triangles[triangle] - surface.firsts[owner]
        (bones,), (mixed,) = mixed_influences(mesh, corners[None], np.maximum(shares, 0.0)[None])
        to_world = np.tensordot(mixed, bone_matrices(mesh, surface.world)[bones, :, :3], 1)
        positions[point] = shares @ mesh.positions[corners]
        normals[point] = quat.unit(np.linalg.pinv(to_world) @ chart.axes[2])
        weights[point, : len(mixed)] = mixed
        joints.append(mesh.bind_joints[np.resize(bones, slots)])
        binds.append(mesh.inverse_binds[np.resize(bones, slots)])
    return Mesh(
        "curve",
        positions,
        np.zeros((0, 3), dtype=np.int64),
        np.arange(weights.size).reshape(weights.shape),
        weights,
        np.concatenate(joints),
        np.concatenate(binds),
        normals=normals,
    )
