"""`jostle pucks play`: the game, in the browser."""

import click

from jostle._cli.declare import command, option
from jostle._cli.terminal import say
from jostle._core.extras import require


@command()
@option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port; 0 takes a free one.",
)
@option("--seed", type=int, metavar="N", help="That of the first match; else it is random.")
@option("--no-open", is_flag=True, help="Do not start a browser.")
def play_command(port: int, seed: int | None, no_open: bool) -> None:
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
