"""The coarse mesh of quads that is modelled ring by ring, and the tools that model it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from jostle._body.mannequin.landmarks import mirror
from jostle._body.roles import FINGERS, SIDES, arm, finger, leg
from jostle._core.arrays import Floats, Ints

X, Y, Z = np.eye(3)

BONES = (
    "trunk",
    "head",
    *(role for side in SIDES for role in (*arm(side), *leg(side))),
    *(role for side in SIDES for name in FINGERS for role in finger(side, name)),
)
"""What the cage is weighted to. Binding shares `trunk` out along whatever spine there is."""

_ROOM = 2400


@dataclass(frozen=True, eq=False)
class Cage:
    """A mesh under construction. Rings are arrays of vertex indices, anticlockwise about the
    direction in which their tube grows."""

    side: str = "left"
    _points: Floats = field(default_factory=lambda: np.zeros((_ROOM, 3)))
    _weights: Floats = field(default_factory=lambda: np.zeros((_ROOM, len(BONES)), np.float32))
    _counts: list[int] = field(default_factory=list)
    _quads: list[Ints] = field(default_factory=list)

    def facing(self, side: str) -> "Cage":
        """The same mesh, seen so that code written for the left models this side."""
        return replace(self, side=side)

    def sided(self, rings: Ints) -> Ints:
        """Rings around the body's middle, running from the front towards this side."""
        return rings if self.side == "left" else np.roll(rings[..., ::-1], 1, axis=-1)

    def add(self, points: Floats) -> Ints:
        """New vertices at (..., 3) points, weighted to the trunk."""
        self._counts.append(points.size // 3)
        end = sum(self._counts)
        vertices = np.arange(end - self._counts[-1], end).reshape(points.shape[:-1])
        self.move(vertices, points)
        self._weights[vertices, 0] = 1.0
        return vertices

    def at(self, vertices: Ints) -> Floats:
        return np.asarray(self._points[vertices] * mirror(self.side))

    def move(self, vertices: Ints, points: Floats) -> None:
        self._points[vertices] = points * mirror(self.side)

    def weigh(self, vertices: Ints, bone: str, share: ArrayLike = 1.0) -> None:
        """Give a bone this share of each vertex; its other bones keep the rest."""
        shares = np.asarray(share, dtype=np.float32)
        weights = self._weights[vertices] * (1 - shares[..., None])
        weights[..., BONES.index(bone)] += shares
        self._weights[vertices] = weights

    def join(self, rings: Sequence[Ints] | Ints, holes: Sequence[tuple[slice, slice]] = ()) -> None:
        """Quads between each ring and the next, but for blocks of (rows, columns) of them."""
        grid = np.asarray(rings)
        turned = np.roll(grid, -1, axis=1)
        quads = np.stack([grid[:-1], turned[:-1], turned[1:], grid[1:]], axis=-1)
        kept = np.ones(quads.shape[:2], dtype=bool)
        for hole in holes:
            kept[hole] = False
        self._face(quads[kept])

    def close(self, ring: Ints, point: Floats) -> None:
        """End a tube at a point, which is weighted like its last ring."""
        pole = self.add(point)
        self._weights[pole] = self._weights[ring].mean(axis=0)
        corners = [ring[::2], ring[1::2], np.roll(ring, -2)[::2], np.full(len(ring) // 2, pole)]
        self._face(np.stack(corners, axis=-1))

    def finish(self) -> tuple[Floats, Floats, Ints]:
        """Points, (vertices, `BONES`) weights and quads, without the vertices inside holes."""
        used, quads = np.unique(np.concatenate(self._quads).ravel(), return_inverse=True)
        return self._points[used], self._weights[used], quads.reshape(-1, 4)

    def _face(self, quads: Ints) -> None:
        self._quads.append(quads if self.side == "left" else quads[:, ::-1])


def rim(rings: Ints, hole: tuple[slice, slice]) -> Ints:
    """The ring around a hole that `Cage.join` left, from its first row and column."""
    rows, columns = hole
    block = rings[rows.start : rows.stop + 1, columns.start : columns.stop + 1]
    return np.concatenate([block[0, :-1], block[:-1, -1], block[-1, :0:-1], block[:0:-1, 0]])


def opposite(hole: tuple[slice, slice], around: int) -> tuple[slice, slice]:
    """The same hole on the other side of rings around the body's middle."""
    return hole[0], slice(around - hole[1].stop, around - hole[1].start)


def hoops(
    centres: Floats, first: Floats, second: Floats, degrees: ArrayLike, square: ArrayLike = 2.0
) -> Floats:
    """(rings, points, 3) on superellipses with (rings, 3) centres and half-axes.

    Angles run from the first axis to the second. `square` is 2 for an ellipse, more for a box.
    """
    angles = np.atleast_2d(np.radians(degrees))
    power = np.reshape(square, (-1, 1))
    cos, sin = np.cos(angles), np.sin(angles)
    reach = (np.abs(cos) ** power + np.abs(sin) ** power) ** (-1 / power)
    across = (reach * cos)[..., None] * first[:, None] + (reach * sin)[..., None] * second[:, None]
    return np.asarray(centres[:, None] + across)


def profile_hoops(table: Floats, degrees: ArrayLike) -> Floats:
    """Hoops across the plane x = 0. A row holds y and z at angle 0, y and z at 180°, the
    half-width and the squareness."""
    start, end = np.zeros((2, len(table), 3))
    start[:, 1:], end[:, 1:] = table[:, 0:2], table[:, 2:4]
    return hoops((start + end) / 2, (start - end) / 2, table[:, 4:5] * X, degrees, table[:, 5])


def both_ways(degrees: Floats) -> Floats:
    """Angles from 0 to 180° on the last axis, continued round the other side."""
    return np.concatenate([degrees, 360.0 - degrees[..., -2:0:-1]], axis=-1)


def along(line: Floats, places: Floats) -> Floats:
    """Points on a line of joints, where place 1.5 is halfway along the second bone."""
    bone = np.clip(places.astype(np.int64), 0, len(line) - 2)
    return np.asarray(line[bone] + (places - bone)[:, None] * (line[bone + 1] - line[bone]))


def bump(points: Floats, centre: ArrayLike, radii: ArrayLike) -> Floats:
    """A bell over (..., 3) points and their mirror images: 1 at the centre, 0.37 at the radii."""
    folded = points.copy()
    folded[..., 0] = np.abs(folded[..., 0])
    return np.asarray(np.exp(-np.square((folded - np.asarray(centre)) / radii).sum(axis=-1)))
