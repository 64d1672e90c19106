"""A worker's whole life: pickled jobs come in on standard input, and messages go out."""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from jostle._apps.batch.locks import try_lock
from jostle._core.native import on_compile, store

MARK = b"\0jostle serves\n"
_IDLE_S = 300.0  # a cluster is not told when its client is killed
_POLL_S = 0.2

_Result = TypeVar("_Result")


class _CompiledElsewhere(BaseException):
    """Not an `Exception`, so that nothing between the compiler and the job takes it for a fault."""


def serve() -> None:
    """It ends with its parent: at the next job or report of progress, a pipe is found closed."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not mix with the messages
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, which ends us
    from jostle._apps.batch.work import Bench

    gc.freeze()

    def tell(kind: str, value: object = None) -> None:
        try:
            pickle.dump((kind, value), answers, protocol=5)
            answers.flush()
        except OSError:
            sys.exit()

    answers.write(MARK)
    tell("ready")
    with suppress(EOFError, pickle.UnpicklingError, SystemExit):
        bench = Bench(pickle.load(sys.stdin.buffer))
        while True:
            idle = threading.Timer(_IDLE_S, _leave)
            idle.daemon = True
            idle.start()
            job, motion = pickle.load(sys.stdin.buffer)
            idle.cancel()
            work = partial(bench.perform, job, motion, partial(tell, "progress"))
            tell("finished", compiling_alone(work, partial(tell, "compiling")))
            gc.collect()  # a cycle may hold a whole clip, and arrays do not prompt the collector
    _leave()


def _leave() -> None:
    """A parent that was killed cannot remove the empty folder that it made for us."""
    with suppress(OSError):
        Path(os.environ["TMPDIR"]).rmdir()
    os._exit(0)


def compiling_alone(work: Callable[[], _Result], announce: Callable[[], None]) -> _Result:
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
