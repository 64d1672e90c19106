"""A performer's clip and a character, made ready for either method."""

from dataclasses import dataclass, replace

import numpy as np

from jostle._body.armature import FINGERS, HAND_SLOTS, ROLE_SLOTS, Armature
from jostle._body.parts import skin_of
from jostle._contact.fit_cache import BodyFit, fit_of
from jostle._contact.rotation_copy import COPY, copy_frames, plan_copy
from jostle._contact.slot_tracks import blank_clip, reader_for, writer_for
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.errors import NotHumanoidError
from jostle._core.following import followed
from jostle._core.skeleton import forward_kinematics
from jostle._core.vec import Record

_SAME_SKIN_H = 0.015  # the gap at which a touch is lost


@dataclass(frozen=True, eq=False)
class Pairing:
    performer: BodyFit
    clip: Clip
    character: BodyFit
    copy: Record
    """A one-element array of `COPY`."""
    driven: Ints
    guessed_body: bool
    """Whether the performer came with no skin of its own."""

    @property
    def captured(self) -> Bools:
        """(role slots,): the character's fingers that a performance moves."""
        return np.asarray(self.copy[0]["tracked"][self.copy[0]["leader"]] > 0)

    @property
    def has_legs(self) -> bool:
        """False from one upper body to another, where nothing stands on the floor."""
        return not all(humanoid_of(fit.body).legless for fit in (self.performer, self.character))

    def blank_result(self, frames: int) -> Clip:
        body, clip = self.character.body, self.clip
        blank = blank_clip(body, self.character.armature, self.driven, frames, clip.fps)
        return replace(blank, labels=clip.labels)


def pair(
    performer: Character,
    clip: Clip,
    character: Character,
    floor_m: float,
    *,
    skins: bool = False,
    streamed: bool = False,
    through: Pairing | None = None,
) -> Pairing:
    """`floor_m` is the floor's height under the clip. With `skins`, bare skeletons get a body.

    A `streamed` clip only says which joints have tracks, so every finger is taken to be captured.
    `through` is what put the clip on the performer, where that is a source body.
    """
    if cause := humanoid_of(character).unskinned:
        raise NotHumanoidError(f"{character.name}: {cause}")
    if humanoid_of(performer).unskinned:
        performer = replace(performer, meshes=())
    bare = not performer.meshes
    theirs, ours = fit_of(performer, skin=skins), fit_of(character, skin=skins)
    clip = replace(
        clip,
        rotations=np.require(clip.rotations, np.float32, ["C", "W"]),
        translations=np.require(clip.translations, np.float32, ["C", "W"]),
    )
    source, target = theirs.armature, ours.armature
    copy = np.zeros(1, COPY)
    tracked = _tracked_fingers(theirs.body, source, clip, bare and not streamed)
    plan_copy(copy[0], source, target, tracked if through is None else tracked & through.captured)
    copy[0]["reader"] = reader_for(theirs.body, source, clip, floor_m)
    copy[0]["writer"], driven = writer_for(ours.body, target)
    return Pairing(theirs, clip, ours, copy, driven, bare)


def copied(pairing: Pairing) -> Clip:
    """The clip on the character by rotation copy."""
    clip, result = pairing.clip, pairing.blank_result(pairing.clip.frames)
    copy_frames(
        pairing.copy.copy(),
        clip.rotations,
        clip.translations,
        result.rotations,
        result.translations,
    )
    return followed(pairing.character.body, result)


def same_rig(a: Character, b: Character) -> bool:
    """Whether a clip of one plays on the other as it is."""
    ours, theirs = a.skeleton, b.skeleton
    return (
        ours.names == theirs.names
        and np.array_equal(ours.parents, theirs.parents)
        and dict(humanoid_of(a).roles) == dict(humanoid_of(b).roles)
        and np.allclose(ours.rest.translations, theirs.rest.translations, rtol=0, atol=1e-5)
        and bool(quat.angle_between(ours.rest.rotations, theirs.rest.rotations).max() < 1e-4)
    )


def same_skin(a: Character, b: Character) -> bool:
    """Whether two of one rig have the same body, as near as a touch can tell, or both have none."""
    if not a.meshes or not b.meshes:
        return not a.meshes and not b.meshes
    ours, theirs = (_part_bounds(each) for each in (a, b))
    return bool(np.allclose(ours, theirs, rtol=0, atol=_SAME_SKIN_H * humanoid_of(a).height_m))


def _part_bounds(character: Character) -> Floats:
    """(joints, 6): the box at rest round each joint's skin."""
    skeleton, skin = character.skeleton, skin_of(character)
    points = skin.posed(forward_kinematics(skeleton, skeleton.rest))
    bounds = np.full((len(skeleton), 6), -np.inf)
    np.maximum.at(bounds, skin.joints, np.hstack([points, -points]))
    return bounds


def _tracked_fingers(performer: Character, armature: Armature, clip: Clip, bare: bool) -> Bools:
    """(role slots,): the fingers that hold a performance. The others are shown at ease.

    Many bare skeletons have finger joints that nothing captured: those of a whole hand stay
    still, in about the rest pose. A hand with a skin was seen by whoever made it, and is believed.
    """
    tracks = dict(zip(clip.rotated.tolist(), range(len(clip.rotated)), strict=True))
    rest, real = performer.skeleton.rest.rotations, armature.record["real"] > 0
    keys = clip.rotations[:: max(1, clip.frames // 500)]
    tracked = np.zeros(ROLE_SLOTS, dtype=bool)
    for first in (FINGERS, FINGERS + HAND_SLOTS):
        hand = slice(first, first + HAND_SLOTS)
        joints = [j for j in armature.joints[hand][real[hand]].tolist() if j in tracks]
        turns = keys[:, [tracks[j] for j in joints]]
        moves = quat.angle_between(turns, turns[:1]).max(initial=0.0) > 0.02
        posed = quat.angle_between(turns[0], rest[joints]).max(initial=0.0) > 0.25
        if moves or posed or not bare:
            tracked[hand] = np.repeat(real[hand].reshape(5, 3).any(axis=1), 3)
    return tracked
