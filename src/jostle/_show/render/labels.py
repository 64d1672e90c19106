"""Words over a picture: a panel's label, and a scene's captions."""

from collections.abc import Sequence
from functools import lru_cache
from textwrap import wrap

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from jostle._core.arrays import Bytes
from jostle._core.events import Event


@lru_cache(maxsize=64)
def tag_of(text: str, text_px: int, room: tuple[int, int]) -> Image.Image | None:
    """White on a dark tag, shortened in the middle to fit. None if there is no text or room."""
    font, height = ImageFont.load_default(text_px), round(1.6 * text_px)
    shown, kept = text, min(len(text), 200)
    while kept > 1 and font.getlength(shown) + 1.5 * height > room[0]:
        kept -= 1
        shown = f"{text[: (kept + 1) // 2]}...{text[len(text) - kept // 2 :]}"
    width = round(font.getlength(shown)) + height
    if not text or width > room[0] or 3 * height > room[1]:
        return None
    shape = Image.new("L", (4 * width, 4 * height))
    ImageDraw.Draw(shape).rounded_rectangle((0, 0, 4 * width - 1, 4 * height - 1), 2 * height, 255)
    tag = Image.new("RGB", (width, height), (48, 54, 66))
    ImageDraw.Draw(tag).text((width / 2, height / 2), shown, "white", font, anchor="mm")
    tag.putalpha(shape.reduce(4))
    return tag


def stamp(picture: Bytes, tag: Image.Image | None, top: int = 0) -> int:
    """Lay a tag over (height, width, 4) pixels, centred under `top`, and give where it ends."""
    if tag is None:
        return top
    x, y = (picture.shape[1] - tag.width) // 2, top + (tag.height // 4 if top else tag.height // 2)
    under = picture[y : y + tag.height, x : x + tag.width]
    if len(under) == tag.height:
        under[:] = np.asarray(Image.alpha_composite(Image.fromarray(under), tag))
    return y + tag.height


def caption_px(height: int) -> int:
    return max(11, round(height / 24))


def stamp_captions(picture: Bytes, captions: Sequence[Event], time_s: float, top: int = 0) -> None:
    """Those that hold at this time. Of two that meet at it, only the later does."""
    (height, width), text_px = picture.shape[:2], caption_px(len(picture))
    now = [each for each in captions if each.start_s <= time_s <= each.end_s]
    for each in now:
        if each.end_s > time_s or all(other.start_s < time_s for other in now if other is not each):
            for line in wrap(
                " ".join(each.label.split()), max(round(1.7 * width / text_px) - 4, 12)
            ):
                top = stamp(picture, tag_of(line, text_px, (width, height)), top)
