"""`jostle demo`: what jostle does, shown with no input."""

from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from jostle._cli.declare import command, option
from jostle._cli.terminal import say

if TYPE_CHECKING:
    from jostle._show.viewer.values import Exhibit

_FIGURES_SAID = 3


@command(writes=True)
@option(
    "--output",
    "-o",
    type=Path,
    default=Path("jostle-demo"),
    metavar="DIR",
    help="The folder for the files.",
)
@option("--no-open", is_flag=True, help="Do not start a browser.")
def demo_command(output: Path, no_open: bool) -> None:
    """Put motions on unlike bodies, play three stories, judge a push, fold cloth, open a page."""
    from jostle._apps.demo.build import build_demo
    from jostle._apps.demo.scenes import SCENES
    from jostle._show.viewer.serve import open_in_browser

    say(f"making {len(SCENES)} scenes; figures go from panel to panel, as in copy -> jostle")
    numbers = count(1)
    page = build_demo(
        output, SCENES, lambda exhibit: say(f"[{next(numbers)}/{len(SCENES)}] {_summary(exhibit)}")
    )
    say(f"{page}: open it in a browser; the animated files are beside it")
    if not no_open:
        open_in_browser(page.resolve().as_uri())


def _summary(exhibit: "Exhibit") -> str:
    """Such as "Clap: touches kept 0% -> 100%", from panel to panel."""
    values: dict[str, list[str]] = {}
    for panel in exhibit.panels:
        for figure in panel.figures:
            values.setdefault(figure.label, []).append(figure.value)
    changes = [f"{label} {' -> '.join(each)}" for label, each in values.items() if each[1:]]
    return f"{exhibit.title}: {', '.join(changes[:_FIGURES_SAID])}".removesuffix(": ")
