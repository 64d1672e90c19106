"""The decorators for compiled loops. Marking a function costs nothing: it compiles on first use."""

import inspect
import threading
from collections.abc import Callable, Hashable
from functools import cached_property, partial, update_wrapper
from typing import TYPE_CHECKING, Any, TypeVar, cast

from jostle._core import native
from jostle._core.native.arguments import flatten

if TYPE_CHECKING:
    from jostle._core.native.entry import Entry

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a loop that Python calls, and keep it on disk. It may allocate arrays.

    Calling it imports numba, which takes most of a second. Prefer `realtime`.
    """
    return cast(Function, _Kernel(function))


def realtime(function: Function) -> Function:
    """Like `kernel` without numba's memory runtime, so code that allocates fails to compile.

    Given arrays, numbers and tuples of them, and returning nothing, a number or a tuple of
    numbers, it runs from the cache without importing numba.
    """
    return cast(Function, _Realtime(function))


def bound(function: Callable[..., None], *values: Any) -> Callable[[], object]:
    """A `realtime` loop with its arguments converted once, to be called again and again.

    That saves most of a call's cost. The loop takes only arrays, and returns and raises nothing.
    """
    loop, words = cast(_Realtime, function), list[Any]()
    if entry := loop._entry(values, words):
        return entry.bound(words, values)
    return partial(loop._dispatcher, *values)


def routine(function: Function) -> Function:
    """Compile a helper that only other compiled code calls. It cannot allocate."""
    native.new_routines.append(function)
    return function


class _Kernel:
    _allocates = True

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        update_wrapper(self, function)

    def __call__(self, *values: Any, **named: Any) -> Any:
        return self._dispatcher(*values, **named)

    @cached_property
    def _dispatcher(self) -> Any:
        from jostle._core.native.build import dispatcher

        return dispatcher(self._function, allocates=self._allocates)

    @property
    def _numba_type_(self) -> Any:
        """numba asks for this when other compiled code calls the kernel."""
        return self._dispatcher._numba_type_


class _Realtime(_Kernel):
    _allocates = False
    _lock = threading.RLock()

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._entries: dict[Hashable, Entry | None] = {}

    def __call__(self, *values: Any, **named: Any) -> Any:
        if named or len(values) != self._function.__code__.co_argcount:
            bound = inspect.signature(self._function).bind(*values, **named)
            bound.apply_defaults()
            values = bound.args
        words: list[Any] = []
        entry = self._entry(values, words)
        return entry(*words) if entry else self._dispatcher(*values)

    def _entry(self, values: tuple[Any, ...], words: list[Any]) -> "Entry | None":
        kinds = flatten(values, words)
        if kinds not in self._entries:
            from jostle._core.native.entry import entry_for

            with self._lock:
                if kinds not in self._entries:
                    self._entries[kinds] = entry_for(self._function, kinds, values)
        return self._entries[kinds]
