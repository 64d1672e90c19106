"""Python values as the machine words that numba's functions take and give."""

import ctypes
from collections.abc import Hashable
from typing import Any

import numpy as np

_PLAIN: dict[type, str] = {bool: "bool", int: "int64", float: "float64"}

C_TYPES: dict[str, Any] = {
    "i8": ctypes.c_int8,
    "i16": ctypes.c_int16,
    "i32": ctypes.c_int32,
    "i64": ctypes.c_int64,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
    "ptr": ctypes.c_void_p,
}
"""By LLVM's name for the type."""


def flatten(values: tuple[Any, ...], words: list[Any]) -> tuple[Hashable, ...] | None:
    """Append the values' words, and give their kinds; None if one cannot be passed.

    Values of the same kinds have the same types in numba, and so share their machine code.
    """
    kinds: list[Any] = []
    for value in values:
        kind = type(value)
        if kind is np.ndarray:
            flags = value.flags
            layout = "C" if flags.c_contiguous else "F" if flags.f_contiguous else "A"
            kinds.append((value.dtype, value.ndim, layout, flags.writeable, flags.aligned))
            # The first two are the array's owners, which only the memory runtime looks at.
            words += (None, None, value.size, value.itemsize, value.ctypes.data)
            words += value.shape + value.strides
        elif kind in _PLAIN:
            kinds.append(_PLAIN[kind])
            words.append(value)
        elif isinstance(value, np.bool_ | np.integer | np.float32 | np.float64):
            kinds.append(value.dtype.name)
            words.append(value.item())
        elif isinstance(value, tuple) and (inner := flatten(value, words)) is not None:
            kinds.append((kind, getattr(kind, "_fields", None), inner))
        else:
            return None
    return tuple(kinds)


def word_types(value: Any) -> list[str]:
    """LLVM's names for the words that `flatten` makes of a value."""
    if isinstance(value, tuple):
        return [word for item in value for word in word_types(item)]
    if isinstance(value, np.ndarray):
        return ["ptr", "ptr", "i64", "i64", "ptr", *["i64"] * (2 * value.ndim)]
    dtype = np.dtype(type(value))
    if dtype.kind == "f":
        return ["float" if dtype.itemsize == 4 else "double"]
    return [f"i{8 * dtype.itemsize}"]
