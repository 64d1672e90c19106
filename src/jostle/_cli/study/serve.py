"""`jostle study serve`: run a study in the browser."""

import re
from pathlib import Path
from typing import Annotated

import typer

from jostle._cli.terminal import say
from jostle._core.errors import JostleError
from jostle._core.extras import require

_PROLIFIC = "?" + "&".join(
    f"{name}={{{{%{name}%}}}}" for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
)


def serve_command(
    study: Annotated[Path, typer.Argument(help="The study's folder, or its design.")] = Path(),
    draft: Annotated[
        bool, typer.Option("--draft", help="Try it with draft stimuli; answers are kept apart.")
    ] = False,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    # Not a free one: a page that is open must find the server again after a restart.
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="The port; 0 takes a free one.")
    ] = 8150,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Its address behind a proxy or a tunnel.")
    ] = None,
    participants: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="Take no newcomer while so many are done or active."),
    ] = None,
    idle_minutes: Annotated[
        int, typer.Option(metavar="N", min=0, help="Give away a slot after so long a silence.")
    ] = 30,
    accept_changes: Annotated[
        bool,
        typer.Option("--accept-changes", help="Go on with reworded questions or remade videos."),
    ] = False,
    simulated: Annotated[
        bool,
        typer.Option("--simulated", help="Mark all who join as simulated, and keep them apart."),
    ] = False,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not start a browser.")] = False,
) -> None:
    """Run a study in the browser, and store each answer as it is given."""
    for module in ("starlette", "uvicorn"):
        require(module, "study", "serving a study")
    prefix = "" if public_url is None else _prefix_of(public_url)

    from jostle._apps.study.design.folder import open_study
    from jostle._apps.study.server.app import study_app
    from jostle._apps.study.server.hosting import Options, hosting
    from jostle._apps.study.server.researcher import token_in
    from jostle._show.serving import listen, run
    from jostle._show.viewer.serve import open_in_browser

    opened = open_study(study)
    options = Options(draft, simulated, participants, idle_minutes, accept_changes)
    listener = listen(host, port, public=public_url)
    with listener.socket, hosting(opened, options) as hosted:
        token = token_in(hosted.store.path.parent)
        app = study_app(hosted, token, prefix=prefix, say=say)
        url = public_url.rstrip("/") + "/" if public_url else listener.url
        say(f"participants: {url}{_PROLIFIC if opened.design.prolific else ''}")
        say(f"researcher:   {url}researcher#{token}")
        say(f"answers:      {hosted.store.path}")
        if hosted.revised:
            say(hosted.revised)
        if not listener.is_local and not url.startswith("https:"):
            say("warning: answers and the token travel unencrypted; use HTTPS outside a lab")
        say(f"listening at {listener.url} (Ctrl+C stops it)")
        if not no_open:
            open_in_browser(f"{listener.url}researcher#{token}")
        run(app, listener)


def _prefix_of(url: str) -> str:
    """Its path, without the last slash."""
    if found := re.fullmatch(
        r"https?://([\w.-]+|\[[\w:]+\])(?::\d+)?((?:/[\w.~-]+)*)/?", url, re.A
    ):
        return found[2]
    raise JostleError(
        f"--public-url {url}: it will not do; give one such as https://example.org/push/, "
        "in plain letters and with no ?"
    )
