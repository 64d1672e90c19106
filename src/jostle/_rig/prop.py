"""Props: rigid things that share a scene with its cast."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from jostle._errors import JostleError
from jostle._rig import quat
from jostle._rig.arrays import Floats, Ints
from jostle._rig.mesh import Material, Mesh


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
    """(frames, 3). Zero hides it."""
    fps: float = 30.0
    scenery: bool = False
    """True for what a camera need not keep in view, such as a pitch."""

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
    """The prop with other tracks, each one row or a row a frame. Those left out are kept.

    `scales` may also be one number, or (frames, 1) for a uniform scale at each frame.
    """
    if scales is not None:
        given = np.atleast_2d(np.asarray(scales, dtype=float))
        scales = np.repeat(given, 3, axis=-1) if given.shape[-1] == 1 else given
    if fps is not None and not 0 < fps < np.inf:
        raise JostleError(f"a prop cannot move at {fps} frames a second; give a rate above 0")
    return replace(
        prop,
        translations=_track("translations", translations, prop.translations),
        rotations=quat.unit(_track("rotations", rotations, prop.rotations)),
        scales=_track("scales", scales, prop.scales),
        fps=fps or prop.fps,
    )


def _track(name: str, given: ArrayLike | None, kept: Floats) -> Floats:
    if given is None:
        return kept
    rows, width = np.atleast_2d(np.asarray(given, dtype=float)), kept.shape[1]
    if rows.shape[1:] != (width,) or not len(rows) or not np.isfinite(rows).all():
        raise JostleError(
            f"a prop's {name} have the shape {rows.shape} or are not finite; "
            f"give {width} numbers, or (frames, {width})"
        )
    return rows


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


def box_corners(prop: Prop) -> Floats:
    """(8, 3): the corners of the box around it, in its own frame."""
    points = np.vstack([mesh.positions for mesh in prop.meshes] or [np.zeros((1, 3))])
    ends = np.stack([points.min(axis=0), points.max(axis=0)], axis=1)
    return np.stack(np.meshgrid(*ends, indexing="ij"), axis=-1).reshape(8, 3)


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
