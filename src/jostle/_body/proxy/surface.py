"""Posing a proxy, and asking it where a point is."""

import math

import numpy as np

from jostle._body.proxy.layout import (
    CARRIER,
    GRID_START,
    MAX_GRID,
    NEIGHBOURS,
    PROBE_START,
)
from jostle._core.compiled import routine
from jostle._core.vec import (
    Record,
    Vec,
    add,
    along,
    basis,
    dot,
    inverse,
    multiply,
    put,
    quat,
    rotate,
    scale,
    sub,
    unit,
    vec,
)

_KEY_UNITS = np.float32(2.0**20)  # squared body heights, as integers with room for an index
_KEY_LIMIT = np.float32(3.9 * 2.0**20)


@routine
def column(rows: Record, i: int) -> Vec:
    """Element i of a (3, n) array."""
    k = np.uint64(i)
    return (rows[0, k] + 0.0, rows[1, k] + 0.0, rows[2, k] + 0.0)


@routine
def to_part(pose: Record, part: int, point: Vec) -> Vec:
    """A world point in the frame in which a part's grid is kept."""
    slot = CARRIER[part]
    return rotate(inverse(quat(pose.turn, slot)), sub(point, vec(pose.at, slot)))


@routine
def to_world(pose: Record, slot: int, point: Vec) -> Vec:
    return add(vec(pose.at, slot), rotate(quat(pose.turn, slot), point))


@routine
def pose_probes(proxy: Record, pose: Record, surface: Record, first: int, last: int) -> None:
    """Place the probes of the parts from `first` to `last`, inclusive."""
    for i in range(PROBE_START[first], PROBE_START[last + 1]):
        put(surface.probe, i, to_world(pose, proxy.probe_slot[i], vec(proxy.probe_offset, i)))


@routine
def pose_grid(proxy: Record, pose: Record, surface: Record, part: int) -> None:
    """Skin a part's grid, and find its normals and bounds."""
    undo, xyz, normal = inverse(quat(pose.turn, CARRIER[part])), surface.xyz, surface.normal
    start, count = np.uint64(GRID_START[part]), np.uint64(GRID_START[part + 1] - GRID_START[part])
    surface.stale[part] = False
    for axis in range(3):
        for k in range(count):
            xyz[axis, start + k] = normal[axis, start + k] = 0.0
    values = proxy.run_values
    for run in range(proxy.first_run[part], proxy.first_run[part + 1]):
        slot, first = int(proxy.runs[run, 0]), np.uint64(proxy.runs[run, 1])
        turn, place = multiply(undo, quat(pose.turn, slot)), np.uint64(proxy.runs[run, 3])
        origin, back = to_part(pose, part, vec(pose.at, slot)), inverse(turn)
        for axis in range(3):
            row, d = rotate(back, basis(axis)), np.float32(origin[axis])
            a, b, c = np.float32(row[0]), np.float32(row[1]), np.float32(row[2])
            for k in range(np.uint64(proxy.runs[run, 2])):
                i, j = first + k, place + k
                xyz[axis, i] += (
                    a * values[0, j] + b * values[1, j] + c * values[2, j] + d * values[3, j]
                )
                # Normals are skinned too. Taken from the posed grid, they would flip in a fold.
                normal[axis, i] += a * values[4, j] + b * values[5, j] + c * values[6, j]
    for axis in range(3):
        low, high = (
            np.int32(2**31 - 1),
            np.int32(1 - 2**31),
        )  # the least of floats does not vectorise
        for k in range(count):
            key = np.int32(xyz[axis, start + k] * _KEY_UNITS)
            low, high = min(low, key), max(high, key)
        surface.low[part, axis], surface.high[part, axis] = low / _KEY_UNITS, high / _KEY_UNITS


@routine
def refresh(proxy: Record, pose: Record, surface: Record, part: int) -> None:
    if surface.stale[part]:
        pose_grid(proxy, pose, surface, part)


@routine
def box_distance(surface: Record, part: int, point: Vec) -> float:
    """A quick lower bound on the distance to a part, for a point in the part's frame."""
    squared = 0.0
    for axis in range(3):
        beyond = max(surface.low[part, axis] - point[axis], point[axis] - surface.high[part, axis])
        squared += max(beyond, 0.0) ** 2
    return math.sqrt(squared)


@routine
def nearest(surface: Record, part: int, point: Vec) -> int:
    """The part's nearest grid point. Distance and index share one integer, so this vectorises."""
    xyz, start = surface.xyz, np.uint64(GRID_START[part])
    x, y, z = np.float32(point[0]), np.float32(point[1]), np.float32(point[2])
    best = np.int32(2**31 - 1)
    for k in range(np.uint64(GRID_START[part + 1] - GRID_START[part])):
        dx, dy, dz = xyz[0, start + k] - x, xyz[1, start + k] - y, xyz[2, start + k] - z
        key = (dx * dx + dy * dy + dz * dz) * _KEY_UNITS
        key = key if key < _KEY_LIMIT else _KEY_LIMIT
        best = min(best, np.int32(np.int32(key) * np.int32(MAX_GRID) + np.int32(k)))
    return int(GRID_START[part] + best % MAX_GRID)


