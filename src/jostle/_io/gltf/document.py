"""A glTF's JSON and the bytes that it refers to."""

import base64
import json
import struct
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from jostle._core.errors import FormatError, warn
from jostle._io.gltf.entry import Entry
from jostle._io.limits import MAX_FILE_BYTES, check_limit
from jostle._io.text import decoded
from jostle._io.uris import note_reference, outside_allowed, referenced

MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
DRACO = "KHR_draco_mesh_compression"
_CUT_SHORT = "the file is cut short, so copy or download it again"


@dataclass(frozen=True, eq=False)
class Document:
    """Never changed once read, so that a character can be saved any number of times."""

    top: Entry
    folder: Path
    allow_outside: bool
    buffers: list[bytes] = field(repr=False)
    _images: dict[int, bytes | None] = field(default_factory=dict, repr=False)

    def view(self, view: Entry) -> memoryview:
        """The bytes of a buffer view."""
        buffer = self.buffers[view.index("buffer", "buffers")]
        start = view.integer("byteOffset", 0)
        end = start + view.integer("byteLength")
        if end > len(buffer):
            raise view.error(f"it ends at byte {end} of a buffer of {len(buffer)}")
        return memoryview(buffer)[start:end]

    def image(self, index: int) -> bytes | None:
        """An image, still encoded. One that cannot be had is None, with a warning."""
        if index not in self._images:
            image = self.top.lookup("images", index)
            if "bufferView" in image:
                self._images[index] = bytes(self.view(image.follow("bufferView", "bufferViews")))
            else:
                try:
                    self._images[index] = _resource(image, self.folder, self.allow_outside)
                except FormatError as error:
                    self._images[index] = None
                    warn(f"{error} (going on without this texture)")
        return self._images[index]


def open_document(path: Path) -> Document:
    """Read a .gltf or GLB container and its buffers, still compressed if they are."""
    data = path.read_bytes()
    text, binary = _split_glb(path.name, data) if data[:4] == b"glTF" else (data, None)
    top = _parse_json(path.name, text)
    if not (version := str(top.child("asset").data.get("version", "2.0"))).startswith("2"):
        raise top.child("asset").error(f"it is glTF {version!r:.40}", "export it as glTF 2.0")
    folder, allow_outside = path.parent.absolute(), outside_allowed()
    for image in top.children("images"):  # they are read only when they are wanted
        if isinstance(uri := image.data.get("uri"), str) and uri[:5].lower() != "data:":
            note_reference(path.name, folder, unquote(uri), uri)
    buffers, total, unused = [], 0, _meshopt_fallbacks(top)
    for index, buffer in enumerate(top.children("buffers")):
        if index in unused:
            buffers.append(b"")
            continue
        embedded = binary if index == 0 and "uri" not in buffer else None
        content = _resource(buffer, folder, allow_outside) if embedded is None else embedded
        length = buffer.integer("byteLength")
        if len(content) < length:
            raise buffer.error(f"it has {len(content)} of its {length} bytes", _CUT_SHORT)
        total += length
        check_limit(buffer.place, total, MAX_FILE_BYTES, "bytes of buffers")
        buffers.append(content[:length])
    return Document(top, folder, allow_outside, buffers)


def drop_declarations(top: Entry, *extensions: str) -> None:
    """Take these off the file's lists of extensions, once nothing uses them."""
    for key in ("extensionsUsed", "extensionsRequired"):
        if isinstance(names := top.data.get(key), list):
            top.data[key] = [name for name in names if name not in extensions]
            if not top.data[key]:
                del top.data[key]


def _meshopt_fallbacks(top: Entry) -> set[int]:
    """The buffers that only stand for what meshopt unpacks. Most have no bytes at all."""
    replaced: set[int] = set()
    needed: set[int] = set()
    for view in top.children("bufferViews"):
        extensions = view.child("extensions")
        if packings := [extensions.child(name) for name in MESHOPT if name in extensions]:
            replaced.add(view.index("buffer", "buffers"))
        needed.update(entry.integer("buffer", 0) for entry in packings or [view])
    return replaced - needed


def _split_glb(name: str, data: bytes) -> tuple[bytes, bytes | None]:
    if len(data) < 20:
        raise FormatError(f"{name}: byte {len(data)}: it ends inside its header; {_CUT_SHORT}")
    version, length = struct.unpack_from("<II", data, 4)
    if version != 2:
        raise FormatError(f"{name}: byte 4: it is GLB version {version}; export it as glTF 2.0")
    if length > len(data):
        raise FormatError(f"{name}: byte {len(data)}: it should have {length} bytes; {_CUT_SHORT}")
    chunks: dict[bytes, bytes] = {}
    start = 12
    while start + 8 <= length and b"BIN\0" not in chunks:
        size, kind = struct.unpack_from("<I4s", data, start)
        if start + 8 + size > len(data):
            raise FormatError(f"{name}: byte {start}: a chunk runs past the end; {_CUT_SHORT}")
        if size == 0:
            break
        chunks.setdefault(kind, data[start + 8 : start + 8 + size])
        start += 8 + size
    if b"JSON" not in chunks:
        raise FormatError(f"{name}: byte 12: it has no JSON chunk; export the file again")
    return chunks[b"JSON"].rstrip(b"\0"), chunks.get(b"BIN\0")


def _parse_json(name: str, text: bytes) -> Entry:
    try:
        try:
            root = json.loads(text)
        except UnicodeDecodeError:
            root = json.loads(decoded(text))
            warn(f"{name}: its JSON is not UTF-8, as glTF requires, so check its names")
    except json.JSONDecodeError as error:
        raise FormatError(
            f"{name}: line {error.lineno}, column {error.colno}: its JSON is broken or cut short "
            f"({error.msg}); copy or export the file again"
        ) from error
    except (RecursionError, ValueError) as error:
        raise FormatError(
            f"{name}: its JSON is nested too deeply or holds an endless number; export it again"
        ) from error
    if not isinstance(root, dict) or "asset" not in root:
        raise FormatError(f"{name}: it is JSON but not glTF (no asset); give a model or a motion")
    return Entry(root, name, "", root)


def _resource(entry: Entry, folder: Path, allow_outside: bool) -> bytes:
    """What a URI holds."""
    uri = entry.text("uri")
    if uri[:5].lower() == "data:":
        kind, _, payload = uri.partition(",")
        try:
            content = unquote_to_bytes(payload)
            return base64.b64decode(content + b"==") if kind.endswith(";base64") else content
        except ValueError as error:
            raise entry.error("its data URI is not valid base64") from error
    # Some exporters forget to escape a percent sign.
    return referenced(entry.place, folder, unquote(uri), uri, allow_outside=allow_outside)
