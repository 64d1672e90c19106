"""A region's folds as morph targets of the refined meshes."""

from collections.abc import Iterator

import numpy as np

from jostle._cloth.patch import Patch, directions, lift
from jostle._cloth.profile import KEPT_TO
from jostle._cloth.surface import Surface
from jostle._core import quat
from jostle._core.arrays import Bools, Floats
from jostle._core.mesh import Morph
from jostle._core.skinning import bone_matrices

_STEP = 0.05  # wavelengths to either side, over which slopes are taken
_LEAST_M = 2e-5
_PROBES = 6
_MOST_SHORTFALL = 1.05
# Skinning brings the folds closer together, and turns normals without steepening them.
_STEEPENING = 1.25


def targets_of(
    surface: Surface, is_moved: Bools, patch: Patch, amplitudes_m: Floats
) -> Iterator[tuple[int, int, Morph]]:
    """Each mesh's index, stage and target, at these (stages,) amplitudes.

    `is_moved` is for the surface's triangles. A point that any other triangle has stays put.
    """
    is_held = np.zeros(len(surface.points), dtype=bool)
    is_held[surface.welds[surface.triangles[~is_moved]]] = True
    vertices = np.unique(surface.triangles[is_moved])
    vertices = vertices[~is_held[surface.welds[vertices]]]
    points = surface.points[surface.welds[vertices]]
    amplitudes_m = amplitudes_m * _shortfall(
        patch, surface.points[surface.triangles[is_moved]], amplitudes_m
    )
    heights_m, ways = lift(patch, points) * amplitudes_m, directions(patch, points)
    slopes = _slopes(patch, points, ways) * (_STEEPENING * amplitudes_m[:, None])
    for index, mesh in enumerate(surface.meshes):
        first, end = surface.firsts[index : index + 2]
        for stage in range(patch.folds.stages):
            own = (vertices >= first) & (vertices < end) & (heights_m[:, stage] > _LEAST_M)
            if not own.any():
                continue
            rows = vertices[own] - first
            matrices = bone_matrices(mesh, surface.world)[mesh.bones[rows], :, :3]
            to_world = np.einsum("vs,vsab->vab", mesh.weights[rows], matrices)
            to_bind = np.linalg.pinv(to_world)
            way, slope = (
                np.einsum("vab,vb->va", to_bind, x[own]) for x in (ways, slopes[:, stage])
            )
            positions = np.zeros(mesh.positions.shape, dtype=np.float32)
            positions[rows] = heights_m[own, stage, None] * way
            normals = None
            if mesh.normals is not None:
                # Before it is scaled to length 1, a height field's normal is linear in the height.
                facing = np.einsum("va,va->v", mesh.normals[rows], way / (way**2).sum(1)[:, None])
                normals = np.zeros_like(positions)
                normals[rows] = -facing[:, None] * slope
            yield index, stage, Morph(positions, normals)


def _shortfall(patch: Patch, corners: Floats, amplitudes_m: Floats) -> float:
    """Flat triangles cut the corners of the control curve. This factor gives it back its length."""
    across = (corners - patch.chart.origin) @ patch.chart.axes[1]
    ahead, is_left = np.roll(corners, 1, axis=1), across < 0.0
    is_cut = is_left != np.roll(is_left, 1, axis=1)
    if not is_cut.any():
        return 1.0
    share = (across[is_cut] / (across - np.roll(across, 1, axis=1))[is_cut])[:, None]
    # Each triangle on the curve is cut on two sides.
    ends = (corners[is_cut] + share * (ahead - corners)[is_cut]).reshape(-1, 2, 3)
    first, second = (lift(patch, each[is_cut]) @ amplitudes_m for each in (corners, ahead))
    rises = np.diff((first + share[:, 0] * (second - first)).reshape(-1, 2))[:, 0]
    runs = (1.0 - KEPT_TO) * np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    probes = np.linspace(ends[:, 0], ends[:, 1], _PROBES + 1).reshape(-1, 3)
    exact = np.diff((lift(patch, probes) @ amplitudes_m).reshape(_PROBES + 1, -1), axis=0)
    factors = np.linspace(1.0, _MOST_SHORTFALL, 8)
    lengths = np.hypot(runs, factors[:, None] * rises).sum(axis=1)
    wanted = np.hypot(runs / _PROBES, exact).sum()
    return float(np.interp(wanted, lengths, factors)) if rises.any() else 1.0


def _slopes(patch: Patch, points: Floats, ways: Floats) -> Floats:
    """(points, stages, 3): the gradient of the lift along the cloth."""
    step_m = _STEP * patch.folds.placement.wavelength_m
    across = quat.unit(np.cross(ways, patch.chart.axes[0]))
    slopes = np.zeros((len(points), patch.folds.stages, 3))
    for tangent in (across, np.cross(across, ways)):
        rise = lift(patch, points + step_m * tangent) - lift(patch, points - step_m * tangent)
        slopes += rise[..., None] * tangent[:, None] / (2.0 * step_m)
    return slopes
