"""What a node's morph targets are called, and how strongly it applies them at rest."""

from jostle._core.mesh import MorphKey
from jostle._core.names import printable, unique_names
from jostle._io.gltf.entry import Entry
from jostle._io.gltf.nodes import NodeRig


def rest_weights(top: Entry, rig: NodeRig, index: int) -> dict[MorphKey, float]:
    """A shown node's targets in the file's order. Their group is the node's joint name."""
    node = top.lookup("nodes", index)
    weights, mesh = stated_weights(node), node.follow("mesh", "meshes")
    given = _target_names([mesh, *mesh.children("primitives")], len(weights))
    names = unique_names([name or f"target_{i}" for i, name in enumerate(given)])
    group = rig.skeleton.names[rig.joints[index]]
    return {(group, name): weight for name, weight in zip(names, weights, strict=True)}


def stated_weights(node: Entry) -> list[float]:
    """One for each morph target of the node's mesh."""
    mesh = node.follow("mesh", "meshes")
    count = max((len(each.children("targets")) for each in mesh.children("primitives")), default=0)
    if not count:
        return []
    weights = (node if "weights" in node else mesh).numbers("weights", (), any_count=True).tolist()
    return [*weights, *[0.0] * count][:count]


def _target_names(holders: list[Entry], count: int) -> list[str]:
    """Names are a convention in `extras`: of the mesh, or in VRM 0.x of its primitives."""
    for holder in holders:
        extras = holder.data.get("extras")
        names = extras.get("targetNames") if isinstance(extras, dict) else None
        if isinstance(names, list) and len(names) == count:
            return [printable(name) if isinstance(name, str) else "" for name in names]
    return [""] * count
