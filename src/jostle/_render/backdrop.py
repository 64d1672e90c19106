"""The sky, and the gridded floor with its shadows."""

import numpy as np

from jostle._render.camera import Camera
from jostle._render.light import Light
from jostle._render.srgb import encode
from jostle._rig.arrays import Bytes, Floats
from jostle._rig.compiled import realtime, routine

_SKY = (0.45, 0.52, 0.63)
_FLOOR = (0.36, 0.40, 0.47)
_GRID_M = 0.5
_LINE_M = 0.004


@realtime
def backdrop(camera: Camera, light: Light, kept: Floats, picture: Bytes) -> None:
    """Fill a (height, width, 3) sRGB picture. `kept` is room for one row of numbers.

    The camera never rolls, so the floor's distance and haze are the same along a row.
    """
    height, width, _ = picture.shape
    eye, axes, pixel = camera.eye, camera.axes, 1.0 / (camera.zoom * height)
    for y in range(height):
        down = (y + 0.5 - 0.5 * height) * pixel
        fall = max(-down * axes[1, 1] - axes[2, 1], 1e-4)
        depth = abs(eye[1]) / fall
        clear = 1.0 / (1.0 + (depth / (12.0 * light.scale_m)) ** 4)
        step_x, step_z = depth * pixel * axes[0, 0], depth * pixel * axes[0, 2]
        x0 = eye[0] + depth * (down * axes[1, 0] + axes[2, 0]) - 0.5 * (width - 1) * step_x
        z0 = eye[2] + depth * (down * axes[1, 2] + axes[2, 2]) - 0.5 * (width - 1) * step_z
        # Lines widen to a pixel's footprint and fade to match, so the far grid does not shimmer.
        line_m = _LINE_M + depth * pixel * (0.5 + 0.35 / fall)
        ink = 0.6 * _LINE_M / (line_m + _LINE_M)
        for i in range(width):
            x, z = (x0 + i * step_x) / _GRID_M, (z0 + i * step_z) / _GRID_M
            to_line_m = _GRID_M * min(abs(x - np.rint(x)), abs(z - np.rint(z)))
            kept[i] = 1.0 - ink * max(1.0 - to_line_m / line_m, 0.0)

        floor, side = light.floor, len(light.floor)
        texels = side / light.side_m
        last, red, green, blue = -1.0, 0, 0, 0
        for i in range(width):
            u = (x0 + i * step_x - light.left_m) * texels - 0.5
            v = (z0 + i * step_z - light.back_m) * texels - 0.5
            share = kept[i]
            if 0.0 <= u < side - 1 and 0.0 <= v < side - 1:
                share *= _bilinear(floor, u, v)
            if share != last:
                last = share
                red = encode(_SKY[0] + clear * (share * _FLOOR[0] - _SKY[0]))
                green = encode(_SKY[1] + clear * (share * _FLOOR[1] - _SKY[1]))
                blue = encode(_SKY[2] + clear * (share * _FLOOR[2] - _SKY[2]))
            picture[y, i, 0], picture[y, i, 1], picture[y, i, 2] = red, green, blue


@routine
def _bilinear(values: Floats, u: float, v: float) -> float:
    i, j = int(v), int(u)
    upper: float = values[i, j] + (u - j) * (values[i, j + 1] - values[i, j])
    lower: float = values[i + 1, j] + (u - j) * (values[i + 1, j + 1] - values[i + 1, j])
    return upper + (v - i) * (lower - upper)
