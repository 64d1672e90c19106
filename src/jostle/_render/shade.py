"""Colour for each pixel: lit surfaces over a gridded floor.

Coverage has two by two samples a pixel, but a triangle is shaded only once in each pixel.
"""

import math
from typing import NamedTuple

import numpy as np

from jostle._render.camera import Camera
from jostle._render.light import Light
from jostle._render.model import Paint
from jostle._rig.arrays import Bytes, Floats, Ints
from jostle._rig.compiled import kernel, routine
from jostle._rig.vec import Vec, add, along, dot, scale, sub, unit, vec

_SKY = (0.45, 0.52, 0.63)
_FLOOR = (0.36, 0.40, 0.47)
_GRID_M = 0.5

_SRGB = np.arange(256) / 255.0
_TO_LINEAR = np.where(_SRGB < 0.04045, _SRGB / 12.92, ((_SRGB + 0.055) / 1.055) ** 2.4)
_TO_SRGB = np.rint(np.interp(np.arange(4096) / 4095, _TO_LINEAR, np.arange(256))).astype(np.uint8)
# A sunflower spiral over the unit disc, denser towards the middle.
_TAPS = np.array(
    [((k + 0.7) / 32 * math.cos(2.4 * k), (k + 0.7) / 32 * math.sin(2.4 * k)) for k in range(32)]
)


class View(NamedTuple):
    """One frame's surface, and what `rasterise` saw of it at twice the picture's size."""

    positions: Floats
    normals: Floats
    screen: Floats
    nearness: Floats
    shown: Ints


@kernel
def shade(view: View, paint: Paint, camera: Camera, light: Light, picture: Bytes) -> None:
    """Fill a (height, width, 3) sRGB picture."""
    height, width, _ = picture.shape
    shown, axes, pixel = view.shown, camera.axes, 1.0 / (camera.zoom * height)
    for y in range(height):
        down = (y + 0.5 - 0.5 * height) * pixel
        for x in range(width):
            across = (x + 0.5 - 0.5 * width) * pixel
            ray = along(along(vec(axes, 2), vec(axes, 1), down), vec(axes, 0), across)
            # The floor hides what has sunk through it.
            floor_nearness = max(-ray[1] / camera.eye[1], 0.0)
            red, green, blue, bare = 0.0, 0.0, 0.0, 0
            last, colour = 0, (0.0, 0.0, 0.0)
            for sample in range(4):
                row, column = 2 * y + (sample >> 1), 2 * x + (sample & 1)
                number = shown[row, column]
                if number == 0 or view.nearness[row, column] < floor_nearness:
                    bare += 1
                    continue
                if number != last:
                    last, colour = number, _surface(view, paint, camera, light, row, column)
                red, green, blue = red + colour[0], green + colour[1], blue + colour[2]
            if bare:
                back = _floor(camera.eye, ray, pixel, light) if ray[1] < -1e-6 else _SKY
                red, green, blue = (
                    red + bare * back[0],
                    green + bare * back[1],
                    blue + bare * back[2],
                )
            picture[y, x, 0] = _encode(0.25 * red)
            picture[y, x, 1] = _encode(0.25 * green)
            picture[y, x, 2] = _encode(0.25 * blue)


@routine
def _encode(linear: float) -> int:
    return _TO_SRGB[int(min(linear, 1.0) * 4095.0) if linear > 0.0 else 0]  # type: ignore[no-any-return]


