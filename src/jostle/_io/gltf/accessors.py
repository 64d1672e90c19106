"""Accessors and their arrays: strided, sparse and quantised ones too."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from jostle._core.arrays import Floats, Ints
from jostle._io.gltf.document import Document
from jostle._io.gltf.entry import Entry, Json
from jostle._io.limits import MAX_ELEMENTS, MAX_MAGNITUDE, check_limit

COMPONENTS = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
CODES = {np.dtype(dtype): code for code, dtype in COMPONENTS.items()}
FLOAT = 5126
VERTEX_DATA, INDEX_DATA = 34962, 34963
"""The targets of buffer views."""
_TYPES = {width: name for name, width in WIDTHS.items()}
_FEW_ELEMENTS = 1 << 16


def layout_of(values: NDArray[Any]) -> Json:
    """What an accessor says of (count, width) values."""
    kind = _TYPES[values.shape[1]]
    return {"componentType": CODES[values.dtype], "count": len(values), "type": kind}


def bounds_of(values: NDArray[Any]) -> Json:
    return {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}


def read_floats(document: Document, owner: Entry, key: str, *types: str) -> Floats:
    """(count, width) finite float32, from the accessor that `owner[key]` refers to."""
    accessor = owner.follow(key, "accessors")
    stored = _elements(document, accessor, key, types)
    values = stored.astype(np.float32)
    if accessor.data.get("normalized") and stored.dtype.kind != "f":
        values = np.maximum(values / np.iinfo(stored.dtype).max, -1)
    is_sound = np.abs(values) <= MAX_MAGNITUDE
    if not is_sound.all():
        row, column = np.argwhere(~is_sound)[0]
        raise accessor.error(f"element {row} of this {key} holds {values[row, column]}")
    return values


def read_integers(document: Document, owner: Entry, key: str, *types: str) -> Ints:
    """(count, width) int64, from the accessor that `owner[key]` refers to."""
    if owner.follow(key, "accessors").integer("componentType") == FLOAT:
        # Against the specification, but early exporters stored joint indices as floats.
        return read_floats(document, owner, key, *types).astype(np.int64)
    return _elements(document, owner.follow(key, "accessors"), key, types).astype(np.int64)


def read_stored(document: Document, accessor: Entry) -> NDArray[Any]:
    """(count, width) values in the type that they are stored in."""
    return _elements(document, accessor, "jostle", tuple(WIDTHS))


def _elements(
    document: Document, accessor: Entry, use: str, types: tuple[str, ...]
) -> NDArray[Any]:
    kind, count = accessor.text("type"), accessor.integer("count")
    if kind not in types:
        raise accessor.error(f"its type is {kind!r:.40} but {use} needs {' or '.join(types)}")
    dtype, width = component_type(accessor), WIDTHS[kind]
    if "bufferView" in accessor:
        values = _stored(document, accessor, dtype, count, width)
    else:
        check_limit(accessor.place, count, MAX_ELEMENTS, "elements")
        present = sum(map(len, document.buffers))
        if count > max(_FEW_ELEMENTS, 16 * present):
            raise accessor.error(
                f"it has no data, and {count} elements in a file of {present} bytes"
            )
        values = np.zeros((count, width), dtype=dtype)
    if "sparse" in accessor:
        sparse = accessor.child("sparse")
        changed, indices = sparse.integer("count"), sparse.child("indices")
        rows = _stored(document, indices, component_type(indices), changed, 1)[:, 0]
        if rows.dtype.kind != "u" or (rows >= count).any():
            raise indices.error(f"they are not all indices below {count}")
        values = values.copy()
        values[rows] = _stored(document, sparse.child("values"), dtype, changed, width)
    return values


def component_type(entry: Entry) -> np.dtype[Any]:
    code = entry.integer("componentType")
    if code not in COMPONENTS:
        raise entry.error(f"componentType {code} is not one of glTF's")
    return np.dtype(COMPONENTS[code])


def _stored(
    document: Document, entry: Entry, dtype: np.dtype[Any], count: int, width: int
) -> NDArray[Any]:
    """A read-only window on the buffer."""
    view = entry.follow("bufferView", "bufferViews")
    data, start, size = document.view(view), entry.integer("byteOffset", 0), dtype.itemsize * width
    stride = view.integer("byteStride", 0) or size
    if stride < size:
        raise view.error(f"byteStride is {stride} but its elements take {size} bytes")
    if count == 0:
        return np.zeros((0, width), dtype=dtype)
    end = start + (count - 1) * stride + size
    if end > len(data):
        raise entry.error(f"its {count} elements need {end} bytes but its view has {len(data)}")
    return np.ndarray((count, width), dtype, data, start, (stride, dtype.itemsize))
