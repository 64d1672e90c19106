"""Reports on standard output, and progress on standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, Protocol

from jostle._core.messages import escaped
from jostle._core.messages import say as say

if TYPE_CHECKING:
    from jostle._api.records import Record

_PATIENCE_S = 1.0
_LOGGED_EVERY_S = 5.0


def show(lines: Iterable[str]) -> None:
    """A report on standard output, as safe as `say`. A log on Windows may lack some letters."""
    encoding = sys.stdout.encoding or "utf-8"
    print("\n".join(map(escaped, lines)).encode(encoding, "backslashreplace").decode(encoding))


def report(result: "Record", as_json: bool, *advice: str, aside: bool = False) -> None:
    """As JSON, or in words with any advice after them. An `aside` goes to standard error."""
    if as_json:
        print(json.dumps(result.as_json(), allow_nan=False))
    elif aside:
        say(*result._lines, *advice)
    else:
        show([*result._lines, *advice])


class Report(Protocol):
    def __call__(self, share: float, detail: str = "", /) -> None: ...


@contextmanager
def progress(label: str) -> Iterator[Report]:
    """Yields a function to call with the share done, and any detail. Quick work shows nothing."""
    due = time.monotonic() + _PATIENCE_S
    draw: Callable[[float, str], None] | None = None

    def advance(share: float, detail: str = "") -> None:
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
        yield advance


@contextmanager
def tracking(label: str) -> Iterator[dict[str, Any]]:
    """Yields `progress` and `status`, for a function of the library that takes both."""
    words: list[str] = []
    with progress(label) as advance:
        yield {"progress": lambda share: advance(share, words.pop()), "status": words.append}


def _bar(label: str, stack: ExitStack) -> Callable[[float, str], None]:
    from rich.console import Console
    from rich.progress import Progress

    bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
    task = bar.add_task(label, total=1.0)
    return lambda share, words: bar.update(task, completed=share, description=words)
