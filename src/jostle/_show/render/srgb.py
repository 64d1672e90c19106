"""Between linear light and sRGB bytes, by table. A pixel is RGBA in one word, red lowest."""

import numpy as np

from jostle._core.colour import from_srgb
from jostle._core.compiled import routine
from jostle._core.vec import Vec

_TO_LINEAR = from_srgb(np.arange(256) / 255.0)
_TO_CODE = np.rint(np.interp(np.arange(4096) / 4095, _TO_LINEAR, np.arange(256))).astype(np.uint8)


@routine
def decode(pixel: int) -> Vec:
    return _TO_LINEAR[pixel & 255], _TO_LINEAR[(pixel >> 8) & 255], _TO_LINEAR[(pixel >> 16) & 255]


@routine
def encode(colour: Vec, alpha: float) -> int:
    rgb = _code(colour[0]) | _code(colour[1]) << 8 | _code(colour[2]) << 16
    return rgb | int(255.0 * alpha + 0.5) << 24


@routine
def _code(linear: float) -> int:
    place = int(linear * 4095.0 + 0.5)
    return int(_TO_CODE[np.uint32(min(max(place, 0), 4095))])