@routine
def _floor(eye: Floats, ray: Vec, pixel: float, light: Light) -> Vec:
    depth = -eye[1] / ray[1]
    x, z = eye[0] + depth * ray[0], eye[2] + depth * ray[2]
    blur = depth * pixel * (0.5 - 0.35 / ray[1])
    to_line = min(abs(x - _GRID_M * np.rint(x / _GRID_M)), abs(z - _GRID_M * np.rint(z / _GRID_M)))
    kept = 1.0 - 0.3 * max(1.0 - to_line / (blur + 0.004), 0.0) * 0.008 / (blur + 0.008)
    u, v = (x - light.left_m) / light.side_m, (z - light.back_m) / light.side_m
    side = len(light.floor)
    u, v = u * side - 0.5, v * side - 0.5
    if 0.0 <= u < side - 1 and 0.0 <= v < side - 1:
        i, j = int(v), int(u)
        upper = light.floor[i, j] + (u - j) * (light.floor[i, j + 1] - light.floor[i, j])
        lower = light.floor[i + 1, j] + (u - j) * (
            light.floor[i + 1, j + 1] - light.floor[i + 1, j]
        )
        kept *= upper + (v - i) * (lower - upper)
    away = ((x - light.left_m) ** 2 + (z - light.back_m) ** 2) / (16.0 * light.side_m**2)
    clear = 1.0 / (1.0 + away * away)
    return (
        _SKY[0] + clear * (kept * _FLOOR[0] - _SKY[0]),
        _SKY[1] + clear * (kept * _FLOOR[1] - _SKY[1]),
        _SKY[2] + clear * (kept * _FLOOR[2] - _SKY[2]),
    )


@routine
def _surface(view: View, paint: Paint, camera: Camera, light: Light, y: int, x: int) -> Vec:
    triangle, screen = view.shown[y, x] - 1, view.screen
    a, b, c = (
        paint.triangles[triangle, 0],
        paint.triangles[triangle, 1],
        paint.triangles[triangle, 2],
    )
    ax, ay = screen[a, 0] - x - 0.5, screen[a, 1] - y - 0.5
    bx, by = screen[b, 0] - x - 0.5, screen[b, 1] - y - 0.5
    cx, cy = screen[c, 0] - x - 0.5, screen[c, 1] - y - 0.5
    wa, wb, wc = bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx
    area = wa + wb + wc
    wa, wb, wc = wa * screen[a, 2], wb * screen[b, 2], wc * screen[c, 2]
    corners, weights = (a, b, c), (wa / (wa + wb + wc), wb / (wa + wb + wc), wc / (wa + wb + wc))

    point = _mix(view.positions, corners, weights)
    eye = unit(sub((camera.eye[0], camera.eye[1], camera.eye[2]), point))
    normal = unit(_mix(view.normals, corners, weights))
    if area > 0.0 and dot(normal, eye) < 0.0:  # the back of a sheet
        normal = scale(normal, -1.0)
    base = _mix(paint.colours, corners, weights)
    if paint.textures[triangle, 0] >= 0:
        texel = _texture(paint, triangle, corners, weights, area)
        base = (base[0] * texel[0], base[1] * texel[1], base[2] * texel[2])

    towards = (light.towards[0], light.towards[1], light.towards[2])
    facing, square = dot(normal, towards), max(dot(normal, eye), 0.0)
    lit = _sunlit(light, point, normal) if facing > 0.0 else 0.0
    open_ = _openness(view, camera, normal, 0.045 * light.scale_m, y, x)
    key = 0.72 * facing * lit * (0.5 + 0.5 * open_)
    fill = (0.2 + 0.1 * normal[1] + 0.24 * square) * open_
    half = unit(add(eye, towards))
    sheen = 0.05 * lit * max(dot(normal, half), 0.0) ** 24 + 0.07 * open_ * (1.0 - square) ** 4
    return (
        base[0] * (1.04 * key + 0.96 * fill) + sheen,
        base[1] * (key + fill) + sheen,
        base[2] * (0.92 * key + 1.08 * fill) + sheen,
    )


