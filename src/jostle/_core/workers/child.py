"""A worker's whole life: pickled work comes in on standard input, and messages go out."""

import faulthandler
import gc
import os
import pickle
import queue
import shutil
import signal
import threading
import traceback
from contextlib import suppress
from typing import IO, NoReturn

from jostle._core.errors import JostleError, collected_warnings, naming_flags

MARK = b"\0jostle serves\n"
FOR_EVER_S = 1e6  # no longer timeout is kept, since Windows cannot wait much longer
_IDLE_S = 300.0  # a cluster is not told when its client is killed
_ORPHAN_GRACE_S = 10.0

_to_parent: IO[bytes] | None = None
_timeout_s = FOR_EVER_S


def serve(scratch: str) -> NoReturn:
    """It ends with its parent, or when left idle, and frees nothing: ufbx would crash."""
    global _to_parent, _timeout_s
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, which ends us
    from_parent, _to_parent = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a library prints must not mix with the messages. And on Windows, a library that is
    # being loaded looks at standard input, and would wait for our read of it.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    requests: queue.SimpleQueue[tuple[bytes, float, bool]] = queue.SimpleQueue()

    def receive() -> None:
        try:
            while True:
                requests.put(pickle.load(from_parent))
        finally:
            _leave(scratch)

    threading.Thread(target=receive, daemon=True).start()
    with suppress(queue.Empty, OSError):
        _to_parent.write(MARK)
        _to_parent.flush()
        while True:
            work, _timeout_s, flags = requests.get(timeout=_IDLE_S)
            gc.collect()  # a cycle may hold a whole clip, and arrays do not prompt the collector
            with naming_flags(flags):
                _answer(work)
    _leave(scratch)


def tell(kind: str, value: object = None) -> None:
    """Sends news of the work in hand, and starts its timeout afresh. Only a worker sends any."""
    if _to_parent is not None:
        faulthandler.cancel_dump_traceback_later()
        pickle.dump((kind, value), _to_parent, protocol=5)
        _to_parent.flush()
        _watch()


def _watch() -> None:
    """This watchdog needs no GIL, so it ends hung native code whose parent has been killed."""
    if _timeout_s < FOR_EVER_S:
        faulthandler.dump_traceback_later(_timeout_s + _ORPHAN_GRACE_S, exit=True)


def _answer(work: bytes) -> None:
    _watch()
    value = None
    failure: Exception | None = None
    with collected_warnings() as warned:
        try:
            value = pickle.loads(work)()
        except JostleError as error:
            failure = error
        except Exception as error:
            error.add_note(f"In the worker:\n{traceback.format_exc()}")
            failure = error
    tell("answer", (value, failure, warned))
    faulthandler.cancel_dump_traceback_later()


def _leave(scratch: str) -> NoReturn:
    """A parent that was killed cannot remove the folder that it made for us."""
    if scratch:
        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)
