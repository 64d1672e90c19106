"""A stoop gives way as the performer bends, sits or lies down.

Added to a bend of the performer's own, it would fold the chest through the knees or the floor.
"""

import math

import numpy as np

from jostle._body.armature import LIMB, SHIN, THIGH, UPPER_ARM, Armature
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.compiled import routine
from jostle._core.vec import Record, Vec, add, dot, fade, sub, unit, vec

_UPRIGHT, _FOLDED = math.radians(10.0), math.radians(120.0)


def straightening(source: Armature, target: Armature) -> Floats:
    """(target slots,): the radians about X that take out its stoop beyond the source's own."""
    theirs, ours = _pitches(source), _pitches(target)
    return ours * max(1.0 - theirs.min() / ours.min(), 0.0) if ours.any() else ours


def _pitches(armature: Armature) -> Floats:
    if armature.erect is armature.tpose:
        return np.zeros(len(armature.joints))
    turns = quat.multiply(armature.erect.rotations, quat.inverse(armature.tpose.rotations))
    return quat.to_rotvec(turns[armature.joints])[:, 0]


@routine
def _pair(pose: Record, slot: int) -> Vec:
    return add(vec(pose.at, slot), vec(pose.at, slot + LIMB))


@routine
def bend_share(performed: Record) -> float:
    """From 0 to 1, by how far the performer's trunk is from upright, or from its thighs' line."""
    trunk = unit(sub(_pair(performed, UPPER_ARM), _pair(performed, THIGH)))
    thighs = unit(sub(_pair(performed, THIGH), _pair(performed, SHIN)))
    bend = math.acos(max(min(trunk[1], dot(trunk, thighs), 1.0), -1.0))
    return 1.0 - fade(bend, _UPRIGHT, _FOLDED)
