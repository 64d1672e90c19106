"""Animated characters side by side in a browser."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from jostle._api.subjects import Subject, files_of, listed, name_of
from jostle._api.world import World
from jostle._apps.showing.found_supports import with_supports
from jostle._apps.showing.panels import all_given, subjects_of
from jostle._core.arguments import Progress, checked
from jostle._core.errors import JostleError
from jostle._io.atomic import FilePath, write_whole
from jostle._io.preflight import check_output
from jostle._io.provenance import made_from
from jostle._io.uris import allowing_outside
from jostle._show.viewer.files import panels_of
from jostle._show.viewer.page import check_showable, page
from jostle._show.viewer.serve import PageServer, announce, check_port, open_in_browser


@checked
def view(
    subjects: Subject | Sequence[Subject],
    output: FilePath | None = None,
    *,
    clip: str | None = None,
    together: bool = False,
    world: World | None = None,
    check: bool | None = None,
    no_open: bool = False,
    port: int = 0,
    allow_outside: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
    on_serving: Callable[[str], None] | None = None,
) -> Path | None:
    """Play characters side by side in a browser, with their touches and findings.

    With `output` it writes the page and returns its path. Without, it serves the page to this
    machine alone, and returns None at Ctrl+C.

    Args:
        subjects: One panel each: files, `builtin:NAME`, characters, scenes, or results that
            hold one. A single one needs no list.
        output: An .html file to write, which needs no server and no network.
        clip: Show only this clip of those that have several.
        together: Put the files of one take in one panel.
        world: A set to draw in every panel: files, props or what `load_world` returned.
        check: Check every clip, or none. By default, the one that opens.
        no_open: Do not start a browser.
        port: The port to serve on; 0 takes a free one.
        allow_outside: As for `load`.
        overwrite: As for `save`.
        progress: Called now and then with the share checked, from 0 to 1.
        on_serving: Called with the page's address, which otherwise goes to standard error.

    Raises:
        JostleError: A file cannot be read or written, there is too much for one page, or the
            port is taken.
    """
    if output is not None and Path(output).suffix.lower() not in (".html", ".htm"):
        raise JostleError(f"{output}: the page is written as HTML; end the name in .html")
    check_port(port)
    parts = all_given(subjects)
    check_showable(1 if together else len(parts))
    with made_from(parts, world, overwrite=overwrite), allowing_outside(allow_outside):
        if output is not None:
            check_output(output, files_of([*parts, *listed(world)]))
        shown = subjects_of(parts, clip, together, world)
        names = [name_of(each) for each in (parts if len(shown) == len(parts) else shown)]
        report = progress or (lambda _: None)
        panels = panels_of(shown, names, clip=clip, check=check, progress=report)
        panels = [with_supports(panel) for panel in panels]
        html = page(panels, title=" · ".join(panel.label for panel in panels))
        if output is not None:
            write_whole(output, html.encode())
            return Path(output)
    with PageServer(html, port) as server, suppress(KeyboardInterrupt):
        (on_serving or announce)(server.url)
        if not no_open:
            open_in_browser(server.url)
        server.serve_forever()
    return None
