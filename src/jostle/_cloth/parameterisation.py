"""Coordinates on the cloth around a bone: metres along a control curve, and across it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from jostle._body.parts import Part, joint_parts
from jostle._cloth.placement import Placement
from jostle._cloth.surface import Surface, share_on, share_on_parts
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.skeleton import subtree

_X, _Y, _Z = np.eye(3)
_MOST_TURN = 0.92 * math.pi  # to either side, so that a region never meets itself


@dataclass(frozen=True, eq=False)
class Chart:
    """A cylinder round the bone, unrolled."""

    origin: Floats
    axes: Floats
    """(3, 3): rows point along the curve, across it, and out from the bone through it."""
    radius_m: float
    is_member: Bools
    """(triangles,): on this part of the body, as the other leg is not."""


@dataclass(frozen=True, eq=False)
class Hits:
    """The outermost surface at some places of a chart."""

    triangles: Ints
    """(places,), or -1 where there is none."""
    shares: Floats
    """(places, 3): of that triangle's corners."""


Marked: TypeAlias = Callable[[Hits], Bools]
"""Which of some points on a surface are of one kind, such as metal."""


def joint_of(surface: Surface, name: str) -> int | None:
    character = surface.character
    if character.humanoid and name in character.humanoid.roles:
        return character.humanoid.roles[name]
    return character.skeleton.names.index(name) if name in character.skeleton.names else None


def chart_about(surface: Surface, name: str, around_deg: float, offset_m: float) -> Chart:
    """With a radius of 1, so that distances across it are angles."""
    joint = joint_of(surface, name)
    assert joint is not None
    along, share, is_trunk = _bone(surface, joint)
    front: Floats = _Z if abs(along[2]) < 0.8 else _Y
    front = quat.unit(front - (front @ along) * along)
    side = np.cross(along, front)
    side *= 1.0 if side @ (_X + _Y) > 0 else -1.0
    turn = math.radians(around_deg)
    out = math.cos(turn) * front + math.sin(turn) * side
    axes = np.array([along, math.cos(turn) * side - math.sin(turn) * front, out])
    origin = surface.world.translations[joint] + offset_m * along
    chart = Chart(origin, axes, 1.0, share[surface.triangles].mean(axis=1) > 0.4)
    return _centred(surface, chart) if is_trunk else chart


def chart_of(surface: Surface, placement: Placement) -> Chart | None:
    """None if there is no surface on that side of the bone."""
    chart = chart_about(surface, placement.joint, placement.around_deg, placement.offset_m)
    turns = np.tile([-0.5, 0.0, 0.5], 3)
    hits = hits_at(surface, chart, np.repeat([-0.2, 0.0, 0.2], 3) * placement.length_m, turns)
    found = hits.triangles >= 0
    if not found.any():
        return None
    radii = coordinates(chart, points_at(surface, hits)[found])[2]
    radius_m = max(float(np.median(radii)), 0.5 * placement.width_m / _MOST_TURN)
    return replace(chart, radius_m=radius_m)


def coordinates(chart: Chart, points: Floats) -> tuple[Floats, Floats, Floats]:
    """Metres along the curve from its middle, across it, and from the bone."""
    along, across, out = chart.axes @ (points - chart.origin).T
    return along, chart.radius_m * np.arctan2(across, out), np.hypot(across, out)


def hits_at(surface: Surface, chart: Chart, along_m: Floats, across_m: Floats) -> Hits:
    """Rays from the bone, each of which ends on the last triangle that it meets."""
    members = np.flatnonzero(chart.is_member)
    local = ((surface.points - chart.origin) @ chart.axes.T)[surface.triangles[members]]
    low, high = local[..., 0].min(axis=1), local[..., 0].max(axis=1)
    result = Hits(np.full(len(along_m), -1), np.zeros((len(along_m), 3)))
    for level in np.unique(along_m):
        rays, near = np.flatnonzero(along_m == level), (low <= level) & (high >= level)
        if not near.any():
            continue
        turns = across_m[rays] / chart.radius_m
        ways = np.column_stack([0.0 * turns, np.sin(turns), np.cos(turns)])
        corners = local[near] - (level, 0.0, 0.0)
        spans = np.cross(np.roll(corners, -1, axis=1), np.roll(corners, -2, axis=1))
        volumes = np.einsum("ra,tca->rtc", ways, spans)
        total = volumes.sum(axis=-1)
        total[np.abs(total) < 1e-14] = np.inf
        shares = volumes / total[..., None]
        reach = np.einsum("ta,ta->t", corners[:, 0], spans[:, 0]) / total
        reach[shares.min(axis=-1) < -1e-9] = 0.0
        best, each = reach.argmax(axis=1), np.arange(len(rays))
        result.triangles[rays] = np.where(reach[each, best] > 0.0, members[near][best], -1)
        result.shares[rays] = shares[each, best]
    return result


def points_at(surface: Surface, hits: Hits) -> Floats:
    corners = surface.points[surface.triangles[hits.triangles]]
    return np.asarray(np.einsum("pc,pca->pa", hits.shares, corners))


def _bone(surface: Surface, joint: int) -> tuple[Floats, Floats, bool]:
    """The bone's direction, each vertex's weight on the flesh round it, and if that is a trunk."""
    skeleton, places = surface.character.skeleton, surface.world.translations
    parent, humanoid = int(skeleton.parents[joint]), surface.character.humanoid
    children = np.flatnonzero(skeleton.parents == joint)
    if humanoid is not None and joint in humanoid.roles.values():
        parts = joint_parts(surface.character)
        part = Part(parts[joint])
        if part == Part.TORSO:
            return _Y, share_on_parts(surface, part, Part.LEFT_THIGH, Part.RIGHT_THIGH), True
        if part == Part.HEAD:
            return _Y, share_on_parts(surface, part, Part.TORSO), False
        along = -_Y if part < Part.LEFT_UPPER_ARM else _X if part <= Part.LEFT_HAND else -_X
        return along, share_on_parts(surface, part, Part(parts[parent])), False
    ahead = [places[child] - places[joint] for child in children]
    ahead += [places[joint] - places[parent]] if parent >= 0 else []
    way = next((way for way in ahead if np.linalg.norm(way) > 1e-4), _Y)
    joints = np.append(np.flatnonzero(subtree(skeleton, joint)), parent)
    return quat.unit(way), share_on(surface, joints), False


def _centred(surface: Surface, chart: Chart) -> Chart:
    """A spine may lie anywhere from the middle of the trunk to the skin of the back."""
    hits = hits_at(surface, chart, np.zeros(32), np.arange(32) * math.tau / 32)
    ring = points_at(surface, hits)[hits.triangles >= 0]
    if len(ring) < 24:
        return chart
    return replace(chart, origin=0.5 * (ring.min(axis=0) + ring.max(axis=0)))
