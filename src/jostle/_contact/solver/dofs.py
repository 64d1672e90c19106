"""The degrees of freedom (DoFs): small turns on top of the copied pose, in three stages."""

from typing import NamedTuple

import numpy as np

from jostle._body import armature as slots
from jostle._body.armature import Armature
from jostle._core import quat
from jostle._core.vec import Record

STANCE, ARMS, FINGERS = range(3)

# How a DoF's axis and limits are found each frame.
SHIFT, FREE, HINGE, BOUNDED, ANKLE = range(5)
MOST_DORSIFLEXION = np.radians(70.0)


class _Dof(NamedTuple):
    slot: int
    kind: int
    axis: tuple[float, float, float]
    """In the parent's frame, for the left side. For a hinge, positive is flexion."""
    lever: float
    """About how far the skin moves for a radian, in body heights."""
    stiffness: float
    """How strongly it holds to the copied pose, for the same movement of the skin."""
    low_deg: float
    high_deg: float
    """The joint's own range for HINGE and BOUNDED; for the others, that of the correction."""


_X, _Y, _Z = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
_CURL = (0.0, 0.0, -1.0)


def _ball(slot: int, lever: float, stiffness: float, limit_deg: float) -> list[_Dof]:
    return [_Dof(slot, FREE, a, lever, stiffness, -limit_deg, limit_deg) for a in (_X, _Y, _Z)]


def _trunk() -> list[_Dof]:
    shifts = zip((_X, _Y, _Z), (3.0, 0.3, 3.0), strict=True)
    return [
        *(_Dof(slots.HIPS, SHIFT, a, 1.0, stiffness, -90, 90) for a, stiffness in shifts),
        *_ball(slots.HIPS, 0.4, 5.0, 45),
        *_ball(slots.SPINE, 0.3, 8.0, 30),
        *_ball(slots.NECK, 0.15, 8.0, 40),
    ]


def _leg(side: int) -> list[_Dof]:
    step = slots.LIMB * side
    return [
        *_ball(slots.THIGH + step, 0.3, 1.0, 70),
        _Dof(slots.SHIN + step, HINGE, _X, 0.25, 1.0, 0, 155),
        _Dof(slots.FOOT + step, ANKLE, _X, 0.08, 1.0, -60, 60),
        *_ball(slots.FOOT + step, 0.08, 1.0, 60)[1:],
    ]


def _arm(side: int) -> list[_Dof]:
    step = slots.LIMB * side
    return [
        _Dof(slots.COLLAR + step, FREE, _Y, 0.35, 1.5, -25, 25),
        _Dof(slots.COLLAR + step, FREE, _Z, 0.35, 2.0, -15, 25),
        *_ball(slots.UPPER_ARM + step, 0.25, 1.0, 100),
        _Dof(slots.FOREARM + step, HINGE, (0.0, -1.0, 0.0), 0.2, 1.0, 0, 150),
        _Dof(slots.HAND + step, FREE, _X, 0.08, 1.0, -60, 60),
        _Dof(slots.HAND + step, BOUNDED, _Y, 0.1, 1.5, -35, 35),
        _Dof(slots.HAND + step, BOUNDED, _Z, 0.1, 1.0, -70, 70),
    ]


def _hand(side: int) -> list[_Dof]:
    thumb = slots.FINGERS + slots.HAND_SLOTS * side
    rows = [
        *_ball(thumb, 0.06, 1.0, 45),
        _Dof(thumb + 1, HINGE, _CURL, 0.04, 1.5, -10, 60),
        _Dof(thumb + 2, HINGE, _CURL, 0.03, 1.5, -15, 80),
    ]
    for knuckle in range(thumb + 3, thumb + slots.HAND_SLOTS, 3):
        rows += [
            _Dof(knuckle, BOUNDED, _CURL, 0.05, 1.0, -25, 90),
            _Dof(knuckle, BOUNDED, _Y, 0.05, 2.0, -25, 25),
            _Dof(knuckle + 1, HINGE, _CURL, 0.035, 1.5, 0, 105),
            _Dof(knuckle + 2, HINGE, _CURL, 0.03, 1.5, 0, 80),
        ]
    return rows


