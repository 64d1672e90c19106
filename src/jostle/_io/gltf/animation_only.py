"""A glTF with only its nodes, skins and animations, for engines that share one mesh."""

from pathlib import Path

from jostle._core.errors import arg, warn
from jostle._io.gltf.accessors import WIDTHS, read_floats
from jostle._io.gltf.document import Document
from jostle._io.gltf.draft import Draft, Pack, add_channel
from jostle._io.gltf.entry import Entry, Json
from jostle._io.gltf.extras import note_of
from jostle._io.gltf.morphs import stated_weights
from jostle._io.gltf.samplers import sampler_of
from jostle._io.gltf.stand_ins import add_stand_ins

_NODE_KEYS = ("name", "children", "translation", "rotation", "scale", "matrix")


def without_surfaces(full: Draft, name: str, newest: int | None) -> Draft:
    """Every node keeps its index, name and transform. `newest` counts the animations to keep.

    The skins stay, with their bind matrices, because importers make an armature from them. Meshes
    that they or the morph tracks need become specks.
    """
    root: Json = full.root | {"buffers": [{}]}
    top = Entry(root, name, "", root)
    document = Document(top, Path(), allow_outside=False, buffers=[b"".join(full.pieces)])
    draft = Draft({key: full.root[key] for key in ("asset", "scene") if key in top})
    pack = Pack(draft)

    def copy(owner: Entry, key: str) -> int:
        return pack.add_accessor(read_floats(document, owner, key, *WIDTHS), bounds=key == "input")

    for scene in top.children("scenes"):
        draft.add("scenes", _only(scene, "name", "nodes"))
    for node in top.children("nodes"):
        is_prop = note_of(node, "prop") is not None
        draft.add("nodes", _only(node, *_NODE_KEYS, *["extras"] * is_prop))
    for skin in top.children("skins"):
        binds = {  # in views of their own, since one view may not serve two uses
            key: draft.add_accessor(read_floats(document, skin, key, "MAT4"))
            for key in _only(skin, "inverseBindMatrices")
        }
        draft.add("skins", _only(skin, "name", "joints", "skeleton") | binds)
    animations = top.children("animations")[-(newest or 0) :]
    aims = [each.child("target") for own in animations for each in own.children("channels")]
    add_stand_ins(draft, top, {aim.index("node", "nodes") for aim in aims if _is_morph(aim)})
    animated: set[int] = set()
    for animation in animations:
        kept: Json = {"channels": [], "samplers": []}
        samplers = animation.children("samplers")
        for channel in animation.children("channels"):
            target, sampler = channel.child("target"), sampler_of(channel, samplers)
            if "node" in target and (
                (path := target.text("path")) != "weights" or _is_morph(target)
            ):
                animated.add(node_index := target.index("node", "nodes"))
                data = {key: copy(sampler, key) for key in ("input", "output")}
                add_channel(kept, node_index, path, _only(sampler, "interpolation") | data)
        if len(kept["channels"]) < len(animation.children("channels")):
            warn(f"{name}: animation of materials needs the meshes, so it is left out")
        if kept["channels"]:
            draft.add("animations", _only(animation, "name", "extras") | kept)
    if not all(top.lookup("nodes", node).name for node in animated):
        warn(
            f"{name}: some of its joints have no names, by which engines bind a clip from another "
            f"file; name them, or leave out {arg('animation_only')}"
        )
    return draft


def _is_morph(target: Entry) -> bool:
    if "node" not in target or target.text("path") != "weights":
        return False
    return "mesh" in (node := target.follow("node", "nodes")) and bool(stated_weights(node))


def _only(entry: Entry, *keys: str) -> Json:
    return {key: entry.data[key] for key in keys if key in entry}
