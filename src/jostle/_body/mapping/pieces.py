"""Rigid meshes: which are pieces of the body, as a robot's are, and which are props."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from jostle._body.mapping.evidence import Figure, carriers, weighted_joints
from jostle._body.mapping.names import read_name
from jostle._body.parts import PART_ROLES
from jostle._body.roles import LIMB_BONES
from jostle._core.character import Character
from jostle._core.skeleton import lineage

_LARGEST_END = 1.5  # a hand's or foot's size, over the bone above it


def with_pieces(character: Character, pieces: frozenset[int]) -> Character:
    """The character with these of its rigid meshes as body, and the others as props."""
    meshes = (
        mesh if mesh.piece == (index in pieces) else replace(mesh, piece=index in pieces)
        for index, mesh in enumerate(character.meshes)
    )
    return replace(character, meshes=tuple(meshes))


def likely_pieces(character: Character) -> frozenset[int]:
    """Before any role is known: the rigid meshes on bones that move nothing else."""
    hung = _hung(character)
    if not hung:
        return frozenset()
    skinned = weighted_joints(character, pieces=False)
    return frozenset(i for i, j in hung.items() if not (skinned[j] or _is_gear(character, i, j)))


def true_pieces(character: Character, figure: Figure, roles: Mapping[str, int]) -> frozenset[int]:
    """The rigid meshes that stand in for skin, and shoes."""
    hung = _hung(character)
    if not hung:
        return frozenset()
    starts = {roles[role]: role for role in PART_ROLES}

    def part(joint: int) -> str:
        return next((starts[j] for j in lineage(figure.skeleton, joint) if j in starts), "")

    skinned = {part(j) for j in np.flatnonzero(weighted_joints(character, pieces=False)).tolist()}
    # A robot may have a skinned cape or cable, beside the pieces of the same part.
    is_robot = sum(bone in skinned for bone, _ in LIMB_BONES) <= len(LIMB_BONES) / 2
    plain = {part(joint) for i, joint in hung.items() if not _is_gear(character, i, joint)}
    above = {end: start for start, end in LIMB_BONES}

    def is_piece(index: int, joint: int) -> bool:
        role, mesh = part(joint), character.meshes[index]
        if _is_gear(character, index, joint) and not (is_robot and role in ("hips", "head")):
            return role == "head" and role not in skinned | plain  # a helmet with nothing in it
        if not role.endswith(("Hand", "Foot")):
            return bool(role) and (is_robot or role not in skinned)
        size = np.ptp(mesh.positions @ mesh.inverse_binds[0, :3, :3].T, axis=0).max()
        fits = size < _LARGEST_END * figure.span(roles[above[role]], roles[role])
        if role in skinned:
            return bool(fits) and role.endswith("Foot")
        return bool(fits) or is_robot

    return frozenset(index for index, joint in hung.items() if is_piece(index, joint))


def _hung(character: Character) -> dict[int, int]:
    """Each rigid mesh's place among the meshes, and the bone that carries it."""
    bones = carriers(character)
    rigid = ((index, mesh) for index, mesh in enumerate(character.meshes) if mesh.rigid)
    return {index: bones[int(mesh.bind_joints[0])] for index, mesh in rigid}


def _is_gear(character: Character, index: int, joint: int) -> bool:
    """Whether a mesh, or the socket that it hangs from, is named as something held or worn."""
    names = character.meshes[index].name, character.skeleton.names[joint]
    return any(hint.helper and not hint.bones for hint in map(read_name, names))
