"""What runs on a Dask worker. Each of its threads attends a process, as on the client's cores.

So a file that crashes a reader costs the cluster no worker, and threads do not share a GIL.
"""

import pickle
import threading
from collections import defaultdict

from jostle._apps.batch.release import this_release
from jostle._apps.batch.worker import finished, work_of, worker_for
from jostle._core.errors import JostleError
from jostle._core.workers.worker import Worker

_idle: defaultdict[str, list[Worker]] = defaultdict(list)
_guard = threading.Lock()


def perform(version: str, run: str, setup: bytes, request: bytes) -> bytes:
    """Pickles in and out, so that the scheduler needs no jostle. Keep these arguments for ever."""
    if version != this_release():
        raise JostleError(
            f"a worker has jostle {this_release()}, and this is {version}; install the same "
            "version on every worker"
        )
    jobs, motion = pickle.loads(request)
    with _guard:
        worker = _idle[run].pop() if _idle[run] else None
    worker = worker or worker_for(pickle.loads(setup))
    try:
        done = [finished(job, worker.ask(work_of(job, motion))) for job in jobs]
        return pickle.dumps(done, protocol=5)
    finally:
        with _guard:
            _idle[run].append(worker)


def release(run: str) -> None:
    """Ends the processes of a run that is over."""
    with _guard:
        workers = _idle.pop(run, [])
    for worker in workers:
        worker.close()
