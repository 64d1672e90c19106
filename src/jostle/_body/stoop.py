"""How far a body's trunk leans forward in its own neutral pose."""

import math
from collections.abc import Mapping

from jostle._body.roles import SIDES
from jostle._rig.arrays import Floats

LEAST_STOOP_DEG = 20.0
"""An upright rig's shoulder joints may be this far in front of its hips."""


def stoop_deg(tposed: Floats, roles: Mapping[str, int]) -> float:
    """From the joints' (joints, 3) places in the T-pose. It is 0 for an upright body."""
    shoulders, groin = (
        tposed[[roles[side + bone] for side in SIDES]].mean(axis=0)
        for bone in ("UpperArm", "UpperLeg")
    )
    _, up, forward = shoulders - groin
    lean = math.degrees(math.atan2(forward, up))
    return lean if lean > LEAST_STOOP_DEG else 0.0
