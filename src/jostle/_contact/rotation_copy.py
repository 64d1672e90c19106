"""Rotation copy: the baseline method, and the pose from which the contact solver starts."""

import math

import numpy as np

from jostle._body import armature as slots
from jostle._body.armature import (
    ARMATURE,
    FINGERS,
    FOOT,
    HAND,
    HAND_SLOTS,
    HIPS,
    LIMB,
    LIMB_BONES,
    MAX_SLOTS,
    POSE,
    ROLE_SLOTS,
    THIGH,
    Armature,
)
from jostle._contact.slot_tracks import READER, WRITER, read_slots, write_slots
from jostle._contact.stooping import arm_turn, bend_share, lean_of, straightening
from jostle._core import quat as quats
from jostle._core.arrays import Bools, Floats
from jostle._core.compiled import realtime, routine
from jostle._core.vec import (
    NO_TURN,
    Record,
    add,
    along,
    dot,
    fade,
    from_rotvec,
    inverse,
    multiply,
    put,
    quat,
    rotate,
    scale,
    to_rotvec,
    twist_angle,
    vec,
)

# Knuckle, middle and last joint of the index finger in a hand at ease; the others curl more.
_RELAXED_DEG = (9.0, 14.0, 8.0)
_MORE_CURL_PER_FINGER = 0.18
_UNWINDING = 2.0  # how much faster skin unwinds than it wound, which it then does up to 240°
_FOLDED = (math.cos(math.radians(145.0)), math.cos(math.radians(175.0)))

COPY = np.dtype(
    [
        ("reader", READER),
        ("writer", WRITER),
        ("source", ARMATURE),
        ("target", ARMATURE),
        ("performed", POSE),
        ("pose", POSE),
        # A target slot turns as two source slots do, blended; -1 leaves it to its parent.
        ("first", "i8", MAX_SLOTS),
        ("second", "i8", MAX_SLOTS),
        ("blend", "f8", MAX_SLOTS),
        ("tracked", "u1", ROLE_SLOTS),  # whether a finger slot is copied or just relaxed
        ("leader", "i8", ROLE_SLOTS),  # the finger slot that it bends as: itself, if captured
        ("relaxed", "f8", (ROLE_SLOTS, 4)),
        ("stride", "f8"),  # the target's legs over the source's, each in its own body heights
        ("lift", "f8"),
        ("straightening", "f8", MAX_SLOTS),  # of a stooped target, in radians about X
        ("lean", "f8"),  # of its whole trunk, likewise
        ("twist", "f8", len(LIMB_BONES)),  # last frame's, so that it can pass ±180°
        ("shown_twist", "f8", len(LIMB_BONES)),
    ],
    align=True,
)


def plan_copy(copy: Record, source: Armature, target: Armature, tracked: Bools) -> None:
    """Fill in how the target follows the source. `tracked` is per role slot."""
    copy["source"], copy["target"] = source.record, target.record
    copy["first"][:] = -1
    real = np.flatnonzero(target.record["real"][:FINGERS])
    copy["first"][real] = copy["second"][real] = real
    for ours, theirs in zip(_trunk(target), _trunk(source), strict=True):
        chain, places = list(theirs), list(theirs.values())
        for index, (slot, place) in enumerate(ours.items()):
            if slot in (HIPS, slots.HEAD) or (index == 0 and HIPS not in ours):
                continue
            at = index if len(ours) == len(theirs) else np.interp(place, places, range(len(chain)))
            copy["first"][slot], copy["second"][slot] = chain[int(at)], chain[math.ceil(at)]
            copy["blend"][slot] = at % 1.0

    copy["tracked"][:] = tracked
    for slot in range(FINGERS, ROLE_SLOTS):
        side, place = divmod(slot - FINGERS, HAND_SLOTS)
        finger, phalanx = divmod(place, 3)
        curl = _RELAXED_DEG[phalanx] * (1 + _MORE_CURL_PER_FINGER * (finger - 1)) * (finger > 0)
        copy["relaxed"][slot] = quats.from_rotvec([0, 0, math.radians(curl) * (2 * side - 1)])
        # A finger that the source lacks goes with the nearest, so that a mitten can make a fist.
        others = [slot + 3 * (other - finger) for other in range(1, 5) if finger > 0]
        nearest = sorted((abs(other - slot), other) for other in others if tracked[other])
        copy["leader"][slot] = nearest[0][1] if nearest else slot

    copy["straightening"][: len(target.joints)] = straightening(source, target)
    copy["lean"] = max(lean_of(target) - lean_of(source), 0.0)
    copy["stride"] = bone_span(target, THIGH) / bone_span(source, THIGH)
    copy["lift"] = target.positions[FOOT, 1] - copy["stride"] * source.positions[FOOT, 1]


