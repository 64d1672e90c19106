"""A kernel's stored machine code, linked into this process and callable."""

import ctypes
import os
import pickle
import re
import struct
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from jostle._core.native import store
from jostle._core.native.arguments import C_TYPES, word_types
from jostle._core.native.calls import bound_call, engine_for
from jostle._core.native.stamp import checksum, stamp
from jostle._core.native.symbols import needed_symbols

_RETURNED, _RETURNED_NONE = 0, -2


class Entry:
    """Calls a function by numba's convention, with the GIL released.

    The function takes a place for its result, a place for its exception and the words of its
    arguments, and returns a status.
    """

    def __init__(self, code: store.Code, words: list[str]) -> None:
        self._engine = engine_for("")
        if missing := [s for s in needed_symbols(code.image) if not llvm.address_of_symbol(s)]:
            raise LookupError(f"this process has no {', '.join(missing)}")
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code.image))
        self._engine.finalize_object()
        if not (address := self._engine.get_function_address(code.symbol)):
            raise LookupError(f"the object file has no {code.symbol}")
        types = (C_TYPES[word] for word in ["ptr", "ptr", *words])
        self._function = ctypes.CFUNCTYPE(ctypes.c_int32, *types)(address)
        self._address, self.code = address, code
        self._result_type = ctypes.c_uint64 * (len(code.result) + 1)

    def __call__(self, *words: Any) -> Any:
        result, exception = self._result_type(), ctypes.c_void_p()
        status = self._function(result, ctypes.byref(exception), *words)
        if status not in (_RETURNED, _RETURNED_NONE):
            raise _exception(exception.value)
        if not self.code.result:
            return None
        numbers = struct.unpack_from(self.code.result, result)
        return numbers if self.code.returns_tuple else numbers[0]

    def bound(self, words: list[Any], owners: object) -> Callable[[], object]:
        """The call with these words built in: those of arrays, whose memory `owners` hold."""
        places = self._result_type(), ctypes.c_void_p()
        words = [each or 0 for each in (*map(ctypes.addressof, places), *words)]
        return bound_call(self._address, words, (self, places, owners))


def entry_for(
    function: Callable[..., Any], kinds: Hashable, values: tuple[Any, ...]
) -> Entry | None:
    """The function's code for such values, compiled if need be; None if it needs numba."""
    if kinds is None or os.environ.get("JOSTLE_USE_NUMBA", "0") not in ("", "0"):
        return None
    name = re.sub(r"[^\w.]", "_", f"{function.__module__}.{function.__name__}")
    key = store.Key(name, stamp(function), checksum(kinds, _machine()))
    code = store.read(key)
    if code is None:
        from jostle._core.native.build import build

        code = build(function, values)
        store.write(key, code)
    try:
        return Entry(code, word_types(values)) if code.image else None
    except (LookupError, OSError, RuntimeError, ValueError, ctypes.ArgumentError):
        return None


@cache
def _machine() -> tuple[str, ...]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot tell on every system, and numba then uses none
        features = ""
    return llvmlite.__version__, llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def _exception(record: int | None) -> BaseException:
    """numba keeps what a kernel raises as a constant: a pointer to a pickle, and its length."""
    if not record:
        return RuntimeError("a compiled kernel failed")
    address, length = struct.unpack("Pi", ctypes.string_at(record, struct.calcsize("Pi")))
    kind, arguments, *_ = pickle.loads(ctypes.string_at(address, length))
    error: BaseException = kind(*arguments or ())
    return error
