"""Who wears the devices and how, found from one moment of standing with the arms out."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from jostle._body import armature as slots
from jostle._body.mannequin import Shape, mannequin
from jostle._body.mannequin.shape import LIMITS
from jostle._contact.fit_cache import fit_of
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.errors import JostleError
from jostle._core.skeleton import Pose
from jostle._motion.headset.build import eyes_of
from jostle._motion.headset.points import ANKLE, ELBOW, EYES, NAMES, PELVIS, WRIST

GRIP_M = 0.075
"""From a wrist to the middle of its fist, along the hand."""
_UNDER_PALM_M, _GRIP_TILT_DEG = 0.025, 30.0
_X, _Y, _Z = np.eye(3)
_MIRROR = np.array([-1.0, 1.0, 1.0])
_STANDING_SPAN = 1.18  # the widest that arms are for the eyes' height, of the average's
_HOW = "stand upright and look ahead, with both arms straight out to the sides"


@dataclass(frozen=True, eq=False)
class Wearer:
    """What `Headset.calibrate` found. Give it to another `Headset` to change the avatar."""

    height_m: float
    eyes_m: float
    """Their height when standing."""
    arms: float
    """Their length, as a factor on the average for that height."""
    seated: bool
    """Whether the arms were too long for the eyes' height, so that the height is from the arms."""
    mounts: Mapping[str, Pose] = field(repr=False)
    """For each device, the turn from it to the part that it is on, and the way to that part's
    joint in the part's frame."""


def usual_mounts(grip_m: float = GRIP_M) -> dict[str, Pose]:
    """OpenXR's view and grip poses. The fist's tilt and place on the hand are our own guesses."""
    mounts = {NAMES[EYES]: Pose(np.zeros(3), quat.about(_Y, 180.0))}
    for side, sign in enumerate((1.0, -1.0)):
        thumbward = quat.rotate(quat.about(_Y, sign * _GRIP_TILT_DEG), _Z)
        axes = -sign * _Y, np.cross(thumbward, sign * _Y), -thumbward
        to_wrist = np.array([-sign * grip_m, _UNDER_PALM_M * grip_m / GRIP_M, 0.0])
        mounts[NAMES[WRIST + side]] = Pose(to_wrist, quat.from_matrix(np.array(axes)))
    return mounts


def body_of(wearer: Wearer | None) -> Character:
    """The mannequin with the wearer's arms. Its size does not matter."""
    return mannequin(Shape(arms=1.0 if wearer is None else round(wearer.arms, 2)))


def on_part(device: Pose, mount: Pose) -> Pose:
    turn = quat.multiply(quat.unit(device.rotations), mount.rotations)
    return Pose(device.translations + quat.rotate(turn, mount.translations), turn)


def stance_of(head: Pose, hands: Floats) -> tuple[Floats, str]:
    """The turn of one whose hands are at these (2, 3) places, and how it is not with arms out."""
    across, eyes = hands[0] - hands[1], head.translations
    facing = quat.about(_Y, math.degrees(math.atan2(-across[2], across[0])))
    left, right = quat.rotate(quat.inverse(facing), hands - eyes)
    span, ahead = float(np.linalg.norm(across)), quat.rotate(quat.unit(head.rotations), -_Z)
    faults = {
        f"the headset is {eyes[1]:.2f} m over the floor": eyes[1] < 0.35 * max(span, 1.0),
        f"the hands are only {span:.2f} m apart": span < 0.72 * eyes[1],
        "the left hand is on the right": ahead @ quat.rotate(facing, _Z) < -0.8,
        "the head does not face ahead": ahead @ quat.rotate(facing, _Z) < 0.8,
        "the hands are not level with the shoulders": max(
            abs(left[1] / span + 0.14), abs(right[1] / span + 0.14)
        )
        > 0.12,
        "the hands are not to either side": max(abs(left[0] + right[0]), abs(left[2] + 0.04 * span))
        > 0.15 * span,
    }
    return facing, next((fault for fault, holds in faults.items() if holds), "")


