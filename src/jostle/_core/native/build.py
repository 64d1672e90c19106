"""Compiling with numba. Only this module imports it."""

import gc
import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_jitable

from jostle._core import native
from jostle._core.native.arguments import word_types
from jostle._core.native.stamp import stamp
from jostle._core.native.store import FOLDER_VARIABLE, Code
from jostle._core.native.symbols import needed_symbols

# Everything but "nnan" and "ninf": kernels must still be able to see a NaN.
_FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}
_OPTIONS = {"nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}
_NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_FROM_NUMBA = re.compile(r"(?i)numba|^_*(nrt_|py)")

_log = logging.getLogger("jostle")


def build(function: Callable[..., Any], values: tuple[Any, ...]) -> Code:
    """Code for these arguments that runs without numba, or `Code()` if there can be none."""
    if numba.config.DISABLE_JIT:
        return Code()
    types = tuple(map(numba.typeof, values))
    compiled = numba.njit(**_OPTIONS, **_NO_WRAPPERS, _nrt=False)(function)
    with _compiling(function):
        compiled.compile(types)
    try:
        return _code_of(compiled.overloads[types], values)
    except Exception as reason:  # this reads numba's insides, which any release may change
        _log.info("%s runs through numba: %s", function.__name__, reason)
        return Code()


def dispatcher(function: Callable[..., Any], *, allocates: bool) -> Any:
    """The function as numba calls it, with numba's own cache."""
    compiled = numba.njit(**_OPTIONS, **({} if allocates else {"_nrt": False}))(function)
    if numba.config.DISABLE_JIT:
        return compiled
    compile_for = compiled._compiler.compile

    def announced(*signature: Any) -> Any:
        with _compiling(function):
            return compile_for(*signature)

    compiled._compiler.compile = announced
    # With nowhere to write, or a numba whose cache is built otherwise, it compiles in each run.
    with suppress(RuntimeError, AttributeError, ImportError):
        compiled._cache = _numba_cache(function)
    return compiled


@contextmanager
def _compiling(function: Callable[..., Any]) -> Iterator[None]:
    _log.info("compiling %s", function.__name__)
    for listener in native.on_compile:
        listener()
    with global_compiler_lock:
        while native.new_routines:
            register_jitable(**_OPTIONS, **_NO_WRAPPERS, _nrt=False)(native.new_routines.pop())
        collecting = gc.isenabled()
        gc.disable()  # numba makes millions of objects, and the collector keeps visiting them all
        try:
            yield
        finally:
            if collecting:
                gc.enable()


def _code_of(result: Any, values: tuple[Any, ...]) -> Code:
    """Raises unless the compiled function is just as `Entry` will assume."""
    library, symbol = result.library, result.fndesc.llvm_func_name
    if library.has_dynamic_globals:
        raise ValueError("it holds addresses of this process")
    words = [str(argument.type) for argument in library.get_function(symbol).arguments]
    words = ["ptr" if word.endswith("*") else word for word in words]
    if words != ["ptr", "ptr", *word_types(values)]:
        raise ValueError(f"it takes {words}")
    image = library._get_compiled_object()
    if theirs := sorted(filter(_FROM_NUMBA.search, needed_symbols(image))):
        raise ValueError(f"it needs {', '.join(theirs)}")
    returned = result.signature.return_type
    returns_tuple = type(returned) in (numba.types.Tuple, numba.types.UniTuple)
    numbers = returned if returns_tuple else [] if returned == numba.none else [returned]
    if returns_tuple and not len(returned):
        raise ValueError("it returns an empty tuple")
    return Code(image, symbol, "".join(map(_format_of, numbers)), returns_tuple)


def _format_of(number: Any) -> str:
    number = numba.types.unliteral(number)
    if not isinstance(number, numba.types.Boolean | numba.types.Integer | numba.types.Float):
        raise ValueError(f"it returns {number}")
    return str(np.dtype(number.name).char)


def _numba_cache(function: Callable[..., Any]) -> Any:
    """numba's cache, but dated by `stamp`, and not stopped by a damaged file or a full disk.

    numba dates an entry by the function's own file, and would serve stale code after a change to
    a routine or constant that comes from another.
    """
    from numba.core.caching import FunctionCache

    with global_compiler_lock:
        usual = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = os.environ.get(FOLDER_VARIABLE) or usual
        try:
            cache = FunctionCache(function)
        finally:
            numba.config.CACHE_DIR = usual
    if not hasattr(cache._cache_file, "_source_stamp"):
        raise AttributeError("_source_stamp")
    cache._cache_file._source_stamp = stamp(function)
    load, save = cache.load_overload, cache.save_overload

    def load_or_forget(*arguments: Any) -> Any:
        try:
            return load(*arguments)
        except Exception:  # unpickling damaged bytes can raise anything
            with suppress(OSError):
                cache.flush()
            return None

    def save_if_possible(*arguments: Any) -> None:
        with suppress(OSError):
            save(*arguments)

    cache.load_overload, cache.save_overload = load_or_forget, save_if_possible
    return cache
