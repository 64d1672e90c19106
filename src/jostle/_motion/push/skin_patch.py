"""The patch of a body's real skin on which a flat hand lands, followed as the body moves."""

from dataclasses import dataclass

import numpy as np

from jostle._body.parts import Part
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.errors import JostleError, arg
from jostle._core.skeleton import Pose
from jostle._core.skinning import skin, some_vertices
from jostle._motion.puppet import Puppet

_PUSHABLE = [Part.TORSO, Part.LEFT_UPPER_ARM, Part.RIGHT_UPPER_ARM]
_GRID = np.mgrid[-0.45:0.45:7j, -0.22:0.22:5j].reshape(2, -1).T
"""Along and across a hand, in its lengths."""
_MOST_SLANT = 0.6  # the tangent of how far a palm turns from the push, to lie on the skin


@dataclass(frozen=True, eq=False)
class Patch:
    vertices: Ints
    """(points, 3): the corners of the triangles that it lies on."""
    shares: Floats
    """(points, 3)."""
    fit: Floats
    """(3, points): takes the points to their middle and two tangents."""
    along: Floats
    """(3,): the way that the push goes."""


def patch_of(
    target: Puppet, world: Pose, middle: Floats, along: Floats, fingers: Floats, hand_m: float
) -> Patch:
    """Where a hand, coming along a level line through a point, first meets the trunk or an arm."""
    triangles = target.skin.triangles
    triangles = triangles[np.isin(target.skin.parts[triangles], _PUSHABLE).any(axis=1)]
    axes = np.stack([fingers, np.cross(along, fingers), along])
    corners = ((target.skin.posed(world) - middle) @ axes.T / hand_m)[triangles]
    near = ((corners.min(axis=1) < 0.5) & (corners.max(axis=1) > -0.5))[:, :2].all(axis=1)
    triangles, corners = triangles[near], corners[near]
    # Twice the area that each ray makes with each edge is the share of the opposite corner.
    flat = corners[None, :, :, :2] - _GRID[:, None, None]
    one, other = np.roll(flat, -1, axis=2), np.roll(flat, -2, axis=2)
    areas = one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0]
    whole = areas.sum(axis=2, keepdims=True)
    shares = areas / np.where(np.abs(whole) > 1e-12, whole, np.nan)
    depths = np.where((shares >= 0).all(axis=2), (shares * corners[..., 2]).sum(axis=2), np.inf)
    first = depths.min(axis=1, initial=np.inf)
    # Rays that pass the body's edge, or catch the tip of an elbow, say nothing of where it lies.
    met = np.sort(first[np.isfinite(first)])
    rays = np.flatnonzero(np.abs(first - (met[len(met) // 3] if len(met) else 0.0)) < 0.45)
    if len(rays) < 3:
        raise JostleError(
            f"{target.body.name}: the hand finds no skin on its trunk; check its map with jostle "
            f"inspect, or give {arg('contact', False)}"
        )
    hit = depths[rays].argmin(axis=1)
    fit = np.linalg.pinv(np.column_stack([np.ones(len(rays)), _GRID[rays]]))
    return Patch(triangles[hit], shares[rays, hit], fit, along)


def followed(target: Puppet, patch: Patch, worlds: Pose) -> tuple[Floats, Floats]:
    """(frames, 3) twice: the middle of a plane that rests on the patch, and its inward normal."""
    wanted, slots = np.unique(patch.vertices, return_inverse=True)
    pieces, first = [], 0
    for mesh in target.skin.meshes:
        own = wanted[(wanted >= first) & (wanted < first + len(mesh.positions))] - first
        first += len(mesh.positions)
        if len(own):
            pieces.append(some_vertices(mesh, own))
    frames = range(len(worlds.rotations))
    posed = np.array([np.vstack([skin(piece, worlds[f]) for piece in pieces]) for f in frames])
    points = np.einsum("pc,fpcx->fpx", patch.shares, posed[:, slots.reshape(-1, 3)])
    middle, up, across = np.moveaxis(patch.fit @ points, 1, 0)
    normal = quat.unit(np.cross(up, across))
    squarely = (normal @ patch.along)[:, None]
    slant = (normal - squarely * patch.along) / np.maximum(squarely, 0.05)
    size = np.maximum(np.linalg.norm(slant, axis=1, keepdims=True), 1e-9)
    normal = quat.unit(patch.along + slant / size * _MOST_SLANT * np.tanh(size / _MOST_SLANT))
    proud = np.einsum("fpx,fx->fp", points - middle[:, None], normal).min(axis=1)
    return middle + proud[:, None] * normal, normal
