"""Pictures to a stimulus file, the same way whoever made them."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from jostle._core.arrays import Bytes
from jostle._show.render.mp4 import yuv_planes

_DRAFT_SIDE_PX = 320
_DRAFT_FPS = 6.0


@dataclass(frozen=True)
class Format:
    size: tuple[int, int]
    fps: float
    draft: bool


def format_of(size: tuple[int, int], fps: float, draft: bool) -> Format:
    """A draft is small and has few frames. H.264 needs even sides."""
    shrink = min(_DRAFT_SIDE_PX / max(size), 1.0) if draft else 1.0
    width, height = (max(2 * int(side * shrink / 2), 16) for side in size)
    return Format((width, height), min(fps, _DRAFT_FPS) if draft else fps, draft)


def finished(pixels: Bytes, form: Format) -> Bytes:
    """(height, width, 4) pixels as the encoder takes them. A draft says so in every frame."""
    if form.draft:
        mark = _draft_mark()[: len(pixels), : pixels.shape[1]]
        pixels[: len(mark), : mark.shape[1]] = mark
    return yuv_planes(pixels)


@cache
def _draft_mark() -> Bytes:
    tag = Image.new("RGBA", (52, 18), (190, 30, 30, 255))
    ImageDraw.Draw(tag).text((26, 9), "DRAFT", "white", ImageFont.load_default(12), anchor="mm")
    return np.asarray(tag)
