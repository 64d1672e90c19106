"""Gaze, blinks and mood, on the joints of the mannequin's face."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jostle._body.mannequin.face import LID_TRAVEL_DEG
from jostle._body.mannequin.landmarks import mirror
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.easing import keyed
from jostle._core.skeleton import Pose, forward_kinematics

_MOST_GAZE_DEG = np.array([16.0, 21.0])  # up or down, and sideways


@dataclass(frozen=True, eq=False)
class Mood:
    """Each is a number or (frames,), and 0 at rest."""

    smile: Floats | float = 0.0
    """From -1, with the mouth turned down, to 1."""
    brows: Floats | float = 0.0
    """From -1, lowered, to 1, raised."""
    worry: Floats | float = 0.0
    """From -1, a scowl, to 1, with the brows' inner ends up."""
    doubt: Floats | float = 0.0
    """1 lifts the left brow and lowers the right; -1 the reverse."""
    lids: Floats | float = 0.0
    """From -0.2, wide, to 1, shut."""


def express(body: Character, pose: Pose, target: Floats, mood: Mood) -> Pose:
    """(frames, joints) poses with the eyes on a world point, (3,) or (frames, 3), as far as they
    turn, and the face in a mood. The lids follow the eyes."""
    index, head = body.skeleton.names.index, humanoid_of(body).roles["head"]
    world = forward_kinematics(body.skeleton, pose)
    rotations, still = pose.rotations.copy(), np.zeros(len(pose.rotations))

    def turn(joint: str, *degrees: Floats | float) -> None:
        rotvec = np.radians(np.stack([angle + still for angle in degrees], axis=-1))
        rotations[:, index(joint)] = quat.from_rotvec(rotvec)

    for side in SIDES:
        sign = mirror(side)[0]
        sight = target - world.translations[:, index(f"{side}Eye")]
        x, y, z = quat.rotate(quat.inverse(world.rotations[:, head]), sight).T
        wanted = np.degrees([np.arctan2(-y, np.hypot(x, z)), np.arctan2(x, z)]).T
        down, left = (wanted / (1.0 + (wanted / _MOST_GAZE_DEG) ** 4) ** 0.25).T
        turn(f"{side}Eye", down, left, 0.0)
        turn(f"{side}Lid", 0.7 * down + mood.lids * (LID_TRAVEL_DEG - 0.7 * down), 0.0, 0.0)
        lift = mood.brows + 0.7 * sign * mood.doubt + 0.3 * mood.worry
        turn(f"{side}Brow", -4.5 * lift, 0.0, -15.0 * sign * mood.worry)
    turn("mouth", 0.0, 0.0, 5.0 * mood.doubt)
    tipped = np.interp(mood.smile + still, [-1.0, 0.0, 1.0], [-80.0, 0.0, 50.0])
    smile = quat.from_rotvec(np.radians(np.outer(tipped, [1.0, 0.0, 0.0])))
    rotations[:, index("mouth")] = quat.multiply(rotations[:, index("mouth")], smile)
    return Pose(pose.translations, rotations)


def blinks(times_s: Floats, at_s: Sequence[float], lids: Floats | float = 0.0) -> Floats:
    """(frames,) for `Mood.lids`: these lids, shut for a moment at each time."""
    shut = sum(keyed(times_s, {t - 0.09: 0.0, t: 1.0, t + 0.17: 0.0}) for t in at_s)
    return np.asarray(lids + shut * (1.0 - lids))


def ahead(body: Character, left_deg: Floats | float = 0.0, up_deg: Floats | float = 0.0) -> Floats:
    """(..., 3): a far point, seen at these angles from straight ahead at eye level."""
    x, y = np.broadcast_arrays(np.tan(np.radians(left_deg)), np.tan(np.radians(up_deg)))
    far = 20.0 * np.stack([x, y, np.ones_like(x)], axis=-1)
    return np.asarray(humanoid_of(body).height_m * (far + np.array([0.0, 0.93, 0.0])))
