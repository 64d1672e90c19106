"""The same character under other names, joint order and bone axes."""

from dataclasses import replace

import numpy as np

from jostle._core import quat
from jostle._core.clip import Clip
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics


def disguised(character, ends, seed, *, rename=True, roll=True, axes=None):
    """Returns the character, its end sites, each old joint's new index, and the axes' change."""
    rng = np.random.default_rng(seed)
    old = character.skeleton
    order, ready = [], np.flatnonzero(old.parents < 0).tolist()
    while ready:
        order.append(ready.pop(rng.integers(len(ready))))
        ready += np.flatnonzero(old.parents == order[-1]).tolist()
    index = np.argsort(order)
    if axes is None:
        axes = quat.unit(rng.normal(size=(len(old), 4))) if roll else quat.identity(len(old))
    undo = np.where(old.parents[:, None] < 0, quat.IDENTITY, quat.inverse(axes[old.parents]))

    def rotations(values, joints):
        return quat.multiply(undo[joints], quat.multiply(values, axes[joints]))

    names = [f"j{n}" for n in rng.permutation(len(old))] if rename else old.names
    skeleton = Skeleton(
        tuple(names[joint] for joint in order),
        np.where(old.parents < 0, -1, index[old.parents])[order],
        Pose(
            quat.rotate(undo, old.rest.translations)[order],
            rotations(old.rest.rotations[order], order),
        ),
    )
    meshes = []
    for mesh in character.meshes:
        binds = mesh.inverse_binds.copy()
        binds[:, :3] = quat.to_matrix(quat.inverse(axes[mesh.bind_joints])) @ binds[:, :3]
        meshes.append(replace(mesh, bind_joints=index[mesh.bind_joints], inverse_binds=binds))
    clips = {
        name: Clip(
            clip.fps,
            index[clip.rotated],
            rotations(clip.rotations, clip.rotated),
            index[clip.moved],
            quat.rotate(undo[clip.moved], clip.translations),
        )
        for name, clip in ({} if meshes else character.clips).items()
    }
    ends = {int(index[j]): quat.rotate(quat.inverse(axes[j]), end) for j, end in ends.items()}
    changed = replace(character, skeleton=skeleton, meshes=tuple(meshes), clips=clips)
    return changed, ends, index, axes


def rolled_axes(skeleton, seed):
    """As a rigger changes axes: each bone rolled about its length, which moves to another axis."""
    rng = np.random.default_rng(seed)
    offsets = skeleton.rest.translations
    # A last bone runs along the axis that the bone before it does.
    onward = [next(iter(np.flatnonzero(skeleton.parents == j)), j) for j in range(len(skeleton))]
    rolls = quat.unit(offsets[onward]) * rng.uniform(-np.pi, np.pi, (len(skeleton), 1))
    return quat.multiply(quat.from_rotvec(rolls), np.full(4, 0.5))


def tpose_gaps_deg(original, humanoid, changed, changed_humanoid, index, axes):
    """Role to the angle between the T-poses of a character and of its disguise."""
    before = forward_kinematics(original.skeleton, humanoid.tpose).rotations
    after = forward_kinematics(changed.skeleton, changed_humanoid.tpose).rotations[index]
    gaps = np.degrees(quat.angle_between(quat.multiply(before, axes), after))
    return {role: float(gaps[joint]) for role, joint in humanoid.roles.items()}
