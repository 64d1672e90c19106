"""Shrink-wrapping one part's grid onto the skin: rays from the bone, outermost hit."""

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy import layout
from jostle._body.proxy.accessories import own_triangles
from jostle._body.proxy.tpose_skin import TSkin, scatter
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.compiled import realtime
from jostle._core.vec import cross, dot, sub, vec

_UNSKINNED_RADIUS = 0.02
_BELOW_SHOULDERS = 0.02
_INTO_SKULL = np.array([0.0, 0.03, 0.01])  # from the head joint
_OPEN_END = 0.85  # a dome over an open end is kept small, to hide inside the next part


def wrap(skin: TSkin, part: int) -> tuple[Floats, Ints, Floats]:
    """A part's grid: its T-pose points, and each point's slots and weighted offsets."""
    armature = skin.armature
    if part in (layout.TORSO, layout.NECK, layout.HEAD):
        skin = skin.erect or skin
    origins, directions = _rays(skin, part)
    triangles = _neck_triangles(skin) if part == layout.NECK else skin.triangles_of(part)
    corners = skin.points[triangles]
    centres = np.einsum("tcx->tx", corners) / 3
    spokes = corners - centres[:, None]
    radii = np.einsum("tcx,tcx->ct", spokes, spokes, order="C").max(axis=0)
    hits, places = np.full(len(origins), -1), np.zeros((len(origins), 3))
    bounds = np.ascontiguousarray(np.vstack([centres.T, radii]))
    _cast(origins, directions, corners, bounds, np.zeros(len(corners), bool), hits, places)
    hit = hits >= 0
    if part == layout.NECK and hit.any():
        # Rays that leave by the shoulders or the chin have found another part's skin.
        hit &= places[:, 0] < 1.5 * np.median(places[hit, 0])

    # Keep each bone's own view of a hit, so that the grid skins exactly as the mesh does.
    vertices = triangles[hits[hit]]
    shares = np.column_stack([1 - places[hit, 1:].sum(axis=1), places[hit, 1:]])
    matrices = skin.bones[skin.influence_bones[vertices]]
    seen = np.einsum("nckij,ncj->ncki", matrices[..., :3], skin.bind_points[vertices])
    seen = np.concatenate([seen + matrices[..., 3], np.ones((*seen.shape[:3], 1))], axis=-1)
    seen *= (shares[..., None] * skin.influence_weights[vertices])[..., None]
    spare = np.arange(layout.INFLUENCES)
    used = np.union1d(skin.influence_slots[vertices], [layout.CARRIER[part], *spare])
    sums = np.zeros((len(origins), len(used), 4))
    columns = np.searchsorted(used, skin.influence_slots[vertices])
    np.add.at(sums, (np.flatnonzero(hit)[:, None, None], columns), seen)

    known: Floats = np.column_stack([places[:, 0], sums[..., 3]])
    if hit.any():
        known = _spread(known, hit, part)
    else:
        known[:] = [_UNSKINNED_RADIUS, *(used == layout.CARRIER[part])]
    points = origins + directions * (known[:, 0] * np.where(hit, 1.0, _OPEN_END))[:, None]
    views = np.c_[points, np.ones(len(points))][:, None]
    if skin.armature is not armature:
        views = _stooped_again(points, armature, used)
    sums[~hit] = (known[:, 1:, None] * views)[~hit]

    heaviest = np.argsort(-sums[..., 3], axis=1, kind="stable")[:, : layout.INFLUENCES]
    weighted = np.take_along_axis(sums, heaviest[..., None], axis=1)
    weighted /= weighted[..., 3].sum(axis=1)[:, None, None]
    if skin.armature is not armature:
        points = weighted[..., :3].sum(axis=1)
    weighted[..., :3] -= weighted[..., 3:] * armature.positions[used[heaviest]]
    return points, used[heaviest], weighted


def _stooped_again(points: Floats, armature: slots.Armature, used: Ints) -> Floats:
    """(points, used slots, 4): where each slot carries points of the erect body in the T-pose."""
    erect, stooped = (pose[armature.joints[used]] for pose in (armature.erect, armature.tpose))
    turns = quat.multiply(stooped.rotations, quat.inverse(erect.rotations))
    moved = quat.rotate(turns, points[:, None] - erect.translations / armature.height_m)
    return np.pad(moved + armature.positions[used], ((0, 0), (0, 0), (0, 1)), constant_values=1)


def _neck_triangles(skin: TSkin) -> Ints:
    start, end, _ = _axis(skin, layout.NECK)
    heights = skin.points[:, 1][skin.triangles]
    level = (heights.max(axis=1) > start[1] - 0.02) & (heights.min(axis=1) < end[1] + 0.02)
    return np.asarray(
        skin.triangles[level & (skin.parts[skin.triangles] == layout.TORSO).any(axis=1)]
    )


def _spread(values: Floats, known: Bools, part: int) -> Floats:
    """Fill the rows that are not known from their neighbours on the grid."""
    start, end = layout.GRID_START[part : part + 2]
    around = layout.NEIGHBOURS[start:end].astype(np.int64) - start
    values, known = values * known[:, None], known.copy()
    while not known.all():
        count = known[around].sum(axis=1)
        fill = np.flatnonzero(~known & (count > 0))
        values[fill] = values[around[fill]].sum(axis=1) / count[fill, None]
        known[fill] = True
    return values


