"""Messages and progress on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_PATIENCE_S = 1.0
_LOGGED_EVERY_S = 5.0


def say(message: str) -> None:
    """One line. Control characters in a name from a file cannot reach the terminal."""
    text = "".join(c if c.isprintable() else repr(c)[1:-1] for c in message)
    print(text, file=sys.stderr, flush=True)


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with the share done. Quick work shows nothing."""
    due = time.monotonic() + _PATIENCE_S
    draw: Callable[[float], None] | None = None

    def report(share: float) -> None:
        nonlocal due, draw
        if time.monotonic() < due:
            return
        if sys.stderr.isatty():
            draw = draw or _bar(label, stack)
            draw(share)
        else:
            say(f"{label}: {share:.0%}")
            due = time.monotonic() + _LOGGED_EVERY_S

    with ExitStack() as stack:
        yield report


def _bar(label: str, stack: ExitStack) -> Callable[[float], None]:
    from rich.console import Console
    from rich.progress import Progress

    bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
    task = bar.add_task(label, total=1.0)
    return lambda share: bar.update(task, completed=share)
