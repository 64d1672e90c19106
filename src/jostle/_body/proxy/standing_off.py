"""Which of a character's skin is no flesh, and so says nothing of where the floor is."""

import numpy as np

from jostle._body.armature import armature_of
from jostle._body.proxy import layout
from jostle._body.proxy.shrink_wrap import wrap
from jostle._body.proxy.tpose_skin import tskin_of
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.character import Character

_ABOVE = 0.015  # body heights
_BLOCK = 4096


def stands_off(character: Character, points_m: Floats, parts: Ints, *, erect: bool) -> Bools:
    """Of its vertices in the T-pose, which may be stood `erect`: hair, ears, hats and skirts."""
    skin, found = tskin_of(character, armature_of(character)), np.zeros(len(parts), dtype=bool)
    for part in (layout.TORSO, layout.HEAD):
        grid = wrap((skin.erect or skin) if erect else skin, part)
        flesh, start = grid.points + grid.to_flesh, layout.GRID_START[part]
        around = flesh[layout.NEIGHBOURS[start : start + len(flesh)] - start]
        normals = quat.unit(quat.cross(around[:, 3] - around[:, 2], around[:, 1] - around[:, 0]))
        cells = np.linalg.norm(around - flesh[:, None], axis=2).max(axis=1)
        own = np.flatnonzero(parts == part)
        for block in np.array_split(own, 1 + len(own) // _BLOCK):
            points = points_m[block] / skin.armature.height_m
            nearest = np.argmin((flesh**2).sum(axis=1) - (2.0 * points) @ flesh.T, axis=1)
            offsets = points - flesh[nearest]
            is_above = np.einsum("nx,nx->n", offsets, normals[nearest]) > _ABOVE
            found[block] = is_above | (np.linalg.norm(offsets, axis=1) > cells[nearest] + _ABOVE)
    return found
