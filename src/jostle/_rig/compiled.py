"""The decorators for compiled loops, and their cache on disk."""

import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything but "nnan" and "ninf": kernels must still be able to see a NaN.
_FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}
_OPTIONS = {"nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile a loop that Python calls, and keep it on disk. It may allocate arrays."""
    return _cached(function)


def realtime(function: Function) -> Function:
    """Like `kernel` without numba's memory runtime, so code that allocates fails to compile."""
    return _cached(function, _nrt=False)


def routine(function: Function) -> Function:
    """Compile a helper that only other compiled code calls. It cannot allocate."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(**_OPTIONS, **options)(function))


def _cached(function: Function, **options: bool) -> Function:
    compiled = numba.njit(cache=True, **_OPTIONS, **options)(function)
    # numba dates a cache entry by the function's own file, and would serve stale code after a
    # change to a routine that it calls from another.
    index = getattr(getattr(compiled, "_cache", None), "_cache_file", None)
    if index is not None:
        index._source_stamp = tuple(map(_stamp, sorted(_sources(function.__module__, set()))))
    return cast(Function, compiled)


def _sources(module: str, found: set[str]) -> set[str]:
    """The module, and those of ours whose compiled code, classes or records it can reach."""
    found.add(module)
    for value in list(vars(sys.modules[module]).values()):
        if isinstance(value, ModuleType):
            home = value.__name__
        elif hasattr(value, "py_func"):
            home = value.py_func.__module__
        else:
            continue
        if home.startswith("jostle.") and home not in found:
            _sources(home, found)
    return found


@cache
def _stamp(module: str) -> tuple[float, int]:
    status = Path(str(sys.modules[module].__file__)).stat()
    return status.st_mtime, status.st_size
