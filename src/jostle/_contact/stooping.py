"""How a stooped body takes an upright performer's pose.

The stoop gives way as the performer bends, sits or lies down: added to such a bend, it would fold
the chest through the knees or the floor.
"""

import math

import numpy as np

from jostle._body.armature import LIMB, SHIN, THIGH, UPPER_ARM, Armature
from jostle._body.proxy.layout import INFLUENCES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.compiled import routine
from jostle._core.vec import (
    NO_TURN,
    Quat,
    Record,
    Vec,
    add,
    along,
    cross,
    dot,
    fade,
    from_rotvec,
    scale,
    sub,
    unit,
    vec,
)

_UPRIGHT, _FOLDED = math.radians(10.0), math.radians(120.0)
_BENT = (math.cos(math.radians(65.0)), math.cos(math.radians(25.0)))  # an elbow, and a straight one
_AT_TRUNK = (0.14, 0.26)  # a wrist beside the trunk's line, in body heights
_WIDTH_TO_DEPTH = 1.5
_UNDER_FACE = (-0.1, 0.02)  # a wrist above the shoulders: the head does not stoop


def straightening(source: Armature, target: Armature) -> Floats:
    """(target slots,): the radians about X that take out its stoop beyond the source's own."""
    theirs, ours = _pitches(source), _pitches(target)
    return ours * max(1.0 - theirs.min() / ours.min(), 0.0) if ours.any() else ours


def lean_of(armature: Armature) -> float:
    """The radians by which its stoop tilts the line from the hips to the shoulders."""
    hips, shoulders = (armature.joints[[slot, slot + LIMB]] for slot in (THIGH, UPPER_ARM))
    stooped, erect = (
        (pose.translations[shoulders] - pose.translations[hips]).sum(axis=0)
        for pose in (armature.tpose, armature.erect)
    )
    return math.atan2(stooped[2], stooped[1]) - math.atan2(erect[2], erect[1])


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


@routine
def stoop_at(copy: Record, proxy: Record, point: int) -> Quat:
    """How the character's stoop has turned its skin at a grid point, from the performer's.

    A hand on a hip turns with it. The skin's normal there is the stoop's axis, and cannot tell.
    """
    pitch = 0.0
    for k in range(INFLUENCES):
        pitch -= proxy.weighted[point, k, 3] * copy.straightening[proxy.slot[point, k]]
    if pitch == 0.0:
        return NO_TURN
    return from_rotvec((pitch * (1.0 - bend_share(copy.performed)), 0.0, 0.0))


@routine
def arm_turn(copy: Record, side: int) -> Quat:
    """An arm that is folded to the trunk stoops with it. One that hangs or reaches does not."""
    if copy.lean == 0.0:
        return NO_TURN
    performed, arm = copy.performed, UPPER_ARM + LIMB * side
    elbow, wrist = vec(performed.at, arm + 1), vec(performed.at, arm + 2)
    straight = dot(unit(sub(elbow, vec(performed.at, arm))), unit(sub(wrist, elbow)))
    shoulders = scale(_pair(performed, UPPER_ARM), 0.5)
    up = unit(along(shoulders, _pair(performed, THIGH), -0.5))
    height = dot(sub(wrist, shoulders), up)
    left = unit(sub(vec(performed.at, UPPER_ARM), vec(performed.at, UPPER_ARM + LIMB)))
    out = sub(wrist, shoulders)
    away = math.sqrt(dot(out, left) ** 2 + (_WIDTH_TO_DEPTH * dot(out, cross(left, up))) ** 2)
    share = fade(straight, *_BENT) * fade(away, *_AT_TRUNK) * fade(height, *_UNDER_FACE)
    return from_rotvec(scale(left, copy.lean * share * (1.0 - bend_share(performed))))
