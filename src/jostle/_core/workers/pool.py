"""Work spread over several workers."""

import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Hashable, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from jostle._core.workers.worker import Answer, Result, Worker

Key = TypeVar("Key")

_WAKE_S = 0.25  # on Windows, Ctrl+C does not end a wait


def core_count() -> int:
    """Those that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Task(NamedTuple, Generic[Result]):
    work: Callable[[], Result]
    topic: Hashable
    """Tasks of one topic go to one worker, which remembers what they share, unless others idle."""


class Pool:
    """With no workers, tasks run in this process."""

    def __init__(self, workers: Sequence[Worker]) -> None:
        self._workers = workers
        self._owners: dict[Hashable, Worker] = {}
        self._threads: dict[Worker, threading.Thread] = {}

    @classmethod
    def of(cls, count: int) -> "Pool":
        """For that many tasks at once. One at a time needs no other process."""
        return cls([Worker() for _ in range(count)] if count > 1 else [])

    def run(
        self,
        tasks: Mapping[Key, Task[Result]],
        hear: Callable[[Key, str, Any], None] = lambda *_: None,
    ) -> Generator[tuple[Key, Answer[Result]], None, None]:
        """Each task's key and answer, as it finishes. `hear` is called on this thread.

        Workers are at most one task ahead, so results do not pile up before a slow disk.
        """
        if not self._workers:
            yield from ((key, Answer(task.work())) for key, task in tasks.items())
            return
        waiting: dict[Hashable, deque[Key]] = {}
        for key, task in tasks.items():
            waiting.setdefault(task.topic, deque()).append(key)
        news: queue.SimpleQueue[tuple[Worker, Key, str, Any]] = queue.SimpleQueue()

        def attend(worker: Worker, key: Key) -> None:
            def pass_on(kind: str, value: object) -> None:
                news.put((worker, key, kind, value))

            pass_on("answer", worker.ask(tasks[key].work, pass_on))

        def employ(worker: Worker) -> None:
            if waiting:
                work = partial(attend, worker, self._next_for(worker, waiting))
                (thread := threading.Thread(target=work, daemon=True)).start()
                self._threads[worker] = thread

        for worker in self._workers:
            employ(worker)
        left = len(tasks)
        while left:
            try:
                worker, key, kind, value = news.get(timeout=_WAKE_S)
            except queue.Empty:
                continue
            if kind == "answer":
                left -= 1
                employ(worker)
                yield key, value
            else:
                hear(key, kind, value)

    def finish(self) -> None:
        """Waits for the tasks in hand."""
        for thread in self._threads.values():
            while thread.is_alive():
                thread.join(_WAKE_S)

    def close(self) -> None:
        """Ends the workers, whatever they are doing."""
        for worker, thread in self._threads.items():
            while thread.is_alive():
                worker.stop()
                thread.join(0.01)
            worker.close()

    def _next_for(self, worker: Worker, waiting: dict[Hashable, deque[Key]]) -> Key:
        """Takes one from the first topic that is its own or nobody's, else from any."""
        free = (topic for topic in waiting if self._owners.setdefault(topic, worker) is worker)
        topic = next(free, next(iter(waiting)))
        return (waiting[topic] if len(waiting[topic]) > 1 else waiting.pop(topic)).popleft()


def in_order(works: Sequence[Callable[[], Result]], count: int) -> Generator[Result, None, None]:
    """The result of each, with up to `count` being worked on at once."""
    with closing(Pool.of(min(count, len(works)))) as pool:
        answers = pool.run({index: Task(work, index) for index, work in enumerate(works)})
        early: dict[int, Answer[Result]] = {}
        for index in range(len(works)):
            while index not in early:
                early.update([next(answers)])
            yield early.pop(index).result()
