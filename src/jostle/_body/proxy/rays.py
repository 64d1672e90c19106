"""Where rays cross a skin."""

from typing import NamedTuple

import numpy as np

from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.compiled import realtime, routine
from jostle._core.vec import ZERO, Vec, add, cross, dot, put, scale, sub, vec

_CELL = 0.03  # triangles are sorted into cells this wide, and ruled out a block at a time
_BLOCK = 32


class Rays(NamedTuple):
    origins: Floats
    """(rays, 3)."""
    directions: Floats

    def at(self, distances: Floats, which: Ints | slice = slice(None)) -> Floats:
        return self.origins[which] + self.directions[which] * distances[:, None]


class Hits(NamedTuple):
    """Every crossing of some rays: ray by ray, and outward along each."""

    ray: Ints
    triangle: Ints
    distance: Floats
    shares: Floats
    """(hits, 3): of the triangle's corners."""

    def only(self, wanted: Bools) -> "Hits":
        ray, triangle, distance, shares = self
        return Hits(ray[wanted], triangle[wanted], distance[wanted], shares[wanted])

    def outermost(self) -> "Hits":
        return self.only(np.diff(self.ray, append=-1) != 0)

    def reach(self, rays: int) -> Floats:
        """(rays,): the distance to the outermost, or 0."""
        distances = np.zeros(rays)
        np.maximum.at(distances, self.ray, self.distance)
        return distances


class Target:
    """Triangles to cast rays at."""

    def __init__(self, points: Floats, triangles: Ints) -> None:
        cells = (points.take(triangles[:, 0], axis=0) / _CELL).astype(np.int16) & 31
        self._order = np.argsort(cells[:, 0] + 32 * cells[:, 2] + 1024 * cells[:, 1], kind="stable")
        self._mesh = points, triangles.take(self._order, axis=0).astype(np.int64, copy=False)
        self._balls = np.empty((len(triangles), 4)), np.empty((-(-len(triangles) // _BLOCK), 4))
        _enclose(*self._mesh, 1, self._balls[0])
        _enclose(*self._mesh, _BLOCK, self._balls[1])

    def cast(self, rays: Rays) -> Hits:
        origins, directions = (np.require(each, np.float64, ["C", "W"]) for each in rays)
        mesh, found = (*self._mesh, *self._balls), np.empty((8 * len(origins), 5))
        while (count := _cast(origins, directions, *mesh, found)) > len(found):
            found = np.empty((count, 5))
        found = found[np.lexsort((found[:count, 2], found[:count, 0]))]
        ray, triangle = found[:, :2].T.astype(np.int64)
        shares = np.column_stack([1.0 - found[:, 3] - found[:, 4], found[:, 3:]])
        return Hits(ray, self._order[triangle], found[:, 2], shares)


@realtime
def _enclose(points: Floats, triangles: Ints, size: int, balls: Floats) -> None:
    """The centre and squared radius of a sphere around each `size` triangles."""
    for ball in range(len(balls)):
        first, last, centre = ball * size, min((ball + 1) * size, len(triangles)), ZERO
        for t in range(first, last):
            for corner in range(3):
                centre = add(centre, vec(points, triangles[t, corner]))
        centre, squared = scale(centre, 1.0 / (3 * (last - first))), 0.0
        for t in range(first, last):
            for corner in range(3):
                spoke = sub(vec(points, triangles[t, corner]), centre)
                squared = max(squared, dot(spoke, spoke))
        put(balls, ball, centre)
        balls[ball, 3] = squared + 1e-9


@routine
def _meets(balls: Floats, ball: int, origin: Vec, direction: Vec) -> bool:
    centre = sub(vec(balls, ball), origin)
    return bool(dot(centre, centre) - max(dot(centre, direction), 0.0) ** 2 <= balls[ball, 3])


@realtime
def _cast(
    origins: Floats,
    directions: Floats,
    points: Floats,
    triangles: Ints,
    balls: Floats,
    blocks: Floats,
    found: Floats,
) -> int:
    """Count the hits, and list those that fit in `found`: ray, triangle, distance, two shares."""
    count = 0
    for ray in range(len(origins)):
        origin, direction = vec(origins, ray), vec(directions, ray)
        for block in range(len(blocks)):
            if not _meets(blocks, block, origin, direction):
                continue
            for t in range(block * _BLOCK, min((block + 1) * _BLOCK, len(triangles))):
                if not _meets(balls, t, origin, direction):
                    continue
                a = vec(points, triangles[t, 0])
                ab, ac = sub(vec(points, triangles[t, 1]), a), sub(vec(points, triangles[t, 2]), a)
                p, q = cross(direction, ac), cross(sub(origin, a), ab)
                determinant = dot(ab, p)
                if abs(determinant) > 1e-16:
                    u, v = dot(sub(origin, a), p) / determinant, dot(direction, q) / determinant
                    distance = dot(ac, q) / determinant
                    if min(u, v, 1.0 - u - v) > -1e-6 and distance > 0.0:
                        if count < len(found):
                            found[count, 0], found[count, 1], found[count, 2] = ray, t, distance
                            found[count, 3], found[count, 4] = u, v
                        count += 1
    return count
