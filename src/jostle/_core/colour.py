"""Between sRGB and linear light."""

import numpy as np

from jostle._core.arrays import Floats

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
"""The shares of red, green and blue, in sRGB and BT.709."""


def from_srgb(code: Floats) -> Floats:
    """Both are from 0 to 1."""
    return np.where(code <= 0.04045, code / 12.92, ((code + 0.055) / 1.055) ** 2.4)


def to_srgb(light: Floats) -> Floats:
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def linear(colour: str) -> Floats:
    """(3,): `#rrggbb` as linear light."""
    return from_srgb(np.array(list(bytes.fromhex(colour[1:]))) / 255.0)
