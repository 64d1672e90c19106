"""The key light's shadows on the subject and on the floor, which is the plane y = 0."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from jostle._render.camera import Camera
from jostle._render.model import Paint
from jostle._render.raster import rasterise
from jostle._rig import quat
from jostle._rig.arrays import Floats

_SHADOW_SIDE = 768
_FLOOR_SIDE = 256


class Light(NamedTuple):
    """Both maps cover one square of the floor, onto which points are cast along the light."""

    towards: Floats
    """(3,): the unit direction to the light."""
    left_m: float
    back_m: float
    side_m: float
    """The square's least x, least z and side."""
    tops: Floats
    """(z, x): the height of the highest surface on each ray, plus `side_m`."""
    floor: Floats
    """(z, x): the share of its light that the floor keeps."""
    scale_m: float
    """The subject's size, which sets how far soft shadows reach."""


def light_of(positions: Floats, paint: Paint, camera: Camera, scale_m: float) -> Light:
    """A light above and to the left of the camera, so that what is seen is lit."""
    right = camera.axes[0]
    up = np.array([0.0, 1.0, 0.0])
    towards = quat.unit(-0.5 * right + 0.95 * up + 0.7 * np.cross(right, up))
    under, heights = positions[:, [0, 2]], positions[:, 1]
    cast = under - heights[:, None] * towards[[0, 2]] / towards[1]
    both = np.concatenate([under, cast]).T.copy()
    corner = both.min(axis=1) - 0.15 * scale_m
    side = float((both.max(axis=1) - corner).max() + 0.15 * scale_m)

    def nearest(places: Floats, nearness: Floats, pixels: int) -> Floats:
        screen = np.column_stack([(places - corner) * (pixels / side), nearness])
        return rasterise(np.ascontiguousarray(screen), paint, pixels, pixels, perspective=False)[0]

    tops = nearest(cast, heights + side, _SHADOW_SIDE)
    step, pixels_m = _SHADOW_SIDE // _FLOOR_SIDE, _FLOOR_SIDE / side
    shadow = _blurred(np.asarray(tops[::step, ::step] > side, float), 0.007 * scale_m * pixels_m)
    # Seen from below, whatever is close to the floor darkens it: a planted foot gets a dark rim.
    below = nearest(under, np.maximum(scale_m - heights, 1e-6), _FLOOR_SIDE)
    gap = 1.0 - np.minimum(below / scale_m, 1.0)
    tight = _blurred(np.exp(-gap / 0.015), 0.008 * scale_m * pixels_m)
    wide = _blurred(np.exp(-gap / 0.12), 0.035 * scale_m * pixels_m)
    floor = (1.0 - 0.42 * shadow) * (1.0 - np.minimum(1.3 * tight, 0.85)) * (1.0 - 0.5 * wide)
    return Light(towards, float(corner[0]), float(corner[1]), side, tops, floor, scale_m)


def _blurred(shares: Floats, radius_px: float) -> Floats:
    image = Image.fromarray((255.0 * shares).astype(np.uint8))
    return np.asarray(np.asarray(image.filter(ImageFilter.GaussianBlur(radius_px))) / 255.0)
