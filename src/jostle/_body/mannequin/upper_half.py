"""The mannequin for an upper body alone: it ends at the seat, so nothing touches made-up legs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from jostle._body.roles import SIDES, leg
from jostle._core.mesh import Mesh
from jostle._core.skeleton import Pose
from jostle._core.skinning import heaviest_bones

_SEAT = 0.09  # of the leg, below the hip joints


def upper_half(meshes: Sequence[Mesh], roles: Mapping[str, int], bound: Pose) -> tuple[Mesh, ...]:
    """Meshes that were bound in this world pose, with each leg closed off and on the hips."""
    legs = np.array([[roles[role] for role in leg(side)[:3]] for side in SIDES])
    hip_joints, ankles = bound.translations[legs[:, 0]], bound.translations[legs[:, 2]]
    ends = hip_joints + _SEAT * (ankles - hip_joints)
    halves = []
    for mesh in meshes:
        is_leg = np.isin(mesh.bind_joints, legs)
        if not is_leg[mesh.bones].any():
            halves.append(mesh)
            continue
        is_cut = is_leg[heaviest_bones(mesh)] & (mesh.positions[:, 1] < ends[0, 1])
        triangles = mesh.triangles[~is_cut[mesh.triangles].all(axis=1)]
        if not len(triangles):
            continue
        side = (mesh.positions[:, 0] < ends[:, 0].mean()).astype(int)
        kept, numbers = np.unique(triangles, return_inverse=True)
        hips = int(np.argmax(mesh.bind_joints == roles["hips"]))
        positions = np.where(
            is_cut[:, None], ends[side].astype(mesh.positions.dtype), mesh.positions
        )
        bones = np.where(is_leg[mesh.bones], hips, mesh.bones)[kept]
        renumbered = np.cumsum(~is_leg) - 1
        halves.append(
            replace(
                mesh,
                positions=positions[kept],
                triangles=numbers.reshape(-1, 3).astype(triangles.dtype),
                bones=renumbered[bones].astype(mesh.bones.dtype),
                weights=mesh.weights[kept],
                bind_joints=mesh.bind_joints[~is_leg],
                inverse_binds=mesh.inverse_binds[~is_leg],
                normals=None if mesh.normals is None else mesh.normals[kept],
            )
        )
    return tuple(halves)
