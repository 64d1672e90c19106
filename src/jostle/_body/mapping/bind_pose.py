"""The pose that a character's meshes were modelled in."""

from collections.abc import Sequence

import numpy as np

from jostle._body.mapping.geometry import length, nearest_turns
from jostle._core.arrays import Floats
from jostle._core.mesh import Mesh
from jostle._core.skeleton import Skeleton

_SAME_PLACE = 0.05  # of a bone's length


def modelled_turns(skeleton: Skeleton, meshes: Sequence[Mesh]) -> dict[int, Floats]:
    """Joint to (3, 3) world turn in the axes of the largest mesh, for the joints that show it.

    A skin may list joints that it does not use, with any matrix. Such a matrix is believed only
    if it puts the joint at the right end of a neighbour's bone.
    """
    waiting = sorted(meshes, key=lambda mesh: -len(mesh.positions))
    if not waiting or not (known := _used(waiting[0])):
        return {}
    listed = _sound(waiting[0])
    others = [_used(mesh) for mesh in waiting[1:]]
    while linked := [binds for binds in others if binds.keys() & known.keys()]:
        others = [binds for binds in others if not binds.keys() & known.keys()]
        for binds in linked:
            shared = min(binds.keys() & known.keys())
            own_from_common = np.linalg.solve(binds[shared], known[shared])
            known = {joint: bind @ own_from_common for joint, bind in binds.items()} | known

    bones = [(j, parent) for j, parent in enumerate(skeleton.parents.tolist()) if parent >= 0]
    for joint, parent in (*reversed(bones), *bones):
        if (joint in known) != (parent in known):
            below, above = (known.get(j, listed.get(j)) for j in (joint, parent))
            if below is not None and above is not None:
                offset = skeleton.rest.translations[joint]
                error = (above @ np.linalg.inv(below))[:3, 3] - offset
                if length(error) <= _SAME_PLACE * length(offset) + 1e-5:
                    known |= {joint: below, parent: above}
    turns = nearest_turns(np.array(list(known.values()))[:, :3, :3])
    return dict(zip(known, turns.swapaxes(1, 2), strict=True))


def _sound(mesh: Mesh) -> dict[int, Floats]:
    """Joint to inverse bind, for those that are neither mirrored nor flat."""
    is_sound = np.linalg.det(mesh.inverse_binds[:, :3, :3]) > 0
    return dict(zip(mesh.bind_joints[is_sound].tolist(), mesh.inverse_binds[is_sound], strict=True))


def _used(mesh: Mesh) -> dict[int, Floats]:
    counts = np.bincount(mesh.bones[mesh.weights > 0], minlength=len(mesh.bind_joints))
    used, sound = mesh.bind_joints[counts > 0].tolist(), _sound(mesh)
    return {joint: sound[joint] for joint in used} if sound.keys() >= set(used) else {}
