"""What every user of worker processes relies on."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from functools import partial

import pytest

from jostle._core.errors import arg, naming_flags
from jostle._core.workers.child import tell
from jostle._core.workers.locks import try_lock
from jostle._core.workers.pool import Pool, Task, in_order
from jostle._core.workers.worker import DiedError, UnstartedError, Worker


def test_a_worker_outlasts_an_error_and_an_interrupt_and_is_replaced_when_it_dies():
    with closing(Worker()) as worker:
        first = worker.ask(os.getpid).result()
        with pytest.raises(ValueError, match="invalid literal"):
            worker.ask(partial(int, "x")).result()
        worker.ask(partial(signal.raise_signal, signal.SIGINT)).result()
        assert worker.ask(os.getpid).result() == first
        with naming_flags():
            assert worker.ask(partial(arg, "fps")).result() == "--fps"
        with pytest.raises(DiedError) as death:
            worker.ask(partial(os._exit, 7)).result()
        assert death.value.status == 7
        assert worker.ask(os.getpid).result() != first


def test_a_worker_that_cannot_start_says_why(monkeypatch):
    monkeypatch.setattr(sys, "path", [])
    with pytest.raises(UnstartedError, match=r"did not start \(ModuleNotFoundError"):
        Worker().ask(os.getpid).result()


def test_results_keep_their_order_and_topics_their_worker():
    assert list(in_order([partial(time.sleep, 0.2), int, str], 2)) == [None, 0, ""]
    with closing(Pool.of(2)) as pool:
        pids = [
            {key: each.result() for key, each in pool.run({t: Task(os.getpid, t) for t in topics})}
            for topics in ("ab", "ba")
        ]
    assert pids[0] == pids[1]
    assert pids[0]["a"] != pids[0]["b"]


def test_closing_a_pool_ends_the_work_in_hand():
    heard = []
    tasks = {"slow": Task(partial(time.sleep, 600), 0), "quick": Task(partial(tell, "half", 1), 1)}
    with closing(Pool.of(2)) as pool:
        assert next(pool.run(tasks, lambda *news: heard.append(news)))[0] == "quick"
    assert heard == [("quick", "half", 1)]


_PARENT = '''
import os, functools
from jostle._core.workers.worker import Worker
BUSY = """
import time
from jostle._core.workers import child, locks
locks.try_lock(held := open("lock", "ab"))
child.tell("busy")
time.sleep(60)
"""
Worker(scratch=True).ask(functools.partial(exec, BUSY, {}), lambda *_: os._exit(3))
'''


def test_a_busy_worker_ends_with_its_parent_and_leaves_no_folder(tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    assert subprocess.call([sys.executable, "-c", _PARENT], cwd=tmp_path, env=environment) == 3
    deadline = time.monotonic() + 30
    with (tmp_path / "lock").open("ab") as lock:
        while not try_lock(lock):
            assert time.monotonic() < deadline
            time.sleep(0.02)
    assert [path.name for path in tmp_path.iterdir()] == ["lock"]
