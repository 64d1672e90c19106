"""What a step knows of each hand, and whose fingers are the solver's to shape.

Most takes have no fingers. Such a hand is *free*: it is laid on what it touches, its fingers drape,
and it may grip. A hand whose fingers were captured keeps their shape.
"""

import math

import numpy as np

from jostle._body import armature as slots
from jostle._body.hand_shapes import FANS, Fingers, angles_of
from jostle._body.proxy.layout import CARRIER, FINGER_PROBES, HAND, HAND_PROBES, PROBE_START, SIDE
from jostle._body.proxy.surface import to_world
from jostle._contact.solver.dofs import HAND_DOFS
from jostle._contact.solver.surfaces import FAR
from jostle._core.arrays import Floats
from jostle._core.compiled import routine
from jostle._core.vec import UP, Record, Vec, along, inverse, multiply, put, quat, rotate, sub, vec

DRAPED, PRESSED, CLASPED = range(3)
SHAPES: list[Fingers] = [
    {"fan": 0, "oppose": 0, "adduct": 16, "thumb": 8, "knuckle": 14, "curl": 20},
    {"fan": 0, "oppose": -25, "adduct": 0, "thumb": 3, "knuckle": 0, "curl": 4},
    {"fan": 0, "oppose": 45, "adduct": 18, "thumb": 40, "knuckle": 65, "curl": 85},
]
"""What fingers tend to on a surface, flat against another hand, and closed round one."""

HAND_STATE = np.dtype(
    [
        # Fixed for a rig.
        ("shapes", "f8", (len(SHAPES), HAND_DOFS)),
        ("probe_slot", "i8", FINGER_PROBES),  # the proxy's own, which `set_fingers` replaces
        ("probe_offset", "f8", (FINGER_PROBES, 3)),
        # Kept from frame to frame.
        ("is_seen", "?"),
        ("is_captured", "?"),
        ("is_free", "?"),
        ("first_bend", "f8", (slots.HAND_SLOTS, 4)),  # of each of the performer's finger joints
        ("at_ease", "f8", (FINGER_PROBES, 3)),  # the copied fingers, in the hand's frame
        ("laid", "f8"),  # how flat its palm lies on anything
        ("on_ground", "f8"),  # and on the ground
        ("drape", "f8"),
        ("meets", "i8"),  # the row of the hand that it is palm to palm with, or 0
        ("turning", "f8"),  # how far it has turned to that hand, from 0 to 1
        ("meeting", "f8"),  # and gone to it
        ("clasp", "f8"),  # how far its fingers have closed round that hand
        ("grip", "f8", HAND_DOFS),  # their angles then
        ("way", "f8"),  # see `grips`
        ("turn", "f8", (1, 4)),  # in the world, for that meeting
        # From each finger probe to the nearest surface under it, in this iteration.
        ("gap", "f8", FINGER_PROBES),
        ("normal", "f8", (FINGER_PROBES, 3)),
    ],
    align=True,
)

KNUCKLE_PROBES = HAND_PROBES - 3
"""The first of the palm's last row, thumb side first."""


def plan_hands(hands: Record, proxy: Record) -> None:
    """Fill in the fields of two `HAND_STATE` that are fixed for a rig."""
    for side, hand in enumerate(hands):
        probes = PROBE_START[HAND + SIDE * side] + np.arange(FINGER_PROBES)
        hand["shapes"] = [_dof_angles(shape) for shape in SHAPES]
        hand["gap"] = FAR
        hand["probe_slot"] = proxy["probe_slot"][probes]
        hand["probe_offset"] = proxy["probe_offset"][probes]


def _dof_angles(shape: Fingers) -> Floats:
    fan, oppose, adduct, thumb, *bends = np.radians(angles_of(shape))
    fingers = np.column_stack([bends[:4], fan * FANS, bends[4:], 0.6 * np.array(bends[4:])])
    return np.array([oppose, adduct, 0.0, thumb, thumb, *fingers.ravel()])


@routine
def side_of_hand(part: int) -> int:
    return int(part > HAND)


@routine
def aim_of(side: int) -> Vec:
    """The way that the fingers point in a hand's frame. Its back is `UP`, and its thumb at +Z."""
    return (1.0 - 2.0 * side, 0.0, 0.0)


@routine
def note_capture(s: Record) -> None:
    """A hand is captured from when its fingers are seen to move, or to be far from at ease.

    A file's survey has seen the whole take before any of it is solved.
    """
    copy, turns = s.copy, s.copy.performed.turn
    still, eased = math.cos(0.5 * s.tuning.finger_noise), math.cos(0.5 * s.tuning.finger_ease)
    for side in range(2):
        hand, first = s.hands[side], slots.FINGERS + slots.HAND_SLOTS * side
        for k in range(0 if hand.is_captured else slots.HAND_SLOTS):
            slot = first + k
            if copy.tracked[slot] and copy.source.real[slot]:
                above = slot - 1 if k % 3 else slots.HAND + slots.LIMB * side
                bend = multiply(inverse(quat(turns, above)), quat(turns, slot))
                if not hand.is_seen:
                    put(hand.first_bend, k, bend)
                moved = multiply(inverse(quat(hand.first_bend, k)), bend)
                posed = multiply(inverse(quat(copy.relaxed, slot)), bend)
                hand.is_captured |= abs(moved[3]) < still or (k >= 3 and abs(posed[3]) < eased)
        hand.is_seen = True
        hand.is_free = s.whole_hands and not (hand.is_captured or s.is_held)


@routine
def note_ease(s: Record) -> None:
    """Before a first frame is corrected: where free fingers are in the copied pose."""
    pose = s.copy.pose
    for side in range(2):
        hand, slot = s.hands[side], CARRIER[HAND + SIDE * side]
        hand.laid = hand.on_ground = hand.drape = hand.turning = hand.meeting = hand.clasp = 0.0
        hand.meets = 0
        for k in range(FINGER_PROBES):
            at = to_world(pose, hand.probe_slot[k], vec(hand.probe_offset, k))
            at = rotate(inverse(quat(pose.turn, slot)), sub(at, vec(pose.at, slot)))
            put(hand.at_ease, k, at)


@routine
def set_fingers(s: Record, jointed: bool) -> None:
    """Put the probes of free fingers on their joints, or in the shape that the arm must allow for.

    That shape is at ease, lifted level with a palm that is laid, and drawn in for a grip. Were the
    arm to see the draped fingers, they would hold the palm off the skin, and move it as they curl.
    """
    proxy = s.target_proxy
    for side in range(2):
        hand, part = s.hands[side], HAND + SIDE * side
        first, underside = PROBE_START[part], 0.0
        for i in range(first + FINGER_PROBES, first + HAND_PROBES):
            underside += proxy.probe_offset[i, 1] - proxy.probe_radius[i]
        underside /= HAND_PROBES - FINGER_PROBES
        is_rigid = hand.is_free and not jointed and s.direction[0].shaping[side] <= 0.0
        for k in range(FINGER_PROBES):
            slot, at = hand.probe_slot[k], vec(hand.probe_offset, k)
            if is_rigid and slot != CARRIER[part]:
                slot, at = CARRIER[part], vec(hand.at_ease, k)
                lift = max(underside + proxy.probe_radius[first + k] - at[1], 0.0)
                at = along(at, UP, max(hand.laid, hand.meeting) * lift)
                knuckle = vec(proxy.probe_offset, first + KNUCKLE_PROBES + 1)
                at = along(at, sub(knuckle, at), 0.7 * hand.clasp)
            proxy.probe_slot[first + k] = slot
            put(proxy.probe_offset, first + k, at)
