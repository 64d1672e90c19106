"""What only the researcher may see, and the token that proves who that is."""

import hmac
import os
import secrets
from collections import Counter
from pathlib import Path

from jostle._apps.study.design.conditions import groups
from jostle._apps.study.server.hosting import Hosted
from jostle._apps.study.server.screens import Json
from jostle._core.errors import JostleError
from jostle._io.atomic import drafted

TOKEN_FILE = "token.txt"
_SHORTEST = 16


def token_in(folder: Path) -> str:
    """The token kept in a study's data folder, which is made the first time."""
    path = folder / TOKEN_FILE
    if not path.exists():
        with drafted(path) as draft:
            private = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            with os.fdopen(private, "w", encoding="ascii") as file:
                file.write(secrets.token_urlsafe(24) + "\n")
    try:
        token = path.read_text("utf-8-sig", "replace").strip()
    except OSError as error:
        raise JostleError(f"{path}: it cannot be read ({error.strerror}); delete it") from None
    if len(token) < _SHORTEST or not (token.isascii() and _bare(token).isalnum()):
        raise JostleError(
            f"{path}: a token is {_SHORTEST} or more letters, digits, - and _; "
            "delete the file to get a new one"
        )
    return token


def preview_pass(token: str) -> str:
    """Lets a colleague try the study, and gives away nothing of the token."""
    return hmac.new(token.encode(), b"preview", "sha256").hexdigest()[:24]


def progress_of(hosted: Hosted) -> Json:
    store = hosted.store
    with store.transaction(writing=False):
        people = store.participants()
        failed, dropped = store.attention_failed(), store.dropped_shares()
    rows = [
        {
            "name": each.name,
            "source": each.enrolment.source,
            "id": each.identity.external_id,
            "group": each.enrolment.group,
            "slot": each.enrolment.slot,
            "standing": hosted.standing(each, failed),
            "done": each.done,
            "steps": each.enrolment.steps,
            "started": each.started,
            "seen": each.seen,
            "attention_failed": failed[each.number],
            "dropped_share": dropped.get(each.number),
        }
        for each in people
    ]
    counted = [row for row in rows if row["source"] != "preview"]
    return hosted.front() | {
        "wanted": hosted.options.participants,
        "idle_minutes": hosted.options.idle_minutes,
        "revised": hosted.revised,
        "groups": [
            {
                "levels": group,
                "counts": Counter(row["standing"] for row in counted if row["group"] == group),
            }
            for group in groups(hosted.design)
        ],
        "participants": rows,
    }


def _bare(token: str) -> str:
    return token.replace("-", "").replace("_", "")
