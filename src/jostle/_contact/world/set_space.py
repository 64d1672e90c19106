"""Which space a set is in, judged by how it meets the take: its unit, its up axis and its place."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from jostle._contact.world.take_points import TakePoints
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.errors import JostleError, warn
from jostle._core.filed_props import FROM_Z_UP, Placing
from jostle._core.prop import Prop, transforms_at
from jostle._core.solid_queries import gaps_to, placements_of
from jostle._core.solids import solids_of
from jostle._core.topology import area_vectors, joined_triangles

_UNITS = {
    "": (1.0, ""),
    "cm": (0.01, "is in centimetres"),
    "mm": (0.001, "is in millimetres"),
    "in": (0.0254, "is in inches"),
    "ft": (0.3048, "is in feet"),
    "100": (100.0, "is a hundred times too small"),
}
_MOVING_MOMENTS = 12
# In body heights.
_NEAR = 3.0
_ON = 0.04
_FLAT = 0.02
_SMALLEST = 0.1
_SUNK = 0.1
_TALLEST = 20.0
_SKIN_DEEP = 0.01


class _Shape(NamedTuple):
    positions: Floats
    triangles: Ints


@dataclass(frozen=True, eq=False)
class _Reading:
    """One way to take a set's numbers, and how well the set then goes with the take."""

    shape: _Shape
    take: TakePoints
    placing: Placing

    @cached_property
    def positions(self) -> Floats:
        return self.placing.of(self.shape.positions)

    @cached_property
    def size_m(self) -> Floats:
        return np.asarray(np.ptp(self.positions, axis=0))

    @cached_property
    def borne(self) -> float:
        """The share of the take's rests that are on it."""
        if not len(self.take.rests):
            return 0.0
        return float(np.mean(np.abs(self._gaps(self.take.rests)) < _ON * self.take.height_m))

    @cached_property
    def is_in_the_way(self) -> bool:
        gaps = self._gaps(self.take.core.reshape(-1, 3)).reshape(len(self.take.core), -1)
        return bool(np.mean(np.abs(gaps).min(axis=1) < _SKIN_DEEP * self.take.height_m) > 0.3)

    @cached_property
    def stands_near(self) -> bool:
        """Whether something that is more than a floor is near the take."""
        heights = self.positions[self._near, 1].max(axis=1, initial=-np.inf) - self.take.floor_m
        return bool((heights > _FLAT * self.take.height_m).any())

    @cached_property
    def has_floor(self) -> bool:
        """Whether a face near the take lies level with its floor, and looks up."""
        heights = np.abs(self.positions[self._near, 1] - self.take.floor_m)
        level = self._near[(heights < _ON * self.take.height_m).all(axis=1)]
        return bool((quat.unit(area_vectors(self.positions, level))[:, 1] > 0.9).any())

    @property
    def bottom(self) -> float:
        """Its lowest point over the floor, in body heights."""
        return float(self.positions[:, 1].min() - self.take.floor_m) / self.take.height_m

    @property
    def is_furniture(self) -> bool:
        """Whether it is on the floor by the take, and neither a toy nor a mountain."""
        sizes = self.size_m / self.take.height_m
        is_sized = sizes.max() > _SMALLEST and sizes[1] < _TALLEST
        return is_sized and (abs(self.bottom) < _FLAT or self.has_floor) and self.stands_near

    @cached_property
    def _near(self) -> Ints:
        return self._within(self.take.core.reshape(-1, 3), _NEAR * self.take.height_m)

    def _within(self, points: Floats, reach_m: float) -> Ints:
        """The triangles that are not all to one side of the box round these points."""
        low, high = points.min(axis=0) - reach_m, points.max(axis=0) + reach_m
        beyond: Bools = np.hstack([self.positions < low, self.positions > high])
        a, b, c = np.packbits(beyond, axis=1)[:, 0][self.shape.triangles.T]
        return np.asarray(self.shape.triangles[(a & b & c) == 0])

    def _gaps(self, points: Floats) -> Floats:
        reach_m = 2 * _ON * self.take.height_m
        triangles = self._within(points, reach_m)
        if not area_vectors(self.positions, triangles).any():
            return np.full(len(points), reach_m)
        used, own = np.unique(triangles, return_inverse=True)
        solids = solids_of([(self.positions[used], own.reshape(-1, 3))])
        return np.asarray(gaps_to(solids, placements_of(1), points[None], reach_m)[0][0])


class Verdict(NamedTuple):
    placing: Placing
    """From the set's numbers to the motion as it was loaded."""
    far: str = ""
    """If it is nowhere near the take, the message that says so."""


