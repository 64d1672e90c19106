"""The background, and the gridded floor with its shadows."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from jostle._core.arrays import Floats, Ints
from jostle._core.compiled import realtime, routine
from jostle._core.vec import Vec
from jostle._show.render.camera import Camera
from jostle._show.render.light import Shadow

Floor: TypeAlias = Literal["grid", "shadow", "none"]

_GRID_M = 0.5
_LINE = 0.008  # of the grid's spacing
_F = np.float32


@dataclass(frozen=True)
class Setting:
    """What the characters stand in."""

    background: tuple[int, int, int] | None = (180, 191, 208)
    """sRGB bytes; None is transparent."""
    floor: Floor = "grid"
    """A gridded floor in a pool of light, only the shadows on it, or nothing."""
    light: Literal["studio", "flat"] = "studio"
    """Flat light has no direction and no tint, so a surface looks the same from every side."""

    @property
    def mode(self) -> str:
        """Pillow's, for a picture of it."""
        return "RGBA" if self.background is None else "RGB"


STUDIO = Setting()


class _Ground(NamedTuple):
    """Colours are sRGB, from 0 to 255."""

    sky: Vec
    opacity: float
    pool: float
    """How much brighter the floor is around the subject."""
    pool_m: float
    ink: float
    """How much brighter a grid line is."""
    grid_m: float
    fade_px: float
    """Shadows fade out this near to the sides, so that a plain background shows no frame."""


def backdrop(
    setting: Setting, camera: Camera, shadow: Shadow, scale_m: float, picture: Ints
) -> None:
    """Fill (height, width) pixels. `scale_m` is about the subject's height."""
    red, green, blue = map(float, setting.background or (0, 0, 0))
    is_dark = setting.background is not None and 0.3 * red + 0.6 * green + 0.1 * blue < 100
    has_grid, is_opaque = setting.floor == "grid", setting.background is not None
    ground = _Ground(
        (red, green, blue),
        255.0 * is_opaque,
        38.0 * (has_grid and is_opaque),
        2.0 * scale_m,
        (44.0 if is_dark else -48.0) * has_grid,
        _GRID_M * 10.0 ** math.trunc(math.log10(scale_m / 1.75)),
        0.5 if has_grid else 0.12 * picture.shape[1],
    )
    if setting.floor == "none":
        shadow = shadow._replace(kept=shadow.kept[:0])
    _fill(ground, camera, shadow, np.empty(picture.shape[1], dtype=np.float32), picture)


