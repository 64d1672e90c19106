"""`jostle study forget`: delete a participant's data."""

import json
import sys
from typing import Annotated

import typer

from jostle._cli.study.export import Draft, StudyOrDatabase
from jostle._cli.terminal import say
from jostle._errors import JostleError


def forget_command(
    study: StudyOrDatabase,
    who: Annotated[
        list[str],
        typer.Argument(metavar="PARTICIPANT...", help="A name such as p007, or a Prolific ID."),
    ],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    draft: Draft = False,
    as_json: Annotated[bool, typer.Option("--json", help="Report as one JSON object.")] = False,
) -> None:
    """Delete participants and all their answers, for good. The server may be running."""
    from jostle._study.store.database import Store
    from jostle._study.store.places import find_database

    path = find_database(study, draft=draft)
    with Store(path) as store:
        people, chosen = store.participants(), {}
        for word in who:
            found = [
                each
                for each in people
                if word.lower() in (each.name, (each.identity.external_id or each.name).lower())
            ]
            if not found:
                store.scrub()  # in case an earlier run deleted them and could not finish
                remedy = "`jostle study export --participants` lists them"
                raise JostleError(f"{path}: it holds nobody called {word!r}; {remedy}")
            if len(found) > 1:
                names = " and ".join(each.name for each in found)
                remedy = "give the name or ID that only one of them has"
                raise JostleError(f"{path}: {word!r} could be {names}; {remedy}")
            chosen[found[0].name] = found[0].number
        names = ", ".join(chosen)
        if not yes and not sys.stdin.isatty():
            raise JostleError(f"{path}: deleting {names} cannot be undone; add --yes to go ahead")
        if not yes:
            typer.confirm(f"Delete {names} for good?", abort=True, err=True)
        store.forget(list(chosen.values()))

    copies = [
        str(other)
        for other in sorted(path.parent.iterdir())
        if other.suffix.lower() in (".csv", ".sqlite") and other.name != path.name
    ]
    if as_json:
        print(json.dumps({"database": str(path), "forgotten": [*chosen], "other_files": copies}))
        return
    say(f"{path}: deleted {names}")
    beside = f", such as {', '.join(copies)}" if copies else ""
    say(f"exports, reports and backups made earlier are not changed{beside}; make them again")
