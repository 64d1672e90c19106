"""`jostle duet`: a take of two or more people onto as many characters."""

import json
from pathlib import Path
from typing import Any

import jostle
from jostle._cli.clip_options import (
    events_option,
    fps_option,
    keep_height_option,
    method_option,
    springs_option,
    world_options,
)
from jostle._cli.clip_report import clip_as_json, described, events_as_json, list_misses
from jostle._cli.declare import argument, command, json_option, option
from jostle._cli.terminal import progress, say
from jostle._core.errors import JostleError

_USUAL_GAP_CM = 30.0
_MOTION = "One person's take. For a file that holds several, give FILE#1 and FILE#2."


@command(reads=True, writes=True, motions=True)
@argument("motion_a", help=_MOTION)
@argument("character_a", help="Who plays it.")
@argument("motion_b", help="Another person's.")
@argument("character_b", help="Who plays that.")
@argument("others", nargs=-1, metavar="[MOTION CHARACTER]...", help="Any more people.")
@option("--output", "-o", type=Path, required=True, help="The .glb, .gltf or .fbx to write.")
@method_option
@option("--close-gaps", is_flag=True, help="Make touches of near misses between them.")
@option(
    "--max-gap",
    type=float,
    metavar="CM",
    help=f"The widest near miss to close; {_USUAL_GAP_CM:g} cm.",
)
@option("--edits", type=Path, metavar="FILE", help="Direct limbs and touches, as for retarget.")
@option("--clip", metavar="NAME", help="The clip, if the motions have several.")
@option("--start", default=0.0, metavar="S", help="Begin this far into it.")
@option("--end", type=float, metavar="S", help="Stop at this time.")
@world_options
@fps_option
@keep_height_option
@springs_option
@events_option
@option(
    "--source-body",
    multiple=True,
    metavar="FILE",
    help="Shaped like every performer; or give it for each.",
)
@option(
    "--map",
    "maps",
    type=Path,
    multiple=True,
    metavar="FILE",
    help="A map for any input. It may be repeated.",
)
@json_option("Print the touches found, as one JSON object.")
def duet_command(
    motion_a: str,
    character_a: str,
    motion_b: str,
    character_b: str,
    others: list[str],
    output: Path,
    close_gaps: bool,
    max_gap: float | None,
    clip: str | None,
    source_body: list[str],
    maps: list[Path],
    events: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Put a take of two or more people on characters, keeping their touches on each other."""
    from jostle._api.maps import share_out
    from jostle._api.subjects import files_of
    from jostle._io.preflight import check_output
    from jostle._io.scene.write import check_scene_path

    if len(others) % 2:
        raise JostleError(f"{others[-1]}: nobody plays it; give a character after each motion")
    motions = [motion_a, motion_b, *others[::2]]
    characters = [character_a, character_b, *others[1::2]]
    bodies = characters + source_body
    files = [*maps, options["edits"], *(options["world"] or ())]
    check_output(output, files_of(motions + bodies + files))
    check_scene_path(output)
    if events is not None:
        from jostle._api.events import check_events_path

        check_events_path(events)
        check_output(events, files_of(motions + bodies + files))
    if len(source_body) not in (0, 1, len(motions)):
        raise JostleError(
            f"there are {len(motions)} performers; give --source-body once, or once for each"
        )
    shapes = source_body * len(motions) if len(source_body) == 1 else source_body
    map_of = share_out(maps, motions + bodies)
    paths = motions[:1] if len(set(motions)) == 1 else motions
    take = jostle.load_scene(*paths, maps=[map_of.get(name) for name in paths], clip=clip)
    loaded = {name: jostle.load(name, map=map_of.get(name)) for name in dict.fromkeys(bodies)}
    gap_cm = max_gap if max_gap is not None else _USUAL_GAP_CM if close_gaps else 0.0
    with progress("retargeting") as report:
        scene = jostle.duet(
            take,
            [loaded[name] for name in characters],
            source_bodies=[loaded[name] for name in shapes] or None,
            close_gaps_m=gap_cm / 100,
            progress=report,
            **options,
        )
    jostle.save(scene, output)
    if events is not None:
        jostle.save_events(scene, events)
    method, clips = options["method"], scene.clips
    if as_json:
        cast = [
            {"name": name} | clip_as_json(scene.name, clip) | events_as_json(scene.cast[name], clip)
            for name, clip in clips.items()
        ]
        print(json.dumps({"output": str(output), "method": method, "cast": cast}))
        return
    for name, made in clips.items():
        say(f"{output}: {described(name, made)}")
        list_misses(made)
    met = any(touch.on_partner for touch in scene.touches)
    if method == "contact" and not (met or gap_cm or options.get("edits")):
        say("the performers never touch each other; if they should, add --close-gaps")