def _mirrored(rows: list[_Dof]) -> list[_Dof]:
    return [row._replace(axis=(row.axis[0], -row.axis[1], -row.axis[2])) for row in rows]


_STAGES = (
    _trunk() + _leg(0) + _mirrored(_leg(1)),
    _arm(0) + _mirrored(_arm(1)),
    _hand(0) + _mirrored(_hand(1)),
)
_ALL = [row for stage in _STAGES for row in stage]

DOFS = len(_ALL)
STAGE_START = np.cumsum([0, *map(len, _STAGES)])
TRUNK_DOFS = len(_trunk())
STAGE_WIDTH = 44
"""The most DoFs in a stage, rounded up to suit vector instructions."""
KIND = np.array([row.kind for row in _ALL])
LEVER = np.array([row.lever for row in _ALL])
POSTURE_WEIGHT = np.array([row.stiffness * row.lever**2 for row in _ALL])
"""The weight with which each DoF holds to the copied pose."""
LOW = np.radians([row.low_deg for row in _ALL])
HIGH = np.radians([row.high_deg for row in _ALL])

JOINTS = np.dtype(
    [
        # Fixed for a rig.
        ("slot", "i8", DOFS),  # or -1 where the rig lacks the bone
        ("first", "i8", slots.MAX_SLOTS),  # a slot's turning DoFs are first to last - 1
        ("last", "i8", slots.MAX_SLOTS),
        ("moved_by", "i8", (3, slots.MAX_SLOTS)),  # a bit for each DoF of each stage
        ("rest_axis", "f8", (DOFS, 3)),
        # Fixed for a frame.
        ("copied", "f8", (slots.MAX_SLOTS, 4)),
        ("copied_hips", "f8", (1, 3)),
        ("axis", "f8", (DOFS, 3)),
        ("low", "f8", DOFS),
        ("high", "f8", DOFS),
        # The correction, and each DoF's world screw: a point p moves by angular × p + linear.
        ("value", "f8", DOFS),
        ("rate", "f8", DOFS),  # how fast it changed in the last step
        ("before", "f8", DOFS),
        ("angular", "f8", (DOFS, 3)),
        ("linear", "f8", (DOFS, 3)),
    ],
    align=True,
)


def plan_joints(joints: Record, armature: Armature) -> None:
    """Fill in the fields of `JOINTS` that are fixed for a rig."""
    record = armature.record
    for index, row in enumerate(_ALL):
        slot = slots.HEAD if row.slot == slots.NECK and not record["real"][row.slot] else row.slot
        joints["slot"][index] = slot if record["real"][slot] else -1
        joints["rest_axis"][index] = _thumb_axis(armature, slot) if _in_thumb(row) else row.axis
        if record["real"][slot]:
            stage = int(np.searchsorted(STAGE_START, index, side="right")) - 1
            joints["moved_by"][stage, slot] |= 1 << int(index - STAGE_START[stage])
            if row.kind != SHIFT:
                joints["first"][slot] = joints["first"][slot] or index
                joints["last"][slot] = index + 1
    for slot in record["order"][1 : record["count"]]:
        joints["moved_by"][:, slot] |= joints["moved_by"][:, record["parent"][slot]]


def _in_thumb(row: _Dof) -> bool:
    is_finger = row.kind == HINGE and row.slot >= slots.FINGERS
    return is_finger and (row.slot - slots.FINGERS) % slots.HAND_SLOTS < 3


def _thumb_axis(armature: Armature, slot: int) -> Record:
    """A thumb curls across the palm: down, and towards the little finger."""
    return quat.unit(np.cross(armature.record["direction"][slot], [0.0, -0.6, -0.8]))
