"""Polygons to triangles."""

import numpy as np

from jostle._core.arrays import Floats, Ints

_MOST_CLIPPED = 500  # corners; clipping ears is cubic at worst


def triangulated(faces: Ints, points: Floats) -> tuple[Ints, Ints]:
    """(triangles, 3) corners, and each triangle's face.

    `faces` is (faces, 2): a first corner and a count. `points` is (corners, 3).
    """
    triangles, owners = [np.zeros((0, 3), dtype=np.int64)], [np.zeros(0, dtype=np.int64)]
    for size in sorted(set(faces[:, 1].tolist()) - {0, 1, 2}):
        chosen = np.flatnonzero(faces[:, 1] == size)
        second = np.arange(1, size - 1)
        fans = np.tile(np.column_stack([0 * second, second, second + 1]), (len(chosen), 1, 1))
        if 3 < size <= _MOST_CLIPPED:
            outlines = points[faces[chosen, :1] + np.arange(size)]
            spokes = outlines[:, 1:] - outlines[:, :1]
            areas = np.cross(spokes[:, :-1], spokes[:, 1:])
            normals = areas.sum(axis=1)
            is_folded = (np.einsum("fta,fa->ft", areas, normals) < 0).any(axis=1)
            for face in np.flatnonzero(is_folded):
                fans[face] = _clipped(outlines[face], normals[face])
        triangles.append((fans + faces[chosen, 0, None, None]).reshape(-1, 3))
        owners.append(np.repeat(chosen, size - 2))
    return np.concatenate(triangles), np.concatenate(owners)


def _clipped(outline: Floats, normal: Floats) -> list[list[int]]:
    """A concave polygon, cut an ear at a time."""
    left, triangles = list(range(len(outline))), []
    while len(left) > 2:
        for tip in range(len(left)):
            ear = [left[tip - 1], left[tip], left[(tip + 1) % len(left)]]
            corners = outline[ear]
            inward = np.cross(normal, np.roll(corners, -1, axis=0) - corners)
            others = outline[[corner for corner in left if corner not in ear]]
            is_covered = (np.einsum("pea,ea->pe", others[:, None] - corners, inward) >= 0).all(1)
            if inward[0] @ (corners[2] - corners[0]) > 0 and not is_covered.any():
                break
        # An outline that crosses itself may have no ear, and then loses its last corner.
        triangles.append(ear)
        left.remove(ear[1])
    return triangles
