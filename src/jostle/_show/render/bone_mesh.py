"""A mesh that shows a bare skeleton's bones."""

import numpy as np

from jostle._core import quat
from jostle._core.mesh import Material, Mesh
from jostle._core.skeleton import Skeleton, forward_kinematics
from jostle._core.skinning import inverse_binds

# An octahedron from the origin to +Y; the last corner follows the child joint.
_CORNERS = np.array([(0, 0, 0), (1, 0.2, 0), (0, 0.2, -1), (-1, 0.2, 0), (0, 0.2, 1), (0, 1, 0)])
_FACES = np.array([face for i in range(1, 5) for face in ((0, i % 4 + 1, i), (5, i, i % 4 + 1))])


def sticks(skeleton: Skeleton) -> Mesh:
    """One spike from each joint to each of its children, and a small one at each root."""
    rest = forward_kinematics(skeleton, skeleton.rest)
    size = float(np.ptp(rest.translations, axis=0).max()) or 1.0
    children = np.arange(len(skeleton))
    parents = np.where(skeleton.parents < 0, children, skeleton.parents)
    spans = rest.translations - rest.translations[parents]
    spans[skeleton.parents < 0] = (0.0, 0.02 * size, 0.0)
    lengths = np.linalg.norm(spans, axis=1)
    radii = np.minimum(0.2 * lengths, 0.018 * size)
    shapes = _CORNERS[_FACES.ravel()] * np.column_stack([radii, lengths, radii])[:, None]
    shapes = quat.rotate(quat.between((0.0, 1.0, 0.0), spans)[:, None], shapes)
    faces = (shapes + rest.translations[parents, None]).reshape(-1, 3, 3)
    normals = quat.unit(np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0]))
    bones = np.where(_FACES.ravel() == 5, children[:, None], parents[:, None]).reshape(-1, 1)
    return Mesh(
        "bones",
        faces.reshape(-1, 3),
        np.arange(len(bones)).reshape(-1, 3),
        bones,
        np.ones(bones.shape),
        children,
        inverse_binds(rest),
        normals=np.repeat(normals, 3, axis=0),
        material=Material("bones", (0.75, 0.33, 0.12, 1.0)),
    )
