"""`jostle push analyse`: the period, impulse, level and direction of a push."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Literal, get_args

import click

from jostle._cli.declare import argument, command, option
from jostle._cli.terminal import say, show
from jostle._core.errors import JostleError

Sex = Literal["male", "female"]


On = Literal["joints", "mesh"]


@command(reads=True, writes=True)
@argument("target", help="The pushed person, or a file with both people; C3D will do.")
@option("--source", metavar="FILE", help="The pusher, from the same take.")
@option("--mass", type=float, metavar="KG", help="The target's mass; 75 for an adult.")
@option(
    "--sex", type=click.Choice(get_args(Sex)), default="male", help="Which of De Leva's tables."
)
@option("--clip", metavar="NAME", help="Which clip, in a file with several.")
@option("--pushed", metavar="NAME", help="Who is pushed; found by default.")
@option(
    "--on",
    type=click.Choice(get_args(On)),
    help="What the contact is read from; the mesh if both people have one.",
)
@option(
    "--hand-markers", default="", metavar="A,B,...", help="The C3D markers on the pushing hand."
)
@option(
    "--body-markers", default="", metavar="A,B,...", help="The C3D markers near where it lands."
)
@option("--start", type=float, metavar="S", help="With --end, the period to measure.")
@option("--end", type=float, metavar="S", help="See --start.")
@option(
    "--map",
    "maps",
    type=Path,
    multiple=True,
    metavar="FILE",
    help="A map from `jostle inspect`, for either file.",
)
@option("--plot", "-o", type=Path, metavar="OUT.png|svg", help="Draw velocity, force and contact.")
@option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def analyse_command(
    target: str,
    source: str | None,
    mass: float | None,
    sex: Sex,
    clip: str | None,
    pushed: str | None,
    on: On | None,
    hand_markers: str,
    body_markers: str,
    start: float | None,
    end: float | None,
    maps: list[Path],
    plot: Path | None,
    as_json: bool,
) -> None:
    """Measure a push: its period, impulse, level from 1 to 5, and direction."""
    from jostle._api.maps import share_out
    from jostle._api.scenes import load_scene
    from jostle._cli.push.analysis import as_chart, as_json_object, as_lines
    from jostle._core.character import clip_name
    from jostle._core.scene import with_cast
    from jostle._io.members import file_and_member
    from jostle._io.preflight import check_output
    from jostle._judge.push.analyse import analyse
    from jostle._show.render.chart import check_chart_path, save_chart

    files = [target, *([source] if source else [])]
    if source == target:
        raise JostleError(f"{target}: nobody pushes themselves; give the pusher's file as --source")
    if plot is not None:
        check_chart_path(plot)
        check_output(plot, [*(file_and_member(name)[0] for name in files), *maps])
    if (start is None) != (end is None):
        raise JostleError("a period has two ends; give both --start and --end, or neither")
    map_of = share_out(maps, files)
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
        sex=sex,
        on=on,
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
