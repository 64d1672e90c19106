"""`jostle pucks play`: the game, in the browser."""

from typing import Annotated

import typer

from jostle._cli.terminal import say
from jostle._core.extras import require


def play_command(
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="The port; 0 takes a free one.")
    ] = 0,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="That of the first match; else it is random.")
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not start a browser.")] = False,
) -> None:
    """Play a match in the browser, with teammates who talk back, or watch one."""
    for module in ("pymunk", "starlette", "uvicorn", "websockets"):
        require(module, "pucks", "Soccer Pucks")
    from jostle._apps.pucks.web.app import game_app
    from jostle._apps.pucks.web.table import Table
    from jostle._show.serving import listen, run
    from jostle._show.viewer.serve import open_in_browser

    app, listener = game_app(Table(seed)), listen(port=port)
    say(f"playing at {listener.url} (Ctrl+C stops it)")
    if not no_open:
        open_in_browser(listener.url)
    run(app, listener)
