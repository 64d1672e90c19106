"""Colour for each pixel that a surface covers.

Coverage has two by two samples a pixel, but triangles that adjoin are shaded only once in it.
"""

import math
from typing import NamedTuple

import numpy as np

from jostle._render.camera import Camera
from jostle._render.light import Light
from jostle._render.model import Paint
from jostle._render.srgb import TO_LINEAR, encode
from jostle._rig.arrays import Bytes, Floats, Ints
from jostle._rig.compiled import realtime, routine
from jostle._rig.vec import ZERO, Vec, add, along, dot, scale, sub, unit, vec

# A sunflower spiral over the unit disc, denser towards the middle.
_TAP_PAIRS = 12
_STEPS = np.arange(2 * _TAP_PAIRS)[:, None]
_TAPS = (_STEPS + 0.7) / len(_STEPS) * np.cos(2.4 * _STEPS - (0.0, 0.5 * math.pi))


class View(NamedTuple):
    """One frame's surface, and what `rasterise` saw of it at twice the picture's size."""

    positions: Floats
    normals: Floats
    screen: Floats
    nearness: Floats
    shown: Ints


@realtime
def shade(
    view: View, paint: Paint, camera: Camera, light: Light, window: Ints, picture: Bytes
) -> None:
    """Draw over a (height, width, 3) sRGB picture, inside (left, top, right, bottom)."""
    height, shown, axes = len(picture), view.shown, camera.axes
    for y in range(window[1], window[3]):
        # The floor hides what has sunk through it.
        fall = (y + 0.5 - 0.5 * height) / (camera.zoom * height) * axes[1, 1] + axes[2, 1]
        floor_nearness = max(-fall / camera.eye[1], 0.0)
        for x in range(window[0], window[2]):
            total, bare, last, colour = ZERO, 0, 0, ZERO
            for sample in range(4):
                row, column = 2 * y + (sample >> 1), 2 * x + (sample & 1)
                number = shown[row, column]
                if number == 0 or view.nearness[row, column] < floor_nearness:
                    bare += 1
                    continue
                if last == 0 or not _adjoin(paint.triangles, number - 1, last - 1):
                    last, colour = number, _surface(view, paint, camera, light, row, column)
                total = add(total, colour)
            if bare < 4:
                for band in range(3):
                    behind = bare * TO_LINEAR[picture[y, x, band]]
                    picture[y, x, band] = encode(0.25 * (total[band] + behind))


@routine
def _adjoin(triangles: Ints, one: int, other: int) -> bool:
    for corner in range(3):
        vertex = triangles[one, corner]
        if vertex in (triangles[other, 0], triangles[other, 1], triangles[other, 2]):
            return True
    return False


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
    sheen = (
        0.05 * lit * ((max(dot(normal, half), 0.0) ** 3) ** 2) ** 4
        + 0.07 * open_ * (1.0 - square) ** 4
    )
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
        red += share * TO_LINEAR[paint.texels[texel, 0]]
        green += share * TO_LINEAR[paint.texels[texel, 1]]
        blue += share * TO_LINEAR[paint.texels[texel, 2]]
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
            arrives = light.tops[np.uint32(i), np.uint32(j)] < height + light.side_m + texel
            lit += arrives * (2.0 - abs(v - i)) * (2.0 - abs(u - j))
    return lit / 16.0


@routine
def _openness(view: View, camera: Camera, normal: Vec, reach_m: float, y: int, x: int) -> float:
    """Ambient occlusion from the depth of nearby samples, which outlines a hand on a body."""
    height, width = view.nearness.shape
    focal, depth, axes = camera.zoom * height, 1.0 / view.nearness[y, x], camera.axes
    seen = (dot(normal, vec(axes, 0)), dot(normal, vec(axes, 1)), dot(normal, vec(axes, 2)))
    radius, hidden = reach_m * focal / depth, 0.0
    across, down, reach = (x - 0.5 * width) * depth, (y - 0.5 * height) * depth, reach_m * focal
    # Neighbouring pixels take alternate taps, which halves the cost. Lengths are times `focal`.
    first = ((x >> 1) + (y >> 1)) & 1
    for pair in range(_TAP_PAIRS):
        i = min(max(int(y + 0.5 + radius * _TAPS[2 * pair + first, 1]), 0), height - 1)
        j = min(max(int(x + 0.5 + radius * _TAPS[2 * pair + first, 0]), 0), width - 1)
        other = 1.0 / (view.nearness[np.uint32(i), np.uint32(j)] + 1e-9)
        step = (
            (j - 0.5 * width) * other - across,
            (i - 0.5 * height) * other - down,
            (other - depth) * focal,
        )
        squared = dot(step, step) + 1e-4 * reach**2
        rise = dot(step, seen) / math.sqrt(squared) - 0.15
        hidden += max(rise, 0.0) * max(1.0 - squared / (3.0 * reach**2), 0.0)
    return max(1.0 - 2.2 * hidden / _TAP_PAIRS, 0.15)


@routine
def _mix(values: Floats, corners: tuple[int, int, int], weights: Vec) -> Vec:
    (a, b, c), (wa, wb, wc) = corners, weights
    return along(along(scale(vec(values, a), wa), vec(values, b), wb), vec(values, c), wc)
