"""Clean clips on the mannequin, and ways to plant a fault of known time, place and size."""

from dataclasses import replace
from functools import cache

import numpy as np

from jostle._api.loading import load
from jostle._core import quat
from jostle._core.clip import clip_from_poses, cut, poses
from jostle._core.skeleton import Pose, forward_kinematics

X, Y, Z = np.eye(3)
builtin = cache(lambda name: load(f"builtin:{name}"))


def clip_of(character):
    return character.clips[next(iter(character.clips))]


def with_only(character, clip):
    return replace(character, clips={"take": clip}, default_clip=None)


def played(character, pose, fps):
    return with_only(character, clip_from_poses(character.skeleton, pose, fps))


def resampled(character, fps=None, start_s=0.0, end_s=None):
    return with_only(character, cut(clip_of(character), start_s, end_s, fps))


def standing(fps=30.0, duration_s=3.0):
    """The T-pose, held."""
    body, frames = builtin("average"), round(duration_s * fps) + 1
    tpose = body.humanoid.tpose
    held = (np.tile(each, (frames, 1, 1)) for each in (tpose.translations, tpose.rotations))
    return played(body, Pose(*held), fps)


def times_of(character):
    return np.arange(clip_of(character).frames) / clip_of(character).fps


def rise(character, start_s, end_s):
    """(frames,): eases from 0 to 1 between these times."""
    share = np.clip((times_of(character) - start_s) / (end_s - start_s), 0.0, 1.0)
    return share * share * (3.0 - 2.0 * share)


def during(character, start_s, end_s, ease_s=0.3):
    """(frames,): 1 between these times, easing in before them and out after."""
    return rise(character, start_s - ease_s, start_s) - rise(character, end_s, end_s + ease_s)


def turned(character, role, axis, degrees):
    """With a joint turned by (frames,) degrees more, about an axis of the T-pose."""
    skeleton, humanoid, clip = character.skeleton, character.humanoid, clip_of(character)
    joint, pose = humanoid.roles[role], poses(skeleton, clip)
    world = forward_kinematics(skeleton, humanoid.tpose).rotations[joint]
    own_axis = quat.rotate(quat.inverse(world), axis)
    turn = quat.from_rotvec(np.radians(degrees * np.ones(clip.frames))[:, None] * own_axis)
    pose.rotations[:, joint] = quat.multiply(pose.rotations[:, joint], turn)
    return played(character, pose, clip.fps)


def moved(character, direction, metres):
    """With the whole body moved by (frames,) metres."""
    skeleton, clip = character.skeleton, clip_of(character)
    pose = poses(skeleton, clip)
    shift = (metres * np.ones(clip.frames))[:, None, None] * direction
    pose.translations[:, skeleton.parents < 0] += shift
    return played(character, pose, clip.fps)


def place_of(character, role):
    """(frames, 3)."""
    world = forward_kinematics(character.skeleton, poses(character.skeleton, clip_of(character)))
    return world.translations[:, character.humanoid.roles[role]]


@cache
def walk_in_place():
    """The steady middle of the built-in walk without its travel, and the speed taken out."""
    walk = builtin("walk")
    duration_s = clip_of(walk).duration_s
    walk = resampled(walk, None, 0.3 * duration_s, 0.7 * duration_s)
    speed_m_s = np.polyfit(times_of(walk), place_of(walk, "hips")[:, 2], 1)[0]
    return moved(walk, Z, -speed_m_s * times_of(walk)), speed_m_s


def found(report, rule):
    return [finding for finding in report.findings if finding.rule == rule]


def places(report):
    return sorted((finding.rule, finding.part) for finding in report.findings)


def span(finding):
    return finding.start_s, finding.end_s
