"""One part of a character that holds several bodies."""

from dataclasses import replace

import numpy as np

from jostle._core.arrays import Bools, Ints
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.lazy import Lazy
from jostle._core.mesh import Mesh, Morph, MorphKey
from jostle._core.skeleton import Skeleton
from jostle._core.transform import LazyClips


def part_of(whole: Character, own: Bools) -> tuple[Character, Ints]:
    """The joints in `own` and those above them, with the skin that `own` carries and every clip.

    Also gives each of the whole's joints its index in the part, or -1.
    """
    parents, kept = whole.skeleton.parents, own.copy()
    for joint in reversed(range(len(parents))):
        if kept[joint] and parents[joint] >= 0:
            kept[parents[joint]] = True
    joints = np.flatnonzero(kept)
    index = np.full(len(parents) + 1, -1)  # the last is for the parent -1
    index[joints] = np.arange(len(joints))
    names = tuple(whole.skeleton.names[joint] for joint in joints)
    skeleton = Skeleton(names, index[parents[joints]], whole.skeleton.rest[joints])
    meshes = tuple(cut for mesh in whole.meshes if (cut := _mesh_part(mesh, own, index)))
    morphs = {key for mesh in meshes for key in mesh.morphs}
    clips = LazyClips(whole.clips, lambda name: _clip_part(whole.clips[name], index, morphs))
    part = Character(whole.name, skeleton, meshes, clips, default_clip=whole.default_clip)
    return part, index[:-1]


def _mesh_part(mesh: Mesh, own: Bools, index: Ints) -> Mesh | None:
    """The triangles that follow `own`. Exporters do join a crowd into one mesh."""
    weights = mesh.weights * (index[mesh.bind_joints] >= 0)[mesh.bones]
    is_own = (weights * own[mesh.bind_joints][mesh.bones]).sum(axis=1) > 0
    triangles = mesh.triangles[is_own[mesh.triangles].any(axis=1)]
    triangles = triangles[(weights.sum(axis=1) > 0.5)[triangles].all(axis=1)]
    if not len(triangles):
        return None
    used, corners = np.unique(triangles, return_inverse=True)
    bones = np.flatnonzero(index[mesh.bind_joints] >= 0)
    slots = np.zeros(len(mesh.bind_joints), dtype=mesh.bones.dtype)
    slots[bones] = np.arange(len(bones))

    def morph(key: MorphKey) -> Morph:
        full = mesh.morphs[key]
        normals = None if full.normals is None else full.normals[used]
        return replace(full, positions=full.positions[used], normals=normals)

    return replace(
        mesh,
        positions=mesh.positions[used],
        triangles=corners.reshape(-1, 3),
        bones=slots[mesh.bones[used]],
        weights=weights[used] / weights[used].sum(axis=1, keepdims=True),
        bind_joints=index[mesh.bind_joints[bones]],
        inverse_binds=mesh.inverse_binds[bones],
        normals=None if mesh.normals is None else mesh.normals[used],
        uvs=None if mesh.uvs is None else mesh.uvs[used],
        colours=None if mesh.colours is None else mesh.colours[used],
        morphs=Lazy(mesh.morphs, morph),
    )


def _clip_part(clip: Clip, index: Ints, morphs: set[MorphKey]) -> Clip:
    turns, moves = index[clip.rotated] >= 0, index[clip.moved] >= 0
    slots = [slot for slot, key in enumerate(clip.morphed) if key in morphs]
    return replace(
        clip,
        rotated=index[clip.rotated[turns]],
        rotations=clip.rotations[:, turns],
        moved=index[clip.moved[moves]],
        translations=clip.translations[:, moves],
        morphed=tuple(clip.morphed[slot] for slot in slots),
        weights=clip.weights[:, slots],
    )
