"""A body as a few dozen spheres: coarse, but quick to compare with another over a whole clip."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy import layout
from jostle._body.proxy.fit import tposed_grids
from jostle._contact.fit_cache import BodyFit
from jostle._contact.rotation_copy import bone_span
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.clip import Clip, world_blocks
from jostle._core.series import blocks

_TORSO_RINGS = (4, 7, 10, 13, 15)
_LIMB_SPHERES = 3


@dataclass(frozen=True, eq=False)
class Spheres:
    """Every body has the same spheres in the same order. Lengths are metres over the floor."""

    centres: Floats
    """(frames, spheres, 3)."""
    radii: Floats
    parts: Ints
    slots: Floats
    """(frames, slots before the fingers, 3)."""
    height_m: float
    arm_m: float
    """From the shoulder to the middle of the palm."""

    @property
    def pelvis(self) -> Floats:
        """(frames, 3): between the hip joints."""
        return np.asarray(self.slots[:, [slots.THIGH, slots.THIGH + slots.LIMB]].mean(axis=1))

    @cached_property
    def box(self) -> tuple[Floats, Floats]:
        """(frames, 3) each: the low and high corners of a box around the body."""
        radii = self.radii[:, None]
        return (self.centres - radii).min(axis=1), (self.centres + radii).max(axis=1)

    def of_hand(self, side: int) -> Ints:
        return np.flatnonzero(self.parts == layout.HAND + layout.SIDE * side)


def spheres_of(fit: BodyFit, clip: Clip, rows: Ints) -> Spheres:
    """The body in some frames of a clip."""
    armature, skeleton = fit.armature, fit.body.skeleton
    carriers, spheres, parts = _at_rest(fit)
    joints = armature.joints[carriers]
    offsets: Floats = (spheres[:, :3] - armature.positions[carriers]) * armature.height_m
    offsets = quat.rotate(quat.inverse(armature.tpose.rotations[joints]), offsets)
    centres, places = [], []
    for world in world_blocks(skeleton, clip, rows):
        at = world.translations
        centres.append(at[:, joints] + quat.rotate(world.rotations[:, joints], offsets))
        places.append(at[:, armature.joints[: slots.FINGERS]])
    arm = bone_span(armature, slots.UPPER_ARM) + 0.5 * fit.proxy["hand_length"]
    return Spheres(
        np.concatenate(centres),
        spheres[:, 3] * armature.height_m,
        parts,
        np.concatenate(places),
        armature.height_m,
        float(arm * armature.height_m),
    )


def frame_blocks(frames: int) -> Iterator[slice]:
    """Few enough frames at a time for a table of all pairs of spheres to stay small."""
    return blocks(frames, 256)


def between(a: Spheres, b: Spheres, block: slice) -> tuple[Floats, Floats]:
    """For (frames, a's spheres, b's spheres): the way from b's to a's, and the gap in metres."""
    apart = a.centres[block, :, None] - b.centres[block, None]
    distances = np.sqrt(np.einsum("fabk,fabk->fab", apart, apart)) + 1e-9
    return apart / distances[..., None], distances - a.radii[:, None] - b.radii


def least_gap_m(a: Spheres, b: Spheres) -> float:
    """No two of their spheres ever come nearer than this."""
    apart = np.maximum(a.box[0] - b.box[1], b.box[0] - a.box[1])
    return float(np.linalg.norm(np.maximum(apart, 0.0), axis=1).min())


def _at_rest(fit: BodyFit) -> tuple[Ints, Floats, Ints]:
    """Each sphere's slot, its (spheres, 4) centre and radius in the T-pose, and its part."""
    proxy, at = fit.proxy, fit.armature.positions
    grids, rows = tposed_grids(proxy, fit.armature), []
    sectors = layout.GRIDS[layout.TORSO, 1]
    for ring in _TORSO_RINGS:
        span = slice(ring * sectors, (ring + 1) * sectors)
        low, high = grids[span].min(axis=0), grids[span].max(axis=0)
        width, _, depth = (high - low) / 2
        spine = np.flatnonzero(fit.armature.record["real"][: slots.NECK])
        slot = max(spine, key=lambda slot: (at[slot, 1] <= low[1], slot * (at[slot, 1] <= low[1])))
        for aside in (-1.0, 1.0):
            centre = (low + high) / 2 + (aside * max(width - depth, 0.0), 0.0, 0.0)
            rows.append((slot, *centre, depth, layout.TORSO))
    head = grids[slice(*layout.GRID_START[layout.HEAD : layout.HEAD + 2])]
    low, high = head.min(axis=0), head.max(axis=0)
    rows.append((slots.HEAD, *(low + high) / 2, float(np.mean(high - low)) / 2, layout.HEAD))
    for part in range(layout.THIGH, layout.NECK):
        first, last = layout.PROBE_START[part : part + 2]
        chosen = np.rint(np.linspace(first, last - 1, _LIMB_SPHERES)).astype(np.int64)
        if last - first == layout.HAND_PROBES:
            chosen = first + np.array(layout.HAND_OUTLINE)
        for i in chosen:
            slot = proxy["probe_slot"][i]
            rows.append(
                (slot, *(at[slot] + proxy["probe_offset"][i]), proxy["probe_radius"][i], part)
            )
    table = np.array(rows)
    return table[:, 0].astype(np.int64), table[:, 1:5], table[:, 5].astype(np.int64)
