"""The protocol's headset, controllers and trackers. Each is sent in the room, in Unity's axes."""

from typing import NamedTuple

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.skeleton import Pose

HEADSET, CONTROLLER, TRACKER = "Hmd", "Con", "Tra"

# Unity's devices point along +Z, and OpenXR's along -Z: a mirror in X, and then a half turn.
_ORDER = np.array([0, 1, 2, 5, 6, 3, 4])
_SIGNS = np.array([-1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0])


class Device(NamedTuple):
    kind: str
    serial: str
    is_raw: bool = False
    """It is in the room's own metres, and not at the scale of the sender's avatar."""

    @property
    def address(self) -> str:
        return f"/VMC/Ext/{self.kind}/Pos" + "/Local" * self.is_raw


KINDS = {
    Device(kind, "", is_raw).address: (kind, is_raw)
    for kind in (HEADSET, CONTROLLER, TRACKER)
    for is_raw in (False, True)
}


def pose_from(numbers: Floats) -> Pose:
    """(..., 7) as they are sent, to poses as OpenXR gives them."""
    ours = numbers[..., _ORDER] * _SIGNS
    return Pose(ours[..., :3], ours[..., 3:])


def numbers_of(pose: Pose) -> Floats:
    """The inverse of `pose_from`."""
    return np.asarray(np.concatenate([pose.translations, pose.rotations], -1)[..., _ORDER] * _SIGNS)
