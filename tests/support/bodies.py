"""Built-in bodies and motions, made once, and joint positions to compare them by."""

from dataclasses import replace
from functools import cache

import numpy as np

import jostle
from jostle._body.mannequin import PRESETS, mannequin
from jostle._body.roles import LIMB_BONES
from jostle._core import quat
from jostle._core.clip import clip_from_poses, poses
from jostle._core.mesh import Mesh
from jostle._core.skeleton import Pose, forward_kinematics


@cache
def builtin(name):
    return jostle.load(f"builtin:{name}")


def shaped(**factors):
    return mannequin(replace(PRESETS["average"], **factors))


def clip_of(character):
    return character.clips[character.default_clip or next(iter(character.clips))]


def world(character, frames=slice(None)):
    return forward_kinematics(
        character.skeleton, poses(character.skeleton, clip_of(character), frames)
    )


def joints(character, *roles):
    """(frames, roles, 3)."""
    return world(character).translations[:, [character.humanoid.roles[role] for role in roles]]


def degrees_between(a, b):
    return np.degrees(np.arccos(np.clip(np.sum(quat.unit(a) * quat.unit(b), axis=-1), -1, 1)))


def bone_errors_deg(source, result):
    """(frames, the eight limb bones)."""
    starts, ends = zip(*LIMB_BONES, strict=True)
    return degrees_between(*(joints(c, *ends) - joints(c, *starts) for c in (source, result)))


def acted(character, frames, fps=30.0, **turns_deg):
    """The character with a clip in which each named role has a rotation vector, or one a frame."""
    tpose = character.humanoid.tpose
    rotations = np.tile(tpose.rotations, (frames, 1, 1))
    for role, degrees in turns_deg.items():
        rotations[:, character.humanoid.roles[role]] = quat.from_rotvec(np.radians(degrees))
    pose = Pose(np.tile(tpose.translations, (frames, 1, 1)), rotations)
    return with_only(character, clip_from_poses(character.skeleton, pose, fps))


def with_only(character, clip):
    return replace(character, clips={"take": clip}, default_clip="take")


def wearing(rig, bone, centre, radii, *, rigid=False):
    """With an ellipsoid on a bone. Its centre is from the bone's joint."""
    polar, around = np.meshgrid(np.linspace(0, np.pi, 9), np.arange(12) * np.pi / 6, indexing="ij")
    ball = [np.sin(polar) * np.sin(around), np.cos(polar), np.sin(polar) * np.cos(around)]
    points = np.stack(ball, axis=-1).reshape(-1, 3) * radii + centre
    here = np.arange(96)
    beside = here - here % 12 + (here + 1) % 12
    triangles = np.c_[here, here + 12, beside, beside, here + 12, beside + 12].reshape(-1, 3)
    bones, weights = np.zeros((108, 1), int), np.ones((108, 1))
    binding = np.array([rig.skeleton.names.index(bone)]), np.eye(4)[None]
    worn = Mesh("worn", points, triangles, bones, weights, *binding, rigid=rigid)
    return replace(rig, meshes=(*rig.meshes, worn))


@cache
def barrel():
    """So wide that its hands cannot meet."""
    stocky = shaped(arms=0.7, hands=0.7, shoulders=1.4, belly=2.2, girth=1.6)
    wider = replace(stocky.skeleton.rest, translations=stocky.skeleton.rest.translations.copy())
    tpose = replace(stocky.humanoid.tpose, translations=wider.translations)
    for side, way in (("left", 1), ("right", -1)):
        wider.translations[stocky.humanoid.roles[f"{side}UpperArm"], 0] += 0.25 * way
    skeleton, humanoid = replace(stocky.skeleton, rest=wider), replace(stocky.humanoid, tpose=tpose)
    return replace(stocky, skeleton=skeleton, humanoid=humanoid)
