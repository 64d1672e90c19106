"""A support as a few boxes. Lengths are metres over a floor at y = 0."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from jostle._body.props.shapes import block, prop_of
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.prop import Prop, placed

Kind: TypeAlias = Literal["seat", "stairs", "ladder", "step", "ledge", "table"]
Role: TypeAlias = Literal["top", "back", "footrest", "handhold", "base"]
Span: TypeAlias = tuple[float, float]

_PLAIN = "#b9a88f"


@dataclass(frozen=True, eq=False)
class Frame:
    """A place on the floor and a heading. In it, z is ahead and x to the left."""

    origin: Floats
    heading: float
    """Radians about y, from +Z towards +X."""

    @property
    def turn(self) -> Floats:
        return quat.from_rotvec(np.array([0.0, self.heading, 0.0]))

    def into(self, points: Floats) -> Floats:
        return np.asarray((points - self.origin) @ quat.to_matrix(self.turn))

    def out_of(self, points: ArrayLike) -> Floats:
        return np.asarray(np.asarray(points) @ quat.to_matrix(self.turn).T + self.origin)


def frame_at(place: Floats, way: Floats) -> Frame:
    """Beneath a point, and headed as a vector is when seen from above."""
    return Frame(place * (1.0, 0.0, 1.0), float(np.arctan2(way[0], way[2])))


@dataclass(frozen=True, eq=False)
class Box:
    """In its support's frame."""

    low: Floats
    high: Floats
    role: Role = "top"
    """A top is what the support is named for: the seat, a tread, a rung. A base bears no one."""
    level: int = 1
    """How many steps up a tread or a rung is."""
    used: Span = (0.0, 0.0)
    """The least and the greatest z of the body that rested on it."""

    @property
    def centre(self) -> Floats:
        return np.asarray((self.low + self.high) / 2)

    @property
    def top_m(self) -> float:
        return float(self.high[1])

    def moved(self, by: ArrayLike) -> "Box":
        """One that stands on the floor still does."""
        low = self.low + np.asarray(by)
        low[1] *= self.low[1] > 0.0
        return replace(self, low=low, high=self.high + np.asarray(by))


@dataclass(frozen=True, eq=False)
class Support:
    kind: Kind
    frame: Frame
    """Ahead is the way that a sitter faces, that stairs climb, or from a leaner to a table."""
    boxes: tuple[Box, ...]
    spans_s: tuple[Span, ...]
    """When it is in use."""
    base_m: float = 0.0
    """The level of what it stands on."""
    swivel: float = 0.0
    """Of a seat: the radians between the ways that its sitter faces."""
    is_crossed: bool = False
    """Of stairs: the take goes on from the top to the far side."""
    name: str = ""

    @property
    def tops(self) -> list[Box]:
        """From back to front."""
        return [box for box in self.boxes if box.role == "top"]

    @property
    def climb(self) -> list[Box]:
        """The tops up to the highest. Any others lead down on the far side."""
        tops = self.tops
        return tops[: int(np.argmax([box.level for box in tops])) + 1]

    @property
    def height_m(self) -> float:
        return self.climb[-1].top_m - self.base_m

    @property
    def rise_m(self) -> float:
        return self.height_m / self.climb[-1].level

    @property
    def going_m(self) -> float | None:
        """From one nose to the next."""
        first, last = self.climb[0], self.climb[-1]
        steps = last.level - first.level
        return float(last.low[2] - first.low[2]) / steps if steps else None

    @property
    def labels(self) -> list[str]:
        """A name for each box, such as "stairs 1 tread 2"."""
        top = {"stairs": "tread", "ladder": "rung"}.get(self.kind, "")
        words = [top if box.role == "top" else box.role for box in self.boxes]
        numbered = (
            f"{word} {words[: i + 1].count(word)}" if word and words.count(word) > 1 else word
            for i, word in enumerate(words)
        )
        return [f"{self.name} {word}".strip() for word in numbered]


def prop_of_boxes(name: str, boxes: Iterable[Box], frame: Frame, colour: str = _PLAIN) -> Prop:
    prop = prop_of(name, [block(box.centre, box.high - box.low, colour) for box in boxes])
    return placed(prop, frame.origin, frame.turn)
