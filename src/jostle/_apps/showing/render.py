"""A contact sheet, a still, a video or a GIF."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PIL import ImageColor
from PIL.Image import Image

from jostle._api.choices import (
    Floor,
    Movement,
)
from jostle._api.subjects import Subject, files_of, listed, name_of
from jostle._api.world import World
from jostle._apps.showing.panels import all_given, subjects_of
from jostle._core.arguments import Progress, checked
from jostle._core.character import Character
from jostle._core.errors import JostleError, arg
from jostle._core.scene import Scene, members
from jostle._io.atomic import FilePath, drafted
from jostle._io.preflight import check_output
from jostle._io.provenance import made_from
from jostle._io.uris import allowing_outside
from jostle._show.render.backdrop import STUDIO, Setting
from jostle._show.render.contact_sheet import contact_sheet
from jostle._show.render.film import film_of, still
from jostle._show.render.gif import check_gif, save_gif
from jostle._show.render.mp4 import check_mp4, save_mp4
from jostle._show.render.options import (
    best_aspect,
    cell_size,
    is_animated,
    without_meshes,
    without_props,
)

_WIDE = (1280, 720)
_OPTIONS_OF = {
    "a sheet": {"frames", "times", "start", "end", "columns"},
    "a sheet of times": {"times", "frames", "columns"},
    "a still": {"at"},
    "a video": {"start", "end", "fps", "speed", "camera"},
}


@checked
def render(
    subjects: Subject | Sequence[Subject],
    output: FilePath,
    *,
    size: tuple[int, int] | None = None,
    together: bool = False,
    world: World | None = None,
    clip: str | None = None,
    start: float | None = None,
    end: float | None = None,
    fps: float | None = None,
    speed: float | None = None,
    at: float | None = None,
    frames: int | None = None,
    times: Sequence[float] | None = None,
    columns: int | None = None,
    angle: float | None = None,
    elevation: float | None = None,
    focus: str | None = None,
    camera: Movement | None = None,
    background: str | None = None,
    floor: Floor | None = None,
    label: str | Sequence[str] | None = None,
    no_labels: bool = False,
    hide: str | Sequence[str] = (),
    no_props: bool = False,
    allow_outside: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Path:
    """Draw animated characters side by side: a video, a GIF, a sheet of moments or one still.

    It needs no screen and no GPU, and returns the path that it wrote.

    Args:
        subjects: One panel each: files, `builtin:NAME`, characters, scenes, or results that
            hold one. A single one needs no list.
        output: An .mp4 or a .gif for a video. A .png is a sheet, or with `at` a still.
        size: Width and height in pixels, of the frame or of each picture in a sheet.
        together: Put the files of one take in one panel.
        world: A set to draw in every panel: files, props or what `load_world` returned.
        clip: The clip, of those that have several.
        start: Seconds into the clip at which to begin.
        end: Seconds into the clip at which to stop.
        fps: A video's frame rate: 30, or 25 for a GIF.
        speed: Of a video; 0.25 is slow motion.
        at: The time of one still.
        frames: How many moments a sheet has; 6 by default.
        times: A sheet's moments, in seconds.
        columns: Wrap a sheet after so many moments.
        angle: Degrees: 0 shows the front, and 90 the left side. By default 20, or a scene's own.
        elevation: Degrees: 0 is level, and 90 from above. By default 12, or a scene's own.
        focus: Close up on "hands", "feet", "upper", or a bone such as "head" or "leftHand".
        camera: Whether a video frames the whole take or follows the subject; "auto" by default.
        background: A colour's name, "#RRGGBB", or for a PNG "transparent".
        floor: What shows of the floor: by default "grid", or "shadow" on a transparent picture.
        label: Text in place of the name, for each panel.
        no_labels: Leave the labels out.
        hide: Meshes to leave out, with `*` as a wildcard.
        no_props: Leave props out, such as weapons or a ball.
        allow_outside: As for `load`.
        overwrite: As for `save`.
        progress: Called now and then with the share done, from 0 to 1.

    Raises:
        JostleError: A file cannot be read or written, or an argument is out of range or does
            not apply to this kind of picture.
    """
    output, parts = Path(output), all_given(subjects)
    suffix = output.suffix.lower()
    if suffix not in (".png", ".mp4", ".gif"):
        raise JostleError(f"{output}: give a PNG, MP4 or GIF; end the name in .png, .mp4 or .gif")
    timing = {"frames": frames, "times": times, "at": at, "start": start, "end": end}
    kind = _kind(
        output, timing | {"columns": columns, "fps": fps, "speed": speed, "camera": camera}
    )
    rate = (25.0 if suffix == ".gif" else 30.0) if fps is None else fps
    size = None if size is None else (int(size[0]), int(size[1]))
    report = progress or (lambda _: None)

    with made_from(parts, world, overwrite=overwrite), allowing_outside(allow_outside):
        check_output(output, files_of([*parts, *listed(world)]))
        if suffix == ".mp4":
            check_mp4(output, size or _WIDE)
        if suffix == ".gif":
            check_gif(output, rate)
        setting = _setting(output, background, floor)
        shown = without_meshes(subjects_of(parts, clip, together, world), listed(hide))
        shown = [without_props(each) for each in shown] if no_props else shown
        names = _names(list(map(name_of, parts))) if len(shown) == len(parts) else [shown[0].name]
        shared: dict[str, Any] = {
            "size": size or _default_size(suffix, kind, shown),
            "start_s": start or 0.0,
            "end_s": end,
            "angle_deg": angle,
            "elevation_deg": elevation,
            "focus": focus,
            "setting": setting,
            "clip": clip,
            "labels": [""] * len(names) if no_labels else listed(label) or names,
        }
        if kind == "a still":
            _save_png(still(film_of(shown, at_s=at, **shared)), output)
        elif kind == "a video":
            if not any(map(is_animated, shown)):
                raise JostleError(
                    f"{name_of(parts[0])}: it holds no animation; draw it as a .png instead"
                )
            shared |= {"speed": 1.0 if speed is None else speed, "camera": camera or "auto"}
            save = save_mp4 if suffix == ".mp4" else save_gif
            save(film_of(shown, fps=rate, **shared), output, report)
        else:
            shared["times_s"] = None if times is None else list(times)
            shared["frames"] = 6 if frames is None else frames
            _save_png(contact_sheet(shown, wrap=columns, progress=report, **shared), output)
    return output


def _kind(output: Path, options: dict[str, object]) -> str:
    """What is asked for. An option that would do nothing to it is refused."""
    given = [name for name, value in options.items() if value is not None]
    kind = "a still" if "at" in given else "a sheet of times" if "times" in given else "a sheet"
    if output.suffix.lower() != ".png":
        kind = "a video"
    for name in given:
        if name not in _OPTIONS_OF[kind]:
            raise JostleError(f"{output}: {arg(name)} does not apply to {kind}; leave it out")
    return kind


def _default_size(suffix: str, kind: str, subjects: list[Character | Scene]) -> tuple[int, int]:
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


def _setting(output: Path, background: str | None, floor: Floor | None) -> Setting:
    setting = STUDIO
    if background is not None and background.lower() == "transparent":
        if output.suffix.lower() != ".png":
            raise JostleError(
                f"{output}: only a PNG can be transparent; give {arg('background')} a colour"
            )
        setting = Setting(None, "shadow")
    elif background is not None:
        # A shell takes an unquoted # as the start of a comment, so it may be left out.
        is_bare = len(background) == 6 and set(background.lower()) <= set("0123456789abcdef")
        try:
            red, green, blue = ImageColor.getrgb("#" * is_bare + background)[:3]
        except ValueError:
            raise JostleError(
                f"{arg('background')} {background!r} is no colour; give one such as white or "
                "'#20242c', or transparent"
            ) from None
        setting = Setting((min(red, 255), min(green, 255), min(blue, 255)))
    return setting if floor is None else replace(setting, floor=floor)


def _save_png(picture: Image, output: Path) -> None:
    with drafted(output) as draft:
        picture.save(draft, "PNG", compress_level=3)
