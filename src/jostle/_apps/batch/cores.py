"""Jobs on this machine's cores."""

import os
import queue
import threading
from collections.abc import Generator, Sequence
from contextlib import suppress
from itertools import groupby

from jostle._apps.batch.jobs import Finished, Input, Job, Setup
from jostle._apps.batch.worker import Listener, Worker

_WAKE_S = 0.25  # on Windows, Ctrl+C does not end a wait
_LOTS_A_WORKER = 4


def core_count() -> int:
    """Those that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_lots(jobs: Sequence[Job], workers: int) -> list[list[Job]]:
    """A motion's jobs stay together, so that it is read once, unless that would idle workers."""
    lots = [list(lot) for _, lot in groupby(jobs, key=lambda job: job.motion)]
    if workers > 1 and len(lots) < _LOTS_A_WORKER * workers:
        return [[job] for job in jobs]
    return lots


def on_cores(
    setup: Setup, jobs: Sequence[Job], count: int, listen: Listener
) -> Generator[Finished, None, None]:
    """Each job as it finishes. `listen` is called on this thread. Closing it ends the workers."""
    lots: queue.SimpleQueue[list[Job]] = queue.SimpleQueue()
    for lot in in_lots(jobs, count):
        lots.put(lot)
    workers = [Worker(setup) for _ in range(min(count, lots.qsize()))]
    # Bounded, so that results do not pile up in memory before a slow disk.
    news: queue.Queue[Finished | Exception | tuple[Job, str, object]] = queue.Queue(count + 1)
    stopping = threading.Event()

    def attend(worker: Worker) -> None:
        try:
            with suppress(queue.Empty):
                while not stopping.is_set():
                    for job in lots.get_nowait():
                        news.put(worker.perform(job, Input(job.motion), lambda *n: news.put(n)))
        except Exception as error:
            news.put(error)
        finally:
            worker.close()

    threads = [threading.Thread(target=attend, args=[each], daemon=True) for each in workers]
    for thread in threads:
        thread.start()
    try:
        left = len(jobs)
        while left:
            try:
                item = news.get(timeout=_WAKE_S)
            except queue.Empty:
                continue
            if isinstance(item, Exception):
                raise item
            if isinstance(item, Finished):
                left -= 1
                yield item
            else:
                listen(*item)
    finally:
        stopping.set()
        while any(thread.is_alive() for thread in threads):
            for worker in workers:
                worker.stop()
            with suppress(queue.Empty):
                news.get(timeout=0.01)
