"""Props as plain glTF nodes, and their tracks as channels of the scene's animation."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.facets import with_normals
from jostle._core.mesh import Mesh
from jostle._core.names import unique_names
from jostle._core.prop import Prop, needed_rows, until
from jostle._io.gltf.build import add_primitive, material_adder
from jostle._io.gltf.draft import Draft, Pack, add_channel
from jostle._io.gltf.entry import Json
from jostle._io.gltf.extras import noted


def add_beside(
    draft: Draft, props: Mapping[str, Prop], animations: Sequence[Json], animation_only: bool
) -> None:
    """Put props in the default scene of a character's glTF, playing in each of these animations."""
    for table in ("materials", "textures", "scenes"):  # they may be those of the file that was read
        if table in draft.root:
            draft.root[table] = list(draft.root[table] or ())
    taken = [str(node.get("name")) for node in draft.root["nodes"]]
    names = unique_names([*taken, *props])[len(taken) :]  # engines bind by name
    below = {child for node in draft.root["nodes"] for child in node.get("children") or ()}
    roots = [node for node in range(len(taken)) if node not in below]
    nodes = add_props(draft, dict(zip(names, props.values(), strict=True)), animation_only)
    if not draft.root.get("scenes"):
        draft.root["scene"] = draft.add("scenes", {})
    scenes, shown = draft.root["scenes"], int(draft.root.get("scene") or 0)
    scenes[shown] = scenes[shown] | {"nodes": [*(scenes[shown].get("nodes") or roots), *nodes]}
    for animation in animations:
        mark = animation["extras"]["jostle"]
        add_tracks(draft, nodes, props.values(), animation, (mark["frames"] - 1) / mark["fps"])


def add_props(draft: Draft, props: Mapping[str, Prop], animation_only: bool) -> list[int]:
    """Give their nodes, each of which rests as in its first frame. Copies share one mesh."""
    material = material_adder(draft)

    @cache
    def mesh(parts: tuple[Mesh, ...]) -> int:
        primitives = [add_primitive(draft, with_normals(part), (), material) for part in parts]
        return draft.add("meshes", {"name": parts[0].name, "primitives": primitives})

    nodes = []
    for name, prop in props.items():
        note = {"name": name, "fps": float(prop.fps), "scenery": bool(prop.scenery)}
        node: Json = {"name": name, "extras": noted({"prop": note})}
        node |= {path: track[0].tolist() for path, track in _tracks(prop).items()}
        if prop.meshes and not animation_only:
            node["mesh"] = mesh(prop.meshes)
        nodes.append(draft.add("nodes", node))
    return nodes


def add_tracks(
    draft: Draft, nodes: list[int], props: Iterable[Prop], animation: Json, end_s: float = np.inf
) -> None:
    """No key comes after `end_s`, where it would lengthen the clip."""
    pack = Pack(draft)
    for index, whole in zip(nodes, props, strict=True):
        prop, times_s = until(whole, end_s)
        for path, track in _tracks(prop).items():
            if len(track) > 1:
                keys = np.flatnonzero(needed_rows(track))
                add_channel(animation, index, path, pack.add_keys(times_s[keys], track[keys]))


def _tracks(prop: Prop) -> dict[str, Floats]:
    turns = quat.continuous(prop.rotations)
    return {"translation": prop.translations, "rotation": turns, "scale": prop.scales}
