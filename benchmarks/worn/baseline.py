"""The plain way to wear a headset: an upright trunk under the head, and two-bone IK for each limb.

It is given more than jostle is: the wearer's own skeleton, and exactly where the wrists are.
"""

import numpy as np

from jostle._body.roles import SIDES, arm, leg
from jostle._core import quat
from jostle._core.character import Character, humanoid_of
from jostle._core.ik import Reach, reach
from jostle._core.skeleton import Pose, forward_kinematics, repeated

_X, _Y, _Z = np.eye(3)
_TURNING_S = 0.3
_NECK_SHARE = 0.5


def two_bone(body: Character, true: Pose, fps: float) -> Pose:
    """(frames, joints) poses from the head and the hands of as many world poses."""
    skeleton, roles, tpose = body.skeleton, humanoid_of(body).roles, humanoid_of(body).tpose
    rest, head, hips = forward_kinematics(skeleton, tpose), roles["head"], roles["hips"]
    looking = quat.multiply(true.rotations[:, head], quat.inverse(rest.rotations[head]))
    left = quat.rotate(looking, _X)
    headings = np.unwrap(np.arctan2(-left[:, 2], left[:, 0]))
    for frame in range(1, len(headings)):
        behind = headings[frame - 1] - headings[frame]
        headings[frame] += behind * np.exp(-1.0 / (fps * _TURNING_S))
    facing, pose = quat.from_rotvec(np.outer(headings, _Y)), repeated(tpose, len(headings))

    def turn(joint: int, by: np.ndarray) -> None:
        """Set a joint's turn in the world, from the T-pose."""
        above = quat.multiply(
            forward_kinematics(skeleton, pose).rotations[:, joint],
            quat.inverse(pose.rotations[:, joint]),
        )
        pose.rotations[:, joint] = quat.multiply(
            quat.inverse(above), quat.multiply(by, rest.rotations[joint])
        )

    turn(hips, facing)
    if "neck" in roles:
        turn(roles["neck"], quat.slerp(facing, looking, np.full(len(facing), _NECK_SHARE)))
    turn(head, looking)
    shift = true.translations[:, head] - forward_kinematics(skeleton, pose).translations[:, head]
    above = quat.multiply(rest.rotations[hips], quat.inverse(tpose.rotations[hips]))
    pose.translations[:, hips] += quat.rotate(quat.inverse(above), shift)

    at = forward_kinematics(skeleton, pose).translations
    for side, sign in zip(SIDES, (1.0, -1.0), strict=True):
        shoulder, elbow, wrist = (roles[role] for role in arm(side)[1:])
        hinge = quat.rotate(quat.inverse(rest.rotations[shoulder]), -sign * _Y)
        pole = quat.rotate(facing, [0.5 * sign, -1.0, -0.7])
        goal = Reach(
            (shoulder, elbow, wrist),
            hinge,
            true.translations[:, wrist],
            pole,
            true.rotations[:, wrist],
        )
        pose = reach(skeleton, pose, goal).pose
        hip, knee, ankle = (roles[role] for role in leg(side)[:3])
        under = at[:, hip] * [1, 0, 1] + rest.translations[ankle] * _Y
        hinge, flat = quat.rotate(quat.inverse(rest.rotations[hip]), _X), rest.rotations[ankle]
        goal = Reach(
            (hip, knee, ankle), hinge, under, quat.rotate(facing, _Z), quat.multiply(facing, flat)
        )
        pose = reach(skeleton, pose, goal).pose
    return pose
