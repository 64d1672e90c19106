"""Skinned triangle meshes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import TypeAlias

from jostle._core.arrays import Floats, Ints
from jostle._core.refinement import Refinement

MorphKey: TypeAlias = tuple[str, str]
"""A group and a name, such as ("Face", "smile"). Meshes that share a key move together."""


@dataclass(frozen=True, eq=False)
class Material:
    """What a preview draws and a new glTF holds. A glTF's own materials are saved untouched."""

    name: str = ""
    colour: tuple[float, float, float, float] = (0.8, 0.8, 0.8, 1.0)
    """Linear RGBA."""
    texture: bytes | None = field(default=None, repr=False)
    """The base colour image, still encoded."""
    alpha_cutoff: float | None = None
    """Texels less opaque than this are holes; None for an opaque material."""
    blended: bool = False
    """Whether engines blend by opacity. Previews still cut holes by `alpha_cutoff`."""
    roughness: float = 0.7
    metallic: float = 0.0
    normal_texture: bytes | None = field(default=None, repr=False)
    emissive: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """Linear RGB, which multiplies `emissive_texture`."""
    emissive_texture: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False)
class Morph:
    """What a morph target adds to a mesh at weight 1, in bind space, before skinning."""

    positions: Floats
    """(vertices, 3)."""
    normals: Floats | None = None
    rest_weight: float = 0.0
    """How much of it the mesh's own positions and normals already hold."""


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles of one material that follow a skeleton by linear blend skinning."""

    name: str
    positions: Floats
    """(vertices, 3), in bind space."""
    triangles: Ints
    """(triangles, 3), anticlockwise from outside."""
    bones: Ints
    """(vertices, influences): indices into `bind_joints`."""
    weights: Floats
    """(vertices, influences); rows sum to 1."""
    bind_joints: Ints
    """(bones,): indices into the skeleton."""
    inverse_binds: Floats
    """(bones, 4, 4): bind space to each joint's rigid frame in metres, for column vectors."""
    normals: Floats | None = None
    uvs: Floats | None = None
    """(vertices, 2) for the material's texture, origin at its top left."""
    colours: Floats | None = None
    """(vertices, 3), linear; multiplies the material's colour."""
    material: Material = field(default_factory=Material)
    rigid: bool = False
    """True for an unskinned mesh that hangs from one joint, such as a sword."""
    morphs: Mapping[MorphKey, Morph] = field(default_factory=dict)
    """A file's targets are decoded when first used."""
    refinement: Refinement | None = field(default=None, repr=False)
    """Set once vertices have been added since the mesh was read."""
    piece: bool = False
    """True for a rigid mesh that is part of the body, such as a robot's shin."""


def objects_of(meshes: Iterable[Mesh]) -> list[list[Mesh]]:
    """The meshes in runs that are the parts of one object, and differ only in their material."""

    def key(mesh: Mesh) -> tuple[object, ...]:
        return mesh.name, mesh.rigid, mesh.bind_joints.tobytes(), mesh.inverse_binds.tobytes()

    return [list(parts) for _, parts in groupby(meshes, key)]
