"""Reading a texture at some of its points."""

import io
from functools import lru_cache

import numpy as np

from jostle._core.arrays import Bytes, Floats

_SIDE = 512


def texels(encoded: bytes, uvs: Floats) -> Floats | None:
    """(..., 3) from 0 to 1, as stored, for (..., 2) UVs. None if the image is damaged."""
    image = _decoded(encoded)
    if image is None:
        return None
    at = (np.nan_to_num(uvs) % 1.0 * (np.array(image.shape[1::-1]) - 1e-6)).astype(int)
    return np.asarray(image[at[..., 1], at[..., 0]] / 255.0)


@lru_cache(maxsize=8)
def _decoded(encoded: bytes) -> Bytes | None:
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(encoded)).convert("RGBA").convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    image.thumbnail((_SIDE, _SIDE))
    return np.asarray(image)
