"""What a file is, from its first bytes."""

import codecs
import re
from pathlib import Path
from typing import Literal

from jostle._errors import FormatError

_HEAD_BYTES = 1 << 16
_FBX = "FBX is not supported; convert it to GLB or BVH with Blender (File > Import, then Export)"
_C3D = "C3D markers are not supported; solve them to a skeleton in your mocap tool and export BVH"
_FOREIGN = {
    "Kaydara FBX Binary": _FBX,
    "; FBX": _FBX,
    "version https://git-lfs": "it is a Git LFS pointer, not the file itself; run `git lfs pull`",
    "PK\x03\x04": "it is a ZIP archive; unpack it and give the file inside",
    "\x1f\x8b": "it is compressed with gzip; unpack it first",
    "BLENDER": "it is a Blender scene; export it as GLB",
    "<": "it is a web page or XML, not a model; download it again, or export it as GLB or BVH",
}


def sniff(path: Path) -> Literal["BVH", "glTF"]:
    """Which reader the file needs, or an error that says what it is instead."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    text = head.decode(wide_encoding(head) or "latin-1", "replace").removeprefix("ï»¿").lstrip()
    if not text:
        raise FormatError(f"{path.name}: it is empty; export or download it again")
    if re.match(r'glTF|\{\s*(?:["}]|\Z)', text):
        return "glTF"
    for start, refusal in _FOREIGN.items():
        if text.startswith(start):
            raise FormatError(f"{path.name}: {refusal}")
    if re.search(r"(?i)(?:^|[\r\n])[ \t]*(?:HIERARCHY\b|ROOT\s[^{]{0,200}\{)", text):
        return "BVH"
    suffix = path.suffix.lower()
    if suffix == ".fbx":
        refusal = _FBX
    elif suffix == ".c3d" or (head[1:2] == b"P" and head[0] < 32):
        refusal = _C3D
    elif suffix == ".bvh":
        refusal = "line 1: it does not start with HIERARCHY, so it is not BVH; export it again"
    elif suffix in (".glb", ".gltf", ".vrm"):
        refusal = "byte 0: it starts as neither GLB nor JSON, so it is not glTF; export it again"
    else:
        refusal = "it is not BVH, glTF, GLB or VRM; convert it to one of these with Blender"
    raise FormatError(f"{path.name}: {refusal}")


def wide_encoding(head: bytes) -> str | None:
    """The codec of a text file that starts like this, if it has more than a byte a letter."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if len(head) >= 8 and not any(head[1:8:2]) and all(head[0:8:2]):
        return "utf-16-le"
    return None
