"""A clip played through a stream, and gathered up again."""

import numpy as np

import jostle
from jostle._body.roles import SIDES
from jostle._contact.lookahead import blurred
from jostle._core.clip import clip_from_poses, poses
from jostle._core.ik import Reach, reach
from jostle._core.scene import played
from jostle._core.skeleton import forward_kinematics
from tests.support.bodies import with_only


def frames_of(motion):
    """(frames, joints) poses, which may be changed."""
    return poses(motion.skeleton, played(motion))


def gathered(stream, given, steps_s):
    rows = []
    for frame, dt_s in enumerate(np.broadcast_to(steps_s, len(given.rotations))):
        pose = stream.step(given[frame], dt_s)
        rows.append((pose.translations.copy(), pose.rotations.copy()))
    return jostle.Pose(*map(np.stack, zip(*rows, strict=True)))


def streamed(motion, character, given=None, **options):
    """The character with the streamed clip as its only one."""
    fps, given = played(motion).fps, frames_of(motion) if given is None else given
    result = gathered(jostle.Stream(motion, character, **options), given, 1 / fps)
    clip = clip_from_poses(character.skeleton, result, fps)
    return with_only(character, clip)


def shaken(motion, sigma_m, seed=0, drift_s=0.0):
    """Its poses with each wrist this far off along each axis, anew each frame or drifting."""
    given, roles, clip = frames_of(motion), motion.humanoid.roles, played(motion)
    random = np.random.default_rng(seed)
    for side in SIDES:
        noise = random.normal(size=(clip.frames, 3))
        if drift_s:
            noise = blurred(noise, drift_s * clip.fps)
        joints = tuple(roles[side + bone] for bone in ("UpperArm", "LowerArm", "Hand"))
        world = forward_kinematics(motion.skeleton, given)
        shoulder, elbow, wrist = (world.translations[:, joint] for joint in joints)
        target, pole = wrist + sigma_m * noise / noise.std(), elbow - (shoulder + wrist) / 2
        hinge = (0.0, -1.0 if side == "left" else 1.0, 0.0)
        goal = Reach(joints, np.array(hinge), target, pole, world.rotations[:, joints[2]])
        given = reach(motion.skeleton, given, goal).pose
    return given
