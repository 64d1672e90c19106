"""`jostle study serve`: run a study in the browser."""

import re
from pathlib import Path

import click

from jostle._cli.declare import argument, command, option
from jostle._cli.terminal import say
from jostle._core.errors import JostleError
from jostle._core.extras import require

_PROLIFIC = "?" + "&".join(
    f"{name}={{{{%{name}%}}}}" for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
)


@command()
@argument("study", type=Path, default=Path(), help="The study's folder, or its design.")
@option("--draft", is_flag=True, help="Try it with draft stimuli; answers are kept apart.")
@option("--host", default="127.0.0.1", metavar="ADDRESS", help="0.0.0.0 lets other machines in.")
@option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8150,
    metavar="N",
    help="The port; 0 takes a free one.",
)
@option("--public-url", metavar="URL", help="Its address behind a proxy or a tunnel.")
@option(
    "--participants",
    type=click.IntRange(0),
    metavar="N",
    help="Take no newcomer while so many are done or active.",
)
@option(
    "--idle-minutes",
    type=click.IntRange(0),
    default=30,
    metavar="N",
    help="Give away a slot after so long a silence.",
)
@option("--accept-changes", is_flag=True, help="Go on with reworded questions or remade videos.")
@option("--simulated", is_flag=True, help="Mark all who join as simulated, and keep them apart.")
@option("--no-open", is_flag=True, help="Do not start a browser.")
def serve_command(
    study: Path,
    draft: bool,
    host: str,
    port: int,
    public_url: str | None,
    participants: int | None,
    idle_minutes: int,
    accept_changes: bool,
    simulated: bool,
    no_open: bool,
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
