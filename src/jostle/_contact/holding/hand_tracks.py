"""Where a body's hands are and how they are turned, from its skeleton alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jostle._body import armature as slots
from jostle._body.armature import Armature
from jostle._core import quat, series
from jostle._core.arrays import Floats
from jostle._core.clip import Clip, world_blocks
from jostle._core.skeleton import Skeleton

MIRROR = np.array([[1.0, 1.0, 1.0], [-1.0, 1.0, 1.0]])
"""Multiplies a left hand's vector to give each side's."""
PALM_WAY = np.array([0.0, -1.0, 0.0])
FIST_WAY = quat.unit([0.35, 0.0, 1.0])
"""The way that a handle leaves a left fist by the thumb. It lies aslant across the palm."""

_PALM = np.array([0.048, -0.012, 0.0])  # body heights from the left wrist
_HANDS = [slots.HAND, slots.HAND + slots.LIMB]
_STEADYING_S = 0.05


@dataclass(frozen=True, eq=False)
class HandTracks:
    """A clip's slots before the fingers, in the world."""

    joints_m: Floats
    """(frames, slots, 3)."""
    turns: Floats
    """(frames, slots, 4), from the T-pose."""
    height_m: float
    fps: float

    @cached_property
    def palms_m(self) -> Floats:
        """(frames, 2, 3): the middle of each palm's skin."""
        return self.joints_m[:, _HANDS] + self.way(_PALM * self.height_m)

    @property
    def arm_m(self) -> float:
        """From shoulder to wrist."""
        bones = np.diff(self.joints_m[0, slots.UPPER_ARM : slots.HAND + 1], axis=0)
        return float(np.linalg.norm(bones, axis=1).sum())

    def way(self, way: Floats) -> Floats:
        """(frames, 2, 3): where a vector points that is given for a left hand in the T-pose."""
        return quat.rotate(self.turns[:, _HANDS], way * MIRROR)

    def pair(self, slot: int) -> Floats:
        """(frames, 2, 3): a left limb's joint, and the right's."""
        return self.joints_m[:, [slot, slot + slots.LIMB]]

    @cached_property
    def axes(self) -> Floats:
        """(frames, 3, 3): rows for the body's left, up and ahead, which are level."""
        across = self.pair(slots.UPPER_ARM) + self.pair(slots.THIGH)
        left = quat.unit((across[:, 0] - across[:, 1]) * [1.0, 0.0, 1.0])
        up = np.broadcast_to([0.0, 1.0, 0.0], left.shape)
        return np.stack([left, up, np.cross(left, up)], axis=1)

    def speeds(self, places_m: Floats) -> Floats:
        """(frames, ...): of (frames, ..., 3) places, in body heights a second."""
        if len(places_m) < 2:
            return np.zeros(places_m.shape[:-1])
        steps = np.gradient(series.smoothed(places_m, _STEADYING_S * self.fps), axis=0)
        return np.asarray(np.linalg.norm(steps, axis=-1) * self.fps / self.height_m)


def hand_tracks(
    skeleton: Skeleton, armature: Armature, clip: Clip, floor_m: float = 0.0
) -> HandTracks:
    joints = armature.joints[: slots.FINGERS]
    places, turns = zip(
        *(
            (w.translations[:, joints], w.rotations[:, joints])
            for w in world_blocks(skeleton, clip)
        ),
        strict=True,
    )
    turned = quat.multiply(np.concatenate(turns), quat.inverse(armature.tpose.rotations[joints]))
    return HandTracks(np.concatenate(places) - [0, floor_m, 0], turned, armature.height_m, clip.fps)
