"""Gathering bones into frames, with no marker to say where one ends.

A frame is whole as soon as every bone of the recent frames has come, so a steady sender waits
for nothing. One that has lost a datagram ends when a bone repeats, or after a moment of quiet,
and keeps the last values of what is missing.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from jostle._core.arrays import Bools, Floats
from jostle._io.vmc.bones import ROOT, ROWS, blank_table
from jostle._io.vmc.reading import Numbers, Packet

_QUIET_S = 0.002
_FIRST_QUIET_S = 0.03  # a skeleton is made from the first frame, so it had better be whole
_STALE_S, _STALE_FRAMES = 0.3, 8  # a bone that misses both is no longer being sent
_LONGEST_STEP_S = 0.25
_RESTART_S = 0.5  # a clock that goes further back than this has been restarted


@dataclass(frozen=True, eq=False)
class Frame:
    table: Floats
    """The latest values of every bone."""
    known: Bools
    """(rows,): the bones that have ever been sent."""
    fresh: Bools
    """(rows,): those that are still being sent."""
    room: Numbers
    time_s: float
    """Since the first frame: by the sender's clock while that is sent, else by ours."""
    arrived_s: float
    """Our clock when its last bone was read."""
    is_timed: bool
    """Whether the sender's own time came with it."""
    missing_s: Floats = field(default_factory=lambda: np.zeros(ROWS), kw_only=True)
    """(rows,): how long ago each last came."""


class Framer:
    """Takes packets and the time, and gives frames. It does no input or output."""

    def __init__(self) -> None:
        self.late = 0
        """Datagrams whose bones were dropped because newer ones had overtaken them."""
        self.partial = 0
        """Frames that ended with bones missing."""
        self._table = blank_table()
        self._gathered: dict[int, Numbers] = {}
        self._expected: frozenset[int] = frozenset()
        self._seen_s, self._seen_frame = np.full(ROWS, -np.inf), np.full(ROWS, -np.inf)
        self._room: Numbers = ()
        self._has_early_root = False
        self._frames, self._time_s = 0, 0.0
        self._arrived_s = self._last_arrived_s = 0.0
        self._newest_s = -math.inf
        self._stamp_s = self._last_stamp_s = math.nan

    @property
    def due_s(self) -> float | None:
        """When to call `flush` if nothing more comes. None while no frame is open."""
        if not self._gathered:
            return None
        return self._arrived_s + (_QUIET_S if self._expected else _FIRST_QUIET_S)

    def feed(self, packet: Packet, now_s: float) -> list[Frame]:
        stamp_s = packet.time_s
        if stamp_s is not None and 0 < self._newest_s - stamp_s < _RESTART_S:
            self.late += bool(packet.bones)
            return []
        frames = []
        for row, numbers in packet.bones:
            if row in self._gathered:
                frames += self.flush()
            self._gathered[row], self._arrived_s = numbers, now_s
        if stamp_s is not None:
            self._stamp_s = self._newest_s = stamp_s
        if packet.room is not None:
            self._room = packet.room
        if self._gathered and self._expected and self._is_whole():
            frames += self.flush()
        return frames

    def flush(self) -> list[Frame]:
        """End the open frame. A root that came with no bones waits for the next."""
        rows = list(self._gathered)
        if not rows:
            return []
        is_partial = not self._is_whole()
        self._table[rows] = list(self._gathered.values())
        self._gathered.clear()
        self._seen_s[rows], self._seen_frame[rows] = self._time_s, self._frames
        self._has_early_root = rows == [ROOT]
        if self._has_early_root:
            return []
        is_timed = not math.isnan(self._stamp_s)
        self._time_s += self._step_s()
        self._seen_s[rows] = self._time_s
        fresh = self._seen_s > self._time_s - _STALE_S
        fresh |= self._seen_frame > self._frames - _STALE_FRAMES
        self._expected = frozenset(np.flatnonzero(fresh).tolist())
        self._frames += 1
        self.partial += is_partial
        known = self._seen_frame >= 0
        table, times_s = self._table.copy(), (self._time_s, self._arrived_s)
        missing_s = self._time_s - self._seen_s
        return [Frame(table, known, fresh, self._room, *times_s, is_timed, missing_s=missing_s)]

    def _is_whole(self) -> bool:
        expected = self._expected - {ROOT} if self._has_early_root else self._expected
        return self._gathered.keys() >= expected

    def _step_s(self) -> float:
        """The sender's clock is free of the network's jitter, but need not be sent each frame."""
        theirs, ours = self._stamp_s - self._last_stamp_s, self._arrived_s - self._last_arrived_s
        self._last_stamp_s, self._stamp_s = self._stamp_s, math.nan
        self._last_arrived_s = self._arrived_s
        if not self._frames:
            return 0.0
        return theirs if 0 < theirs < _LONGEST_STEP_S else max(ours, 1e-4)
