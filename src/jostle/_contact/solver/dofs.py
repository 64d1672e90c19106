"""The degrees of freedom (DoFs): small turns on top of the copied pose, in two stages."""

from typing import NamedTuple

import numpy as np

from jostle._body import armature as slots
from jostle._body.armature import Armature
from jostle._body.proxy import layout
from jostle._core import quat
from jostle._core.vec import Record

BODY, FINGERS = range(2)

# How a DoF's axis and limits are found each frame.
SHIFT, FREE, HINGE, BOUNDED, ANKLE, ROLL = range(6)
MOST_DORSIFLEXION, MOST_ROLL = np.radians([70.0, 50.0])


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
    shifts = zip((_X, _Y, _Z), (12.0, 1.2, 12.0), strict=True)
    return [
        *_ball(slots.HEAD, 0.12, 16.0, 25)[::2],
        *_ball(slots.NECK, 0.15, 16.0, 40),
        *_ball(slots.CHEST, 0.22, 30.0, 20)[::2],
        *_ball(slots.SPINE, 0.3, 30.0, 30),
        *_ball(slots.HIPS, 0.4, 20.0, 45),
        *(_Dof(slots.HIPS, SHIFT, a, 1.0, stiffness, -90, 90) for a, stiffness in shifts),
    ]


def _leg(side: int) -> list[_Dof]:
    step = slots.LIMB * side
    return [
        *_ball(slots.THIGH + step, 0.3, 6.5, 70),
        _Dof(slots.SHIN + step, HINGE, _X, 0.25, 6.5, 0, 155),
        _Dof(slots.FOOT + step, ANKLE, _X, 0.08, 6.5, -60, 60),
        *(_Dof(slots.FOOT + step, ROLL, axis, 0.08, 6.5, -60, 60) for axis in (_Y, _Z)),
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


# Limbs come before the trunk that joins them, which keeps the elimination sparse.
_STAGES = (
    _arm(0) + _mirrored(_arm(1)) + _leg(0) + _mirrored(_leg(1)) + _trunk(),
    _hand(0) + _mirrored(_hand(1)),
)
_ALL = [row for stage in _STAGES for row in stage]

DOFS = len(_ALL)
STAGE_START = np.cumsum([0, *map(len, _STAGES)])
WIDTH = 48
"""The most DoFs in a stage. It suits vector instructions."""
assert max(map(len, _STAGES)) == WIDTH
FIRST_LEG_DOF = 2 * len(_arm(0))
FIRST_TRUNK_DOF = FIRST_LEG_DOF + 2 * len(_leg(0))
FIRST_HIPS_DOF, FIRST_SHIFT_DOF = WIDTH - 6, WIDTH - 3
HAND_DOFS, THUMB_DOFS = len(_hand(0)), 5
"""The thumb's come first. Each finger then has its knuckle, its spread and two more joints."""
KIND = np.array([row.kind for row in _ALL])
LEVER = np.array([row.lever for row in _ALL])
POSTURE_WEIGHT = np.array([row.stiffness * row.lever**2 for row in _ALL])
"""The weight with which each DoF holds to the copied pose."""
RANGE = np.radians([(row.low_deg, row.high_deg) for row in _ALL])

# A *mover* says how much each DoF moves something: a slot, or a ring of the trunk's skin.
WORLD = slots.MAX_SLOTS
"""The mover of what this body's solve cannot move."""
BLEND = WORLD + 1
"""A mover to mix others in."""


def _ring_movers() -> Record:
    movers, first = np.repeat(layout.CARRIER, np.diff(layout.GRID_START)), BLEND + 1
    for part in (layout.TORSO, layout.NECK):
        rings, sectors, _ = layout.GRIDS[part]
        movers[slice(*layout.GRID_START[part : part + 2])] = first + np.arange(rings).repeat(
            sectors
        )
        first += rings
    return movers


MOVER = _ring_movers()
"""Of each point of the grids."""

JOINTS = np.dtype(
    [
        # Fixed for a rig.
        ("slot", "i8", DOFS),  # or -1 where the rig lacks the bone
        ("first", "i8", slots.MAX_SLOTS),  # a slot's turning DoFs are first to last - 1
        ("last", "i8", slots.MAX_SLOTS),
        ("moves", "f8", (2, MOVER.max() + 1, WIDTH)),  # by stage, mover and DoF
        ("in_fingers", "u1", slots.MAX_SLOTS),
        ("rest_axis", "f8", (DOFS, 3)),
        ("posture_weight", "f8", DOFS),
        ("range", "f8", (DOFS, 2)),
        # Fixed for a frame.
        ("copied", "f8", (slots.MAX_SLOTS, 4)),
        ("copied_hips", "f8", (1, 3)),
        ("axis", "f8", (DOFS, 3)),
        ("copied_angle", "f8", DOFS),  # of a HINGE or BOUNDED one
        ("low", "f8", DOFS),
        ("high", "f8", DOFS),
        # The correction.
        ("value", "f8", DOFS),
        ("rate", "f8", DOFS),  # how fast it changed in the last step
        ("before", "f8", DOFS),
        # Each DoF's world screw, angular then linear: a point p moves by angular × p + linear.
        ("screw", "f8", (2, 6, WIDTH)),
    ],
    align=True,
)


def plan_joints(joints: Record, armature: Armature, proxy: Record) -> None:
    """Fill in the fields of `JOINTS` that are fixed for a rig."""
    record, moves = armature.record, joints["moves"]
    real = record["real"]
    stand_ins = {} if real[slots.CHEST] else {slots.CHEST: slots.UPPER_CHEST}
    if not real[slots.NECK]:
        stand_ins |= {slots.NECK: slots.HEAD, slots.HEAD: slots.NECK}
    joints["posture_weight"], joints["range"] = POSTURE_WEIGHT, RANGE
    for index, row in reversed(list(enumerate(_ALL))):
        slot = stand_ins.get(row.slot, row.slot)
        joints["slot"][index] = slot if real[slot] else -1
        joints["rest_axis"][index] = _thumb_axis(armature, slot) if _in_thumb(row) else row.axis
        if real[slot]:
            moves[index // WIDTH, slot, index % WIDTH] = 1.0
            if row.kind != SHIFT:
                joints["first"][slot] = index
                joints["last"][slot] = joints["last"][slot] or index + 1
    for slot in record["order"][1 : record["count"]]:
        moves[:, slot] += moves[:, record["parent"][slot]]
    joints["in_fingers"] = moves[FINGERS, :WORLD].any(axis=1)
    for ring in range(BLEND + 1, MOVER.max() + 1):
        points = ring == MOVER
        weights, carriers = proxy["weighted"][points, :, 3].ravel(), proxy["slot"][points].ravel()
        moves[BODY, ring, FIRST_HIPS_DOF:] = moves[BODY, slots.HIPS, FIRST_HIPS_DOF:]
        spine = slice(FIRST_TRUNK_DOF, FIRST_HIPS_DOF)
        moves[BODY, ring, spine] = weights @ moves[BODY, carriers, spine] / weights.sum()


def _in_thumb(row: _Dof) -> bool:
    is_finger = row.kind == HINGE and row.slot >= slots.FINGERS
    return is_finger and (row.slot - slots.FINGERS) % slots.HAND_SLOTS < 3


def _thumb_axis(armature: Armature, slot: int) -> Record:
    """A thumb curls across the palm: down, and towards the little finger."""
    return quat.unit(np.cross(armature.record["direction"][slot], [0.0, -0.6, -0.8]))
