"""A glTF being written: its JSON, and one buffer held as the pieces that make it up."""

import base64
import json
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jostle._core.arrays import Floats
from jostle._io.atomic import Chunk, FilePath, write_whole
from jostle._io.gltf.accessors import bounds_of, layout_of
from jostle._io.gltf.entry import Json
from jostle._io.limits import MAX_FILE_BYTES, check_limit
from jostle._io.seals import BLANK_SEAL

_IMAGE_SIGNATURES = (
    (0, b"\x89PNG", "image/png"),
    (0, b"\xff\xd8\xff", "image/jpeg"),
    (8, b"WEBP", "image/webp"),
    (0, b"\xabKTX 20", "image/ktx2"),
    (4, b"ftypavif", "image/avif"),
    (0, b"DDS ", "image/vnd-ms.dds"),
)


@dataclass
class Draft:
    root: Json
    pieces: list[Chunk] = field(default_factory=list)
    size: int = 0
    """Bytes in the buffer so far: always a multiple of 4."""

    def add(self, table: str, item: Json) -> int:
        """Append to a top-level list, and give the new index."""
        items = self.root[table] = self.root.get(table) or []
        items.append(item)
        return len(items) - 1

    def add_bytes(self, data: Chunk) -> int:
        """Append to the buffer, and give the offset."""
        start, padding = self.size, bytes(-len(data) % 4)
        self.pieces += [data, padding]
        self.size += len(data) + len(padding)
        return start

    def add_view(self, data: Chunk, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": self.add_bytes(data), "byteLength": len(data)}
        return self.add("bufferViews", view if target is None else {**view, "target": target})

    def add_accessor(
        self, values: NDArray[Any], *, bounds: bool = False, target: int | None = None
    ) -> int:
        """Store (count, width) values: floats as float32, integers in their own type."""
        values = np.ascontiguousarray(values, "<f4" if values.dtype.kind == "f" else None)
        accessor = {"bufferView": self.add_view(values.data.cast("B"), target)} | layout_of(values)
        return self.add("accessors", accessor | (bounds_of(values) if bounds else {}))

    def embedded_image(self, data: bytes, declared_type: object = None) -> Json:
        """Store an encoded image, and give the keys that refer to it."""
        types = [kind for at, mark, kind in _IMAGE_SIGNATURES if data.startswith(mark, at)]
        kind = types[0] if types else declared_type or "image/png"
        return {"bufferView": self.add_view(data), "mimeType": kind}


class Pack:
    """Many small accessors in one buffer view, with equal arrays stored once.

    Nothing else may add bytes to the draft while it is in use.
    """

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
            offset = draft.add_bytes(key[2]) - view["byteOffset"]
            view["byteLength"] = draft.size - view["byteOffset"]
            accessor = {"bufferView": self._view, "byteOffset": offset} | layout_of(values)
            accessor |= bounds_of(values) if bounds else {}
            self._stored[key] = draft.add("accessors", accessor)
        return self._stored[key]

    def add_keys(self, times_s: Floats, values: Floats) -> Json:
        """A linear sampler of (keys,) times and (count, width) values."""
        times = self.add_accessor(times_s[:, None], bounds=True)
        return {"input": times, "output": self.add_accessor(values)}


def add_channel(animation: Json, node: int, path: str, sampler: Json) -> None:
    samplers = animation["samplers"]
    animation["channels"].append({"sampler": len(samplers), "target": {"node": node, "path": path}})
    samplers.append(sampler)


def write_gltf(draft: Draft, path: FilePath) -> None:
    """As JSON if the name ends in .gltf, and else as a binary container."""
    check_limit(str(path), draft.size, MAX_FILE_BYTES, "bytes")
    write_whole(path, as_gltf(draft) if Path(path).suffix.lower() == ".gltf" else as_glb(draft))


def as_glb(draft: Draft) -> Iterator[Chunk]:
    """The file's bytes as a binary container."""
    buffers = {"buffers": [_buffer(draft)]} if draft.size else {}
    text = _dump(_without_buffers(draft) | buffers)
    text += b" " * (-len(text) % 4)
    binary = [struct.pack("<I4s", draft.size, b"BIN\0"), *draft.pieces] if draft.size else []
    yield struct.pack("<4sII", b"glTF", 2, 20 + len(text) + sum(map(len, binary)))
    yield struct.pack("<I4s", len(text), b"JSON") + text
    yield from binary


def as_gltf(draft: Draft) -> Iterator[Chunk]:
    """The file's bytes as JSON, with the buffer in a data URI."""
    if not draft.size:
        yield _dump(_without_buffers(draft))
        return
    # The URI comes last, so that the buffer can be streamed into it.
    buffer = _buffer(draft) | {"uri": "data:application/octet-stream;base64,"}
    ending = b'"}]}'
    yield _dump(_without_buffers(draft) | {"buffers": [buffer]}).removesuffix(ending)
    left_over = b""
    for piece in draft.pieces:
        data = left_over + piece
        whole = len(data) // 3 * 3
        yield base64.b64encode(data[:whole])
        left_over = data[whole:]
    yield base64.b64encode(left_over) + ending


def _buffer(draft: Draft) -> Json:
    first: Json = (draft.root.get("buffers") or [{}])[0]
    return {key: value for key, value in first.items() if key != "uri"} | {"byteLength": draft.size}


def _without_buffers(draft: Draft) -> Json:
    """With room near the start for the seal, unless the file's own extras can take no key."""
    root = {key: value for key, value in draft.root.items() if key != "buffers"}
    if isinstance(extras := root.get("extras", {}), dict):
        root["extras"] = {"jostleSeal": ""} | extras | {"jostleSeal": BLANK_SEAL}
    return {key: root[key] for key in ("asset", "extras") if key in root} | root


def _dump(root: Json) -> bytes:
    # Half a surrogate pair has no UTF-8, but its backslash form is the JSON that it came from.
    text = json.dumps(root, separators=(",", ":"), ensure_ascii=False)
    return text.encode("utf-8", "backslashreplace")