@routine
def _texture(
    paint: Paint, triangle: int, corners: tuple[int, int, int], weights: Vec, area: float
) -> Vec:
    """A bilinear look-up in the mip level that suits the triangle's area on the screen."""
    (a, b, c), uvs, levels = corners, paint.uvs, paint.levels
    spread = (uvs[b, 0] - uvs[a, 0]) * (uvs[c, 1] - uvs[a, 1])
    spread = abs((spread - (uvs[b, 1] - uvs[a, 1]) * (uvs[c, 0] - uvs[a, 0])) / area)
    level = paint.textures[triangle, 0]
    while level < paint.textures[triangle, 1] and spread * levels[level, 1] * levels[level, 2] > 1:
        level += 1
    width, height = levels[level, 1], levels[level, 2]
    u = (weights[0] * uvs[a, 0] + weights[1] * uvs[b, 0] + weights[2] * uvs[c, 0]) * width - 0.5
    v = (weights[0] * uvs[a, 1] + weights[1] * uvs[b, 1] + weights[2] * uvs[c, 1]) * height - 0.5
    left, top = math.floor(u), math.floor(v)
    red, green, blue = 0.0, 0.0, 0.0
    for tap in range(4):
        x, y = left + (tap & 1), top + (tap >> 1)
        share = (1.0 - abs(u - x)) * (1.0 - abs(v - y))
        texel = levels[level, 0] + (y % height) * width + x % width
        red += share * _TO_LINEAR[paint.texels[texel, 0]]
        green += share * _TO_LINEAR[paint.texels[texel, 1]]
        blue += share * _TO_LINEAR[paint.texels[texel, 2]]
    return red, green, blue


@routine
def _sunlit(light: Light, point: Vec, normal: Vec) -> float:
    """The share of the key light that arrives, filtered over four by four texels."""
    side = len(light.tops)
    texel = light.side_m / side
    # Stepping off the surface keeps it from shadowing itself.
    height = point[1] + 2.5 * texel * normal[1]
    slide = height / light.towards[1]
    u = (point[0] - slide * light.towards[0] - light.left_m) / texel + 2.5 * normal[0] - 0.5
    v = (point[2] - slide * light.towards[2] - light.back_m) / texel + 2.5 * normal[2] - 0.5
    if not (1.0 <= u < side - 2 and 1.0 <= v < side - 2):
        return 1.0
    lit = 0.0
    for i in range(int(v) - 1, int(v) + 3):
        for j in range(int(u) - 1, int(u) + 3):
            if light.tops[i, j] < height + light.side_m + texel:
                lit += (2.0 - abs(v - i)) * (2.0 - abs(u - j))
    return lit / 16.0


@routine
def _openness(view: View, camera: Camera, normal: Vec, reach_m: float, y: int, x: int) -> float:
    """Ambient occlusion from the depth of nearby samples, which outlines a hand on a body."""
    height, width = view.nearness.shape
    focal, depth, axes = camera.zoom * height, 1.0 / view.nearness[y, x], camera.axes
    seen = (dot(normal, vec(axes, 0)), dot(normal, vec(axes, 1)), dot(normal, vec(axes, 2)))
    radius, hidden = reach_m * focal / depth, 0.0
    # Neighbouring pixels take alternate taps, which halves the cost.
    for tap in range(((x >> 1) + (y >> 1)) & 1, len(_TAPS), 2):
        i, j = int(y + 0.5 + radius * _TAPS[tap, 1]), int(x + 0.5 + radius * _TAPS[tap, 0])
        if 0 <= i < height and 0 <= j < width and view.nearness[i, j] > 0.0:
            other = 1.0 / view.nearness[i, j]
            step = (
                ((j - 0.5 * width) * other - (x - 0.5 * width) * depth) / focal,
                ((i - 0.5 * height) * other - (y - 0.5 * height) * depth) / focal,
                other - depth,
            )
            squared = dot(step, step) + 1e-4 * reach_m**2
            rise = dot(step, seen) / math.sqrt(squared) - 0.15
            hidden += max(rise, 0.0) * max(1.0 - squared / (3.0 * reach_m**2), 0.0)
    return max(1.0 - 4.4 * hidden / len(_TAPS), 0.15)


@routine
def _mix(values: Floats, corners: tuple[int, int, int], weights: Vec) -> Vec:
    (a, b, c), (wa, wb, wc) = corners, weights
    return along(along(scale(vec(values, a), wa), vec(values, b), wb), vec(values, c), wc)
