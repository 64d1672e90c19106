"""A few hundred points of a body's proxy, which are the same places on every body."""

import numpy as np

from jostle._body import armature as slots
from jostle._body.parts import skin_of
from jostle._body.proxy import layout
from jostle._body.proxy.fit import tposed_grids
from jostle._body.proxy.layout import FOOT, HAND, HEAD, SHIN, SIDE, THIGH, TORSO
from jostle._contact.fit_cache import BodyFit
from jostle._contact.solver.route import RESTS, SEAT
from jostle._contact.solver.set_terms import rests_of
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.clip import Clip, world_blocks
from jostle._core.mesh import Mesh
from jostle._core.skinning import inverse_binds, skin, some_vertices
from jostle._core.topology import distinct_rows

FEET, HANDS, CALVES, JOINTS = range(RESTS, RESTS + 8, 2)
"""A mark's group is one of the route's `RESTS` or of these. The right follows the left."""

_SEAT, _SPACING = 0.07, 0.012  # in body heights
_EVERY = {TORSO: (2, 2), HEAD: (4, 4), THIGH: (1, 2), SHIN: (1, 2), FOOT: (1, 2)}  # rings, sectors


def _grid_marks() -> Ints:
    points = []
    for part in range(layout.UPPER_ARM):
        rings, sectors = _EVERY[part if part <= FOOT else part - SIDE]
        grid = np.arange(*layout.GRID_START[part : part + 2]).reshape(layout.GRIDS[part, :2])
        points.append(grid[rings // 2 :: rings, ::sectors].ravel())
    return np.concatenate(points)


_GRID = _grid_marks()
_PARTS = np.searchsorted(layout.GRID_START, _GRID, side="right") - 1
_PROBES = np.concatenate([np.arange(*layout.PROBE_START[h : h + 2]) for h in (HAND, HAND + SIDE)])
_SLOTS = np.array(
    [slot + side for slot in range(slots.THIGH, slots.TOES) for side in (0, slots.LIMB)]
)
_SIDES = (_PARTS > FOOT).astype(np.int64)
_ON_LEG = np.where(_PARTS - SIDE * _SIDES == FOOT, FEET, CALVES) + _SIDES

GROUPS = np.concatenate(
    [
        np.where(rests_of(_GRID) >= 0, rests_of(_GRID), _ON_LEG),
        np.repeat([FEET, FEET + 1], layout.SOLE_POINTS),
        np.repeat([HANDS, HANDS + 1], layout.HAND_PROBES),
        np.full(len(_SLOTS), JOINTS),
    ]
)
MEMBERS = [np.flatnonzero(np.equal(GROUPS, group)) for group in range(JOINTS)]
HIP, KNEE, ANKLE = range(len(GROUPS) - len(_SLOTS), len(GROUPS), 2)
"""The marks at the left joints. The right ones follow them."""


def _carriers() -> Floats:
    """(3, marks, trunk and feet): how much each goes along with each, as the legs bend.

    The first is for one who stands. The knees of one who sits stay with the trunk along the floor,
    which is the second, and with the feet in height.
    """
    rings = (_GRID - layout.GRID_START[_PARTS]) / np.diff(layout.GRID_START)[_PARTS]
    down = np.clip(0.5 * (_PARTS - SIDE * _SIDES - THIGH + rings), 0.0, 1.0) * (_PARTS >= THIGH)
    shares = np.zeros((len(GROUPS), 3))
    shares[np.arange(len(_GRID)), 1 + _SIDES] = down
    for side in range(2):
        shares[MEMBERS[FEET + side], 1 + side] = 1.0
        shares[[KNEE + side, ANKLE + side], 1 + side] = 0.5, 1.0
    tables = np.array([shares, np.maximum(2.0 * shares - 1.0, 0.0), np.minimum(2.0 * shares, 1.0)])
    tables[..., 0] = 1.0 - tables.sum(axis=-1)
    return tables


_CARRIERS = _carriers()
_BY_JOINT = np.column_stack(
    [_CARRIERS[2, :, 0], _CARRIERS[1, :, 1:], (_CARRIERS[2] - _CARRIERS[1])[:, 1:]]
).astype(np.float32)
"""(marks, trunk, feet and knees)."""


def carriers_of(marks: Ints, ways: Floats, seated: Floats) -> Floats:
    """(frames, 3), for a mark and a way that it is to go in each frame."""
    standing, rise = _CARRIERS[0, marks], ways[:, 1:2] ** 2
    sitting = (1.0 - rise) * _CARRIERS[1, marks] + rise * _CARRIERS[2, marks]
    return np.asarray(standing + seated[:, None] * (sitting - standing))


def shifted(marks: Floats, shifts: Floats) -> Floats:
    """(frames, marks, 3) under (frames, trunk and feet, 3) shifts, with the knees bent to suit."""
    hips, knees, ankles = (marks[:, joint : joint + 2] for joint in (HIP, KNEE, ANKLE))
    upper, lower = (
        np.sum(bone**2, axis=-1, keepdims=True) for bone in (knees - hips, ankles - knees)
    )
    line = ankles + shifts[:, 1:] - hips - shifts[:, :1]
    span, was = np.linalg.norm(line, axis=-1, keepdims=True), quat.unit(ankles - hips)
    along = np.minimum((upper - lower + span**2) / (2.0 * span), np.sqrt(upper))
    out = knees - hips - was * np.sum((knees - hips) * was, axis=-1, keepdims=True)
    out = quat.rotate(quat.between(was, line), quat.unit(out))
    bent = (
        hips
        + shifts[:, :1]
        + along * line / span
        + out * np.sqrt(np.maximum(upper - along**2, 0.0))
    )
    return np.asarray(marks + _BY_JOINT @ np.hstack([shifts, bent - knees], dtype=np.float32))


def marks_of(fit: BodyFit, clip: Clip, rows: Ints) -> Floats:
    """(rows, marks, 3), in metres. A hand's are the middles of its probes."""
    armature, proxy = fit.armature, fit.proxy
    riders = np.concatenate([proxy["sole_slot"], proxy["probe_slot"][_PROBES], _SLOTS])
    offsets = np.vstack([proxy["sole_offset"], proxy["probe_offset"][_PROBES], np.zeros((6, 3))])
    flesh = tposed_grids(proxy, armature)[_GRID] + proxy["to_flesh"][_GRID]
    one = np.eye(layout.INFLUENCES)[np.zeros(len(riders), np.int64)]
    mesh = Mesh(
        "marks",
        np.vstack([flesh, armature.positions[riders] + offsets]) * armature.height_m,
        np.zeros((0, 3), np.int64),
        np.vstack([proxy["slot"][_GRID], riders[:, None].repeat(one.shape[1], 1)], dtype=np.int32),
        np.vstack([proxy["weighted"][_GRID, :, 3], one]),
        armature.joints,
        inverse_binds(armature.tpose[armature.joints]),
    )
    return _posed(mesh, fit, clip, rows)


def seat_skin_of(fit: BodyFit, clip: Clip, rows: Ints) -> Floats:
    """(rows, points, 3) of the real skin under the hips, where the grids of torso and thighs leave
    a fold between them. There are none under a skirt."""
    armature, body = fit.armature, skin_of(fit.body)
    at = body.posed(armature.tpose) / armature.height_m - armature.positions[slots.THIGH] * (
        0,
        1,
        1,
    )
    is_seat = np.isin(body.parts, (TORSO, THIGH, THIGH + SIDE)) & (np.abs(at[:, 1] + 0.02) < _SEAT)
    is_seat &= (at[:, 2] < 0.4 * _SEAT) & ~fit.proxy["to_flesh"][_GRID[MEMBERS[SEAT]]].any()
    chosen = np.flatnonzero(is_seat)
    chosen = np.sort(chosen[distinct_rows(np.floor(at[chosen] / _SPACING))[0]])
    firsts = np.cumsum([0, *(len(mesh.positions) for mesh in body.meshes)])
    posed = [np.zeros((len(rows), 0, 3), np.float32)]
    for mesh, first, end in zip(body.meshes, firsts, firsts[1:], strict=False):
        if len(own := chosen[(first <= chosen) & (chosen < end)]):
            posed.append(_posed(some_vertices(mesh, own - first), fit, clip, rows))
    return np.hstack(posed)


def _posed(mesh: Mesh, fit: BodyFit, clip: Clip, rows: Ints) -> Floats:
    worlds = world_blocks(fit.body.skeleton, clip, rows)
    posed = (skin(mesh, world[k]) for world in worlds for k in range(len(world.translations)))
    return np.fromiter(posed, np.dtype((np.float32, (len(mesh.positions), 3))), len(rows))


def radii_of(fit: BodyFit) -> Floats:
    """(marks,), in metres."""
    radii = np.zeros(len(GROUPS), np.float32)
    radii[np.isin(GROUPS, (HANDS, HANDS + 1))] = fit.proxy["probe_radius"][_PROBES]
    return radii * np.float32(fit.armature.height_m)
