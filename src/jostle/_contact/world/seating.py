"""How a character comes to rest on a seat. Lengths are metres, and the numbers are our own."""

import numpy as np

from jostle._contact.fit_cache import BodyFit
from jostle._contact.solver.route import SEAT, THIGHS
from jostle._contact.solver.surfaces import CHARACTER
from jostle._contact.world.bearings import REACH_M, TOUCHING_M, Bearing, Furnished, Gaps
from jostle._contact.world.marks import HIP, KNEE, MEMBERS, seat_skin_of
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.clip import Clip
from jostle._core.series import runs_of

SITTING_S = 1.5
"""The longest that it takes to sit down, or to stand up."""
OVER_M = 0.08
"""Buttocks this near over a seat are meant to be on it."""
_LEAST_DROP = 0.05
_PRESSED = 0.006
_SAME_FACE = 0.06  # above or below where the performer sits; a rail of the back is no seat
_SLOPING = 0.2  # of a thigh
_MOST_PERCHED, _PERCHING_ROUNDS = 0.15, 4  # of a leg, and over so many rounds


def sitting_down(sits: Floats, pelvis_y: Floats, rise: Floats, fps: float) -> tuple[Floats, Floats]:
    """The seat's `rise` taken in step with the performer's hips, before and after it `sits`; and
    the frames in which that is so."""
    partial, is_under_way = np.zeros((2, len(rise)))
    for start, stop in runs_of(sits > 0.0):
        for edge, way in ((start, -1), (stop - 1, 1)):
            rows = edge + way * np.arange(round(SITTING_S * fps))
            rows = rows[(rows >= 0) & (rows < len(rise))]
            up = np.maximum.accumulate(pelvis_y[rows] - pelvis_y[edge])
            share = 1.0 - up / max(up[-1], _LEAST_DROP)
            partial[rows], is_under_way[rows] = share * rise[edge], share > 0.0
    return partial, is_under_way


class Seat:
    """Each array has a row a frame."""

    def __init__(self, character: BodyFit, bearing: Bearing, sits: Floats, leg_m: float) -> None:
        self.sits, self._character, self._bearing, self._leg = sits, character, bearing, leg_m
        self._skin: Floats = np.zeros((0, 0, 3))
        self.perch = np.zeros(len(sits))
        """How much further forward it sits."""
        self.standoff = np.zeros(len(sits))
        """The gap of its proxy, when it rests."""

    def pose(self, clip: Clip, shifts: Floats) -> None:
        """Take the real skin from the character's clip under these shifts."""
        if len(rows := np.flatnonzero(self.sits)):
            self._skin = seat_skin_of(self._character, clip, rows) - shifts[rows, :1]

    def room_under(self, room: Furnished, found: Gaps, shifts: Floats, hangs: Floats) -> Floats:
        """How far the hips may come down, before the real skin or the thighs are in the seat.

        Thighs that slope over its edge would hold the buttocks up, so it then sits further forward.
        """
        rows, level = np.flatnonzero(self.sits), self._bearing.counterpart[:, 1]
        proxy, thighs = (_over(found.of(MEMBERS[group]), level) for group in (SEAT, THIGHS))
        buttocks = proxy.copy()
        if self._skin.size:
            skin = room.at(rows).gaps(CHARACTER, self._skin + shifts[rows, :1], OVER_M)
            real = _over(skin, level[rows])
            buttocks[rows] = np.where(real < OVER_M, real + _PRESSED, proxy[rows])
        least = np.minimum(buttocks, thighs + _PRESSED)
        self.standoff = np.clip(proxy - least, -_PRESSED, OVER_M) * self.sits

        bones = found.points[:, HIP : HIP + 2] - found.points[:, KNEE : KNEE + 2]
        slope = quat.unit(bones.sum(axis=1))[:, 1] * (hangs.max(axis=1) < 0.5)
        hovers = np.maximum(buttocks - least - np.maximum(self._bearing.gap, 0.0) - TOUCHING_M, 0.0)
        further, most = (
            (slope > _SLOPING) * hovers / np.maximum(slope, _SLOPING),
            _MOST_PERCHED * self._leg,
        )
        for start, stop in runs_of(self.sits > 0.0):
            self.perch[start:stop] += min(np.median(further[start:stop]), most / _PERCHING_ROUNDS)
        self.perch = np.minimum(self.perch, most)
        return np.asarray(least)


def _over(found: Gaps, level: Floats) -> Floats:
    """(frames,): the least gap to the faces that bear weight at about these heights."""
    heights = found.points[..., 1] - found.gaps * found.normals[..., 1]
    is_seat = np.abs(heights - level[:, None]) < _SAME_FACE
    return np.asarray(np.where(is_seat, found.from_above, REACH_M).min(axis=1))
