"""A character's meshes as one surface, which is posed for every frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from jostle._core.arrays import Floats, Ints
from jostle._core.mesh import Mesh, MorphKey
from jostle._core.skeleton import Pose
from jostle._core.skinning import morphed, skin, skin_normals
from jostle._core.topology import vertex_normals, welded
from jostle._show.render.materials import Paint, paint_of


@dataclass(frozen=True, eq=False)
class Model:
    """Meshes that are drawn together. Build it once."""

    meshes: tuple[Mesh, ...]
    welds: tuple[Ints | None, ...]
    """For each mesh without normals, which of its vertices are one point."""
    whole: Mesh
    """All of them, with normals, so that they are skinned in one call."""
    paint: Paint


class Walls(NamedTuple):
    """The last triangles of a surface, which must not hide its first vertices."""

    first_triangle: int
    body_vertices: int


@dataclass(frozen=True, eq=False)
class Surface:
    """A model in one pose, in the world."""

    positions: Floats
    normals: Floats
    paint: Paint
    casters: Paint | None = None
    """Where there are props, the paint of the first vertices. The others cast no shadow."""
    walls: Walls | None = None


def model_of(meshes: Sequence[Mesh]) -> Model:
    return _model_of(tuple(meshes))


@lru_cache(4)  # a study films the same bodies hundreds of times
def _model_of(meshes: tuple[Mesh, ...]) -> Model:
    paint = paint_of(meshes)
    slots = max(mesh.bones.shape[1] for mesh in meshes)
    firsts = np.cumsum([0, *(len(mesh.bind_joints) for mesh in meshes)])
    bones, weights = [], []
    for mesh, first in zip(meshes, firsts, strict=False):
        padding = ((0, 0), (0, slots - mesh.bones.shape[1]))
        bones.append(np.pad(mesh.bones + first, padding))
        weights.append(np.pad(mesh.weights, padding))
    welds = tuple(welded(mesh) if mesh.normals is None else None for mesh in meshes)
    whole = Mesh(
        "whole",
        np.concatenate([mesh.positions for mesh in meshes], dtype=np.float64),
        paint.triangles,
        np.concatenate(bones).astype(np.int32),
        np.concatenate(weights, dtype=np.float64),
        np.concatenate([mesh.bind_joints for mesh in meshes]),
        np.concatenate([mesh.inverse_binds for mesh in meshes]),
        normals=np.concatenate(list(map(_normals, meshes, welds)), dtype=np.float64),
    )
    return Model(meshes, welds, whole, paint)


def shaped(model: Model, weights: Mapping[MorphKey, float]) -> Mesh:
    """The whole model under these morph weights, still in bind space."""
    if not weights:
        return model.whole
    meshes = [morphed(mesh, weights) for mesh in model.meshes]
    positions = np.concatenate([mesh.positions for mesh in meshes])
    normals = np.concatenate(list(map(_normals, meshes, model.welds)))
    return replace(model.whole, positions=positions, normals=normals)


def posed(model: Model, world: Pose, weights: Mapping[MorphKey, float]) -> Surface:
    whole = shaped(model, weights)
    assert whole.normals is not None
    return Surface(skin(whole, world), skin_normals(whole, whole.normals, world), model.paint)


def _normals(mesh: Mesh, welds: Ints | None) -> Floats:
    """Its own, or area-weighted ones, shared across the seams where vertices are repeated."""
    return (
        vertex_normals(mesh.positions, mesh.triangles, welds)
        if mesh.normals is None
        else mesh.normals
    )
