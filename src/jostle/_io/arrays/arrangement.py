"""Which axes of an array are frames, points and coordinates, and which layout the points are in.

Every arrangement that its shape allows is tried, and the one that is most like a person is taken.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from jostle._body.positions.landmarks import norms, some_frames, typical
from jostle._body.positions.layouts import KNOWN, Layout, tracks_of
from jostle._body.positions.proportions import misfit
from jostle._core.arrays import Floats
from jostle._core.errors import FormatError, arg
from jostle._io.arrays.features import FEATURES, positions_in

_COLUMNS = (3, 4, 5)  # x, y and z, then a confidence, then MediaPipe's presence
_FLAT = 0.02  # of its greatest extent


@dataclass(frozen=True, eq=False)
class Arranged:
    takes: Floats
    """(takes, frames, points, columns), or (takes, frames, features)."""
    layout: Layout | None = None

    @property
    def has_features(self) -> bool:
        return self.takes.ndim == 3

    @property
    def count(self) -> int:
        return FEATURES[self.takes.shape[2]].joints if self.has_features else self.takes.shape[2]

    def points(self, take: int, frames: slice = slice(None)) -> Floats:
        """(frames, points, columns). A take among several has any padding cut from its end."""
        rows = self.takes[take]
        if len(self.takes) > 1 and frames == slice(None):
            is_used = np.nan_to_num(rows).reshape(len(rows), -1).any(axis=1)
            rows = rows[: len(rows) - int(np.argmax(is_used[::-1]))]
        return positions_in(rows[frames]) if self.has_features else rows[frames]


Layouts = Callable[[Floats], Sequence[Layout]]
"""Gives those that some (frames, points, columns) may be in."""


def arranged(
    place: str, values: Floats, counts: Sequence[int], layouts: Layouts, most_misfit: float
) -> Arranged:
    """The likeliest reading with one of these numbers of points, or an error that says why not."""
    scored = []
    for each in _arrangements(values, counts):
        some = each.points(0, some_frames(each.takes.shape[1], 200))
        for layout in layouts(some):
            if not each.has_features or _is_usual(each, layout) or len(layouts(some)) == 1:
                scored.append((misfit(tracks_of(some, layout)), replace(each, layout=layout), some))
    if not scored:
        raise FormatError(f"{place}: its shape is {values.shape}; {_wanted(values.shape, counts)}")
    score, best, some = min(scored, key=lambda each: each[0])
    most_misfit *= 1.0 + 0.5 / len(some)  # one frame has all its noise in its proportions
    if not score <= most_misfit and _has_other_points(values, scored[0][1]):
        raise FormatError(f"{place}: its shape is {values.shape}; {_wanted(values.shape, counts)}")
    if not score <= most_misfit:  # so the plainest reading is the one to speak of
        _, best, some = scored[0]
    _check_solid(place, some)
    if best.layout and best.layout.name == "mediapipe" and _is_in_a_picture(some):
        raise FormatError(
            f"{place}: its points are shares of a picture's width and height, which squashes the "
            "body; give MediaPipe's world landmarks, or multiply x and z by the picture's width "
            "and y by its height"
        )
    if not score <= most_misfit:
        remedy = (
            "if they are normalised, multiply by the data set's Std and add its Mean"
            if best.has_features
            else f"give positions, not rotations, and name their order with {arg('layout')}"
        )
        tried = (each.layout for _, each, _ in scored if each.count == best.count)
        names = " or ".join(dict.fromkeys(layout.name for layout in tried if layout))
        raise FormatError(
            f"{place}: as {best.count} points in the order of {names} it has no person's "
            f"proportions; {remedy}"
        )
    return best


def _has_other_points(values: Floats, plainest: Arranged) -> bool:
    """Whether it ends in points and coordinates, and was only read by cutting it up otherwise."""
    return values.ndim > 2 and values.shape[-1] == 3 and plainest.count not in values.shape


def _is_in_a_picture(some: Floats) -> bool:
    """As MediaPipe's normalised landmarks: from the top left corner, with depth from the hips."""
    shoulders, hips = (some[:, k : k + 2, :3].mean(axis=1) for k in (11, 23))
    (x, y), depth = (typical(hips[:, k]) for k in (0, 1)), typical(np.abs(hips[:, 2]))
    return 0.1 < x < 0.9 and 0.0 < typical(shoulders[:, 1]) < min(y, 1.0) and depth < 0.01


