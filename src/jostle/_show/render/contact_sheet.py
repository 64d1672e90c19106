"""Contact sheets: one row a character or scene, one column a moment."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from jostle._core.errors import JostleError, warn
from jostle._show.render import options
from jostle._show.render.backdrop import STUDIO, Setting
from jostle._show.render.cast import Subject
from jostle._show.render.shots import shots

_MOST_PIXELS = 80_000_000
_GAP_PX = 2
_INK, _PAPER = (32, 36, 44), (255, 255, 255)


def contact_sheet(
    subjects: Sequence[Subject],
    *,
    times_s: Sequence[float] | None = None,
    frames: int = 6,
    wrap: int | None = None,
    size: tuple[int, int] | None = None,
    start_s: float = 0.0,
    end_s: float | None = None,
    angle_deg: float | None = None,
    elevation_deg: float | None = None,
    setting: Setting = STUDIO,
    clip: str | None = None,
    focus: str | None = None,
    labels: Sequence[str] | None = None,
    progress: Callable[[float], None] | None = None,
) -> Image.Image:
    """The characters at the same times: those given, or `frames` spread over the shortest clip.

    `size` is one picture's width and height. `angle_deg` goes round to the body's left from its
    front. `focus` is a role, or "hands", "feet" or "upper", for close-ups. A character with no
    clip is shown at rest, and a bare skeleton as a mannequin, or as sticks if it is no humanoid.
    A scene is seen from its own shot, or side-on, unless there is an angle. After `wrap` moments
    the sheet goes on below.
    """
    size = size or options.cell_size(subjects)
    options.check_view(size, angle_deg, elevation_deg)
    clips, texts = options.clips_of(subjects, clip), options.labels_of(subjects, labels)
    lengths = list(map(options.length_of, subjects, clips))
    durations = [each for each in lengths if each is not None]
    columns = len(times_s) if times_s is not None else frames if durations else 1
    _check_layout(len(subjects), columns, size)
    if wrap is not None and wrap < 1:
        raise JostleError(f"a sheet cannot have {wrap} columns; give 1 or more")
    if times_s is None:
        start_s, end_s = options.span_of(min(durations, default=0.0), start_s, end_s)
        times_s = (start_s + (np.arange(columns) + 0.5) / columns * (end_s - start_s)).tolist()
    if not np.isfinite(times_s).all() or min(times_s) < 0:
        raise JostleError("a time is negative or no number; give seconds from 0 up")
    rows, draw_row = [], partial(shots, elevation_deg=elevation_deg, setting=setting)
    for subject, each, length_s in zip(subjects, clips, lengths, strict=True):
        if length_s is not None and max(times_s) > length_s + 1 / (each.fps if each else 30.0):
            warn(f"{subject.name}: its clip ends at {length_s:.2f} s; that pose is held")
        rows.append(draw_row(subject, each, times_s, size, angle_deg, focus))
        if progress is not None:
            progress(len(rows) / len(subjects))
    titles = [f"{time:.2f} s" if durations else "rest" for time in times_s]
    spans = [slice(at, at + (wrap or columns)) for at in range(0, columns, wrap or columns)]
    return _stacked([labelled_grid([row[at] for row in rows], texts, titles[at]) for at in spans])


def _stacked(parts: Sequence[Image.Image]) -> Image.Image:
    """One under another. They are equally high, and the first is the widest."""
    sheet = _blank(parts[0].mode, (parts[0].width, parts[0].height * len(parts)))
    for index, part in enumerate(parts):
        sheet.paste(part, (0, index * part.height))
    return sheet


def _blank(mode: str, extent: tuple[int, int]) -> Image.Image:
    return Image.new(mode, extent, _PAPER if mode == "RGB" else (*_INK, 0))


def labelled_grid(
    rows: Sequence[Sequence[Image.Image]], labels: Sequence[str], titles: Sequence[str]
) -> Image.Image:
    """Pictures of one size in a table, with a title over each column and a label on each row."""
    width, height = (side + _GAP_PX for side in rows[0][0].size)
    text_px = max(11, min(width // 20, 24))
    font, band = ImageFont.load_default(text_px), 3 * text_px // 2
    above = band if any(labels) else 0
    extent = (width * len(titles) - _GAP_PX, band + (above + height) * len(rows) - _GAP_PX)
    sheet = _blank(rows[0][0].mode, extent)
    pen = ImageDraw.Draw(sheet)
    for column, title in enumerate(titles):
        pen.text(((column + 0.5) * width, 0.6 * band), title, _INK, font, anchor="mm")
    for row, (pictures, label) in enumerate(zip(rows, labels, strict=True)):
        top = band + above + row * (above + height)
        pen.text((4, top - band // 2), " ".join(label.split()), _INK, font, anchor="lm")
        for column, picture in enumerate(pictures):
            sheet.paste(picture, (column * width, top))
    return sheet


def _check_layout(rows: int, columns: int, size: tuple[int, int]) -> None:
    if rows < 1 or columns < 1:
        raise JostleError("a sheet needs at least one file and one frame")
    if rows * columns * size[0] * size[1] > _MOST_PIXELS:
        raise JostleError(
            f"{rows * columns} pictures of {size[0]}x{size[1]} are over "
            f"{_MOST_PIXELS // 10**6} million pixels; ask for fewer frames or a smaller size"
        )