def bone_span(armature: Armature, upper: int) -> float:
    """The length of an upper and lower limb bone together, averaged over both sides."""
    ends = [upper + LIMB * side + k for side in (0, 1) for k in (1, 2)]
    return float(np.linalg.norm(armature.record["offset"][ends], axis=1).sum() / 2)


def _trunk(armature: Armature) -> tuple[dict[int, float], dict[int, float]]:
    """The back and the neck, each as slots with the height of their bones' middles, 0 to 1."""
    record, height = armature.record, armature.erect.translations[armature.joints, 1]
    height = height / armature.height_m
    chain = [slots.HEAD]
    while chain[0] != HIPS:
        chain.insert(0, int(record["parent"][chain[0]]))
    chest = slots.UPPER_ARM
    while chest not in chain:
        chest = int(record["parent"][chest])
    neck = chain.index(slots.NECK) if slots.NECK in chain else len(chain) - 1
    top = min(chain.index(chest), neck - 1)

    def middles(bones: list[int], edges: Floats) -> dict[int, float]:
        edges = np.maximum.accumulate(edges) + 1e-6 * np.arange(len(edges))
        places = ((edges[1:] + edges[:-1]) / 2 - edges[0]) / (edges[-1] - edges[0])
        return dict(zip(bones, places.tolist(), strict=True))

    back = middles(chain[: top + 1], height[[THIGH, *chain[1 : top + 1], slots.UPPER_ARM]])
    between = chain[top + 1 : -1]
    places = middles(between, height[chain[top + 1 :]]) if between else {}
    return back, {chain[top]: 0.0, **places, slots.HEAD: 1.0}


