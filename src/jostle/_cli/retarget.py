"""`jostle retarget`: a motion onto a character."""

import json
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jostle._cli.maps import share_out
from jostle._cli.terminal import progress, say

if TYPE_CHECKING:
    from jostle._api import Retargeted

_MISSES_LISTED = 5


class Method(StrEnum):
    CONTACT = "contact"
    DIRECT = "direct"


def retarget_command(
    motion: Annotated[
        str, typer.Argument(metavar="MOTION", help="A BVH, glTF or VRM file, or builtin:NAME.")
    ],
    character: Annotated[
        str, typer.Argument(metavar="CHARACTER", help="A glTF, VRM or BVH, or builtin:NAME.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The .glb, .gltf, .vrm or .bvh to write.")
    ],
    method: Annotated[
        Method, typer.Option(help="contact keeps touches; direct only copies rotations.")
    ] = Method.CONTACT,
    clip: Annotated[
        str | None, typer.Option(metavar="NAME", help="The clip, if the motion has several.")
    ] = None,
    start: Annotated[float, typer.Option(metavar="S", help="Begin this far into it.")] = 0.0,
    end: Annotated[float | None, typer.Option(metavar="S", help="Stop at this time.")] = None,
    fps: Annotated[
        float | None, typer.Option(metavar="N", help="Frame rate; the motion's by default.")
    ] = None,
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
    from jostle._formats.atomic import check_output
    from jostle._formats.save import check_savable

    inputs = [motion, character, *([] if source_body is None else [source_body])]
    check_output(output, [*inputs, *(maps or []), character_map, edits])
    others = [motion, *inputs[2:]]
    map_of = share_out(maps or [], inputs if character_map is None else others)
    chosen = [map_of.get(name) for name in inputs]
    chosen[1] = character_map or chosen[1]
    loaded = [load(name, map=path) for name, path in zip(inputs, chosen, strict=True)]
    check_savable(loaded[1], output)
    with progress("retargeting") as report:
        result = retarget(
            loaded[0],
            loaded[1],
            method="direct" if method == Method.DIRECT else "contact",
            clip=clip,
            start=start,
            end=end,
            fps=fps,
            source_body=None if source_body is None else loaded[2],
            edits=edits,
            progress=report,
        )
    save(result, output)
    if as_json:
        print(json.dumps(_as_json(result, output, method)))
    else:
        _summarise(result, output)


def _as_json(result: "Retargeted", output: Path, method: Method) -> dict[str, object]:
    return {
        "output": str(output),
        "method": method.value,
        "clip": result.character.default_clip,
        "frames": result.clip.frames,
        "fps": result.clip.fps,
        "touches": [asdict(touch) for touch in result.touches],
    }


def _summarise(result: "Retargeted", output: Path) -> None:
    clip, missed = result.clip, [touch for touch in result.touches if not touch.kept]
    line = f"{output}: clip {result.character.default_clip!r}, {clip.frames} frames"
    line += f" at {clip.fps:g} fps"
    if result.touches:
        line += f", {len(result.touches) - len(missed)} of {len(result.touches)} touches kept"
    say(line)
    for touch in sorted(missed, key=lambda touch: touch.start_s - touch.end_s)[:_MISSES_LISTED]:
        say(
            f"  {touch.start_s:.2f} to {touch.end_s:.2f} s: the {touch.limb} stays "
            f"{100 * touch.miss_m:.0f} cm from the {touch.surface}"
        )
    if len(missed) > _MISSES_LISTED:
        say(f"  and {len(missed) - _MISSES_LISTED} shorter ones; --json lists them all")
