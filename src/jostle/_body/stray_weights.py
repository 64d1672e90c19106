"""Skin that is weighted to a bone outside the body, such as the root, and would be left behind.

Exporters put vertices there that were missed in weight painting. They look right at rest, and
stretch into spikes once the body walks off.
"""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from jostle._body.parts import heaviest_joints
from jostle._body.roles import PARENT
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.errors import warn
from jostle._core.following import carried_by
from jostle._core.mesh import Mesh
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._core.skinning import skin
from jostle._core.topology import islands, nearest_along_edges, welded

_NEGLIGIBLE = 1e-4
_ON_THE_BODY_H = 0.04  # a button, an eyelash or a tooth is no further from the skin than this
_NEIGHBOURING = 0.03  # of a mesh's size
_BONE_POINTS = 8
_PAIRS_AT_ONCE = 4_000_000

_MENDED: WeakKeyDictionary[Character, Character | None] = WeakKeyDictionary()


def with_strays_bound(character: Character) -> Character:
    """The character with such skin following the skin around it, or itself if it has none.

    What stands apart, such as a pedestal, or has an armature of its own, is left as it is.
    """
    if character not in _MENDED:
        _MENDED[character] = _mended(character)
    return _MENDED[character] or character


def _mended(character: Character) -> Character | None:
    skeleton = character.skeleton
    is_outside = ~carried_by(character, humanoid_of(character).roles["hips"])
    meshes = list(character.meshes)
    strays = [i for i, mesh in enumerate(meshes) if _stray_weights(mesh, is_outside).any()]
    joined = {}
    for i in strays:
        meshes[i], joined[i] = _from_neighbours(meshes[i], is_outside)
    for i in strays:
        meshes[i] = _from_nearest(character, meshes, meshes[i], joined[i], is_outside)
    counts = {
        old: int(np.sum((new.weights != old.weights).any(1) | (new.bones != old.bones).any(1)))
        for new, old in zip(meshes, character.meshes, strict=True)
        if new is not old
    }
    if not any(counts.values()):
        return None
    mesh = max(counts, key=counts.__getitem__)
    joint = np.bincount(mesh.bind_joints[mesh.bones][_stray_weights(mesh, is_outside)]).argmax()
    warn(
        f"{character.name}: {sum(counts.values())} vertices, as in {mesh.name!r}, follow "
        f"{skeleton.names[joint]!r}, which is no part of the body; they are given the weights of "
        "the skin around them, so use this mesh with the clip, or mend the model likewise"
    )
    kept = (
        new if counts.get(old) else old for new, old in zip(meshes, character.meshes, strict=True)
    )
    return replace(character, meshes=tuple(kept))


def _stray_weights(mesh: Mesh, is_outside: Bools) -> Bools:
    """(vertices, influences), or empty where the mesh has no bone outside the body."""
    bones = is_outside[mesh.bind_joints]
    if mesh.rigid or not bones.any():
        return np.zeros((0, mesh.bones.shape[1]), dtype=bool)
    return np.asarray(bones.take(mesh.bones) & (mesh.weights > _NEGLIGIBLE))


def _from_neighbours(mesh: Mesh, is_outside: Bools) -> tuple[Mesh, Bools]:
    """Stray weights dropped, and lone vertices given a neighbour's. Also, which join the body."""
    is_stray = _stray_weights(mesh, is_outside)
    weights = mesh.weights.copy()
    own = np.where(is_outside[mesh.bind_joints][mesh.bones], 0.0, weights)
    is_bound = own.sum(axis=1) > _NEGLIGIBLE
    partly = is_bound & is_stray.any(axis=1)
    weights[partly] = own[partly] / own[partly].sum(axis=1, keepdims=True)
    donors = nearest_along_edges(mesh, is_bound)
    gaps = np.linalg.norm(mesh.positions - mesh.positions[donors], axis=1)
    is_near = (donors >= 0) & (gaps < _NEIGHBOURING * np.ptp(mesh.positions, axis=0).max())
    rows = np.where(is_near, donors, np.arange(len(donors)))
    return replace(mesh, bones=mesh.bones[rows], weights=weights[rows]), donors >= 0