@realtime
def _fill(ground: _Ground, camera: Camera, shadow: Shadow, kept: Floats, picture: Ints) -> None:
    """The camera never rolls, so a row of pixels is an evenly stepped line on the floor.

    `kept` is room for one row. The sums are float32 so that eight pixels go at once.
    """
    height, width = picture.shape
    eye, axes, pixel = camera.eye, camera.axes, 1.0 / (camera.zoom * height)
    red, green, blue = _F(ground.sky[0]), _F(ground.sky[1]), _F(ground.sky[2])
    middle, per_fade = _F(0.5 * width), _F(1.0 / ground.fade_px)
    # The subject is taken to stand under the point that the camera looks at.
    centre_x = eye[0] + camera.distance_m * axes[2, 0]
    centre_z = eye[2] + camera.distance_m * axes[2, 2]
    for y in range(height):
        down = (y + 0.5 - 0.5 * height) * pixel
        fall = max(-down * axes[1, 1] - axes[2, 1], 1e-4)
        depth = max(eye[1], 1e-3 * ground.pool_m) / fall
        step_x, step_z = depth * pixel * axes[0, 0], depth * pixel * axes[0, 2]
        x0 = eye[0] + depth * (down * axes[1, 0] + axes[2, 0]) - 0.5 * (width - 1) * step_x
        z0 = eye[2] + depth * (down * axes[1, 2] + axes[2, 2]) - 0.5 * (width - 1) * step_z
        _shadow_row(shadow, x0, z0, step_x, step_z, kept)

        # In grid squares. Lines widen to a pixel's footprint and fade to match, so the far grid
        # does not shimmer.
        gx, gz = _F(x0 / ground.grid_m % 1.0), _F(z0 / ground.grid_m % 1.0)
        dx, dz = _F(step_x / ground.grid_m), _F(step_z / ground.grid_m)
        aside, ahead = depth * pixel / ground.grid_m, depth * pixel / ground.grid_m / fall
        wide_x = _F(_LINE + 0.8 * math.hypot(aside * axes[0, 0], ahead * axes[0, 2]))
        wide_z = _F(_LINE + 0.8 * math.hypot(aside * axes[0, 2], ahead * axes[0, 0]))
        ink_x, ink_z = _F(0.5 * _LINE / wide_x**2), _F(0.5 * _LINE / wide_z**2)
        px, pz = _F((x0 - centre_x) / ground.pool_m), _F((z0 - centre_z) / ground.pool_m)
        qx, qz = _F(step_x / ground.pool_m), _F(step_z / ground.pool_m)
        pool, ink, opacity = _F(ground.pool), _F(ground.ink), _F(ground.opacity)
        row = picture[y]
        for i in range(width):
            at = _F(np.int32(i))
            inside = min((middle - abs(at + _F(0.5) - middle)) * per_fade, _F(1.0))
            light = _F(1.0) + (kept[i] - _F(1.0)) * inside
            x, z = gx + at * dx, gz + at * dz
            x, z = wide_x - abs(x - np.rint(x)), wide_z - abs(z - np.rint(z))
            line = (x + abs(x)) * ink_x + (z + abs(z)) * ink_z
            x, z = px + at * qx, pz + at * qz
            near = _F(1.0) / (_F(1.0) + x * x + z * z)
            more = near * (pool + line * ink)
            alpha = opacity + (_F(255.0) - opacity) * (_F(1.0) - light) + abs(more)
            row[i] = (
                _byte((red + more) * light)
                | _byte((green + more) * light) << 8
                | _byte((blue + more) * light) << 16
                | _byte(alpha) << 24
            )


@routine
def _byte(value: float) -> np.uint32:
    return np.uint32(min(max(np.int32(value + _F(0.5)), np.int32(0)), np.int32(255)))


@routine
def _shadow_row(
    shadow: Shadow, x0: float, z0: float, step_x: float, step_z: float, kept: Floats
) -> None:
    cells = shadow.kept
    u0, v0 = (x0 - shadow.left_m) / shadow.cell_m, (z0 - shadow.back_m) / shadow.cell_m
    du, dv = step_x / shadow.cell_m, step_z / shadow.cell_m
    for i in range(len(kept)):
        kept[i] = 1.0
    low, high = _narrowed(0.0, float(len(kept)), u0, du, cells.shape[1] - 1.001)
    low, high = _narrowed(low, high, v0, dv, cells.shape[0] - 1.001)
    if not (0.0 <= low < high and len(cells)):
        return
    for i in range(math.ceil(low), math.ceil(high)):
        u, v = u0 + i * du, v0 + i * dv
        row, column = np.uint32(int(v)), np.uint32(int(u))
        a, b = cells[row, column], cells[row, column + np.uint32(1)]
        c, d = cells[row + np.uint32(1), column], cells[row + np.uint32(1), column + np.uint32(1)]
        upper, lower = a + (u - column) * (b - a), c + (u - column) * (d - c)
        kept[np.uint32(i)] = upper + (v - row) * (lower - upper)


@routine
def _narrowed(
    low: float, high: float, start: float, step: float, end: float
) -> tuple[float, float]:
    """The part of an interval where `start + step * i` is from 0 to `end`."""
    if abs(step) < 1e-9:
        return low, high if 0.0 <= start <= end else low
    one, other = -start / step, (end - start) / step
    return max(low, min(one, other)), min(high, max(one, other))
