"""Skin that is weighted to a bone outside the body, such as the root, and would be left behind.

Exporters put vertices there that were missed in weight painting. They look right at rest, and
stretch into spikes once the body walks off.
"""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from jostle._errors import warn
from jostle._rig.arrays import Bools, Floats, Ints
from jostle._rig.character import Character, humanoid_of
from jostle._rig.mesh import Mesh
from jostle._rig.skeleton import forward_kinematics, subtree
from jostle._rig.skinning import skin
from jostle._rig.topology import islands, weighted_from_neighbours, welded

_NEGLIGIBLE = 1e-4
_ON_THE_BODY_H = 0.04  # a button, an eyelash or a tooth is no further from the skin than this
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
    is_outside = ~subtree(skeleton, humanoid_of(character).roles["hips"])
    meshes = list(character.meshes)
    strays = [i for i, mesh in enumerate(meshes) if _stray_weights(mesh, is_outside).any()]
    for i in strays:
        meshes[i] = _from_neighbours(meshes[i], is_outside)
    for i in strays:
        meshes[i] = _from_nearest(character, meshes, meshes[i], is_outside)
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


def _from_neighbours(mesh: Mesh, is_outside: Bools) -> Mesh:
    """Stray weights dropped, and vertices that had no others given a neighbour's."""
    is_stray = _stray_weights(mesh, is_outside)
    weights = mesh.weights.copy()
    own = np.where(is_outside[mesh.bind_joints][mesh.bones], 0.0, weights)
    is_bound = own.sum(axis=1) > _NEGLIGIBLE
    partly = is_bound & is_stray.any(axis=1)
    weights[partly] = own[partly] / own[partly].sum(axis=1, keepdims=True)

    return weighted_from_neighbours(replace(mesh, weights=weights), is_bound)


def _from_nearest(character: Character, meshes: list[Mesh], mesh: Mesh, is_outside: Bools) -> Mesh:
    """Separate pieces that hang wholly on one bone and lie on the body, given its weights there."""
    is_stray = _stray_weights(mesh, is_outside).any(axis=1)
    heaviest = mesh.bones[np.arange(len(mesh.bones)), mesh.weights.argmax(axis=1)]
    if len(np.unique(heaviest[is_stray])) != 1:
        return mesh
    rest = forward_kinematics(character.skeleton, character.skeleton.rest)
    strays, reach_m = np.flatnonzero(is_stray), _ON_THE_BODY_H * humanoid_of(character).height_m
    places, gaps_m = skin(mesh, rest)[strays], np.full(len(strays), np.inf)
    bones, weights = mesh.bones[strays], mesh.weights[strays]
    slots = np.full(len(is_outside), -1)
    slots[mesh.bind_joints] = np.arange(len(mesh.bind_joints))
    slots[is_outside] = -1
    for other in meshes:
        heaviest_first = np.argsort(-other.weights, axis=1)[:, : bones.shape[1]]
        their_bones = slots[other.bind_joints[np.take_along_axis(other.bones, heaviest_first, 1)]]
        donors = np.flatnonzero(their_bones[:, 0] >= 0)
        if other.rigid or not len(donors):
            continue
        nearest, distances_m = _nearest(places, skin(other, rest)[donors])
        rows = np.flatnonzero(distances_m < gaps_m)
        chosen, count = donors[nearest[rows]], their_bones.shape[1]
        shares = np.take_along_axis(other.weights, heaviest_first, 1)[chosen]
        shares = shares * (their_bones[chosen] >= 0)
        gaps_m[rows], weights[rows] = distances_m[rows], 0.0
        bones[rows, :count] = np.maximum(their_bones[chosen], 0)
        weights[rows, :count] = shares / shares.sum(axis=1, keepdims=True)

    corners, pieces = welded(mesh)[mesh.triangles], np.zeros(len(mesh.bones), dtype=np.int64)
    pieces[mesh.triangles] = islands(corners, len(pieces))[:, None]
    fits = ~np.isin(pieces[strays], pieces[strays[gaps_m > reach_m]])
    mended = replace(mesh, bones=mesh.bones.copy(), weights=mesh.weights.copy())
    mended.bones[strays[fits]], mended.weights[strays[fits]] = bones[fits], weights[fits]
    return mended


def _nearest(places: Floats, others: Floats) -> tuple[Ints, Floats]:
    """For each place, the nearest of the others and the distance to it."""
    blocks = np.array_split(places, len(places) * len(others) // _PAIRS_AT_ONCE + 1)
    halves = 0.5 * np.sum(others**2, axis=1)
    nearest = np.concatenate([np.argmin(halves - block @ others.T, axis=1) for block in blocks])
    return nearest, np.linalg.norm(places - others[nearest], axis=1)
