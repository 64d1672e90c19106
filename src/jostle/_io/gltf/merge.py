"""Nodes copied from one glTF to another, with all that they use and every index made right."""

from collections.abc import Callable, Collection, Iterable
from copy import deepcopy
from typing import Any

from jostle._io.gltf.draft import Draft, add_channel
from jostle._io.gltf.entry import Entry, Json
from jostle._io.gltf.samplers import sampler_of

_SHARED = {
    "KHR_lights_punctual": "lights",
    "KHR_materials_variants": "variants",
    "KHR_xmp_json_ld": "packets",
}
"""Extensions that keep a list at the top of the file, which objects refer into."""
_WITHOUT_INDICES = ("KHR_node_visibility", "KHR_node_selectability", "KHR_node_hoverability")
_SURFACES = ("materials", "textures", "images", "samplers")
"""Their extensions refer to nothing but textures and images, and do so in the usual way."""
_TRANSFORM = {"name", "translation", "rotation", "scale", "matrix"}
_LINKS = {
    "nodes": {"mesh": "meshes", "skin": "skins", "camera": "cameras"},
    "primitives": {"indices": "accessors", "material": "materials"},
    "skins": {"inverseBindMatrices": "accessors"},
    "textures": {"source": "images", "sampler": "samplers"},
    "accessors": {"bufferView": "bufferViews"},
}
"""For each kind of object, its keys that are plain indices, and the lists that they index."""


