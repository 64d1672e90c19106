"""`jostle study`: its verbs. Each calls the function of its name in `jostle.study`."""

import json
import sys
from pathlib import Path
from typing import Any

import click

import jostle
from jostle._cli.declare import (
    Group,
    argument,
    command,
    json_option,
    no_open_option,
    option,
    port_option,
    split_commas,
)
from jostle._cli.terminal import report, say, show, tracking
from jostle._core.errors import JostleError

study_argument = argument("study", type=Path, default=Path(), help="Its folder or design file.")
page_option = option(
    "--output", "-o", type=Path, metavar="OUT.html", help="By default, in the study's folder."
)
files_option = option(
    "--files", type=Path, metavar="DIR", help="Also write each plot and table as a file."
)
model_option = option(
    "--write-model",
    type=Path,
    metavar="FILE",
    help="Write the results as a model for check --model.",
)
_RESULTS = "Print the results as one JSON object."
_ANSWERS = "The study's folder, its design, or a database."
draft_option = option("--draft", is_flag=True, help="The answers from `serve --draft`.")


@command(writes=True)
@argument("template", required=False, metavar="[TEMPLATE]", help="Leave it out to list them.")
@option("--output", "-o", type=Path, metavar="DIR", help="By default, the template's name.")
@json_option()
def init_command(template: str | None, output: Path | None, as_json: bool) -> None:
    """Start a study's folder, with a design to edit."""
    from jostle.study import init, templates

    if template is not None:
        made = init(template, output)
        report(
            made,
            as_json,
            f"edit it, then run jostle study build {Path(made.design).parent} --draft",
        )
    elif as_json:
        print(json.dumps({"version": 1, "templates": templates()}))
    else:
        width = max(map(len, known := templates()))
        show(f"{name:{width}}  {about}" for name, about in known.items())
        show(["", "start one with jostle study init TEMPLATE"])


@command()
@json_option()
def words_command(as_json: bool) -> None:
    """Print the participants' page's own words, to paste into a design and translate."""
    from jostle.study import words

    if as_json:
        print(json.dumps({"language": "en", "words": words()}))
        return
    # JSON's strings are YAML's too, and as ASCII they survive any console's encoding.
    print("language: en\nwords:")
    for key, text in words().items():
        print(f"  {key}: {json.dumps(text)}")


@command(reads=True, writes=True)
@argument("study", type=Path, default=Path(), help="A study's folder, or its design.")
@option("--draft", is_flag=True, help="Quick, small and marked: to look at, not to run.")
@option(
    "--jobs", "-j", type=click.IntRange(1), metavar="N", help="Processes. By default, one a core."
)
@json_option()
def build_command(study: Path, draft: bool, jobs: int | None, as_json: bool) -> None:
    """Make a study's videos, and a page to review them on. Only what has changed is made again."""
    from jostle.study import build

    with tracking("Building") as callbacks:
        built = build(study, draft=draft, jobs=jobs, **callbacks)
    report(built, as_json, f"then run jostle study serve {study}" + " --draft" * draft)


@command()
@argument("study", type=Path, default=Path(), help="The study's folder, or its design.")
@option("--draft", is_flag=True, help="Try it with draft stimuli; answers are kept apart.")
@option("--host", default="127.0.0.1", metavar="ADDRESS", help="0.0.0.0 lets other machines in.")
@port_option(8150)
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
@no_open_option
def serve_command(**options: Any) -> None:
    """Run a study in the browser, and store each answer as it is given."""
    from jostle.study import serve

    serve(**options)


@command(writes=True)
@argument("study", type=Path, default=".", help=_ANSWERS)
@option(
    "--output",
    "-o",
    type=Path,
    help="A .csv, or a .sqlite for a backup. By default, a .csv beside the database.",
)
@option("--participants", is_flag=True, help="One row a participant, with their Prolific ID.")
@option("--identities", is_flag=True, help="Put Prolific IDs beside the answers.")
@draft_option
@json_option("Report as one JSON object.")
def export_command(as_json: bool, **options: Any) -> None:
    """Write the answers as tidy CSV, one row each. The server may be running."""
    from jostle.study import export

    report(export(**options), as_json, aside=True)


@command()
@argument("study", type=Path, help=_ANSWERS)
@argument(
    "who", nargs=-1, metavar="[PARTICIPANT]...", help="A name such as p007, or a Prolific ID."
)
@option(
    "--name",
    multiple=True,
    metavar="NAME",
    help="Only by jostle's name, from their last page.",
)
@option(
    "--id",
    multiple=True,
    metavar="ID",
    help="Only by the ID in their link: yours or Prolific's.",
)
@option("--yes", is_flag=True, help="Do not ask first.")
@draft_option
@json_option("Report as one JSON object.")
def forget_command(yes: bool, as_json: bool, **options: Any) -> None:
    """Delete participants and all their answers, for good. The server may be running."""
    from jostle.study import forget

    def ask(people: str) -> bool:
        if not sys.stdin.isatty():
            raise JostleError(
                f"{options['study']}: deleting {people} cannot be undone; add --yes to go ahead"
            )
        return click.confirm(f"Delete {people} for good?", abort=True, err=True)

    report(forget(**options, confirm=None if yes else ask), as_json, aside=True)


