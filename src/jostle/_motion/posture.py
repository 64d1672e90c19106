"""An arm and its hand as a vector of anatomical angles, in degrees.

Whatever lies between two such vectors is also a posture that an arm can take.
"""

import numpy as np

from jostle._body.hand_shapes import FINGER_ANGLES, about, turn_fingers
from jostle._body.mannequin.landmarks import curl_axis
from jostle._body.mannequin.rig import TWISTS
from jostle._body.roles import FINGERS, SIDES, arm, finger
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.compiled import realtime, routine
from jostle._core.skeleton import Pose
from jostle._core.vec import Quat, Vec, multiply, put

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

_TWISTS, _HAND = tuple(TWISTS.values()), ARM.stop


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


def arm_joints(side: str) -> list[str]:
    """The roles from the collarbone to the wrist, the twist joints, and the fingers' roles."""
    fingers = (role for name in FINGERS for role in finger(side, name))
    return [*arm(side), *(side + name for name in TWISTS), *fingers]


def arm_turns(side: str, angles: Floats, left_thumb: Floats) -> tuple[list[str], Floats]:
    """`arm_joints`, and their (..., joints, 4) turns about the T-pose's axes.

    `left_thumb` is the way that the left thumb points in the T-pose.
    """
    names, rows = arm_joints(side), np.array(angles, dtype=float, order="C")
    turns, axis = (
        np.empty((*rows.shape[:-1], len(names), 4)),
        curl_axis("Thumb", quat.unit(left_thumb)),
    )
    _turn_arms(
        turns.reshape(-1, len(names), 4),
        np.arange(len(names)),
        SIDES.index(side),
        rows.reshape(-1, len(ANGLES)),
        tuple(axis.tolist()),
    )
    return names, turns


@routine
def collar_turn(side: int, a: Floats) -> Quat:
    return multiply(about(side, 0.0, -a[1], 0.0), about(side, 0.0, 0.0, a[0]))


@routine
def turn_arm(turns: Floats, joints: Ints, side: int, a: Floats, thumb_axis: Vec) -> None:
    """Put the turns of `arm_joints` in these rows, from an arm's angles. Side 0 is the left."""
    shrug, swing, spread, twist, elbow = a[0], a[2], a[3], a[4], a[5]
    pronate, flex, deviate = a[6], a[7], a[8]
    put(turns, joints[0], collar_turn(side, a))
    turn = multiply(about(side, -swing, 0.0, 0.0), about(side, 0.0, 0.0, spread - shrug - 90.0))
    put(turns, joints[1], multiply(turn, about(side, twist, 0.0, 0.0)))
    put(turns, joints[2], about(side, 0.0, -elbow, 0.0))
    turn = multiply(about(side, pronate, 0.0, 0.0), about(side, 0.0, 0.0, -flex))
    put(turns, joints[3], multiply(turn, about(side, 0.0, -deviate, 0.0)))
    for k in range(len(_TWISTS)):
        put(turns, joints[4 + k], about(side, _TWISTS[k] * pronate, 0.0, 0.0))
    turn_fingers(turns, joints[4 + len(_TWISTS) :], side, a[_HAND:], thumb_axis)


@realtime
def _turn_arms(turns: Floats, joints: Ints, side: int, angles: Floats, thumb_axis: Vec) -> None:
    for k in range(len(angles)):
        turn_arm(turns[k], joints, side, angles[k], thumb_axis)


def wrist_of(body: Character, side: str) -> int:
    return humanoid_of(body).roles[arm(side)[3]]
