"""A recorded match: all that is needed to draw it, with no physics and no agents."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from jostle._apps.pucks.pitch import Pitch

Track = NDArray[np.float64]


@dataclass(frozen=True)
class Player:
    name: str
    team: Literal[0, 1]
    personality: str
    threshold: float = 0.0  # below this confidence it drops what it announced


@dataclass(frozen=True)
class Span:
    """What one player shows or does from `start_s` until just before `end_s`.

    `detail` is a stage's action or an emotion's cause; `strength` is an emotion's peak, 0 to 1.
    """

    player: int
    name: str
    start_s: float
    end_s: float
    detail: str = ""
    strength: float = 1.0


@dataclass(frozen=True)
class Event:
    """`team` is the side that it is about: for a goal, the one whose score rises."""

    time_s: float
    kind: str
    text: str
    player: int | None = None
    team: Literal[0, 1] | None = None


@dataclass(frozen=True, eq=False)
class Replay:
    """Frame f is at f / fps seconds. Everything jumps to its place at a "kick-off" event."""

    title: str
    condition: str
    seed: int
    fps: int
    pitch: Pitch
    players: tuple[Player, ...]
    clock_s: Track  # (frames,): playing time left
    ball: Track  # (frames, 2)
    places: Track  # (frames, players, 2)
    headings: Track  # (frames, players), unwrapped
    gazes: Track  # (frames, players, 2): the point looked at
    aims: Track  # (frames, players, 2): the point that a signal is about, while one shows
    confidences: Track  # (frames, players), from 0 to 1
    signals: tuple[Span, ...]  # point, wave, reject, thumbs_up; one at a time for a player
    emotions: tuple[Span, ...]  # as shown; one at a time for a player
    stages: tuple[Span, ...]
    events: tuple[Event, ...]

    @property
    def frame_count(self) -> int:
        return len(self.ball)

    @property
    def duration_s(self) -> float:
        return (self.frame_count - 1) / self.fps

    def score_at(self, time_s: float) -> tuple[int, int]:
        goals = [e.team for e in self.events if e.kind == "goal" and e.time_s <= time_s]
        return goals.count(0), goals.count(1)