class Graft:
    """One source's way into a draft. Each object is copied once, when it is first needed."""

    def __init__(
        self, source: Draft, name: str, into: Draft, images: dict[bytes, int] | None = None
    ) -> None:
        """`name` is the source's, for errors. Grafts that share `images` store each image once."""
        self.top = Entry(source.root, name, "", source.root)
        self.into = into
        self.nodes: dict[int, int] = {}
        """The source's nodes to their copies."""
        self.dropped: set[str] = set()
        """Extensions that were left out, since nothing says which of their numbers are indices."""
        self._buffer = memoryview(b"".join(source.pieces))
        self._copies: dict[tuple[str, int], int] = {}
        self._images = {} if images is None else images

    def add_nodes(self, nodes: Iterable[int], bare: Collection[int] = ()) -> list[int]:
        """Copy these nodes, and give the copies that have no parent among them.

        Those in `bare` keep only their transform. Every skin of theirs comes too, used or not.
        """
        self.nodes = {node: self.into.add("nodes", {}) for node in nodes}
        for node, index in self.nodes.items():
            entry = self.top.lookup("nodes", node)
            below = dict.fromkeys(entry.indices("children", "nodes"))
            copy = {key: value for key, value in entry.data.items() if key != "children"}
            if node in bare:
                copy = {key: copy[key] for key in copy.keys() & _TRANSFORM}
            if children := [self.nodes[child] for child in below if child in self.nodes]:
                copy["children"] = children
            self.into.root["nodes"][index] = self._linked("nodes", entry, deepcopy(copy))
        skins = self.top.children("skins")
        for index, skin in enumerate(skins):
            if self.nodes.keys() >= set(skin.indices("joints", "nodes")):
                self._copy("skins", index)
        inner = {
            c for i in self.nodes.values() for c in self.into.root["nodes"][i].get("children", ())
        }
        return [index for index in self.nodes.values() if index not in inner]

    def add_channels(self, animation: Entry, into: Json) -> None:
        """Append to an animation those of another's channels that drive the copied nodes."""
        samplers = animation.children("samplers")
        for channel in animation.children("channels"):
            target = channel.child("target")
            if "node" not in target or target.index("node", "nodes") not in self.nodes:
                continue
            sampler, node = sampler_of(channel, samplers), self.nodes[target.index("node", "nodes")]
            keys = {key: self._follow(sampler, key, "accessors") for key in ("input", "output")}
            add_channel(into, node, target.text("path"), sampler.data | keys)

    def declare_extensions(self) -> None:
        """List in the draft the source's extensions that came along. Call it last."""
        present = _extensions_in(self.into.root) | {"KHR_mesh_quantization"}
        for key in ("extensionsUsed", "extensionsRequired"):
            listed = self.top.data.get(key)
            names = [n for n in listed if isinstance(n, str)] if isinstance(listed, list) else []
            if kept := [name for name in names if name in present]:
                self.into.root[key] = list(dict.fromkeys([*self.into.root.get(key, ()), *kept]))
        self.dropped |= self.top.child("extensions").data.keys() - _SHARED.keys()

    def _follow(self, entry: Entry, key: str, table: str) -> int:
        return self._copy(table, entry.index(key, table))

    def _copy(self, table: str, index: int) -> int:
        if (table, index) not in self._copies:
            entry = self.top.lookup(table, index)
            copy = self._linked(table, entry, deepcopy(entry.data))
            self._copies[table, index] = self.into.add(table, copy)
        return self._copies[table, index]

    def _linked(self, table: str, entry: Entry, copy: Json) -> Json:
        """The copy of an object, made to refer to copies."""
        for key, other in _LINKS.get(table, {}).items():
            if copy.get(key) is not None:
                copy[key] = self._follow(entry, key, other)
        relink: Callable[[Entry, Json], None] | None = {
            "bufferViews": self._view,
            "images": self._image,
            "accessors": self._sparse,
            "meshes": self._mesh,
            "skins": self._skin,
            "materials": self._textures,
        }.get(table)
        if relink is not None:
            relink(entry, copy)
        if "extensions" in copy:
            self._extensions(table, entry.child("extensions"), copy)
        return copy

    def _bytes(self, view: Entry) -> memoryview:
        start = view.integer("byteOffset", 0)
        return self._buffer[start : start + view.integer("byteLength")]

    def _view(self, entry: Entry, copy: Json) -> None:
        copy |= {"buffer": 0, "byteOffset": self.into.add_bytes(self._bytes(entry))}

    def _image(self, entry: Entry, copy: Json) -> None:
        if "bufferView" in entry:
            content = bytes(self._bytes(entry.follow("bufferView", "bufferViews")))
            if content not in self._images:
                self._images[content] = self.into.add_view(content)
            copy["bufferView"] = self._images[content]

    def _sparse(self, entry: Entry, copy: Json) -> None:
        for part in ("indices", "values") if "sparse" in entry else ():
            view = self._follow(entry.child("sparse", part), "bufferView", "bufferViews")
            copy["sparse"][part]["bufferView"] = view

    def _mesh(self, entry: Entry, copy: Json) -> None:
        for primitive, own in zip(
            entry.children("primitives"), copy.get("primitives") or (), strict=True
        ):
            self._linked("primitives", primitive, own)
            own["attributes"] = self._attributes(primitive.child("attributes"))
            if "targets" in primitive:
                own["targets"] = list(map(self._attributes, primitive.children("targets")))

    def _attributes(self, entry: Entry) -> Json:
        return {key: self._follow(entry, key, "accessors") for key in entry.data if key in entry}

    def _skin(self, entry: Entry, copy: Json) -> None:
        joints = entry.indices("joints", "nodes")
        if not self.nodes.keys() >= set(joints):
            raise entry.error("some of its joints are outside the scene")
        copy["joints"] = [self.nodes[joint] for joint in joints]
        if (
            copy.pop("skeleton", None) is not None
            and entry.index("skeleton", "nodes") in self.nodes
        ):
            copy["skeleton"] = self.nodes[entry.index("skeleton", "nodes")]

    def _textures(self, entry: Entry, copy: Json) -> None:
        """A material, or an extension of one, holds each texture under a key that says so."""
        for key, value in copy.items():
            if isinstance(value, dict) and key != "extras":
                if "texture" in key.lower() and "index" in value:
                    value["index"] = self._follow(entry.child(key), "index", "textures")
                else:
                    self._textures(entry.child(key), value)

    def _extensions(self, table: str, entry: Entry, owner: Json) -> None:
        copies = {
            name: self._extension(table, name, entry.child(name), copy)
            for name, copy in (owner.pop("extensions") or {}).items()
            if copy is not None
        }
        self.dropped |= {name for name, copy in copies.items() if copy is None}
        if kept := {name: copy for name, copy in copies.items() if copy is not None}:
            owner["extensions"] = kept

    def _extension(self, table: str, name: str, entry: Entry, copy: Json) -> Json | None:
        if name in ("KHR_lights_punctual", "KHR_xmp_json_ld"):
            key = _SHARED[name].removesuffix("s")
            return copy | {key: self._shared(name, entry, entry.integer(key))}
        if name == "KHR_materials_variants":
            for mapping, own in zip(
                entry.children("mappings"), copy.get("mappings") or (), strict=True
            ):
                own["material"] = self._follow(mapping, "material", "materials")
                listed = mapping.numbers("variants", (), any_count=True).astype(int).tolist()
                own["variants"] = [self._shared(name, mapping, index) for index in listed]
            return copy
        if name == "EXT_mesh_gpu_instancing":
            return copy | {"attributes": self._attributes(entry.child("attributes"))}
        if name == "VRMC_node_constraint":
            for kind, own in (copy.get("constraint") or {}).items():
                if kind in ("roll", "aim", "rotation"):
                    source = entry.child("constraint", kind).index("source", "nodes")
                    if source not in self.nodes:
                        return None
                    own["source"] = self.nodes[source]
            return copy
        if table == "textures" and "source" in entry:
            return copy | {"source": self._follow(entry, "source", "images")}
        return copy if table in _SURFACES or name in _WITHOUT_INDICES else None

    def _shared(self, name: str, user: Entry, index: int) -> int:
        """An item of an extension's own list. Equal items, such as variants of one name, merge."""
        key = _SHARED[name]
        items = self.top.child("extensions", name).children(key)
        if not 0 <= index < len(items):
            raise user.error(f"it refers to {index}, but there are {len(items)} {key}")
        lists = self.into.root.setdefault("extensions", {}).setdefault(name, {key: []})
        if items[index].data not in lists[key]:
            lists[key].append(items[index].data)
        return int(lists[key].index(items[index].data))


def _extensions_in(root: Json) -> set[str]:
    names: set[str] = set()
    pending: list[Any] = [value for key, value in root.items() if key != "accessors"]
    names.update(root.get("extensions", ()))
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            if isinstance(value.get("extensions"), dict):
                names.update(value["extensions"])
            pending += [inner for key, inner in value.items() if key != "extras"]
        elif isinstance(value, list):
            pending += value
    return names
