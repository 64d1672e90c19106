"""`jostle retarget`: a motion onto a character."""

from pathlib import Path
from typing import Any

import jostle
from jostle._cli.clip_options import (
    events_option,
    method_option,
    result_options,
    world_options,
)
from jostle._cli.clip_report import report_clip, report_library
from jostle._cli.declare import argument, command, json_option, option
from jostle._cli.terminal import progress
from jostle._core.errors import JostleError


@command(reads=True, writes=True, motions=True)
@argument("motion", help="A BVH, FBX, glTF, VRM(A), NPY or NPZ, or builtin:NAME.")
@argument("character", help="A glTF, VRM, FBX or BVH, or builtin:NAME.")
@option(
    "--output",
    "-o",
    type=Path,
    required=True,
    help="The .glb, .gltf, .fbx, .vrm, .vrma or .bvh to write.",
)
@method_option
@option("--clip", metavar="NAME", help="The clip, if the motion has several.")
@option("--all-clips", is_flag=True, help="Take every clip of the motion, under its own name.")
@option("--start", default=0.0, metavar="S", help="Begin this far into it.")
@option("--end", type=float, metavar="S", help="Stop at this time.")
@world_options
@result_options
@events_option
@option("--source-body", metavar="FILE", help="A character shaped like the performer.")
@option(
    "--map",
    "maps",
    type=Path,
    multiple=True,
    metavar="FILE",
    help="A map from `jostle inspect --write-map`, for either input. Repeat it for both.",
)
@option("--character-map", type=Path, metavar="FILE", help="A map for the character alone.")
@option(
    "--edits",
    type=Path,
    metavar="FILE",
    help="Direct limbs and touches; add furniture and held things; name what is not body.",
)
@json_option("Print the touches found, as one JSON object.")
def retarget_command(
    motion: str,
    character: str,
    output: Path,
    clip: str | None,
    all_clips: bool,
    start: float,
    end: float | None,
    animation_only: bool,
    key_error_mm: float | None,
    wrinkles: bool,
    wrinkle_spec: Path | None,
    events: Path | None,
    source_body: str | None,
    maps: list[Path],
    character_map: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Put a motion on a character, and write the character with the clip added."""
    from jostle._api.maps import share_out
    from jostle._api.subjects import files_of
    from jostle._io.preflight import check_output
    from jostle._io.save import check_format

    if all_clips and (clip is not None or start or end is not None):
        raise JostleError(
            "--clip, --start and --end are for one clip; leave them out, or --all-clips"
        )
    inputs = [motion, character, *([] if source_body is None else [source_body])]
    files = [*maps, character_map, options["edits"], wrinkle_spec, *(options["world"] or ())]
    check_output(output, files_of(inputs + files))
    if events is not None:
        from jostle._api.events import check_events_path

        check_events_path(events)
        check_output(events, files_of(inputs + files))
    others = [motion, *inputs[2:]]
    map_of = share_out(maps, inputs if character_map is None else others)
    chosen = [map_of.get(name) for name in inputs]
    chosen[1] = character_map or chosen[1]
    loaded = [jostle.load(name, map=path) for name, path in zip(inputs, chosen, strict=True)]
    writing: dict[str, Any] = {"animation_only": animation_only, "key_error_mm": key_error_mm}
    several = all_clips and len(loaded[0].clips) > 1
    check_format(loaded[1], output, all_clips=several, with_world=options["with_world"], **writing)
    wrinkles = wrinkles or wrinkle_spec is not None
    if wrinkles:
        from jostle._cloth.preflight import check_holds_wrinkles, checked_spec

        check_holds_wrinkles(output, animation_only=animation_only)
        checked_spec(loaded[1], wrinkle_spec)
    options["source_body"] = None if source_body is None else loaded[2]
    if not all_clips:
        options |= {"clip": clip, "start": start, "end": end}
    make = jostle.retarget_all if all_clips else jostle.retarget
    with progress("retargeting") as report:
        result = make(*loaded[:2], progress=report, **options)

    head: dict[str, Any] = {"output": str(output), "method": options["method"]}
    if wrinkles:
        from jostle._cli.wrinkle import say_summary

        wrinkled = jostle.wrinkle(result, spec=wrinkle_spec)
        jostle.save(wrinkled, output, **writing)
        head["wrinkles"] = wrinkled.report().as_json()
        if not as_json:
            say_summary(head["wrinkles"], output)
    else:
        jostle.save(result, output, **writing)
    if events is not None:
        jostle.save_events(result, events)
    if isinstance(result, jostle.Retargeted):
        report_clip(result, head, as_json)
    else:
        report_library(result, head, as_json)
