"""Characters on a live page, and their poses as its script reads them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics
from jostle._motion.actor.morphs import rest_weights
from jostle._show.viewer.blobs import Json


def clip_of(pose: Pose) -> Clip:
    joints = np.arange(len(pose.rotations))
    turns, places = (a[None].astype(np.float32) for a in (pose.rotations, pose.translations))
    return Clip(60.0, joints, turns, joints, places)


def standing(character: Character, *, with_morphs: bool = False) -> Character:
    """With a T-pose as its one clip, from which the page frames it."""
    clip = clip_of(humanoid_of(character).tpose)
    if with_morphs:  # a page holds only the targets that a clip drives
        rest = rest_weights(character)
        weights = np.array([[*rest.values()]], np.float32)
        clip = replace(clip, morphed=tuple(rest), weights=weights)
    return replace(character, clips={"live": clip}, default_clip="live")


def fed(character: Character, pose: Pose) -> Json:
    count = humanoid_of(character).roles["hips"] + 1  # parents come first
    upper = Pose(pose.translations[:count], pose.rotations[:count])
    skeleton = Skeleton(character.skeleton.names[:count], character.skeleton.parents[:count], upper)
    given: Mapping[Any, float] = pose.morphs or {}
    weights = [
        given.get(key, given.get(key[1], rest)) for key, rest in rest_weights(character).items()
    ]
    return {
        "rotations": pose.rotations.round(4).ravel().tolist(),
        "translations": pose.translations.round(4).ravel().tolist(),
        "weights": [round(float(weight), 3) for weight in weights],
        "hips": forward_kinematics(skeleton, upper).translations[-1].tolist(),
    }
