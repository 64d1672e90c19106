"""An edit as plain values, and the words for limbs."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from jostle._body.places import PALM_PROBES
from jostle._body.proxy.layout import FOOT, FOREARM, HAND, SHIN, SIDE, THIGH, UPPER_ARM
from jostle._body.roles import SIDES
from jostle._core.arrays import Floats
from jostle._core.easing import smoothstep

Vector: TypeAlias = tuple[float, float, float]
"""To a body's left, up, and ahead of it. Up is the world's."""
NOWHERE: Vector = (0.0, 0.0, 0.0)


class Pad(NamedTuple):
    """The skin with which a part of a limb touches."""

    probes: tuple[int, ...]
    """With none it is the joint at which the part starts."""
    way: Vector = NOWHERE
    """That it faces on the left side in the T-pose, if it has to face what it touches."""


HAND_PADS = {
    "palm": Pad(PALM_PROBES, (0.0, -1.0, 0.0)),
    "back": Pad(PALM_PROBES, (0.0, 1.0, 0.0)),
    "knuckles": Pad((3, 6, 9), (0.8, -0.6, 0.0)),
    "fingertips": Pad((5, 8, 11), (0.6, -0.8, 0.0)),
    "index finger": Pad((5,), (0.8, -0.6, 0.0)),
}


class Limb(NamedTuple):
    side: int
    parts: tuple[int, ...]
    """The proxy's. The first is the one that is placed."""
    pad: Pad | None = None

    @property
    def is_arm(self) -> bool:
        return self.parts[0] >= UPPER_ARM

    @property
    def is_hand(self) -> bool:
        return self.parts[0] == HAND + SIDE * self.side

    @property
    def whole(self) -> range:
        """All the parts of its arm or leg."""
        first = (UPPER_ARM if self.is_arm else THIGH) + SIDE * self.side
        return range(first, first + SIDE)


_LEFT = {
    "hand": ((HAND,), HAND_PADS["palm"]),
    "forearm": ((FOREARM,), Pad((2, 3))),
    "elbow": ((FOREARM,), Pad((0,))),
    "arm": ((HAND, FOREARM, UPPER_ARM), None),
    "foot": ((FOOT,), Pad((1,))),
    "shin": ((SHIN,), Pad((2,))),
    "knee": ((SHIN,), Pad((0,))),
    "leg": ((FOOT, SHIN, THIGH), None),
}
LIMBS = {
    f"{word} {name}": Limb(side, tuple(part + SIDE * side for part in parts), pad)
    for name, (parts, pad) in _LEFT.items()
    for side, word in enumerate(SIDES)
}


@dataclass(frozen=True)
class LimbEdit:
    origin: str
    """Where it was written, for messages."""
    who: int
    """Among the bodies."""
    limb: str
    start_s: float
    end_s: float
    ease_s: float
    """It is in full force over its span, and eases in before it and out after it."""
    emphasis: float | None = None
    """0 ignores the performer's touch, 1 leaves it be and 2 pins it."""
    body: int | None = None
    """Whose surface is meant. None is anyone's."""
    surface: str | None = None
    """None is all of them."""
    place: str | tuple[float, float] | None = None
    """A name, or a share along the surface and degrees around it."""
    offset_m: Vector = NOWHERE
    lift_m: float = 0.0
    """Off the skin."""
    pad: str | None = None
    fingers: Vector | None = None
    """The way that the hand points."""
    swivel: Vector | None = None
    """The way that the elbow or the knee points."""
    shape: str | None = None
    strength: float = 1.0
    """Of `swivel` and `shape`."""

    @property
    def pins(self) -> bool:
        return self.emphasis == 2.0

    @property
    def moves(self) -> bool:
        """Whether it says where the limb goes, in place of the performer."""
        is_said = self.place or self.pad or self.fingers or self.lift_m or any(self.offset_m)
        return bool(is_said) or (self.pins and not LIMBS[self.limb].is_hand)

    def force(self, times_s: Floats) -> Floats:
        """From 0 to 1."""
        outside_s = np.maximum(self.start_s - times_s, times_s - self.end_s)
        return smoothstep(1.0 - outside_s / self.ease_s)
