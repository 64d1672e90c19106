"""Timed events: what each character of a scene intends and feels, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

Kind: TypeAlias = Literal[
    "interruptible",
    "uninterruptible",
    "resolution",
    "follow_through",
    "cancelled",
    "move",
    "signal",
    "emotion",
    "note",
    "caption",
]
"""The stages of an action, a plain `move` that has none, a `signal` and an `emotion`. A `note` is
anything else, such as a goal. A `caption`, such as the score, is written over the picture."""


@dataclass(frozen=True)
class Event:
    """A labelled span of time. It is an instant if it ends as it starts."""

    kind: Kind
    label: str
    """The action, the signal or the emotion: "throw", "wave", "joy"."""
    start_s: float
    end_s: float
    why: str = ""
    intensity: float = 1.0
    """Of an emotion, from 0 to 1."""


@dataclass(frozen=True, eq=False)
class Curve:
    """A number over time, in straight lines between its points. A time given twice is a step."""

    label: str
    times_s: Sequence[float]
    values: Sequence[float]
    threshold: float | None = None
    limits: tuple[float, float] = (0.0, 100.0)
    """The bottom and the top of its plot."""


@dataclass(frozen=True, eq=False)
class Timeline:
    """One character's story. Its events may overlap, and are shown in lanes by their kind."""

    events: tuple[Event, ...] = ()
    curves: tuple[Curve, ...] = ()
