"""The tree of records that an FBX is, and its binary form."""

import struct
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from jostle._io.limits import MAX_FILE_BYTES, check_limit

MAGIC = b"Kaydara FBX Binary  \0\x1a\0"
VERSION, WIDE_VERSION = 7400, 7500
"""From the second on, a record's offset and sizes have 64 bits."""

# Autodesk's SDK refuses a file unless its id, creation time and footer agree by an unpublished
# rule. These three are known to.
_FILE_ID = bytes.fromhex("28b32aebb624ccc2bfc8b02aa92bfcf1")
_CREATION_TIME = "1970-01-01 10:00:00:000"
_FOOTER_ID = bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e")
_LAST_BYTES = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
_ALWAYS_CLOSED = ("AnimationStack", "AnimationLayer")  # or the SDK passes over them
_ARRAY_CODES = {"f4": b"f", "f8": b"d", "i4": b"i", "i8": b"l", "b1": b"b", "u1": b"c"}
_NUMBER_CODES = {"f4": b"F", "f8": b"D", "i2": b"Y", "i4": b"I", "i8": b"L"}

Piece: TypeAlias = bytes | memoryview


class Encoded(bytes):
    """One property as a binary file holds it, from its type code on."""


@dataclass(frozen=True, eq=False)
class Each:
    """A property that differs among the records of an `Alike`."""

    values: NDArray[Any]
    """(records,) numbers or (records, length) arrays, of the type to store."""


Value: TypeAlias = bool | int | float | str | bytes | np.generic | NDArray[Any] | Each
"""Its type says how it is stored: bool as C, int as I, float as D, str as S, bytes as R, and
numpy's int16, int64 and float32 as Y, L and F. So an id or a time must be an `np.int64`. An array
of float32, float64, int32, int64, bool or uint8 is stored flat and uncompressed."""


class Packed(Protocol):
    """Records of another file, which are copied without being decoded."""

    def packed_at(self, offset: int, version: int) -> Piece: ...


class Record(NamedTuple):
    name: str
    values: Sequence[Value] = ()
    children: Sequence["Record | Alike | Packed"] = ()


class Alike(NamedTuple):
    """Many records of one shape and size, which are encoded at the speed of one."""

    records: int
    shape: Record


def record(name: str, *values: Value) -> Record:
    """One without children."""
    return Record(name, values)


def deflated(array: NDArray[Any]) -> Encoded:
    """An array, compressed. That is slow, so it is for one that many records share."""
    data = zlib.compress(array.tobytes(), 1)
    return Encoded(_array_head(array.dtype, array.size, len(data), encoding=1) + data)


def encoded(records: Sequence[Record], version: int = VERSION) -> list[Piece]:
    """A whole file, in pieces.

    The header's `FBXVersion`, `FileId` and `CreationTime` are set here, whatever was given.
    """
    header, *rest = (each for each in records if each.name not in ("FileId", "CreationTime"))
    stated = [
        record("FBXVersion", version) if isinstance(c, Record) and c.name == "FBXVersion" else c
        for c in header.children
    ]
    identity = [record("FileId", _FILE_ID), record("CreationTime", _CREATION_TIME)]
    encoder = _Encoder(version, MAGIC + struct.pack("<I", version))
    encoder.add([header._replace(children=stated), *identity, *rest])
    padding = 16 - (encoder.at + len(_FOOTER_ID) + 4) % 16
    footer = _FOOTER_ID + bytes(4 + padding) + struct.pack("<I", version) + bytes(120)
    return [*encoder.pieces, footer + _LAST_BYTES]


