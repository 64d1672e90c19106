"""How much wrinkles add to realism, as a share of what they add at best.

The study behind it shows only which way each factor works. Their sizes are the model's, and that
they multiply is assumed.
"""

import numpy as np
from numpy.typing import ArrayLike

from jostle._core.arrays import Floats
from jostle._core.colour import LUMINANCE
from jostle._judge.perception.model import Curve, WrinkleModel

FACTORS = ("speed", "angle", "brightness", "contrast", "size", "height", "facing")
"""The model's curves. The study varied the first four."""


def lightness(colour: ArrayLike) -> Floats:
    """CIE L*, from 0 for black to 100 for white, of (..., 3) linear RGB."""
    y = np.clip(np.asarray(colour) @ LUMINANCE, 0.0, 1.0)
    return np.asarray(np.where(y > (6 / 29) ** 3, 116.0 * np.cbrt(y) - 16.0, y * (29 / 3) ** 3))


def factor_share(model: WrinkleModel, factor: str, values: Floats) -> Floats:
    """From 0 to 1. A value that is not known, NaN, gets the middle of the curve's range."""
    curve: Curve = getattr(model, factor)
    shares = [point.share for point in curve.points]
    found = np.interp(values, [point.at for point in curve.points], shares)
    return np.where(np.isnan(values), 0.5 * (min(shares) + max(shares)), found)


def bases(model: WrinkleModel) -> dict[str, list[str]]:
    """What each factor's values rest on."""
    return {name: sorted({p.basis for p in getattr(model, name).points}) for name in FACTORS}
