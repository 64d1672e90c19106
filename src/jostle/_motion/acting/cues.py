"""What a character is told to do, and when. All is in the world, in metres and seconds.

A heading is in degrees to the left of +Z, so 90 faces +X. Places on the floor are (x, y, z) too,
and their y is passed over.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.series import interpolated

Side: TypeAlias = Literal["left", "right"]
MoveName: TypeAlias = Literal[
    "jump", "stamp", "crouch", "lunge", "step_back", "square_up", "shoot", "pass", "trap"
]


@dataclass(frozen=True, eq=False)
class Track:
    """A moving point. It goes straight between its keys, and holds its ends."""

    times_s: Floats
    points: Floats
    """(times, 3)."""


Target: TypeAlias = ArrayLike | Track


def points_of(target: Target, times_s: Floats | float) -> Floats:
    """(..., 3): where a fixed or moving point is at these times."""
    if isinstance(target, Track):
        return interpolated(times_s, target.times_s, target.points)
    return np.broadcast_to(np.asarray(target, dtype=float), (*np.shape(times_s), 3))


@dataclass(frozen=True, eq=False)
class Go:
    """Travel to a place: a walk or a run, as the time allows. A short way is side-stepped.

    One that starts as the last arrives goes on without a stop.
    """

    start_s: float
    arrive_s: float
    to: ArrayLike
    via: Sequence[ArrayLike] = ()
    """Places that the path curves by. It cuts a corner, and the more so at speed."""
    facing: ArrayLike | None = None
    """A point to face on arrival; by default the way that it came."""
    ball_radius_m: float | None = None
    """Given, it dribbles a ball of this size."""


@dataclass(frozen=True, eq=False)
class Face:
    """Turn on the spot towards a point. It waits while the feet are busy, and is cut short
    when they are next wanted."""

    start_s: float
    point: ArrayLike


@dataclass(frozen=True, eq=False)
class Look:
    """Head and eyes on a point until the end, or else until the next look."""

    start_s: float
    target: Target
    end_s: float | None = None


@dataclass(frozen=True)
class Stages:
    """The times of an action, in this order."""

    start_s: float
    """The wind-up begins."""
    commit_s: float
    """The wind-up is full, and the stroke begins."""
    resolve_s: float
    """The release, the strike, the top of a jump."""
    end_s: float
    cancelled_s: float | None = None
    """When it was called off, in the wind-up. It unwinds from there, and the later times are
    only those that were planned."""


@dataclass(frozen=True, eq=False)
class Gesture:
    """A gesture or an emotion, by its name in `gestures`."""

    name: str
    stages: Stages
    intensity: float = 1.0
    """From 0 to 1."""
    aim: Target | None = None
    """What it is directed at."""
    side: Side | None = None
    """The hand; by default whichever suits."""
    at: ArrayLike | None = None
    """Where the hand must be at the resolution, as for a high five or a catch."""
    partner: str | None = None
    """Whose hand or body it touches, by the name given to `act_together`."""
    quiet: bool = False
    """An emotion in face and posture alone, as for a lasting mood."""


@dataclass(frozen=True, eq=False)
class Move:
    """Something that the hips and feet do.

    "jump" leaves the floor after the commit and is highest at the resolution. "stamp" lands then.
    "crouch" is lowest from the commit to the resolution. "lunge" is a thrower's: the weight goes
    back, and the other side's foot steps at the aim. "step_back" gives ground to the aim, and
    "square_up" faces it in a wide stance until the end. "shoot" and "pass" kick a ball to the aim,
    with the instep or the side of the foot, and "trap" stops one that comes from the aim.
    """

    name: MoveName
    stages: Stages
    intensity: float = 1.0
    aim: ArrayLike | None = None
    side: Side = "right"
    """The foot that kicks or stamps, or the hand that throws."""
    at: ArrayLike | None = None
    """The ball's centre at the resolution, to which the character steps up. By default it is
    wherever suits the foot, and `Performance.ball` tells."""
    ball_radius_m: float = 0.11


@dataclass(frozen=True, eq=False)
class Splice:
    """A clip, played from where the character stands and the way that it faces."""

    start_s: float
    source: Character
    clip: str | None = None
    span_s: tuple[float, float | None] = (0.0, None)
    """The part of the clip to play."""
    key_s: float | None = None
    """An instant on the clip's own clock. With `resolve_s`, the clip is timed so that they meet."""
    resolve_s: float | None = None
    end_s: float | None = None
    """When to leave the clip, if it has not ended."""
    upper_only: bool = False
    """The legs go on with their own cues."""
    placed: bool = False
    """The clip is on this very body and in the world already, and is played as it is."""


Cue: TypeAlias = Go | Face | Look | Gesture | Move | Splice


@dataclass(frozen=True, eq=False)
class Script:
    """All that one character does."""

    character: Character
    place: ArrayLike = (0.0, 0.0, 0.0)
    heading_deg: float = 0.0
    cues: Sequence[Cue] = ()
    seed: int = 0
    """Of its idling, so that no two breathe as one."""
