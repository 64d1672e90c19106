"""Draco and meshopt undone, so that nothing else has to know of them.

The result is the document that the exporter would have written without compression. Every index
keeps its meaning, and the compressed bytes are gone.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from jostle._io.gltf.accessors import (
    INDEX_DATA,
    VERTEX_DATA,
    WIDTHS,
    bounds_of,
    component_type,
    read_stored,
)
from jostle._io.gltf.decoders import DracoMesh, PackedView, decode_draco, decode_meshopt
from jostle._io.gltf.document import DRACO, MESHOPT, Document, drop_declarations
from jostle._io.gltf.entry import Entry, Json
from jostle._io.limits import MAX_FILE_BYTES, MAX_MAGNITUDE, check_limit

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

_ANY_FOURS = range(4, 257, 4)
_STRIDES = {
    ("ATTRIBUTES", "NONE"): _ANY_FOURS,
    ("ATTRIBUTES", "OCTAHEDRAL"): (4, 8),
    ("ATTRIBUTES", "QUATERNION"): (8,),
    ("ATTRIBUTES", "EXPONENTIAL"): _ANY_FOURS,
    ("ATTRIBUTES", "COLOR"): (4, 8),
    ("TRIANGLES", "NONE"): (2, 4),
    ("INDICES", "NONE"): (2, 4),
}
_BEST_RATIO = 1024  # meshopt spends at least two bits on a byte of each of 256 elements


def decompressed(document: Document) -> Document:
    """The document with plain buffer views and accessors. It takes over the given one's JSON."""
    top = document.top
    views = top.children("bufferViews")
    packed = {i: found for i, view in enumerate(views) if (found := _meshopt_of(view))}
    primitives = [
        primitive
        for mesh in top.children("meshes")
        for primitive in mesh.children("primitives")
        if DRACO in primitive.child("extensions")
    ]
    drop_declarations(top, DRACO, *MESHOPT)
    if not packed and not primitives:
        return document

    plain = replace(document, buffers=_view_contents(document, views, packed))
    for index, view in enumerate(views):
        view.data.update(buffer=index, byteOffset=0, byteLength=len(plain.buffers[index]))
        _drop_extensions(view, *MESHOPT)
    top.data["buffers"] = [{"byteLength": len(content)} for content in plain.buffers]
    # Filters and quantising move values after the exporter has noted their bounds.
    stale = [a for a in top.children("accessors") if a.integer("bufferView", len(views)) in packed]
    for accessor in stale + _unpack_draco(plain, primitives):
        if "min" in accessor and accessor.text("type") in WIDTHS:
            values = read_stored(plain, accessor)
            if len(values) and np.isfinite(values).all():
                accessor.data.update(bounds_of(values))
    return plain


def _meshopt_of(view: Entry) -> Entry | None:
    extensions = view.child("extensions")
    return next((extensions.child(name) for name in MESHOPT if name in extensions), None)


def _drop_extensions(owner: Entry, *names: str) -> None:
    others = {k: v for k, v in owner.child("extensions").data.items() if k not in names}
    owner.data["extensions"] = others
    if not others:
        del owner.data["extensions"]


def _view_contents(document: Document, views: list[Entry], packed: dict[int, Entry]) -> list[bytes]:
    jobs = {index: _packed_view(document, entry) for index, entry in packed.items()}
    stored = {i: document.view(view) for i, view in enumerate(views) if i not in packed}
    size = sum(job.elements * job.stride for job in jobs.values())
    total = size + sum(map(len, stored.values()))
    check_limit(document.top.file, total, MAX_FILE_BYTES, "bytes of unpacked buffers")
    results = _decoded(decode_meshopt, list(jobs.values()), f"{document.top.file}: meshopt", size)
    contents = dict(zip(jobs, results, strict=True))
    return [contents[i] if i in contents else bytes(stored[i]) for i in range(len(views))]


def _packed_view(document: Document, entry: Entry) -> PackedView:
    data, count, stride = document.view(entry), entry.integer("count"), entry.integer("byteStride")
    mode, filter = entry.text("mode"), entry.text("filter", "NONE")
    if stride not in _STRIDES.get((mode, filter), ()):
        raise entry.error(
            f"meshopt has no mode {mode!r:.40} with filter {filter!r:.40} and byteStride {stride}"
        )
    if not 0 < count * stride <= _BEST_RATIO * len(data) or (mode == "TRIANGLES" and count % 3):
        raise entry.error(f"its {len(data)} bytes cannot hold {count} elements of {mode}")
    return PackedView(entry.place, bytes(data), count, stride, mode, filter)


def _decoded(
    decode: Callable[[list[_Job]], list[_Result]], jobs: list[_Job], place: str, size: int
) -> list[_Result]:
    """`size` is the most bytes that sound data would give, which sets how much it may use."""
    if not jobs:
        return []
    from jostle._io.child_process import MEMORY_BYTES, in_child

    memory = min(2**30 + 4 * size, MEMORY_BYTES)
    return in_child(decode, jobs, place=place, timeout_s=60 + size / 5e6, memory_bytes=memory)


