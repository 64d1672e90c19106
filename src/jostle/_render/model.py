"""A character's meshes and textures, packed into the flat arrays that the rasteriser reads."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image

from jostle._errors import warn
from jostle._rig import quat
from jostle._rig.arrays import Bytes, Floats, Ints
from jostle._rig.mesh import Material, Mesh
from jostle._rig.skeleton import Pose
from jostle._rig.skinning import skin, skin_normals

_TEXTURE_SIDE = 1024  # a preview shows no more than this


class Paint(NamedTuple):
    """Everything about a surface that stays the same from frame to frame."""

    triangles: Ints
    """(triangles, 3)."""
    uvs: Floats
    """(vertices, 2)."""
    colours: Floats
    """(vertices, 3), linear, with the material's colour multiplied in."""
    textures: Ints
    """(triangles, 2): the first and last of the texture's rows in `levels`; -1 for none."""
    cutoffs: Floats
    """(triangles,): texels with less alpha than this, of 255, are holes."""
    levels: Ints
    """(mip levels, 3): first texel, width and height."""
    texels: Bytes
    """(texels, 4), sRGB and alpha."""


@dataclass(frozen=True, eq=False)
class Model:
    """Meshes that are drawn together. Build it once, and pose it for every frame."""

    meshes: tuple[Mesh, ...]
    normals: tuple[Floats, ...]
    """Each mesh's, in bind space."""
    paint: Paint

    def positions(self, world: Pose) -> Floats:
        """(vertices, 3) in one frame's world pose."""
        return np.concatenate([skin(mesh, world) for mesh in self.meshes])

    def shading_normals(self, world: Pose) -> Floats:
        """(vertices, 3) in one frame's world pose."""
        pairs = zip(self.meshes, self.normals, strict=True)
        return np.concatenate([skin_normals(mesh, normals, world) for mesh, normals in pairs])


def model_of(meshes: Sequence[Mesh]) -> Model:
    """Pack meshes for drawing, and decode each of their images once."""
    images: list[Bytes] = [np.zeros((1, 1, 4), dtype=np.uint8)]
    spans: dict[bytes | None, tuple[int, int]] = {None: (-1, -1)}
    triangles, uvs, colours, textures, cutoffs = [], [], [], [], []
    first = 0
    for mesh in meshes:
        material, count = mesh.material, len(mesh.positions)
        encoded = None if mesh.uvs is None else material.texture
        if encoded is not None and encoded not in spans:
            chain = _mip_chain(encoded, material.name or mesh.name)
            spans[encoded] = (len(images), len(images) + len(chain) - 1) if chain else (-1, -1)
            images += chain
        triangles.append(mesh.triangles + first)
        uvs.append(np.zeros((count, 2)) if mesh.uvs is None else np.nan_to_num(mesh.uvs))
        tint = np.ones((count, 3)) if mesh.colours is None else mesh.colours
        colours.append(tint * material.colour[:3])
        textures.append(np.tile(spans[encoded], (len(mesh.triangles), 1)))
        cutoffs.append(np.full(len(mesh.triangles), _cutoff(material)))
        first += count
    starts = np.cumsum([0, *(image.size // 4 for image in images[:-1])])
    sizes = np.array([(image.shape[1], image.shape[0]) for image in images])
    paint = Paint(
        np.concatenate(triangles).astype(np.int32),
        np.concatenate(uvs).astype(np.float64),
        np.concatenate(colours).astype(np.float64),
        np.concatenate(textures).astype(np.int32),
        np.concatenate(cutoffs),
        np.column_stack([starts, sizes]).astype(np.int64),
        np.concatenate([image.reshape(-1, 4) for image in images]),
    )
    normals = tuple(_smooth_normals(m) if m.normals is None else m.normals for m in meshes)
    return Model(tuple(meshes), normals, paint)


def _cutoff(material: Material) -> float:
    if material.alpha_cutoff is None:
        return 0.0
    return 255.0 * material.alpha_cutoff / max(material.colour[3], 1e-6)


def _mip_chain(encoded: bytes, name: str) -> list[Bytes]:
    """The image at halving sizes, or nothing if it cannot be decoded."""
    try:
        # Bands shrink apart: together, Pillow would blacken the colour under zero alpha.
        bands = list(Image.open(io.BytesIO(encoded)).convert("RGBA").split())
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        warn(f"the texture of {name!r} cannot be decoded; it is drawn in its plain colour")
        return []
    chain: list[Bytes] = []
    while True:
        if max(bands[0].size) <= _TEXTURE_SIDE:
            chain.append(np.stack([np.asarray(band) for band in bands], axis=-1))
        if max(bands[0].size) <= 32:
            return chain
        bands = [band.reduce(2) for band in bands]


def _smooth_normals(mesh: Mesh) -> Floats:
    """Area-weighted normals, shared across the seams where vertices are repeated."""
    _, welded = np.unique(mesh.positions, axis=0, return_inverse=True)
    welded = welded.ravel()
    a, b, c = (mesh.positions[mesh.triangles[:, corner]] for corner in range(3))
    sums = np.zeros((len(mesh.positions), 3))
    np.add.at(sums, welded[mesh.triangles], np.cross(b - a, c - a)[:, None])
    return quat.unit(sums[welded])
