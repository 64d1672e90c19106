"""The part of a prop's mesh that is above a level."""

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.mesh import Mesh
from jostle._core.prop import prop_mesh


def cut_off_below(mesh: Mesh, level_m: float) -> Mesh:
    """It is left open where it is cut."""
    heights = mesh.positions[:, 1] - level_m
    is_up = heights[mesh.triangles] > 0.0
    count = is_up.sum(axis=1)
    crosses = (count == 1) | (count == 2)
    # Corner a is alone on its side, and two new corners lie on its edges to b and to c.
    is_tip = count[crosses] == 1
    alone = (is_up[crosses] == is_tip[:, None]).argmax(axis=1)
    a, b, c = np.take_along_axis(mesh.triangles[crosses], (alone[:, None] + np.arange(3)) % 3, 1).T
    ab, ac = len(heights) + np.arange(2 * len(a)).reshape(2, -1)
    starts, ends = np.tile(a, 2), np.append(b, c)
    shares = (heights[starts] / (heights[starts] - heights[ends]))[:, None]
    pieces = [
        mesh.triangles[count == 3],
        np.column_stack([a, ab, ac])[is_tip],
        np.column_stack([ab, b, c])[~is_tip],
        np.column_stack([ab, c, ac])[~is_tip],
    ]
    used, triangles = np.unique(np.vstack(pieces), return_inverse=True)

    def kept(values: Floats) -> Floats:
        added = values[starts] + shares * (values[ends] - values[starts])
        return np.asarray(np.vstack([values, added])[used])

    others = {"normals": mesh.normals, "uvs": mesh.uvs, "colours": mesh.colours}
    given = {name: kept(values) for name, values in others.items() if values is not None}
    if "normals" in given:
        given["normals"] = quat.unit(given["normals"])
    return prop_mesh(
        mesh.name, kept(mesh.positions), triangles.reshape(-1, 3), mesh.material, **given
    )
