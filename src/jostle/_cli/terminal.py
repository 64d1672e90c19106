"""Messages and progress on standard error."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Protocol

_PATIENCE_S = 1.0
_LOGGED_EVERY_S = 5.0


def say(message: str) -> None:
    """One line. Control characters in a name from a file cannot reach the terminal."""
    print(_escaped(message), file=sys.stderr, flush=True)


def show(lines: Iterable[str]) -> None:
    """A report on standard output, as safe as `say`. A log on Windows may lack some letters."""
    encoding = sys.stdout.encoding or "utf-8"
    print("\n".join(map(_escaped, lines)).encode(encoding, "backslashreplace").decode(encoding))


def _escaped(line: str) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in line)


class Report(Protocol):
    def __call__(self, share: float, detail: str = "", /) -> None: ...


@contextmanager
def progress(label: str) -> Iterator[Report]:
    """Yields a function to call with the share done, and any detail. Quick work shows nothing."""
    due = time.monotonic() + _PATIENCE_S
    draw: Callable[[float, str], None] | None = None

    def report(share: float, detail: str = "") -> None:
        nonlocal due, draw
        if time.monotonic() < due:
            return
        if sys.stderr.isatty():
            draw = draw or _bar(label, stack)
            draw(share, f"{label} {detail}".rstrip())
        else:
            say(f"{label}: {share:.0%}" + (f" ({detail})" if detail else ""))
            due = time.monotonic() + _LOGGED_EVERY_S

    with ExitStack() as stack:
        yield report


def _bar(label: str, stack: ExitStack) -> Callable[[float, str], None]:
    from rich.console import Console
    from rich.progress import Progress

    bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
    task = bar.add_task(label, total=1.0)
    return lambda share, words: bar.update(task, completed=share, description=words)
