"""The key light's shadows on the subject and on the floor, which is the plane y = 0.

The maps' cells are fixed in the world, so a shadow that does not move does not shimmer.
"""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.compiled import realtime, routine
from jostle._core.vec import Vec, along, dot, scale, vec
from jostle._show.render.camera import Camera
from jostle._show.render.model import Surface
from jostle._show.render.raster import TRIANGLE_BITS, Samples, rasterise, screen_of
from jostle._show.render.scratch import Scratch

_TEXELS = (440, 1200)  # to the subject's size: the fewest, and the most that a close-up gets
_MOST_TEXELS = 2048
_COARSER = 4  # texels to a side of one of the floor's cells
_BLUR_MARGIN = 0.12  # of the subject's size
_CONTACT = 0.3  # of the subject's size: what is higher does not darken the floor below it


class Sun(NamedTuple):
    """The light on the subject, in the camera's axes."""

    towards: Vec
    """The unit direction to it."""
    tops: Samples
    """The highest surface on each ray, by where the ray meets the floor."""
    matrix: Floats
    """(3, 4): a point to its place in `tops` and its height in steps."""
    texel_m: float


class Shadow(NamedTuple):
    """The share of its brightness that the floor keeps."""

    kept: Floats
    """(z, x)."""
    left_m: float
    back_m: float
    """The first cell's centre."""
    cell_m: float


def light_of(
    surface: Surface,
    camera: Camera,
    scale_m: float,
    texel_m: float,
    scratch: Scratch,
    *,
    overhead: bool = False,
) -> tuple[Sun, Shadow]:
    """A light above and to the left of the camera, so that what is seen is lit; or `overhead`.

    `texel_m` is how fine the shadows on the subject should be.
    """
    right, up = camera.axes[0], np.array([0.0, 1.0, 0.0])
    towards = quat.unit(-0.5 * right + 1.15 * up + 0.7 * np.array([-right[2], 0.0, right[0]]))
    towards = up if overhead else towards
    coarsest_m = scale_m / _TEXELS[0]
    if surface.casters is not None:  # a wide shot of a pitch has no use for a body's detail
        coarsest_m, count = max(coarsest_m, 0.3 * texel_m), len(surface.casters.uvs)
        surface = Surface(surface.positions[:count], surface.normals[:count], surface.casters)
    texel_m = min(max(texel_m, scale_m / _TEXELS[1]), coarsest_m)
    while True:
        cast = _onto_floor(towards, texel_m)
        under = _onto_floor(up, _COARSER * texel_m)
        under[2] = (0.0, -1.0, 0.0, _CONTACT * scale_m)
        from_light, from_below = (screen_of(surface.positions, m) for m in (cast, under))
        margin = 2 + _BLUR_MARGIN * scale_m / (_COARSER * texel_m)
        low = np.minimum(from_light.low / _COARSER, from_below.low)[:2] - margin
        high = np.maximum(from_light.high / _COARSER, from_below.high)[:2] + margin
        if (high - low).max() * _COARSER <= _MOST_TEXELS:
            break
        texel_m *= 2.0
    left, back = map(math.floor, low)
    cells = (left, back, math.ceil(high[0]), math.ceil(high[1]))
    first, last = np.floor(from_light.low).astype(int), np.ceil(from_light.high).astype(int)
    texels = (int(first[0]) - 2, int(first[1]) - 2, int(last[0]) + 2, int(last[1]) + 2)
    tops = rasterise(from_light, surface.paint, texels, 1, scratch, "tops")
    bottoms = rasterise(from_below, surface.paint, cells, 1, scratch, "bottoms")

    cell_m = _COARSER * texel_m
    dark = np.zeros((2, *bottoms.keys.shape[:2]), dtype=np.float32)
    _darken(tops, bottoms, scale_m, dark)
    near, far = (
        _blurred(dark[0], 0.009 * scale_m / cell_m),
        _blurred(dark[1], 0.03 * scale_m / cell_m),
    )
    shadow = Shadow((1 - near) * (1 - far), (left + 0.5) * cell_m, (back + 0.5) * cell_m, cell_m)

    world_from_camera = np.eye(4)
    world_from_camera[:3] = np.column_stack([camera.axes.T, camera.eye])
    matrix = (cast @ world_from_camera)[:3]
    matrix[:2, 3] -= (tops.left, tops.top)
    matrix[2] /= tops.step
    x, y, z = (camera.axes @ towards).tolist()
    return Sun((x, y, z), tops, matrix, texel_m), shadow


