"""The pieces of surface that each pixel shows: their depth, facing and colour.

Samples that lie on one smooth piece make one fragment, so nearly every pixel is shaded once.
"""

import math
from typing import NamedTuple

import numpy as np

from jostle._core.arrays import Floats, Ints
from jostle._core.compiled import realtime, routine
from jostle._core.vec import Vec, along, scale, vec
from jostle._show.render.camera import Camera
from jostle._show.render.materials import Paint, filtered, mixed
from jostle._show.render.model import Surface
from jostle._show.render.raster import TRIANGLE_BITS, Samples, Screen
from jostle._show.render.scratch import Scratch
from jostle._show.render.srgb import decode

_NUMBER = 2**TRIANGLE_BITS - 1
_SAME_DEPTH_PX = 4.0
_SHARPER = 0.75  # a finer level than is exact, since the two filters together blur


class Fragments(NamedTuple):
    """In reading order, with those of one pixel together."""

    places: Ints
    """(fragments, 4): x and y in the picture, the triangle, and how many samples it covers."""
    looks: Floats
    """(7, fragments): depth, the normal in the camera's axes, and the linear base colour."""
    samples: int
    """In a pixel."""


def fragments_of(
    samples: Samples,
    screen: Screen,
    surface: Surface,
    camera: Camera,
    height: int,
    scratch: Scratch,
) -> Fragments:
    """What shows above the floor. `height` is the picture's."""
    rows, columns, count = samples.keys.shape
    focal = camera.zoom * height
    # A prop may lie level with the floor, and must show right up to each row's far edge.
    offset = 0.5 if surface.casters is None else -0.1
    downs = (samples.top + np.arange(rows) + offset - 0.5 * height) / focal
    floors = np.maximum(-(downs * camera.axes[1, 1] + camera.axes[2, 1]) / camera.eye[1], 0.0)
    hidden = np.minimum(floors / samples.step, 2.0**36).astype(np.int64) << TRIANGLE_BITS
    slack = int(min(_SAME_DEPTH_PX / focal, 1.0) * screen.high[2] / samples.step) << TRIANGLE_BITS
    room, found = -1, rows * columns
    while found > room:
        room, places = found, scratch.array("places", (found + count, 4), np.uint32)
        found = _gather(samples, hidden, surface.paint.islands, slack, places)
    looks = scratch.array("looks", (7, found), np.float32)
    normals = np.einsum("va,ba->vb", surface.normals, camera.axes, order="C")
    _interpolate(places[:found], screen.points, normals, surface.paint, looks)
    return Fragments(places[:found], looks, count)


