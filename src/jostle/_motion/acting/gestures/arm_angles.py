"""From a key to the angles of an arm, in the space of `keys`: a left arm on a chest at rest."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from jostle._body.mannequin import mannequin
from jostle._body.parts import Part
from jostle._body.roles import FINGERS, arm
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.ik import Reach, reach
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics
from jostle._motion.actor.gestures.keys import Arm
from jostle._motion.builtin.arm_placement import Grip, limb_of, settle
from jostle._motion.posture import ARM, arm_turns, change, posture, with_arm
from jostle._motion.puppet import Puppet, puppet_of, within

PALM = np.array([0.065, -0.016, 0.0])
"""The middle of the palm, from the wrist in the T-pose."""

# Wider than those of `posture`, which are for an arm that rests: shrug to deviate.
_LEAST = np.array([-12, -16, -70, -35, -85, 3, -88, -65, -28])
_MOST = np.array([28, 26, 190, 110, 100, 146, 88, 60, 18])
_X, _Y, _Z = np.eye(3)
_LIFT_M = 0.09
_MOST_BENT = np.radians(70.0)


@dataclass(frozen=True, eq=False)
class Placed:
    """A key as the model body takes it."""

    angles: Floats
    joints: Pose
    """Collarbone, shoulder, elbow and wrist."""
    anchor: int | None = None
    """The joint whose skin the hand lies on."""
    lift: Floats | None = None
    """For a hand that touches, the change of angles that takes it clear."""


@cache
def model() -> Puppet:
    """The body that keys are written for. Angles found on it hold for it at any size."""
    return puppet_of(mannequin())


def joints_of(angles: Floats) -> Pose:
    """(..., 4): collarbone, shoulder, elbow and wrist."""
    return forward_kinematics(_chain(), _bent(angles))


def limited(angles: Floats) -> Floats:
    result = angles.copy()
    result[..., ARM] = np.clip(angles[..., ARM], _LEAST, _MOST)
    return result


def reaching(angles: Floats, wrist: Floats, elbow: Floats, hand: Floats) -> Floats:
    """(..., angles) with the same collarbone and fingers, the wrist at a place, the elbow towards
    a direction and the hand at a rotation, as far as the joints go."""
    pose = _bent(angles)
    shoulder = forward_kinematics(_chain(), pose).translations[..., 1, :]
    wrist = shoulder + within(wrist - shoulder, 0.999 * model().arm_m("left"), 0.02)
    solved = reach(_chain(), pose, Reach((1, 2, 3), -_Y, wrist, elbow, hand)).pose
    upper, lower = np.moveaxis(quat.to_matrix(solved.rotations[..., 1:3, :]), -3, 0)
    end = quat.to_matrix(_unfolded(solved.rotations[..., 3, :]))
    # `posture.arm_turns`, undone.
    found = {
        "swing": 0.5 * np.pi + np.arctan2(upper[..., 1, 0], upper[..., 2, 0]),
        "spread": np.arcsin(np.clip(upper[..., 0, 0], -1, 1)) + np.radians(angles[..., 0]),
        "twist": np.arctan2(-upper[..., 0, 2], upper[..., 0, 1]),
        "elbow": np.arctan2(lower[..., 2, 0], lower[..., 0, 0]),
        "pronate": np.arctan2(end[..., 2, 1], end[..., 1, 1]),
        "flex": np.arcsin(np.clip(end[..., 0, 1], -1, 1)),
        "deviate": np.arctan2(-end[..., 0, 2], end[..., 0, 0]),
    }
    kept = 1.0 - change(**dict.fromkeys(found, 1.0))
    return limited(kept * angles + np.degrees(change(**found)))


def _unfolded(hand: Floats) -> Floats:
    """(..., 4) turns of a wrist, bent less where they would bend it past any limit. At a right
    angle its roll cannot be told from its deviation, and beyond that the roll seems reversed."""
    bend = quat.to_rotvec(quat.between(_X, quat.rotate(hand, _X)))
    size = np.maximum(np.linalg.norm(bend, axis=-1, keepdims=True), _MOST_BENT)
    return quat.multiply(quat.from_rotvec(bend * (_MOST_BENT / size - 1.0)), hand)


def elbow_of(joints: Pose) -> Floats:
    """(..., 3): the way that the elbow sticks out, even from a straight arm."""
    line = joints.translations[..., 3, :] - joints.translations[..., 1, :]
    return quat.unit(quat.cross(line, quat.rotate(joints.rotations[..., 1, :], -_Y)))


@cache
def placed(key: Arm) -> Placed:
    wrist = np.array(key.wrist, dtype=float)
    angles, anchor = _free(key, wrist), None
    if key.tie == "hand":
        for _ in range(2):
            wrist[0] -= _skin_of(angles)[model().skin.joints == model().roles["leftHand"], 0].min()
            angles = _free(key, wrist)
    elif key.tie == "skin":
        angles, anchor = _laid(key, angles)
    elif key.tie == "head":
        anchor = model().roles["head"]
    joints = joints_of(angles)
    if anchor is None:
        return Placed(angles, joints)
    hand = joints.rotations[3]
    outward = quat.rotate(hand, _Y) if key.tie == "skin" else _Z
    away = joints.translations[3] + _LIFT_M * outward
    return Placed(angles, joints, anchor, reaching(angles, away, elbow_of(joints), hand) - angles)


@cache
def _chain() -> Skeleton:
    places = np.array([model().at(role) for role in arm("left")])
    rest = Pose(np.diff(places, axis=0, prepend=0.0), quat.identity(4))
    return Skeleton(arm("left"), np.arange(-1, 3), rest)


def _bent(angles: Floats) -> Pose:
    turns = arm_turns("left", angles, _X + _Z)[1][..., :4, :]
    return Pose(np.broadcast_to(_chain().rest.translations, (*turns.shape[:-1], 3)), turns)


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
