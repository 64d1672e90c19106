"""`jostle view`: animated characters side by side in a browser."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import jostle
from jostle._cli.declare import argument, command, no_open_option, option, port_option
from jostle._cli.terminal import progress, say


@command(reads=True, writes=True, motions=True)
@argument(
    "files",
    nargs=-1,
    required=True,
    metavar="FILE...",
    help="Files or builtin:NAME; one panel each.",
)
@option("--output", "-o", type=Path, help="Write one offline .html file instead of serving.")
@option("--clip", metavar="NAME", help="Show only this clip of a file with several.")
@option("--together", is_flag=True, help="Put the files of one take in one panel.")
@option("--world", multiple=True, metavar="FILE", help="A set to draw too. Repeatable.")
@option(
    "--check/--no-check",
    default=None,
    help="Check every clip, or none. By default, the one that opens.",
)
@no_open_option
@port_option(0)
def view_command(files: list[str], **options: Any) -> None:
    """Play characters side by side in a browser, with their touches and findings."""
    from jostle._show.viewer.serve import announce

    def serving(url: str) -> None:
        bar.close()
        announce(url)

    with ExitStack() as bar:
        report = bar.enter_context(progress("checking"))
        page = jostle.view(files, **options, progress=report, on_serving=serving)
    if page is not None:
        say(f"{page}: {page.stat().st_size / 1e6:.1f} MB; it opens in a browser, with no server")
