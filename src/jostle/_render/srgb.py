"""Between linear light and sRGB bytes, by table."""

import numpy as np

from jostle._rig.compiled import routine

_CODES = np.arange(256) / 255.0
TO_LINEAR = np.where(_CODES < 0.04045, _CODES / 12.92, ((_CODES + 0.055) / 1.055) ** 2.4)
_TO_CODE = np.rint(np.interp(np.arange(4096) / 4095, TO_LINEAR, np.arange(256))).astype(np.uint8)


@routine
def encode(linear: float) -> int:
    code: int = _TO_CODE[np.uint32(min(linear, 1.0) * 4095.0 if linear > 0.0 else 0.0)]
    return code
