"""The axes by which a place on a part is a share along it and an angle around it."""

import numpy as np

from jostle._body.parts import Part
from jostle._core import quat
from jostle._core.arrays import Floats

_FEET, _HANDS = (Part.LEFT_FOOT, Part.RIGHT_FOOT), (Part.LEFT_HAND, Part.RIGHT_HAND)


def part_frame(part: Part, joints: Floats, corners: Floats) -> Floats:
    """(4, 3): a point on the axis, the axis over the part's length, and the directions of 0° and
    90° around it. `joints` has each part's first, and `corners` this one's (triangles, 3, 3)."""
    if part not in (Part.TORSO, Part.HEAD, *_FEET, *_HANDS):
        start, axis = joints[part], joints[part + 1] - joints[part]
    elif len(corners) == 0 or part in _FEET:
        return np.full((4, 3), np.nan)
    else:
        # Rigs put the spine anywhere from the back to the middle, so the skin places these axes.
        areas = np.linalg.norm(np.cross(*(corners[:, 1:] - corners[:, :1]).swapaxes(0, 1)), axis=1)
        start = np.average(corners.mean(axis=1), axis=0, weights=areas + 1e-30)
        along = 0 if part in _HANDS else 1
        ends = [corners[..., along].min(), corners[..., along].max()]
        if part == Part.TORSO:
            ends = [joints[[Part.LEFT_THIGH, Part.RIGHT_THIGH], 1].mean(), joints[Part.HEAD, 1]]
        elif part == Part.RIGHT_HAND:
            ends.reverse()
        start[along], axis = ends[0], np.eye(3)[along] * (ends[1] - ends[0])
    aside = quat.unit(np.cross(axis, (0.0, 0.0, 1.0)))
    return np.array(
        [start, axis / max(axis @ axis, 1e-12), np.cross(aside, quat.unit(axis)), aside]
    )
