"""`jostle retarget`: a motion onto a character."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from jostle._cli.clip_options import (
    Method,
    RootMotion,
    all_clips_option,
    animation_only_option,
    fps_option,
    keep_height_option,
    key_error_option,
    loop_option,
    method_option,
    root_motion_option,
    wrinkle_spec_option,
    wrinkles_option,
)
from jostle._cli.clip_report import report_clip, report_library
from jostle._cli.declare import argument, command, option
from jostle._cli.maps import share_out
from jostle._cli.terminal import progress
from jostle._cli.wrinkle import say_summary, summary
from jostle._core.errors import JostleError

if TYPE_CHECKING:
    from jostle._api.libraries import RetargetedClips
    from jostle._api.retargeting import Retargeted


@command(reads=True, writes=True)
@argument("motion", help="A BVH, FBX, glTF or VRM(A), or builtin:NAME.")
@argument("character", help="A glTF, VRM, FBX or BVH, or builtin:NAME.")
@option(
    "--output",
    "-o",
    type=Path,
    required=True,
    help="The .glb, .gltf, .vrm, .vrma or .bvh to write.",
)
@method_option
@option("--clip", metavar="NAME", help="The clip, if the motion has several.")
@all_clips_option
@option("--start", default=0.0, metavar="S", help="Begin this far into it.")
@option("--end", type=float, metavar="S", help="Stop at this time.")
@fps_option
@loop_option
@root_motion_option
@keep_height_option
@animation_only_option
@key_error_option
@wrinkles_option
@wrinkle_spec_option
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
    help="Pin, weaken or ignore touches; name what is not body.",
)
@option("--json", "as_json", is_flag=True, help="Print the touches found, as one JSON object.")
def retarget_command(
    motion: str,
    character: str,
    output: Path,
    method: Method,
    clip: str | None,
    all_clips: bool,
    start: float,
    end: float | None,
    fps: float | None,
    loop: bool | None,
    root_motion: RootMotion,
    keep_height: bool,
    animation_only: bool,
    key_error_mm: float | None,
    wrinkles: bool,
    wrinkle_spec: Path | None,
    source_body: str | None,
    maps: list[Path],
    character_map: Path | None,
    edits: Path | None,
    as_json: bool,
) -> None:
    """Put a motion on a character, and write the character with the clip added."""
    from jostle._api import load, retarget, save
    from jostle._api.libraries import retarget_all
    from jostle._io.atomic import check_output
    from jostle._io.save import check_format
    from jostle._io.scene.read import file_and_member

    if all_clips and (clip is not None or start or end is not None):
        raise JostleError(
            "--clip, --start and --end are for one clip; leave them out, or --all-clips"
        )
    inputs = [motion, character, *([] if source_body is None else [source_body])]
    files = [file_and_member(name)[0] for name in inputs]
    check_output(output, [*files, *maps, character_map, edits, wrinkle_spec])
    others = [motion, *inputs[2:]]
    map_of = share_out(maps, inputs if character_map is None else others)
    chosen = [map_of.get(name) for name in inputs]
    chosen[1] = character_map or chosen[1]
    loaded = [load(name, map=path) for name, path in zip(inputs, chosen, strict=True)]
    writing: dict[str, Any] = {"animation_only": animation_only, "key_error_mm": key_error_mm}
    check_format(loaded[1], output, all_clips=all_clips and len(loaded[0].clips) > 1, **writing)
    wrinkles = wrinkles or wrinkle_spec is not None
    if wrinkles:
        from jostle._cloth.preflight import check_holds_wrinkles, checked_spec

        check_holds_wrinkles(output, animation_only=animation_only)
        checked_spec(loaded[1], wrinkle_spec)
    options: dict[str, Any] = {
        "method": method,
        "fps": fps,
        "source_body": None if source_body is None else loaded[2],
        "edits": edits,
        "loop": loop,
        "root_motion": root_motion,
        "keep_height": keep_height,
    }
    head: dict[str, Any] = {"output": str(output), "method": method}

    def write(value: "Retargeted | RetargetedClips") -> None:
        if not wrinkles:
            save(value, output, **writing)
            return
        from jostle._api.wrinkles import wrinkle

        wrinkled = wrinkle(value, spec=wrinkle_spec)
        save(wrinkled.character, output, **writing)
        head["wrinkles"] = summary(wrinkled)
        if not as_json:
            say_summary(head["wrinkles"], output)

    if all_clips:
        with progress("retargeting") as report:
            library = retarget_all(*loaded[:2], progress=report, **options)
        write(library)
        report_library(library, head, as_json)
        return
    with progress("retargeting") as report:
        result = retarget(*loaded[:2], clip=clip, start=start, end=end, progress=report, **options)
    write(result)
    report_clip(result, head, as_json)
