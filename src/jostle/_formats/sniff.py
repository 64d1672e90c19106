"""What a file is, from its first bytes."""

import codecs
import re
from pathlib import Path
from typing import Literal

from jostle._errors import FormatError

FORMATS = "BVH, FBX, glTF, GLB, VRM, VRMA or C3D"
BODY_MARK = "jostle-body"
"""The `format` of a body file, which tells it from a glTF."""
_HEAD_BYTES = 1 << 16
_FOREIGN = {
    "version https://git-lfs": "it is a Git LFS pointer, not the file itself; run `git lfs pull`",
    "PK\x03\x04": "it is a ZIP archive; unpack it and give the file inside",
    "\x1f\x8b": "it is compressed with gzip; unpack it first",
    "BLENDER": "it is a Blender scene; export it as GLB",
    "<": "it is a web page or XML, not a model; download it again, or export it as GLB or BVH",
}


def sniff(path: Path) -> Literal["BVH", "glTF", "FBX", "C3D", "body"]:
    """Which reader the file needs, or an error that says what it is instead."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    text = head.decode(wide_encoding(head) or "latin-1", "replace").removeprefix("ï»¿").lstrip()
    if not text:
        raise FormatError(f"{path.name}: it is empty; export or download it again")
    is_json = text.startswith("{") or path.suffix.lower() == ".json"
    if is_json and re.search(rf'"format"\s*:\s*"{BODY_MARK}"', text):
        return "body"
    if re.match(r'glTF|\{\s*(?:["}]|\Z)', text):
        return "glTF"
    if re.match(r"Kaydara FBX Binary|; FBX", text) or re.search(r"(?m)^FBXHeaderExtension:", text):
        return "FBX"
    for start, refusal in _FOREIGN.items():
        if text.startswith(start):
            raise FormatError(f"{path.name}: {refusal}")
    if re.search(r"(?i)(?:^|[\r\n])[ \t]*(?:HIERARCHY\b|ROOT\s[^{]{0,200}\{)", text):
        return "BVH"
    # The first byte is the parameters' block, which is nearly always 2.
    if head[1:2] == b"P" and head[0] < 32 and b"\0" in head[:512]:
        return "C3D"
    suffix = path.suffix.lower()
    if suffix == ".fbx":
        refusal = "byte 0: it has no FBX header, so it is not FBX; export it again"
    elif suffix == ".c3d":
        refusal = "byte 0: it has no C3D header, so it is not C3D; export it again"
    elif suffix == ".bvh":
        refusal = "line 1: it does not start with HIERARCHY, so it is not BVH; export it again"
    elif suffix in (".glb", ".gltf", ".vrm", ".vrma"):
        refusal = "byte 0: it starts as neither GLB nor JSON, so it is not glTF; export it again"
    else:
        refusal = f"it is not {FORMATS}; convert it to one of these with Blender"
    raise FormatError(f"{path.name}: {refusal}")


def wide_encoding(head: bytes) -> str | None:
    """The codec of a text file that starts like this, if it has more than a byte a letter."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if len(head) >= 8 and not any(head[1:8:2]) and all(head[0:8:2]):
        return "utf-16-le"
    return None
