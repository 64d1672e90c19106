"""What a node's morph targets are called, and how strongly it applies them at rest."""

from jostle._formats.gltf.entry import Entry
from jostle._formats.gltf.nodes import NodeRig
from jostle._rig.mesh import MorphKey
from jostle._rig.names import printable, unique_names


def rest_weights(top: Entry, rig: NodeRig, index: int) -> dict[MorphKey, float]:
    """A shown node's targets in the file's order. Their group is the node's joint name."""
    node = top.lookup("nodes", index)
    mesh = node.follow("mesh", "meshes")
    primitives = mesh.children("primitives")
    count = max((len(primitive.children("targets")) for primitive in primitives), default=0)
    if not count:
        return {}
    given = _target_names([mesh, *primitives], count)
    names = unique_names([name or f"target_{i}" for i, name in enumerate(given)])
    weights = (node if "weights" in node else mesh).numbers("weights", (), any_count=True).tolist()
    group = rig.skeleton.names[rig.joints[index]]
    return {(group, name): weights[i] if i < len(weights) else 0.0 for i, name in enumerate(names)}


def _target_names(holders: list[Entry], count: int) -> list[str]:
    """Names are a convention in `extras`: of the mesh, or in VRM 0.x of its primitives."""
    for holder in holders:
        extras = holder.data.get("extras")
        names = extras.get("targetNames") if isinstance(extras, dict) else None
        if isinstance(names, list) and len(names) == count:
            return [printable(name) if isinstance(name, str) else "" for name in names]
    return [""] * count
