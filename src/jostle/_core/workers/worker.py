"""One worker, seen from its parent."""

import math
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar, cast

from jostle._core.errors import JostleError, names_flags, warn
from jostle._core.workers.child import FOR_EVER_S, MARK

Result = TypeVar("Result")
Listener: TypeAlias = Callable[[str, Any], None]
"""Hears what the work gives to `tell`."""

_START = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from jostle._core.workers.child import serve; serve(sys.argv[1])"
)
# Each thread of numpy's BLAS takes time to start, and counts against a limit on memory.
_THREADS = ("OPENBLAS", "OMP", "MKL", "NUMBA")
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in _THREADS} | {"VECLIB_MAXIMUM_THREADS": "1"}


class UnstartedError(JostleError):
    def __init__(self, cause: str) -> None:
        remedy = f"check that {sys.executable} can import jostle"
        super().__init__(f"a worker did not start ({cause}); {remedy}")

    def __reduce__(self) -> tuple[Any, ...]:
        return JostleError, self.args  # it may have to come back from a cluster


class DiedError(JostleError):
    def __init__(self, status: int | None) -> None:
        super().__init__("a worker died, perhaps for want of memory; try again with fewer at once")
        self.status = status


class HungError(JostleError):
    def __init__(self, timeout_s: float) -> None:
        super().__init__(f"it made no progress for {timeout_s:g} s, and was stopped")


class Answer(NamedTuple, Generic[Result]):
    value: Result | None = None
    failure: Exception | None = None
    warned: Sequence[str] = ()

    def result(self) -> Result:
        """Warns, raises and returns as the work did, or raises what became of its worker."""
        for message in self.warned:
            warn(message)
        if self.failure is not None:
            raise self.failure
        return cast("Result", self.value)


class Worker:
    """For one thread at a time, except `stop`. A process starts whenever work finds none.

    Args:
        prepare: What each new process does first, with no timeout.
        timeout_s: The longest that work may go without telling anything.
        tries: How many processes may die of one piece of work. The first death may have been
            another program's doing.
        scratch: Gives it a folder of ours for temporary files, so that a crash leaves none.
    """

    def __init__(
        self,
        prepare: Callable[[], object] | None = None,
        *,
        timeout_s: float = math.inf,
        tries: int = 2,
        scratch: bool = False,
    ) -> None:
        self._prepare, self._timeout_s, self._tries = prepare, timeout_s, tries
        self._wants_scratch = scratch
        self._process: subprocess.Popen[bytes] | None = None
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._stopped = False

    def ask(self, work: Callable[[], Result], hear: Listener | None = None) -> Answer[Result]:
        """The work and its result must survive pickling."""
        status = None
        if self._process is not None and self._process.poll() is not None:
            self.close()
        for left in range(self._tries, 0, -1):
            if self._stopped:
                break
            try:
                if self._process is None:
                    self._start(left == 1)
                return self._exchange(work, self._timeout_s, hear)
            except (EOFError, OSError, pickle.UnpicklingError):
                status = self.close()
            except Exception as error:
                self.close()
                return Answer(failure=error)
        return Answer(failure=DiedError(status))

    def stop(self) -> None:
        """Ends the work in hand and refuses more."""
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

    def _start(self, is_last_try: bool) -> None:
        try:
            if self._wants_scratch:
                self._scratch = tempfile.TemporaryDirectory(
                    prefix="jostle-", ignore_cleanup_errors=True
                )
            scratch = self._scratch.name if self._scratch else ""
            self._process = process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, scratch, *sys.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=os.environ | _ONE_THREAD | ({"TMPDIR": scratch} if scratch else {}),
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise UnstartedError(error.strerror or str(error)) from error
        assert process.stdout is not None
        said = ""  # whatever comes before the mark was printed while the interpreter started
        while not (line := process.stdout.readline()).endswith(MARK):
            if not line:
                if said or is_last_try:
                    raise UnstartedError(said or f"status {process.wait()}")
                raise EOFError  # in silence, so it may have been killed
            said = line.decode(errors="replace").strip() or said
        if self._prepare and (failure := self._exchange(self._prepare, math.inf, None).failure):
            raise UnstartedError(f"{type(failure).__name__}: {failure}")

    def _exchange(
        self, work: Callable[[], Result], timeout_s: float, hear: Listener | None
    ) -> Answer[Result]:
        assert self._process is not None
        assert self._process.stdin is not None
        request = pickle.dumps(work, protocol=5), timeout_s, names_flags()
        pickle.dump(request, self._process.stdin, protocol=5)
        self._process.stdin.flush()
        while (message := _next_message(self._process, timeout_s))[0] != "answer":
            if hear is not None:
                hear(*message)
        return Answer(*message[1])


def _next_message(process: "subprocess.Popen[bytes]", timeout_s: float) -> Any:
    """Windows cannot time a pipe's read, so a timer kills the process, which ends the read."""
    assert process.stdout is not None
    hung = threading.Event()

    def end() -> None:
        hung.set()
        process.kill()

    timer = threading.Timer(timeout_s, end)
    timer.daemon = True
    if timeout_s < FOR_EVER_S:
        timer.start()
    try:
        return pickle.load(process.stdout)
    except (EOFError, OSError, pickle.UnpicklingError):
        if hung.is_set():
            raise HungError(timeout_s) from None
        raise
    finally:
        timer.cancel()
