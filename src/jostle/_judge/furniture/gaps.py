"""How far each zone of a body is from a set, over a clip."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from jostle._contact.world.room import Room
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.prop import transforms_at
from jostle._core.vec import Record
from jostle._judge.furniture.search import Pieces, find_set_gaps, pieces_of
from jostle._judge.furniture.zones import Zone, zoned
from jostle._judge.measures.gaps import Player, searching

PERFORMER, CHARACTER = range(2)
INSIDE_H = 0.015
"""A vertex that is deeper than this is in the set."""


class SetGaps(NamedTuple):
    """Both are (samples, `Zone`)."""

    gaps_h: Floats
    """Of the nearest or deepest vertex: negative inside, and infinite beyond reach."""
    pieces: Ints
    """Of the set, or -1."""


@dataclass(frozen=True, eq=False)
class Visitor:
    """A body in a room, which it meets as its `PERFORMER` or its `CHARACTER`."""

    player: Player
    room: Room
    role: int = CHARACTER

    def gaps(self, times_s: Floats, reach_h: ArrayLike, enough_h: ArrayLike = -np.inf) -> SetGaps:
        """The limits are spread over (samples, `Zone`). A reach of minus infinity asks nothing.

        A gap that is under `enough_h` may be smaller still.
        """
        shape, height_m = (len(times_s), len(Zone)), self.player.height_m
        gaps, enough = (np.full(shape, height_m) * limit for limit in (reach_h, enough_h))
        found = np.full(shape, -1)
        if self.room and len(times_s):
            things = self.room.solids, _pieces(self.room), self.placements(times_s)
            with searching(self._zoned, self._zoned, times_s) as (trees, keys, posed, _):
                find_set_gaps(trees[0], keys[0], posed[0], *things, enough, gaps, found)
        return SetGaps(np.where(found < 0, np.inf, gaps / height_m), found)

    def placements(self, times_s: Floats) -> Record:
        """(times, solids)."""
        return np.ascontiguousarray(self.room.placements(times_s)[:, self.role])

    def carried(self, points_m: Floats, pieces: Ints, from_s: Floats, to_s: Floats) -> Floats:
        """Where (times, n, 3) points go that ride on (times, n) pieces. -1 is the floor."""
        if not (pieces >= 0).any():
            return points_m
        at = np.arange(len(pieces))[:, None], _pieces(self.room).owners[pieces]
        before, after = self.placements(from_s)[at], self.placements(to_s)[at]
        turn = quat.multiply(after["turn"][..., 0, :], quat.inverse(before["turn"][..., 0, :]))
        moved = quat.rotate(turn, points_m - before["origin"][..., 0, :])
        return np.where(pieces[..., None] < 0, points_m, moved + after["origin"][..., 0, :])

    def prop_name(self, piece: int, time_s: float) -> str:
        """Of the prop that a piece is of. Still props share a solid, so it is found by its place."""
        room, solids = self.room, self.room.solids
        own = {name: pair[0] for name, pair in room.replaced.items()}
        props = {**room.shared, **(own if self.role == PERFORMER else room.added)}
        if len(props) == 1:
            return next(iter(props))
        placed = self.placements(np.array([time_s]))[0, _pieces(room).owners[piece]]
        face = solids.positions[solids.triangles[solids.trees[piece, 0]]]
        face = quat.rotate(placed["turn"], face) + placed["origin"]

        def apart_m(name: str) -> float:
            move, turn, scale = transforms_at(props[name], [time_s])
            corners = quat.rotate(quat.inverse(turn), face - move)
            gaps = [
                sum(np.abs(mesh.positions * scale - corner).max(axis=1).min() for corner in corners)
                for mesh in props[name].meshes
            ]
            return float(min(gaps, default=np.inf))

        return min(props, key=apart_m)

    @cached_property
    def _zoned(self) -> Player:
        return zoned(self.player)


@lru_cache(maxsize=2)
def _pieces(room: Room) -> Pieces:
    return pieces_of(room.solids, room.placements(np.zeros(1)).shape[-1])