def _onto_floor(towards: Floats, texel_m: float) -> Floats:
    """(4, 4): a point to the texel where its ray meets the floor, and to its height."""
    x, z = towards[0] / towards[1], towards[2] / towards[1]
    matrix = np.array([(1, -x, 0, 0), (0, -z, 1, 0), (0, 1, 0, 0), (0, 0, 0, 1)], dtype=float)
    matrix[:2] /= texel_m
    return matrix


@realtime
def _darken(tops: Samples, bottoms: Samples, scale_m: float, dark: Floats) -> None:
    """Fill the floor's darkness that will be blurred a little, and that which will be a lot."""
    across, down = tops.left - _COARSER * bottoms.left, tops.top - _COARSER * bottoms.top
    for y in range(tops.keys.shape[0]):
        for x in range(tops.keys.shape[1]):
            if tops.keys[y, x, 0]:
                # A shadow softens and fades with its distance from what casts it.
                height = (tops.keys[y, x, 0] >> TRIANGLE_BITS) * tops.step / scale_m
                sharp = 1.0 / (1.0 + 9.0 * height * height)
                i, j = (y + down) // _COARSER, (x + across) // _COARSER
                dark[0, i, j] += 0.24 / _COARSER**2 * sharp
                dark[1, i, j] += 0.17 / _COARSER**2 * (1.0 - sharp)
    for i in range(dark.shape[1]):
        for j in range(dark.shape[2]):
            if bottoms.keys[i, j, 0]:
                # What is close to the floor darkens it, so a planted foot gets a dark rim.
                close = (bottoms.keys[i, j, 0] >> TRIANGLE_BITS) * bottoms.step / scale_m
                close = min(close / _CONTACT, 1.0)
                dark[0, i, j] += 0.6 * close**20
                dark[1, i, j] += 0.3 * close**3


def _blurred(shares: Floats, radius_px: float) -> Floats:
    image = Image.fromarray((255 * np.minimum(shares, 1) + 0.5).astype(np.uint8))
    return np.asarray(image.filter(ImageFilter.GaussianBlur(float(radius_px))), np.float32) / 255


@routine
def find_sunlit(
    sun: Sun, lens: Vec, places: Ints, looks: Floats, first: int, results: Floats
) -> None:
    """The share of the key light that reaches fragments, filtered over three by three texels.

    `lens` is the picture's middle and one over its focal length. `first` is where these
    fragments start in `looks`.
    """
    keys, texel_m, matrix = sun.tops.keys, sun.texel_m, sun.matrix
    to_u, to_v, to_height = vec(matrix, 0), vec(matrix, 1), vec(matrix, 2)
    origin = (matrix[0, 3], matrix[1, 3], matrix[2, 3] + texel_m / sun.tops.step)
    for k in range(len(places)):
        at = np.uint64(first + k)
        ray = ((places[k, 0] - lens[0]) * lens[2], (places[k, 1] - lens[1]) * lens[2], 1.0)
        normal = (looks[1, at] + 0.0, looks[2, at] + 0.0, looks[3, at] + 0.0)
        # Stepping off the surface keeps it from shadowing itself.
        point = along(scale(ray, looks[0, at] + 0.0), normal, 2.2 * texel_m)
        u, v = dot(point, to_u) + origin[0], dot(point, to_v) + origin[1]
        results[k] = 1.0
        if not (1.0 <= u < keys.shape[1] - 1 and 1.0 <= v < keys.shape[0] - 1):
            continue
        key, i, j = int(dot(point, to_height) + origin[2]) << TRIANGLE_BITS, int(v), int(u)
        highest = 0
        for row in range(3):
            for column in range(3):
                highest = max(highest, keys[np.uint32(i + row - 1), np.uint32(j + column - 1), 0])
        if highest > key and dot(normal, sun.towards) > 0.0:
            across, down, lit = _spline(u - j), _spline(v - i), 0.0
            for row in range(3):
                for column in range(3):
                    arrives = keys[np.uint32(i + row - 1), np.uint32(j + column - 1), 0] <= key
                    lit += down[row] * across[column] * arrives
            results[k] = lit


@routine
def _spline(share: float) -> Vec:
    """A quadratic B-spline's weights for the texels before, at and after a point."""
    return 0.5 * (1.0 - share) ** 2, 0.5 + share * (1.0 - share), 0.5 * share * share
