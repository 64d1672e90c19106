"""Flat shading, which glTF asks for where a mesh has no normals."""

from dataclasses import replace

import numpy as np

from jostle._core import quat
from jostle._core.mesh import Mesh
from jostle._core.topology import area_vectors, distinct_rows


def with_normals(mesh: Mesh) -> Mesh:
    """A mesh without morphs that has no normals gets those of its faces, so that it shades flat."""
    if mesh.normals is not None or mesh.morphs or not len(mesh.triangles):
        return mesh
    normals = quat.unit(area_vectors(mesh.positions, mesh.triangles)).repeat(3, axis=0)
    corners = mesh.triangles.ravel()
    firsts, renumbered = distinct_rows(np.column_stack([np.rint(1e3 * normals), corners]))
    used = corners[firsts]
    return replace(
        mesh,
        positions=mesh.positions[used],
        triangles=renumbered.reshape(-1, 3).astype(mesh.triangles.dtype),
        bones=mesh.bones[used],
        weights=mesh.weights[used],
        normals=normals[firsts],
        uvs=None if mesh.uvs is None else mesh.uvs[used],
        colours=None if mesh.colours is None else mesh.colours[used],
    )
