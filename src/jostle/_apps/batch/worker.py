"""A process that does jobs, seen from its parent. One that dies is replaced.

It is a new interpreter, as with spawn, but not `multiprocessing`'s: so it never imports the
user's `__main__`, its threads are set before numpy loads, and a Dask worker may start it.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, TypeAlias

from jostle._apps.batch.jobs import Finished, Input, Job, Outcome, Setup
from jostle._apps.batch.serving import MARK
from jostle._core.errors import JostleError

Listener: TypeAlias = Callable[[Job, str, Any], None]
"""Hears of a job: "compiling", or "progress" with the share done."""

_START = "import sys; sys.path[:] = sys.argv[1:]; import jostle._apps.batch.serving as s; s.serve()"
_THREADS = ("OPENBLAS", "OMP", "MKL", "NUMBA")
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in _THREADS} | {"VECLIB_MAXIMUM_THREADS": "1"}
_TRIES = 2  # the first death may have been another program's doing


class Worker:
    """For one thread at a time, except `stop`. The process starts with the first job."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._process: subprocess.Popen[bytes] | None = None
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._stopped = False

    def perform(self, job: Job, motion: Input, listen: Listener | None = None) -> Finished:
        """Raises a `JostleError` only if no process can be started."""
        status, hung = None, threading.Event()
        if self._process is not None and self._process.poll() is not None:
            self.close()
        for _ in range(_TRIES):
            if self._stopped:
                break
            with suppress(EOFError, OSError, pickle.UnpicklingError):
                process = self._process or self._start()
                assert process.stdin is not None
                assert process.stdout is not None
                _send(process.stdin, (job, motion))
                while True:
                    with _ended_after(self._setup.timeout_s, process, hung):
                        kind, value = pickle.load(process.stdout)
                    if isinstance(value, Finished):
                        return value
                    if listen is not None:
                        listen(job, kind, value)
            status = self.close()
            if hung.is_set():
                return Finished(job, Outcome(error=_timed_out(job, self._setup.timeout_s)))
        return Finished(job, Outcome(error=killed_by(job, f"status {status}")))

    def stop(self) -> None:
        """Ends the job in hand and refuses others."""
        self._stopped = True
        if (process := self._process) is not None:
            process.kill()

    def close(self) -> int | None:
        """Ends the process, and returns its exit status."""
        process, self._process = self._process, None
        if process is not None:
            process.kill()
            process.wait()
            for pipe in filter(None, (process.stdin, process.stdout)):
                with suppress(OSError):
                    pipe.close()
        if self._scratch is not None:
            self._scratch.cleanup()
        return None if process is None else process.returncode

    def _start(self) -> "subprocess.Popen[bytes]":
        try:
            # Its temporary files go in a folder of ours, so a crash leaves none behind.
            self._scratch = tempfile.TemporaryDirectory(
                prefix="jostle-", ignore_cleanup_errors=True
            )
            with tempfile.TemporaryFile() as log:
                self._process = process = subprocess.Popen(
                    [sys.executable, "-P", "-c", _START, *sys.path],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    env=os.environ | _ONE_THREAD | {"TMPDIR": self._scratch.name},
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
                assert process.stdin is not None
                assert process.stdout is not None
                # Whatever comes before the mark was printed while the interpreter started.
                if not any(line.endswith(MARK) for line in iter(process.stdout.readline, b"")):
                    log.seek(0)
                    if said := log.read().decode(errors="replace").strip():
                        raise _unstarted(said.splitlines()[-1])
                    raise EOFError  # it was killed
        except OSError as error:
            raise _unstarted(error.strerror or str(error)) from error
        _send(process.stdin, self._setup)
        return process


def killed_by(job: Job, how: str) -> str:
    return (
        f"{job.motion}: its worker died each time that it was tried ({how}); the file may be "
        "damaged, or need more memory, so export it again or run fewer jobs at once"
    )


def _timed_out(job: Job, seconds: float) -> str:
    return (
        f"{job.motion}: it made no progress for {seconds:g} s, and was stopped; export the file "
        "again, or raise --timeout if it is only long"
    )


@contextmanager
def _ended_after(
    seconds: float, process: "subprocess.Popen[bytes]", ended: threading.Event
) -> Iterator[None]:
    """Kills the process unless the block is over by then. Windows cannot time a pipe's read."""

    def end() -> None:
        ended.set()
        process.kill()

    timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), end)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _send(pipe: IO[bytes], value: object) -> None:
    pickle.dump(value, pipe, protocol=5)
    pipe.flush()


def _unstarted(cause: str) -> JostleError:
    return JostleError(
        f"a worker did not start ({cause}); check that {sys.executable} can import jostle"
    )
