"""`jostle demo`: what jostle does, shown with no input."""

from pathlib import Path

from jostle._cli.declare import (
    command,
    no_open_option,
    option,
)
from jostle._cli.terminal import say


@command(writes=True)
@option(
    "--output",
    "-o",
    type=Path,
    default=Path("jostle-demo"),
    metavar="DIR",
    help="The folder for the files.",
)
@no_open_option
def demo_command(output: Path, no_open: bool) -> None:
    """Put motions on unlike bodies, play three stories, judge a push, fold cloth, open a page."""
    from jostle import demo

    page = demo(output, no_open=no_open, status=say)
    say(f"{page}: open it in a browser; the animated files are beside it")
