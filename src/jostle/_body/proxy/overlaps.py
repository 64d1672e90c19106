"""Where limbs run into their neighbours as the body was made: that is no collision."""

import numpy as np

from jostle._body import armature as slots
from jostle._body.armature import Armature
from jostle._body.proxy import layout
from jostle._body.proxy.layout import GRIDS, PARTS
from jostle._body.proxy.surface import distance
from jostle._core import quat
from jostle._core.arrays import Bools, Floats
from jostle._core.character import Character
from jostle._core.compiled import realtime
from jostle._core.skeleton import forward_kinematics
from jostle._core.vec import Record, put, vec

_ROOTS = np.add.outer((slots.THIGH, slots.UPPER_ARM), (0, slots.LIMB)).ravel()
_POSED_RAD = 0.5  # legs that rest further than this from a T-pose were left in some pose


def note_overlaps(proxy: Record, armature: Armature, character: Character) -> None:
    """Fill in the proxy's `socket` and `overlap`."""
    record, weighted, carriers = armature.record, proxy["weighted"], proxy["slot"]
    limbs = np.arange(slots.MAX_SLOTS)[:, None] == _ROOTS
    for slot in record["order"][1 : record["count"]]:
        limbs[slot] |= limbs[record["parent"][slot]]
    proxy["socket"] = np.einsum("pk,pkl->pl", weighted[..., 3], limbs[carriers])

    at, turns = _legs_at_rest(armature, character, np.asarray(limbs[:, :2].any(axis=1)))
    points = quat.rotate(turns[carriers], weighted[..., :3]) + weighted[..., 3:] * at[carriers]
    normals = quat.rotate(turns[carriers], proxy["normal"][:, None]) * weighted[..., 3:]
    surface = np.zeros(1, layout.SURFACE)
    surface["xyz"], surface["normal"] = points.sum(axis=1).T, normals.sum(axis=1).T
    for part in np.flatnonzero(GRIDS[:, 0]):
        grid = surface["xyz"][0, :, slice(*layout.GRID_START[part : part + 2])]
        surface["low"][0, part], surface["high"][0, part] = grid.min(axis=1), grid.max(axis=1)

    limb = np.flatnonzero(np.repeat(GRIDS[:, 0] > 0, np.diff(layout.PROBE_START)))
    at, turns = at[proxy["probe_slot"][limb]], turns[proxy["probe_slot"][limb]]
    distances, ways = np.zeros((len(limb), PARTS)), np.zeros((len(limb), PARTS, 3))
    centres = np.ascontiguousarray(at + quat.rotate(turns, proxy["probe_offset"][limb]))
    _measure(surface, centres, distances, ways)
    ways[:] = quat.rotate(quat.inverse(turns)[:, None], ways)
    radii = np.linalg.norm(proxy["probe_axes"][limb, None] * ways, axis=-1)
    proxy["overlap"][limb] = ways * np.maximum(radii - distances, 0.0)[..., None]


def _legs_at_rest(armature: Armature, character: Character, is_leg: Bools) -> tuple[Floats, Floats]:
    """Each slot's place and turn: the T-pose, but for the legs, which that would close."""
    record, skeleton = armature.record, character.skeleton
    rest = forward_kinematics(skeleton, skeleton.rest)[armature.joints]
    turns = quat.multiply(rest.rotations, quat.inverse(armature.tpose.rotations[armature.joints]))
    turns = quat.multiply(quat.inverse(turns[slots.HIPS]), turns)
    turns[~is_leg[: len(turns)]] = quat.IDENTITY
    if quat.angle_between(turns[list(slots.LIMB_BONES[:4])], quat.IDENTITY).max() > _POSED_RAD:
        turns[:] = quat.IDENTITY
    at = armature.positions.copy()
    for slot in record["order"][1 : record["count"]]:
        above = record["parent"][slot]
        at[slot] = at[above] + quat.rotate(turns[above], record["offset"][slot])
    return at, turns


@realtime
def _measure(surface: Record, centres: Floats, distances: Floats, ways: Floats) -> None:
    """By the solver's own query, or it would find a body at rest to be in collision."""
    for probe in range(len(centres)):
        for part in range(PARTS):
            if GRIDS[part, 0] > 0:
                distances[probe, part], way = distance(surface[0], part, vec(centres, probe))
                put(ways[probe], part, way)
