"""How far each zone of a body is from a set, over a clip."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from jostle._body.parts import Part
from jostle._contact.world.room import Room, is_still
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.prop import Prop, transforms_at
from jostle._core.topology import area_vectors, joined_triangles
from jostle._core.vec import Record
from jostle._judge.furniture.search import Pieces, find_set_gaps, pieces_of
from jostle._judge.furniture.zones import Zone, zoned
from jostle._judge.measures.gaps import Player, searching

PERFORMER, CHARACTER = range(2)
INSIDE_H = 0.015
"""A vertex that is deeper than this is in the set."""

_SAME = 0.02  # of a prop's size, by which a rigid one's scale may vary
_SHARES = (np.arange(12) + 0.5) / 12  # of a piece's area, at which its faces are tried
_PIECES: WeakKeyDictionary[Room, Pieces] = WeakKeyDictionary()
_MIDDLES: WeakKeyDictionary[Prop, tuple[Floats, Floats, Floats]] = WeakKeyDictionary()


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
        return self.gaps_in(self.room, times_s, reach_h, enough_h)

    def gaps_in(
        self, room: Room, times_s: Floats, reach_h: ArrayLike, enough_h: ArrayLike = -np.inf
    ) -> SetGaps:
        """Likewise, as if it were in another room."""
        shape, height_m = (len(times_s), len(Zone)), self.player.height_m
        gaps, enough = (np.full(shape, height_m) * limit for limit in (reach_h, enough_h))
        found = np.full(shape, -1)
        if room and len(times_s):
            placed = np.ascontiguousarray(room.placements(times_s)[:, self.role])
            things = room.solids, _pieces(room), placed
            with searching(self._zoned, self._zoned, times_s) as (trees, keys, posed, _):
                find_set_gaps(trees[0], keys[0], posed[0], *things, enough, gaps, found)
        return SetGaps(np.where(found < 0, np.inf, gaps / height_m), found)

    def joint_m(self, part: Part, times_s: Floats) -> Floats:
        """(times, 3): a part's first joint, such as a foot's ankle, over the room's floor."""
        joint = int(np.argmax(self.player.joint_parts == part))
        return np.asarray(self.player.joint_m(joint, times_s) - (0.0, self.player.floor_m, 0.0))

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
        """The props that (times, `Zone`) pieces are of, and each one's place in that list, or -1.

        Props that share edges, such as a floor and its walls, are one piece. The nearest is named.
        """
        names: dict[str, int] = {}
        numbers = np.full(pieces.shape, -1)
        for piece in np.unique(pieces[pieces >= 0]):
            cells = pieces == piece
            owners = self._owners(piece, times_s[cells.any(axis=1).argmax()])
            own = np.array([names.setdefault(name, len(names)) for name in owners])
            if len(owners) > 1:
                reach_h, rooms = np.where(cells, np.inf, -np.inf), map(self._only, owners)
                gaps_h = [self.gaps_in(room, times_s, reach_h).gaps_h[cells] for room in rooms]
                own = own[np.abs(gaps_h).argmin(axis=0)]
            numbers[cells] = own
        return list(names), numbers

    def prop_name(self, piece: int, time_s: float, zone: int) -> str:
        """Of the piece that a zone meets."""
        pieces = np.where(np.arange(len(Zone)) == zone, piece, -1)[None]
        names, numbers = self.props_of(pieces, np.array([time_s]))
        return names[int(numbers[0, zone])]

    def _owners(self, piece: int, time_s: float) -> list[str]:
        """Still props share a solid, so a piece's props are found by the places of its faces."""
        room, solids, props = self.room, self.room.solids, self.props
        if len(props) == 1:
            return list(props)
        placed = self.placements(np.array([time_s]))[0, _pieces(room).owners[piece]]
        faces = solids.triangles[solids.trees[piece, 0] :][: solids.trees[piece, 1]]
        areas = np.linalg.norm(area_vectors(solids.positions, faces), axis=1).cumsum()
        faces = faces[np.unique(np.searchsorted(areas, _SHARES * areas[-1]))]
        middles = quat.rotate(placed["turn"], solids.positions[faces].mean(axis=1))
        apart_m = np.full((len(props), len(faces)), np.inf)
        for row, prop in zip(apart_m, props.values(), strict=True):
            move, turn, scale = transforms_at(prop, [time_s])
            if scale.all() and prop.meshes:
                own = quat.rotate(quat.inverse(turn), middles + placed["origin"] - move) / scale
                points, low, high = _middles(prop)
                outside = np.maximum(low - own, own - high).max(axis=1)
                for k in np.flatnonzero(outside <= _SAME * (high - low).max()):
                    row[k] = np.abs(points - own[k, :, None]).max(axis=0).min() * abs(scale).max()
        return [list(props)[number] for number in np.unique(apart_m.argmin(axis=0))]

    def _only(self, name: str) -> Room:
        if name not in self._rooms:
            self._rooms[name] = Room({name: self.props[name]})
        return self._rooms[name]

    @cached_property
    def _rooms(self) -> dict[str, Room]:
        return {}

    @cached_property
    def _zoned(self) -> Player:
        return zoned(self.player)


def _pieces(room: Room) -> Pieces:
    if room not in _PIECES:
        _PIECES[room] = pieces_of(room.solids, room.placements(np.zeros(1)).shape[-1])
    return _PIECES[room]


def _middles(prop: Prop) -> tuple[Floats, Floats, Floats]:
    """The (3, faces) middles of its faces, and the corners of the box round it."""
    if prop not in _MIDDLES:
        points = np.vstack([mesh.positions for mesh in prop.meshes])
        middles = points[joined_triangles(prop.meshes)].mean(axis=1).T.copy()
        _MIDDLES[prop] = middles, points.min(axis=0), points.max(axis=0)
    return _MIDDLES[prop]
