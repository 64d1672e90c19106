"""Whether the legs are tracked. A desk tracker leaves them out, or sends one pose for ever."""

import numpy as np

from jostle._apps.live.frames import Frame
from jostle._core.arrays import Floats
from jostle._io.vmc.bones import LEGS

_FROZEN = 1e-4  # of a quaternion: far under the sway of anyone who stands
_FROZEN_S = 2.0


class LegWatch:
    def __init__(self) -> None:
        self._turns: Floats | None = None
        self._since_s = 0.0

    def is_seated(self, frame: Frame) -> bool:
        if not frame.fresh[LEGS].any():
            return True
        turns = frame.table[LEGS, 3:]
        if self._turns is None or np.abs(turns - self._turns).max() > _FROZEN:
            self._turns, self._since_s = turns, frame.time_s
        return frame.time_s - self._since_s >= _FROZEN_S
