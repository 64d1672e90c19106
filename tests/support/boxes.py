"""Boxes, as the text of an OBJ or as the nodes of a glTF or an FBX."""

import numpy as np

from jostle._core import quat

CUBE = np.indices((2, 2, 2)).reshape(3, -1).T.astype(float)
QUADS = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)
TRIANGLES = QUADS[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def corners(low, high):
    return np.add(low, CUBE * np.subtract(high, low))


def obj_text(inward=False, **boxes):
    """Each box is its eight corners."""
    lines = []
    for name, points in boxes.items():
        lines += [f"o {name}", *(f"v {x:.6f} {y:.6f} {z:.6f}" for x, y, z in points)]
        lines += ["f {} {} {} {}".format(*quad[:: -1 if inward else 1] - 8) for quad in QUADS]
    return "\n".join(lines) + "\n"


def add_box(gltf, name, points, parent=None, **node):
    primitive = {"attributes": {"POSITION": gltf.accessor(points)}}
    primitive["indices"] = gltf.accessor(TRIANGLES.ravel(), "u2")
    mesh = gltf.add("meshes", {"primitives": [primitive]})
    index = gltf.add("nodes", {"name": name, "mesh": mesh, **node})
    if parent is None:
        gltf.root["scenes"][0]["nodes"].append(index)
    else:
        gltf.nodes[parent].setdefault("children", []).append(index)
    return index


def extent(prop, frame=0):
    """(2, 3): the lowest and highest corner of it in the world."""
    move, turn, scale = (
        track[min(frame, len(track) - 1)]
        for track in (prop.translations, prop.rotations, prop.scales)
    )
    points = move + quat.rotate(turn, scale * np.vstack([m.positions for m in prop.meshes]))
    return np.array([points.min(axis=0), points.max(axis=0)])
