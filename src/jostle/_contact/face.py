"""Carrying over what turns inside the head: the eyes and jaw, and face bones of the same name."""

import re
from dataclasses import replace

import numpy as np

from jostle._core import quat
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.skeleton import forward_kinematics, subtree
from jostle._core.vec import Record

LINK = np.dtype([("ours", "i8"), ("theirs", "i8"), ("sides", "f8", (2, 4))], align=True)
"""Our joint's rotation is theirs, multiplied on each side."""

_ROLES = ("leftEye", "rightEye", "jaw")
_MEANINGLESS = re.compile(r"(?i)(node|bone|joint)?[\W_]*\d+")


def with_face(result: Clip, character: Character, performer: Character, clip: Clip) -> Clip:
    """The character's clip with the performer's face added. Both clips have the same frames."""
    tracks = dict(zip(clip.rotated.tolist(), range(len(clip.rotated)), strict=True))
    # A joint that the performer never moves leaves the character's at its own rest.
    links = [
        link
        for link in face_links(character, performer)
        if link["theirs"] in tracks
        and np.ptp(clip.rotations[:, tracks[link["theirs"]]], axis=0).max() > 1e-4
    ]
    if not links:
        return result
    joints = [link["ours"] for link in links]
    turns = np.empty((clip.frames, len(links), 4), dtype=np.float32)
    for track, link in enumerate(links):
        turn = quat.multiply(clip.rotations[:, tracks[link["theirs"]]], link["sides"][1])
        turns[:, track] = quat.multiply(link["sides"][0], turn)
    others = ~np.isin(result.rotated, joints)
    return replace(
        result,
        rotated=np.concatenate([result.rotated[others], joints]),
        rotations=np.concatenate([result.rotations[:, others], turns], axis=1),
    )


def face_links(character: Character, performer: Character) -> Record:
    """An array of `LINK`."""
    pairs = _counterparts(character, performer)
    links = np.zeros(len(pairs), LINK)
    if not pairs:
        return links
    ours, theirs = links["ours"], links["theirs"] = list(pairs), list(pairs.values())
    our_pose, their_pose = humanoid_of(character).tpose, humanoid_of(performer).tpose
    our_frames = forward_kinematics(character.skeleton, our_pose).rotations[ours]
    their_frames = forward_kinematics(performer.skeleton, their_pose).rotations[theirs]
    ours_from_theirs = quat.multiply(quat.inverse(our_frames), their_frames)
    before = quat.multiply(ours_from_theirs, quat.inverse(their_pose.rotations[theirs]))
    links["sides"][:, 0] = quat.multiply(our_pose.rotations[ours], before)
    links["sides"][:, 1] = quat.inverse(ours_from_theirs)
    return links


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
