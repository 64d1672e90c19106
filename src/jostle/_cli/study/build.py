"""`jostle study build`."""

import json
from pathlib import Path

import click

from jostle._cli.declare import argument, command, option
from jostle._cli.terminal import progress, show


@command(reads=True, writes=True)
@argument("study", type=Path, default=Path(), help="A study's folder, or its design.")
@option("--draft", is_flag=True, help="Quick, small and marked: to look at, not to run.")
@option(
    "--jobs", "-j", type=click.IntRange(1), metavar="N", help="Processes. By default, one a core."
)
@option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def build_command(study: Path, draft: bool, jobs: int | None, as_json: bool) -> None:
    """Make a study's videos, and a page to review them on. Only what has changed is made again."""
    from jostle._core.extras import require

    require("av", "study", "building stimuli")
    from jostle._apps.study.design.folder import open_study
    from jostle._apps.study.design.plan import counts_of
    from jostle._apps.study.stimuli.build import build

    opened = open_study(study)
    with progress("Building") as report:
        built = build(opened, draft=draft, jobs=jobs, progress=report)
    counts = counts_of(opened.design)
    if as_json:
        values = {"draft": draft, "videos": built.videos, "made": built.made}
        places = {"review": str(built.review), "notes": built.notes}
        print(json.dumps({"version": 1, **counts._asdict(), **values, **places}))
        return
    kept = built.videos - built.made
    show(
        [
            str(counts),
            f"{built.made} {'draft ' * draft}videos made, and {kept} kept from before",
            f"review them in {built.review}",
            f"then run jostle study serve {study}" + " --draft" * draft,
        ]
    )
