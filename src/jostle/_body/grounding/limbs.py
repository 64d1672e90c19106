"""Limbs that a lowered body would push through the floor."""

from dataclasses import replace

import numpy as np

from jostle._body.grounding.undersides import FEET, HANDS, KNEES, outline_of
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, world_poses
from jostle._core.joint_tracks import local_track
from jostle._core.series import blocks, smoothed
from jostle._core.skeleton import Pose

_UP = np.array([0.0, 1.0, 0.0])
_SLACK_H = 0.002
_SMOOTH_S = 0.04


def swung_clear(character: Character, clip: Clip, floor_m: float, lowered_m: Floats) -> Clip:
    """Each limb swung up at its hip or shoulder by as much as lowering the body has sunk it."""
    humanoid, skeleton = humanoid_of(character), character.skeleton
    outline, slack_m = outline_of(character), _SLACK_H * humanoid.height_m
    limbs = [
        (humanoid.roles[side + upper], humanoid.roles[side + lower], np.isin(outline.supports, own))
        for i, side in enumerate(SIDES)
        for upper, lower, own in (
            ("UpperLeg", "LowerLeg", (FEET[i], KNEES[i])),
            ("UpperArm", "LowerArm", (HANDS[i],)),
        )
    ]
    swings = np.zeros((len(limbs), clip.frames, 3))
    frames = np.flatnonzero(lowered_m > slack_m)
    for rows in blocks(len(frames)):
        block = frames[rows]
        world = world_poses(skeleton, clip, block)
        points = outline.placed(world)
        for swing, (joint, hinge, own) in zip(swings, limbs, strict=True):
            if own.any():
                lowest_m = points[:, own, 1].min(axis=1)
                goal_m = np.minimum(floor_m - slack_m, lowest_m + lowered_m[block])
                swing[block] = _swing(world, joint, hinge, points[:, own], goal_m)
    for swing, (joint, _, _) in zip(swings, limbs, strict=True):
        if swing.any():
            turns = quat.from_rotvec(smoothed(swing, _SMOOTH_S * clip.fps))
            turns = quat.multiply(local_track(skeleton, clip, joint).rotations, turns)
            others = clip.rotated != joint
            rotations = np.concatenate([clip.rotations[:, others], turns[:, None]], axis=1)
            rotated = np.append(clip.rotated[others], joint)
            clip = replace(clip, rotated=rotated, rotations=rotations.astype(np.float32))
    return clip


def _swing(world: Pose, joint: int, hinge: int, points: Floats, goal_m: Floats) -> Floats:
    """(frames, 3): the least turn, in the joint's own frame, that lifts the points to a level."""
    origin = world.translations[:, joint]
    points = points - origin[:, None]
    # A limb comes up on the side to which it, and above all its knee or elbow, already leans.
    way = quat.unit((2 * (world.translations[:, hinge] - origin) + points.mean(axis=1)) * (1 - _UP))
    out, height = np.einsum("fpa,fa->fp", points, way), points[..., 1]
    goal = (goal_m - origin[:, 1])[:, None]
    wanted = np.arcsin(np.clip(goal / (np.hypot(out, height) + 1e-9), -1.0, 1.0))
    now = np.arctan2(out, -height) - np.pi / 2
    angle = np.where(height < goal, wanted - now, 0.0).max(axis=1)
    axis = quat.rotate(quat.inverse(world.rotations[:, joint]), quat.cross(way, _UP))
    return np.asarray(axis * angle[:, None])