@realtime
def _gather(samples: Samples, hidden: Ints, islands: Ints, slack: int, places: Ints) -> int:
    """Gives how many there are, which may be more than `places` holds. Keys up to `hidden`, in
    each row, are under the floor."""
    keys, found = samples.keys, 0
    height, width, count = keys.shape
    for y in range(height):
        floor = hidden[y]
        for x in range(width):
            most = keys[y, x, 0] | keys[y, x, count // 2] | keys[y, x, 1] | keys[y, x, count - 1]
            for sample in range(2, count - 1 if count > 4 else 0):
                most |= keys[y, x, sample]
            waiting = 2**count - 1 if most else 0
            for sample in range(count):
                if not waiting:
                    break
                key = keys[y, x, sample]
                if key <= floor or not waiting >> sample & 1:
                    continue
                island, covered = islands[np.uint32((key & _NUMBER) - 1)], 0
                for later in range(count):
                    other = keys[y, x, later]
                    joins = islands[np.uint32(max((other & _NUMBER) - 1, 0))] == island
                    joins &= (other > floor) & (abs(other - key) <= slack) & (waiting >> later & 1)
                    covered += joins
                    waiting -= joins << later
                if found < len(places):
                    places[found, 0], places[found, 1] = samples.left + x, samples.top + y
                    places[found, 2], places[found, 3] = (key & _NUMBER) - 1, covered
                found += 1
    return found


@realtime
def _interpolate(
    places: Ints, points: Floats, normals: Floats, paint: Paint, looks: Floats
) -> None:
    triangles, uvs, levels, texels = paint.triangles, paint.uvs, paint.levels, paint.texels
    last, level, share = -1, 0, 0
    for i in range(len(places)):
        x, y, triangle = places[i, 0] + 0.5, places[i, 1] + 0.5, places[i, 2]
        a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
        ax, ay, bx, by = points[a, 0] - x, points[a, 1] - y, points[b, 0] - x, points[b, 1] - y
        cx, cy = points[c, 0] - x, points[c, 1] - y
        wa, wb, wc = bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx
        area = wa + wb + wc
        # The pixel's centre may be just outside the triangle: it then takes a point on the edge.
        wa, wb, wc = wa * area, wb * area, wc * area
        wa, wb, wc = 0.5 * (wa + abs(wa)), 0.5 * (wb + abs(wb)), 0.5 * (wc + abs(wc))
        flat = wa + wb + wc
        if abs(wa * ax + wb * bx + wc * cx) + abs(wa * ay + wb * by + wc * cy) > 2.0 * flat:
            wa, wb, wc = _nearest_on_edge((ax, bx, cx), (ay, by, cy), (wa, wb, wc))
            flat = 1.0
        wa, wb, wc = wa * points[a, 3], wb * points[b, 3], wc * points[c, 3]
        shrink = 1.0 / (wa + wb + wc)
        corners, weights = (a, b, c), (wa * shrink, wb * shrink, wc * shrink)

        normal = _mix(normals, corners, weights)
        if area > 0.0 and normal[2] > 0.0:  # the back of a sheet
            normal = scale(normal, -1.0)
        base = _mix(paint.colours, corners, weights)
        if paint.textures[triangle, 0]:
            if triangle != last:
                last = triangle
                level, share = _mip(uvs, levels, paint.textures, triangle, corners, area)
            u = weights[0] * uvs[a, 0] + weights[1] * uvs[b, 0] + weights[2] * uvs[c, 0]
            v = weights[0] * uvs[a, 1] + weights[1] * uvs[b, 1] + weights[2] * uvs[c, 1]
            texel = filtered(levels, texels, level, u, v)
            if share:
                texel = mixed(texel, filtered(levels, texels, level + 1, u, v), share)
            red, green, blue = decode(texel)
            base = (base[0] * red, base[1] * green, base[2] * blue)
        looks[0, i] = flat * shrink
        looks[1, i], looks[2, i], looks[3, i] = normal
        looks[4, i], looks[5, i], looks[6, i] = base
    xs, ys, zs = looks[1], looks[2], looks[3]
    for i in range(len(xs)):
        length = np.sqrt(xs[i] * xs[i] + ys[i] * ys[i] + zs[i] * zs[i] + np.float32(1e-20))
        xs[i], ys[i], zs[i] = xs[i] / length, ys[i] / length, zs[i] / length


@routine
def _nearest_on_edge(xs: Vec, ys: Vec, weights: Vec) -> Vec:
    """Weights of the point nearest to the origin, on the edge across from a corner of weight 0.

    Beside a sliver, such as a goalpost's, merely dropping that weight lands far along the edge.
    """
    one = 1 if weights[0] == 0.0 else 2 if weights[1] == 0.0 else 0
    other = (one + 1) % 3
    dx, dy = xs[other] - xs[one], ys[other] - ys[one]
    share = min(max(-(xs[one] * dx + ys[one] * dy) / (dx * dx + dy * dy + 1e-20), 0.0), 1.0)
    if one == 0:
        return 1.0 - share, share, 0.0
    return (0.0, 1.0 - share, share) if one == 1 else (share, 0.0, 1.0 - share)


@routine
def _mip(
    uvs: Floats, levels: Ints, textures: Ints, triangle: int, at: tuple[int, int, int], area: float
) -> tuple[int, int]:
    """The level that suits a triangle's area on the screen, and the next one's share of 256."""
    (a, b, c), first, last = at, textures[triangle, 0], textures[triangle, 1]
    spread = (uvs[b, 0] - uvs[a, 0]) * (uvs[c, 1] - uvs[a, 1])
    spread -= (uvs[b, 1] - uvs[a, 1]) * (uvs[c, 0] - uvs[a, 0])
    texels = _SHARPER * math.sqrt(abs(spread / area) * levels[first, 1] * levels[first, 2])
    level = int(first)
    while texels >= 2.0 and level < last:
        level, texels = level + 1, 0.5 * texels
    return level, int(256 * (texels - 1.0)) if texels > 1.0 and level < last else 0


@routine
def _mix(values: Floats, corners: tuple[int, int, int], weights: Vec) -> Vec:
    (a, b, c), (wa, wb, wc) = corners, weights
    return along(along(scale(vec(values, a), wa), vec(values, b), wb), vec(values, c), wc)
