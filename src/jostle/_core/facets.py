"""The meshes of props, changed: given flat shading, or put where they stand."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.mesh import Mesh
from jostle._core.prop import Prop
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


def reshaped(mesh: Mesh, linear: Floats, shift: Floats | float = 0.0) -> Mesh:
    """Under a (3, 3) matrix and a shift. It still faces outwards in a mirror."""
    x, y, z = linear
    across = np.cross([y, z, x], [z, x, y])  # the inverse's transpose, times the determinant
    sign = -1 if across[0] @ x < 0 else 1
    return replace(
        mesh,
        positions=(mesh.positions @ linear.T + shift).astype(np.float32),
        triangles=mesh.triangles[:, ::sign],
        normals=None if mesh.normals is None else quat.unit(sign * mesh.normals @ across.T),
    )


def as_one(props: Iterable[Prop]) -> Prop:
    """Their meshes where they start, around the origin."""
    meshes = []
    for prop in props:
        linear = quat.to_matrix(prop.rotations[0]) * prop.scales[0]
        meshes += [reshaped(mesh, linear, prop.translations[0]) for mesh in prop.meshes]
    return Prop(tuple(meshes))
