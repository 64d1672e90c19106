"""`jostle check`: a linter for animated characters, alone or in a scene."""

import sys
from pathlib import Path
from typing import Any

import jostle
from jostle._cli.declare import argument, command, json_option, option
from jostle._cli.terminal import progress, report, say
from jostle._core.errors import JostleError


@command(reads=True, writes=True, motions=True)
@argument("file", required=False, help="A character or a scene, or builtin:NAME.")
@argument(
    "partner",
    nargs=-1,
    metavar="[PARTNER]...",
    help="The other people's files from the same take.",
)
@option(
    "--source",
    multiple=True,
    metavar="FILE",
    help="The motion that it was made from, to find lost touches; one a person.",
)
@option(
    "--world",
    multiple=True,
    metavar="FILE",
    help="A set in the motion's space, as in retarget; repeat it for more.",
)
@option(
    "--clip",
    multiple=True,
    metavar="NAME",
    help="A clip or a pattern such as 'Walk*'; repeat it for more. By default every clip that "
    "jostle added, or else all.",
)
@option(
    "--source-clip", metavar="NAME", help="The source's clip; by default that of the same name."
)
@option(
    "--source-start",
    type=float,
    metavar="S",
    help="Where in the source the clip starts; found by default.",
)
@option(
    "--source-body", metavar="FILE", help="A character shaped like the performer, as in retarget."
)
@option(
    "--not-body",
    multiple=True,
    metavar="NAME",
    help="A mesh or material to leave out, such as a cape.",
)
@option("--limits", type=Path, metavar="FILE", help="Your own limits, and rules to turn off.")
@option("--write-limits", type=Path, metavar="FILE", help="Write the default limits, to edit.")
@option(
    "--level", type=float, metavar="L", help="In a scene, the pusher's level: 1 (very light) to 5."
)
@option("--model", type=Path, metavar="FILE", help="Your own model of what viewers accept.")
@option("--write-model", type=Path, metavar="FILE", help="Write the default model, to edit.")
@option(
    "--map",
    type=Path,
    multiple=True,
    metavar="FILE",
    help="A map from `jostle inspect`, for the file or the source.",
)
@option(
    "--report",
    type=Path,
    metavar="OUT.html",
    help="Write a page that plays the findings, with plots.",
)
@json_option("Print findings and measures as one JSON object.")
def check_command(
    file: str | None,
    write_limits: Path | None,
    write_model: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Find limbs in the body, lost touches, sliding feet, unconvincing pushes and more.

    Exits 1 if it does.
    """
    defaults = {"limits": write_limits, "model": write_model}
    if wanted := {kind: path for kind, path in defaults.items() if path is not None}:
        _write_defaults(wanted, file, options)
        return
    if file is None:
        raise JostleError("there is no file to check; give one, or --write-limits FILE")
    with progress("checking") as advance:
        found = jostle.check(file, **options, progress=advance)
    report(found, as_json)
    if not found.passed:
        sys.exit(1)


def _write_defaults(wanted: dict[str, Path], file: str | None, options: dict[str, Any]) -> None:
    """Every output is tried before any is written."""
    from jostle._api.subjects import files_of
    from jostle._io.preflight import check_output

    named = [options[name] for name in ("source_body", "limits", "model")]
    named += [each for name in ("partner", "source", "world", "map") for each in options[name]]
    inputs = files_of([file, *named])
    for kind, path in wanted.items():
        check_output(path, inputs, kind)
    for kind, path in wanted.items():
        if file is not None:
            remedy = f"leave {file} out, or use --{kind}"
            raise JostleError(f"--write-{kind} {path}: nothing is checked; {remedy}")
        (jostle.write_limits if kind == "limits" else jostle.write_model)(path)
        say(f"{path}: the default {kind}; edit it, and pass it to --{kind}")
