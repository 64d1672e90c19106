"""Walks over a glTF's nodes. `read_nodes` checks first that they form a tree."""

from collections.abc import Iterable
from dataclasses import replace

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


def parents_of(top: Entry) -> dict[int, int]:
    nodes = enumerate(top.children("nodes"))
    return {child: parent for parent, node in nodes for child in node.indices("children", "nodes")}


def above(top: Entry, nodes: Iterable[int]) -> set[int]:
    """The ancestors of these nodes."""
    parents = parents_of(top)
    found: set[int] = set()
    for node in nodes:
        while node in parents and parents[node] not in found:
            found.add(node := parents[node])
    return found


def default_scene(top: Entry) -> Entry:
    """Empty if the file has none."""
    if not (scenes := top.children("scenes")):
        return replace(top, data={})
    return scenes[top.index("scene", "scenes") if "scene" in top else 0]


def scene_nodes(top: Entry) -> list[int]:
    """Those of the default scene, and the joints of its skins, in the file's order."""
    nodes, shown = top.children("nodes"), below(top, default_scene(top).indices("nodes", "nodes"))
    if not shown:
        return list(range(len(nodes)))
    skins = [nodes[node].follow("skin", "skins") for node in shown if "skin" in nodes[node]]
    joints = {joint for skin in skins for joint in skin.indices("joints", "nodes")}
    return sorted(shown | joints | above(top, shown | joints))
