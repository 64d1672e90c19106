"""A body as a few dozen spheres: coarse, but quick to compare with another over a whole clip."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from jostle._body import armature as slots
from jostle._body.mass import DE_LEVA
from jostle._body.proxy import layout
from jostle._body.proxy.fit import tposed_grids
from jostle._contact.fit_cache import BodyFit
from jostle._contact.rotation_copy import bone_span
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.clip import Clip, world_blocks
from jostle._core.series import blocks
from jostle._core.vec import Record

_TORSO_RINGS = (4, 7, 10, 13, 15)
_LIMB_SPHERES = 3
_SEGMENTS = (
    "trunk",
    "head",
    *("thigh", "shank", "foot") * 2,
    *("upper_arm", "forearm", "hand") * 2,
)
_MASSES = np.array([DE_LEVA["male"][segment][0] for segment in _SEGMENTS])  # by part


@dataclass(frozen=True, eq=False)
class Spheres:
    """Every body has the same spheres in the same order. Lengths are metres over the floor."""

    centres: Floats
    """(frames, spheres, 3)."""
    radii: Floats
    parts: Ints
    carriers: Ints
    """The slot that each goes along with. Fingers count as their hand."""
    slots: Floats
    """(frames, slots before the fingers, 3)."""
    turns: Floats
    """(frames, those slots, 4), from the T-pose."""
    leaders: Ints
    """For each of those slots: itself, or if the rig lacks it the one that it rides."""
    parents: Ints
    height_m: float
    arm_m: float
    """From the shoulder to the middle of the palm."""

    @property
    def pelvis(self) -> Floats:
        """(frames, 3): between the hip joints."""
        return np.asarray(self.slots[:, [slots.THIGH, slots.THIGH + slots.LIMB]].mean(axis=1))

    @property
    def chest(self) -> Floats:
        """(frames, 3): between the shoulders."""
        shoulders = self.slots[:, [slots.UPPER_ARM, slots.UPPER_ARM + slots.LIMB]]
        return np.asarray(shoulders.mean(axis=1))

    @property
    def head(self) -> Floats:
        """(frames, 3): its middle."""
        return np.asarray(self.centres[:, self.parts == layout.HEAD][:, 0])

    @property
    def weight(self) -> Floats:
        """(frames, 3): about where the centre of mass is."""
        bulk = self.radii**3
        shares = _MASSES[self.parts] * bulk / np.bincount(self.parts, bulk)[self.parts]
        return np.asarray(np.average(self.centres, axis=1, weights=shares))

    def hand(self, side: int) -> Floats:
        """(frames, 3): its middle."""
        return np.asarray(self.centres[:, self.of_hand(side)].mean(axis=1))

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
    centres, places, turns = [], [], []
    own = armature.joints[: slots.FINGERS]
    for world in world_blocks(skeleton, clip, rows):
        at = world.translations
        centres.append(at[:, joints] + quat.rotate(world.rotations[:, joints], offsets))
        places.append(at[:, own])
        turns.append(
            quat.multiply(world.rotations[:, own], quat.inverse(armature.tpose.rotations[own]))
        )
    leaders, parents = _leaders(armature.record), armature.record["parent"][: slots.FINGERS]
    arm = bone_span(armature, slots.UPPER_ARM) + 0.5 * fit.proxy["hand_length"]
    return Spheres(
        np.concatenate(centres),
        spheres[:, 3] * armature.height_m,
        parts,
        leaders[carriers],
        np.concatenate(places),
        np.concatenate(turns),
        leaders[: slots.FINGERS],
        leaders[parents],
        armature.height_m,
        float(arm * armature.height_m),
    )


def _leaders(armature: Record) -> Ints:
    """For every slot, the nearest real one before the fingers, from itself up."""
    leaders = np.arange(slots.MAX_SLOTS)
    for slot in armature["order"][1 : armature["count"]]:
        if slot >= slots.FINGERS or not armature["real"][slot]:
            leaders[slot] = leaders[armature["parent"][slot]]
    return leaders


def bent(body: Spheres, bends: Floats, move_m: Floats | float) -> Spheres:
    """As the solver's `bend` and `shift` pose it.

    `bends` is (frames, slots before the fingers, 3): a turn of each in the world, as a rotation
    vector. `move_m` is (frames, 3), of the hips.
    """
    turns, at = quat.from_rotvec(bends[:, body.leaders]), body.slots.copy()
    at[:, slots.HIPS] += move_m
    for slot, parent in enumerate(body.parents[1:], 1):
        bone = body.slots[:, slot] - body.slots[:, parent]
        at[:, slot] = at[:, parent] + quat.rotate(turns[:, parent], bone)
    offsets = quat.rotate(turns[:, body.carriers], body.centres - body.slots[:, body.carriers])
    centres = at[:, body.carriers] + offsets
    return replace(body, centres=centres, slots=at, turns=quat.multiply(turns, body.turns))


def frame_blocks(frames: int) -> Iterator[slice]:
    """Few enough frames at a time for a table of all pairs of spheres to stay small."""
    return blocks(frames, 256)


def between(a: Spheres, b: Spheres, block: slice) -> tuple[Floats, Floats]:
    """For (frames, a's spheres, b's spheres): the way from b's to a's, and the gap in metres."""
    apart = a.centres[block, :, None] - b.centres[block, None]
    distances = np.sqrt(np.einsum("fabk,fabk->fab", apart, apart)) + 1e-9
    return apart / distances[..., None], distances - a.radii[:, None] - b.radii


def hand_gaps(ours: Spheres, theirs: Spheres) -> Floats:
    """(our hand, frames, their spheres), in our heights."""
    gaps = np.empty((2, len(ours.centres), len(theirs.parts)))
    for side in range(2):
        own = ours.of_hand(side)
        hand = replace(ours, centres=ours.centres[:, own], radii=ours.radii[own])
        for block in frame_blocks(gaps.shape[1]):
            gaps[side, block] = between(hand, theirs, block)[1].min(axis=1) / ours.height_m
    return gaps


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
