"""The decorators for compiled loops, and their cache on disk."""

import re
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything but "nnan" and "ninf": kernels must still be able to see a NaN.
_FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}
_OPTIONS = {"nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}

_ROOT = Path(__file__).parents[1]
_IMPORT = re.compile(r"^from jostle\.([\w.]+) import ([\w, ]*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a loop that Python calls, and keep it on disk. It may allocate arrays."""
    return _cached(function)


def realtime(function: Function) -> Function:
    """Like `kernel` without numba's memory runtime, so code that allocates fails to compile."""
    return _cached(function, _nrt=False)


def routine(function: Function) -> Function:
    """Compile a helper that only other compiled code calls. It cannot allocate."""
    return cast(Function, register_jitable(**_OPTIONS, _nrt=False)(function))


def _cached(function: Function, **options: bool) -> Function:
    compiled = numba.njit(cache=True, **_OPTIONS, **options)(function)
    # numba dates a cache entry by the function's own file, and would serve stale code after a
    # change to a routine or constant that comes from another.
    index = getattr(getattr(compiled, "_cache", None), "_cache_file", None)
    if index is not None:
        sources = sorted(_sources(Path(function.__code__.co_filename), set()))
        index._source_stamp = tuple(_read(path)[0] for path in sources)
    return cast(Function, compiled)


def _sources(path: Path, found: set[Path]) -> set[Path]:
    """A source file, and all of ours that it imports, however indirectly."""
    found.add(path)
    for imported in _read(path)[1]:
        if imported not in found:
            _sources(imported, found)
    return found


@cache
def _read(path: Path) -> tuple[int, list[Path]]:
    """A source file's checksum, and the files of ours that it imports."""
    text = path.read_text(encoding="utf-8")
    stems = []
    for package, names in _IMPORT.findall(text):
        folder = _ROOT.joinpath(*package.split("."))
        stems += [folder, *(folder / name.split()[0] for name in names.split(",") if name.strip())]
    files = [stem.with_suffix(".py") for stem in stems]
    return zlib.crc32(text.encode()), [file for file in files if file.is_file()]
