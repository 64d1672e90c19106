"""`jostle batch`: files and folders of motions onto several characters."""

import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jostle._cli.clip_options import (
    AnimationOnlyOption,
    FpsOption,
    KeepHeightOption,
    KeyErrorOption,
    Loop,
    LoopOption,
    Method,
    MethodOption,
    RootMotion,
    RootMotionOption,
    WrinklesOption,
    WrinkleSpecOption,
)
from jostle._cli.terminal import progress, say
from jostle._core.errors import JostleError

if TYPE_CHECKING:
    from jostle._apps.batch.rows import Summary

_LISTED = 5


class Format(StrEnum):
    GLB = "glb"
    GLTF = "gltf"
    VRM = "vrm"
    VRMA = "vrma"
    BVH = "bvh"


def batch_command(
    motions: Annotated[
        list[str], typer.Argument(metavar="MOTIONS...", help="Files, folders or builtin:NAME.")
    ],
    onto: Annotated[
        list[str], typer.Option(metavar="CHARACTER", help="A character; repeat it for more.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the results.")
    ],
    jobs: Annotated[
        int | None, typer.Option(metavar="N", help="How many at once; one a core by default.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")
    ] = None,
    kind: Annotated[Format, typer.Option("--format", help="What to write.")] = Format.GLB,
    check: Annotated[
        bool, typer.Option("--check", help="Rank by `jostle check`, and exit 1 if a clip fails.")
    ] = False,
    limits: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own limits for --check.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Redo what is up to date too.")] = False,
    timeout: Annotated[
        float, typer.Option(metavar="S", help="Fail a job that makes no progress for this long.")
    ] = 900.0,
    method: MethodOption = Method.CONTACT,
    clip: Annotated[
        str | None, typer.Option(metavar="NAME", help="Take only this clip of each file.")
    ] = None,
    all_clips: Annotated[
        bool, typer.Option("--all-clips", help="Take every clip of each file, as by default.")
    ] = False,
    start: Annotated[float, typer.Option(metavar="S", help="Begin this far into each.")] = 0.0,
    end: Annotated[float | None, typer.Option(metavar="S", help="Stop each at this time.")] = None,
    fps: FpsOption = None,
    loop: LoopOption = Loop.AUTO,
    root_motion: RootMotionOption = RootMotion.KEEP,
    keep_height: KeepHeightOption = False,
    animation_only: AnimationOnlyOption = False,
    key_error_mm: KeyErrorOption = None,
    wrinkles: WrinklesOption = False,
    wrinkle_spec: WrinkleSpecOption = None,
    source_body: Annotated[
        str | None, typer.Option(metavar="FILE", help="A character shaped like the performers.")
    ] = None,
    maps: Annotated[
        list[Path] | None,
        typer.Option("--map", metavar="FILE", help="A map for each motion that it fits."),
    ] = None,
    character_maps: Annotated[
        list[Path] | None,
        typer.Option("--character-map", metavar="FILE", help="One for each body that it fits."),
    ] = None,
    edits: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An edits file, for every motion.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print every result, as one JSON object.")
    ] = False,
) -> None:
    """Put many motions on several characters, on all cores. Run it again to resume or update."""
    if jobs is not None and scheduler is not None:
        raise JostleError("--jobs is for this machine, and --scheduler for a cluster; give one")
    if jobs is not None and jobs < 1:
        raise JostleError(f"--jobs {jobs}: nothing would run; give 1 or more")
    if all_clips and clip is not None:
        raise JostleError("--all-clips takes every clip, and --clip only one; give one of them")

    from jostle._apps.batch.jobs import Input, Options, Setup
    from jostle._apps.batch.rows import as_json_object
    from jostle._apps.batch.run import Watcher, run_batch
    from jostle._io.folders import identity
    from jostle._io.uris import outside_allowed

    options = Options(
        suffix=f".{kind.value}",
        method=method.value,
        clip=clip,
        start=start,
        end=end,
        fps=fps,
        loop=loop.verdict,
        root_motion=root_motion.value,
        keep_height=keep_height,
        animation_only=animation_only,
        key_error_mm=key_error_mm,
        wrinkles=wrinkles or wrinkle_spec is not None,
        check=check,
        allow_outside=outside_allowed(),
    )
    setup = Setup(
        characters=tuple({identity(name): Input(name) for name in onto}.values()),
        options=options,
        source_body=None if source_body is None else Input(source_body),
        maps=tuple(Input(str(path)) for path in maps or ()),
        character_maps=tuple(Input(str(path)) for path in character_maps or ()),
        edits=None if edits is None else Input(str(edits)),
        wrinkle_spec=None if wrinkle_spec is None else Input(str(wrinkle_spec)),
        limits=None if limits is None else Input(str(limits)),
        timeout_s=timeout,
    )
    try:
        with progress("retargeting") as report:
            watcher = Watcher(report, say)
            summary = run_batch(
                motions, setup, output, watcher, workers=jobs, scheduler=scheduler, force=force
            )
    except KeyboardInterrupt:
        say("stopped; run the same command again to go on from here")
        raise
    if as_json:
        print(json.dumps(as_json_object(summary), allow_nan=False))
    _summarise(summary, briefly=as_json)
    if summary.exit_status:
        raise typer.Exit(summary.exit_status)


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