def _axis(skin: TSkin, part: int) -> tuple[Floats, Floats, Floats]:
    """The two ends of the line that a part's rays leave from, and where sector 0 points."""
    at, slot = skin.armature.positions, layout.CARRIER[part]
    forward, up = np.array([0.0, 0.0, 1.0]), np.array([0.0, 1.0, 0.0])
    if part == layout.NECK:
        start = at[slot] if skin.armature.record["real"][slot] else at[slots.HEAD]
        return start, np.maximum(at[slots.HEAD], [-np.inf, start[1] + 0.01, -np.inf]), forward
    if part > layout.HEAD and slot not in (slots.FOOT, slots.FOOT + slots.LIMB):
        first, last = (0.15, 1.0) if slot in slots.LIMB_BONES[::2] else (0.0, 0.92)
        span = at[slot + 1] - at[slot]
        return at[slot] + first * span, at[slot] + last * span, forward

    points, _ = scatter(skin, part, 600, _without_worn(skin, part))
    if not len(points):
        points = at[slot] + 0.02 * np.array([[-1.0, -1, -1], [1, 1, 1]])
    centre, size = np.median(points, axis=0), np.ptp(points, axis=0)
    if part == layout.HEAD:
        return centre - 1e-3 * up, centre + 1e-3 * up, forward
    if part == layout.TORSO:
        hips = (at[slots.THIGH] + at[slots.THIGH + slots.LIMB]) / 2
        span = (at[slots.UPPER_ARM] + at[slots.UPPER_ARM + slots.LIMB]) / 2 - hips
        ends = hips + np.outer([0.1, 0.85], span)
        ends[:, 2] = (ends[:, 2] + centre[2]) / 2
        return ends[0], ends[1], forward
    centre[2] = points[:, 2].min() + size[2] / 2
    return centre - 0.33 * size[2] * forward, centre + 0.33 * size[2] * forward, up


def _without_worn(skin: TSkin, part: int) -> Ints:
    at, triangles = skin.armature.positions, skin.triangles_of(part)
    shoulders = (at[slots.UPPER_ARM] + at[slots.UPPER_ARM + slots.LIMB]) / 2
    if part == layout.TORSO:
        hips = (at[slots.THIGH] + at[slots.THIGH + slots.LIMB]) / 2
        return own_triangles(skin.points, triangles, (hips + shoulders) / 2, slice(2, 3))
    if part == layout.HEAD:
        # Only hair or a beard hangs this far, and it may be of one piece with the head.
        lowest = min(shoulders[1], at[slots.HEAD, 1]) - _BELOW_SHOULDERS
        triangles = triangles[skin.points[triangles[:, 0], 1] > lowest]
        return own_triangles(skin.points, triangles, at[slots.HEAD] + _INTO_SKULL, slice(0, 3))
    return triangles


def _rays(skin: TSkin, part: int) -> tuple[Floats, Floats]:
    rings, sectors, dome = layout.GRIDS[part]
    start, end, front = _axis(skin, part)
    axis = quat.unit(end - start)
    side = quat.unit(quat.cross(axis, front))
    around = np.arange(sectors)[:, None] * 2 * np.pi / sectors
    outward = np.cos(around) * quat.cross(side, axis) + np.sin(around) * side
    tilt = (np.arange(dome) + 0.5) / (dome + 0.5) * np.pi / 2
    middle = rings - 2 * dome
    polar = np.concatenate([tilt, np.full(middle, np.pi / 2), np.pi - tilt[::-1]])[:, None, None]
    share = np.concatenate([np.zeros(dome), np.linspace(0, 1, middle), np.ones(dome)])
    origins = np.repeat(start + share[:, None] * (end - start), sectors, axis=0)
    return origins, (np.sin(polar) * outward - np.cos(polar) * axis).reshape(-1, 3)


@realtime
def _cast(
    origins: Floats,
    directions: Floats,
    corners: Floats,
    bounds: Floats,
    near: Bools,
    hits: Ints,
    places: Floats,
) -> None:
    """Each ray's farthest triangle, and the distance and two barycentric shares of the hit.

    `bounds` is (4, triangles): the centre and squared radius of a sphere around each.
    """
    for ray in range(len(origins)):
        origin, direction = vec(origins, ray), vec(directions, ray)
        for t in range(len(near)):
            centre = sub((bounds[0, t], bounds[1, t], bounds[2, t]), origin)
            near[t] = dot(centre, centre) - dot(centre, direction) ** 2 <= bounds[3, t]
        for t in range(len(near)):
            if near[t]:
                a = vec(corners[t], 0)
                ab, ac = sub(vec(corners[t], 1), a), sub(vec(corners[t], 2), a)
                p, q = cross(direction, ac), cross(sub(origin, a), ab)
                determinant = dot(ab, p)
                if abs(determinant) > 1e-16:
                    u, v = dot(sub(origin, a), p) / determinant, dot(direction, q) / determinant
                    distance = dot(ac, q) / determinant
                    if min(u, v, 1.0 - u - v) > -1e-6 and distance > places[ray, 0]:
                        hits[ray] = t
                        places[ray, 0], places[ray, 1], places[ray, 2] = distance, u, v
