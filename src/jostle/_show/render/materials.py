"""Meshes' triangles, colours and textures, packed into the flat arrays that the kernels read."""

import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from jostle._core.arrays import Bools, Bytes, Floats, Ints
from jostle._core.compiled import routine
from jostle._core.errors import warn
from jostle._core.mesh import Material, Mesh
from jostle._core.topology import is_solid, islands

_TEXTURE_SIDE = 2048
_SMALLEST_SIDE = 32  # below this, the patches of an atlas run together
_EVEN_BYTES = 0x00FF00FF


class Paint(NamedTuple):
    """Everything about a surface that stays the same from frame to frame."""

    triangles: Ints
    """(triangles, 3)."""
    islands: Ints
    """(triangles,): equal for triangles joined by shared vertices, whose look runs on smoothly."""
    solid: Bools
    """(triangles,): true where the back need not be drawn."""
    uvs: Floats
    """(vertices, 2)."""
    colours: Floats
    """(vertices, 3), linear, with the material's colour multiplied in."""
    textures: Ints
    """(triangles, 2): the first and last of the texture's rows in `levels`; 0 for none."""
    cutoffs: Floats
    """(triangles,): texels with less alpha than this, of 255, are holes. 0 if there are none."""
    levels: Ints
    """(mip levels, 3): first texel, width and height."""
    texels: Ints
    """(texels,), packed sRGB and alpha."""


def paint_of(meshes: Sequence[Mesh]) -> Paint:
    """Pack meshes for drawing, and decode each of their images once."""
    images: list[Bytes] = [np.full((1, 1, 4), 255, dtype=np.uint8)]
    spans: dict[bytes | None, tuple[int, int]] = {None: (0, 0)}
    triangles, uvs, colours, textures, cutoffs, solids = [], [], [], [], [], []
    first = 0
    for mesh in meshes:
        material, count = mesh.material, len(mesh.positions)
        encoded = None if mesh.uvs is None else material.texture
        if encoded is not None and encoded not in spans:
            chain = _mip_chain(encoded, material.name or mesh.name)
            spans[encoded] = (len(images), len(images) + len(chain) - 1) if chain else (0, 0)
            images += chain
        triangles.append(mesh.triangles.astype(np.int64) + first)
        uvs.append(np.zeros((count, 2)) if mesh.uvs is None else np.nan_to_num(mesh.uvs))
        tint = np.ones((count, 3)) if mesh.colours is None else mesh.colours
        colours.append(tint * material.colour[:3])
        textures.append(np.tile(spans[encoded], (len(mesh.triangles), 1)))
        cutoffs.append(np.full(len(mesh.triangles), _cutoff(material, images[spans[encoded][0]])))
        solids.append(is_solid(mesh) & (cutoffs[-1] == 0))
        first += count
    starts = np.cumsum([0, *(image.size // 4 for image in images[:-1])])
    sizes = np.array([(image.shape[1], image.shape[0]) for image in images])
    corners = np.concatenate(triangles)
    return Paint(
        np.ascontiguousarray(corners, np.uint32),
        islands(corners, first)[corners[:, 0]].astype(np.int32),
        np.concatenate(solids),
        np.ascontiguousarray(np.concatenate(uvs), np.float64),
        np.ascontiguousarray(np.concatenate(colours), np.float64),
        np.concatenate(textures).astype(np.uint32),
        np.concatenate(cutoffs),
        np.column_stack([starts, sizes]).astype(np.int64),
        np.concatenate([image.ravel() for image in images]).view(np.uint32),
    )


def joined(paints: Sequence[Paint]) -> Paint:
    """The paint of several surfaces whose vertices are laid end to end."""
    if len(paints) == 1:
        return paints[0]
    moved, vertices, island, level, texel = [], 0, 0, 0, 0
    for paint in paints:
        moved.append(
            paint._replace(
                triangles=paint.triangles + vertices,
                islands=paint.islands + island,
                textures=np.where(paint.textures > 0, paint.textures + level, 0),
                levels=np.add(paint.levels, (texel, 0, 0)),
            )
        )
        vertices, island = vertices + len(paint.uvs), island + int(paint.islands.max(initial=0)) + 1
        level, texel = level + len(paint.levels), texel + len(paint.texels)
    return Paint._make(np.concatenate(parts) for parts in zip(*moved, strict=True))


@routine
def filtered(levels: Ints, texels: Ints, level: int, u: float, v: float) -> int:
    """A bilinear look-up in a texture that repeats."""
    start, width, height = levels[level, 0], levels[level, 1], levels[level, 2]
    # In 256ths of a texel. The clamps keep a NaN from reading outside the texture.
    x = min(max(int((u - np.floor(u)) * 256 * width), 0), 256 * width - 1) - 128
    y = min(max(int((v - np.floor(v)) * 256 * height), 0), 256 * height - 1) - 128
    left, top = x >> 8 if x >= 0 else width - 1, y >> 8 if y >= 0 else height - 1
    right, bottom = left + 1 if left + 1 < width else 0, top + 1 if top + 1 < height else 0
    above, below = start + top * width, start + bottom * width
    upper = mixed(texels[np.uint64(above + left)], texels[np.uint64(above + right)], x & 255)
    lower = mixed(texels[np.uint64(below + left)], texels[np.uint64(below + right)], x & 255)
    return mixed(upper, lower, y & 255)


@routine
def mixed(one: int, other: int, share: int) -> int:
    """Two packed pixels blended, two bands at a time. `share` is the other's, of 256."""
    kept = 256 - share
    even = (one & _EVEN_BYTES) * kept + (other & _EVEN_BYTES) * share + 0x800080
    odd = (one >> 8 & _EVEN_BYTES) * kept + (other >> 8 & _EVEN_BYTES) * share + 0x800080
    return (even >> 8 & _EVEN_BYTES) | (odd & _EVEN_BYTES << 8)


def _cutoff(material: Material, image: Bytes) -> float:
    if material.alpha_cutoff is None:
        return 0.0
    cutoff = 255.0 * material.alpha_cutoff / max(material.colour[3], 1e-6)
    return cutoff if image[..., 3].min() < cutoff else 0.0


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
            chain.append(np.asarray(Image.merge("RGBA", bands)))
        if max(bands[0].size) <= _SMALLEST_SIDE:
            return chain
        bands = [band.reduce(2) for band in bands]
