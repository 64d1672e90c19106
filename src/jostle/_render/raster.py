"""Which triangle is nearest at each sample of a picture."""

import math

import numpy as np

from jostle._render.model import Paint
from jostle._rig.arrays import Floats, Ints
from jostle._rig.compiled import realtime, routine


def rasterise(
    screen: Floats, paint: Paint, width: int, height: int, *, perspective: bool
) -> tuple[Floats, Ints]:
    """(height, width) nearness, and triangle numbers plus one; both are 0 where nothing is.

    `screen` is (vertices, 3): pixel x and y, and a positive nearness that varies linearly across
    the picture. Triangles show from both sides. One with a corner behind the eye is left out.
    """
    nearness = np.zeros((height, width), dtype=np.float32)
    shown = np.zeros((height, width), dtype=np.int32)
    _fill(screen, paint, perspective, nearness, shown)
    return nearness, shown


@realtime
def _fill(screen: Floats, paint: Paint, perspective: bool, nearness: Floats, shown: Ints) -> None:
    height, width = nearness.shape
    triangles = paint.triangles
    for triangle in range(len(triangles)):
        a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
        ax, ay, an = screen[a, 0], screen[a, 1], screen[a, 2]
        bx, by, bn = screen[b, 0], screen[b, 1], screen[b, 2]
        cx, cy, cn = screen[c, 0], screen[c, 1], screen[c, 2]
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if not (an > 0.0 and bn > 0.0 and cn > 0.0 and 1e-12 < abs(area) < 1e18):
            continue
        cutoff, textured = paint.cutoffs[triangle], paint.textures[triangle, 0] >= 0
        if cutoff > 255.0:
            continue
        top, bottom = _span(min(ay, by, cy), max(ay, by, cy), height)
        bdx, bdy = (cy - ay) / area, (ax - cx) / area
        cdx, cdy = (ay - by) / area, (bx - ax) / area
        for y in range(top, bottom):
            # Each corner's weight is linear along the row, and must not be negative.
            b0, c0 = (y + 0.5 - ay) * bdy - ax * bdx, (y + 0.5 - ay) * cdy - ax * cdx
            low, high = _narrowed(0.0, float(width), b0, bdx)
            low, high = _narrowed(low, high, c0, cdx)
            low, high = _narrowed(low, high, 1.0 - b0 - c0, -bdx - cdx)
            left, right = _span(low - 1e-6, high + 1e-6, width)
            for x in range(left, right):
                wb, wc = b0 + (x + 0.5) * bdx, c0 + (x + 0.5) * cdx
                wa = 1.0 - wb - wc
                near = wa * an + wb * bn + wc * cn
                if near <= nearness[y, x]:
                    continue
                if textured and cutoff > 0.0:
                    if perspective:
                        wa, wb, wc = wa * an / near, wb * bn / near, wc * cn / near
                    u = wa * paint.uvs[a, 0] + wb * paint.uvs[b, 0] + wc * paint.uvs[c, 0]
                    v = wa * paint.uvs[a, 1] + wb * paint.uvs[b, 1] + wc * paint.uvs[c, 1]
                    if _alpha(paint, paint.textures[triangle, 0], u, v) < cutoff:
                        continue
                nearness[y, x] = near
                shown[y, x] = triangle + 1


@routine
def _narrowed(low: float, high: float, start: float, slope: float) -> tuple[float, float]:
    """The part of an interval where `start + slope * x` is not negative; level edges pass."""
    edge = -start / slope
    return max(low, edge) if slope > 0.0 else low, min(high, edge) if slope < 0.0 else high


@routine
def _span(low: float, high: float, size: int) -> tuple[int, int]:
    """The pixels whose centres lie between two coordinates."""
    first = math.ceil(min(max(low - 0.5, 0.0), size))
    return first, math.floor(min(max(high + 0.5, 0.0), size))


@routine
def _alpha(paint: Paint, level: int, u: float, v: float) -> float:
    width, height = paint.levels[level, 1], paint.levels[level, 2]
    x, y = math.floor(u * width) % width, math.floor(v * height) % height
    return np.float64(paint.texels[paint.levels[level, 0] + y * width + x, 3])