def space_of(name: str, props: Iterable[Prop], take: TakePoints, from_file: Placing) -> Verdict:
    """`from_file` is what loading did to the motion. A set in other units or axes is an error."""
    shape = _shape(props, take)
    if not len(shape.triangles):
        return Verdict(Placing())
    first, *others = (_Reading(shape, take, each) for each in _fair_placings(from_file))
    fair = [first, *(each for each in others if each.size_m.max() > _SMALLEST * take.height_m)]
    given = max(fair, key=_merit) if len(fair) > 1 else first
    if given.borne >= 0.5:
        return Verdict(given.placing)
    mistaken = list(_mistaken(shape, take, _upright(from_file)))
    spelling, other = max(mistaken, key=lambda each: each[1].borne)
    if other.borne >= max(0.6, given.borne + 0.4) and not other.is_in_the_way:
        why = f"{other.borne:.0%} of the rests of the feet and seat on it, not {given.borne:.0%}"
        raise JostleError(_misread(name, spelling, given, other, f"has {why}"))
    is_near = given.stands_near or given.has_floor
    is_sunk = given.bottom < -_SUNK and not given.has_floor and not given.borne
    is_vast = given.size_m[1] > _TALLEST * take.height_m and not given.stands_near
    for spelling, other in mistaken:
        is_doubted = not is_near or is_vast or (is_sunk and spelling.endswith("z-up"))
        if is_doubted and other.is_furniture and not other.is_in_the_way:
            message = _misread(name, spelling, given, other, "stands on the floor by the take")
            if not given.has_floor:
                raise JostleError(message)
            warn(f"{message}. It is taken as a large level")
            break
    return Verdict(given.placing, "" if is_near else _far(name, given))


def _merit(reading: _Reading) -> tuple[float, ...]:
    return round(4 * reading.borne), reading.is_furniture, reading.stands_near, reading.has_floor


def _upright(from_file: Placing) -> Placing:
    """For a set in metres with Y up, as a program that imported the motion would export it."""
    for undone in (quat.IDENTITY, quat.inverse(FROM_Z_UP)):
        turn = quat.multiply(from_file.turn, undone)
        if quat.rotate(turn, np.array([0.0, 1.0, 0.0]))[1] > 0.99:
            return Placing(1.0, turn, from_file.shift)
    return Placing()


def _fair_placings(from_file: Placing) -> list[Placing]:
    """What "in the motion's space" may mean, the likeliest first. They are nearly always one."""
    both = [_upright(from_file), from_file]
    found: list[Placing] = []
    for each in (*(both[::-1] if from_file.scale == 1.0 else both), Placing()):
        if not any(each.then(other.undone()).is_none for other in found):
            found.append(each)
    return found


def _mistaken(shape: _Shape, take: TakePoints, then: Placing) -> Iterator[tuple[str, _Reading]]:
    for unit, (scale, _) in _UNITS.items():
        for up, turn in (("", quat.IDENTITY), ("z-up", FROM_Z_UP)):
            if spelling := ",".join(filter(None, (unit, up))):
                yield spelling, _Reading(shape, take, Placing(scale, turn).then(then))


def _misread(name: str, spelling: str, given: _Reading, other: _Reading, why: str) -> str:
    unit = spelling.removesuffix("z-up").rstrip(",")
    cause = " and ".join(filter(None, (_UNITS[unit][1], "has Z up" * spelling.endswith("z-up"))))
    return (
        f"{name}: it seems that the set {cause}: it is {_size(given)} beside a performer of "
        f"{given.take.height_m:.2f} m, but converted it is {_size(other)} and {why}; "
        f"export it in metres with Y up, or add #{spelling} to its file's name, as in "
        f"{name}#{spelling}"
    )


def _far(name: str, given: _Reading) -> str:
    path, corners = given.take.core[:, 0], given.positions[given.shape.triangles]
    low, high = corners.min(axis=1), corners.max(axis=1)
    apart = np.maximum(np.maximum(low - path.max(axis=0), path.min(axis=0) - high), 0.0)
    gap_m = np.linalg.norm(apart, axis=1).min()
    there, here = (
        ", ".join(f"{x:.1f}" for x in (each.min(axis=0) + each.max(axis=0)) / 2)
        for each in (given.positions, path)
    )
    return (
        f"{name}: the set is nowhere near the take: it is {_size(given)} around ({there}), "
        f"{gap_m:.1f} m from a performer who moves around ({here}); move it to where the take is "
        f"played, or check its units and up axis, which a name such as {name}#cm,z-up states"
    )


def _size(reading: _Reading) -> str:
    wide, high, deep = (f"{side:.3g}" if side < 100 else f"{side:.0f}" for side in reading.size_m)
    return f"{wide} by {deep} m and {high} m high"


def _shape(props: Iterable[Prop], take: TakePoints) -> _Shape:
    """What moves is there several times, where it is at some moments of the take."""
    positions, triangles, count = [np.zeros((0, 3))], [np.zeros((0, 3), np.int64)], 0
    moments_s = take.times_s[:: max(1, len(take.times_s) // _MOVING_MOMENTS)]
    for prop in (prop for prop in props if prop.meshes):
        own, faces = np.vstack([m.positions for m in prop.meshes]), joined_triangles(prop.meshes)
        tracks = prop.translations, prop.rotations, prop.scales
        tracks = tracks if prop.frames == 1 else transforms_at(prop, moments_s)
        for move, turn, scale in zip(*tracks, strict=True):
            positions.append((own * scale) @ quat.to_matrix(turn).T + move)
            triangles.append((faces if scale.prod() > 0 else faces[:, ::-1]) + count)
            count += len(own)
    return _Shape(np.vstack(positions), np.vstack(triangles))
