"""Ambient occlusion from the depth of nearby pixels, which outlines a hand on a body.

It is worked out for every other pixel each way. All of them look at the same offsets, so each
offset is a loop over two rows that the compiler vectorises, and there is no noise to flicker.
"""

import math
from typing import NamedTuple

import numpy as np

from jostle._core.arrays import Floats, Ints
from jostle._core.compiled import realtime, routine
from jostle._show.render.camera import Camera
from jostle._show.render.fragments import Fragments
from jostle._show.render.scratch import Scratch

# A sunflower spiral over the unit disc, denser towards the middle.
_STEPS = np.arange(40)[:, None]
_TAPS = (_STEPS + 1.0) / len(_STEPS) * np.cos(2.39996 * _STEPS - (0.0, 0.5 * math.pi))
_NOTHING = 1e9
_LANES = 32
_F = np.float32


class Occlusion(NamedTuple):
    depths: Floats
    """(rows, columns) of cells two pixels apart, in units of the reach."""
    hidden: Floats
    """Likewise: about the share of the sky that each cannot see."""
    left: int
    top: int
    """The first cell's pixel."""
    per_m: float
    """One over the reach."""


def occlusion_of(
    fragments: Fragments,
    window: tuple[int, int, int, int],
    size: tuple[int, int],
    camera: Camera,
    reach_m: float,
    scratch: Scratch,
) -> Occlusion:
    """Surfaces within about `reach_m` of each other darken."""
    left, top, right, bottom = window
    left, top = left & ~1, top & ~1  # so that the cells stay put as the window moves
    focal = camera.zoom * size[1]
    radius = min(0.5 * reach_m * focal / camera.distance_m, 0.25 * max(size))
    taps = np.rint(radius * _TAPS).astype(np.int64)
    # The margin lets every row's loop run in whole vectors, without looking outside.
    margin = math.ceil(radius) + 1
    shape = (bottom - top) // 2 + 2, (right - left) // 2 + 2 + 2 * margin + _LANES
    planes = scratch.array("occlusion", (5, *shape), np.float32)
    planes[0], planes[1:] = _NOTHING, 0.0
    occlusion = Occlusion(planes[0], planes[4], left - 2 * margin, top, 1.0 / reach_m)
    _occlude(fragments, occlusion, planes[1:4], taps, 0.5 * size[0], 0.5 * size[1], focal)
    return occlusion


@realtime
def _occlude(
    fragments: Fragments,
    occlusion: Occlusion,
    normals: Floats,
    taps: Ints,
    middle_x: float,
    middle_y: float,
    focal: float,
) -> None:
    places, looks, depths = fragments.places, fragments.looks, occlusion.depths
    for i in range(len(places)):
        x, y = places[i, 0] - occlusion.left, places[i, 1] - occlusion.top
        if (x | y) & 1 == 0 and looks[0, i] * occlusion.per_m < depths[y >> 1, x >> 1]:
            depths[y >> 1, x >> 1] = looks[0, i] * occlusion.per_m
            # Away from the picture's middle, a step in depth is also a step aside.
            aside = looks[1, i] * (places[i, 0] - middle_x)
            aside += looks[2, i] * (places[i, 1] - middle_y)
            normals[0, y >> 1, x >> 1], normals[1, y >> 1, x >> 1] = looks[1, i], looks[2, i]
            normals[2, y >> 1, x >> 1] = looks[3, i] + aside / focal

    height, width = depths.shape
    for y in range(height):
        start, end = 0, width
        while start < end and depths[y, start] == _NOTHING:
            start += 1
        while start < end and depths[y, end - 1] == _NOTHING:
            end -= 1
        end += (start - end) % _LANES
        own, hidden = depths[y, start:end], occlusion.hidden[y, start:end]
        nx, ny, nz = normals[0, y, start:end], normals[1, y, start:end], normals[2, y, start:end]
        for tap in range(len(taps) if start < end else 0):
            across, down = taps[tap, 0], taps[tap, 1]
            if not 0 <= y + down < height:
                continue
            others = depths[y + down, start + across : end + across]
            dx, dy = _F(2 * across / focal), _F(2 * down / focal)
            for j in range(len(others)):
                sx, sy, sz = dx * own[j], dy * own[j], others[j] - own[j]
                squared = sx * sx + sy * sy + sz * sz + _F(1e-3)
                rise = (sx * nx[j] + sy * ny[j] + sz * nz[j]) / np.sqrt(squared) - _F(0.15)
                near = _F(1.0) - squared * _F(1 / 3)
                hidden[j] += (rise + abs(rise)) * (near + abs(near)) * _F(0.25 / len(_TAPS))


@routine
def find_hidden(occlusion: Occlusion, places: Ints, depths_m: Floats, results: Floats) -> None:
    """For fragments: blended from the cells around each, and mostly from those at its depth."""
    depths, hidden = occlusion.depths, occlusion.hidden
    for k in range(len(places)):
        x, y = places[k, 0] - occlusion.left, places[k, 1] - occlusion.top
        i, j, m, n = (
            np.uint32(y >> 1),
            np.uint32(x >> 1),
            np.uint32(y + 1 >> 1),
            np.uint32(x + 1 >> 1),
        )
        depth = depths_m[k] * _F(occlusion.per_m)
        a, b = abs(depths[i, j] - depth), abs(depths[i, n] - depth)
        c, d = abs(depths[m, j] - depth), abs(depths[m, n] - depth)
        if a + b + c + d < _F(0.4):
            results[k] = _F(0.25) * (hidden[i, j] + hidden[i, n] + hidden[m, j] + hidden[m, n])
        else:
            a, b, c, d = 1.0 / (0.1 + a), 1.0 / (0.1 + b), 1.0 / (0.1 + c), 1.0 / (0.1 + d)
            total = a * hidden[i, j] + b * hidden[i, n] + c * hidden[m, j] + d * hidden[m, n]
            results[k] = total / (a + b + c + d)