def calibrated(
    devices: Mapping[str, Pose], wrists: Mapping[str, Floats], grip_m: float, body: Character | None
) -> Wearer:
    """From sound poses by name. `wrists` has those of the hands that are tracked by their joints.

    `body` is the wearer's, if that is known.
    """
    hands, mounts = NAMES[WRIST:PELVIS], usual_mounts(grip_m)
    if lacking := [name for name in NAMES[:PELVIS] if name not in {*devices, *wrists}]:
        raise JostleError(f"calibration needs `{lacking[0]}`, which is not tracked; {_HOW}")
    held = np.array([wrists[n] if n in wrists else devices[n].translations for n in hands])
    eyes = devices[NAMES[EYES]].translations
    facing, fault = stance_of(devices[NAMES[EYES]], held)
    if fault:
        raise JostleError(f"calibration failed, because {fault}; {_HOW}")

    at, own_eyes = _landmarks(body or body_of(None))
    beyond = sum(grip_m for name in hands if name not in wrists)
    usual_span = 2.0 * at[slots.HAND, 0] / own_eyes[1]
    by_arms_m = (np.linalg.norm(held[0] - held[1]) - beyond) / usual_span
    seated = bool(by_arms_m > _STANDING_SPAN * eyes[1])
    eyes_m = float(by_arms_m if seated else eyes[1])
    size = eyes_m / own_eyes[1]
    at = eyes + quat.rotate(facing, (at - own_eyes) * size)

    lengths = []
    for side, name in enumerate(hands):
        shoulder, elbow, wrist = at[slots.UPPER_ARM + slots.LIMB * side :][:3]
        # Rigs and people differ in how far the eyes are ahead of the shoulders.
        shoulder = shoulder + quat.rotate(facing, _Z) * (
            quat.rotate(facing, _Z) @ (held[side] - shoulder)
        )
        line, sign = held[side] - shoulder, 1.0 - 2.0 * side
        level = quat.multiply(quat.between(quat.rotate(facing, sign * _X), line), facing)
        if name not in wrists:
            mounts[name] = _hand_mount(devices[name], mounts[name], facing, sign)
        reach = np.linalg.norm(line) - grip_m * (name not in wrists)
        lengths.append(reach / np.linalg.norm(wrist - at[slots.UPPER_ARM + slots.LIMB * side]))
        if (worn := devices.get(NAMES[ELBOW + side])) is not None:
            share = np.linalg.norm(elbow - shoulder) / np.linalg.norm(wrist - shoulder)
            mounts[NAMES[ELBOW + side]] = _mount(
                worn, shoulder + share * reach * quat.unit(line), level
            )
        if (worn := devices.get(NAMES[ANKLE + side])) is not None:
            ankle, left = at[slots.FOOT + slots.LIMB * side], quat.rotate(facing, _X)
            ankle = ankle + left * (left @ (worn.translations - ankle))  # feet may be apart
            mounts[NAMES[ANKLE + side]] = _mount(worn, ankle, facing)
    if (worn := devices.get(NAMES[PELVIS])) is not None:
        mounts[NAMES[PELVIS]] = _mount(
            worn, at[[slots.THIGH, slots.THIGH + slots.LIMB]].mean(0), facing
        )
    if seated and set(mounts) & set(NAMES[PELVIS:ELBOW]):
        raise JostleError(f"trackers on the hips or feet cannot be calibrated seated; {_HOW}")
    return Wearer(
        float(size), eyes_m, float(np.clip(np.mean(lengths), *LIMITS["arms"])), seated, mounts
    )


def _landmarks(body: Character) -> tuple[Floats, Floats]:
    return fit_of(body, skin=True).armature.positions[: slots.FINGERS], eyes_of(body)


def _mount(device: Pose, joint: Floats, turn: Floats) -> Pose:
    to_joint = quat.rotate(quat.inverse(turn), joint - device.translations)
    return Pose(to_joint, quat.multiply(quat.inverse(quat.unit(device.rotations)), turn))


def _hand_mount(device: Pose, usual: Pose, facing: Floats, sign: float) -> Pose:
    """The hand is level. Its palm faces down, unless the controller says that it is rolled."""
    back = quat.rotate(quat.multiply(quat.inverse(facing), on_part(device, usual).rotations), _Y)
    roll_deg = math.degrees(math.atan2(back[2], back[1]))
    is_usual = abs(back[0]) < 0.6 and -125.0 < roll_deg < 45.0
    turn = quat.multiply(facing, quat.about(_X, roll_deg if is_usual else 0.0))
    return Pose(usual.translations, _mount(device, device.translations, turn).rotations)
