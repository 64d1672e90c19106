"""`jostle render`: frames side by side in a picture."""

import io
from pathlib import Path
from typing import Annotated

import typer

from jostle._errors import JostleError


def render_command(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Files or builtin:NAME; one row each.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The PNG to write.")],
    frames: Annotated[int, typer.Option(help="How many moments, spread over the clip.")] = 6,
    times: Annotated[
        str | None, typer.Option(metavar="S,S,...", help="The moments, instead of --frames.")
    ] = None,
    size: Annotated[str, typer.Option(metavar="WxH", help="Pixels in each picture.")] = "320x420",
    angle: Annotated[
        float, typer.Option(metavar="DEG", help="0 shows the front, 90 the left side.")
    ] = 20.0,
    focus: Annotated[
        str | None,
        typer.Option(metavar="ROLE", help="Close up on hands, feet, upper, head, leftHand, ..."),
    ] = None,
    clip: Annotated[
        str | None, typer.Option(metavar="NAME", help="The clip, in files that hold several.")
    ] = None,
) -> None:
    """Draw animated characters side by side: one row a file, one column a moment."""
    if output.suffix.lower() != ".png":
        raise JostleError(f"{output}: pictures are written as PNG; end the name in .png")
    if output.exists() and any(Path(f).exists() and output.samefile(f) for f in files):
        raise JostleError(f"{output}: it is also an input; choose another name with -o")
    times_s, size_px = None if times is None else _parse_times(times), _parse_size(size)

    from jostle._api import load
    from jostle._formats.atomic import write_whole
    from jostle._render.sheet import contact_sheet

    sheet = contact_sheet(
        [load(file) for file in files],
        times_s=times_s,
        frames=frames,
        size=size_px,
        angle_deg=angle,
        clip=clip,
        focus=focus,
    )
    encoded = io.BytesIO()
    sheet.save(encoded, "PNG", compress_level=3)
    write_whole(output, encoded.getvalue())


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
