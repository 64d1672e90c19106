"""Native readers run in a process of their own, so that a damaged file cannot take ours down.

The child is a new interpreter and not a `multiprocessing` one: it never imports the user's
`__main__`, and a daemonic worker may start it.
"""

import faulthandler
import os
import pickle
import subprocess
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn, TypeVar

from jostle._core.errors import FormatError, JostleError, JostleWarning, warn

_Result = TypeVar("_Result")

TIMEOUT_S = 300.0
MEMORY_BYTES = 8 * 2**30
_START = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    "from jostle._io.child_process import _serve; _serve()"
)
# Each thread of numpy's BLAS takes time to start and counts against the memory limit.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
_MARK = b"\0jostle answers\0"
_ORPHAN_GRACE_S = 10.0


def in_child(
    function: Callable[..., _Result],
    *arguments: object,
    place: str,
    timeout_s: float = TIMEOUT_S,
    memory_bytes: int = MEMORY_BYTES,
) -> _Result:
    """`function(*arguments)` from a new process. It must be module-level, and its values pickle.

    Its `JostleError` and `JostleWarning`s arrive as they are. Any other exception, a crash, a
    hang or a want of memory is a `FormatError` that starts with `place`. The child ends without
    freeing anything. Starting one costs an import of numpy, so send a file's work in one call.
    Only Linux enforces `memory_bytes`; elsewhere the limit is the system's.
    """
    request = pickle.dumps(sys.path) + pickle.dumps((timeout_s, memory_bytes))
    request += pickle.dumps((function, arguments), protocol=5)
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", _START],
            input=request,
            capture_output=True,
            timeout=timeout_s,
            env=os.environ | _ONE_THREAD,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except subprocess.TimeoutExpired:
        raise _damaged(place, f"its reader had not finished after {timeout_s:g} s") from None
    except OSError as error:
        raise _unstarted(place, error.strerror or str(error)) from error
    # Whatever came before the mark was printed while the interpreter started.
    start = done.stdout.find(_MARK)
    if start < 0:
        said = done.stderr.decode(errors="replace").strip().splitlines()
        raise _unstarted(place, said[-1] if said else f"status {done.returncode}")
    answer = memoryview(done.stdout)[start + len(_MARK) :]
    if done.returncode != 0 or not answer:
        raise _damaged(place, f"its reader crashed (status {done.returncode})")
    value, failure, messages = pickle.loads(answer)
    for message in messages:
        warn(message)
    if failure is not None:
        raise failure if isinstance(failure, JostleError) else _damaged(place, failure)
    result: _Result = value
    return result


def _damaged(place: str, cause: str) -> FormatError:
    return FormatError(f"{place}: {cause}, so it is probably damaged; export it again")


def _unstarted(place: str, cause: str) -> FormatError:
    return FormatError(
        f"{place}: the process that reads it did not start ({cause}); "
        f"check that {sys.executable} can import jostle"
    )


def _serve() -> NoReturn:
    """The child's whole life."""
    answer = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not mix with the answer
    timeout_s, memory_bytes = pickle.load(sys.stdin.buffer)
    # This watchdog needs no GIL, and ends a hung child whose parent has been killed.
    faulthandler.dump_traceback_later(timeout_s + _ORPHAN_GRACE_S, exit=True)
    function, arguments = pickle.load(sys.stdin.buffer)
    answer.write(_MARK)
    answer.flush()
    _limit(memory_bytes)
    value: Any = None
    failure: JostleError | str | None = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", JostleWarning)
        try:
            value = function(*arguments)
        except JostleError as error:
            failure = error
        except MemoryError:
            failure = "its reader ran out of memory"
        except Exception as error:
            failure = f"its reader failed ({type(error).__name__}: {' '.join(str(error).split())})"
        messages = [str(w.message) for w in caught if issubclass(w.category, JostleWarning)]
        pickle.dump((value, failure, messages), answer, protocol=5)
        answer.flush()
        os._exit(0)


def _limit(memory_bytes: int) -> None:
    if sys.platform != "win32":
        import resource

        # A limit that is already lower stays, and macOS refuses this one.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            soft, hard = resource.getrlimit(resource.RLIMIT_AS)
            if soft == resource.RLIM_INFINITY or soft > memory_bytes:
                resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, hard))
