"""Simulated devices, moved by hand or worn by a clip."""

from functools import cache

import numpy as np

import jostle
from jostle._core import quat
from jostle._core.scene import played
from jostle._core.skeleton import Pose, forward_kinematics
from tests.support.bodies import builtin

ALL = ("hips", "feet", "elbows")


@cache
def _headset(avatar, trackers):
    headset = jostle.Headset(builtin(avatar), springs=False)
    headset.calibrate(arms_out(trackers))
    return headset


def worn_by(avatar="average", trackers=()):
    """A headset that is calibrated for the average body, with no past."""
    _headset(avatar, trackers).reset()
    return _headset(avatar, trackers)


def arms_out(trackers=(), body=None):
    body = body or builtin("average")
    return jostle.simulated_devices(body, body.humanoid.tpose, trackers=trackers)


@cache
def at_ease(trackers=()):
    clap = builtin("clap")
    return jostle.simulated_devices(clap, jostle.pose_at(clap, 0.0), trackers=trackers)


def moved(devices, by=(0, 0, 0), turn_deg=0.0):
    turn = quat.about((0, 1, 0), turn_deg)
    return {
        name: Pose(quat.rotate(turn, d.translations) + by, quat.multiply(turn, d.rotations))
        for name, d in devices.items()
    }


def eased(time_s, start_s, end_s):
    share = np.clip((time_s - start_s) / (end_s - start_s), 0.0, 1.0)
    return share * share * (3.0 - 2.0 * share)


def of_clip(name, fps, trackers=()):
    """Its devices in each frame, and the true places of its joints by role."""
    motion = builtin(name)
    poses = [jostle.pose_at(motion, t) for t in np.arange(0, played(motion).duration_s, 1 / fps)]
    frames = [jostle.simulated_devices(motion, pose, trackers=trackers) for pose in poses]
    return frames, by_role(motion, poses)


def by_role(character, poses):
    stacked = Pose(
        *map(np.stack, zip(*((p.translations, p.rotations) for p in poses), strict=True))
    )
    at = forward_kinematics(character.skeleton, stacked).translations
    return {role: at[:, joint] for role, joint in character.humanoid.roles.items()}


def played_on(headset, frames, fps, each=lambda: None, avatar="average"):
    """The avatar's joints by role, as (frames, 3)."""
    poses = []
    for devices in frames:
        pose = headset.step(devices, 1 / fps)
        poses.append(Pose(pose.translations.copy(), pose.rotations.copy()))
        each()
    return by_role(builtin(avatar), poses)
