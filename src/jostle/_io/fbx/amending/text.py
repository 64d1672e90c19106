"""An ASCII FBX 7's records, with each value given the type that a binary file stores it in."""

import base64
import re
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from jostle._io.fbx.records import Encoded, Record, Value

_TOKENS = re.compile(
    r'([^\s,:{}";*]+)[ \t]*:'  # a record's name
    r'|("[^"]*"|\*\s*\d+\s*\{[^}]*\}|[^\s,:{}";]+)'  # a value
    r"|([{}])|;[^\r\n]*"
)
_INTEGER = re.compile(r"[-+]?\d+")
_ESCAPES = {"&quot;": '"', "&cr;": "\r", "&lf;": "\n"}
_DEEPEST = 64

_INTEGER_ARRAYS = re.compile(
    r".*Index(es|Array)?|Edges|Materials|Smoothing|TextureId|PolygonGroup|KeyAttr(Flags|RefCount)"
)
_ARRAY_TYPES = {"KeyTime": "i8", "KeyValueFloat": "f4", "Visibility": "b1", "Hole": "b1"}
_IDS = {"C", "Document", "RootNode", "Node", "LocalTime", "ReferenceTime"}
_REALS = {"Default", "DeformPercent", "Link_DeformAcuracy", "Alphas", "CameraOrthoZoom"}
_REALS |= {"ModelUVTranslation", "ModelUVScaling", "Position", "Up", "LookAt", "AudioColor"}
_TITLES = {"SceneInfo", "TextureName", "Media"}
_PROPERTY_TYPES: dict[str, Any] = {
    **dict.fromkeys(("int", "integer", "uinteger", "enum", "bool", "blob"), np.int32),
    **dict.fromkeys(("visibility inheritance", "byte", "ubyte", "ushort"), np.int32),
    **dict.fromkeys(("ktime", "time", "longlong", "ulonglong"), np.int64),
    **{"short": np.int16, "float": np.float32, "distance": np.float32},
}


def text_records(data: bytes) -> tuple[list[Record], int]:
    """The file's sections, and its version."""
    top: list[Any] = []
    inside = [top]
    for name, value, brace in _TOKENS.findall(data.decode("utf-8-sig", "surrogateescape")):
        if name:
            inside[-1].append((name, [], []))
        elif value:
            inside[-1][-1][1].append(value)
        elif brace == "{":
            inside.append(inside[-1][-1][2])
            if len(inside) > _DEEPEST:
                raise ValueError("its records nest too deeply")
        elif brace:
            inside.pop()
    stated = re.search(rb"FBXVersion:\s*(\d+)|FBX (\d)\.(\d)", data)
    version = 7400 if stated is None else int(stated[1] or stated[2] + stated[3] + b"00")
    return [_typed(each, "", version) for each in top], version


def _typed(written: tuple[str, list[str], list[Any]], parent: str, version: int) -> Record:
    name, words, below = written
    children = [_typed(each, name, version) for each in below]
    if name in ("Content", "BinaryData"):
        return Record(name, [b"".join(base64.b64decode(word) for word in words)], children)
    if words and words[0][0] == "*":
        return Record(name, [_array(name, words[0], version)], children)
    kind = np.int64 if name in _IDS or parent == "Objects" else float if name in _REALS else None
    if name == "P":
        kind = _PROPERTY_TYPES.get(words[1][1:-1].lower(), float)
    values = [_string(word) if word[0] == '"' else _number(word, kind) for word in words]
    slot = int(parent == "Objects")
    if (slot or name in _TITLES) and "::" in (title := "".join(map(str, values[slot : slot + 1]))):
        group, _, own = title.partition("::")
        values[slot] = f"{own}\0\1{group}"
    return Record(name, values, children)


def _string(word: str) -> str:
    return (
        re.sub("|".join(_ESCAPES), lambda m: _ESCAPES[m[0]], word[1:-1])
        if "&" in word
        else word[1:-1]
    )


def _number(word: str, kind: Any) -> Value:
    if len(word) == 1 and word.isalpha():
        return Encoded(b"C" + word.encode("ascii"))
    is_whole = _INTEGER.fullmatch(word)
    if kind is None:
        kind = float if not is_whole else np.int32 if abs(int(word)) < 2**31 else np.int64
    if kind is float or kind is np.float32:
        return cast(Value, kind(_real(word)))
    half = 1 << (8 * np.dtype(kind).itemsize - 1)  # unsigned numbers keep their bits
    whole = int(word) if is_whole else int(_real(word))
    return cast(Value, kind((whole + half) % (2 * half) - half))


def _real(word: str) -> float:
    """Windows spells infinity `1.#INF`, and NaN `-1.#IND` or `nan(ind)`."""
    if "#" not in word and "(" not in word:
        return float(word)
    return float(word[0] * (word[0] == "-") + ("inf" if "INF" in word.upper() else "nan"))


def _array(name: str, word: str, version: int) -> NDArray[Any]:
    listed = re.sub(r";[^\r\n]*", "", word[:-1]).partition(":")[2].replace(",", " ").split()
    if name == "KeyAttrDataFloat" and version >= 7200:  # the floats' bits, as integers
        return np.array(listed, dtype=np.int64).astype(np.int32).view(np.float32)
    kind = "i4" if _INTEGER_ARRAYS.fullmatch(name) else _ARRAY_TYPES.get(name, "f8")
    kind = "f4" if name == "KeyAttrDataFloat" else kind
    if kind == "i8":
        return np.array(listed, dtype=np.int64)
    values = np.array([*map(_real, listed)] if "#" in word or "(" in word else listed, dtype=float)
    with np.errstate(all="ignore"):
        return values.astype(np.int64).astype(kind) if kind == "i4" else values.astype(kind)
