"""One picture of a posed surface standing on the floor."""

import numpy as np
from PIL import Image

from jostle._render.backdrop import backdrop
from jostle._render.camera import Camera, project
from jostle._render.light import light_of
from jostle._render.model import Paint
from jostle._render.raster import rasterise
from jostle._render.shade import View, shade
from jostle._rig.arrays import Floats


def draw(
    positions: Floats,
    normals: Floats,
    paint: Paint,
    camera: Camera,
    size: tuple[int, int],
    scale_m: float,
) -> Image.Image:
    """Vertices in the world, with the floor at y = 0. `scale_m` is about the subject's height."""
    width, height = size
    screen = project(camera, positions, 2 * width, 2 * height)
    nearness, shown = rasterise(screen, paint, 2 * width, 2 * height, perspective=True)
    light = light_of(positions, paint, camera, scale_m)
    picture = np.empty((height, width, 3), dtype=np.uint8)
    backdrop(camera, light, np.empty(width), picture)
    across, down = screen[:, 0] / 2, screen[:, 1] / 2
    bounds = np.nan_to_num([across.min(), down.min(), across.max() + 1, down.max() + 1])
    window = np.clip(bounds, 0, (*size, *size)).astype(np.int64)
    shade(View(positions, normals, screen, nearness, shown), paint, camera, light, window, picture)
    return Image.fromarray(picture)
