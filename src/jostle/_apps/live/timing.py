"""The rate and latency of a session, in constant memory."""

import math
from collections import deque

import numpy as np

_LEAST_MS, _BINS_PER_DECADE, _DECADES = 0.01, 200, 6
_RECENT_S = 1.0


class Timing:
    """One thread adds to it, and any may read it."""

    def __init__(self) -> None:
        self._counts = np.zeros(_BINS_PER_DECADE * _DECADES, dtype=np.int64)
        self._recent: deque[tuple[float, float]] = deque(maxlen=1024)
        self._first_s = math.inf

    def add(self, arrived_s: float, sent_s: float) -> None:
        latency_ms = max(1e3 * (sent_s - arrived_s), _LEAST_MS)
        place = int(_BINS_PER_DECADE * math.log10(latency_ms / _LEAST_MS))
        self._counts[min(place, len(self._counts) - 1)] += 1
        self._recent.append((sent_s, latency_ms))
        self._first_s = min(self._first_s, sent_s)

    @property
    def rate_hz(self) -> float | None:
        """Frames a second, from the first to the last."""
        frames = int(self._counts.sum())
        return (frames - 1) / (self._recent[-1][0] - self._first_s) if frames > 1 else None

    def latency_ms(self, share: float) -> float | None:
        """A quantile over the whole session, to about 1%."""
        below = np.cumsum(self._counts)
        if not below[-1]:
            return None
        place = int(np.searchsorted(below, share * below[-1]))
        return round(_LEAST_MS * math.pow(10, (place + 0.5) / _BINS_PER_DECADE), 3)

    def lately(self, now_s: float) -> tuple[float, float] | None:
        """Frames a second and their median latency in milliseconds. None if frames have stopped."""
        recent = [each for each in self._recent.copy() if each[0] > now_s - _RECENT_S]
        if len(recent) < 2:
            return None
        latencies_ms = sorted(latency_ms for _, latency_ms in recent)
        return (len(recent) - 1) / (recent[-1][0] - recent[0][0]), latencies_ms[len(recent) // 2]
