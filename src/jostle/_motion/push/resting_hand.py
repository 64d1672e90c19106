"""A whole hand laid on another's skin, where a `Reach` places only the hollow of its palm."""

import numpy as np

from jostle._body.armature import UPPER_CHEST
from jostle._body.places import Atlas
from jostle._body.proxy.layout import HAND, HEAD, NECK, SIDE, TORSO, UPPER_ARM
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.skeleton import Pose

_PARTS = TORSO, NECK, HEAD, UPPER_ARM, UPPER_ARM + SIDE
_FIRM = 0.7  # of a sphere of the hand, which stands proud of its skin
_NEAR_M = 0.005
_KEPT_UP = np.array([0.0, 0.7, 0.0])
_MOST_LIFTS = 4  # in a step


class RestingHand:
    """Keeps the heel of a hand out of a chest, and its fingers out of a jaw."""

    def __init__(self, atlas: Atlas, side: str) -> None:
        self._atlas, self._palm = atlas, atlas.named(f"{side} palm")
        self._part = HAND + SIDE * SIDES.index(side)
        self.lift_m = np.zeros(3)
        """(3,): from the point that it is laid on, to where the hollow must then be."""

    def lay(self, own: Pose, at_m: Floats, facing: Floats, other: Atlas, pose: Pose) -> None:
        """Bring `lift_m` up to date, for the hand as it is in its `own` pose but facing this way.

        It is lifted out of the part that it is deepest in, or let down as far as it is clear.
        """
        height_m = other.armature.height_m
        hollow, normal = self._palm.posed(own)
        centres, radii = self._atlas.probes(self._part, own)
        scale = self._atlas.armature.height_m / height_m
        laid = scale * quat.rotate(quat.between(normal, facing), centres - hollow)
        left = quat.rotate(pose.rotations[UPPER_CHEST], np.array([1.0, 0.0, 0.0]))
        outward = left * np.sign((at_m / height_m - pose.translations[UPPER_CHEST]) @ left)
        for _ in range(_MOST_LIFTS):
            centres = laid + (at_m + self.lift_m) / height_m
            skin, ways = np.swapaxes([other.under(p, centres, pose)[:2] for p in _PARTS], 0, 1)
            depths = _FIRM * scale * radii - np.sum((centres - skin) * ways, axis=-1)
            depth_m = height_m * depths.max()
            if depth_m > 0.0:
                way = ways.reshape(-1, 3)[depths.argmax()]
                # From under a large head it goes out along the shoulder, and not down the chest.
                self.lift_m += depth_m * (way - min(way[1], 0.0) * (outward + _KEPT_UP))
            else:
                self.lift_m *= max(1.0 + 0.5 * depth_m / (np.linalg.norm(self.lift_m) + 1e-9), 0.0)
            if depth_m < _NEAR_M:
                break
