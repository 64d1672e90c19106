"""`jostle retarget`: a motion onto a character."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from jostle._cli.clip_options import (
    AllClipsOption,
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
from jostle._cli.clip_report import report_clip, report_library
from jostle._cli.maps import share_out
from jostle._cli.terminal import progress
from jostle._cli.wrinkle import say_summary, summary
from jostle._core.errors import JostleError

if TYPE_CHECKING:
    from jostle._api.libraries import RetargetedClips
    from jostle._api.retargeting import Retargeted


def retarget_command(
    motion: Annotated[
        str, typer.Argument(metavar="MOTION", help="A BVH, FBX, glTF or VRM(A), or builtin:NAME.")
    ],
    character: Annotated[
        str, typer.Argument(metavar="CHARACTER", help="A glTF, VRM, FBX or BVH, or builtin:NAME.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The .glb, .gltf, .vrm, .vrma or .bvh to write.")
    ],
    method: MethodOption = Method.CONTACT,
    clip: Annotated[
        str | None, typer.Option(metavar="NAME", help="The clip, if the motion has several.")
    ] = None,
    all_clips: AllClipsOption = False,
    start: Annotated[float, typer.Option(metavar="S", help="Begin this far into it.")] = 0.0,
    end: Annotated[float | None, typer.Option(metavar="S", help="Stop at this time.")] = None,
    fps: FpsOption = None,
    loop: LoopOption = Loop.AUTO,
    root_motion: RootMotionOption = RootMotion.KEEP,
    keep_height: KeepHeightOption = False,
    animation_only: AnimationOnlyOption = False,
    key_error_mm: KeyErrorOption = None,
    wrinkles: WrinklesOption = False,
    wrinkle_spec: WrinkleSpecOption = None,
    source_body: Annotated[
        str | None, typer.Option(metavar="FILE", help="A character shaped like the performer.")
    ] = None,
    maps: Annotated[
        list[Path] | None,
        typer.Option(
            "--map",
            metavar="FILE",
            help="A map from `jostle inspect --write-map`, for either input. Repeat it for both.",
        ),
    ] = None,
    character_map: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A map for the character alone.")
    ] = None,
    edits: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Pin, weaken or ignore touches; name what is not body."),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the touches found, as one JSON object.")
    ] = False,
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
    check_output(output, [*files, *(maps or []), character_map, edits, wrinkle_spec])
    others = [motion, *inputs[2:]]
    map_of = share_out(maps or [], inputs if character_map is None else others)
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
        "method": method.value,
        "fps": fps,
        "source_body": None if source_body is None else loaded[2],
        "edits": edits,
        "loop": loop.verdict,
        "root_motion": root_motion.value,
        "keep_height": keep_height,
    }
    head: dict[str, Any] = {"output": str(output), "method": method.value}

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
