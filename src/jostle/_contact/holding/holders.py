"""A character in a solved clip, as one who may hold things."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jostle._body import armature as slots
from jostle._body.parts import Part, Skin, skin_of
from jostle._contact.fit_cache import BodyFit
from jostle._contact.holding.hand_skin import HandSkin, hand_skin
from jostle._contact.holding.hand_tracks import HandTracks, hand_tracks
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.clip import Clip, world_poses
from jostle._core.mesh import Mesh
from jostle._core.skeleton import Pose
from jostle._core.skinning import skin, some_vertices
from jostle._core.topology import distinct_rows

_SPACING = 0.015  # body heights between the points of a trunk


@dataclass(frozen=True, eq=False)
class Skins:
    """The parts of a character's real skin that a held thing meets."""

    fit: BodyFit

    @cached_property
    def _whole(self) -> Skin:
        return skin_of(self.fit.body)

    @cached_property
    def hands(self) -> list[HandSkin]:
        return [hand_skin(self._whole, self.fit.armature, side) for side in range(2)]

    @cached_property
    def trunk(self) -> list[Mesh]:
        """Some points of all but the arms."""
        whole, armature = self._whole, self.fit.armature
        cells = np.rint(whole.posed(armature.tpose) / (_SPACING * armature.height_m))
        kept = np.zeros(len(cells), bool)
        kept[distinct_rows(cells)[0]] = True
        ends = np.cumsum([len(mesh.positions) for mesh in whole.meshes])
        chosen = np.split(kept & (whole.parts < Part.LEFT_UPPER_ARM), ends[:-1])
        return [some_vertices(m, own) for m, own in zip(whole.meshes, chosen, strict=True)]


@dataclass(frozen=True, eq=False)
class Holder:
    skins: Skins
    clip: Clip
    performer: HandTracks
    captured: Bools
    """(2,): whether each hand's fingers were."""

    @property
    def fit(self) -> BodyFit:
        return self.skins.fit

    @cached_property
    def own(self) -> HandTracks:
        return hand_tracks(self.fit.body.skeleton, self.fit.armature, self.clip)

    def arm(self, side: int) -> Floats:
        """(3, frames, 3): shoulder, elbow and wrist."""
        first = slots.UPPER_ARM + slots.LIMB * side
        return self.own.joints_m[:, first : first + 3].swapaxes(0, 1)

    def wrist(self, side: int) -> Pose:
        return Pose(self.arm(side)[2], self.own.turns[:, slots.HAND + slots.LIMB * side])

    def bones_m(self, side: int) -> Floats:
        """The lengths of the upper arm and the forearm."""
        return np.asarray(np.linalg.norm(np.diff(self.arm(side)[:, 0], axis=0), axis=1))

    def trunk_m(self, rows: Ints) -> Floats:
        """(rows, points, 3)."""
        world = world_poses(self.fit.body.skeleton, self.clip, rows)
        frames = [world[k] for k in range(len(rows))]
        return np.array([np.vstack([skin(mesh, at) for mesh in self.skins.trunk]) for at in frames])

    def fingers(self, side: int, rows: Ints | slice = slice(None)) -> Floats:
        """(rows, finger slots, 4): each one's turn from its parent, about the T-pose's axes."""
        tracks, before, after = self._finger_tracks(side)
        own = self.clip.rotations[rows][:, tracks].astype(float)
        turns = quat.multiply(quat.multiply(before, own), quat.inverse(after))
        return np.where(self.skins.hands[side].is_real[:, None], turns, quat.IDENTITY)

    def set_fingers(self, side: int, rows: Ints, turns: Floats) -> None:
        """The inverse of `fingers`, which changes the clip."""
        (tracks, before, after), real = self._finger_tracks(side), self.skins.hands[side].is_real
        own = quat.multiply(quat.multiply(quat.inverse(before), turns), after)
        self.clip.rotations[rows[:, None], tracks[real]] = own[:, real]

    def tracks_of(self, joints: Ints) -> Ints:
        return np.asarray((self.clip.rotated == joints[:, None]).argmax(axis=1))

    def _finger_tracks(self, side: int) -> tuple[Ints, Floats, Floats]:
        joints = self.fit.armature.joints[self.skins.hands[side].slots[1:]]
        turns, parents = self.fit.armature.tpose.rotations, self.fit.body.skeleton.parents
        return self.tracks_of(joints), turns[parents[joints]], turns[joints]
