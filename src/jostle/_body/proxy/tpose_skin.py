"""A character's skin in the T-pose, in the terms that fitting needs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from jostle._body.armature import HIPS, LIMB, Armature
from jostle._body.parts import skin_of
from jostle._body.proxy.rays import Target
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character
from jostle._core.skinning import bone_matrices
from jostle._core.topology import area_vectors


@dataclass(frozen=True, eq=False)
class TSkin:
    """Lengths are in body heights."""

    armature: Armature
    points: Floats
    """(vertices, 3)."""
    triangles: Ints
    parts: Ints
    """(vertices,)."""
    slots: Ints
    """(vertices,): the heaviest bone's slot."""
    influence_slots: Ints
    """(vertices, influences)."""
    influence_weights: Floats
    influence_bones: Ints
    """(vertices, influences): indices into `bones`."""
    bones: Floats
    """(bones, 3, 4): bind space to the T-pose."""
    bind_points: Floats
    """(vertices, 3)."""
    erect: "TSkin | None" = None
    """The same with its points and joints stood up, if the body is stooped."""

    def between(self, slot: int) -> Floats:
        """(3,): midway from a left limb's joint to the right's."""
        return np.asarray(self.armature.positions[[slot, slot + LIMB]].mean(axis=0))

    def triangles_of(self, part: int) -> Ints:
        """Those with a corner in the part."""
        return self.triangles.compress(self._parts_met & (1 << part) != 0, axis=0)

    @cached_property
    def whole(self) -> Target:
        return Target(self.points, self.triangles)

    @cached_property
    def _parts_met(self) -> Ints:
        """(triangles,): a bit for the part of each corner."""
        a, b, c = (1 << self.parts)[self.triangles.T]
        return np.asarray(a | b | c)


def tskin_of(character: Character, armature: Armature) -> TSkin:
    skin = skin_of(character)
    slot_of = np.where(armature.slots < 0, HIPS, armature.slots)
    width = max(mesh.bones.shape[1] for mesh in skin.meshes)
    slots, weights, bones, matrices, first = [], [], [], [], 0
    for mesh in skin.meshes:
        padding = ((0, 0), (0, width - mesh.bones.shape[1]))
        own = np.pad(mesh.bones.astype(np.int64), padding)
        slots.append(slot_of[mesh.bind_joints][own])
        weights.append(np.pad(mesh.weights, padding))
        bones.append(own + first)
        matrices.append(bone_matrices(mesh, armature.tpose) / armature.height_m)
        first += len(mesh.bind_joints)
    tposed = TSkin(
        armature,
        skin.posed(armature.tpose) / armature.height_m,
        skin.triangles,
        skin.parts,
        slot_of[skin.joints],
        np.concatenate(slots),
        np.concatenate(weights),
        np.concatenate(bones),
        np.concatenate(matrices),
        np.concatenate([mesh.positions for mesh in skin.meshes]),
    )
    if armature.erect is armature.tpose:
        return tposed
    points = skin.posed(armature.erect) / armature.height_m
    erect = replace(tposed, armature=replace(armature, tpose=armature.erect), points=points)
    return replace(tposed, erect=erect)


def scatter(
    skin: TSkin, part: int, count: int, triangles: Ints | None = None
) -> tuple[Floats, Ints]:
    """Points spread evenly over a part, or over some of its triangles, and their slots.

    There are none where it has no skin.
    """
    triangles = skin.triangles_of(part) if triangles is None else triangles
    corners = skin.points[triangles]
    areas = np.linalg.norm(area_vectors(skin.points, triangles), axis=1)
    if not areas.sum() > 0:
        return np.zeros((0, 3)), np.zeros(0, dtype=np.int64)
    steps = np.arange(count) + 0.5
    chosen = np.searchsorted(np.cumsum(areas), steps / count * areas.sum())
    # The R2 low-discrepancy sequence, folded from the unit square into a triangle.
    uv = np.outer(steps, [0.7548776662, 0.5698402910]) % 1.0
    uv = np.where(uv.sum(axis=1, keepdims=True) > 1, 1 - uv, uv)
    shares = np.column_stack([1 - uv.sum(axis=1), uv])
    nearest = triangles[chosen, shares.argmax(axis=1)]
    own = skin.parts[nearest] == part
    return np.einsum("nc,ncx->nx", shares, corners[chosen])[own], skin.slots[nearest][own]
