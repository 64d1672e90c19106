"""From a key to the angles of an arm, in the space of `keys`: a left arm on a chest at rest."""

import math
from functools import cache

import numpy as np

from jostle._body import armature as slots
from jostle._body.parts import Part
from jostle._body.roles import FINGERS, arm
from jostle._core import quat, vec
from jostle._core.arrays import Floats
from jostle._core.compiled import realtime, routine
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics
from jostle._core.vec import Quat, Record, Vec, inverse, multiply, rotate
from jostle._motion.actor.figure import clamp, new_figure, performer
from jostle._motion.actor.gestures.keys import TIES, Arm
from jostle._motion.actor.posing import limb_turn
from jostle._motion.builtin.arm_placement import Grip, limb_of, settle
from jostle._motion.posture import ANGLES, ARM, arm_turns, collar_turn, posture, with_arm
from jostle._motion.puppet import Puppet, puppet_of

PALM = (0.065, -0.016, 0.0)
"""The middle of the palm, from the wrist in the T-pose."""

ARM_KEY = np.dtype(
    [
        ("angles", "f8", len(ANGLES)),
        ("tie", "i8"),  # in `TIES`
        ("anchor", "i8"),  # the joint whose skin the hand lies on, or -1
        ("lift", "f8", ARM.stop),  # the change of angles that then takes it clear
        ("shoulder", "f8", (1, 3)),  # from the upper chest
        ("wrist", "f8", (1, 3)),  # from the anchor, or else from the shoulder
        ("elbow", "f8", (1, 3)),  # the way that it sticks out
        ("hand", "f8", (1, 4)),
        ("most_out_deg", "f8"),  # how far outward it can be aimed
        ("beside", "f8"),
    ],
    align=True,
)

# Wider than those of `posture`, which are for an arm that rests: shrug to deviate.
_LEAST = (-12.0, -16.0, -70.0, -35.0, -85.0, 3.0, -88.0, -65.0, -28.0)
_MOST = (28.0, 26.0, 190.0, 110.0, 100.0, 146.0, 88.0, 60.0, 18.0)
_X, _Y, _Z = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
_HINGE = (0.0, -1.0, 0.0)
_LIFT_M = 0.09
_MOST_BENT = math.radians(70.0)
_MOST_OUT_DEG, _LEAST_OUT_DEG = 80.0, 35.0  # from straight ahead


@routine
def limit(angles: Floats) -> None:
    for k in range(len(_LEAST)):
        angles[k] = clamp(angles[k], _LEAST[k], _MOST[k])


@routine
def reach_for(f: Record, angles: Floats, wrist: Vec, elbow: Vec, hand: Quat) -> None:
    """Change the angles to put the wrist at a place from the shoulder, the elbow towards a
    direction and the hand at a rotation, as far as the joints go. It undoes `posture.turn_arm`."""
    turn, folded = limb_turn(f, slots.UPPER_ARM, wrist, elbow, _HINGE)
    upper = multiply(inverse(collar_turn(0, angles)), turn)
    forearm = multiply(turn, vec.from_rotvec(vec.scale(_HINGE, folded)))
    end = _unfolded(multiply(inverse(forearm), hand))
    bone, back = rotate(upper, _X), rotate(end, _Y)
    angles[2] = 90.0 + math.degrees(math.atan2(bone[1], bone[2]))
    angles[3] = math.degrees(math.asin(clamp(bone[0], -1.0, 1.0))) + angles[0]
    angles[4] = math.degrees(math.atan2(-rotate(upper, _Z)[0], rotate(upper, _Y)[0]))
    angles[5] = math.degrees(folded)
    angles[6] = math.degrees(math.atan2(back[2], back[1]))
    angles[7] = math.degrees(math.asin(clamp(back[0], -1.0, 1.0)))
    angles[8] = math.degrees(math.atan2(-rotate(end, _Z)[0], rotate(end, _X)[0]))
    limit(angles)


@routine
def _unfolded(hand: Quat) -> Quat:
    """The turn of a wrist, bent less where it would bend it past any limit. At a right angle its
    roll cannot be told from its deviation, and beyond that the roll seems reversed."""
    bend = vec.to_rotvec(vec.between(_X, rotate(hand, _X)))
    less = _MOST_BENT / max(vec.length(bend), _MOST_BENT) - 1.0
    return multiply(vec.from_rotvec(vec.scale(bend, less)), hand)


@realtime
def _reach(figures: Record, angles: Floats, wrist: Vec, elbow: Vec, hand: Quat) -> None:
    reach_for(figures[0], angles, wrist, elbow, hand)


@cache
def model() -> Puppet:
    """The body that keys are written for."""
    return puppet_of(performer())


