"""A character's real hand, to be posed many times over."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from jostle._body import armature as slots
from jostle._body.armature import Armature
from jostle._body.hand_shapes import Fingers, angles_of, finger_turns
from jostle._body.parts import Part, Skin
from jostle._body.roles import SIDES
from jostle._contact.holding.hand_tracks import MIRROR
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.topology import distinct_rows

_COARSE = 0.008  # body heights: a handle could slip between the corners of a longer edge


@dataclass(frozen=True, eq=False)
class HandSkin:
    """In metres from the wrist, in the T-pose. Its bones are the hand, then the finger slots."""

    armature: Armature
    side: int
    points: Floats
    weights: Floats
    """(points, bones)."""
    triangles: Ints

    @cached_property
    def slots(self) -> Ints:
        first = slots.FINGERS + slots.HAND_SLOTS * self.side
        return np.array(
            [slots.HAND + slots.LIMB * self.side, *range(first, first + slots.HAND_SLOTS)]
        )

    @cached_property
    def joints_m(self) -> Floats:
        at = self.armature.tpose.translations[self.armature.joints[self.slots]]
        return np.asarray(at - at[0])

    @cached_property
    def is_real(self) -> Bools:
        """(finger slots,)."""
        return np.asarray(self.armature.record["real"][self.slots[1:]] > 0)

    @cached_property
    def owners(self) -> Ints:
        """(points,): the finger slot that each is on, from 0, or -1 for the palm."""
        return np.asarray(self.weights.argmax(axis=1) - 1)

    @cached_property
    def knuckles_m(self) -> Floats:
        """The middle of their row."""
        real = 4 + 3 * np.flatnonzero(self.is_real[3::3])
        middle = 0.5 * (self.points.min(axis=0) + self.points.max(axis=0))
        return np.asarray(self.joints_m[real].mean(axis=0) if len(real) > 1 else middle)

    def few(self, chosen: Bools, spacing: float) -> Ints:
        """Some of the chosen points, about so many body heights apart."""
        rows = np.flatnonzero(chosen)
        cells = np.rint(self.points[rows] / (spacing * self.armature.height_m))
        return rows[distinct_rows(cells)[0]] if len(rows) else rows

    def turns(self, shape: Fingers | Floats) -> Floats:
        """(..., finger slots, 4): for a shape, or for (..., finger angles)."""
        angles = shape if isinstance(shape, np.ndarray) else angles_of(shape)
        thumb = self.armature.record["direction"][self.slots[2]] * MIRROR[self.side]
        return finger_turns(SIDES[self.side], angles, thumb)

    def joints_at(self, turns: Floats) -> tuple[Floats, Floats]:
        """The wrist, and the (fingers, 3, 3) joints of the real ones of the four, in one pose."""
        bones = replace(self, points=self.joints_m, weights=np.eye(len(self.slots)))
        joints = bones.posed(turns[None])[0]
        return joints[0], joints[4:].reshape(4, 3, 3)[self.is_real[3:].reshape(4, 3).all(axis=1)]

    def posed(self, turns: Floats, rows: Ints | slice = slice(None)) -> Floats:
        """(poses, points, 3), for (poses, finger slots, 4) turns of each from its parent."""
        own = quat.to_matrix(np.where(self.is_real[:, None], turns, quat.IDENTITY))
        maps = np.zeros((len(turns), len(self.slots), 4, 3))
        maps[:, 0, :3] = np.eye(3)
        for bone, parent in enumerate(self.armature.record["parent"][self.slots[1:]], 1):
            above, joint = maps[:, max(parent - self.slots[1] + 1, 0)], self.joints_m[bone]
            maps[:, bone, :3] = own[:, bone - 1].mT @ above[:, :3]
            maps[:, bone, 3] = above[:, 3] + joint @ (above[:, :3] - maps[:, bone, :3])
        points = np.pad(self.points[rows], ((0, 0), (0, 1)), constant_values=1.0)
        spread = (self.weights[rows, :, None] * points[:, None]).reshape(len(points), 64)
        return np.asarray(spread @ maps.reshape(len(turns), -1, 3))


def hand_skin(skin: Skin, armature: Armature, side: int) -> HandSkin:
    is_hand, count = skin.parts == (Part.LEFT_HAND, Part.RIGHT_HAND)[side], slots.HAND_SLOTS
    firsts = np.cumsum([0, *(len(mesh.positions) for mesh in skin.meshes)])
    weights = []
    for mesh, first, end in zip(skin.meshes, firsts, firsts[1:], strict=False):
        own = is_hand[first:end]
        bones = armature.slots[mesh.bind_joints[mesh.bones[own]]] - slots.FINGERS - count * side + 1
        bones = np.where((bones > 0) & (bones <= count), bones, 0)
        weights.append(np.einsum("vi,vib->vb", mesh.weights[own], np.eye(count + 1)[bones]))
    wrist = armature.tpose.translations[armature.joints[slots.HAND + slots.LIMB * side]]
    both = np.hstack([skin.posed(armature.tpose)[is_hand] - wrist, np.vstack(weights)])
    if not len(both):
        both = np.eye(1, 4 + count, 3)
    triangles = (np.cumsum(is_hand) - 1)[skin.triangles[is_hand[skin.triangles].all(axis=1)]]
    starts, ends = both[triangles.ravel()], both[np.roll(triangles, 1, axis=1).ravel()]
    is_long = np.linalg.norm((ends - starts)[:, :3], axis=1) > _COARSE * armature.height_m
    both = np.vstack([both, (starts + 0.35 * (ends - starts))[is_long]])
    return HandSkin(armature, side, both[:, :3], both[:, 3:], triangles)
