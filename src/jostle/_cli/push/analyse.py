"""`jostle push analyse`: the period, impulse, level and direction of a push."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from jostle._cli.declare import (
    argument,
    command,
    json_option,
    option,
    split_commas,
)
from jostle._cli.terminal import report, say
from jostle._core.errors import JostleError


@command(reads=True, writes=True, motions=True)
@argument("target", help="The pushed person, or a file with both people; C3D will do.")
@option("--source", metavar="FILE", help="The pusher, from the same take.")
@option("--mass", "mass_kg", type=float, metavar="KG", help="The target's mass; 75 for an adult.")
@option(
    "--sex",
    type=click.Choice(["male", "female"]),
    default="male",
    help="Which of De Leva's tables.",
)
@option("--clip", metavar="NAME", help="Which clip, in a file with several.")
@option("--pushed", metavar="NAME", help="Who is pushed; found by default.")
@option(
    "--on",
    type=click.Choice(["joints", "mesh"]),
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
@json_option()
def analyse_command(
    target: str,
    source: str | None,
    clip: str | None,
    pushed: str | None,
    start: float | None,
    end: float | None,
    maps: list[Path],
    plot: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure a push: its period, impulse, level from 1 to 5, and direction."""
    from jostle._api.maps import share_out
    from jostle._api.push_report import report as described
    from jostle._api.scenes import load_scene
    from jostle._api.subjects import files_of
    from jostle._core.character import clip_name
    from jostle._core.scene import with_cast
    from jostle._io.preflight import check_output
    from jostle._judge.push.analyse import analyse
    from jostle._show.render.chart import check_chart_path

    files = [target, *([source] if source else [])]
    if source == target:
        raise JostleError(f"{target}: nobody pushes themselves; give the pusher's file as --source")
    if plot is not None:
        check_chart_path(plot)
        check_output(plot, [*files_of(files), *maps])
    if (start is None) != (end is None):
        raise JostleError("a period has two ends; give both --start and --end, or neither")
    map_of = share_out(maps, files)
    scene = load_scene(*files, maps=[map_of.get(name) for name in files], clip=clip)
    first = next(iter(with_cast(scene).cast))
    if source is not None and len(scene.cast) > 2:
        raise JostleError(f"{scene.name}: these hold {len(scene.cast)} people; leave --source out")
    if len(scene.cast) == 1 or source is not None:
        clip_name(scene.cast[first])  # refuses a file with no clip, or with several and no choice
    for markers in ("hand_markers", "body_markers"):
        options[markers] = split_commas(options[markers])
    analysis = analyse(
        replace(scene, name=" + ".join(files)),
        pushed=pushed or (first if source else None),
        period_s=None if start is None or end is None else (start, end),
        **options,
    )
    result = described(analysis, plot=plot)
    if plot is not None:
        say(f"{plot}: the plot")
    report(result, as_json)
