"""What an actor is told to do. All is in the world, in metres and seconds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from types import NoneType
from typing import Literal, Protocol, TypeAlias, runtime_checkable

import numpy as np

from jostle._body.hand_shapes import SHAPES
from jostle._core.arguments import check_range, check_type
from jostle._core.arrays import Floats
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.errors import JostleError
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
_MOST = 1e6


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

    def __post_init__(self) -> None:
        if type(self.name) is not str or self.side not in (None, "left", "right"):
            check_type("Gesture", "name", self.name, str)
            check_type("Gesture", "side", self.side, Side | None)
        _check_number("Gesture", "intensity", self.intensity, 0.0, 1.0)
        if self.resolves_in_s is not None:
            _check_number("Gesture", "resolves_in_s", self.resolves_in_s, -_MOST, _MOST)


@dataclass(frozen=True, eq=False)
class Playing:
    """A clip of any humanoid, from where the actor stands. Its travel and turning move the actor.

    It goes on for as long as the same clip and start are given. A push pauses it.
    """

    source: Character
    clip: str | None = None
    start_s: float = 0.0
    rate: float = 1.0
    """A walk's cycle under a `velocity` or a `go_to` takes the rate that its feet need."""
    upper_only: bool = False
    """The legs go on with the rest of the activity."""
    loop: bool | None = None
    """As for `retarget`. Any other clip holds its last pose, or stops if that is on the move."""
    placed: bool = False
    """Where the clip itself has it, as among its furniture. Bring the actor there first."""

    def __post_init__(self) -> None:
        check_type("Playing", "source", self.source, Character)
        check_type("Playing", "clip", self.clip, str | None)
        check_type("Playing", "loop", self.loop, bool | None)
        humanoid_of(self.source)
        clip = self.source.clips[clip_name(self.source, self.clip)]
        _check_number("Playing", "start_s", self.start_s, 0.0, clip.duration_s)
        _check_number("Playing", "rate", self.rate, 0.0, 10.0)


@dataclass(frozen=True, eq=False)
class Reach:
    """A palm on a point, as on a thing that it carries, a wall or another actor."""

    at: Point
    palm: Point | None = None
    """The way that the palm faces; by default as the arm brings it."""
    shape: str = "cupped"
    """As in an edits file."""
    ease_s: float | None = None
    """How long the hand takes to get there: by default half a second, or longer to stoop."""

    def __post_init__(self) -> None:
        if type(self.shape) is not str or self.shape not in SHAPES:
            raise JostleError(f"there is no hand shape {self.shape!r}; use {', '.join(SHAPES)}")
        if self.ease_s is not None:
            _check_number("Reach", "ease_s", self.ease_s, 0.0, 60.0)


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
    avoid: Collection[Target] = ()
    """Those that it goes round, or makes way for. It and its `go_to` may be among them."""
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

    def __post_init__(self) -> None:
        # A game makes one for every actor in every frame, so what is right is passed quickly.
        if self.go_to is not None and self.velocity is not None:
            raise JostleError("an activity has both `go_to` and `velocity`; give one of them")
        if self.speed is not None:
            _check_number("Activity", "speed", self.speed, 0.0, _MOST)
        _check_number("Activity", "crouch", self.crouch, 0.0, 1.0)
        if not isinstance(self.gestures, tuple | list) or {*map(type, self.gestures)} - {Gesture}:
            check_type("Activity", "gestures", self.gestures, Sequence[Gesture])
        if not {type(self.left_hand), type(self.right_hand)} <= {NoneType, Reach}:
            check_type("Activity", "left_hand", self.left_hand, Reach | None)
            check_type("Activity", "right_hand", self.right_hand, Reach | None)
        if type(self.avoid) in (dict, np.ndarray) or not hasattr(self.avoid, "__len__"):
            raise JostleError(f"`avoid` is {self.avoid!r:.60}; give a list of actors or points")
        if self.playing is not None:
            check_type("Activity", "playing", self.playing, Playing | Pose)


def _check_number(caller: str, name: str, value: float, least: float, most: float) -> None:
    if type(value) is not float or not least <= value <= most:
        check_type(caller, name, value, float)
        check_range(name, value, least, most)
