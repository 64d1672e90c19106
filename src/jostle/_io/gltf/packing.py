"""Many small accessors in one buffer view."""

import numpy as np

from jostle._core.arrays import Floats
from jostle._io.gltf.accessors import WIDTHS
from jostle._io.gltf.draft import Draft
from jostle._io.gltf.entry import Json

_TYPES = {width: name for name, width in WIDTHS.items()}
_FLOAT = 5126


class Pack:
    """Stores equal arrays once. Nothing else may add bytes to the draft while it is in use."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._view: int | None = None
        self._stored: dict[tuple[int, bool, bytes], int] = {}

    def add_accessor(self, values: Floats, *, bounds: bool = False) -> int:
        """Store (count, width) values as float32."""
        draft, values = self._draft, np.ascontiguousarray(values, "<f4")
        key = (values.shape[1], bounds, values.tobytes())
        if key not in self._stored:
            if self._view is None:
                self._view = draft.add_view(b"")
            view = draft.root["bufferViews"][self._view]
            accessor: Json = {
                "bufferView": self._view,
                "byteOffset": draft.add_bytes(key[2]) - view["byteOffset"],
                "componentType": _FLOAT,
                "count": len(values),
                "type": _TYPES[values.shape[1]],
            }
            view["byteLength"] = draft.size - view["byteOffset"]
            if bounds:
                accessor |= {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
            self._stored[key] = draft.add("accessors", accessor)
        return self._stored[key]
