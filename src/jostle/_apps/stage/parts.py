"""A character's part: what it is told to do, from when until when."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from jostle._apps.stage.casting import CustomClip
from jostle._core.arrays import Floats
from jostle._core.directions import way_of
from jostle._motion.actor.activity import Activity, Gesture, Playing

_FAR_M = 50.0
_FADE_S, _FASTEST = 0.4, 1.35

Orders = dict[str, Any]
"""The fields of an `Activity`, as they are gathered."""


class Beat(NamedTuple):
    start_s: float
    end_s: float
    give: Callable[[float, Orders], object]
    """Adds to the orders at this time. A later beat has the last word."""


@dataclass(eq=False)
class Part:
    headings: list[tuple[float, float]]
    """From each time, the way that it faces."""
    beats: list[Beat] = field(default_factory=list)
    overriding: list[Beat] = field(default_factory=list)
    busy: list[tuple[float, float]] = field(default_factory=list)
    """Spans in which the body has no room for a feeling."""

    def during(self, start_s: float, end_s: float, give: Callable[[float, Orders], object]) -> None:
        self.beats.append(Beat(start_s, end_s, give))

    def last_word(
        self, start_s: float, end_s: float, give: Callable[[float, Orders], object]
    ) -> None:
        """Like `during`, after all the other beats."""
        self.overriding.append(Beat(start_s, end_s, give))

    def order(self, start_s: float, end_s: float, **fields: object) -> None:
        self.during(start_s, end_s, lambda _, orders: orders.update(fields))

    def gesture(
        self, start_s: float, end_s: float, name: str, at_s: float | None = None, **fields: Any
    ) -> None:
        """It resolves `at_s`. A field that is a function is read at every step."""

        def give(time_s: float, orders: Orders) -> None:
            now = {key: value() if callable(value) else value for key, value in fields.items()}
            left_s = None if at_s is None else at_s - time_s
            orders["gestures"].append(Gesture(name, resolves_in_s=left_s, **now))

        self.during(start_s, end_s, give)

    def play(
        self,
        bound: CustomClip,
        start_s: float,
        end_s: float,
        key_s: float | None = None,
        upper_only: bool = False,
    ) -> tuple[float, float]:
        """A user's clip, and the span that it gets. To have its key at `key_s` it starts later,
        or speeds up and then loses its beginning."""
        first_s, rate = 0.0, 1.0
        if key_s is not None:
            start_s = max(start_s, key_s - bound.key_s)
            rate = min(max(bound.key_s / max(key_s - start_s, 1e-6), 1.0), _FASTEST)
            first_s = max(bound.key_s - rate * (key_s - start_s), 0.0)
        end_s = min(end_s, start_s + (bound.length_s - first_s) / rate)
        if end_s > start_s + _FADE_S:
            upper_only = upper_only or bound.upper_body
            playing = Playing(bound.body, start_s=first_s, rate=rate, upper_only=upper_only)
            self.order(start_s, end_s, playing=playing)
        return start_s, end_s

    def heading_at(self, time_s: float) -> float:
        return max((each for each in self.headings if each[0] <= time_s), key=lambda e: e[0])[1]

    def activity(self, time_s: float, place: Floats) -> Activity:
        orders: Orders = {"gestures": [], "face": place + _FAR_M * way_of(self.heading_at(time_s))}
        for beat in (*self.beats, *self.overriding):
            if beat.start_s <= time_s < beat.end_s:
                beat.give(time_s, orders)
        if orders.get("velocity") is not None or orders.get("sit_on") is not None:
            orders["go_to"] = None
        return Activity(**orders)


def opening(heading_deg: float) -> Part:
    return Part([(-math.inf, heading_deg)])
