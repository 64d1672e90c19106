"""Jobs in worker processes, each of which keeps a bench."""

import gc
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any

from jostle._apps.batch.jobs import Finished, Input, Job, Outcome, Setup
from jostle._core.errors import arg
from jostle._core.workers.child import tell
from jostle._core.workers.locks import compiling_alone
from jostle._core.workers.pool import Pool, Task
from jostle._core.workers.worker import Answer, DiedError, HungError, Worker

if TYPE_CHECKING:
    from jostle._apps.batch.work import Bench

_bench: "Bench"


def on_cores(
    setup: Setup, jobs: Sequence[Job], count: int, hear: Callable[[Job, str, Any], None]
) -> Generator[Finished, None, None]:
    """Each job as it finishes. Closing it ends the workers.

    `hear` is told of a job's "compiling", and of its "progress" with the share done.
    """
    tasks = {job: Task(work_of(job, Input(job.motion)), job.motion) for job in jobs}
    with closing(Pool([worker_for(setup) for _ in range(min(count, len(jobs)))])) as pool:
        yield from (finished(job, answer) for job, answer in pool.run(tasks, hear))


def worker_for(setup: Setup) -> Worker:
    return Worker(partial(_set_up, setup), timeout_s=setup.timeout_s, scratch=True)


def work_of(job: Job, motion: Input) -> Callable[[], Finished]:
    return partial(compiling_alone, partial(_perform, job, motion), partial(tell, "compiling"))


def finished(job: Job, answer: Answer[Finished]) -> Finished:
    """Raises a `JostleError` only if no process could be started."""
    try:
        return answer.result()
    except DiedError as error:
        return Finished(job, Outcome(error=killed_by(job, f"status {error.status}")))
    except HungError as error:
        remedy = f"export the file again, or raise {arg('timeout')} if it is only long"
        return Finished(job, Outcome(error=f"{job.motion}: {error}; {remedy}"))


def killed_by(job: Job, how: str) -> str:
    return (
        f"{job.motion}: its worker died each time that it was tried ({how}); the file may be "
        "damaged, or need more memory, so export it again or run fewer jobs at once"
    )


def _set_up(setup: Setup) -> None:
    global _bench
    from jostle._apps.batch.work import Bench

    gc.freeze()
    _bench = Bench(setup)


def _perform(job: Job, motion: Input) -> Finished:
    return _bench.perform(job, motion, partial(tell, "progress"))