@routine
def distance(surface: Record, part: int, point: Vec) -> tuple[float, Vec]:
    """Signed distance to a part, negative inside, and the way out. All in the part's frame."""
    return distance_from(surface, part, point, nearest(surface, part, point))


@routine
def distance_from(surface: Record, part: int, point: Vec, i: int) -> tuple[float, Vec]:
    """The same, given the nearest grid point."""
    centre = column(surface.xyz, i)
    offset, normal = sub(point, centre), column(surface.normal, i)
    # Blend the tangent planes around: a neighbour counts fully once it is as near as the nearest.
    total, mean, height, cell = 1.0, offset, dot(offset, normal), 0.0
    for k in range(4):
        j = NEIGHBOURS[i, k]
        edge = sub(column(surface.xyz, j), centre)
        span = dot(edge, edge) + 1e-12
        share = min(max(2.0 * dot(offset, edge) / span, 0.0), 1.0)
        total, cell = total + share, max(cell, span)
        mean = along(mean, sub(offset, edge), share)
        height += share * dot(sub(offset, edge), column(surface.normal, j))
        normal = along(normal, column(surface.normal, j), share)
    normal = unit(normal)
    # Chords lie under a curved skin by as much as tangent planes stand over it.
    height = 0.5 * (height + dot(mean, normal)) / total
    # Beside a spike or a thin edge the normal says little, and the point is simply outside.
    squared = dot(offset, offset)
    aside = math.sqrt(max(squared - height * height, 0.0)) - 0.7 * (math.sqrt(cell) + abs(height))
    if aside > 0.0:
        doubt = min(3.0 * aside / math.sqrt(squared), 1.0)
        height += doubt * (math.sqrt(squared) - height)
        normal = unit(along(scale(normal, 1.0 - doubt), unit(offset), doubt))
    if height < 0.0 and box_distance(surface, part, point) > 0.003:
        return math.sqrt(squared), unit(offset)
    return height, normal


@routine
def counterpart(
    ours: Record, theirs: Record, part: int, point: Vec, aim: tuple[Vec, float, float, float]
) -> tuple[int, Vec, Vec, Vec, Vec]:
    """The patch of a part nearest to a point: a grid point, and a place and normal on two bodies.

    It is a mean over the grid points a little further away than the nearest one, so it glides
    where a closest point would jump. Results are in each body's frame for the part.

    Args:
        aim: A side; how far distance along it is left out, from 0 to 1; what it costs to face
            away from it, as a squared distance; and how much further a point may be. The first
            three bring a buried point out on that side.
    """
    x, y, z = np.float32(point[0]), np.float32(point[1]), np.float32(point[2])
    a, b, c = np.float32(aim[0][0]), np.float32(aim[0][1]), np.float32(aim[0][2])
    free, price, one = np.float32(0.9 * aim[1]), np.float32(aim[2]), np.float32(1.0)
    start, count = np.uint64(GRID_START[part]), np.uint64(GRID_START[part + 1] - GRID_START[part])
    xyz, normal, weights, best = ours.xyz, ours.normal, ours.weights, np.int32(2**31 - 1)
    for k in range(count):
        i = start + k
        dx, dy, dz = xyz[0, i] - x, xyz[1, i] - y, xyz[2, i] - z
        ahead = max(dx * a + dy * b + dz * c, np.float32(0.0))
        away = one - (normal[0, i] * a + normal[1, i] * b + normal[2, i] * c)
        weights[k] = dx * dx + dy * dy + dz * dz - free * ahead * ahead + price * away * away
        key = weights[k] * _KEY_UNITS
        key = key if key < _KEY_LIMIT else _KEY_LIMIT
        best = min(best, np.int32(np.int32(key) * np.int32(MAX_GRID) + np.int32(k)))
    limit = np.float32((math.sqrt(max(weights[best % MAX_GRID], 0.0)) + aim[3]) ** 2)
    total, none = np.float32(0.0), np.float32(0.0)
    for k in range(count):
        weight = limit - weights[k]
        weights[k] = weight * weight if weight > none else none
        total += weights[k]
    return (
        int(GRID_START[part] + best % MAX_GRID),
        scale(_weighted_sum(ours.xyz, weights, start, count), 1.0 / np.float64(total)),
        unit(_weighted_sum(ours.normal, weights, start, count)),
        scale(_weighted_sum(theirs.xyz, weights, start, count), 1.0 / np.float64(total)),
        unit(_weighted_sum(theirs.normal, weights, start, count)),
    )


@routine
def _weighted_sum(rows: Record, weights: Record, start: np.uint64, count: np.uint64) -> Vec:
    x = y = z = np.float32(0.0)
    for k in range(count):
        x += weights[k] * rows[0, start + k]
        y += weights[k] * rows[1, start + k]
        z += weights[k] * rows[2, start + k]
    return (np.float64(x), np.float64(y), np.float64(z))
