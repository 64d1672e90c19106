"""`jostle study export`: a study's answers as CSV, or a copy of its database."""

import json
from collections import Counter
from pathlib import Path

from jostle._cli.declare import argument, command, option
from jostle._cli.terminal import say
from jostle._core.errors import JostleError

STUDY_OR_DATABASE = "The study's folder, its design, or a database."
draft_option = option("--draft", is_flag=True, help="The answers from `serve --draft`.")


@command(writes=True)
@argument("study", type=Path, default=".", help=STUDY_OR_DATABASE)
@option(
    "--output",
    "-o",
    type=Path,
    help="A .csv, or a .sqlite for a backup. By default, a .csv beside the database.",
)
@option("--participants", is_flag=True, help="One row a participant, with their Prolific ID.")
@option("--identities", is_flag=True, help="Put Prolific IDs beside the answers.")
@draft_option
@option("--json", "as_json", is_flag=True, help="Report as one JSON object.")
def export_command(
    study: Path,
    output: Path | None,
    participants: bool,
    identities: bool,
    draft: bool,
    as_json: bool,
) -> None:
    """Write the answers as tidy CSV, one row each. The server may be running."""
    from jostle._apps.study.analysis.annotating import export_of
    from jostle._apps.study.store.database import Store
    from jostle._apps.study.store.export import answers_csv, participants_csv
    from jostle._apps.study.store.places import find_database
    from jostle._io.atomic import drafted, guarding, write_whole
    from jostle._io.preflight import check_output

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
