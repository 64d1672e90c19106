"""`jostle study forget`: delete a participant's data."""

import json
import sys
from typing import Annotated

import typer

from jostle._cli.study.export import Draft, StudyOrDatabase
from jostle._cli.terminal import say
from jostle._core.errors import JostleError


def forget_command(
    study: StudyOrDatabase,
    who: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PARTICIPANT]...", help="A name such as p007, or a Prolific ID."),
    ] = None,
    names: Annotated[
        list[str] | None,
        typer.Option("--name", metavar="NAME", help="Only by jostle's name, from their last page."),
    ] = None,
    ids: Annotated[
        list[str] | None,
        typer.Option(
            "--id", metavar="ID", help="Only by the ID in their link: yours or Prolific's."
        ),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    draft: Draft = False,
    as_json: Annotated[bool, typer.Option("--json", help="Report as one JSON object.")] = False,
) -> None:
    """Delete participants and all their answers, for good. The server may be running."""
    from jostle._apps.study.store.database import Store
    from jostle._apps.study.store.naming import described, participant_called
    from jostle._apps.study.store.places import find_database

    if not (who or names or ids):
        raise JostleError("there is nobody to forget; give a name such as p007, or --id ID")
    path = find_database(study, draft=draft)
    with Store(path) as store:
        try:
            found = [
                *(participant_called(store, word) for word in who or []),
                *(participant_called(store, word, "name") for word in names or []),
                *(participant_called(store, word, "id") for word in ids or []),
            ]
        except JostleError:
            store.scrub()  # in case an earlier run deleted them and could not finish
            raise
        chosen = {each.name: each for each in found}
        people = ", ".join(map(described, chosen.values()))
        if not yes and not sys.stdin.isatty():
            raise JostleError(f"{path}: deleting {people} cannot be undone; add --yes to go ahead")
        if not yes:
            typer.confirm(f"Delete {people} for good?", abort=True, err=True)
        store.forget([each.number for each in chosen.values()])

    copies = [
        str(other)
        for other in sorted(path.parent.iterdir())
        if other.suffix.lower() in (".csv", ".sqlite") and other.name != path.name
    ]
    if as_json:
        print(json.dumps({"database": str(path), "forgotten": [*chosen], "other_files": copies}))
        return
    say(f"{path}: deleted {', '.join(chosen)}")
    beside = f", such as {', '.join(copies)}" if copies else ""
    say(f"exports, reports and backups made earlier are not changed{beside}; make them again")
