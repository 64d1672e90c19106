"""Jobs in other processes."""

import os
import signal
import threading
import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing import get_context, parent_process
from typing import Generic, NamedTuple, TypeVar

from jostle._apps.batch.serving import compiling_alone
from jostle._core.errors import JostleError, JostleWarning, warn
from jostle._io.uris import allowing_outside, outside_allowed

Result = TypeVar("Result")

_WAKE_S = 0.25  # on Windows, Ctrl+C does not end a wait


class Job(NamedTuple, Generic[Result]):
    work: Callable[[], Result]
    """It must survive pickling."""
    topic: Hashable
    """Jobs of one topic go to one worker where they can, since it remembers what they share."""


class Workers:
    """With a count of 1, or where the system allows no others, jobs run in this process."""

    def __init__(self, count: int) -> None:
        self._pools: list[ProcessPoolExecutor] = []
        self._owners: dict[Hashable, ProcessPoolExecutor] = {}
        if count > 1:
            with suppress(OSError, NotImplementedError):
                spawn = get_context("spawn")
                self._pools = [ProcessPoolExecutor(1, spawn, _prepare) for _ in range(count)]

    def close(self) -> None:
        """Waits for the jobs in hand, so that their videos are not lost."""
        for pool in self._pools:
            pool.shutdown()

    def run(self, jobs: Mapping[str, Job[Result]]) -> Iterator[tuple[str, Result]]:
        """Each job's key and result, as it finishes."""
        if not self._pools:
            yield from ((key, job.work()) for key, job in jobs.items())
            return
        waiting, idle = dict(jobs), self._pools[::-1]
        busy: dict[Future[tuple[Result, list[str]]], tuple[str, ProcessPoolExecutor]] = {}
        try:
            while waiting or busy:
                while waiting and idle:
                    key = self._next_for(pool := idle.pop(), waiting)
                    future = pool.submit(_perform, waiting.pop(key).work, outside_allowed())
                    busy[future] = key, pool
                for future in wait(busy, _WAKE_S, FIRST_COMPLETED).done:
                    (key, pool), (result, warned) = busy.pop(future), future.result()
                    idle.append(pool)
                    for message in warned:
                        warn(message)
                    yield key, result
        except BrokenProcessPool:
            remedy = "build again, which carries on from here, with fewer --jobs"
            raise JostleError(f"a worker died, perhaps for want of memory; {remedy}") from None

    def _next_for(self, pool: ProcessPoolExecutor, waiting: Mapping[str, Job[Result]]) -> str:
        """One of its own topics, else one of nobody's, else any."""

        def rank(key: str) -> int:
            owner = self._owners.get(waiting[key].topic)
            return 0 if owner is pool else 1 if owner is None else 2

        key = min(waiting, key=rank)
        self._owners.setdefault(waiting[key].topic, pool)
        return key


def _prepare() -> None:
    """Ctrl+C is left to the parent, and a worker does not outlive a parent that is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def leave_with_parent() -> None:
        if (parent := parent_process()) is not None:
            parent.join()
            os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()


def _perform(work: Callable[[], Result], allow_outside: bool) -> tuple[Result, list[str]]:
    with warnings.catch_warnings(record=True) as caught, allowing_outside(allow_outside):
        warnings.simplefilter("always", JostleWarning)
        result = compiling_alone(work, lambda: None)
    return result, [str(each.message) for each in caught if each.category is JostleWarning]
