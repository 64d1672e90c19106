"""The arrays of a `.npy` or `.npz` file. Nothing is unpickled, and sizes are checked first."""

import io
import math
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from jostle._core.errors import FormatError
from jostle._core.names import printable
from jostle._io.limits import MAX_ARRAY_VALUES, MAX_ARRAYS, check_limit

_LONGEST_HEADER = 10_000  # NumPy's own bound
# Version 3 differs from 2 only in how the names of records' fields are encoded.
_HEADER_READERS = {
    1: npy.read_array_header_1_0,
    2: npy.read_array_header_2_0,
    3: npy.read_array_header_2_0,
}
_UNREADABLE = (
    *(SyntaxError, TokenError, ValueError, TypeError),
    *(LookupError, OverflowError, RecursionError, MemoryError),
)
_MOST_TEXT_BYTES = 1 << 22
_ALWAYS_UNPACKED_BYTES = 1 << 25
_MOST_PACKING = 100  # recorded numbers pack about 2 to 1, and deflate's zeros 1,000 to 1
_CHUNK_BYTES = 1 << 22
_AGAIN = "save or download it again"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)


@dataclass(frozen=True)
class Stored:
    """An array as its header describes it."""

    place: str
    """The file, and in an archive the array's name, to start a message with."""
    shape: tuple[int, ...]
    dtype: np.dtype[Any] | None
    """None for what is never read: pickled objects, records, complex numbers and dates."""
    _is_pickled: bool
    _is_fortran: bool
    _start: int
    _bytes: int
    _packed_bytes: int
    _open: Callable[[], AbstractContextManager[IO[bytes]]]

    @property
    def is_numbers(self) -> bool:
        return self.dtype is not None and self.dtype.kind in "fiub"

    @property
    def is_text(self) -> bool:
        return self.dtype is not None and self.dtype.kind in "US"

    def numbers(self) -> NDArray[Any]:
        """In the stored type, which may be integers or half floats. NaN is left as it is."""
        if self.is_text:
            raise FormatError(f"{self.place}: it holds text; save numbers there")
        return self._values()

    def number(self) -> float:
        """The one number that it holds."""
        if math.prod(self.shape) != 1:
            raise FormatError(f"{self.place}: it has shape {self.shape}; save one number there")
        return float(self.numbers().item())

    def texts(self) -> list[str]:
        """Every string, flattened, and safe to print."""
        if self.is_numbers:
            raise FormatError(f"{self.place}: it holds numbers; save text there")
        check_limit(self.place, self._bytes, _MOST_TEXT_BYTES, "bytes of text")
        values = self._values().ravel()
        if values.dtype.kind == "S":
            return [printable(each.decode("utf-8", "replace")) for each in values.tolist()]
        data, size = values.astype(values.dtype.newbyteorder("<")).tobytes(), values.itemsize
        pieces = (data[at : at + size] for at in range(0, len(data), size))
        return [printable(each.decode("utf-32-le", "replace")) for each in pieces]

    def _values(self) -> NDArray[Any]:
        if self._is_pickled:
            raise FormatError(
                f"{self.place}: it holds pickled Python objects, which can run code and are never "
                "loaded; if you trust it, save the arrays inside on their own, as for a dict with "
                "numpy.savez('take.npz', **numpy.load(FILE, allow_pickle=True).item())"
            )
        if self.dtype is None or not self.dtype.itemsize:
            raise FormatError(f"{self.place}: it holds no plain numbers; save it as float32")
        count = math.prod(self.shape)
        check_limit(self.place, min(count, 1e18), MAX_ARRAY_VALUES, "numbers")
        size = count * self.dtype.itemsize
        if size > self._bytes:
            raise FormatError(
                f"{self.place}: it is cut short: shape {self.shape} needs {size:,} bytes and "
                f"{self._bytes:,} follow; {_AGAIN}"
            )
        if size > max(_ALWAYS_UNPACKED_BYTES, _MOST_PACKING * self._packed_bytes):
            raise FormatError(
                f"{self.place}: {self._packed_bytes:,} bytes would unpack to {size:,}, which no "
                "recorded motion does; if it is sound, save it uncompressed with numpy.savez"
            )
        data = bytearray()
        with _opened(self.place, self._open) as file:
            file.read(self._start)
            while len(data) < size and (chunk := file.read(min(_CHUNK_BYTES, size - len(data)))):
                data += chunk
        if len(data) < size:
            raise FormatError(f"{self.place}: it is cut short; {_AGAIN}")
        values = np.frombuffer(data, self.dtype)
        return values.reshape(self.shape, order="F" if self._is_fortran else "C")


def stored_arrays(path: Path) -> dict[str, Stored]:
    """By name, with only their headers read. A `.npy` has one, whose name is empty."""
    with path.open("rb") as file:
        is_single = file.read(len(npy.MAGIC_PREFIX)) == npy.MAGIC_PREFIX
    if is_single:
        size = path.stat().st_size
        with path.open("rb") as file:
            return {"": _described(path.name, file, size, size, lambda: path.open("rb"))}
    arrays = {}
    with _opened(path.name, lambda: zipfile.ZipFile(path)) as archive:
        members = [each for each in archive.infolist() if each.filename.endswith(".npy")]
        check_limit(path.name, len(members), MAX_ARRAYS, "arrays")
        for member in members:
            name = printable(member.filename.removesuffix(".npy"))[:80]
            place = f"{path.name}: array {name!r}"
            # Only these two unpack a bounded amount at a time, and NumPy writes no other.
            is_plain = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            if member.flag_bits & 1 or not is_plain:
                raise FormatError(
                    f"{place}: it is encrypted, or packed as NumPy never does; save it with "
                    "numpy.savez"
                )
            packed = min(member.compress_size, path.stat().st_size)
            with archive.open(member) as inner:
                reopen = partial(_member, path, member)
                arrays[name] = _described(place, inner, member.file_size, packed, reopen)
    if not arrays:
        raise FormatError(f"{path.name}: it holds no arrays; {_AGAIN}")
    return arrays


@contextmanager
def _member(path: Path, member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(path) as archive, archive.open(member) as file:
        yield file


@contextmanager
def _opened(place: str, opener: Callable[[], AbstractContextManager[Any]]) -> Iterator[Any]:
    try:
        with opener() as file:
            yield file
    except _DAMAGE as error:
        cause = printable(str(error))[:80]
        raise FormatError(f"{place}: it is damaged or cut short ({cause}); {_AGAIN}") from None


def _described(
    place: str,
    file: IO[bytes],
    size: int,
    packed: int,
    opener: Callable[[], AbstractContextManager[IO[bytes]]],
) -> Stored:
    damaged = FormatError(f"{place}: its NumPy header is damaged; {_AGAIN}")
    head = io.BytesIO(file.read(_LONGEST_HEADER))  # NumPy would read as much as a header claims
    try:
        with warnings.catch_warnings(action="ignore"):
            read = _HEADER_READERS[npy.read_magic(head)[0]]
            shape, is_fortran, dtype = read(head)
    except _UNREADABLE:
        raise damaged from None
    if len(shape) > 32 or not all(type(each) is int and 0 <= each < 2**40 for each in shape):
        raise damaged
    is_plain = dtype.kind in "US" or (dtype.kind in "fiub" and dtype.itemsize <= 8)
    start, plain = head.tell(), dtype if is_plain else None
    rest = max(size - start, 0)
    return Stored(place, shape, plain, dtype.hasobject, is_fortran, start, rest, packed, opener)
