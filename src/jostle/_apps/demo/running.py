"""The demo, for a program or the command."""

from collections.abc import Callable
from itertools import count
from pathlib import Path

from jostle._apps.demo import scenes
from jostle._apps.demo.build import build_demo
from jostle._core.arguments import checked
from jostle._io.atomic import FilePath, guarding
from jostle._show.viewer.serve import open_in_browser
from jostle._show.viewer.values import Exhibit

_FIGURES_SAID = 3


@checked
def demo(
    output: FilePath = "jostle-demo",
    *,
    no_open: bool = False,
    overwrite: bool = False,
    status: Callable[[str], None] | None = None,
) -> Path:
    """Put motions on unlike bodies, play three stories, judge a push, fold cloth, open a page.

    It needs no input, and returns the page's path. The animated files are beside it.

    Args:
        output: The folder for the files.
        no_open: Do not start a browser.
        overwrite: As for `save`.
        status: Called with a line at the start, and with each scene's figures as it is made.

    Raises:
        JostleError: The folder cannot be written, or holds other work under one of the names.
    """
    tell, total, numbers = status or (lambda _: None), len(scenes.SCENES), count(1)
    tell(f"making {total} scenes; figures go from panel to panel, as in copy -> jostle")
    with guarding(overwrite=overwrite):
        page = build_demo(
            Path(output),
            scenes.SCENES,
            lambda exhibit: tell(f"[{next(numbers)}/{total}] {_summary(exhibit)}"),
        )
    if not no_open:
        open_in_browser(page.resolve().as_uri())
    return page


def _summary(exhibit: Exhibit) -> str:
    """Such as "Clap: touches kept 0% -> 100%", from panel to panel."""
    values: dict[str, list[str]] = {}
    for panel in exhibit.panels:
        for figure in panel.figures:
            values.setdefault(figure.label, []).append(figure.value)
    changes = [f"{label} {' -> '.join(each)}" for label, each in values.items() if each[1:]]
    return f"{exhibit.title}: {', '.join(changes[:_FIGURES_SAID])}".removesuffix(": ")
