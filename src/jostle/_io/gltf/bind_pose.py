"""The bind pose of a glTF that has a skin and no mesh, as an export of animation alone has."""

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._io.gltf.accessors import read_floats
from jostle._io.gltf.reader import GltfOrigin


def bind_turns(origin: GltfOrigin) -> dict[int, Floats]:
    """Joint to (4,) world rotation, by the first skin. Empty if that is mirrored or degenerate."""
    skins = origin.document.top.children("skins")
    if not skins or "inverseBindMatrices" not in skins[0]:
        return {}
    nodes = skins[0].indices("joints", "nodes")
    columns = read_floats(origin.document, skins[0], "inverseBindMatrices", "MAT4")
    # Stored by columns, an inverse rotation reads as the rotation itself.
    linear = columns.reshape(-1, 4, 4)[: len(nodes), :3, :3].astype(float)
    if len(linear) < len(nodes) or not (np.linalg.det(linear) > 0).all():
        return {}
    turns = dict(zip(nodes, quat.from_matrix(quat.unit(linear)), strict=True))
    return {joint: turns[node] for node, joint in origin.rig.joints.items() if node in turns}
