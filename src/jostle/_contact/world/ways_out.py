"""Which way a part of a character leaves a set that it is in. Lengths are metres.

The nearest way out is often the wrong one: through a seat, or down from a tread. So the performer
says which side is meant.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from jostle._contact.solver.route import BACK, CROWN, SEAT
from jostle._contact.solver.surfaces import CHARACTER
from jostle._contact.world.bearings import REACH_M, UPWARD, Furnished, Gaps
from jostle._contact.world.marks import FEET, HANDS, HIP, KNEE, MEMBERS
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints

_UP, _LEVEL = np.array([0.0, 1.0, 0.0]), np.array([1.0, 0.0, 1.0])
_GIVE = 0.003
_ON_FACE, _ALIKE = 0.01, 0.8
_SWING_GAP = 0.015  # what a foot clears a step by, where the performer's does
_EDGING = 0.04  # the furthest that a body goes in one round, where the way out is not seen
_GRAZING = 0.07


class Sides(NamedTuple):
    """What is known of the performer."""

    gaps: Gaps
    borne: Floats
    sits: Floats
    """1 from a little before it is borne until a little after."""
    resting: Sequence[Floats]
    """Of each foot."""


def back_through(ours: Gaps, theirs: Gaps, room: Furnished) -> Gaps:
    """With each mark that is behind a face which the performer's is before, as that deep in it.

    So what has gone through something thin is seen, and so is the side that it came from.
    """
    planes = room.carried(theirs.points - theirs.gaps[..., None] * theirs.normals, theirs.solids)
    behind = np.sum((planes - ours.points) * theirs.normals, axis=-1)
    frames, marks = np.nonzero((theirs.solids >= 0) & (behind > _GIVE) & (behind < REACH_M))
    depths, ways = behind[frames, marks], theirs.normals[frames, marks]
    crossings = ours.points[frames, marks] + depths[:, None] * ways
    face = room.at(frames).gaps(CHARACTER, crossings[:, None], _ON_FACE)
    is_through = np.abs(face.gaps[:, 0]) < 0.99 * _ON_FACE
    is_through &= np.sum(face.normals[:, 0] * ways, axis=-1) > _ALIKE
    at, gaps, normals = (
        (frames[is_through], marks[is_through]),
        ours.gaps.copy(),
        ours.normals.copy(),
    )
    gaps[at], normals[at] = -depths[is_through], ways[is_through]
    return replace(ours, gaps=gaps, normals=normals)


def way_out(group: int, found: Gaps, performer: Sides) -> tuple[Ints, Floats, Floats]:
    """In each frame: the group's deepest mark, its way out, and how far that is."""
    marks = MEMBERS[group]
    ours, theirs = found.of(marks), performer.gaps.of(marks)
    if FEET <= group < HANDS:
        depths, ways = _of_foot(ours, theirs, performer.resting[group - FEET] > 0.5)
    else:
        depths, ways = _of_body(group, ours, performer)
    frames, deepest = np.arange(len(depths)), depths.argmax(axis=1)
    return marks[deepest], ways[frames, deepest], depths[frames, deepest]


def _of_foot(ours: Gaps, theirs: Gaps, rests: Bools) -> tuple[Floats, Floats]:
    room = np.clip(0.6 * theirs.gaps.min(axis=1), 0.0, _SWING_GAP)
    depths = np.where(rests, -_GIVE, room)[:, None] - ours.gaps
    ways = ours.normals
    stands = rests[:, None] & (ways[..., 1] > UPWARD)  # which is its plant's to mend
    is_down = (ways[..., 1] < -UPWARD) & (ours.points[..., 1] < REACH_M)  # through the floor
    depths = np.where(stands | is_down, -REACH_M, depths)
    return depths, quat.unit(np.where(rests[:, None, None], ways * _LEVEL, ways))


def _of_body(group: int, ours: Gaps, performer: Sides) -> tuple[Floats, Floats]:
    """It leaves along the floor: from a seat forwards, and from a table to the knees' side."""
    depths, is_level = -ours.gaps - _GIVE, np.abs(ours.normals[..., 1]) > UPWARD
    knees, theirs = (
        performer.gaps.points[:, KNEE : KNEE + 2].mean(axis=1),
        performer.gaps.of(MEMBERS[group]),
    )
    nearest = np.arange(len(knees)), theirs.gaps.argmin(axis=1)
    places = theirs.points[nearest] - theirs.gaps[nearest][:, None] * theirs.normals[nearest]
    ahead = np.where(theirs.solids[nearest][:, None] < 0, ours.points.mean(axis=1), places)
    ahead, pace = knees - ahead, np.where(performer.borne > 0.0, 0.0, 2.0)
    across = performer.gaps.points[:, HIP] - performer.gaps.points[:, HIP + 1]
    ahead = np.where(performer.sits[:, None] > 0.0, np.cross(across, _UP), ahead)
    edging = np.where(pace[:, None] > 0.0, np.minimum(pace[:, None] * depths, _EDGING), -REACH_M)
    # On the way to a seat or from it, what only grazes it goes over it.
    is_over = ((performer.sits > 0.0) & (performer.borne == 0.0))[:, None] & (depths < _GRAZING)
    is_over &= (ours.normals[..., 1] > UPWARD) & (group == SEAT)
    depths = np.where(is_level & ~is_over, edging, depths)
    # Skin that is in the far side of something thin comes back to its own middle.
    inward = np.sum((ours.points.mean(axis=1, keepdims=True) - ours.points) * ours.normals, axis=-1)
    is_past = ~is_level & (inward < 0.0) & (depths > 0.0) & (group in (SEAT, BACK, CROWN))
    is_past &= performer.borne[:, None] > 0.0
    ways = np.where(is_level[..., None], ahead[:, None], ours.normals)
    ways[is_past] *= -1.0
    return np.where(is_past, _EDGING, depths), np.where(
        is_over[..., None], _UP, quat.unit(ways * _LEVEL)
    )
