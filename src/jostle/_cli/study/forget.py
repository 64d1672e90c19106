"""`jostle study forget`: delete a participant's data."""

import json
import sys
from pathlib import Path

import click

from jostle._cli.declare import argument, command, option
from jostle._cli.study.export import STUDY_OR_DATABASE, draft_option
from jostle._cli.terminal import say
from jostle._core.errors import JostleError


@command()
@argument("study", type=Path, help=STUDY_OR_DATABASE)
@argument(
    "who", nargs=-1, metavar="[PARTICIPANT]...", help="A name such as p007, or a Prolific ID."
)
@option(
    "--name",
    "names",
    multiple=True,
    metavar="NAME",
    help="Only by jostle's name, from their last page.",
)
@option(
    "--id",
    "ids",
    multiple=True,
    metavar="ID",
    help="Only by the ID in their link: yours or Prolific's.",
)
@option("--yes", is_flag=True, help="Do not ask first.")
@draft_option
@option("--json", "as_json", is_flag=True, help="Report as one JSON object.")
def forget_command(
    study: Path,
    who: list[str],
    names: list[str],
    ids: list[str],
    yes: bool,
    draft: bool,
    as_json: bool,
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
                *(participant_called(store, word) for word in who),
                *(participant_called(store, word, "name") for word in names),
                *(participant_called(store, word, "id") for word in ids),
            ]
        except JostleError:
            store.scrub()  # in case an earlier run deleted them and could not finish
            raise
        chosen = {each.name: each for each in found}
        people = ", ".join(map(described, chosen.values()))
        if not yes and not sys.stdin.isatty():
            raise JostleError(f"{path}: deleting {people} cannot be undone; add --yes to go ahead")
        if not yes:
            click.confirm(f"Delete {people} for good?", abort=True, err=True)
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