def joints_of(angles: Floats) -> Pose:
    """(4,): collarbone, shoulder, elbow and wrist."""
    turns = arm_turns("left", angles, np.add(_X, _Z))[1][:4]
    return forward_kinematics(_chain(), Pose(_chain().rest.translations, turns))


def reaching(angles: Floats, wrist: Floats, elbow: Floats, hand: Floats) -> Floats:
    """The angles as `reach_for` changes them, for a wrist in the space of `keys`."""
    goals = wrist - joints_of(angles).translations[1], elbow, hand
    found = angles.copy()
    _reach(_figure(), found, *(tuple(map(float, goal)) for goal in goals))  # type: ignore[arg-type]
    return found


def elbow_of(joints: Pose) -> Floats:
    """The way that the elbow sticks out, even from a straight arm."""
    line = joints.translations[3] - joints.translations[1]
    return quat.unit(quat.cross(line, quat.rotate(joints.rotations[1], _HINGE)))


def placed(key: Arm) -> Record:
    """An `ARM_KEY`: the key as the model body takes it."""
    row, wrist = np.zeros(1, ARM_KEY)[0], np.array(key.wrist, dtype=float)
    angles, anchor = _free(key, wrist), -1
    if key.tie == "hand":
        for _ in range(2):
            wrist[0] -= _skin_of(angles)[model().skin.joints == model().roles["leftHand"], 0].min()
            angles = _free(key, wrist)
    elif key.tie == "skin":
        angles, anchor = _laid(key, angles)
    elif key.tie == "head":
        anchor = model().roles["head"]
    joints = joints_of(angles)
    (_, shoulder, elbow, wrist), hand = joints.translations, joints.rotations[3]
    row["angles"], row["tie"], row["anchor"] = angles, TIES.index(key.tie), anchor
    row["shoulder"], row["wrist"] = shoulder - model().at("upperChest"), wrist - shoulder
    row["elbow"], row["hand"], row["beside"] = elbow_of(joints), hand, key.beside
    # An elbow must stay ahead of the shoulders, or nothing would lie between two keys' angles.
    x, _, z = elbow - shoulder
    most_deg = _MOST_OUT_DEG - math.degrees(math.atan2(x, z))
    row["most_out_deg"] = min(max(most_deg, _LEAST_OUT_DEG), _MOST_OUT_DEG)
    if anchor >= 0:
        away = wrist + _LIFT_M * np.array(quat.rotate(hand, _Y) if key.tie == "skin" else _Z)
        row["lift"] = (reaching(angles, away, elbow_of(joints), hand) - angles)[ARM]
        row["wrist"] = wrist - model().tpose.translations[anchor]
    return row


_figure = cache(new_figure)


@cache
def _chain() -> Skeleton:
    places = np.array([model().at(role) for role in arm("left")])
    rest = Pose(np.diff(places, axis=0, prepend=0.0), quat.identity(4))
    return Skeleton(arm("left"), np.arange(-1, 3), rest)


def _free(key: Arm, wrist: Floats) -> Floats:
    _, up, forward = (wrist - model().at("leftUpperArm")) / model().arm_m("left")
    shrug = key.shrug + np.interp(up, [-0.6, 0.0, 1.0], [-4.0, 1.0, 18.0])
    angles = posture(shrug=shrug, hunch=key.hunch + 7.0 * forward, **key.shape)
    elbow = np.array(key.elbow, dtype=float)
    fingers = quat.unit(key.fingers or _X)
    if key.fingers is None:
        forearm = joints_of(reaching(angles, wrist, elbow, quat.IDENTITY)).rotations[2]
        fingers = quat.rotate(forearm, _X)
    thumb = quat.unit(np.cross(key.palm, fingers))
    hand = quat.from_matrix(np.column_stack([fingers, np.cross(thumb, fingers), thumb]))
    return reaching(angles, wrist, elbow, hand)


def _skin_of(angles: Floats) -> Floats:
    body = model().body
    return model().skin.posed(model().world(with_arm(body, body.skeleton.rest, "left", angles)))


def _laid(key: Arm, angles: Floats) -> tuple[Floats, int]:
    """The angles with the palm on the skin that is nearest to it, and that skin's joint."""
    puppet, wrist = model(), joints_of(angles)[3]
    palm = wrist.translations + quat.rotate(wrist.rotations, PALM)
    distances = np.linalg.norm(puppet.points - palm, axis=1)
    spot = int(np.where(puppet.skin.parts <= Part.HEAD, distances, np.inf).argmin())
    grip = Grip(angles, "Palm", spot, ("Palm", *FINGERS[1:]), key.fingers)
    settled, _ = settle(limb_of(puppet.body, "left"), puppet.body.skeleton.rest, grip, angles)
    return settled, int(puppet.skin.joints[spot])