@routine
def copy_rotations(copy: Record) -> None:
    """Pose the target as the performer: local rotations, the hips' place, and world frames."""
    source, target, performed, pose = copy.source, copy.target, copy.performed, copy.pose
    arms = (arm_turn(copy, 0), arm_turn(copy, 1))
    for slot in range(FINGERS, ROLE_SLOTS):
        knuckle = (slot - FINGERS) % 3 == 0
        above = HAND + LIMB * ((slot - FINGERS) // HAND_SLOTS) if knuckle else slot - 1
        bend = quat(copy.relaxed, slot)
        leader = copy.leader[slot]
        if copy.tracked[leader]:
            before = quat(performed.turn, above if knuckle else leader - 1)
            bend = multiply(inverse(before), quat(performed.turn, leader))
            if not source.real[leader] and not knuckle:
                # A fingertip joint that was not captured bends with the joint before it.
                bend = from_rotvec(scale(to_rotvec(quat(pose.local, above)), 0.6))
        put(pose.local, slot, bend)
        base = quat(pose.turn, above)
        if knuckle:
            base = multiply(arms[(slot - FINGERS) // HAND_SLOTS], quat(performed.turn, above))
        put(pose.turn, slot, multiply(base, bend))

    for k in range(target.count):
        slot = target.order[k]
        parent = target.parent[slot]
        above_turn = quat(pose.turn, parent) if parent >= 0 else NO_TURN
        turn = above_turn
        if copy.first[slot] >= 0:
            turn = quat(performed.turn, copy.first[slot])
            if copy.blend[slot] > 0.0:
                onward = multiply(inverse(turn), quat(performed.turn, copy.second[slot]))
                turn = multiply(turn, from_rotvec(scale(to_rotvec(onward), copy.blend[slot])))
            if copy.straightening[slot] != 0.0:
                pitch = copy.straightening[slot] * bend_share(performed)
                turn = multiply(turn, from_rotvec((pitch, 0.0, 0.0)))
            if slots.COLLAR <= slot < FINGERS and (slot - slots.COLLAR) % LIMB:
                turn = multiply(arms[(slot - slots.COLLAR) // LIMB], turn)
        elif FINGERS <= slot < ROLE_SLOTS and target.real[slot]:
            turn = quat(pose.turn, slot)
        put(pose.turn, slot, turn)
        put(pose.local, slot, multiply(inverse(above_turn), turn))
        origin = vec(pose.at, parent) if parent >= 0 else (0.0, 0.0, 0.0)
        put(pose.at, slot, add(origin, rotate(above_turn, vec(target.offset, slot))))

    # Rigs put their hips bone anywhere, so travel is that of the point between the hip joints.
    goal = scale(add(vec(performed.at, THIGH), vec(performed.at, THIGH + LIMB)), 0.5 * copy.stride)
    shift = along(goal, add(vec(pose.at, THIGH), vec(pose.at, THIGH + LIMB)), -0.5)
    for slot in range(target.count):
        put(pose.at, slot, add(vec(pose.at, slot), add(shift, (0.0, copy.lift, 0.0))))


@routine
def share_twist(copy: Record) -> None:
    """Turn the slots that carry the limbs' skin, each by its share of its bone's twist."""
    target, pose = copy.target, copy.pose
    for bone in range(len(LIMB_BONES)):
        slot = LIMB_BONES[bone]
        turn, axis = quat(pose.local, slot + bone % 2), vec(target.direction, slot)
        angle = twist_angle(turn, axis)
        # Carry on past a half turn. At a whole one the limb is straight again, and starts anew.
        onward = angle + math.tau * round((copy.twist[bone] - angle) / math.tau)
        twist = copy.twist[bone] = onward if abs(onward) < math.tau else angle
        # So it must have unwound by then. A limb that is folded right back has no defined twist.
        unwound = min(abs(twist), _UNWINDING * (math.tau - abs(twist)))
        unfolded = fade(dot(rotate(turn, axis), axis), _FOLDED[0], _FOLDED[1])
        copy.shown_twist[bone] = math.copysign(unwound, twist) * unfolded
    for slot in range(ROLE_SLOTS, target.count):
        bone, parent = target.twist_of[slot], target.parent[slot]
        if bone >= 0:
            angle = copy.shown_twist[bone] * target.twist_share[slot]
            above = quat(pose.turn, parent)
            turn = from_rotvec(scale(vec(target.direction, slot), angle))
            put(pose.local, slot, turn)
            put(pose.turn, slot, multiply(above, turn))
            put(pose.at, slot, add(vec(pose.at, parent), rotate(above, vec(target.offset, slot))))


@routine
def copy_frame(
    copy: Record, rotations: Floats, translations: Floats, turns: Floats, places: Floats
) -> None:
    read_slots(copy.reader, copy.source, rotations, translations, copy.performed)
    copy_rotations(copy)
    share_twist(copy)
    write_slots(copy.writer, copy.pose, turns, places)


@realtime
def copy_frames(
    copies: Record, rotations: Floats, translations: Floats, turns: Floats, places: Floats
) -> None:
    """Copy a clip's (frames, tracks) rotations and translations into the target's tracks."""
    for frame in range(len(rotations)):
        copy_frame(copies[0], rotations[frame], translations[frame], turns[frame], places[frame])
