"""A match's statistics, and the measures of whether it was sound."""

from collections import Counter
from dataclasses import dataclass

from jostle._apps.pucks.bodies import STEP_S, Ball
from jostle._apps.pucks.pitch import on_pitch
from jostle._apps.pucks.rules import Happening
from jostle.agents import Event

STALL_RADIUS_M = 3.0
COUNTED = (
    "shots",
    "passes",
    "passes_completed",
    "tackles",
    "tackles_missed",
    "saves",
    "interceptions",
    "announced",
    "dropped",
    "agreed",
    "calls",
    "rejections",
)

# What counts for whoever did it, and what for the other side
_FOR = {
    "shot": "shots",
    "pass": "passes",
    "received": "passes_completed",
    "tackle": "tackles",
    "whiff": "tackles_missed",
}
_AGAINST = {"saved": "saves", "intercepted": "interceptions"}
_SIGNALS = {"point": "announced", "thumbs_up": "agreed", "wave": "calls", "reject": "rejections"}


@dataclass(frozen=True)
class Result:
    """Pairs are red's figure, then blue's.

    A stall lasts while the ball stays within 3 m of one spot, or while nobody touches it.
    """

    seed: int
    score: tuple[int, int]
    counts: dict[str, tuple[int, int]]
    possession_s: tuple[float, float]
    emotions: dict[str, int]
    longest_stall_s: float
    steps_off_pitch: int
    simulated_s: float


class Tally:
    def __init__(self) -> None:
        self.counts: Counter[tuple[str, int]] = Counter()
        self.emotions: Counter[str] = Counter()
        self._held = [0, 0]
        self._off = self._untouched = self._longest = self._step = 0
        # Spots where the ball has been, each with its step, and not left since
        self._spots: list[tuple[complex, int]] = []

    def count(self, happening: Happening) -> None:
        kind, puck = happening.kind, happening.puck
        if puck is not None and kind in _FOR:
            self.counts[_FOR[kind], puck.team] += 1
        elif puck is not None and kind in _AGAINST:
            self.counts[_AGAINST[kind], 1 - puck.team] += 1

    def hear(self, event: Event, team: int, faintest: float) -> None:
        """Emotions under `faintest` are not counted."""
        if event.kind == "signal":
            self.counts[_SIGNALS[event.name], team] += 1
        elif event.kind == "stage" and event.name == "cancelled":
            self.counts["dropped", team] += 1
        elif event.kind == "feel" and event.value >= faintest and event.change > 0:
            self.emotions[event.name] += 1

    def watch(self, ball: Ball, live: bool) -> None:
        """Call after every step."""
        self._off += not on_pitch(ball.place)
        if not live:
            self._untouched, self._spots = 0, []
            return
        self._step += 1
        if ball.holder is None:
            self._untouched += 1
        else:
            self._held[ball.holder.team] += 1
            self._untouched = 0
        if self._step % 6 == 0:
            self._spots = [s for s in self._spots if abs(s[0] - ball.place) <= STALL_RADIUS_M]
            self._spots.append((ball.place, self._step))
            self._longest = max(self._longest, self._untouched, self._step - self._spots[0][1])

    def result(self, seed: int, score: list[int], simulated_s: float) -> Result:
        return Result(
            seed,
            (score[0], score[1]),
            {name: (self.counts[name, 0], self.counts[name, 1]) for name in COUNTED},
            (round(self._held[0] * STEP_S, 2), round(self._held[1] * STEP_S, 2)),
            dict(sorted(self.emotions.items())),
            round(self._longest * STEP_S, 2),
            self._off,
            round(simulated_s, 2),
        )