def _from_nearest(
    character: Character, meshes: list[Mesh], mesh: Mesh, is_joined: Bools, is_outside: Bools
) -> Mesh:
    """What is left, such as a whole hand or a button, on the bone that it is nearest to."""
    strays = np.flatnonzero(_stray_weights(mesh, is_outside).any(axis=1))
    heaviest = mesh.bones[strays, mesh.weights[strays].argmax(axis=1)]
    if len(np.unique(heaviest)) != 1:  # none, or an armature of its own
        return mesh
    rest = forward_kinematics(character.skeleton, character.skeleton.rest)
    slots = np.full(len(is_outside), -1)
    slots[mesh.bind_joints] = np.arange(len(mesh.bind_joints))
    slots[is_outside] = -1
    skinned = [other for other in meshes if not other.rigid]
    on_skin = np.concatenate([heaviest_joints(other) for other in skinned])
    places, joints = _along_bones(character, rest)
    is_bare = ~np.isin(joints, on_skin)
    lost, bones, gaps_m = (
        skin(mesh, rest)[strays],
        np.zeros(len(strays), np.int64),
        np.full(len(strays), np.inf),
    )
    reach_m = _ON_THE_BODY_H * humanoid_of(character).height_m
    # A bone that has no skin is likely to be the one that lost it, and lies some way inside.
    for points, owners, depth_m in (
        (np.concatenate([skin(other, rest) for other in skinned]), slots[on_skin], 0.0),
        (places[is_bare], slots[joints[is_bare]], reach_m),
    ):
        if (owners >= 0).any():
            nearest, distances_m = _nearest(lost, points[owners >= 0])
            bones = np.where(distances_m - depth_m < gaps_m, owners[owners >= 0][nearest], bones)
            gaps_m = np.minimum(distances_m - depth_m, gaps_m)

    corners, pieces = welded(mesh)[mesh.triangles], np.zeros(len(mesh.bones), dtype=np.int64)
    pieces[mesh.triangles] = islands(corners, len(pieces))[corners]
    is_far = (gaps_m > reach_m) & ~is_joined[strays]
    fits = ~np.isin(pieces[strays], pieces[strays[is_far]])
    mended = replace(mesh, bones=mesh.bones.copy(), weights=mesh.weights.copy())
    mended.weights[strays[fits]] = np.eye(mesh.weights.shape[1])[0]
    mended.bones[strays[fits], 0] = bones[fits]
    return mended


def _along_bones(character: Character, world: Pose) -> tuple[Floats, Ints]:
    """Points along each bone that has a role, and the joint at which each one's bone starts."""
    humanoid, at = humanoid_of(character), world.translations
    roles = {role: joint for role, joint in humanoid.roles.items() if "Eye" not in role}
    spans = [(roles[str(PARENT[r])], at[j]) for r, j in roles.items() if PARENT[r] in roles]
    for role, tip in humanoid.tips.items():
        joint = roles[role]
        spans.append((joint, at[joint] + quat.rotate(world.rotations[joint], tip)))
    starts = np.array([joint for joint, _ in spans])
    places = np.linspace(at[starts], [end for _, end in spans], _BONE_POINTS + 1, axis=1)
    return places[:, 1:-1].reshape(-1, 3), np.repeat(starts, _BONE_POINTS - 1)


def _nearest(places: Floats, others: Floats) -> tuple[Ints, Floats]:
    """For each place, the nearest of the others and the distance to it."""
    blocks = np.array_split(places, len(places) * len(others) // _PAIRS_AT_ONCE + 1)
    halves = 0.5 * np.sum(others**2, axis=1)
    nearest = np.concatenate([np.argmin(halves - block @ others.T, axis=1) for block in blocks])
    return nearest, np.linalg.norm(places - others[nearest], axis=1)
