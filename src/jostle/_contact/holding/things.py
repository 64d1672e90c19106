"""A thing that is carried, and the grips that hands have on it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jostle._contact.holding.hand_tracks import MIRROR, PALM_WAY
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.prop import Prop
from jostle._core.skeleton import Pose
from jostle._core.solid_queries import gaps_to, placements_of
from jostle._core.solids import Solids, solids_of

FINGERS_WAY = np.array([1.0, 0.0, 0.0])
_SLANTS = 0.08, 0.5
_FINEST_M = 0.001
_MOST_STEPS = 40


@dataclass(frozen=True, eq=False)
class Grip:
    """One hand on a thing, for a while. Places and ways are in the thing's own frame."""

    who: int
    side: int
    start_s: float
    end_s: float
    """On the props' clock. Either is infinite if the take shows no such moment."""
    at_m: Floats
    """On the surface under the palm, or in the middle of the handle."""
    turn: Floats
    """The hand's, from the T-pose."""
    handle: Floats | None = None
    """The way that the handle runs, if the hand closes round one."""
    is_fitted: bool = False
    """The performer did not show it, so it may be turned to suit the character."""

    def holds(self, times_s: Floats) -> Bools:
        return np.asarray((times_s >= self.start_s - 1e-6) & (times_s <= self.end_s + 1e-6))

    def way(self, way: Floats) -> Floats:
        """Where a vector points that is given for a left hand in the T-pose."""
        return quat.rotate(self.turn, way * MIRROR[self.side])


@dataclass(frozen=True, eq=False)
class FittedProp(Prop):
    """A prop that was put into the hands of a take, which do not match its shape."""

    grips: tuple[Grip, ...] = ()


@dataclass(frozen=True, eq=False)
class Thing:
    name: str
    positions: Floats
    """At full size, in its own frame."""
    triangles: Ints
    performed: Pose
    """(frames,): where the performer had it."""
    grips: tuple[Grip, ...] = ()

    @cached_property
    def solid(self) -> Solids:
        return solids_of([(self.positions, self.triangles)])

    @cached_property
    def outline(self) -> Floats:
        """(points, 3): its furthest points in many directions."""
        ways = np.mgrid[-2:3, -2:3, -2:3].reshape(3, -1)
        return np.asarray(self.positions[np.unique((self.positions @ ways).argmax(axis=0))])


def gaps_of(solids: Solids, points: Floats, reach_m: float) -> Floats:
    """Of (rows, n, 3) points, to solids that stand where they were made."""
    count = int(np.count_nonzero(solids.thickness == 0.0))
    return gaps_to(solids, placements_of(count), points, reach_m)[0]


def way_out(solids: Solids, points: Floats, ways: Floats, gap_m: float, most_m: float) -> Floats:
    """(rows,): how far (rows, n, 3) points must go along (rows, 3) ways to have this gap."""
    moved, rows = np.zeros(len(points)), np.arange(len(points))
    for step in range(_MOST_STEPS):
        tried = points[rows] + (moved[rows, None] * ways[rows])[:, None]
        short = gap_m - gaps_of(solids, tried, max(gap_m, 0.0) + _FINEST_M).min(axis=1)
        rows, short = rows[short > 0.0], short[short > 0.0]
        moved[rows] += np.maximum(short, _FINEST_M * (1 + step // 2))
        rows = rows[moved[rows] < most_m]
        if not len(rows):
            break
    return np.minimum(moved, most_m)


def frame_along(first: Floats, second: Floats) -> Floats:
    """(..., 4): the turn that takes X to one way, and Y as near as it can to another."""
    x, z = np.broadcast_arrays(quat.unit(first), quat.unit(np.cross(first, second)))
    return quat.from_matrix(np.stack([x, np.cross(z, x), z], axis=-1))


def aligned(own: tuple[Floats, Floats], wanted: tuple[Floats, Floats]) -> Floats:
    """The turn that takes the first of two ways to its place, and the second as near as it can."""
    return quat.multiply(frame_along(*wanted), quat.inverse(frame_along(*own)))


def palm_on(side: int, facing: Floats, pointing: Floats) -> Floats:
    """The turn of a hand whose palm faces one way, and whose fingers point about another."""
    return aligned((PALM_WAY, FINGERS_WAY * MIRROR[side]), (facing, pointing))


def fist_on(side: int, thumb: Floats, pointing: Floats, slant: float) -> Floats:
    """The turn of a hand whose handle leaves it one way, and whose fingers point about another.

    `slant` is the sine by which they also point along the handle, as far as they can.
    """
    slant = np.clip(slant, *_SLANTS)
    own = np.array([[slant, 0.0, np.sqrt(1.0 - slant**2)], FINGERS_WAY]) * MIRROR[side]
    return aligned((own[0], own[1]), (thumb, pointing))


def square_to(ways: Floats, axis: Floats) -> Floats:
    """What is left of some ways without their parts along a unit axis."""
    return np.asarray(ways - axis * np.sum(ways * axis, axis=-1, keepdims=True))


def mean_turn(turns: Floats) -> Floats:
    """Of (n, 4) turns, whatever their signs."""
    return np.asarray(np.linalg.eigh(turns.T @ turns)[1][:, -1])
