"""Which triangle is nearest at each sample of a picture.

A sample is one integer key: its nearness in the high bits and its triangle's number, plus one, in
the low bits. So the depth test is a maximum, and a key of 0 is empty. A pixel's samples each have a
row and a column of their own, which gives near-level and near-upright edges every shade.
"""

import math
from typing import NamedTuple

import numpy as np

from jostle._core.arrays import Floats, Ints
from jostle._core.compiled import realtime
from jostle._show.render.materials import Paint, filtered
from jostle._show.render.scratch import Scratch

TRIANGLE_BITS = 25
_STEPS = 2.0**34
_FAR_OFF_PX = 1e7
_COLUMNS = {1: (0,), 4: (1, 3, 0, 2), 8: (7, 2, 4, 0, 6, 3, 1, 5)}


class Screen(NamedTuple):
    """Vertices as one view sees them."""

    points: Floats
    """(vertices, 4): pixel x and y, nearness, and 1 / w, which is 0 if it cannot be drawn."""
    low: Floats
    high: Floats
    """(3,): bounds of the first three."""
    front: float
    """The sign of the area of a triangle that is seen from its front."""


class Samples(NamedTuple):
    """A window of a picture."""

    keys: Ints
    """(height, width, samples in a pixel)."""
    left: int
    top: int
    step: float
    """The nearness that a key counts in."""


def screen_of(positions: Floats, matrix: Floats) -> Screen:
    """The (4, 4) matrix gives x, y and nearness, all times w, and then w."""
    points, low, high = np.empty((len(positions), 4)), np.full(3, np.inf), np.full(3, -np.inf)
    _project(positions, np.ascontiguousarray(matrix), points, low, high)
    if low[0] > high[0]:
        low[:] = high[:] = 0.0
    return Screen(points, low, high, math.copysign(1.0, np.linalg.det(matrix)))


def rasterise(
    screen: Screen,
    paint: Paint,
    window: tuple[int, int, int, int],
    count: int,
    scratch: Scratch,
    name: str,
) -> Samples:
    """Fill (left, top, right, bottom) with 1, 4 or 8 samples a pixel.

    Open surfaces show from both sides, and only where their nearness is positive. One with a corner
    behind the eye is left out.
    """
    left, top, right, bottom = window
    keys = scratch.array(name, (bottom - top, right - left, count), np.int64)
    keys.view(np.uint8).fill(0)
    samples = Samples(keys, left, top, float(max(screen.high[2], -screen.low[2], 1e-12)) / _STEPS)
    _fill(screen, paint, (np.array(_COLUMNS[count]) + 0.5) / count, samples)
    return samples


@realtime
def _project(positions: Floats, matrix: Floats, points: Floats, low: Floats, high: Floats) -> None:
    for i in range(len(positions)):
        x, y, z = positions[i, 0], positions[i, 1], positions[i, 2]
        shrink = 1.0 / (matrix[3, 0] * x + matrix[3, 1] * y + matrix[3, 2] * z + matrix[3, 3])
        for k in range(3):
            row = matrix[k, 0] * x + matrix[k, 1] * y + matrix[k, 2] * z + matrix[k, 3]
            points[i, k] = row * shrink
        is_seen = shrink > 0.0 and abs(points[i, 0]) + abs(points[i, 1]) < _FAR_OFF_PX
        points[i, 3] = shrink if is_seen else 0.0
        for k in range(3 * is_seen):
            low[k], high[k] = min(low[k], points[i, k]), max(high[k], points[i, k])


@realtime
def _fill(screen: Screen, paint: Paint, columns: Floats, samples: Samples) -> None:
    points, keys, triangles, uvs = screen.points, samples.keys, paint.triangles, paint.uvs
    height, width, count = keys.shape
    bits, steps = (count > 1) + (count > 2) + (count > 4), 1.0 / samples.step
    for triangle in range(len(triangles)):
        a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
        turn = (points[b, 0] - points[a, 0]) * (points[c, 1] - points[a, 1])
        turn -= (points[b, 1] - points[a, 1]) * (points[c, 0] - points[a, 0])
        is_hidden = (points[a, 2] < 0.0) & (points[b, 2] < 0.0) & (points[c, 2] < 0.0)
        if is_hidden or (paint.solid[triangle] and turn * screen.front < 0.0):
            continue
        a, b = (b, a) if points[b, 1] < points[a, 1] else (a, b)
        b, c = (c, b) if points[c, 1] < points[b, 1] else (b, c)
        a, b = (b, a) if points[b, 1] < points[a, 1] else (a, b)
        # From here on y counts rows of samples, whose centres are whole numbers.
        ax, ay = points[a, 0] - samples.left, (points[a, 1] - samples.top) * count - 0.5
        bx, by = points[b, 0] - samples.left, (points[b, 1] - samples.top) * count - 0.5
        cx, cy = points[c, 0] - samples.left, (points[c, 1] - samples.top) * count - 0.5
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if not (points[a, 3] * points[b, 3] * points[c, 3] > 0.0 and abs(area) > 1e-7):
            continue
        first, end = max(math.ceil(ay), 0), min(math.ceil(cy), height * count)
        if first >= end or (ax < 0 and bx < 0 and cx < 0):
            continue
        # How the weights of corners b and c change along x and y.
        bdx, bdy = (cy - ay) / area, (ax - cx) / area
        cdx, cdy = (ay - by) / area, (bx - ax) / area
        an = points[a, 2] * steps
        to_b, to_c = points[b, 2] * steps - an, points[c, 2] * steps - an
        ndx, ndy = to_b * bdx + to_c * cdx, to_b * bdy + to_c * cdy
        stride = int(min(max(ndx, -2 * _STEPS), 2 * _STEPS)) << TRIANGLE_BITS
        long, upper, lower = (cx - ax) / (cy - ay), (bx - ax) / (by - ay), (cx - bx) / (cy - by)
        cutoff, level = paint.cutoffs[triangle], paint.textures[triangle, 0]
        for row in range(first, end):
            y, sample = np.uint32(row >> bits), np.uint32(row & (count - 1))
            one = ax + (row - ay) * long - columns[sample]
            other = ax + (row - ay) * upper if row < by else bx + (row - by) * lower
            other -= columns[sample]
            low, high = (one, other) if area > 0.0 else (other, one)
            left, right = max(math.ceil(low - 1e-7), 0), min(math.ceil(high + 1e-7), width)
            across = columns[sample] - ax
            key = (int(an + (left + across) * ndx + (row - ay) * ndy) << TRIANGLE_BITS) + triangle
            key += 1
            if cutoff == 0.0:
                for x in range(np.uint32(left), np.uint32(max(right, 0))):
                    keys[y, x, sample] = max(keys[y, x, sample], key)
                    key += stride
                continue
            for x in range(left, right):
                if key > keys[y, x, sample]:
                    wb = (x + across) * bdx + (row - ay) * bdy
                    wc = (x + across) * cdx + (row - ay) * cdy
                    wa = (1.0 - wb - wc) * points[a, 3]
                    wb, wc = wb * points[b, 3], wc * points[c, 3]
                    u = (wa * uvs[a, 0] + wb * uvs[b, 0] + wc * uvs[c, 0]) / (wa + wb + wc)
                    v = (wa * uvs[a, 1] + wb * uvs[b, 1] + wc * uvs[c, 1]) / (wa + wb + wc)
                    if filtered(paint.levels, paint.texels, level, u, v) >> 24 >= cutoff:
                        keys[y, x, sample] = key
                key += stride
