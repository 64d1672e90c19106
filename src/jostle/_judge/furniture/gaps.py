"""How far each zone of a body is from a set, over a clip."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from jostle._contact.world.room import Room, is_still
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.prop import Prop, transforms_at
from jostle._core.vec import Record
from jostle._judge.furniture.search import Pieces, find_set_gaps, pieces_of
from jostle._judge.furniture.zones import Zone, zoned
from jostle._judge.measures.gaps import Player, searching

PERFORMER, CHARACTER = range(2)
INSIDE_H = 0.015
"""A vertex that is deeper than this is in the set."""

_SAME = 0.02  # of a prop's size, by which a rigid one's scale may vary
_PIECES: WeakKeyDictionary[Room, Pieces] = WeakKeyDictionary()
_POINTS: WeakKeyDictionary[Prop, tuple[Floats, Floats, Floats]] = WeakKeyDictionary()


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

    def carried(self, points_m: Floats, solids: Ints, from_s: Floats, to_s: Floats) -> Floats:
        """Where (times, n, 3) points go that ride on (times, n) solids. -1 is the floor."""
        if not (solids >= 0).any():
            return points_m
        at = np.arange(len(solids))[:, None], solids
        before, after = self.placements(from_s)[at], self.placements(to_s)[at]
        turn = quat.multiply(after["turn"][..., 0, :], quat.inverse(before["turn"][..., 0, :]))
        moved = quat.rotate(turn, points_m - before["origin"][..., 0, :])
        return np.where(solids[..., None] < 0, points_m, moved + after["origin"][..., 0, :])

    def solids_of(self, pieces: Ints) -> Ints:
        return np.where(pieces < 0, -1, _pieces(self.room).owners[pieces]) if self.room else pieces

    @cached_property
    def props(self) -> dict[str, Prop]:
        """Those that it meets."""
        own = {name: pair[0] for name, pair in self.room.replaced.items()}
        return {**self.room.shared, **(own if self.role == PERFORMER else self.room.added)}

    def is_moving(self, name: str) -> bool:
        return not is_still(self.props[name])

    def moves(self, pieces: Ints) -> Bools:
        """Whether each is of a thing that ever moves. -1 is not."""
        return np.asarray((pieces >= 0) & self.solids_move[self.solids_of(pieces)])

    @cached_property
    def solids_move(self) -> Bools:
        """(solids,), during its clip."""
        clip = self.player.clip
        placed = self.placements(np.arange(clip.frames) / clip.fps)
        spans = np.ptp(np.concatenate([placed["origin"], placed["turn"]], axis=-1), axis=0)
        return np.asarray(spans.max(axis=(1, 2)) > 1e-6)

    def props_of(self, pieces: Ints, times_s: Floats) -> tuple[list[str], Ints]:
        """The props that (times, n) pieces are of, and each one's place in that list, or -1."""
        names: dict[str, int] = {}
        distinct, firsts, which = np.unique(pieces, return_index=True, return_inverse=True)
        numbers = [
            -1 if piece < 0 else names.setdefault(self.prop_name(piece, time_s), len(names))
            for piece, time_s in zip(distinct, times_s[firsts // pieces.shape[1]], strict=True)
        ]
        return list(names), np.array(numbers)[which].reshape(pieces.shape)

    def prop_name(self, piece: int, time_s: float) -> str:
        """Still props share a solid, so a piece's prop is found by its place."""
        room, solids, props = self.room, self.room.solids, self.props
        if len(props) == 1:
            return next(iter(props))
        placed = self.placements(np.array([time_s]))[0, _pieces(room).owners[piece]]
        face = solids.positions[solids.triangles[solids.trees[piece, 0]]]
        face = quat.rotate(placed["turn"], face) + placed["origin"]

        apart_m = {}
        for name, prop in props.items():
            move, turn, scale = transforms_at(prop, [time_s])
            if scale.all() and prop.meshes:
                corners = quat.rotate(quat.inverse(turn), face - move) / scale
                points, low, high = _points(prop)
                outside = np.maximum(low - corners, corners - high).max()
                if outside < _SAME * (high - low).max():
                    gaps = (
                        np.abs(points - corner).max(axis=0).min() for corner in corners[..., None]
                    )
                    apart_m[name] = sum(gaps) * np.abs(scale).max()
        return min(props, key=lambda name: apart_m.get(name, np.inf))

    @cached_property
    def _zoned(self) -> Player:
        return zoned(self.player)


def _pieces(room: Room) -> Pieces:
    if room not in _PIECES:
        _PIECES[room] = pieces_of(room.solids, room.placements(np.zeros(1)).shape[-1])
    return _PIECES[room]


def _points(prop: Prop) -> tuple[Floats, Floats, Floats]:
    """Its (3, vertices), and the corners of the box round them."""
    if prop not in _POINTS:
        points = np.hstack([mesh.positions.T for mesh in prop.meshes]).copy(order="C")
        _POINTS[prop] = points, points.min(axis=1), points.max(axis=1)
    return _POINTS[prop]
