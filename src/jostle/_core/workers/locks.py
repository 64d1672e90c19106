"""Locks between processes, which the system lets go of when their holder dies."""

import errno
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import IO, TypeVar

from jostle._core.native import on_compile, store

_POLL_S = 0.2

_Result = TypeVar("_Result")


class _CompiledElsewhere(BaseException):
    """Not an `Exception`, so that nothing between the compiler and the job takes it for a fault."""


def try_lock(file: IO[bytes]) -> bool:
    """Take the lock until the file is closed. False if another process has it.

    A file system that has no locks grants every request.
    """
    try:
        if sys.platform == "win32":
            import msvcrt

            file.seek(0)
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno not in (errno.EACCES, errno.EAGAIN, errno.EDEADLK)
    return True


def compiling_alone(
    work: Callable[[], _Result], announce: Callable[[], None] = lambda: None
) -> _Result:
    """Do the work, such that only one process that shares this cache compiles at a time.

    The first to need the compiler holds a lock until its work is done. Any other waits for that,
    and starts its own work again, which then finds the code in the cache.
    """
    while True:
        with ExitStack() as held, suppress(_CompiledElsewhere):
            listener = partial(_take_turn, held, [], announce)
            on_compile.append(listener)
            held.callback(on_compile.remove, listener)
            return work()


def _take_turn(held: ExitStack, turns: list[bool], announce: Callable[[], None]) -> None:
    if turns:
        return
    turns.append(True)
    for folder in store.folders():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            lock = held.enter_context((folder / "compiling.lock").open("ab"))
        except OSError:
            continue
        if try_lock(lock):
            break
        while not try_lock(lock):
            time.sleep(_POLL_S)
        raise _CompiledElsewhere
    announce()
