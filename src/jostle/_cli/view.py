"""`jostle view`: animated characters side by side in a browser."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from jostle._cli.terminal import progress, say
from jostle._core.errors import JostleError


def view_command(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Files or builtin:NAME; one panel each.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write one offline .html file instead of serving."),
    ] = None,
    clip: Annotated[
        str | None, typer.Option(metavar="NAME", help="Show only this clip of a file with several.")
    ] = None,
    together: Annotated[
        bool, typer.Option("--together", help="Put the files of one take in one panel.")
    ] = False,
    check: Annotated[
        bool | None,
        typer.Option(
            "--check/--no-check",
            help="Check every clip, or none. By default, the one that opens.",
            show_default=False,
        ),
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not start a browser.")] = False,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="The port; 0 takes a free one.")
    ] = 0,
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
