"""What the layers of an actor share. Each reads its part of an `Activity`, and has steps."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Protocol

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.errors import JostleError
from jostle._core.prop import Prop
from jostle._core.skeleton import Pose
from jostle._core.vec import Record
from jostle._motion.actor.activity import Activity, Point, Target
from jostle._motion.actor.fall_clips import FallClips
from jostle._motion.actor.morphs import Morphs
from jostle._motion.live_rig import LiveRig


class Order(IntEnum):
    """When in a step a layer's call is made."""

    CHANNELS = auto()
    """Gestures set the figure's `channels`, and moves their orders for the feet."""
    GAIT = auto()
    CLIP = auto()
    """A clip that plays takes the place of the gait's pelvis, feet and `bends`."""
    BENDS = auto()
    """Those may be changed."""
    STOOP = auto()
    """The trunk goes to what a hand cannot reach."""
    TRUNK = auto()
    ARMS = auto()
    """The trunk is posed, and the hanging `arms` may be changed."""
    POSE = auto()
    CLIP_ARMS = auto()
    HANDS = auto()
    WHOLE = auto()
    """The whole pose may be replaced, as by a fall. Whoever switches sets the `switch_s`."""
    BLEND = auto()
    SOLVE = auto()
    OWN_CLIP = auto()
    """From here on, the character's own pose is changed, before its followers and springs."""
    MOMENTUM = auto()
    PALMS = auto()
    CHARACTER = auto()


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
    morphs: Morphs
    """Those of `result`."""
    props: Mapping[str, Prop]
    seed: int
    rig: LiveRig
    fall_clips: FallClips

    @property
    def pace(self) -> float:
        return math.sqrt(self.size)

    @property
    def level_m(self) -> float:
        """How far a set has raised the character. The figure keeps to a flat floor."""
        return float(self.rig.core.terrain["rise"][0, 0]) if self.props else 0.0

    def on_floor(self, target: Target) -> complex:
        """In the figure's metres."""
        x, _, z = self._numbers(getattr(target, "place", target))
        return complex(z, x) / self.size

    def seen(self, target: Target) -> tuple[float, float, float]:
        """In the figure's metres. Of an actor it is the eyes."""
        x, y, z = self._numbers(getattr(target, "eyes", target))
        return x / self.size, (y - self.level_m) / self.size, z / self.size

    def way(self, direction: Point) -> tuple[float, float, float]:
        x, y, z = self._numbers(direction)
        if not (x or y or z):
            raise JostleError(
                f"{self.character.name}: (0, 0, 0) is no direction; give one, or None"
            )
        return x, y, z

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

    def give(self, activity: Activity) -> bool | None:
        """Write its part of the activity into its state. True says that its `steps` are new."""


def in_world(place: complex, scale: float, height_m: float = 0.0) -> Floats:
    return np.array([place.imag * scale, height_m, place.real * scale])
