"""Jobs in other processes."""

import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context, parent_process
from typing import Any, Protocol, TypeVar

from jostle._batch.serving import compiling_alone
from jostle._errors import JostleError, JostleWarning, warn
from jostle._formats.uris import allowing_outside, outside_allowed

Result = TypeVar("Result")

_WAKE_S = 0.25  # on Windows, Ctrl+C does not end a wait


class Run(Protocol):
    def __call__(self, jobs: Mapping[str, Callable[[], Result]], /) -> Iterator[tuple[str, Result]]:
        """Each job's key and result, as it finishes. A job must survive pickling."""


@contextmanager
def workers(count: int) -> Iterator[Run]:
    """With a count of 1, or where the system allows no others, jobs run in this process."""
    pool = None
    if count > 1:
        try:
            pool = ProcessPoolExecutor(count, get_context("spawn"), _prepare)
        except (OSError, NotImplementedError):
            pool = None
    try:
        yield partial(_run, pool)
    finally:
        if pool is not None:
            pool.shutdown(cancel_futures=True)


def _run(
    pool: ProcessPoolExecutor | None, jobs: Mapping[str, Callable[[], Any]]
) -> Iterator[tuple[str, Any]]:
    if pool is None or len(jobs) < 2:
        yield from ((key, job()) for key, job in jobs.items())
        return
    keys = {pool.submit(_perform, job, outside_allowed()): key for key, job in jobs.items()}
    while keys:
        for future in wait(keys, _WAKE_S, FIRST_COMPLETED).done:
            try:
                result, warned = future.result()
            except BrokenProcessPool:
                remedy = "build again, which carries on from here, with fewer --jobs"
                raise JostleError(f"a worker died, perhaps for want of memory; {remedy}") from None
            for message in warned:
                warn(message)
            yield keys.pop(future), result


def _prepare() -> None:
    """Ctrl+C is left to the parent, and a worker does not outlive a parent that is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def leave_with_parent() -> None:
        if (parent := parent_process()) is not None:
            parent.join()
            os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()


def _perform(job: Callable[[], Result], allow_outside: bool) -> tuple[Result, list[str]]:
    with warnings.catch_warnings(record=True) as caught, allowing_outside(allow_outside):
        warnings.simplefilter("always", JostleWarning)
        result = compiling_alone(job, lambda: None)
    return result, [str(each.message) for each in caught if each.category is JostleWarning]