def _unpack_draco(document: Document, primitives: list[Entry]) -> list[Entry]:
    """Point the primitives' accessors at their decoded values, and give those accessors."""
    top = document.top
    packings = [primitive.child("extensions", DRACO) for primitive in primitives]
    sources = [packing.index("bufferView", "bufferViews") for packing in packings]
    streams = {i: (top.lookup("bufferViews", i).place, document.buffers[i]) for i in sources}
    size = 500 * sum(len(data) for _, data in streams.values())
    results = _decoded(decode_draco, list(streams.values()), f"{top.file}: Draco", size)
    meshes = dict(zip(streams, results, strict=True))

    spare_views = list(streams)
    claimed: set[int] = set()
    made: dict[tuple[int, int | None, int], int] = {}
    for primitive, packing, source in zip(primitives, packings, sources, strict=True):
        for owner, key, unique_id, values in _draco_values(primitive, packing, meshes[source]):
            index = owner.index(key, "accessors")
            use = (source, unique_id, index)
            if use not in made:
                if index in claimed:  # empty accessors look alike, so optimisers merge them
                    top.data["accessors"].append(dict(top.data["accessors"][index]))
                    index = len(top.data["accessors"]) - 1
                claimed.add(index)
                made[use] = index
                _fill(document, top.lookup("accessors", index), key, values, spare_views)
            owner.data[key] = made[use]
        _drop_extensions(primitive, DRACO)
    return [top.lookup("accessors", index) for index in sorted(claimed)]


def _draco_values(
    primitive: Entry, packing: Entry, mesh: DracoMesh
) -> list[tuple[Entry, str, int | None, NDArray[Any]]]:
    """For each accessor: the object and key that refer to it, Draco's id, and the values."""
    ids, attributes = packing.child("attributes"), primitive.child("attributes")
    arrays = {}
    for key in filter(attributes.__contains__, ids.data):
        values = mesh.attributes.get(ids.integer(key))
        if values is None or not len(values):
            raise ids.error(f"{key!r:.40} is attribute {ids.integer(key)}, which its data lacks")
        if not (np.abs(values) <= MAX_MAGNITUDE).all():
            raise ids.error(f"{key!r:.40} holds a NaN or an endless number")
        arrays[key] = values.reshape(len(values), -1)
    found: list[tuple[Entry, str, int | None, NDArray[Any]]] = [
        (attributes, key, ids.integer(key), values) for key, values in _mended(arrays).items()
    ]
    if len(mesh.triangles):
        if "indices" not in primitive:
            accessors = primitive.root.get("accessors")
            if not found or not isinstance(accessors, list):
                raise primitive.error("it has no attributes")
            accessors.append({"type": "SCALAR", "componentType": 5125})
            primitive.data["indices"] = len(accessors) - 1
        primitive.data["mode"] = 4  # a strip is decoded as a list too
        found.append((primitive, "indices", None, mesh.triangles.reshape(-1, 1)))
    return found


def _mended(arrays: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Quantising leaves unit lengths and sums further from 1 than glTF allows."""
    floats = {key: values.copy() for key, values in arrays.items() if values.dtype.kind == "f"}
    weights = [values for key, values in floats.items() if key.startswith("WEIGHTS_")]
    for values in weights:
        np.maximum(values, 0, out=values)
    total = sum(values.sum(axis=1, keepdims=True, dtype=float) for values in weights)
    for key, values in floats.items():
        if key.startswith("WEIGHTS_"):
            values /= np.where(np.greater(total, 0), total, 1)
        elif key.startswith("COLOR_"):
            np.clip(values, 0, 1, out=values)
        elif key in ("NORMAL", "TANGENT"):
            values[:, :3] /= np.maximum(np.linalg.norm(values[:, :3], axis=1, keepdims=True), 1e-20)
            values[:, 3:] = np.where(values[:, 3:] < 0, -1, 1)
    return arrays | floats


def _fill(
    document: Document, accessor: Entry, key: str, values: NDArray[Any], spare_views: list[int]
) -> None:
    """Store the values in a view of their own: one that held Draco data, while those last."""
    if WIDTHS.get(accessor.text("type")) != values.shape[1]:
        raise accessor.error(f"its type does not fit the {values.shape[1]} numbers that Draco has")
    dtype = component_type(accessor)
    if key == "indices" and (dtype.kind != "u" or values.max() >= np.iinfo(dtype).max):
        # Draco may split vertices, so that there are more than the exporter counted.
        dtype, accessor.data["componentType"] = np.dtype("<u4"), 5125
    if dtype.kind != "f" and values.dtype.kind == "f":
        most = np.iinfo(dtype)
        scale = most.max if accessor.data.get("normalized") else 1
        values = np.clip(np.rint(values.astype(float) * scale), most.min, most.max)
    rows = np.ascontiguousarray(values, dtype).view(np.uint8)
    view: Json = {"target": INDEX_DATA if key == "indices" else VERTEX_DATA}
    if key != "indices" and rows.shape[1] % 4:
        rows = np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4)))
        view["byteStride"] = rows.shape[1]
    root, buffers = accessor.root, document.buffers
    index = spare_views.pop() if spare_views else len(buffers)
    at = slice(index, index + 1)
    buffers[at] = [rows.tobytes()]
    root["buffers"][at] = [{"byteLength": rows.size}]
    root["bufferViews"][at] = [view | {"buffer": index, "byteLength": rows.size}]
    accessor.data.pop("sparse", None)
    accessor.data.update(bufferView=index, byteOffset=0, count=len(values))
