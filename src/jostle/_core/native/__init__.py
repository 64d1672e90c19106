"""How the decorators of `compiled.py` turn a function into machine code, and keep it.

Importing numba and waking its cache takes longer than a whole retarget. So the object file that
numba makes of an allocation-free kernel is stored, and later runs link it with llvmlite alone and
call it through ctypes. Whatever does not fit that path runs through numba and numba's own cache.
"""

from collections.abc import Callable
from typing import Any

new_routines: list[Callable[..., Any]] = []
"""Marked by `routine`, and not yet made known to numba."""

on_compile: list[Callable[[], None]] = []
"""Called before a kernel is compiled, which takes long enough to tell a user about."""
