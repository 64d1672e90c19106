"""`jostle push analyse`: the period, impulse, level and direction of a push."""

import json
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from jostle._cli.terminal import say, show
from jostle._core.errors import JostleError


class Sex(StrEnum):
    MALE = "male"
    FEMALE = "female"


class On(StrEnum):
    JOINTS = "joints"
    MESH = "mesh"


def analyse_command(
    target: Annotated[
        str,
        typer.Argument(
            metavar="TARGET", help="The pushed person, or a file with both people; C3D will do."
        ),
    ],
    source: Annotated[
        str | None, typer.Option(metavar="FILE", help="The pusher, from the same take.")
    ] = None,
    mass: Annotated[
        float | None, typer.Option(metavar="KG", help="The target's mass; 75 for an adult.")
    ] = None,
    sex: Annotated[Sex, typer.Option(help="Which of De Leva's tables.")] = Sex.MALE,
    clip: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which clip, in a file with several.")
    ] = None,
    pushed: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who is pushed; found by default.")
    ] = None,
    on: Annotated[
        On | None,
        typer.Option(help="What the contact is read from; the mesh if both people have one."),
    ] = None,
    hand_markers: Annotated[
        str, typer.Option(metavar="A,B,...", help="The C3D markers on the pushing hand.")
    ] = "",
    body_markers: Annotated[
        str, typer.Option(metavar="A,B,...", help="The C3D markers near where it lands.")
    ] = "",
    start: Annotated[
        float | None, typer.Option(metavar="S", help="With --end, the period to measure.")
    ] = None,
    end: Annotated[float | None, typer.Option(metavar="S", help="See --start.")] = None,
    maps: Annotated[
        list[Path] | None,
        typer.Option("--map", metavar="FILE", help="A map from `jostle inspect`, for either file."),
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(
            "--plot", "-o", metavar="OUT.png|svg", help="Draw velocity, force and contact."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Measure a push: its period, impulse, level from 1 to 5, and direction."""
    from jostle._api.scenes import load_scene
    from jostle._cli.maps import share_out
    from jostle._cli.push.analysis import as_chart, as_json_object, as_lines
    from jostle._core.character import clip_name
    from jostle._core.scene import with_cast
    from jostle._io.atomic import check_output
    from jostle._io.scene.read import file_and_member
    from jostle._judge.push.analyse import analyse
    from jostle._show.render.chart import check_chart_path, save_chart

    files = [target, *([source] if source else [])]
    if source == target:
        raise JostleError(f"{target}: nobody pushes themselves; give the pusher's file as --source")
    if plot is not None:
        check_chart_path(plot)
        check_output(plot, [*(file_and_member(name)[0] for name in files), *(maps or [])])
    if (start is None) != (end is None):
        raise JostleError("a period has two ends; give both --start and --end, or neither")
    map_of = share_out(maps or [], files)
    scene = load_scene(*files, maps=[map_of.get(name) for name in files], clip=clip)
    first = next(iter(with_cast(scene).cast))
    if source is not None and len(scene.cast) > 2:
        raise JostleError(f"{scene.name}: these hold {len(scene.cast)} people; leave --source out")
    if len(scene.cast) == 1 or source is not None:
        clip_name(scene.cast[first])  # refuses a file with no clip, or with several and no choice
    result = analyse(
        replace(scene, name=" + ".join(files)),
        pushed=pushed or (first if source else None),
        mass_kg=mass,
        sex=sex.value,
        on=on.value if on else None,
        hand_markers=_names(hand_markers),
        body_markers=_names(body_markers),
        period_s=None if start is None or end is None else (start, end),
    )
    if plot is not None:
        save_chart(as_chart(result), plot)
        say(f"{plot}: the plot")
    if as_json:
        print(json.dumps(as_json_object(result), allow_nan=False))
    else:
        show(as_lines(result))


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
