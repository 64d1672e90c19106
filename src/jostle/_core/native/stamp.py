"""A checksum of everything that goes into a kernel's machine code.

numba freezes the values of globals, so this follows the kernel's names to its routines and
constants, in whatever file they are and however they were computed. Editing a comment, or Python
that no kernel calls, changes nothing.
"""

import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import EnumMeta
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

# These are identified by their versions, and not looked into.
_LIBRARIES = {"numba", "numpy", *sys.stdlib_module_names}
_NO_EFFECT_ON_CODE = ("NUMBA_CACHE_DIR", "NUMBA_NUM_THREADS", "NUMBA_THREADING_LAYER")


def stamp(function: Callable[..., Any]) -> str:
    return checksum(_toolchain(), *_facts(function, (), {}))


def checksum(*facts: object) -> str:
    digest = hashlib.blake2b(digest_size=12)
    for fact in facts:
        data = fact if isinstance(fact, bytes) else repr(fact).encode()
        digest.update(len(data).to_bytes(8, "little") + data)
    return digest.hexdigest()


@cache
def _toolchain() -> str:
    """The compiler and its settings. numba's version is read without importing numba."""
    numba = find_spec("numba")
    files = [Path(__file__).with_name(name) for name in ("arguments.py", "build.py")]
    files += [Path(numba.origin).with_name("_version.py")] if numba and numba.origin else []
    texts = []
    for file in files:
        with suppress(OSError):
            texts.append(file.read_bytes())
    names = (name for name in os.environ if name.startswith("NUMBA_"))
    settings = sorted((name, os.environ[name]) for name in names if name not in _NO_EFFECT_ON_CODE)
    return checksum(sys.implementation.cache_tag, np.__version__, settings, *texts)


def _facts(value: Any, names: tuple[str, ...], seen: dict[object, int]) -> Iterator[object]:
    """What numba can see of a value, in code that uses these global and attribute names."""
    if isinstance(value, ModuleType):
        yield value.__name__
        if not _is_library(value.__name__) and (value, names) not in seen:
            seen[value, names] = len(seen)
            yield from _members(vars(value), names, seen)
    elif isinstance(value, np.ndarray | np.void):
        yield from (value.dtype, value.shape, value.strides, value.tobytes())
    elif isinstance(value, tuple):
        yield from (type(value), getattr(value, "_fields", None), len(value))
        for item in value:
            yield from _facts(item, names, seen)
    elif isinstance(value, frozenset):
        yield sorted(map(repr, value))
    elif isinstance(value, CodeType):
        yield from (value.co_code, value.co_names, value.co_varnames, value.co_argcount)
        yield from _facts(value.co_consts, names, seen)
    elif isinstance(value, EnumMeta):
        yield list(value)
    elif isinstance(value, type):
        yield from (value, getattr(value, "_fields", None), getattr(value, "_field_defaults", None))
    elif callable(value) and _is_library(getattr(value, "__module__", None) or ""):
        yield value.__module__, getattr(value, "__name__", None) or value
    elif hasattr(value, "__wrapped__"):
        yield from _facts(value.__wrapped__, names, seen)
    elif isinstance(value, FunctionType):
        yield from [seen[value]] if value in seen else _function(value, seen)
    else:
        yield value


def _function(function: FunctionType, seen: dict[object, int]) -> Iterator[object]:
    seen[function] = len(seen)
    names = _names(function.__code__)
    cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
    yield from _facts((function.__code__, function.__defaults__, cells), names, seen)
    yield from _members(function.__globals__, names, seen)


def _members(
    space: dict[str, Any], names: tuple[str, ...], seen: dict[object, int]
) -> Iterator[object]:
    for name in names:
        if name in space:
            yield name
            yield from _facts(space[name], names, seen)


def _names(code: CodeType) -> tuple[str, ...]:
    inner = (const for const in code.co_consts if isinstance(const, CodeType))
    return (*code.co_names, *(name for const in inner for name in _names(const)))


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES
