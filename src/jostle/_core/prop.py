"""Props: rigid things that share a scene with its cast."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from jostle._core import quat
from jostle._core.arguments import checked
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.errors import JostleError
from jostle._core.mesh import Material, Mesh

_GROUND_M = 0.02
_PERSON_M = 1.75


@checked
@dataclass(frozen=True, eq=False)
class Prop:
    """Meshes that move as one: scaled, then turned, then carried to a place in the world.

    Each track has a row for every frame from time 0, or one row if it never changes. A track
    that ends early holds its last row.
    """

    meshes: tuple[Mesh, ...]
    """Their positions are metres in the prop's own frame."""
    translations: Floats = field(default_factory=lambda: np.zeros((1, 3)))
    """(frames, 3), metres."""
    rotations: Floats = field(default_factory=lambda: quat.identity(1))
    """(frames, 4), xyzw."""
    scales: Floats = field(default_factory=lambda: np.ones((1, 3)))
    """(frames, 3). Zero hides it. One number, or (frames, 1), is spread over the axes."""
    fps: float = 30.0
    scenery: bool = False
    """True for what a camera need not keep in view, such as a pitch."""
    _inputs: tuple[tuple[Path, str], ...] = field(default=(), repr=False)
    """The files that it was made from, which saving it must not replace."""

    def __post_init__(self) -> None:
        if not 0 < self.fps < np.inf:
            raise JostleError(f"a prop cannot move at {self.fps} fps; give a rate above 0")
        for name, width in (("translations", 3), ("rotations", 4), ("scales", 3)):
            object.__setattr__(self, name, _track(name, getattr(self, name), width))

    @property
    def frames(self) -> int:
        return max(len(self.translations), len(self.rotations), len(self.scales))

    @property
    def duration_s(self) -> float:
        return (self.frames - 1) / self.fps


def placed(
    prop: Prop,
    translations: ArrayLike | None = None,
    rotations: ArrayLike | None = None,
    scales: ArrayLike | None = None,
    *,
    fps: float | None = None,
) -> Prop:
    """The prop with other tracks. Those left out are kept."""
    given: dict[str, Any] = {"translations": translations, "rotations": rotations}
    given |= {"scales": scales, "fps": fps}
    return replace(prop, **{name: value for name, value in given.items() if value is not None})


def _track(name: str, given: ArrayLike, width: int) -> Floats:
    rows = np.atleast_2d(np.asarray(given, dtype=float))
    if name == "scales" and rows.shape[-1] == 1:
        rows = rows.repeat(3, axis=-1)
    if rows.shape[1:] != (width,) or not len(rows):
        raise JostleError(
            f"a prop's {name} have the shape {rows.shape}; give ({width},) or (frames, {width})"
        )
    if not np.isfinite(rows).all() or (name == "rotations" and not rows.any(axis=1).all()):
        raise JostleError(f"a prop's {name} hold NaN, infinity or a zero quaternion; mend that row")
    return quat.unit(rows) if name == "rotations" else rows


def transforms_at(prop: Prop, times_s: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """Its translations, rotations and scales at (times,), blended as an engine would."""
    place = np.asarray(times_s, dtype=float) * prop.fps
    whole = np.round(place)
    place = np.where(np.abs(place - whole) < 1e-4, whole, place)  # or a hidden prop is a speck

    def around(track: Floats) -> tuple[Floats, Floats, Floats]:
        held = np.clip(place, 0, len(track) - 1)
        before = held.astype(np.int64)
        return track[before], track[np.minimum(before + 1, len(track) - 1)], held - before

    def blended(track: Floats) -> Floats:
        before, after, share = around(track)
        return before + share[:, None] * (after - before)

    return blended(prop.translations), quat.slerp(*around(prop.rotations)), blended(prop.scales)


def until(prop: Prop, end_s: float) -> tuple[Prop, Floats]:
    """The prop with no row after this time, and its rows' times, of which the last may be early."""
    times_s = np.arange(prop.frames) / prop.fps
    if prop.duration_s <= end_s + 1e-6:
        return prop, times_s
    times_s = np.append(times_s[times_s < end_s - 1e-4], end_s)
    tracks = zip(
        (prop.translations, prop.rotations, prop.scales), transforms_at(prop, times_s), strict=True
    )
    return placed(prop, *(old if len(old) == 1 else new for old, new in tracks)), times_s


def _box_corners(prop: Prop) -> Floats:
    """(8, 3): the corners of the box around it, in its own frame."""
    points = np.vstack([mesh.positions for mesh in prop.meshes] or [np.zeros((1, 3))])
    ends = np.stack([points.min(axis=0), points.max(axis=0)], axis=1)
    return np.stack(np.meshgrid(*ends, indexing="ij"), axis=-1).reshape(8, 3)


def corners_at(prop: Prop, times_s: Floats) -> Floats:
    """(times, 8, 3): the box around it in the world, which is NaN while it is hidden."""
    moves, turns, scales = (track[:, None] for track in transforms_at(prop, times_s))
    corners = moves + quat.rotate(turns, scales * _box_corners(prop))
    return np.where(scales.any(axis=-1, keepdims=True), corners, np.nan)


def is_ground(prop: Prop) -> bool:
    """Whether it lies still and level with the floor, so that it takes shadows and casts none."""
    return prop.frames == 1 and bool(corners_at(prop, np.zeros(1))[..., 1].max() < _GROUND_M)


def size_of(props: Iterable[Prop]) -> float:
    """What stands in for a body's height where there is no cast: a person's, or what moves."""
    chosen = [prop for prop in props if prop.frames > 1]
    sides = (
        np.ptp(_box_corners(prop), axis=0) * np.abs(prop.scales).max(axis=0) for prop in chosen
    )
    return max([_PERSON_M, *(float(each.max()) for each in sides)])


def needed_rows(track: Floats) -> Bools:
    """(frames,): false inside a run of equal rows, which straight lines fill in."""
    changes = np.pad((track[1:] != track[:-1]).any(axis=1), 1, constant_values=True)
    return np.asarray(changes[1:] | changes[:-1])


def prop_mesh(
    name: str,
    positions: Floats,
    triangles: Ints,
    material: Material,
    *,
    normals: Floats | None = None,
    uvs: Floats | None = None,
    colours: Floats | None = None,
) -> Mesh:
    """A mesh in a prop's own frame, which is its one bone."""
    count = len(positions)
    return Mesh(
        name,
        np.asarray(positions, dtype=np.float32),
        np.asarray(triangles, dtype=np.int32),
        bones=np.zeros((count, 1), dtype=np.int32),
        weights=np.ones((count, 1), dtype=np.float32),
        bind_joints=np.zeros(1, dtype=np.int64),
        inverse_binds=np.eye(4)[None],
        normals=normals,
        uvs=uvs,
        colours=colours,
        material=material,
        rigid=True,
    )
