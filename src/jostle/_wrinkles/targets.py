"""A region's folds as morph targets of the refined meshes."""

from collections.abc import Iterator

import numpy as np

from jostle._rig import quat
from jostle._rig.arrays import Bools, Floats
from jostle._rig.mesh import Morph
from jostle._rig.skinning import bone_matrices
from jostle._wrinkles.patch import Patch, directions, lift
from jostle._wrinkles.surface import Surface

_STEP = 0.05  # wavelengths to either side, over which slopes are taken
_LEAST_M = 2e-5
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


def _slopes(patch: Patch, points: Floats, ways: Floats) -> Floats:
    """(points, stages, 3): the gradient of the lift along the cloth."""
    step_m = _STEP * patch.folds.placement.wavelength_m
    across = quat.unit(np.cross(ways, patch.chart.axes[0]))
    slopes = np.zeros((len(points), patch.folds.stages, 3))
    for tangent in (across, np.cross(across, ways)):
        rise = lift(patch, points + step_m * tangent) - lift(patch, points - step_m * tangent)
        slopes += rise[..., None] * tangent[:, None] / (2.0 * step_m)
    return slopes
