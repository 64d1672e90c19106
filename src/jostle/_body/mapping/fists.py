"""A fist that is held through a whole take, in a file whose rest pose is a frame of that take."""

from dataclasses import replace

import numpy as np

from jostle._body.roles import FINGERS, SIDES, finger
from jostle._core import quat
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.transform import LazyClips

_CLENCHED = np.radians(60.0)  # no rig's hand rests with a joint bent this far


def with_open_rest(character: Character) -> Character:
    """A bare skeleton with any fist moved from its rest pose into its clips, which play the same.

    Fingers that never leave their rest are otherwise taken as not captured, and shown at ease.
    """
    humanoid, rest, clips = humanoid_of(character), character.skeleton.rest, character.clips
    bends = quat.angle_between(rest.rotations, humanoid.tpose.rotations)
    roles = [role for side in SIDES for name in FINGERS[1:] for role in finger(side, name)]
    joints = [humanoid.roles[role] for role in roles if role in humanoid.roles]
    clenched = [joint for joint in joints if bends[joint] > _CLENCHED]
    if character.meshes or not clenched:
        return character

    def keyed(name: str) -> Clip:
        clip = clips[name]
        held = np.setdiff1d(clenched, clip.rotated)
        keys = np.tile(rest.rotations[held].astype(np.float32), (clip.frames, 1, 1))
        rotations = np.concatenate([clip.rotations, keys], axis=1)
        return replace(clip, rotated=np.concatenate([clip.rotated, held]), rotations=rotations)

    opened = rest.rotations.copy()
    opened[clenched] = humanoid.tpose.rotations[clenched]
    skeleton = replace(character.skeleton, rest=replace(rest, rotations=opened))
    return replace(character, skeleton=skeleton, clips=LazyClips(clips, keyed))
