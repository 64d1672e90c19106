"""What an actor is told to do. All is in the world, in metres and seconds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias, runtime_checkable

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.skeleton import Pose


@runtime_checkable
class Someone(Protocol):
    """An actor, as others find it."""

    @property
    def place(self) -> Floats: ...

    @property
    def eyes(self) -> Floats: ...


Point: TypeAlias = Sequence[float] | np.ndarray
"""(x, y, z). An array is read again at every step, so it may be moved."""
Target: TypeAlias = Point | Someone
Side: TypeAlias = Literal["left", "right"]


@dataclass(frozen=True, eq=False)
class Gesture:
    """A signal, an action or an emotion. It goes on for as long as one of its name is asked for."""

    name: str
    intensity: float = 1.0
    """From 0 to 1."""
    aim: Target | None = None
    """What it is directed at."""
    side: Side | None = None
    """The hand or foot; by default whichever suits."""
    at: Point | None = None
    """Where the hand or foot must be at the resolution, as for a high five, a catch or a kick."""
    resolves_in_s: float | None = None
    """An action holds its wind-up until this is given. Count it down; past 0 it follows through."""
    quiet: bool = False
    """An emotion in face and posture alone, as for a lasting mood."""


@dataclass(frozen=True, eq=False)
class Playing:
    """A clip of the game's own, from where the actor stands. It runs while this object is given."""

    source: Character
    clip: str | None = None
    start_s: float = 0.0
    rate: float = 1.0
    upper_only: bool = False
    """The legs go on with the rest of the activity."""


@dataclass(frozen=True, eq=False)
class Reach:
    """A palm on a point, as on a thing that it carries, a wall or another actor."""

    at: Point
    palm: Point | None = None
    """The way that the palm faces; by default as the arm brings it."""
    shape: str = "cupped"
    """As in an edits file."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Activity:
    """What an actor should be doing. Whatever is left out, it stops doing."""

    go_to: Target | None = None
    """It walks or runs there, or side-steps a short way, and stands. It stops short of an actor."""
    speed: float | None = None
    """Of `go_to`, in m/s. By default it walks at the pace of its legs."""
    velocity: Point | None = None
    """In place of `go_to`, as from a player's stick."""
    face: Target | None = None
    """It turns to this: on arrival, or all the while with a `velocity`."""
    crouch: float = 0.0
    """From 0 to 1, as for sneaking."""
    sit_on: Point | None = None
    """The middle of a seat's top. It goes there, and sits facing `face`."""
    look_at: Target | None = None
    gestures: Sequence[Gesture] = ()
    left_hand: Reach | None = None
    right_hand: Reach | None = None
    playing: Playing | Pose | None = None
    """What the rest is layered over: a clip, or the character's pose from the game's own player."""
    brace_for: Target | None = None
    """Where a push that it sees coming will come from."""
