"""What a file is, from its first bytes."""

import codecs
import re
import string
from pathlib import Path
from typing import Literal

from jostle._core.errors import FormatError
from jostle._io.unsupported_formats import foreign

FORMATS = "BVH, FBX, glTF, GLB, VRM, VRMA, C3D, NPY or NPZ"
BODY_MARK = "jostle-body"
"""The `format` of a body file, which tells it from a glTF."""
_HEAD_BYTES = 1 << 16


def sniff(path: Path) -> Literal["BVH", "glTF", "FBX", "C3D", "NumPy", "body"]:
    """Which reader the file needs, or an error that says what it is instead."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    text = head.decode(_wide_encoding(head) or "latin-1", "replace").removeprefix("ï»¿")
    text = text.lstrip(string.whitespace)
    if not text:
        raise FormatError(f"{path.name}: it is empty; export or download it again")
    if re.match(rb"\x93NUMPY|PK\x03\x04.{26}[^\0]{0,200}?\.npy", head, re.DOTALL):
        return "NumPy"
    is_json = text.startswith("{") or path.suffix.lower() == ".json"
    if is_json and re.search(rf'"format"\s*:\s*"{BODY_MARK}"', text):
        return "body"
    suffix = path.suffix.lower()
    if re.match(r'glTF|\{\s*(?:["}]|\Z)', text) and suffix not in (".duf", ".dsf"):
        return "glTF"
    if re.match(r"Kaydara FBX Binary|; FBX", text) or re.search(r"(?m)^FBXHeaderExtension:", text):
        return "FBX"
    start = text.encode("latin-1", "replace")
    if foreign(start, ""):  # its content may hold anything, a BVH too
        raise FormatError(f"{path.name}: it is {foreign(start, suffix)}")
    if re.search(r"(?i)(?:^|[\r\n])[ \t]*(?:HIERARCHY\b|ROOT\s[^{]{0,200}\{)", text):
        return "BVH"
    # The first byte is the parameters' block, which is nearly always 2.
    if head[1:2] == b"P" and head[0] < 32 and b"\0" in head[:512]:
        return "C3D"
    if what := foreign(start, suffix):
        refusal = f"it is {what}"
    elif suffix == ".fbx":
        refusal = "byte 0: it has no FBX header, so it is not FBX; export it again"
    elif suffix == ".c3d":
        refusal = "byte 0: it has no C3D header, so it is not C3D; export it again"
    elif suffix in (".npy", ".npz"):
        refusal = "byte 0: it has no NumPy header; save it with numpy.save or numpy.savez"
    elif suffix == ".bvh":
        refusal = "line 1: it does not start with HIERARCHY, so it is not BVH; export it again"
    elif suffix in (".glb", ".gltf", ".vrm", ".vrma"):
        refusal = "byte 0: it starts as neither GLB nor JSON, so it is not glTF; export it again"
    else:
        refusal = f"it is not {FORMATS}; convert it to one of these with Blender"
    raise FormatError(f"{path.name}: {refusal}")


def _wide_encoding(head: bytes) -> str | None:
    """The codec of a text file that starts like this, if it has more than a byte a letter."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if len(head) >= 8 and not any(head[1:8:2]) and all(head[0:8:2]):
        return "utf-16-le"
    return None
