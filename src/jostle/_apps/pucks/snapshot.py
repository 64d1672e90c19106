"""One moment of a match as it is shown. `dataclasses.asdict` makes it ready for JSON."""

from dataclasses import dataclass
from typing import TypeAlias

Point: TypeAlias = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Look:
    """What a player lets others see. An empty name means nothing."""

    signal: str = ""
    aim: complex = 0j
    emotion: str = ""
    strength: float = 0.0
    why: str = ""
    action: str = ""
    stage: str = ""
    confidence: float = 0.0


@dataclass(frozen=True, slots=True)
class PuckView:
    """`aim` is what the signal is about. `body` is "lunge", "stumble" or empty."""

    place: Point
    heading: float
    gaze: Point
    body: str
    signal: str
    aim: Point
    emotion: str
    strength: float
    why: str
    action: str
    stage: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Snapshot:
    """`person` is the index of the person's puck, and `power` that of the shot being wound up.

    `target` is where the person's kick would go while its button is held.
    """

    time_s: float
    clock_s: float
    phase: str
    score: tuple[int, int]
    condition: str
    ball: Point
    holder: int | None
    pucks: tuple[PuckView, ...]
    person: int | None
    target: Point | None
    power: float


def point(place: complex) -> Point:
    return round(place.real, 3), round(place.imag, 3)
