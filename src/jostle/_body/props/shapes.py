"""The few shapes that every built-in prop is made of. Colours are sRGB, written `#rrggbb`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.colour import linear
from jostle._core.mesh import Material, Mesh
from jostle._core.prop import Prop, prop_mesh
from jostle._core.topology import area_vectors

UP = np.array([0.0, 1.0, 0.0])
_CREASE = np.cos(np.radians(50.0))  # a profile that bends by more has a sharp edge there


@dataclass(frozen=True, eq=False)
class Shape:
    """Triangles of one colour, anticlockwise from outside."""

    positions: Floats
    normals: Floats
    triangles: Ints
    colour: str


def prop_of(name: str, shapes: Iterable[Shape], *, roughness: float = 0.6) -> Prop:
    """A mesh for each colour, since not every engine's default material shows vertex colours."""
    by_colour: dict[str, list[Shape]] = {}
    for shape in shapes:
        by_colour.setdefault(shape.colour, []).append(shape)
    return Prop(tuple(_mesh(name, alike, roughness) for alike in by_colour.values()))


def _mesh(name: str, shapes: Sequence[Shape], roughness: float) -> Mesh:
    firsts = np.cumsum([0, *(len(shape.positions) for shape in shapes)])
    red, green, blue = linear(shapes[0].colour).tolist()
    return prop_mesh(
        name,
        np.vstack([shape.positions for shape in shapes]),
        np.vstack([shape.triangles + first for shape, first in zip(shapes, firsts, strict=False)]),
        Material(f"{name} {shapes[0].colour}", (red, green, blue, 1.0), roughness=roughness),
        normals=np.vstack([shape.normals for shape in shapes]),
    )


def moved(
    shape: Shape, at: ArrayLike = 0.0, turn: Floats = quat.IDENTITY, scale: ArrayLike = 1.0
) -> Shape:
    """Scaled, turned and then carried. A negative scale mirrors it."""
    sizes = np.broadcast_to(np.asarray(scale, dtype=float), 3)
    return replace(
        shape,
        positions=quat.rotate(turn, shape.positions * sizes) + np.asarray(at),
        normals=quat.rotate(turn, quat.unit(shape.normals / sizes)),
        triangles=shape.triangles if sizes.prod() > 0 else shape.triangles[:, ::-1],
    )


def lathe(profile: ArrayLike, colour: str, sides: int = 24) -> Shape:
    """(points, 2) radii and heights, from the bottom up the outside, spun about Y."""
    points = np.asarray(profile, dtype=float)
    outward = quat.unit(np.diff(points, axis=0)[:, ::-1] * (1.0, -1.0))
    rings, joined = [(points[0], outward[0])], []
    for point, before, after in zip(points[1:], outward, [*outward[1:], outward[-1]], strict=True):
        joined.append(len(rings) - 1)
        is_smooth = before @ after > _CREASE
        rings += [(point, before + after)] if is_smooth else [(point, before), (point, after)]
    places, facings = map(np.array, zip(*rings, strict=True))
    facings[(places[:, 0] == 0) & (np.abs(quat.unit(facings)[:, 1]) > 0.9), 0] = 0.0  # a pole
    angles = 2 * np.pi * np.arange(sides) / sides
    spokes = np.column_stack([np.sin(angles), np.zeros(sides), np.cos(angles)])

    def spun(pairs: Floats) -> Floats:
        return np.reshape(pairs[:, :1, None] * spokes + pairs[:, 1:, None] * UP, (-1, 3))

    starts = np.array(joined)[:, None] * sides
    one, other = starts + np.arange(sides), starts + (np.arange(sides) + 1) % sides
    radii = places[:, 0]
    lower = np.stack([one, other, other + sides], axis=-1)[radii[joined] > 0]
    upper = np.stack([one, other + sides, one + sides], axis=-1)[radii[np.add(joined, 1)] > 0]
    triangles = np.vstack([lower, upper]).reshape(-1, 3)
    return Shape(spun(places), quat.unit(spun(facings)), triangles, colour)


def arc(radius: float, start_deg: float, end_deg: float, steps: int) -> Floats:
    """(steps + 1, 2) of a lathe's profile: -90 is the bottom of a circle, and 90 its top."""
    angles = np.radians(np.linspace(start_deg, end_deg, steps + 1))
    return np.column_stack([radius * np.cos(angles).round(12), radius * np.sin(angles)])


def sphere(at: ArrayLike, radii: ArrayLike, colour: str, sides: int = 16) -> Shape:
    """With three radii it is an ellipsoid."""
    return moved(lathe(arc(1.0, -90, 90, sides // 2), colour, sides), at, scale=radii)


def rod(start: ArrayLike, end: ArrayLike, radius: float, colour: str, sides: int = 12) -> Shape:
    """With round ends. One of under five sides is a cord, whose ends are left open."""
    span = np.subtract(end, start, dtype=float)
    top = np.array([0.0, np.linalg.norm(span)])
    profile = np.array([(radius, 0.0), (radius, top[1])])
    if sides > 4:
        profile = np.vstack([arc(radius, -90, 0, sides // 4), arc(radius, 0, 90, sides // 4) + top])
    return moved(lathe(profile, colour, sides), start, quat.between(UP, span))


def block(at: ArrayLike, size: ArrayLike, colour: str, bevel: float = 0.004) -> Shape:
    """A box with softened edges. `at` is its centre."""
    half = 0.5 * np.asarray(size, dtype=float)
    bevel = min(bevel, 0.9 * float(half.min()))
    grid = np.stack(np.meshgrid([-2, -1, 1, 2], [-2, -1, 1, 2], [2], indexing="ij"), -1)[:, :, 0]
    faces = [np.roll(grid * (sign, 1, sign), axis, -1) for axis in range(3) for sign in (1, -1)]
    codes = np.reshape(faces, (-1, 3))
    normals = quat.unit(np.sign(codes) * (np.abs(codes) == 2))
    positions = np.sign(codes) * (half - bevel) + bevel * normals + np.asarray(at)
    triangles = np.vstack([grid_triangles(4, 4) + 16 * face for face in range(6)])
    return Shape(positions, normals, triangles, colour)


def sheet(grid: Floats, colour: str) -> Shape:
    """(rows, columns, 3) points of a level surface, which faces up whichever way they run."""
    positions, triangles = grid.reshape(-1, 3), grid_triangles(*grid.shape[:2])
    if area_vectors(positions, triangles)[:, 1].sum() < 0:
        triangles = triangles[:, ::-1]
    return Shape(positions, np.tile(UP, (len(positions), 1)), triangles, colour)


def grid_triangles(rows: int, columns: int) -> Ints:
    """Over points in reading order. They face along the cross of down with across."""
    corner = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    return np.asarray(corner + np.array([0, columns, columns + 1, 0, columns + 1, 1])).reshape(
        -1, 3
    )
