"""A draft without the accessors and bytes that its edits have left unused."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import TypeAlias

from jostle._io.atomic import Chunk
from jostle._io.gltf.accessors import WIDTHS, component_type
from jostle._io.gltf.draft import Draft
from jostle._io.gltf.entry import Entry, Json

_Links: TypeAlias = Iterator[tuple[Entry, str]]

_UNDERSTOOD = (
    *("KHR_materials_", "KHR_texture_", "EXT_texture_", "MSFT_texture_dds", "KHR_node_", "VRM"),
    *("KHR_mesh_quantization", "KHR_lights_punctual", "KHR_xmp", "KHR_animation_pointer"),
)
"""How the names begin of extensions that hold no index of an accessor or a buffer view."""


def pruned(draft: Draft, filed: Entry) -> Draft:
    """What `filed` did not use either is kept. So is everything, if an extension might need it."""
    names = filed.data.get("extensionsUsed") or []
    if not isinstance(names, list) or not all(str(n).startswith(_UNDERSTOOD) for n in names):
        return draft
    root = deepcopy(draft.root)
    top = Entry(root, filed.file, "", root)
    _drop(top, filed, "accessors", _accessor_links)
    _drop(top, filed, "bufferViews", _view_links)
    data, result = memoryview(b"".join(draft.pieces)), Draft(root)
    users: dict[int, list[Entry]] = {}
    for holder, key in _view_links(top):
        users.setdefault(holder.index(key, "bufferViews"), []).append(holder)
    for index, view in enumerate(top.children("bufferViews")):
        start = view.integer("byteOffset", 0)
        content = _trimmed(data[start : start + view.integer("byteLength")], view, users.get(index))
        view.data.update(byteOffset=result.add_bytes(content), byteLength=len(content))
    return result


def _trimmed(content: memoryview, view: Entry, users: list[Entry] | None) -> Chunk:
    """Only the spans that accessors read, which are moved to suit. Packers share one view among
    many meshes."""
    if not users or not all(str(user.data.get("type")) in WIDTHS for user in users):
        return content
    spans: list[list[int]] = []
    kept = 0  # bytes in the spans before the last
    for user in sorted(users, key=lambda user: user.integer("byteOffset", 0)):
        start = user.integer("byteOffset", 0)
        size = component_type(user).itemsize * WIDTHS[user.text("type")]
        end = start + user.integer("count") * (view.integer("byteStride", 0) or size)
        if not spans or start >= spans[-1][1]:
            kept += spans[-1][1] - spans[-1][0] if spans else 0
            spans.append([start - start % 4, end])
        spans[-1][1] = max(spans[-1][1], end + -end % 4)
        if "byteOffset" in user:
            user.data["byteOffset"] = kept + start - spans[-1][0]
    return b"".join(content[start:end] for start, end in spans)


def _drop(top: Entry, filed: Entry, table: str, links: Callable[[Entry], _Links]) -> None:
    # One object may be reached twice, and must be renumbered once.
    now = {(id(e.data), key): (e.data, key, e.index(key, table)) for e, key in links(top)}
    unused = {e.index(key, table) for e, key in links(filed)} - {i for *_, i in now.values()}
    kept: list[Json] = []
    places = {}
    for index, item in enumerate(top.data[table]):
        if index not in unused:
            places[index] = len(kept)
            kept.append(item)
    for holder, key, index in now.values():
        holder[key] = places[index]
    top.data[table] = kept


def _accessor_links(top: Entry) -> _Links:
    for mesh in top.children("meshes"):
        for primitive in mesh.children("primitives"):
            yield from _present(primitive, "indices")
            for holder in (primitive.child("attributes"), *primitive.children("targets")):
                yield from _present(holder, *holder.data)
    for skin in top.children("skins"):
        yield from _present(skin, "inverseBindMatrices")
    for animation in top.children("animations"):
        for sampler in animation.children("samplers"):
            yield from _present(sampler, "input", "output")


def _view_links(top: Entry) -> _Links:
    for image in top.children("images"):
        yield from _present(image, "bufferView")
    for accessor in top.children("accessors"):
        sparse = accessor.child("sparse")
        for holder in (accessor, sparse.child("indices"), sparse.child("values")):
            yield from _present(holder, "bufferView")


def _present(entry: Entry, *keys: str) -> _Links:
    return ((entry, key) for key in keys if key in entry)
