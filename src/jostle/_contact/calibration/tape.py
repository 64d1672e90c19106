"""Tape measurements: which there are, what is believable, and the joints that they imply."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real

import numpy as np

from jostle._body.likeness.joint_places import HAND_SHARE, Joint, Joints, joints_of, with_hands
from jostle._body.likeness.priors import BELIEVABLE_H, HEIGHTS_M
from jostle._body.mannequin import Shape, mannequin
from jostle._body.mannequin.landmarks import HEIGHT, HIP
from jostle._body.mannequin.shape import LIMITS
from jostle._core.errors import JostleError, worded

GIRTHS = ("chest", "waist", "hips", "thigh", "calf", "upper_arm", "head")
LENGTHS = ("arm_span", "inseam")
"""Of the skeleton, which a take gives better."""
TAPES = ("height", *GIRTHS, "hand", *LENGTHS)

_LENGTHS_H = {"arm_span": (0.85, 1.2), "inseam": (0.33, 0.56)}
_CROTCH_H = (HIP[1] - 0.827) / HEIGHT  # below the hip joints
_AVERAGE_H = {"chest": 0.535, "hips": 0.545}


def check_tape(tape: Mapping[str, float], height_m: float | None) -> None:
    """Refuse what is no measurement of a person. `height_m` is a take's, if there is one."""
    for name, value in tape.items():
        if name not in TAPES:
            raise JostleError(f"there is no tape measurement {name!r}; choose {', '.join(TAPES)}")
        if not isinstance(value, Real) or isinstance(value, bool):
            raise JostleError(f"tape: {name} is {value!r}; give a number of metres")
    height_m = tape.get("height", height_m)
    if height_m is None:
        height = worded(program="a height in `tape`", command="--height")
        raise JostleError(f"there is no take and no height; give a take, or {height} at the least")
    for name in (name for name in TAPES if name in tape):
        low, high = HEIGHTS_M
        if name != "height":
            low, high = (share * height_m for share in {**BELIEVABLE_H, **_LENGTHS_H}[name])
        if not low <= tape[name] <= high:
            whose = "" if name == "height" else f" for a height of {height_m:.2f} m"
            raise JostleError(
                f"tape: {name} of {tape[name]:g} m is not believable{whose}; give {low:.2f} to "
                f"{high:.2f} m, or name the unit, as in 94cm or 37in"
            )


def taped_joints(tape: Mapping[str, float]) -> Joints:
    """The joints of a person who has only been measured."""
    height_m = tape["height"]
    # A broad trunk carries its shoulders and hips further apart.
    ratios = [tape[name] / (share * height_m) for name, share in _AVERAGE_H.items() if name in tape]
    girth = float(np.clip(np.mean(ratios or [1.0]), *LIMITS["girth"]))
    hand_m = tape.get("hand", HAND_SHARE * height_m)
    joints = with_hands(joints_of(mannequin(Shape(height_m=height_m, girth=girth))), hand_m)
    shoulder, wrist, hip, ankle = (
        joints[f"left{role}"].at_m for role in ("UpperArm", "Hand", "UpperLeg", "Foot")
    )
    wrist_m = 0.5 * tape["arm_span"] - hand_m if "arm_span" in tape else wrist[0]
    hip_m = tape["inseam"] + _CROTCH_H * height_m if "inseam" in tape else hip[1]

    def moved(joint: Joint) -> Joint:
        x, y, z = joint.at_m
        out = np.interp(abs(x), [shoulder[0], wrist[0]], [0.0, wrist_m - wrist[0]])
        up = np.interp(y, [ankle[1], hip[1], 0.9 * shoulder[1]], [0.0, hip_m - hip[1], 0.0])
        return replace(joint, at_m=np.array([x + np.sign(x) * out, y + up, z]))

    return {name: moved(joint) for name, joint in joints.items()}
