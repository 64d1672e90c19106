"""Where the feet go and when, and what the body does over them on purpose.

Lengths are in legs, from hip to ankle, so that one plan suits every size. A place on the floor is
the complex number z + ix: a heading is then an angle, and `1j` turns a direction to its left.
"""

import cmath
import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from jostle._body.parts import Part
from jostle._body.roles import SIDES
from jostle._core.arrays import Floats
from jostle._motion.feet import Sole
from jostle._motion.posture import change
from jostle._motion.puppet import Puppet
from jostle._motion.trunk_over_feet import stance_of

Places: TypeAlias = NDArray[np.complex128]

ADULT_LEG_M = 0.83
LEFTWARD = {"left": 1.0, "right": -1.0}
OTHER = {"left": "right", "right": "left"}


@dataclass(frozen=True, eq=False)
class BodyDimensions:
    """What planning needs to know of a body."""

    sole: Sole
    foot: Floats
    """(points, 3): the left foot's skin, from its ankle."""
    pace: float
    """Its seconds to one of an adult's, at the same Froude number."""
    stance: float
    """From its middle to each ankle, standing; and `track`, the same while it walks."""
    track: float
    stubby: float
    """1, or more for short legs under a tall body."""

    @property
    def leg_m(self) -> float:
        return self.sole.leg_m

    def place(self, point: ArrayLike) -> complex:
        """The place under a world point."""
        x, _, z = np.asarray(point, dtype=float)
        return complex(z, x) / self.leg_m

    def point(self, place: complex | Places, height: Floats | float = 0.0) -> Floats:
        """(..., 3): the world point above a place."""
        axes = np.broadcast_arrays(place.imag, height, place.real)
        return np.asarray(self.leg_m * np.stack(axes, axis=-1))


def build_of(puppet: Puppet) -> BodyDimensions:
    sole = stance_of(puppet)
    foot = puppet.points[puppet.skin.parts == Part.LEFT_FOOT] - puppet.at("leftFoot")
    foot = np.vstack([foot, np.zeros(3)]) / sole.leg_m
    stance = float(sole.footprint[0]) / sole.leg_m
    stubby = max(0.44 * puppet.height_m / sole.leg_m, 1.0)
    return BodyDimensions(
        sole, foot, math.sqrt(sole.leg_m / ADULT_LEG_M), stance, stance - 0.04, stubby
    )


@dataclass(frozen=True)
class Footprint:
    """The floor under an ankle, or under a whole body, and the way that it faces."""

    place: complex
    yaw: float
    """Radians, counted on through whole turns."""

    @property
    def ahead(self) -> complex:
        return cmath.exp(1j * self.yaw)

    def moved(
        self, forward: float = 0.0, leftward: float = 0.0, turn_deg: float = 0.0
    ) -> "Footprint":
        place = self.place + self.ahead * complex(forward, leftward)
        return Footprint(place, self.yaw + math.radians(turn_deg))

    def facing(self, place: complex) -> "Footprint":
        """Turned the short way towards a place, unless it stands there."""
        way = place - self.place
        turn = cmath.phase(way / self.ahead) if abs(way) > 1e-3 else 0.0
        return Footprint(self.place, self.yaw + turn)


@dataclass(frozen=True)
class Waypoint:
    """A foot in the air."""

    time_s: float
    over: Footprint
    lift: float
    pitch_deg: float


@dataclass(frozen=True)
class Footfall:
    side: str
    off_s: float
    on_s: float
    to: Footprint
    lift: float = 0.045
    leaving_deg: float = 14.0
    """How far the heel comes up as the foot leaves; `landing_deg` likewise, or negative."""
    landing_deg: float = 5.0
    run: float = 0.0
    """From 0 in a walk to 1 in a run."""
    drive: float = 0.0
    """From 0 on the spot to 1 in full stride, where the weight rolls on over the toes."""
    via: tuple[Waypoint, ...] = ()
    unseen: bool = False
    """It only takes the plan to where a spliced clip leaves the foot."""


@dataclass(frozen=True, eq=False)
class BallTouch:
    kind: str
    """"dribble", "trap", "shoot" or "pass"; or "rest", where it rolls to a stop untouched."""
    time_s: float
    centre: Floats
    """(3,): of the ball, in the world."""
    side: str


@dataclass(eq=False)
class Plan:
    """It is written in order of time, each cue going on from where the last left the feet."""

    build: BodyDimensions
    t: Floats
    first: dict[str, Footprint]
    falls: list[Footfall] = field(default_factory=list)
    touches: list[BallTouch] = field(default_factory=list)
    ball: complex | None = None
    """Where its ball lies, while it has one."""
    layers: dict[str, Floats] = field(init=False)
    """(frames,) tracks, named as in `IdlePosture`, and in degrees `lean` to the right,
    `leftHeel` and `rightHeel`."""
    arms: dict[str, Floats] = field(init=False)
    """(frames, angles) to add to each hanging arm."""

    def __post_init__(self) -> None:
        self.layers = defaultdict(lambda: np.zeros(len(self.t)))
        self.arms = {side: change(swing=0.0 * self.t) for side in SIDES}

    def foot(self, side: str) -> Footprint:
        return next((f.to for f in reversed(self.falls) if f.side == side), self.first[side])

    def landed_s(self, side: str) -> float:
        return next((f.on_s for f in reversed(self.falls) if f.side == side), 0.0)

    @property
    def free_s(self) -> float:
        return max(map(self.landed_s, SIDES))

    @property
    def stand(self) -> Footprint:
        """Between the feet."""
        return between(self.foot("left"), self.foot("right"))

    def stance_at(self, stand: Footprint) -> dict[str, Footprint]:
        return {side: stand.moved(0.0, LEFTWARD[side] * self.build.stance) for side in SIDES}

    def add(self, fall: Footfall) -> None:
        """A foot that has only just landed leaves later than it was asked to."""
        pace = self.build.pace
        off_s = max(fall.off_s, self.landed_s(fall.side) + 0.06 * pace)
        on_s = max(fall.on_s, off_s + 0.16 * pace)
        via = tuple(point for point in fall.via if off_s + 0.02 < point.time_s < on_s - 0.02)
        self.falls.append(replace(fall, off_s=off_s, on_s=on_s, via=via))

    def layer(self, weight: Floats, **amounts: float) -> None:
        for name, amount in amounts.items():
            self.layers[name] += amount * weight

    def arm(self, side: str, weight: Floats, **degrees: float) -> None:
        self.arms[side] += np.outer(weight, change(**degrees))


def between(a: Footprint, b: Footprint, share: float = 0.5) -> Footprint:
    return Footprint(a.place + share * (b.place - a.place), a.yaw + share * (b.yaw - a.yaw))
