"""`jostle render`: a contact sheet, a still, a video or a GIF."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

import click

from jostle._cli.declare import argument, command, option
from jostle._cli.terminal import progress
from jostle._core.errors import JostleError

if TYPE_CHECKING:
    from PIL.Image import Image

    from jostle._show.render.backdrop import Setting
    from jostle._show.render.cast import Subject

_TIME, _VIEW, _LOOK = "Time", "Camera", "Look"
_WIDE = (1280, 720)
_OPTIONS_OF = {
    "a sheet": {"frames", "times", "start", "end", "columns"},
    "a sheet at --times": {"times", "frames", "columns"},
    "a still": {"at"},
    "a video": {"start", "end", "fps", "speed", "camera"},
}


Movement = Literal["auto", "fixed", "follow"]


Floor = Literal["grid", "shadow", "none"]


@command(reads=True, writes=True)
@argument("files", nargs=-1, required=True, metavar="FILE...", help="Files or builtin:NAME.")
@option("--output", "-o", type=Path, required=True, help="The .png, .mp4 or .gif to write.")
@option("--size", metavar="WxH", help="Pixels in the frame, or in a sheet's cell.")
@option("--together", is_flag=True, help="Put the files of one take in one panel.")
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
def render_command(
    files: list[str],
    output: Path,
    size: str | None,
    together: bool,
    clip: str | None,
    start: float | None,
    end: float | None,
    fps: float | None,
    speed: float | None,
    at: float | None,
    frames: int | None,
    times: str | None,
    columns: int | None,
    angle: float | None,
    elevation: float | None,
    focus: str | None,
    camera: Movement | None,
    background: str | None,
    floor: Floor | None,
    label: list[str],
    no_labels: bool,
    hide: list[str],
    no_props: bool,
) -> None:
    """Draw animated characters side by side: a video, a GIF, a sheet of moments or one still."""
    suffix = output.suffix.lower()
    if suffix not in (".png", ".mp4", ".gif"):
        raise JostleError(f"{output}: give a PNG, MP4 or GIF; end the name in .png, .mp4 or .gif")
    timing = {"frames": frames, "times": times, "at": at, "start": start, "end": end}
    timing["columns"] = columns
    kind = _kind(output, timing | {"fps": fps, "speed": speed, "camera": camera})
    times_s = None if times is None else _parse_times(times)
    size_px = None if size is None else _parse_size(size)
    rate = (25.0 if suffix == ".gif" else 30.0) if fps is None else fps

    from jostle._cli.shown import paths_of
    from jostle._io.atomic import check_output
    from jostle._show.render.contact_sheet import contact_sheet
    from jostle._show.render.film import film_of, still
    from jostle._show.render.gif import check_gif, save_gif
    from jostle._show.render.mp4 import check_mp4, save_mp4
    from jostle._show.render.options import is_animated

    check_output(output, paths_of(files))
    if suffix == ".mp4":
        check_mp4(output, size_px or _WIDE)
    if suffix == ".gif":
        check_gif(output, rate)
    setting = _setting(output, background, floor)
    subjects = _subjects(files, clip, together, hide, no_props)
    names = _names(files) if len(subjects) == len(files) else [subjects[0].name]
    shared: dict[str, Any] = {
        "size": size_px or _default_size(suffix, kind, subjects),
        "start_s": start or 0.0,
        "end_s": end,
        "angle_deg": angle,
        "elevation_deg": elevation,
        "focus": focus,
        "setting": setting,
        "clip": clip,
        "labels": [""] * len(names) if no_labels else label or names,
    }
    with progress("Rendering") as report:
        if kind == "a still":
            _save_png(still(film_of(subjects, at_s=at, **shared)), output)
        elif kind == "a video":
            if not any(map(is_animated, subjects)):
                raise JostleError(f"{files[0]}: it holds no animation; draw it as a .png instead")
            shared |= {"speed": 1.0 if speed is None else speed, "camera": camera or "auto"}
            save = save_mp4 if suffix == ".mp4" else save_gif
            save(film_of(subjects, fps=rate, **shared), output, report)
        else:
            shared |= {"times_s": times_s, "frames": 6 if frames is None else frames}
            _save_png(contact_sheet(subjects, wrap=columns, progress=report, **shared), output)


def _kind(output: Path, options: dict[str, object]) -> str:
    """What is asked for. An option that would do nothing to it is refused."""
    given = [name for name, value in options.items() if value is not None]
    kind = "a still" if "at" in given else "a sheet at --times" if "times" in given else "a sheet"
    if output.suffix.lower() != ".png":
        kind = "a video"
    for name in given:
        if name not in _OPTIONS_OF[kind]:
            raise JostleError(f"{output}: --{name} does not apply to {kind}; leave it out")
    return kind


def _default_size(suffix: str, kind: str, subjects: list["Subject"]) -> tuple[int, int]:
    from jostle._show.render.options import best_aspect, cell_size, members

    if "sheet" in kind:
        return cell_size(subjects)
    figures = sum(len(members(subject)) for subject in subjects)
    if suffix == ".gif" and best_aspect(subjects) > 1.5:
        return (640, 360) if len(subjects) == 1 else (960, 270 if len(subjects) == 2 else 540)
    if suffix == ".gif":
        return min(max(320 * figures, 400), 960), 440 if figures < 5 else 720
    return _WIDE if len(subjects) < 4 else (1920, 1080)


def _names(files: list[str]) -> list[str]:
    """Files' names, or the paths as they were given if two names are the same."""
    names = [Path(file).name for file in files]
    return names if len(set(names)) == len(set(files)) else files


def _subjects(
    files: list[str], clip: str | None, together: bool, hide: list[str], no_props: bool
) -> list["Subject"]:
    from jostle._cli.shown import subjects_of
    from jostle._show.render.options import without_meshes, without_props

    subjects = without_meshes(subjects_of(files, clip, together), hide)
    return list(map(without_props, subjects)) if no_props else subjects


def _setting(output: Path, background: str | None, floor: Floor | None) -> "Setting":
    from PIL import ImageColor

    from jostle._show.render.backdrop import STUDIO, Setting

    setting = STUDIO
    if background is not None and background.lower() == "transparent":
        if output.suffix.lower() != ".png":
            raise JostleError(
                f"{output}: only a PNG can be transparent; give --background a colour"
            )
        setting = Setting(None, "shadow")
    elif background is not None:
        # A shell takes an unquoted # as the start of a comment, so it may be left out.
        is_bare = len(background) == 6 and set(background.lower()) <= set("0123456789abcdef")
        try:
            red, green, blue = ImageColor.getrgb("#" * is_bare + background)[:3]
        except ValueError:
            raise JostleError(
                f"--background {background!r} is no colour; give one such as white or '#20242c', "
                "or transparent"
            ) from None
        setting = Setting((min(red, 255), min(green, 255), min(blue, 255)))
    return setting if floor is None else replace(setting, floor=floor)


def _save_png(picture: "Image", output: Path) -> None:
    from jostle._io.atomic import drafted

    with drafted(output) as draft:
        picture.save(draft, "PNG", compress_level=3)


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
