"""Small clips and rigs for the tests of whole libraries."""

from dataclasses import replace
from functools import cache

import numpy as np

import jostle
from jostle._core import quat
from jostle._core.clip import Clip, cut, poses
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics
from tests.support.bodies import acted, builtin, clip_of, with_only


def marching(*, frames=31, metres=0.0, turn_deg=0.0):
    """A round of 30 frames that starts in mid-swing, with a hand that brushes the belly."""
    phase = np.arange(frames) / 30
    swing = np.sin(2 * np.pi * phase + 0.4)[:, None]
    body = acted(
        builtin("average"),
        frames,
        hips=np.outer(phase, [0, turn_deg, 0]) + swing * [0, 0, 3],
        leftUpperLeg=[-25, 0, 0] + swing * [25, 0, 0],
        rightUpperLeg=[-25, 0, 0] + swing * [-25, 0, 0],
        leftLowerLeg=[50, 0, 0],
        rightLowerLeg=[50, 0, 0],
        leftUpperArm=[0, 0, -78] + swing * [25, 0, 0],
        leftLowerArm=[0, -60, 0] + swing * [0, 20, 0],
        rightUpperArm=[0, 0, 80] + swing * [-25, 0, 0],
    )
    hips = body.humanoid.roles["hips"]
    places = body.humanoid.tpose.translations[hips] + np.outer(phase, [0, 0, metres])
    places -= [0, 0.08, 0]
    places += swing * [0.03, 0, 0]
    moves = places[:, None].astype(np.float32)
    return with_only(body, replace(clip_of(body), moved=np.array([hips]), translations=moves))


def part(motion, start, end, fps=30):
    return with_only(builtin(motion), cut(clip_of(builtin(motion)), start, end, fps))


@cache
def rooted():
    """The child, hung from a root bone that lies on its back, as Blender exports one."""
    body = builtin("child")
    lying = quat.from_rotvec([-np.pi / 2, 0, 0])

    def hung(pose):
        moves, turns = pose.translations.copy(), pose.rotations.copy()
        moves[0] = quat.rotate(quat.inverse(lying), moves[0])
        turns[0] = quat.multiply(quat.inverse(lying), turns[0])
        return Pose(np.vstack([[0, 0, 0], moves]), np.vstack([lying, turns]))

    old, humanoid = body.skeleton, body.humanoid
    roles = {role: joint + 1 for role, joint in humanoid.roles.items()}
    return jostle.Character(
        "rooted",
        Skeleton(("Root", *old.names), np.append(-1, old.parents + 1), hung(old.rest)),
        tuple(replace(mesh, bind_joints=mesh.bind_joints + 1) for mesh in body.meshes),
        humanoid=replace(humanoid, roles=roles, tpose=hung(humanoid.tpose)),
    )


def places(character, clip: Clip):
    """(frames, roles, 3) in the world, with the hips first."""
    roles = character.humanoid.roles
    world = forward_kinematics(character.skeleton, poses(character.skeleton, clip))
    return world.translations[:, [roles[role] for role in ("hips", *sorted(roles))]]


def made(result):
    return places(result.character, result.clip)
