"""Shrink-wrapping one part's grid onto the skin: rays from the bone, outermost solid hit."""

from typing import NamedTuple

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy import layout
from jostle._body.proxy.accessories import CENTRE_PARTS, HEM, beyond_air, is_worn, sticks_out
from jostle._body.proxy.grid_rays import first_rays, head_rays, torso_rays
from jostle._body.proxy.rays import Hits, Rays, Target
from jostle._body.proxy.tpose_skin import TSkin
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints

_UNSKINNED_RADIUS = 0.02
_OPEN_END = 0.85  # a dome over an open end is kept small, to hide inside the next part
_CAP = 2.1  # arm radii from the shoulder joint
_RIM = 0.95
_THROAT = 0.5  # the sine of a ray's angle from the body's middle plane
_NECK_REACH = 1.9  # times its usual radius
_POLE_RINGS = 2  # their points are too close together to stand for an area
_LIMBS_SHARE = 0.6
_LINING = 0.01  # a layer this near beneath another goes with it
_SEAT = 0.1  # below the hip joints: no trunk's own flesh is lower


class Grid(NamedTuple):
    points: Floats
    """(points, 3) in the T-pose."""
    slots: Ints
    """(points, influences)."""
    weighted: Floats
    """(points, influences, 4): offsets from those slots, and weights."""
    to_flesh: Floats
    """(points, 3): from each point down to the flesh, where it lies on something worn."""


class _Layers(NamedTuple):
    solid: Hits
    """At most one a ray."""
    radii: Floats
    """(rays,): to the solid, also where a ray found none."""
    flesh_radii: Floats


def wrap(skin: TSkin, part: int) -> Grid:
    armature = skin.armature
    if part in CENTRE_PARTS:
        skin = skin.erect or skin
    triangles = _triangles(skin, part)
    worn = is_worn(skin, part, triangles)
    rays = first_rays(skin, part, triangles[~worn])
    if part in (layout.TORSO, layout.HEAD):
        # Laid out again from the outside alone, since inner layers and teeth say nothing of it.
        outside = rays.at(_layers(skin, part, rays, triangles[~worn], worn[~worn]).flesh_radii)
        pole = _POLE_RINGS * layout.GRIDS[part, 1]
        rays = head_rays(outside) if part == layout.HEAD else torso_rays(skin, outside[pole:-pole])
    hits, radii, flesh_radii = _layers(skin, part, rays, triangles, worn)
    hit, points = np.bincount(hits.ray, minlength=len(radii)) > 0, rays.at(radii)

    # Keep each bone's own view of a hit, so that the grid skins exactly as the mesh does.
    vertices, shares = triangles[hits.triangle], hits.shares
    matrices = skin.bones[skin.influence_bones[vertices]]
    seen = np.einsum("nckij,ncj->ncki", matrices[..., :3], skin.bind_points[vertices])
    seen = np.concatenate([seen + matrices[..., 3], np.ones((*seen.shape[:3], 1))], axis=-1)
    seen *= (shares[..., None] * skin.influence_weights[vertices])[..., None]
    spare = np.arange(layout.INFLUENCES)
    used = np.union1d(skin.influence_slots[vertices], [layout.CARRIER[part], *spare])
    sums = np.zeros((len(radii), len(used), 4))
    columns = np.searchsorted(used, skin.influence_slots[vertices])
    np.add.at(sums, (hits.ray[:, None, None], columns), seen)

    weights = _spread(sums[..., 3], hit, part) if hit.any() else used[None] == layout.CARRIER[part]
    views = np.c_[points, np.ones(len(points))][:, None]
    if skin.armature is not armature:
        views = _stooped_again(points, armature, used)
    sums[~hit] = (weights[..., None] * views)[~hit]

    heaviest = np.argsort(-sums[..., 3], axis=1, kind="stable")[:, : layout.INFLUENCES]
    weighted = np.take_along_axis(sums, heaviest[..., None], axis=1)
    weighted /= weighted[..., 3].sum(axis=1)[:, None, None]
    to_flesh = rays.at(flesh_radii) - points
    if skin.armature is not armature:
        moved = _stooped_again(points + to_flesh, armature, used) - views
        to_flesh = moved[np.arange(len(points)), heaviest[:, 0], :3]
        points = weighted[..., :3].sum(axis=1)
    weighted[..., :3] -= weighted[..., 3:] * armature.positions[used[heaviest]]
    return Grid(points, used[heaviest], weighted, to_flesh)


