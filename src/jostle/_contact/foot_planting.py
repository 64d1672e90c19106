"""Keeping feet planted under a change that grows over a clip."""

from dataclasses import replace

import numpy as np

from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.ik import Reach, reach
from jostle._core.joint_tracks import world_track
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics, local_pose

_STILL = 0.02  # body heights a second: a foot that never moves takes its change evenly
_KNEE_LEAD = 0.001  # body heights forward, which gives a straight leg a side to bend to
_LEG = ("UpperLeg", "LowerLeg", "Foot")


def replanted(body: Character, before: Clip, after: Clip) -> Clip:
    """`after`, which starts as `before`, with each foot getting to its end only as it moves."""
    humanoid, rotations = humanoid_of(body), after.rotations.copy()
    tpose = forward_kinematics(body.skeleton, humanoid.tpose)
    for side in SIDES:
        joints = [humanoid.roles[side + bone] for bone in _LEG]
        tracks = [world_track(body.skeleton, after, joint) for joint in joints]
        foot, end = world_track(body.skeleton, before, joints[2]), tracks[2][-1]
        steps = np.linalg.norm(np.diff(foot.translations, axis=0), axis=1) / humanoid.height_m
        effort = np.append(0.0, np.cumsum((steps * before.fps) ** 2 + _STILL**2))
        share = (effort / effort[-1])[:, None]
        turn = quat.to_rotvec(quat.multiply(end.rotations, quat.inverse(foot.rotations[-1])))
        goal = Pose(
            foot.translations + share * (end.translations - foot.translations[-1]),
            quat.multiply(quat.from_rotvec(share * turn), foot.rotations),
        )
        lead = quat.rotate(quat.inverse(tpose.rotations[joints[0]]), [0, 0, humanoid.height_m])
        for joint, change in zip(joints, _changes(tracks, goal, _KNEE_LEAD * lead), strict=True):
            for slot in np.flatnonzero(after.rotated == joint):
                rotations[:, slot] = quat.multiply(rotations[:, slot], change)
    return replace(after, rotations=rotations)


def _changes(tracks: list[Pose], goal: Pose, lead_m: Floats) -> Floats:
    """(3, frames, 4): turns of a leg's joints in their own frames. `lead_m` is in the thigh's."""
    world = Pose(
        np.stack([track.translations for track in tracks], axis=1),
        np.stack([track.rotations for track in tracks], axis=1),
    )
    leg = Skeleton(_LEG, np.array([-1, 0, 1]), world[0])
    hip, knee, ankle = (track.translations for track in tracks)
    line, thigh = quat.unit(ankle - hip), tracks[0].rotations
    normal = quat.unit(np.cross(knee - hip + quat.rotate(thigh, lead_m), line))
    hinge, local = quat.rotate(quat.inverse(thigh), normal), local_pose(leg, world)
    # A nearly straight leg keeps about its length, since its knee would snap for a small change.
    upper, lower, span, far = (
        np.linalg.norm(v, axis=1, keepdims=True)
        for v in (knee - hip, ankle - knee, ankle - hip, goal.translations - hip)
    )
    slack = np.maximum(upper + lower - span, 1e-9)
    target = hip + quat.unit(goal.translations - hip) * (span + _soft(far - span, slack / 2))
    wanted = Reach((0, 1, 2), hinge, target, np.cross(line, normal), goal.rotations)
    solved = reach(leg, local, wanted).pose
    return quat.multiply(quat.inverse(local.rotations), solved.rotations).swapaxes(0, 1)


def _soft(value: Floats, limit: Floats) -> Floats:
    return np.asarray(limit * np.tanh(value / limit))
