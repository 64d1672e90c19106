"""What a frame shows of the application that sent it. No message names the sender or its axes."""

from dataclasses import replace

import numpy as np

from jostle._apps.live.frames import Frame
from jostle._body.roles import SIDES, SPINE
from jostle._core import quat
from jostle._core.arrays import Bools, Floats
from jostle._io.vmc.bones import FACE, FINGER_BONES, ROOT, ROW, rows_of

_HIDDEN_M = -100.0
_LIKE_T = np.cos(np.radians(50.0))
_UPENDED = np.cos(np.radians(40.0))
_HALF_TURN = np.array([-1.0, 1.0, -1.0, -1.0, 1.0, -1.0, 1.0])
_EXTRAS = FACE | rows_of("leftToes", "rightToes")
"""SlimeVR tracks none of these, while an application that poses an avatar sends all it has."""
_SLIMEVR_BLANK = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, -1.0]


def is_hidden(frame: Frame) -> bool:
    """XR Animator can hide a performer whom it has lost, by sending the root 999 m down."""
    return bool(frame.table[ROOT, 1] < _HIDDEN_M)


def is_slimevr(frame: Frame) -> bool:
    """It times each frame, and keeps the root at the origin, with w negated on the way to Unity.

    Its rotations are the wearer's own, and normalised. Its positions play no part in them: they
    are zero, or the node translations of whichever VRM was loaded, in that file's axes.
    """
    if not frame.is_timed or frame.table[ROOT].tolist() != _SLIMEVR_BLANK:
        return False
    return bool((frame.table[frame.fresh & _EXTRAS] == _SLIMEVR_BLANK).all())


def is_normalised(frame: Frame, placed: Bools) -> bool:
    """Whether the `placed` bones point as they do in a T-pose, with none of them turned."""
    towards: dict[str, tuple[int, int, int]] = {}
    for side, outward in zip(SIDES, (-1, 1), strict=True):
        towards |= {side + bone: (outward, 0, 0) for bone in ("LowerArm", "Hand")}
        towards |= {side + bone: (0, -1, 0) for bone in ("LowerLeg", "Foot")}
    is_upright = quat.unit(frame.table[placed & rows_of(*SPINE), :3].sum(axis=0))[1] > _LIKE_T
    return is_upright and all(
        quat.unit(frame.table[ROW[role], :3]) @ np.array(direction) > _LIKE_T
        for role, direction in towards.items()
        if placed[ROW[role]]
    )


def half_turned(frame: Frame) -> Frame:
    """Its bones turned about Y, which undoes mirroring a VRM 1.0 in Z as if it were a 0.x."""
    table = frame.table.copy()
    table[:ROOT] *= _HALF_TURN
    return replace(frame, table=table)


def is_backwards(frame: Frame, placed: Bools) -> bool:
    """Whether the positions are normalised, but of a body that faces -Z."""
    return is_normalised(half_turned(frame), placed)


def has_foreign_positions(frame: Frame, placed: Bools) -> bool:
    """Whether the positions are in other axes than the rotations, whoever sent them.

    Put together, the two then make a body that faces backwards or has a thigh up its trunk.
    """
    if is_normalised(frame, placed):
        return False
    if is_backwards(frame, placed):
        return not frame.fresh[_EXTRAS if frame.is_timed else _EXTRAS | FINGER_BONES].any()
    trunk = _towards(frame.table, "spine", "chest" if placed[ROW["chest"]] else "head")
    return any(
        _towards(frame.table, f"{side}UpperLeg", f"{side}LowerLeg") @ trunk > _UPENDED
        for side in SIDES
    )


def _towards(table: Floats, bone: str, end: str) -> Floats:
    """The direction of a bone that hangs from the hips, in their frame. Zero if it has none."""
    at = table[ROW[end], :3]
    return quat.unit(quat.rotate(quat.unit(table[ROW[bone], 3:]), at)) if at.any() else at