def _layers(skin: TSkin, part: int, rays: Rays, triangles: Ints, worn: Bools) -> _Layers:
    hits, count = Target(skin.points, triangles).cast(rays), len(rays.origins)
    if part == layout.NECK:
        # Rays that leave by the shoulders or the chin have found another part's skin.
        rings, sectors, dome = layout.GRIDS[part]
        hits = hits.only((hits.ray >= dome * sectors) & (hits.ray < (rings - dome) * sectors))
        if len(hits.ray):
            hits = hits.only(hits.distance < _NECK_REACH * np.median(hits.outermost().distance))
    if part == layout.TORSO:
        # A point that a limb carries would follow that limb, and then be in its way.
        on_limb = skin.parts[triangles[hits.triangle]] > layout.HEAD
        on_limb = (hits.shares * on_limb).sum(axis=1) >= _LIMBS_SHARE
        beneath = hits.only(on_limb).reach(count)[hits.ray] - hits.distance
        hits = hits.only(~on_limb & ((beneath < 0.0) | (beneath > _LINING)))
    below_hips = skin.between(slots.THIGH)[1] - rays.at(hits.distance, hits.ray)[:, 1]
    below_hips *= part == layout.TORSO
    apart, dangling = beyond_air(skin, part, rays, hits)
    solid = ~dangling & (below_hips < HEM)
    is_open = hits.only(solid).reach(count) == 0
    shrink = np.where(is_open, _OPEN_END, 1.0)
    if part == layout.NECK:
        shrink *= 1.0 - 0.4 * np.abs(rays.directions[:, 1]) * is_open
    if part == layout.TORSO:
        # Its holes close gently, or the skin at their rims would be in no grid.
        shrink[is_open & ~is_open[layout.NEIGHBOURS[:count]].all(axis=1)] = _RIM
        # Nothing else covers the throat, where a double chin is the head's skin.
        shrink[(rays.directions[:, 1] > 0.0) & (np.abs(rays.directions[:, 0]) < _THROAT)] = 1.0

    def radii_of(kept: Bools) -> Floats:
        radii = hits.only(kept).reach(count)
        if not radii.any():
            return np.full(count, _UNSKINNED_RADIUS)
        return np.asarray(_spread(radii[:, None], radii > 0, part)[:, 0] * shrink)

    if part in (layout.TORSO, layout.HEAD):
        solid &= ~sticks_out(rays, radii_of(solid), hits)
    radii = radii_of(solid)
    flesh = solid & ~apart & ~worn[hits.triangle] & (below_hips < _SEAT)
    under = np.minimum(radii_of(flesh), radii) if (flesh != solid).any() else radii
    return _Layers(hits.only(solid).outermost(), radii, under)


def _stooped_again(points: Floats, armature: slots.Armature, used: Ints) -> Floats:
    """(points, used slots, 4): where each slot carries points of the erect body in the T-pose."""
    erect, stooped = (pose[armature.joints[used]] for pose in (armature.erect, armature.tpose))
    turns = quat.multiply(stooped.rotations, quat.inverse(erect.rotations))
    moved = quat.rotate(turns, points[:, None] - erect.translations / armature.height_m)
    return np.pad(moved + armature.positions[used], ((0, 0), (0, 0), (0, 1)), constant_values=1)


def _triangles(skin: TSkin, part: int) -> Ints:
    """The skin that a part's grid may lie on."""
    if part not in (layout.NECK, layout.UPPER_ARM, layout.UPPER_ARM + layout.SIDE):
        return skin.triangles_of(part)
    torso = skin.triangles_of(layout.TORSO)
    if part == layout.NECK:
        is_high = skin.points[:, 1] > skin.between(slots.UPPER_ARM)[1] - 0.02
        return np.asarray(torso[is_high[torso].any(axis=1)])
    # An arm's grid caps the shoulder, whichever part that is, or a groove would be left round it.
    own, joint = skin.triangles_of(part), skin.armature.positions[layout.CARRIER[part]]
    if not len(own):
        return own
    away = np.linalg.norm(skin.points[own[:, 0], 1:] - joint[1:], axis=1)
    near = np.linalg.norm(skin.points[torso[:, 0]] - joint, axis=1) < _CAP * np.median(away)
    return np.concatenate([own, torso[near]])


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