class _Encoder:
    """Each record starts with the offset of its end, so what is inside it is laid out first."""

    def __init__(self, version: int, start: bytes = b"") -> None:
        self.version, self.at = version, len(start)
        self.is_wide = version >= WIDE_VERSION
        self.head = struct.Struct("<QQQB" if self.is_wide else "<IIIB")
        self.pieces: list[Any] = [start]
        self.heads: list[tuple[int, int]] = []
        """Each record's start and end."""

    def add(self, records: Iterable[Record | Alike | Packed]) -> None:
        """A list of records, and the empty one that closes it."""
        for each in records:
            if isinstance(each, Record):
                self._record(each)
            elif not isinstance(each, Alike):
                self.pieces.append(each.packed_at(self.at, self.version))
                self.at += len(self.pieces[-1])
            elif each.records:
                self._alike(each)
        self.pieces.append(bytes(self.head.size))
        self.at += self.head.size

    def _record(self, each: Record) -> None:
        name, values, children = each
        pieces, slot, start = self.pieces, len(self.pieces), self.at
        pieces.append(b"")
        size = 0
        for value in values:
            for piece in _STORE[type(value)](value):
                pieces.append(piece)
                size += len(piece)
        spelt = name.encode("utf-8", "surrogateescape")
        self.at += self.head.size + len(spelt) + size
        if children or not values or name in _ALWAYS_CLOSED:
            self.add(children)
        self._check_size()
        pieces[slot] = self.head.pack(self.at, len(values), size, len(spelt)) + spelt
        self.heads.append((start, self.at))

    def _alike(self, alike: Alike) -> None:
        """One is encoded at offset 0, and the rows of a table are filled in from it."""
        first = _Encoder(self.version)
        first._record(alike.shape)
        table = np.empty((alike.records, first.at), np.uint8)
        table[:] = np.frombuffer(
            b"".join(bytes(len(p)) if isinstance(p, _Column) else p for p in first.pieces), np.uint8
        )
        at = 0
        for piece in first.pieces:
            if isinstance(piece, _Column):
                table[:, at : at + len(piece)] = piece.rows
            at += len(piece)
        offsets = self.at + first.at * np.arange(alike.records)
        self.at += table.size
        self._check_size()
        kind = np.dtype("<u8" if self.is_wide else "<u4")
        for start, end in first.heads:
            table[:, start : start + kind.itemsize].view(kind)[:, 0] = offsets + end
        self.pieces.append(table.reshape(-1).data)

    def _check_size(self) -> None:
        """Within the limit, 32 bits hold every offset."""
        if self.at > MAX_FILE_BYTES:
            check_limit("the FBX", self.at, MAX_FILE_BYTES, "bytes")


@dataclass(frozen=True, eq=False)
class _Column:
    rows: NDArray[np.uint8]

    def __len__(self) -> int:
        return int(self.rows.shape[1])


def _array_head(kind: np.dtype[Any], count: int, size: int, encoding: int = 0) -> bytes:
    return _ARRAY_CODES[kind.str[1:]] + struct.pack("<III", count, encoding, size)


def _array(array: NDArray[Any]) -> tuple[Piece, ...]:
    data = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
    return _array_head(array.dtype, array.size, array.nbytes), data


def _each(each: Each) -> tuple[bytes, _Column]:
    values = np.ascontiguousarray(each.values)
    column = _Column(values.reshape(len(values), -1).view(np.uint8))
    if values.ndim == 1:
        return _NUMBER_CODES[values.dtype.str[1:]], column
    return _array_head(values.dtype, values.shape[1], len(column)), column


@lru_cache(maxsize=1024)
def _text(text: str) -> tuple[bytes]:
    data = text.encode("utf-8", "surrogateescape")
    return (b"S" + len(data).to_bytes(4, "little") + data,)


def _number(code: bytes, form: str) -> Callable[[Any], tuple[bytes]]:
    pack = struct.Struct(f"<c{form}").pack
    return lambda value: (pack(code, value),)


_STORE: dict[type, Callable[[Any], Sequence[Any]]] = {
    bool: _number(b"C", "?"),
    np.int16: _number(b"Y", "h"),
    int: _number(b"I", "i"),
    np.int32: _number(b"I", "i"),
    np.int64: _number(b"L", "q"),
    np.float32: _number(b"F", "f"),
    float: _number(b"D", "d"),
    np.float64: _number(b"D", "d"),
    str: _text,
    bytes: lambda data: (b"R" + struct.pack("<I", len(data)), data),
    Encoded: lambda data: (data,),
    np.ndarray: _array,
    Each: _each,
}
