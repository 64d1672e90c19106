"""Triangles, skin weights and morph targets, as accessors."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jostle._core.arrays import Floats, Ints
from jostle._io.gltf.accessors import (
    CODES,
    INDEX_DATA,
    VERTEX_DATA,
    bounds_of,
    layout_of,
)
from jostle._io.gltf.draft import Draft
from jostle._io.gltf.entry import Json

_MOST_SPARSE_SHARE = 0.7  # with its indices, a sparse accessor saves little beyond this


def add_triangles(draft: Draft, triangles: Ints, vertices: int) -> int:
    corners = triangles.reshape(-1, 1).astype(_index_type(vertices))
    return draft.add_accessor(corners, target=INDEX_DATA)


def add_integers(draft: Draft, values: NDArray[Any], like: Json) -> int:
    """A vertex attribute of the type of the accessor `like`, with each row on four bytes."""
    rows = np.pad(values, ((0, 0), (0, -values[0].nbytes % 4 // values.itemsize)))
    view = draft.add_view(rows.tobytes(), VERTEX_DATA)
    draft.root["bufferViews"][view]["byteStride"] = rows[0].nbytes
    kept = {key: like[key] for key in ("componentType", "type", "normalized") if key in like}
    return draft.add("accessors", kept | {"bufferView": view, "count": len(values)})


def add_target(draft: Draft, moves: Mapping[str, Floats]) -> Json:
    """A morph target from (vertices, 2 to 4) changes by attribute; sparse if few vertices move."""
    arrays = {key: np.asarray(values, "<f4") for key, values in moves.items()}
    is_moved = np.any([values.any(axis=1) for values in arrays.values()], axis=0)
    if is_moved.mean() > _MOST_SPARSE_SHARE:
        return {
            key: draft.add_accessor(values, bounds=key == "POSITION", target=VERTEX_DATA)
            for key, values in arrays.items()
        }
    is_moved[0] |= not is_moved.any()  # glTF allows an accessor with no data, but not all importers
    rows = np.flatnonzero(is_moved).astype(_index_type(len(is_moved)))
    indices = {"bufferView": draft.add_view(rows.tobytes()), "componentType": CODES[rows.dtype]}
    target = {}
    for key, values in arrays.items():
        stored = {"bufferView": draft.add_view(values[rows].tobytes())}
        sparse = {"count": len(rows), "indices": dict(indices), "values": stored}
        accessor = layout_of(values) | {"sparse": sparse}
        accessor |= bounds_of(values) if key == "POSITION" else {}
        target[key] = draft.add("accessors", accessor)
    return target


def _index_type(vertices: int) -> str:
    return "<u2" if vertices < 0xFFFF else "<u4"


def influences(joints: Ints, weights: Floats) -> dict[str, Floats | Ints]:
    """Sets of four, heaviest first because many engines read only one, and no joint twice."""
    weights = np.array(weights, dtype=float)
    for slot in range(weights.shape[1]):
        repeats = joints[:, slot + 1 :] == joints[:, slot, None]
        weights[:, slot] += np.sum(weights[:, slot + 1 :] * repeats, axis=1)
        weights[:, slot + 1 :][repeats] = 0
    padding = ((0, 0), (0, -weights.shape[1] % 4))
    joints, weights = np.pad(joints, padding), np.pad(weights, padding)
    order = np.argsort(-weights, axis=1, kind="stable")
    weights = np.take_along_axis(weights / weights.sum(axis=1, keepdims=True), order, axis=1)
    stored = weights.astype(np.float32)
    joints = np.where(stored > 0, np.take_along_axis(joints, order, axis=1), 0).astype("<u2")
    sets: dict[str, Floats | Ints] = {}
    for index, start in enumerate(range(0, int(stored.any(axis=0).sum()), 4)):
        sets[f"JOINTS_{index}"] = joints[:, start : start + 4]
        sets[f"WEIGHTS_{index}"] = stored[:, start : start + 4]
    return sets
