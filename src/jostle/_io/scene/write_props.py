"""Props as plain glTF nodes, and their tracks as channels of the scene's animation."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.mesh import Mesh
from jostle._core.prop import Prop, needed_rows
from jostle._io.gltf.build import add_primitive, material_adder
from jostle._io.gltf.draft import Draft, Pack, add_channel
from jostle._io.gltf.entry import Json
from jostle._io.gltf.extras import noted


def add_props(
    draft: Draft, props: Mapping[str, Prop], animation: Json, animation_only: bool
) -> list[int]:
    """Give their nodes, each of which rests as in its first frame. Copies share one mesh."""
    material = material_adder(draft)

    @cache
    def mesh(parts: tuple[Mesh, ...]) -> int:
        primitives = [add_primitive(draft, part, (), material) for part in parts]
        return draft.add("meshes", {"name": parts[0].name, "primitives": primitives})

    nodes = []
    for name, prop in props.items():
        note = {"name": name, "fps": float(prop.fps), "scenery": bool(prop.scenery)}
        node: Json = {"name": name, "extras": noted({"prop": note})}
        node |= {path: track[0].tolist() for path, track in _tracks(prop).items()}
        if prop.meshes and not animation_only:
            node["mesh"] = mesh(prop.meshes)
        nodes.append(draft.add("nodes", node))
    pack = Pack(draft)
    for index, prop in zip(nodes, props.values(), strict=True):
        for path, track in _tracks(prop).items():
            if len(track) > 1:
                keys = np.flatnonzero(needed_rows(track))
                add_channel(animation, index, path, pack.add_keys(keys / prop.fps, track[keys]))
    return nodes


def _tracks(prop: Prop) -> dict[str, Floats]:
    turns = quat.continuous(prop.rotations)
    return {"translation": prop.translations, "rotation": turns, "scale": prop.scales}
