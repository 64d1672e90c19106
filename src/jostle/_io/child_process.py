"""Native readers run in a worker, so that a damaged file cannot take our process down."""

import sys
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial

from jostle._core.errors import FormatError, JostleError
from jostle._core.workers.worker import DiedError, HungError, Result, UnstartedError, Worker

TIMEOUT_S = 300.0
MEMORY_BYTES = 8 * 2**30


def in_child(
    function: Callable[..., Result],
    *arguments: object,
    place: str,
    timeout_s: float = TIMEOUT_S,
    memory_bytes: int = MEMORY_BYTES,
) -> Result:
    """`function(*arguments)` from a new process. It must be module-level, and its values pickle.

    Its `JostleError` and `JostleWarning`s arrive as they are. Any other exception, a crash, a
    hang or a want of memory is a `FormatError` that starts with `place`. The child ends without
    freeing anything. Starting one costs an import of numpy, so send a file's work in one call.
    Only Linux enforces `memory_bytes`; elsewhere the limit is the system's.
    """
    with closing(Worker(timeout_s=timeout_s, tries=1)) as worker:
        answer = worker.ask(partial(_read, partial(function, *arguments), place, memory_bytes))
    try:
        return answer.result()
    except HungError:
        raise _damaged(place, f"its reader had not finished after {timeout_s:g} s") from None
    except DiedError as error:
        raise _damaged(place, f"its reader crashed (status {error.status})") from None
    except UnstartedError as error:
        raise FormatError(f"{place}: {error}") from None
    except ImportError as error:
        raise FormatError(f"{place}: {UnstartedError(str(error))}") from None


def _damaged(place: str, cause: str) -> FormatError:
    return FormatError(f"{place}: {cause}, so it is probably damaged; export it again")


def _read(read: Callable[[], Result], place: str, memory_bytes: int) -> Result:
    _limit(memory_bytes)
    try:
        return read()
    except JostleError:
        raise
    except MemoryError:
        raise _damaged(place, "its reader ran out of memory") from None
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise _damaged(place, f"its reader failed ({cause})") from None


def _limit(memory_bytes: int) -> None:
    if sys.platform != "win32":
        import resource

        # A limit that is already lower stays, and macOS refuses this one.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            soft, hard = resource.getrlimit(resource.RLIMIT_AS)
            if soft == resource.RLIM_INFINITY or soft > memory_bytes:
                resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, hard))
