"""`jostle batch`: files and folders of motions onto several characters."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

import jostle
from jostle._api.choices import (
    FORMAT,
    TIMEOUT_S,
    Format,
)
from jostle._cli.clip_options import (
    method_option,
    result_options,
    world_options,
)
from jostle._cli.declare import argument, command, json_option, option
from jostle._cli.terminal import report, say, tracking
from jostle._core.errors import JostleError

if TYPE_CHECKING:
    from jostle._apps.batch.rows import Summary

_LISTED = 5


@command(reads=True, writes=True, motions=True)
@argument("motions", nargs=-1, required=True, help="Files, folders or builtin:NAME.")
@option(
    "--onto",
    multiple=True,
    required=True,
    metavar="CHARACTER",
    help="A character; repeat it for more.",
)
@option(
    "--output", "-o", type=Path, required=True, metavar="DIR", help="The folder for the results."
)
@option("--jobs", type=int, metavar="N", help="How many at once; one a core by default.")
@option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster instead.")
@option("--format", type=click.Choice(get_args(Format)), default=FORMAT, help="What to write.")
@option("--check", is_flag=True, help="Rank by `jostle check`, and exit 1 if a clip fails.")
@option("--limits", type=Path, metavar="FILE", help="Your own limits for --check.")
@option("--force", is_flag=True, help="Redo what is up to date too.")
@option(
    "--timeout",
    default=TIMEOUT_S,
    metavar="S",
    help="Fail a job that makes no progress for this long.",
)
@method_option
@option("--clip", metavar="NAME", help="Take only this clip of each file.")
@option("--all-clips", is_flag=True, help="Take every clip of each file, as by default.")
@option("--start", default=0.0, metavar="S", help="Begin this far into each.")
@option("--end", type=float, metavar="S", help="Stop each at this time.")
@world_options
@result_options
@option("--source-body", metavar="FILE", help="A character shaped like the performers.")
@option(
    "--map",
    type=Path,
    multiple=True,
    metavar="FILE",
    help="A map for each motion that it fits.",
)
@option(
    "--character-map",
    type=Path,
    multiple=True,
    metavar="FILE",
    help="One for each body that it fits.",
)
@option("--edits", type=Path, metavar="FILE", help="An edits file, for every motion.")
@json_option("Print every result, as one JSON object.")
def batch_command(all_clips: bool, as_json: bool, **options: Any) -> None:
    """Put many motions on several characters, on all cores. Run it again to resume or update."""
    if all_clips and options["clip"] is not None:
        raise JostleError("--all-clips takes every clip, and --clip only one; give one of them")
    try:
        with tracking("retargeting") as callbacks:
            done = jostle.batch(**options, **callbacks, log=say)
    except KeyboardInterrupt:
        say("stopped; run the same command again to go on from here")
        raise
    if as_json:
        report(done, as_json)
    _summarise(done._summary, briefly=as_json)
    if not done.passed:
        sys.exit(done._summary.exit_status)


def _summarise(summary: "Summary", *, briefly: bool) -> None:
    from jostle._apps.batch.naming import SUMMARY_HTML

    # A bad file fails on every character, and is listed once.
    errors = {row.full_error: None for row in summary.rows if row.status == "failed"}
    for error in list(errors)[:_LISTED]:
        say(f"error: {error}")
    if len(errors) > _LISTED:
        say(f"and {len(errors) - _LISTED} more errors")
    if briefly:
        return
    for row in [row for row in summary.rows if row.status == "flawed"][:_LISTED]:
        say(f"{summary.folder / row.output}: clip {row.clip.name!r}, {row.reasons[0]}")
    counts = [f"{count} {status}" for status, count in summary.counts.items() if count]
    current = f" ({summary.up_to_date} already up to date)" if summary.up_to_date else ""
    say(f"{summary.folder / SUMMARY_HTML}: {', '.join(counts)}{current}")
