"""The rays along which a part's grid is wrapped. Ray n aims at the same place on every body."""

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy import layout
from jostle._body.proxy.rays import Rays, Target
from jostle._body.proxy.tpose_skin import TSkin, scatter
from jostle._core import quat
from jostle._core.arrays import Floats, Ints

_LEFT, _UP, _FORWARD = np.eye(3)
_LIMB_SPANS = [(0.08, 1.0), (0.0, 0.92)] * 2 + [(0.0, 1.0), (0.0, 0.92)] * 2  # of LIMB_BONES
_SHOULDER_SHARE = 0.78  # of the way from an adult's hip joints to the head joint
_SLENDER = 4.5  # trunk length over radius; a stouter trunk has flatter ends
_FACE = 0.7  # of the way forward. Further back, a head's skin may run on down the neck
_NECK_FLARE = 1.35  # times its least width: there a neck has become the shoulders
_NECK_LEVELS = 24
_THROAT = 0.016  # how much lower a neck starts in front than at its sides


def first_rays(skin: TSkin, part: int, flesh: Ints) -> Rays:
    """By the joints, and by the triangles of the part's `flesh` where joints say too little."""
    at, slot = skin.armature.positions, layout.CARRIER[part]
    if part == layout.NECK:
        origins, directions = _capsule(part, *_neck_axis(skin, flesh))
        low = (origins[-1, 1] - origins[:, 1]) / (origins[-1, 1] - origins[0, 1])
        return Rays(origins - np.outer(_THROAT * low * directions[:, 2].clip(0), _UP), directions)
    if part > layout.HEAD and slot not in (slots.FOOT, slots.FOOT + slots.LIMB):
        first, last = _LIMB_SPANS[slots.LIMB_BONES.index(slot)]
        span = at[slot + 1] - at[slot]
        return _capsule(part, at[slot] + first * span, at[slot] + last * span)

    points, _ = scatter(skin, part, 600, flesh)
    if not len(points):
        points = at[slot] + 0.02 * np.array([[-1.0, -1, -1], [1, 1, 1]])
    centre, size = np.median(points, axis=0), np.ptp(points, axis=0)
    if part == layout.HEAD:
        return _capsule(part, centre - 1e-3 * _UP, centre + 1e-3 * _UP)
    if part == layout.TORSO:
        return torso_rays(skin, points)
    centre[2] = points[:, 2].min() + size[2] / 2
    half = 0.33 * size[2] * _FORWARD
    return _capsule(part, centre - half, centre + half, _UP)


def torso_rays(skin: TSkin, points: Floats) -> Rays:
    """From the hips to the shoulders, by some points that are spread over the trunk's skin."""
    hips, centre = skin.between(slots.THIGH), np.median(points, axis=0)
    span, head = skin.between(slots.UPPER_ARM) - hips, skin.armature.positions[slots.HEAD]
    # Riggers differ on the height of the shoulder joints and on that of the head's: use both.
    span[1] = (span[1] + _SHOULDER_SHARE * max(head[1] - hips[1], span[1])) / 2
    ends = hips + np.outer([0.06, 0.85], span)
    ends[:, 2] = (ends[:, 2] + centre[2]) / 2
    radius = np.linalg.norm((points - centre)[:, ::2], axis=1).mean()
    return _flattened(_capsule(layout.TORSO, *ends), min(span[1] / radius / _SLENDER, 1.0))


def head_rays(skull: Floats) -> Rays:
    """Stretched to the box round some points of a head, so that a chin is a chin on any shape."""
    low, high = np.quantile(skull, [0.03, 0.97], axis=0)  # less the nose and ears
    face = skull[:, 2] >= low[2] + _FACE * (high[2] - low[2])
    low[1], high[1] = skull[face, 1].min(), skull[:, 1].max()
    half = np.maximum(high - low, 1e-3) / 2
    origins, directions = _capsule(layout.HEAD, -0.1 * _UP, 0.1 * _UP)
    return Rays((low + high) / 2 + origins * half, quat.unit(directions * half))


def _neck_axis(skin: TSkin, triangles: Ints) -> tuple[Floats, Floats]:
    """The stretch where the trunk's skin is narrowest. A neck's joint may be down in the chest."""
    head, shoulders = skin.armature.positions[slots.HEAD], skin.between(slots.UPPER_ARM)
    base = skin.armature.positions[slots.NECK] if skin.armature.record["real"][slots.NECK] else head
    top = max(head[1], shoulders[1] + 0.01)
    heights = np.linspace(shoulders[1], top + (top - shoulders[1]), _NECK_LEVELS)
    ends = [min(base[1], head[1] - 1e-3), head[1]]
    line = np.column_stack(
        [np.interp(heights, ends, pair) for pair in zip(base, head, strict=True)]
    )
    line[:, 1] = heights
    out = Rays(line.repeat(3, axis=0), np.tile([_LEFT, -_LEFT, -_FORWARD], (len(line), 1)))
    reach = Target(skin.points, triangles).cast(out).reach(3 * len(line)).reshape(-1, 3)
    widths = np.where(reach.all(axis=1), reach[:, :2].sum(axis=1), np.inf)
    if np.isinf(widths).all():
        return head - 0.01 * _UP, head
    narrow = np.flatnonzero(widths <= _NECK_FLARE * widths.min())
    # A neck is about round, and its nape is the side that no chin hides.
    start, end = line[narrow[[0, -1]]] + np.median((widths / 2 - reach[:, 2])[narrow]) * _FORWARD
    return start - 0.005 * _UP, end + 0.005 * _UP


def _flattened(rays: Rays, share: float) -> Rays:
    return Rays(rays.origins, quat.unit(rays.directions * [1.0, share, 1.0]))


def _capsule(part: int, start: Floats, end: Floats, front: Floats = _FORWARD) -> Rays:
    """Out from a line and from its two ends. Sector 0 points to the `front`."""
    rings, sectors, dome = layout.GRIDS[part]
    axis = quat.unit(end - start)
    side = quat.unit(quat.cross(axis, front))
    around = np.arange(sectors)[:, None] * 2 * np.pi / sectors
    outward = np.cos(around) * quat.cross(side, axis) + np.sin(around) * side
    tilt = (np.arange(dome) + 0.5) / (dome + 0.5) * np.pi / 2
    middle = rings - 2 * dome
    polar = np.concatenate([tilt, np.full(middle, np.pi / 2), np.pi - tilt[::-1]])[:, None, None]
    share = np.concatenate([np.zeros(dome), np.linspace(0, 1, middle), np.ones(dome)])
    origins = np.repeat(start + share[:, None] * (end - start), sectors, axis=0)
    return Rays(origins, (np.sin(polar) * outward - np.cos(polar) * axis).reshape(-1, 3))
