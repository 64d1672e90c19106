"""Vertex colours as a texture, since no importer's default material shows them."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from jostle._core.colour import to_srgb
from jostle._core.mesh import Mesh
from jostle._core.topology import distinct_rows
from jostle._io.fbx.images import png_of

_WIDTH, _HEIGHT = 128, 4  # texels, which engines compress in blocks of four
_MOST_COLOURS = 16


def with_ramp(mesh: Mesh) -> Mesh:
    """For a mesh whose colours are a few bands, each blending into the next, as in an eye.

    Any other is given back as it is.
    """
    if mesh.colours is None or mesh.uvs is not None:
        return mesh
    firsts, kinds = distinct_rows(mesh.colours)
    bands = np.argsort(np.argsort(firsts))[kinds]
    if len(firsts) > _MOST_COLOURS or np.ptp(bands[mesh.triangles], axis=1).max(initial=0) > 1:
        return mesh
    colours = np.clip(mesh.colours[np.sort(firsts)] * mesh.material.colour[:3], 0.0, 1.0)
    image = _ramp(tuple(map(tuple, colours.tolist())))
    material = replace(
        mesh.material, texture=image, colour=(1.0, 1.0, 1.0, mesh.material.colour[3])
    )
    uvs = np.column_stack([(bands + 0.5) / len(firsts), np.full(len(bands), 0.5)])
    return replace(mesh, colours=None, uvs=uvs, material=material)


@lru_cache(maxsize=64)
def _ramp(colours: tuple[tuple[float, ...], ...]) -> bytes:
    places = (np.arange(_WIDTH) + 0.5) / _WIDTH * len(colours) - 0.5
    row = [np.interp(places, range(len(colours)), each) for each in zip(*colours, strict=True)]
    return png_of(
        np.rint(255 * to_srgb(np.tile(np.transpose(row), (_HEIGHT, 1, 1)))).astype(np.uint8)
    )
