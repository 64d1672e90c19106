"""Walks over a glTF's nodes, once `read_nodes` has shown that they form a tree."""

from collections.abc import Iterable

from jostle._io.gltf.entry import Entry


def below(top: Entry, roots: Iterable[int]) -> set[int]:
    """These nodes and all under them."""
    found: set[int] = set()
    pending = list(roots)
    while pending:
        if (node := pending.pop()) not in found:
            found.add(node)
            pending += top.lookup("nodes", node).indices("children", "nodes")
    return found


def above(top: Entry, nodes: Iterable[int]) -> set[int]:
    """The ancestors of these nodes."""
    parents = {
        child: parent
        for parent, node in enumerate(top.children("nodes"))
        for child in node.indices("children", "nodes")
    }
    found: set[int] = set()
    for node in nodes:
        while node in parents and parents[node] not in found:
            found.add(node := parents[node])
    return found


def scene_nodes(top: Entry) -> list[int]:
    """Those of the default scene, and the joints of its skins, in the file's order."""
    nodes, scenes = top.children("nodes"), top.children("scenes")
    chosen = top.index("scene", "scenes") if "scene" in top else 0
    shown = below(top, scenes[chosen].indices("nodes", "nodes") if scenes else ())
    if not shown:
        return list(range(len(nodes)))
    skins = [nodes[node].follow("skin", "skins") for node in shown if "skin" in nodes[node]]
    joints = {joint for skin in skins for joint in skin.indices("joints", "nodes")}
    return sorted(shown | joints | above(top, shown | joints))
