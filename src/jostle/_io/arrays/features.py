"""The feature vectors of HumanML3D, which most text-to-motion models write, as joint positions.

A frame starts with the root's turning speed about Y as a half angle, its speed along x and z in
its own frame, and its height. The other joints follow, from above the root and in its frame. The
rotations, speeds and foot contacts after those were derived from them, and are not read.
"""

from typing import NamedTuple

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats


class Features(NamedTuple):
    joints: int
    layout: str
    fps: float | None


FEATURES = {
    263: Features(22, "humanml3d", 20.0),
    251: Features(21, "kit", 12.5),
    623: Features(52, "smpl-h", None),
}
"""By the length of a frame, which is 12 joints less 1."""


def positions_in(rows: Floats) -> Floats:
    """(frames, joints, 3) from (frames, features)."""
    joints = FEATURES[rows.shape[1]].joints
    rows = rows[:, : 3 * joints + 1].astype(float)
    speeds = np.vstack([np.zeros(3), np.nan_to_num(rows[:-1, :3], posinf=0.0, neginf=0.0)])
    turns = quat.from_rotvec(np.outer(-2.0 * np.cumsum(speeds[:, 0]), [0.0, 1.0, 0.0]))
    path = np.cumsum(quat.rotate(turns, speeds[:, [1, 0, 2]] * [1.0, 0.0, 1.0]), axis=0)
    root = np.outer(rows[:, 3], [0.0, 1.0, 0.0])[:, None]
    local = np.concatenate([root, rows[:, 4:].reshape(len(rows), -1, 3)], axis=1)
    return np.asarray(quat.rotate(turns[:, None], local) + path[:, None])
