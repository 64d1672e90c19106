"""Jobs on a Dask cluster. Inputs and results travel as bytes, so no disk is shared."""

import logging
import math
import operator
import pickle
import pkgutil
import time
import uuid
import warnings
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from itertools import groupby
from typing import Any

from jostle._apps.batch import remote
from jostle._apps.batch.inputs import lacks_sides, packed
from jostle._apps.batch.jobs import Finished, Input, Job, Outcome, Reference, Setup
from jostle._apps.batch.release import this_release
from jostle._apps.batch.worker import killed_by
from jostle._core.errors import JostleError, arg
from jostle._core.extras import require
from jostle._core.version import VERSION

CONNECT_S = 10.0
WITHOUT_WORKERS_S = 300.0
_IN_FLIGHT_A_THREAD = 2
_COUNT_EVERY_S = 1.0
_POLL_S = 0.02
_LOTS_A_WORKER = 4
_RESUME = "run the same batch again to go on from here"


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Yields a client. Dask's own settings, such as those for TLS, apply."""
    require("distributed", "cluster", arg("scheduler"))
    from distributed import Client

    muted = logging.root.manager.disable
    logging.disable()  # Dask logs a traceback for what we say in a line
    try:
        try:
            client = Client(address, timeout=CONNECT_S, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            cause = " ".join(str(error).split())[:200]
            raise JostleError(
                f"{arg('scheduler', address)}: it cannot be reached ({cause}); start one with "
                "`dask scheduler`, and give its address, such as tcp://127.0.0.1:8786"
            ) from None
        try:
            yield client
        finally:
            with suppress(OSError):
                client.close(timeout=CONNECT_S)
    finally:
        logging.disable(muted)


def on_cluster(
    client: Any, setup: Setup, jobs: Sequence[Job], say: Callable[[str], None]
) -> Generator[Finished, None, None]:
    """Each job as it finishes. The setup must be packed. The jobs of a lost worker are redone."""
    address, run = client.scheduler.address, uuid.uuid4().hex
    try:
        yield from _Flight(client, setup, run, say).finish(jobs)
    except (OSError, CancelledError):
        raise JostleError(f"{arg('scheduler', address)}: it was lost; {_RESUME}") from None
    finally:
        if client.status == "running":
            with suppress(Exception):  # the processes also end by themselves when left idle
                client.run(remote.release, run, on_error="ignore", callback_timeout=CONNECT_S)


def _in_lots(jobs: Sequence[Job], workers: int) -> list[list[Job]]:
    """A motion's jobs stay together, so that it is read once, unless that would idle workers."""
    lots = [list(lot) for _, lot in groupby(jobs, key=lambda job: job.motion)]
    if workers > 1 and len(lots) < _LOTS_A_WORKER * workers:
        return [[job] for job in jobs]
    return lots


class _Flight:
    def __init__(self, client: Any, setup: Setup, run: str, say: Callable[[str], None]) -> None:
        self._client, self._run, self._say = client, run, say
        self._place = f"{arg('scheduler', client.scheduler.address)}"
        self._allow_outside = setup.options.allow_outside
        self._threads: dict[str, int] = {}
        self._counted_at = -math.inf
        self._empty_since: float | None = None
        # Results of tasks, and not scattered: the scheduler can make them again if a worker dies.
        self._entry = self._submit("entry", pkgutil.resolve_name, f"{remote.__name__}:perform")
        self._setup = self._submit("setup", bytes, pickle.dumps(setup, protocol=5))

    def finish(self, jobs: Sequence[Job]) -> Iterator[Finished]:
        waiting: deque[tuple[list[Job], tuple[Reference, ...]]] = deque(
            (lot, ()) for lot in _in_lots(jobs, self._capacity())
        )
        flying: dict[Any, tuple[list[Job], Input, str]] = {}
        loads: Counter[str] = Counter()
        while waiting or flying:
            capacity = _IN_FLIGHT_A_THREAD * self._capacity()
            while waiting and len(flying) < capacity:
                lot, references = waiting.popleft()
                try:
                    motion = packed(lot[0].motion, references, self._allow_outside)
                except JostleError as error:
                    yield from (Finished(job, Outcome(error=str(error))) for job in lot)
                    continue
                request = pickle.dumps((lot, motion), protocol=5)
                words = (this_release(), self._run, self._setup, request)
                # Left to itself, the scheduler sends every job to the worker that has the setup.
                worker = min(self._threads, key=lambda each: loads[each] / self._threads[each])
                loads[worker] += 1
                hint = {"workers": [worker], "allow_other_workers": True}
                future = self._submit("job", operator.call, self._entry, *words, **hint)
                flying[future] = lot, motion, worker
            if not (done := [future for future in flying if future.done()]):
                time.sleep(_POLL_S)
            for future in done:
                try:
                    results = self._results(future, flying[future][0])
                except TimeoutError:  # its worker died with the result, which is being made again
                    continue
                lot, motion, worker = flying.pop(future)
                loads[worker] -= 1
                future.release()
                # Only a reader knows which side files a motion has, so they go on request.
                asked = results[0].outcome.references
                if lacks_sides(motion, asked):
                    waiting.appendleft((lot, (*motion.sides, *asked)))
                else:
                    yield from results

    def _submit(self, kind: str, *call: object, **options: object) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(*call, key=f"jostle_{kind}-{uuid.uuid4().hex}", **options)

    def _results(self, future: Any, lot: list[Job]) -> list[Finished]:
        from distributed import KilledWorker

        try:
            results: list[Finished] = pickle.loads(future.result(timeout=_COUNT_EVERY_S))
        except KilledWorker:
            return [Finished(job, Outcome(error=killed_by(job, "on the cluster"))) for job in lot]
        except JostleError as error:
            raise JostleError(f"{self._place}: {error}") from None
        except ImportError as error:
            raise JostleError(
                f"{self._place}: a worker cannot import jostle ({error}); install jostle "
                f"{VERSION} on every worker"
            ) from None
        return results

    def _capacity(self) -> int:
        """The cluster's threads. It may grow and shrink, and may be empty for a while."""
        now = time.monotonic()
        if self._client.status != "running":
            raise CancelledError
        if now - self._counted_at >= _COUNT_EVERY_S:
            self._threads, self._counted_at = self._client.nthreads(), now
        remedy = f"start some with `dask worker {self._client.scheduler.address}`"
        if self._threads:
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = now
            self._say(f"waiting for workers; {remedy}")
        elif now - self._empty_since > WITHOUT_WORKERS_S:
            raise JostleError(
                f"{self._place}: it has had no workers for {WITHOUT_WORKERS_S:g} s; {remedy}, and "
                f"{_RESUME}"
            )
        return sum(self._threads.values())
