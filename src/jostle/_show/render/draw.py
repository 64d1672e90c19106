"""One picture of a posed surface standing on the floor."""

import numpy as np

from jostle._core.arrays import Bytes
from jostle._show.render.backdrop import Setting, backdrop
from jostle._show.render.camera import Camera, projection
from jostle._show.render.cutaway import cut_away
from jostle._show.render.fragments import fragments_of
from jostle._show.render.light import light_of
from jostle._show.render.model import Surface
from jostle._show.render.occlusion import occlusion_of
from jostle._show.render.raster import rasterise, screen_of
from jostle._show.render.scratch import Scratch
from jostle._show.render.shade import shade

_OCCLUSION_REACH = 0.045  # of the subject's size


def draw(
    surface: Surface,
    camera: Camera,
    size: tuple[int, int],
    scale_m: float,
    setting: Setting,
    samples: int,
    scratch: Scratch,
) -> Bytes:
    """(height, width, 4) sRGB and straight alpha, good until this scratch is drawn with again.

    The floor is at y = 0. `scale_m` is about the subject's height, and `samples` is 4 or 8.
    """
    width, height = size
    picture = scratch.array("picture", (height, width), np.uint32)
    focal = camera.zoom * height
    texel_m = 8 / samples * camera.distance_m / focal  # a pixel in a still, and two in a video
    is_flat = setting.light == "flat"
    sun, shadow = light_of(surface, camera, scale_m, texel_m, scratch, overhead=is_flat)
    backdrop(setting, camera, shadow, scale_m, picture)

    surface = cut_away(surface, camera, scale_m)
    screen = screen_of(surface.positions, projection(camera, width, height))
    left, top = np.clip(screen.low[:2], 0, size).astype(int).tolist()
    right, bottom = np.clip(screen.high[:2] + 1, 0, size).astype(int).tolist()
    window = (left, top, right, bottom)
    seen = rasterise(screen, surface.paint, window, samples, scratch, "seen")
    fragments = fragments_of(seen, screen, surface, camera, height, scratch)
    reach_m = _OCCLUSION_REACH * scale_m
    occlusion = occlusion_of(fragments, window, size, camera, reach_m, scratch)
    x, y, z = camera.axes[:, 1].tolist()
    shade(fragments, sun, occlusion, (x, y, z), focal, picture, is_flat)
    return picture.view(np.uint8).reshape(height, width, 4)
