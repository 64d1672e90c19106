"""From edits to the way that elbows and knees point, and to the shapes of hands."""

from collections.abc import Sequence

import numpy as np

from jostle._body import armature as slots
from jostle._body.hand_shapes import SHAPES, angles_of
from jostle._contact.editing.direction import Direction, Figure, heading
from jostle._contact.editing.values import LIMBS, LimbEdit
from jostle._core import quat
from jostle._core.arrays import Floats

# No joint goes the whole way. An elbow stays a little down and back, and a knee over its foot.
_HANGING = np.array([0.0, -0.25, -0.15])
_KNEE, _KNEE_TURN = np.array([0.0, -0.5, 1.0]), 0.6


def carry(edits: Sequence[LimbEdit], times_s: Floats, figure: Figure, direction: Direction) -> None:
    """Add one body's edits to its direction."""
    for edit in edits:
        if edit.swivel is not None:
            limb, way = LIMBS[edit.limb], quat.unit(edit.swivel)
            if limb.is_arm:
                ways = (way + _HANGING) @ heading(figure, by_arms=True)
            else:
                thigh = figure.pose.rotations[:, slots.THIGH + slots.LIMB * limb.side]
                ways = _KNEE_TURN * way @ heading(figure, by_arms=False) + quat.rotate(thigh, _KNEE)
            direction.swivel(2 * limb.is_arm + limb.side, ways, edit.strength * edit.force(times_s))
    for side in range(2):
        angles, whole = np.zeros((2, len(times_s), 1))
        for edit in edits:
            if edit.shape is not None and LIMBS[edit.limb].side == side:
                force = edit.force(times_s)[:, None]
                angles = angles + force * (edit.strength * angles_of(SHAPES[edit.shape]) - angles)
                whole += force * (edit.strength - whole)
        if whole.any():
            direction.shape(side, angles / np.maximum(whole, 1e-9), whole[:, 0])
