"""An arm and its hand as a vector of anatomical angles, in degrees.

Whatever lies between two such vectors is also a posture that an arm can take.
"""

import numpy as np

from jostle._body.hand_shapes import FINGER_ANGLES, finger_turns
from jostle._body.mannequin.rig import TWISTS
from jostle._body.roles import FINGERS, arm, finger
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.skeleton import Pose

_ANGLES = {  # hanging at ease; least; most; how many degrees give way as easily as one
    "shrug": (-5, -12, 22, 0.3),
    "hunch": (0, -14, 24, 0.3),  # the shoulder forward
    "swing": (-2, -50, 150, 1.0),  # the upper arm forward
    "spread": (7, -25, 80, 1.0),  # and outward
    "twist": (12, -55, 82, 1.0),  # and inward about itself
    "elbow": (15, 4, 138, 1.5),
    "pronate": (8, -75, 75, 1.2),
    "flex": (4, -55, 55, 0.7),  # the wrist, towards the palm
    "deviate": (-3, -26, 15, 0.4),  # and towards the thumb
    **FINGER_ANGLES,
}
ANGLES = tuple(_ANGLES)
AT_EASE, LEAST, MOST, GIVE = np.array(list(_ANGLES.values()), dtype=float).T
ARM = slice(0, list(_ANGLES).index("fan"))
"""The angles that place the hand."""

_NEIGHBOURS = np.diff(np.eye(len(_ANGLES))[-8:].reshape(2, 4, -1), axis=1).reshape(6, -1)
STIFFNESS = np.diag(GIVE**-2.0) + 1.5 * _NEIGHBOURS.T @ _NEIGHBOURS
"""(angles, angles): the discomfort of a change, as a quadratic form. Fingers like to agree."""

_X, _Y, _Z = np.eye(3)


def change(**degrees: Floats | float) -> Floats:
    """(..., angles) that are 0 but for those named. `knuckle` and `curl` name all four fingers'."""
    stems = [name.rstrip("0123") for name in _ANGLES]
    assert set(degrees) <= {*stems, *_ANGLES}
    values = [
        degrees.get(n, degrees.get(stem, 0.0)) for n, stem in zip(_ANGLES, stems, strict=True)
    ]
    return np.stack(np.broadcast_arrays(*values), axis=-1).astype(float)


def posture(**degrees: float) -> Floats:
    """(angles,) that are at ease but for those named."""
    return np.where(change(**dict.fromkeys(degrees, 1.0)), change(**degrees), AT_EASE)


def with_arm(body: Character, pose: Pose, side: str, angles: Floats) -> Pose:
    """A mannequin's pose with one arm at (..., angles). Leading axes broadcast."""
    names, turns = arm_turns(side, angles, humanoid_of(body).tips["leftThumbDistal"])
    shape = (*np.broadcast_shapes(angles.shape[:-1], pose.rotations.shape[:-2]), len(body.skeleton))
    rotations = np.broadcast_to(pose.rotations, (*shape, 4)).copy()
    rotations[..., [body.skeleton.names.index(name) for name in names], :] = turns
    return Pose(np.broadcast_to(pose.translations, (*shape, 3)), rotations)


def arm_turns(side: str, angles: Floats, left_thumb: Floats) -> tuple[list[str], Floats]:
    """The arm's roles and twist joints, and their (..., joints, 4) turns about the T-pose's axes.

    `left_thumb` is the way that the left thumb points in the T-pose.
    """
    named = dict(zip(_ANGLES, np.moveaxis(np.radians(angles), -1, 0)[..., None], strict=True))
    # Each joint turns up to three times, in order, as the left one would.
    turns = {
        "Shoulder": (named["hunch"] * -_Y, named["shrug"] * _Z),
        "UpperArm": (
            named["swing"] * -_X,
            (named["spread"] - named["shrug"] - 0.5 * np.pi) * _Z,
            named["twist"] * _X,
        ),
        "LowerArm": (named["elbow"] * -_Y,),
        "Hand": (named["pronate"] * _X, named["flex"] * -_Z, named["deviate"] * -_Y),
        **{twist: (share * named["pronate"] * _X,) for twist, share in TWISTS.items()},
    }
    rotvecs = np.zeros((3, *angles.shape[:-1], len(turns), 3))
    for joint, steps in enumerate(turns.values()):
        rotvecs[: len(steps), ..., joint, :] = steps
    a, b, c = quat.from_rotvec(rotvecs if side == "left" else rotvecs * [1.0, -1.0, -1.0])
    roles = [side + name for name in turns] + [r for name in FINGERS for r in finger(side, name)]
    fingers = finger_turns(side, angles[..., ARM.stop :], left_thumb)
    return roles, np.concatenate([quat.multiply(quat.multiply(a, b), c), fingers], axis=-2)


def wrist_of(body: Character, side: str) -> int:
    return humanoid_of(body).roles[arm(side)[3]]
