"""`jostle study export`: a study's answers as CSV, or a copy of its database."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from jostle._cli.terminal import say
from jostle._core.errors import JostleError

StudyOrDatabase = Annotated[
    Path, typer.Argument(help="The study's folder, its design, or a database.")
]
Draft = Annotated[bool, typer.Option("--draft", help="The answers from `serve --draft`.")]


def export_command(
    study: StudyOrDatabase = Path(),
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="A .csv, or a .sqlite for a backup. By default, a .csv beside the database.",
        ),
    ] = None,
    participants: Annotated[
        bool, typer.Option("--participants", help="One row a participant, with their Prolific ID.")
    ] = False,
    identities: Annotated[
        bool, typer.Option("--identities", help="Put Prolific IDs beside the answers.")
    ] = False,
    draft: Draft = False,
    as_json: Annotated[bool, typer.Option("--json", help="Report as one JSON object.")] = False,
) -> None:
    """Write the answers as tidy CSV, one row each. The server may be running."""
    from jostle._apps.study.analysis.annotating import export_of
    from jostle._apps.study.store.database import Store
    from jostle._apps.study.store.export import answers_csv, participants_csv
    from jostle._apps.study.store.places import find_database
    from jostle._io.atomic import check_output, drafted, guarding, write_whole

    path = find_database(study, draft=draft)
    output = output or path.with_name(f"{path.stem}{'-participants' * participants}.csv")
    is_backup = output.suffix.lower() == ".sqlite"
    if not is_backup and output.suffix.lower() != ".csv":
        raise JostleError(f"{output}: end the name in .csv, or in .sqlite for a backup")
    kind = "participants" if participants else "answers"
    check_output(output, [path], kind)
    with Store(path) as store:
        people, rows = store.participants(), None
        if is_backup:
            # It may come to be the only copy of some answers.
            with guarding(irreplaceable=True), drafted(output) as copy:
                store.back_up(copy)
        else:
            if participants:
                table = participants_csv(store)
            else:
                design = None if path == study else study
                table = answers_csv(export_of(store, design, identities=identities))
            write_whole(output, table.data, kind)
            rows = table.rows

    sources = Counter(each.enrolment.source for each in people)
    report = {
        "output": str(output),
        "rows": rows,
        "people": sources["person"],
        "complete": sum(p.status == "complete" and p.enrolment.source == "person" for p in people),
        "previews": sources["preview"],
        "simulated": sources["simulated"],
        "draft": any(each.enrolment.draft for each in people),
    }
    if as_json:
        print(json.dumps(report))
        return
    counted = ("rows", "people", "complete", "previews", "simulated")
    counts = ", ".join(f"{key} {report[key]}" for key in counted if report[key])
    say(
        f"{output}: {counts or 'nobody has taken part'}" + "; draft stimuli" * bool(report["draft"])
    )
