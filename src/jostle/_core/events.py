"""Timed events: what each character of a scene intends and feels, and why."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, TypeAlias, get_args

from jostle._core.arguments import checked
from jostle._core.errors import JostleError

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

    def __post_init__(self) -> None:
        what = f"the event {self.label!r}"
        if self.kind not in get_args(Kind):
            kinds = ", ".join(get_args(Kind))
            raise JostleError(f"{what} is of the kind {self.kind!r}; give one of {kinds}")
        start_s, end_s, intensity = numbers(what, (self.start_s, self.end_s, self.intensity))
        if end_s < start_s:
            raise JostleError(f"{what} ends at {end_s:g} s; end it at {start_s:g} s or later")
        words = {"kind": str(self.kind), "label": str(self.label), "why": str(self.why)}
        vars(self).update(words, start_s=start_s, end_s=end_s, intensity=intensity)


@dataclass(frozen=True)
class Curve:
    """A number over time, in straight lines between its points. A time given twice is a step."""

    label: str
    times_s: Sequence[float]
    values: Sequence[float]
    threshold: float | None = None
    limits: tuple[float, float] = (0.0, 100.0)
    """The bottom and the top of its plot."""

    def __post_init__(self) -> None:
        what = f"the curve {self.label!r}"
        times_s, values = numbers(what, self.times_s), numbers(what, self.values)
        limits = numbers(what, self.limits)
        if not 0 < len(times_s) == len(values) or any(a > b for a, b in pairwise(times_s)):
            raise JostleError(f"{what} has no line; give times in order, and a value for each")
        if len(limits) != 2 or limits[0] >= limits[1]:
            raise JostleError(f"{what} has the limits {limits}; give a low and then a high one")
        threshold = None if self.threshold is None else numbers(what, [self.threshold])[0]
        vars(self).update(label=str(self.label), times_s=times_s, values=values)
        vars(self).update(threshold=threshold, limits=limits)


@checked
@dataclass(frozen=True)
class Timeline:
    """One character's story. Its events may overlap, and are shown in lanes by their kind."""

    events: tuple[Event, ...] = ()
    curves: tuple[Curve, ...] = ()


def numbers(what: str, values: Iterable[Any]) -> tuple[float, ...]:
    """Plain finite floats, which JSON can hold, or an error about `what`."""
    with suppress(TypeError, ValueError, OverflowError):
        plain = tuple(map(float, values))
        if all(map(math.isfinite, plain)):
            return plain
    raise JostleError(f"{what} holds something that is no finite number; give numbers only")
