"""Telling a body from what stands off it: hair, ears, a hat, a backpack, a cape, a skirt.

A part has two surfaces. Its *solid* is what a hand rests on and stays out of: the flesh with all
that is close or bulky, such as a helmet, a bun or a skirt, but with nothing thin or dangling. Its
*flesh* is what lies on the floor, and what its grid is laid out from: a ponytail must neither
prop a head up nor move where the face is. Lengths are in body heights.
"""

from itertools import product

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy import layout
from jostle._body.proxy.rays import Hits, Rays
from jostle._body.proxy.tpose_skin import TSkin
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.topology import distinct_rows, islands

CENTRE_PARTS = (layout.TORSO, layout.NECK, layout.HEAD)
HEM = 0.17
"""Below the hip joints: a hanging hand reaches no further down a skirt."""

_WELD = 1e-5
_STANDS_OUT = 0.02
_BELOW_SHOULDERS = 0.02
_INTO_SKULL = np.array([0.0, 0.03, 0.01])  # from the head joint
_LOOSE = 0.05  # a sleeve or a trouser leg may be this far from its limb
_SKULL = 1.35  # times a head's usual radius: air any nearer is in its mouth or under its hair
_BULKY = 0.04  # the least thickness that is worth keeping a hand out of
_WAYS_OUT = quat.unit(np.array([*np.eye(3), *-np.eye(3), *product((-1.0, 1.0), repeat=3)]))
_OPEN_AIR = 3  # so many of those ways are free behind a cape, and fewer in a mouth or a skirt
_NARROW, _BUMP = 0.55, 0.45  # of the radius of the largest ball that fits in the part


def is_worn(skin: TSkin, part: int, triangles: Ints) -> Bools:
    """Which of a part's triangles are in a piece that stands out from it, or hang from a head."""
    if part not in (layout.TORSO, layout.HEAD) or not len(triangles):
        return np.zeros(len(triangles), dtype=bool)
    hips, shoulders = skin.between(slots.THIGH), skin.between(slots.UPPER_ARM)
    if part == layout.TORSO:
        return _stands_out(skin, triangles, (hips + shoulders) / 2, part)
    # Only hair or a beard hangs this far, and it may be of one piece with the head.
    head = skin.armature.positions[slots.HEAD]
    worn = skin.points[triangles, 1].max(axis=1) < min(shoulders[1], head[1]) - _BELOW_SHOULDERS
    if not worn.all():
        worn[~worn] = _stands_out(skin, triangles[~worn], head + _INTO_SKULL, part)
    return np.asarray(worn)


def beyond_air(skin: TSkin, part: int, rays: Rays, hits: Hits) -> tuple[Bools, Bools]:
    """The hits that air parts from the body, and those of them that dangle in the open."""
    gaps = np.diff(hits.distance) * (np.diff(hits.ray) == 0)
    if part == layout.HEAD and len(gaps):
        gaps *= hits.distance[1:] > _SKULL * np.median(hits.outermost().distance)
    inner = np.flatnonzero(gaps > (_STANDS_OUT if part in CENTRE_PARTS else _LOOSE))
    apart, dangling = np.zeros((2, len(hits.ray)), dtype=bool)
    if not len(inner):
        return apart, dangling
    middles = rays.at(hits.distance[inner] + gaps[inner] / 2, hits.ray[inner])
    ways = Rays(middles.repeat(len(_WAYS_OUT), axis=0), np.tile(_WAYS_OUT, (len(inner), 1)))
    blocked = skin.whole.cast(ways).reach(len(ways.origins)) > 0
    free = (~blocked).reshape(len(inner), -1).sum(axis=1)
    ends = np.searchsorted(hits.ray, hits.ray[inner], side="right")
    for hit, end, ways_out in zip(inner.tolist(), ends.tolist(), free.tolist(), strict=True):
        is_thin = hits.distance[end - 1] - hits.distance[hit + 1] < max(gaps[hit], _BULKY)
        apart[hit + 1 : end] |= ways_out > 0
        dangling[hit + 1 : end] |= ways_out >= _OPEN_AIR and is_thin
    return apart, dangling


def sticks_out(rays: Rays, radii: Floats, hits: Hits) -> Bools:
    """The hits on something narrow, such as an ear, a tail or a brim, of the shape of `radii`.

    That is a morphological opening: what no large ball inside the shape comes near to.
    """
    usual = np.median(radii)
    radii = np.maximum(radii, usual)  # a ray out through the neck may end in the mouth
    chosen = np.flatnonzero((np.arange(len(radii)) % 13 == 0) | (radii > 1.4 * usual)).repeat(3)
    depths = np.minimum(radii[chosen], 2.2 * usual) * np.resize([0.0, 0.4, 0.7], len(chosen))
    centres = rays.at(depths, chosen)
    # A ball may reach as far as the nearest stretch of any ray that is outside the shape.
    ends = rays.at(radii)
    past = centres @ rays.directions.T - np.einsum("rx,rx->r", ends, rays.directions)
    room = (_squared_distances(centres, ends) - np.maximum(past, 0.0) ** 2).min(axis=1)
    room = np.sqrt(np.maximum(room, 0.0))
    # Rays part as they go, so a ball far out has less room than they show.
    large = room - 0.1 * depths >= min(_NARROW * room.max(), _BULKY / 2)
    away = _squared_distances(rays.at(hits.distance, hits.ray), centres[large])
    return np.asarray((away > (room[large] + _BUMP * room.max()) ** 2).all(axis=1))


def _squared_distances(a: Floats, b: Floats) -> Floats:
    return np.asarray((a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - (2.0 * a) @ b.T)


def _stands_out(skin: TSkin, triangles: Ints, inside: Floats, part: int) -> Bools:
    """`inside` is a point within the part. The pieces that lie around it are the body."""
    points, (used, corners) = skin.points, np.unique(triangles, return_inverse=True)
    firsts, welded = distinct_rows(np.round(points[used] / _WELD))
    joined = welded[corners].reshape(-1, 3)
    pieces = islands(joined, len(firsts))

    order = np.argsort(pieces, kind="stable")
    labels, starts = np.unique(pieces[order], return_index=True)
    ordered = points[used[firsts[order]]]
    low, high = np.minimum.reduceat(ordered, starts), np.maximum.reduceat(ordered, starts)
    around = ((low < inside) & (inside < high))[:, ::2].all(axis=1)
    level = around & (low[:, 1] < inside[1]) & (inside[1] < high[:, 1])
    if not level.any():
        return np.zeros(len(triangles), dtype=bool)
    least, most = low[level].min(axis=0) - _STANDS_OUT, high[level].max(axis=0) + _STANDS_OUT
    within = (low > least) & (high < most)
    # Trousers, belts and collars go round the trunk; a hat sits wholly above a head's middle.
    if part == layout.TORSO:
        own = (within[:, 2] | around) & (level | (low[:, 1] > skin.between(slots.THIGH)[1] - HEM))
    else:
        own = within.all(axis=1) | (around & (low[:, 1] < inside[1]))
    return np.asarray(~own[np.searchsorted(labels, pieces[joined[:, 0]])])
