"""Carrying over what turns inside the head: the eyes and jaw, and face bones of the same name."""

import re
from dataclasses import replace

import numpy as np

from jostle._rig import quat
from jostle._rig.character import Character, humanoid_of
from jostle._rig.clip import Clip
from jostle._rig.skeleton import forward_kinematics, subtree

_ROLES = ("leftEye", "rightEye", "jaw")
_MEANINGLESS = re.compile(r"(?i)(node|bone|joint)?[\W_]*\d+")


def with_face(result: Clip, character: Character, performer: Character, clip: Clip) -> Clip:
    """The character's clip with the performer's face added. Both clips have the same frames."""
    tracks = dict(zip(clip.rotated.tolist(), range(len(clip.rotated)), strict=True))
    # A joint that the performer never moves leaves the character's at its own rest.
    pairs = {
        ours: theirs
        for ours, theirs in _counterparts(character, performer).items()
        if theirs in tracks and np.ptp(clip.rotations[:, tracks[theirs]], axis=0).max() > 1e-4
    }
    if not pairs:
        return result
    our_pose, their_pose = humanoid_of(character).tpose, humanoid_of(performer).tpose
    our_frames = forward_kinematics(character.skeleton, our_pose).rotations
    their_frames = forward_kinematics(performer.skeleton, their_pose).rotations
    turns = np.empty((clip.frames, len(pairs), 4), dtype=np.float32)
    for track, (ours, theirs) in enumerate(pairs.items()):
        turn = quat.multiply(
            quat.inverse(their_pose.rotations[theirs]), clip.rotations[:, tracks[theirs]]
        )
        ours_from_theirs = quat.multiply(quat.inverse(our_frames[ours]), their_frames[theirs])
        turn[:, :3] = quat.rotate(ours_from_theirs, turn[:, :3])
        turns[:, track] = quat.multiply(our_pose.rotations[ours], turn)
    others = ~np.isin(result.rotated, list(pairs))
    return replace(
        result,
        rotated=np.concatenate([result.rotated[others], list(pairs)]),
        rotations=np.concatenate([result.rotations[:, others], turns], axis=1),
    )


def _counterparts(character: Character, performer: Character) -> dict[int, int]:
    ours, theirs = _named_in_head(character), _named_in_head(performer)
    pairs = {joint: theirs[name] for name, joint in ours.items() if name in theirs}
    our_roles, their_roles = humanoid_of(character).roles, humanoid_of(performer).roles
    shared = [role for role in _ROLES if role in our_roles and role in their_roles]
    return pairs | {our_roles[role]: their_roles[role] for role in shared}


def _named_in_head(character: Character) -> dict[str, int]:
    head, names = humanoid_of(character).roles["head"], character.skeleton.names
    joints = np.flatnonzero(subtree(character.skeleton, head)).tolist()
    return {names[j]: j for j in joints if j != head and not _MEANINGLESS.fullmatch(names[j])}
