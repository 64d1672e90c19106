"""`jostle view`: animated characters side by side in a browser."""

from contextlib import suppress
from pathlib import Path

import click

from jostle._cli.declare import argument, command, option
from jostle._cli.terminal import progress, say
from jostle._core.errors import JostleError


@command(reads=True, writes=True)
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
@option(
    "--check/--no-check",
    default=None,
    help="Check every clip, or none. By default, the one that opens.",
)
@option("--no-open", is_flag=True, help="Do not start a browser.")
@option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port; 0 takes a free one.",
)
def view_command(
    files: list[str],
    output: Path | None,
    clip: str | None,
    together: bool,
    check: bool | None,
    no_open: bool,
    port: int,
) -> None:
    """Play characters side by side in a browser, with their touches and findings."""
    if output is not None and output.suffix.lower() not in (".html", ".htm"):
        raise JostleError(f"{output}: the page is written as HTML; end the name in .html")

    from jostle._cli.shown import paths_of, subjects_of
    from jostle._io.atomic import check_output, write_whole
    from jostle._show.viewer.files import panels_of
    from jostle._show.viewer.page import check_showable, page
    from jostle._show.viewer.serve import PageServer, open_in_browser

    check_showable(1 if together else len(files))
    if output is not None:
        check_output(output, paths_of(files))
    subjects = subjects_of(files, clip, together)
    spellings = files if len(subjects) == len(files) else [subjects[0].name]
    with progress("checking") as report:
        panels = panels_of(subjects, spellings, clip=clip, check=check, progress=report)
    html = page(panels, title=" · ".join(panel.label for panel in panels))
    if output is not None:
        write_whole(output, html.encode())
        say(f"{output}: {len(html) / 1e6:.1f} MB; it opens in a browser, with no server")
        return
    with PageServer(html, port) as server, suppress(KeyboardInterrupt):
        say(f"showing at {server.url} (Ctrl+C stops it)")
        if not no_open:
            open_in_browser(server.url)
        server.serve_forever()
