"""`jostle render`: a contact sheet, a still, a video or a GIF."""

from pathlib import Path
from typing import Any, get_args

import click

import jostle
from jostle._api.choices import Floor, Movement
from jostle._cli.declare import argument, command, option
from jostle._cli.terminal import progress
from jostle._core.errors import JostleError

_TIME, _VIEW, _LOOK = "Time", "Camera", "Look"


@command(reads=True, writes=True, motions=True)
@argument("files", nargs=-1, required=True, metavar="FILE...", help="Files or builtin:NAME.")
@option("--output", "-o", type=Path, required=True, help="The .png, .mp4 or .gif to write.")
@option("--size", metavar="WxH", help="Pixels in the frame, or in a sheet's cell.")
@option("--together", is_flag=True, help="Put the files of one take in one panel.")
@option("--world", multiple=True, metavar="FILE", help="A set to draw too. Repeatable.")
@option("--clip", metavar="NAME", group=_TIME, help="The clip, in files with several.")
@option("--start", type=float, metavar="S", group=_TIME, help="Where in the clip to begin.")
@option("--end", type=float, metavar="S", group=_TIME, help="Where in the clip to stop.")
@option("--fps", type=float, metavar="N", group=_TIME, help="Frame rate: 30, or 25 for a GIF.")
@option("--speed", type=float, metavar="X", group=_TIME, help="0.25 is slow motion.")
@option("--at", type=float, metavar="S", group=_TIME, help="One still, instead of a sheet.")
@option("--frames", type=int, metavar="N", group=_TIME, help="A sheet's moments: 6 by default.")
@option("--times", metavar="S,S,...", group=_TIME, help="A sheet's moments, by time.")
@option("--columns", type=int, metavar="N", group=_TIME, help="Wrap a sheet after N moments.")
@option(
    "--angle",
    type=float,
    metavar="DEG",
    group=_VIEW,
    help="0 shows the front, 90 the left side. Default: 20, or a scene's own view.",
)
@option(
    "--elevation",
    type=float,
    metavar="DEG",
    group=_VIEW,
    help="0 is level, 90 from above. Default: 12, or a scene's own.",
)
@option(
    "--focus",
    metavar="ROLE",
    group=_VIEW,
    help="Close up on hands, feet, upper, head, leftHand, ...",
)
@option(
    "--camera",
    type=click.Choice(get_args(Movement)),
    group=_VIEW,
    help="Frame the whole take, or follow the subject.",
)
@option(
    "--background", metavar="COLOUR", group=_LOOK, help="A name, #RRGGBB, or for a PNG transparent."
)
@option("--floor", type=click.Choice(get_args(Floor)), group=_LOOK, help="What shows of the floor.")
@option(
    "--label",
    multiple=True,
    metavar="TEXT",
    group=_LOOK,
    help="In place of a file's name; once for each file.",
)
@option("--no-labels", is_flag=True, group=_LOOK, help="Leave the labels out.")
@option(
    "--hide",
    multiple=True,
    metavar="MESH",
    group=_LOOK,
    help="Leave a mesh out; * is a wildcard. Repeatable.",
)
@option("--no-props", is_flag=True, group=_LOOK, help="Leave props out, such as weapons or a ball.")
def render_command(files: list[str], size: str | None, times: str | None, **options: Any) -> None:
    """Draw animated characters side by side: a video, a GIF, a sheet of moments or one still."""
    options["size"] = None if size is None else _parse_size(size)
    options["times"] = None if times is None else _parse_times(times)
    with progress("Rendering") as report:
        jostle.render(files, **options, progress=report)


def _parse_times(text: str) -> list[float]:
    try:
        return [float(word) for word in text.split(",")]
    except ValueError:
        raise JostleError(f"--times {text!r}: give seconds with commas, as in 0,1.5,3") from None


def _parse_size(text: str) -> tuple[int, int]:
    try:
        width, height = map(int, text.lower().split("x"))
    except ValueError:
        raise JostleError(f"--size {text!r}: give width and height, as in 640x480") from None
    return width, height