def _is_usual(each: Arranged, layout: Layout) -> bool:
    return layout.name == FEATURES[each.takes.shape[2]].layout


def _arrangements(values: Floats, counts: Sequence[int]) -> Iterator[Arranged]:
    values = values.squeeze()
    if not values.size or values.ndim > 4:
        return
    axes = range(values.ndim - 1, -1, -1)
    for columns, points in permutations(axes, 2):
        if values.shape[columns] in _COLUMNS and values.shape[points] in counts:
            yield Arranged(_in_order(np.moveaxis(values, (points, columns), (-2, -1)), 2))
    for axis in axes if values.ndim < 4 else ():
        width, rows = values.shape[axis], _in_order(np.moveaxis(values, axis, -1), 1)
        if width in FEATURES and FEATURES[width].joints in counts:
            yield Arranged(rows)
        for count in counts:
            if width % count == 0 and width // count in _COLUMNS:
                yield Arranged(rows.reshape(*rows.shape[:2], count, -1))
            if width == 3 * count + 33 and count in (75, 543):
                # MediaPipe's usual row: only the body's 33 points have a visibility.
                body = rows[..., :132].reshape(*rows.shape[:2], 33, 4)
                rest = rows[..., 132:].reshape(*rows.shape[:2], -1, 3)
                rest = np.concatenate([rest, np.ones_like(rest[..., :1])], axis=-1)
                yield Arranged(np.concatenate([body, rest], axis=2))


def _in_order(values: Floats, own: int) -> Floats:
    """With takes and frames before its last `own` axes. Frames are the less unlike each other."""
    if values.ndim < own + 2:
        return values[(None,) * (own + 2 - values.ndim)]
    corner = values[:16, :16].astype(float)
    with np.errstate(invalid="ignore", over="ignore"):
        steps = [np.abs(np.diff(corner, axis=axis)).ravel() for axis in (0, 1)]
    first, second = (typical(each[each > 0], 0.0) for each in steps)
    is_swapped = first < second if first and second else len(values) > values.shape[1]
    return values.swapaxes(0, 1) if is_swapped else values


def _check_solid(place: str, some: Floats) -> None:
    at = some[..., :3].astype(float)
    at = np.where((np.abs(at) < 1e9).all(axis=-1, keepdims=True), at, np.nan)
    if not (norms(at) > 0).any():
        raise FormatError(f"{place}: every point is NaN or zero; give a take with a person in it")
    extents = np.nan_to_num(np.fmax.reduce(at, axis=1) - np.fmin.reduce(at, axis=1)).max(axis=0)
    if len(some) > 1 and extents.min() < _FLAT * extents.max():
        raise FormatError(
            f"{place}: its points lie in a plane, as a picture's do; give 3D positions, such as "
            "MediaPipe's world landmarks"
        )


def _wanted(shape: tuple[int, ...], counts: Sequence[int]) -> str:
    if 0 in shape:
        return "give at least one frame"
    if shape[-1:] == (2,):
        return "2D points do not show a pose; give 3D ones as (frames, points, 3)"
    if set(counts) != {layout.count for layout in KNOWN}:
        return f"its layout needs (frames, {' or '.join(map(str, counts))}, 3)"
    return (
        f"give (frames, points, 3) with {', '.join(map(str, counts))} points in a known order, or "
        f"name other points in a file for {arg('layout')}"
    )
