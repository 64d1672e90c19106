"""A binary FBX's records, left as their bytes until one is opened.

What does not make sense raises one of `DAMAGE`.
"""

import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jostle._io.fbx.records import MAGIC, WIDE_VERSION, Encoded, Record, Value
from jostle._io.limits import MAX_FILE_BYTES

DAMAGE = (struct.error, zlib.error, LookupError, ValueError, TypeError, OverflowError)

_FIRST = len(MAGIC) + 4
_LENGTH, _ARRAY = struct.Struct("<I"), struct.Struct("<III")
_ID = struct.Struct("<cq")
_NUMBERS: dict[int, tuple[struct.Struct, Any]] = {
    ord(code): (struct.Struct(f"<{form}"), kind)
    for code, form, kind in zip(
        "YILFD", "hiqfd", (np.int16, int, np.int64, np.float32, float), strict=True
    )
}
_ARRAYS = dict(zip(b"fdilbc", ("<f4", "<f8", "<i4", "<i8", "b1", "u1"), strict=True))


class _File:
    def __init__(self, data: bytes) -> None:
        self.data, self.version = data, _LENGTH.unpack_from(data, len(MAGIC))[0]
        self.offset = np.dtype("<u8" if self.version >= WIDE_VERSION else "<u4")
        self.head = struct.Struct("<QQQB" if self.version >= WIDE_VERSION else "<IIIB")
        self.top = self.records(_FIRST, len(data))
        # A record's children follow its values, so one pass meets every record at any depth.
        starts, at, end = [], _FIRST, self.top[-1].end
        unpack, size = self.head.unpack_from, self.head.size
        while at < end:
            following, _, length, letters = unpack(data, at)
            if following:
                starts.append(at)
            at += size + letters + length
        self.starts = np.array(starts)
        self.ends = self.offsets(np.frombuffer(data, np.uint8))[self.starts].astype(np.int64)
        if at != end or not ((self.starts < self.ends) & (self.ends <= end)).all():
            raise ValueError("its records overlap")

    def offsets(self, data: NDArray[np.uint8]) -> NDArray[Any]:
        """A view of the offset that would start at each byte."""
        return np.ndarray(len(data) - self.offset.itemsize + 1, self.offset, data, 0, (1,))

    def records(self, at: int, end: int) -> list["Stored"]:
        found, data, unpack, size = [], self.data, self.head.unpack_from, self.head.size
        while at < end:
            following, _, length, letters = unpack(data, at)
            if not following:
                break
            if not at + size + letters + length <= following <= end:
                raise ValueError(f"the record at byte {at:,} does not fit in its place")
            name = data[at + size : at + size + letters].decode("utf-8", "surrogateescape")
            found.append(Stored(name, at, following, self))
            at = following
        return found


@dataclass(slots=True, eq=False)
class Stored:
    """One record, or a nameless run of them."""

    name: str
    start: int
    end: int
    file: _File

    @property
    def values(self) -> list[Value]:
        """Arrays stay `Encoded`, for `array_of`."""
        data, head = self.file.data, self.file.head
        _, count, length, letters = head.unpack_from(data, self.start)
        at = self.start + head.size + letters
        values: list[Value] = []
        end = at + length
        for _ in range(count):
            code, start = data[at], at
            if code in _NUMBERS:
                form, kind = _NUMBERS[code]
                values.append(kind(form.unpack_from(data, at + 1)[0]))
                at += 1 + form.size
            elif code in b"SR":
                at += 5 + _LENGTH.unpack_from(data, at + 1)[0]
                raw = data[start + 5 : at]
                values.append(raw.decode("utf-8", "surrogateescape") if code in b"S" else raw)
            elif code in _ARRAYS or code in b"CBZ":
                at += 13 + _ARRAY.unpack_from(data, at + 1)[2] if code in _ARRAYS else 2
                values.append(Encoded(data[start:at]))
            else:
                raise ValueError(f"the value at byte {at:,} is of no known type")
            if at > end:
                raise ValueError(f"the value at byte {start:,} does not fit in its record")
        return values

    @property
    def id(self) -> int:
        """An object's first value, without the cost of the others."""
        at = self.start + self.file.head.size
        code, number = _ID.unpack_from(self.file.data, at + self.file.data[at - 1])
        return int(number if code == b"L" else self.values[0])  # type: ignore[arg-type]

    @property
    def children(self) -> list["Stored"]:
        _, _, length, letters = self.file.head.unpack_from(self.file.data, self.start)
        return self.file.records(self.start + self.file.head.size + letters + length, self.end)

    def packed_at(self, offset: int, version: int) -> memoryview:
        """Its bytes for that place in another file."""
        file = self.file
        if (version >= WIDE_VERSION) != (file.version >= WIDE_VERSION):
            raise ValueError("it would outgrow the 2 GB that its version holds")
        data = np.frombuffer(file.data, np.uint8, self.end - self.start, self.start).copy()
        own = slice(*file.starts.searchsorted((self.start, self.end)))
        file.offsets(data)[file.starts[own] - self.start] = file.ends[own] + (offset - self.start)
        return data.data


def binary_records(data: bytes) -> tuple[list[Stored], int]:
    """The file's sections, and its version."""
    file = _File(data)
    return file.top, file.version


def in_runs(records: Iterable[Any]) -> list[Any]:
    """The same records, with stored neighbours joined, which are then copied as one."""
    runs: list[Any] = []
    last = None
    for each in records:
        if type(each) is not Stored:
            runs.append(each)
            last = None
        elif last is not None and last.end == each.start:
            last.end = each.end
        else:
            runs.append(last := Stored("", each.start, each.end, each.file))
    return runs


def array_of(holder: Record | Stored) -> NDArray[Any]:
    """The array that is a record's value. Some exporters give none for an empty one."""
    value = next(iter(holder.values), np.zeros(0, np.int32))
    if isinstance(value, np.ndarray):
        return value.reshape(-1)
    if not isinstance(value, Encoded):
        raise ValueError(f"{holder.name!r} is no array")
    kind, (count, is_deflated, _) = np.dtype(_ARRAYS[value[0]]), _ARRAY.unpack_from(value, 1)
    data, size = value[13:], min(count * kind.itemsize, MAX_FILE_BYTES)
    if is_deflated and size:
        data = zlib.decompressobj().decompress(data, size)
    return np.frombuffer(data, kind, count)
