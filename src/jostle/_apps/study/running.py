"""Running a study in the browser."""

import re
from collections.abc import Callable

from jostle._api.records import Record
from jostle._apps.study.design.folder import open_study
from jostle._core.arguments import check_range, checked
from jostle._core.errors import JostleError, arg, warn
from jostle._core.extras import require
from jostle._core.messages import say
from jostle._io.atomic import FilePath
from jostle._show.serving import listen, run
from jostle._show.viewer.serve import open_in_browser

_PROLIFIC = "?" + "&".join(
    f"{name}={{{{%{name}%}}}}" for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
)


@checked
def serve(
    study: FilePath = ".",
    *,
    draft: bool = False,
    host: str = "127.0.0.1",
    port: int = 8150,
    public_url: str | None = None,
    participants: int | None = None,
    idle_minutes: int = 30,
    accept_changes: bool = False,
    simulated: bool = False,
    no_open: bool = False,
    on_serving: Callable[[Record], None] | None = None,
) -> None:
    """Run a study in the browser, and store each answer as it is given. It returns at Ctrl+C.

    Args:
        study: Its folder or design file.
        draft: Try it with draft stimuli; answers are kept apart.
        host: The address to listen on. 0.0.0.0 lets other machines in.
        port: The port; 0 takes a free one.
        public_url: Its address behind a proxy or a tunnel.
        participants: Take no newcomer while so many are done or active.
        idle_minutes: Give away a slot after so long a silence.
        accept_changes: Go on with reworded questions or remade videos.
        simulated: Mark all who join as simulated, and keep them apart.
        no_open: Do not start a browser.
        on_serving: Called with the links for `participants` and the `researcher`, the path of
            the `answers`, and the `url` on this machine. Otherwise they go to standard error.

    Raises:
        JostleError: The videos are not built, the design has changed since people answered, the
            port is taken, or the study extra is missing.
    """
    check_range("port", port, 0, 65535)
    check_range("participants", participants, 0)
    check_range("idle_minutes", idle_minutes, 0)
    for module in ("starlette", "uvicorn"):
        require(module, "study", "serving a study")
    prefix = "" if public_url is None else _prefix_of(public_url)

    from jostle._apps.study.server.app import study_app
    from jostle._apps.study.server.hosting import Options, hosting
    from jostle._apps.study.server.researcher import token_in

    opened = open_study(study)
    options = Options(draft, simulated, participants, idle_minutes, accept_changes)
    listener = listen(host, port, public=public_url)
    with listener.socket, hosting(opened, options) as hosted:
        token = token_in(hosted.store.path.parent)
        app = study_app(hosted, token, prefix=prefix, say=say)
        url = public_url.rstrip("/") + "/" if public_url else listener.url
        if not listener.is_local and not url.startswith("https:"):
            warn("answers and the token travel unencrypted; use HTTPS outside a lab")
        places = {
            "participants": url + (_PROLIFIC if opened.design.prolific else ""),
            "researcher": f"{url}researcher#{token}",
            "answers": str(hosted.store.path),
        }
        lines = [f"{f'{name}:':<14}{place}" for name, place in places.items()]
        lines += filter(None, [hosted.revised, f"listening at {listener.url} (Ctrl+C stops it)"])
        if on_serving is None:
            say(*lines)
        else:
            on_serving(Record({**places, "url": listener.url}, lines))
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
        f"{arg('public_url', url)}: it will not do; give one such as https://example.org/push/, "
        "in plain letters and with no ?"
    )