@command()
@argument("data", type=Path, metavar="DATA.csv", help="One row for each answer.")
@option("--subject", required=True, metavar="COL", help="Whose answer it is.")
@option("--response", required=True, metavar="COL", help="A number, or yes or no.")
@option("--within", multiple=True, metavar="A,B", help="Factors of which everyone saw every level.")
@option(
    "--between", multiple=True, metavar="G", help="Factors that divide participants into groups."
)
@option(
    "--where", multiple=True, metavar="COL=VALUE", help="Use only these rows; repeat it for more."
)
@option("--drop-incomplete", is_flag=True, help="Name and leave out those with an empty cell.")
@option("--keep-excluded", is_flag=True, help="In a study's export, count what its rules exclude.")
@option("--decimal", metavar="MARK", help="A point or a comma; found by default.")
@option(
    "--type",
    type=click.IntRange(2, 3),
    default=3,
    metavar="2|3",
    help="Of the sums of squares.",
)
@option("--post-hoc", is_flag=True, help="Compare each factor's levels in pairs.")
@json_option()
def anova_command(
    within: list[str], between: list[str], where: list[str], as_json: bool, **options: Any
) -> None:
    """Repeated-measures, mixed or between-participants ANOVA of a CSV file."""
    from jostle.study import anova

    wanted: dict[str, list[str]] = {}
    for each in where:
        name, sign, value = each.partition("=")
        if not sign:
            raise JostleError(f"--where {each}: it has no =; write it like phase=main")
        wanted.setdefault(name.strip(), []).append(value.strip())
    within, between = split_commas(*within), split_commas(*between)
    report(anova(within=within, between=between, where=wanted, **options), as_json)


@command(writes=True)
@study_argument
@option(
    "--data", type=Path, metavar="FILE", help="A database or an exported CSV, in place of its own."
)
@page_option
@files_option
@model_option
@option("--draft", is_flag=True, help="The answers from serve --draft.")
@option("--simulated", is_flag=True, help="The answers from serve --simulated.")
@option("--previews", is_flag=True, help="Count previews too.")
@option(
    "--revision",
    type=int,
    multiple=True,
    metavar="N",
    help="Only the answers to this revision; repeat it for more.",
)
@option("--pool-revisions", is_flag=True, help="Pool answers to revised wordings or videos.")
@json_option(_RESULTS)
def analyse_command(as_json: bool, **options: Any) -> None:
    """Write a study's report: exclusions, statistics, plots, and tables for a paper."""
    from jostle.study import analyse

    _deliver(analyse(**options), options["write_model"], as_json)


@command(writes=True)
@study_argument
@option(
    "--power",
    type=click.FloatRange(0.5, 0.99),
    default=0.8,
    metavar="P",
    help="The power to reach.",
)
@option(
    "--participants",
    type=click.IntRange(2, 2000),
    metavar="N",
    help="Also try so many, and use them in the dry run.",
)
@option("--most", type=click.IntRange(4, 5000), default=200, metavar="N", help="The most to try.")
@option("--runs", type=click.IntRange(10), default=200, metavar="N", help="Studies of each size.")
@option("--seed", type=click.IntRange(0), default=0, metavar="N", help="For the observers.")
@page_option
@files_option
@option("--write-data", type=Path, metavar="OUT.csv", help="Write the dry run's simulated answers.")
@model_option
@json_option(_RESULTS)
def power_command(as_json: bool, **options: Any) -> None:
    """Find the participants needed, and rehearse the analysis, with simulated observers."""
    from jostle.study import power

    with tracking("simulating") as callbacks:
        result = power(**options, **callbacks)
    if options["write_data"] is not None:
        say(f"{options['write_data']}: simulated answers")
    _deliver(result, options["write_model"], as_json)


def _deliver(result: "jostle.Record", model: Path | None, as_json: bool) -> None:
    say(f"{result.report}: the report")
    if model is not None:
        say(
            f"{model}: a {'simulated' if result.simulated else 'measured'} model, for check --model"
        )
    report(result, as_json)


study_command = Group(
    "study",
    [
        init_command,
        words_command,
        build_command,
        serve_command,
        export_command,
        forget_command,
        anova_command,
        analyse_command,
        power_command,
    ],
    "Design, build, serve and analyse perception studies.",
)
