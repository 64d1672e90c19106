"""What each part of a performer meets in a set, through a whole take. Lengths are metres."""

from dataclasses import dataclass

import numpy as np

from jostle._contact.lookahead import blurred
from jostle._contact.solver.surfaces import CHARACTER, PERFORMER
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.easing import smoothstep
from jostle._core.solid_queries import gaps_to
from jostle._core.solids import Solids
from jostle._core.vec import Record

REACH_M = 0.25
"""Nothing further from the set is measured."""
UPWARD = 0.6
"""The least rise of the normal of a face that bears weight."""
TOUCHING_M, PARTED_M = 0.025, 0.06
STILL_M_S = 0.08
_BAND_M = 0.025
_TREMOR_S = 0.02


def touching(gaps: Floats) -> Floats:
    """From 1 for a touch to 0."""
    return smoothstep(gaps, PARTED_M, TOUCHING_M)


@dataclass(frozen=True, eq=False)
class Gaps:
    """From (frames, marks) points to the set. `solids` has -1 where it is out of reach."""

    points: Floats
    gaps: Floats
    normals: Floats
    solids: Ints

    def of(self, marks: Ints) -> "Gaps":
        return Gaps(*(each.take(marks, axis=1) for each in vars(self).values()))

    @property
    def from_above(self) -> Floats:
        """The gaps to faces that bear weight."""
        return np.where(self.normals[..., 1] > UPWARD, self.gaps, REACH_M)

    @property
    def from_aside(self) -> Floats:
        """And to the others."""
        return np.where(self.normals[..., 1] > UPWARD, REACH_M, self.gaps)


@dataclass(frozen=True, eq=False)
class Furnished:
    solids: Solids
    placements: Record
    """(frames or one, performer and character, solids)."""

    def at(self, rows: Ints) -> "Furnished":
        return Furnished(self.solids, self.placements[rows]) if len(self.placements) > 1 else self

    def gaps(self, which: int, points: Floats, reach_m: float = REACH_M) -> Gaps:
        return Gaps(points, *gaps_to(self.solids, self.placements[:, which], points, reach_m))

    def carried(self, points: Floats, solids: Ints, later: bool = False) -> Floats:
        """(frames, ..., 3): where the character has these points of the performer's solids, or
        where the performer has them a frame `later`."""
        rows, last = np.arange(len(self.placements)), len(self.placements) - 1
        start = self.placements[:, PERFORMER]
        end = self.placements[np.minimum(rows + later, last), CHARACTER - later]
        turns = quat.multiply(end["turn"], quat.inverse(start["turn"]))[:, :, 0]
        moves = end["origin"][:, :, 0] - quat.rotate(turns, start["origin"][:, :, 0])
        is_moved = (start["origin"] != end["origin"]).any(axis=-1) | (
            start["turn"] != end["turn"]
        ).any(axis=-1)
        chosen = np.nonzero(is_moved.any(axis=(0, 2))[solids] & (solids >= 0))
        own, result = (np.minimum(chosen[0], last), solids[chosen]), points.copy()
        result[chosen] = quat.rotate(turns[own], points[chosen]) + moves[own]
        return result


@dataclass(frozen=True, eq=False)
class Bearing:
    """A group of marks against what is nearest to it, in each frame."""

    gap: Floats
    shares: Floats
    """(frames, marks): each one's part in the touch."""
    anchor: Floats
    """Where it touches, for the performer."""
    counterpart: Floats
    """And for the character."""
    normal: Floats
    travel: Floats
    """Of the anchor, to the next frame."""
    speed: Floats
    """A second, of the touching marks over the surface."""

    def place_of(self, points: Floats) -> Floats:
        """(frames, 3): of the same (frames, marks, 3) marks on any body."""
        return np.asarray(np.einsum("fm,fmx->fx", self.shares, points))


def bearing_of(room: Furnished, found: Gaps, gaps: Floats, fps: float) -> Bearing:
    """`gaps` are those of `found` that count."""
    least, frames = gaps.min(axis=1), np.arange(len(gaps))
    behind = np.maximum(gaps, 0.0) - np.maximum(least, 0.0)[:, None]
    shares = np.maximum(1.0 - behind / _BAND_M, 0.0) ** 2
    shares /= shares.sum(axis=1, keepdims=True)
    places = found.points - found.gaps[..., None] * found.normals
    anchor, normal = (np.einsum("fm,fmx->fx", shares, each) for each in (places, found.normals))
    solids = found.solids[frames, gaps.argmin(axis=1)]
    travel = room.carried(anchor, solids, later=True) - anchor
    steps = np.diff(found.points, axis=0, append=found.points[-1:])
    slip = blurred(np.einsum("fm,fmx->fx", shares, steps) - travel, _TREMOR_S * fps)
    speed = np.linalg.norm(slip, axis=1) * fps
    counterpart = room.carried(anchor, solids)
    return Bearing(least, shares, anchor, counterpart, quat.unit(normal), travel, speed)
