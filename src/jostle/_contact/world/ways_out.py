"""Which way a part of a character leaves a set that it is in. Lengths are metres.

The nearest way out is often the wrong one: through a seat, or down from a tread. So the performer
says which side is meant.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jostle._contact.solver.route import THIGHS
from jostle._contact.world.bearings import REACH_M, UPWARD, Gaps
from jostle._contact.world.marks import ANKLE, FEET, HANDS, HIP, KNEE, MEMBERS
from jostle._core import quat
from jostle._core.arrays import Floats, Ints

_LEVEL = np.array([1.0, 0.0, 1.0])
_GIVE = 0.003
_SWING_GAP = 0.015  # what a foot clears a step by, where the performer's does
_EDGING = 0.04  # the furthest that a body goes in one round, where the way out is not seen
_SLOPING = 0.15  # the least slope of a thigh that is cleared by sitting further forward


class Sides(NamedTuple):
    """What is known of the performer."""

    gaps: Gaps
    borne: Floats
    resting: Sequence[Floats]
    """Of each foot."""


def way_out(group: int, found: Gaps, performer: Sides) -> tuple[Ints, Floats, Floats]:
    """In each frame: the group's deepest mark, its way out, and how far that is or else 0."""
    marks = MEMBERS[group]
    ours, theirs = found.of(marks), performer.gaps.of(marks)
    if FEET <= group < HANDS:
        depths, ways = _of_foot(ours, theirs, performer.resting[group - FEET] > 0.5)
    else:
        depths, ways = _of_body(group, ours, found, performer)
    frames, deepest = np.arange(len(depths)), depths.argmax(axis=1)
    return marks[deepest], ways[frames, deepest], np.maximum(depths[frames, deepest], 0.0)


def _of_foot(ours: Gaps, theirs: Gaps, rests: Floats) -> tuple[Floats, Floats]:
    room = np.clip(0.6 * theirs.gaps.min(axis=1), 0.0, _SWING_GAP)
    depths = np.where(rests, -_GIVE, room)[:, None] - ours.gaps
    beyond = np.sum((theirs.points - ours.points) * theirs.normals, axis=-1) - theirs.gaps
    astray = (np.sum(ours.normals * theirs.normals, axis=-1) < 0.3) & (ours.gaps < 0.0)
    astray &= (theirs.solids == ours.solids) & (theirs.gaps > 0.0)
    astray &= (beyond > depths) & (beyond < REACH_M)
    ways = np.where(astray[..., None], theirs.normals, ours.normals)
    stands = rests[:, None] & (ways[..., 1] > UPWARD)  # which is its plant's to mend
    depths = np.where(stands, 0.0, np.where(astray, beyond, depths))
    return depths, quat.unit(np.where(rests[:, None, None], ways * _LEVEL, ways))


def _of_body(group: int, ours: Gaps, found: Gaps, performer: Sides) -> tuple[Floats, Floats]:
    """It leaves along the floor: from a level face, towards the performer's feet."""
    depths, is_level = -ours.gaps - _GIVE, np.abs(ours.normals[..., 1]) > UPWARD
    feet = performer.gaps.points[:, ANKLE : ANKLE + 2].mean(axis=1)
    ahead, pace = feet - ours.points.mean(axis=1), np.where(performer.borne > 0.0, 0.0, 2.0)
    if group == THIGHS:
        thigh = quat.unit(
            (found.points[:, KNEE : KNEE + 2] - found.points[:, HIP : HIP + 2]).sum(1)
        )
        perches = (performer.borne > 0.0) & (-thigh[:, 1] > _SLOPING)
        ahead[perches], pace[perches] = thigh[perches], -1.0 / thigh[perches, 1]
    depths = np.where(is_level, np.minimum(pace[:, None] * depths, _EDGING), depths)
    return depths, quat.unit(np.where(is_level[..., None], ahead[:, None], ours.normals) * _LEVEL)
