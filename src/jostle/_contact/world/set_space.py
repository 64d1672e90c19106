"""Which space a set is in, judged by how it meets the take: its unit, its up axis and its place."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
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
_TREAD = 0.7  # the least upward part of its normal
# In body heights.
_NEAR = 3.0
_ON = 0.04
_FLAT = 0.02
_SMALLEST = 0.1
_SUNK = 0.1
_TALLEST = 20.0
_TALLEST_ROOM = 4.0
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
    def bears(self) -> Bools:
        """(rests,): whether each of the take's is on a face that looks up."""
        if not len(self.take.rests):
            return np.zeros(0, dtype=bool)
        return np.asarray(self._distances(self.take.rests, _TREAD) < _ON * self.take.height_m)

    @property
    def borne(self) -> float:
        return float(self.bears.sum() / max(len(self.bears), 1))

    @cached_property
    def is_in_the_way(self) -> bool:
        gaps = self._distances(self.take.core.reshape(-1, 3)).reshape(len(self.take.core), -1)
        return bool(np.mean(gaps.min(axis=1) < _SKIN_DEEP * self.take.height_m) > 0.3)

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
    def is_near(self) -> bool:
        return self.stands_near or self.has_floor

    @property
    def bottom(self) -> float:
        """Its lowest point over the floor, in body heights."""
        return float(self.positions[:, 1].min() - self.take.floor_m) / self.take.height_m

    @property
    def is_furniture(self) -> bool:
        """Whether it is on the floor by the take, and neither a toy nor a mountain."""
        sizes = self.size_m / self.take.height_m
        is_sized = sizes.max() > _SMALLEST and sizes[1] < _TALLEST_ROOM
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

    def _distances(self, points: Floats, least_up: float = -2.0) -> Floats:
        reach_m = 2 * _ON * self.take.height_m
        triangles = self._within(points, reach_m)
        normals = quat.unit(area_vectors(self.positions, triangles))
        triangles = triangles[(normals[:, 1] > least_up) & normals.any(axis=1)]
        if not len(triangles):
            return np.full(len(points), reach_m)
        used, own = np.unique(triangles, return_inverse=True)
        solids = solids_of([(self.positions[used], own.reshape(-1, 3))])
        return np.abs(gaps_to(solids, placements_of(1), points[None], reach_m)[0]).ravel()


def placings_of(
    files: Sequence[tuple[str, Iterable[Prop]]], take: TakePoints, from_file: Placing
) -> list[Placing]:
    """For each named part of a set, from its numbers to the motion as it was loaded.

    `from_file` is what loading did to the motion. A part in other units or axes is an error, and
    so is a set of which no part is near the take.
    """
    readings = [_fairest(_shape(props, take), take, from_file) for _, props in files]
    judged = [(name, r) for (name, _), r in zip(files, readings, strict=True) if len(r.shape[1])]
    for name, given in judged:
        if given.borne < 0.5:
            is_borne = np.any([each.bears for _, each in judged], axis=0)
            left = take._replace(rests=take.rests[given.bears | ~is_borne])
            _check_units(name, replace(given, take=left), upright(from_file))
    far = [_far(name, each) for name, each in judged if not each.is_near]
    if far and len(far) == len(judged):
        raise JostleError(far[0])
    for message in far:
        warn(message)
    return [each.placing for each in readings]


def _fairest(shape: _Shape, take: TakePoints, from_file: Placing) -> _Reading:
    first, *others = (_Reading(shape, take, each) for each in _fair_placings(from_file))
    if not (others and len(shape.triangles)):
        return first
    sized = (each for each in others if each.size_m.max() > _SMALLEST * take.height_m)
    return max([first, *sized], key=_merit)


def _check_units(name: str, given: _Reading, level: Placing) -> None:
    """Where the set would also make sense as it is, a better reading is only a warning."""
    is_sunk = given.bottom < -_SUNK and not given.has_floor and not given.borne
    is_vast = given.size_m[1] > _TALLEST * given.take.height_m and not given.stands_near
    likeliest: tuple[float, str] = (0.0, "")
    for spelling, other in _mistaken(given.shape, given.take, level):
        is_doubted = not given.is_near or is_vast or (is_sunk and spelling.endswith("z-up"))
        if other.borne >= max(0.6, given.borne + 0.4):
            why = f"bears {other.borne:.0%} of the raised feet and seat, not {given.borne:.0%}"
        elif is_doubted and other.is_furniture:
            why = "stands on the floor by the take"
        else:
            continue
        if 1 + other.borne > likeliest[0] and not other.is_in_the_way:
            likeliest = 1 + other.borne, _misread(name, spelling, given, other, why)
    merit, message = likeliest
    if message and (given.is_furniture or (given.has_floor and merit < 1.6)):
        warn(f"{message}. It is used as it is")
    elif message:
        raise JostleError(message)


def _merit(reading: _Reading) -> tuple[float, ...]:
    return round(4 * reading.borne), reading.is_furniture, reading.stands_near, reading.has_floor


def upright(from_file: Placing) -> Placing:
    """For a set in metres with Y up, as a program that imported the motion would export it."""
    for undone in (quat.IDENTITY, quat.inverse(FROM_Z_UP)):
        turn = quat.multiply(from_file.turn, undone)
        if quat.rotate(turn, np.array([0.0, 1.0, 0.0]))[1] > 0.99:
            return Placing(1.0, turn, from_file.shift)
    return Placing()


def _fair_placings(from_file: Placing) -> list[Placing]:
    """What "in the motion's space" may mean, the likeliest first. They are nearly always one."""
    both = [upright(from_file), from_file]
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
    triangles: list[Ints] = [np.zeros((0, 3), np.int64)]
    positions, count = [np.zeros((0, 3))], 0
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
