"""What the layers of an actor share. Each reads its part of an `Activity`, and has compiled steps."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Protocol

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.errors import JostleError
from jostle._core.prop import Prop
from jostle._core.skeleton import Pose
from jostle._core.vec import Record
from jostle._motion.actor.activity import Activity, Target


class Order(IntEnum):
    """When in a step a layer's call is made."""

    CHANNELS = 0
    """Gestures set the figure's `channels`, and moves their orders for the feet."""
    GAIT = 1
    BENDS = 2
    """The gait's `bends`, pelvis and feet may be changed."""
    TRUNK = 3
    ARMS = 4
    """The trunk is posed, and the hanging `arms` may be changed."""
    POSE = 5
    WHOLE = 6
    """The whole pose may be replaced, as by a clip or a fall."""
    BLEND = 7
    SOLVE = 8
    CHARACTER = 9
    """On the character's own pose, before its followers and springs."""


@dataclass(frozen=True, eq=False)
class Cast:
    """A character, and the figure that acts for it."""

    character: Character
    size: float
    """The character's metres to one of the figure's. Its seconds go by the square root."""
    figure: Record
    gait: Record
    """Like `figure`, a one-element array."""
    result: Pose
    """The character's."""
    props: Mapping[str, Prop]
    seed: int

    @property
    def pace(self) -> float:
        return math.sqrt(self.size)

    def on_floor(self, target: Target) -> complex:
        """In the figure's metres."""
        x, _, z = self._numbers(getattr(target, "place", target))
        return complex(z, x) / self.size

    def seen(self, target: Target) -> tuple[float, float, float]:
        """In the figure's metres. Of an actor it is the eyes."""
        x, y, z = self._numbers(getattr(target, "eyes", target))
        return x / self.size, y / self.size, z / self.size

    def _numbers(self, point: object) -> tuple[float, float, float]:
        try:
            x, y, z = point.tolist() if isinstance(point, np.ndarray) else point  # type: ignore[misc]
            if math.isfinite(x + y + z):
                return x, y, z
        except (TypeError, ValueError):
            pass
        raise JostleError(f"{self.character.name}: {point!r:.60} is not a point; give x, y and z")


class Layer(Protocol):
    @property
    def steps(self) -> Mapping[Order, Callable[[], object]]:
        """Compiled calls on flat state, bound once."""

    def give(self, activity: Activity) -> None:
        """Write its part of the activity into its state."""


def in_world(place: complex, scale: float) -> Floats:
    return np.array([place.imag * scale, 0.0, place.real * scale])
