"""A fitted thing before it is picked up, after it is put down, and as it changes hands."""

import numpy as np

from jostle._contact.holding.things import aligned
from jostle._contact.solver.surfaces import CHARACTER
from jostle._contact.world.room import Room
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.compiled import realtime
from jostle._core.easing import smoothstep
from jostle._core.skeleton import Pose
from jostle._core.solid_queries import solid_under
from jostle._core.solids import Solids
from jostle._core.vec import Record, vec

NEAR_M = 0.3
"""A thing that is taken or left within this of a support was on it."""
_LIFTING_S = 0.5
_UP = np.array([0.0, 1.0, 0.0])


def supports_under(room: Room, places_m: Floats, times_s: Floats) -> Floats:
    """(times, n): the height of the floor, or of the set, under (times, n, 3) places."""
    drops = places_m[..., 1].astype(float)
    if room:
        placed = np.ascontiguousarray(room.placements(times_s)[:, CHARACTER])
        _drop(room.solids, placed, np.ascontiguousarray(places_m, float), drops)
    return np.asarray(places_m[..., 1] - drops)


def support_under(room: Room, place_m: Floats, time_s: float) -> float:
    return float(supports_under(room, place_m[None, None], np.array([time_s]))[0, 0])


@realtime
def _drop(solids: Solids, placed: Record, places: Floats, drops: Floats) -> None:
    for row in range(len(places)):
        for k in range(places.shape[1]):
            drops[row, k] = solid_under(solids, placed[row], vec(places[row], k), drops[row, k])[0]


def at_rest(
    held: Pose, positions: Floats, lying: Floats | None, room: Room, time_s: float
) -> tuple[Pose, bool]:
    """Where a thing stands that is held so, and whether anything is under it there.

    It stands upright, unless it is `lying` with the first of two axes level and the second too.
    """
    turn = held.rotations
    middle = 0.5 * (positions.min(axis=0) + positions.max(axis=0))
    centre_m = held.translations + quat.rotate(turn, middle)
    if lying is None:
        level = quat.multiply(quat.between(quat.rotate(turn, _UP), _UP), turn)
    else:
        flat = np.cross(*lying)
        flat *= np.copysign(1.0, quat.rotate(turn, flat)[1])
        level = aligned((flat, lying[0]), (_UP, quat.rotate(turn, lying[0])))
    heights = quat.rotate(level, positions - middle)[:, 1]
    support_m = support_under(room, centre_m + 0.5 * NEAR_M * _UP, time_s)
    drop_m = centre_m[1] + heights.min() - support_m
    if drop_m < NEAR_M:
        return Pose(centre_m - drop_m * _UP - quat.rotate(level, middle), level), True
    level = level if lying is None else turn
    return Pose(centre_m - quat.rotate(level, middle), level), False


def from_rest(track: Pose, rest: Pose, frame: int, other_end: int, fps: float) -> Pose:
    """A track that leaves a pose at one frame, or comes to it, and stays there beyond."""
    inward: Ints = (np.arange(len(track.rotations)) - frame) * (1 if other_end > frame else -1)
    share = 1.0 - smoothstep(inward, 0.0, min(_LIFTING_S * fps, 0.5 * abs(other_end - frame)))
    turn = quat.to_rotvec(quat.multiply(rest.rotations, quat.inverse(track.rotations[frame])))
    places = track.translations + share[:, None] * (rest.translations - track.translations[frame])
    turns = quat.multiply(quat.from_rotvec(share[:, None] * turn), track.rotations)
    places[inward <= 0], turns[inward <= 0] = rest.translations, rest.rotations
    return Pose(places, turns)


def blended(one: Pose, other: Pose, share: Floats, pivot_m: Floats) -> Pose:
    """From one track to another, while a point of the thing goes straight."""
    turns = quat.slerp(one.rotations, other.rotations, share)
    start, end = (p.translations + quat.rotate(p.rotations, pivot_m) for p in (one, other))
    return Pose(start + share[:, None] * (end - start) - quat.rotate(turns, pivot_m), turns)
