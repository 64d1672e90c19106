"""Working memory that lasts from one picture to the next."""

import math
import threading
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from jostle._core.arrays import Bytes


class Scratch(threading.local):
    """Each thread has its own. Fresh pages for every frame would cost as much as the drawing."""

    def __init__(self) -> None:
        self._blocks: dict[str, Bytes] = {}

    def array(self, name: str, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        """An array with any content, good until this name is asked for again."""
        size = math.prod(shape) * np.dtype(dtype).itemsize
        if name not in self._blocks or len(self._blocks[name]) < size:
            self._blocks[name] = np.empty(size + size // 4, dtype=np.uint8)
        return self._blocks[name][:size].view(dtype).reshape(shape)
