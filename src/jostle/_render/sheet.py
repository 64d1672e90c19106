"""Contact sheets: one row a character, one column a moment."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from jostle._errors import JostleError, warn
from jostle._render.shots import shots
from jostle._rig.character import Character, clip_name
from jostle._rig.clip import Clip

_MOST_PIXELS = 80_000_000
_SIDES_PX = range(16, 4097)
_GAP_PX = 2
_INK, _PAPER = (32, 36, 44), (255, 255, 255)


def contact_sheet(
    characters: Sequence[Character],
    *,
    times_s: Sequence[float] | None = None,
    frames: int = 6,
    size: tuple[int, int] = (320, 420),
    angle_deg: float = 20.0,
    clip: str | None = None,
    focus: str | None = None,
    labels: Sequence[str] | None = None,
) -> Image.Image:
    """The characters at the same times: those given, or `frames` spread over the shortest clip.

    `size` is one picture's width and height. `angle_deg` goes round to the body's left from its
    front. `focus` is a role, or "hands", "feet" or "upper", for close-ups. A character with no
    clip is shown at rest, and a bare skeleton as a mannequin, or as sticks if it is no humanoid.
    """
    clips = _clips_of(characters, clip)
    durations = [each.duration_s for each in clips if each is not None]
    columns = len(times_s) if times_s is not None else frames if durations else 1
    _check_layout(len(characters), columns, size)
    if times_s is None:
        times_s = ((np.arange(columns) + 0.5) / columns * min(durations, default=0.0)).tolist()
    if not np.isfinite([*times_s, angle_deg]).all() or min(times_s) < 0:
        raise JostleError("times must be seconds from 0 up, and the angle a number of degrees")
    rows = []
    for character, each in zip(characters, clips, strict=True):
        if each is not None and max(times_s) > each.duration_s + 1 / each.fps:
            warn(f"{character.name}: its clip ends at {each.duration_s:.2f} s; that pose is held")
        rows.append(shots(character, each, times_s, size, angle_deg, focus))
    titles = [f"{time:.2f} s" if durations else "rest" for time in times_s]
    return labelled_grid(rows, labels or [character.name for character in characters], titles)


def labelled_grid(
    rows: Sequence[Sequence[Image.Image]], labels: Sequence[str], titles: Sequence[str]
) -> Image.Image:
    """Pictures of one size in a table, with a title over each column and a label on each row."""
    width, height = (side + _GAP_PX for side in rows[0][0].size)
    text_px = max(11, min(width // 20, 24))
    font, band = ImageFont.load_default(text_px), 3 * text_px // 2
    extent = (width * len(titles) - _GAP_PX, band + (band + height) * len(rows) - _GAP_PX)
    sheet = Image.new("RGB", extent, _PAPER)
    pen = ImageDraw.Draw(sheet)
    for column, title in enumerate(titles):
        pen.text(((column + 0.5) * width, 0.6 * band), title, _INK, font, anchor="mm")
    for row, (pictures, label) in enumerate(zip(rows, labels, strict=True)):
        top = 2 * band + row * (band + height)
        pen.text((4, top - band // 2), " ".join(label.split()), _INK, font, anchor="lm")
        for column, picture in enumerate(pictures):
            sheet.paste(picture, (column * width, top))
    return sheet


def _clips_of(characters: Sequence[Character], name: str | None) -> list[Clip | None]:
    """If some file has the named clip, those with only one clip need not."""
    known = any(name in character.clips for character in characters)
    return [
        each.clips[clip_name(each, None if known and len(each.clips) == 1 else name)]
        if len(each.clips)
        else None
        for each in characters
    ]


def _check_layout(rows: int, columns: int, size: tuple[int, int]) -> None:
    if rows < 1 or columns < 1:
        raise JostleError("a sheet needs at least one file and one frame")
    if size[0] not in _SIDES_PX or size[1] not in _SIDES_PX:
        raise JostleError(
            f"a picture of {size[0]}x{size[1]} pixels is out of range; "
            f"give sides from {_SIDES_PX[0]} to {_SIDES_PX[-1]}"
        )
    if rows * columns * size[0] * size[1] > _MOST_PIXELS:
        raise JostleError(
            f"{rows * columns} pictures of {size[0]}x{size[1]} are over "
            f"{_MOST_PIXELS // 10**6} million pixels; ask for fewer frames or a smaller size"
        )
