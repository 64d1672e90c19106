"""Specks that stand in for the meshes of an animation-only file.

Unreal makes bones only of a skin that a node uses, and glTF lets only a node with a mesh use one
or have its morph weights animated. jostle's reader passes over them.
"""

from collections.abc import Collection
from functools import cache

import numpy as np

from jostle._io.gltf.accessors import VERTEX_DATA
from jostle._io.gltf.draft import Draft
from jostle._io.gltf.entry import Entry, Json
from jostle._io.gltf.extras import noted
from jostle._io.gltf.morphs import stated_weights

_SPECK = 1e-3 * np.array([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])


def add_stand_ins(draft: Draft, top: Entry, morphed: Collection[int]) -> None:
    """For the skinned and the `morphed` nodes of `top`, which the draft has without meshes."""

    @cache
    def place() -> Json:
        return {"POSITION": draft.add_accessor(_SPECK, bounds=True, target=VERTEX_DATA)}

    @cache
    def binding() -> Json:
        layers: Json = {"JOINTS_0": np.zeros((3, 4), np.uint8), "WEIGHTS_0": np.eye(4)[[0, 0, 0]]}
        return {key: draft.add_accessor(each, target=VERTEX_DATA) for key, each in layers.items()}

    def speck(is_skinned: bool) -> Json:
        primitive = {"attributes": place() | (binding() if is_skinned else {})}
        return {"primitives": [primitive], "extras": noted({"stand_in": {}})}

    for index, node in enumerate(top.children("nodes")):
        if "mesh" not in node or not ("skin" in node or index in morphed):
            continue
        source, mesh = node.follow("mesh", "meshes"), speck("skin" in node)
        if index in morphed:
            weights = mesh["weights"] = stated_weights(node)
            mesh["extras"] |= _names(source)
            shape = mesh["primitives"][0] | {"targets": [place()] * len(weights)}
            # three.js makes an object of each primitive, and names a track after each.
            mesh["primitives"] = [
                shape | ({"extras": names} if (names := _names(each)) else {})
                for each in source.children("primitives")
            ]
        own = draft.root["nodes"][index]
        own["mesh"] = draft.add("meshes", ({"name": source.name} if source.name else {}) | mesh)
        if "skin" in node:
            own["skin"] = node.index("skin", "skins")
    if not any("skin" in node for node in draft.root["nodes"]):
        for skin in range(len(top.children("skins"))):
            added = draft.add("nodes", {"mesh": draft.add("meshes", speck(True)), "skin": skin})
            for scene in draft.root.get("scenes", [])[top.integer("scene", 0) :][:1]:
                scene["nodes"] = [*scene.get("nodes", ()), added]


def _names(holder: Entry) -> Json:
    """They stay where they were, so that an engine calls the targets as it does the character's."""
    extras = holder.data.get("extras")
    return {
        key: extras[key] for key in ["targetNames"] if isinstance(extras, dict) and key in extras
    }
