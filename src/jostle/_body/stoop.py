"""How far a body's trunk leans forward in its own neutral pose."""

import math
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics, lineage, local_pose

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


def erect(skeleton: Skeleton, roles: Mapping[str, int], tpose: Pose) -> Pose:
    """A T-pose's world transforms with any stoop straightened. Head and limbs are not turned.

    Places on a trunk are told by their height and bearing in this pose, as on an upright body.
    """
    at = tpose.translations
    if not (stoop := stoop_deg(at, roles)):
        return tpose
    line = lineage(skeleton, roles["head"])
    column = line[line.index(roles["hips"]) :: -1]
    leans = dict.fromkeys((roles[s + b] for s in SIDES for b in ("UpperArm", "UpperLeg")), 0.0)
    leans[roles["head"]] = 0.0
    for joint, after in pairwise(column):
        _, up, forward = at[after] - at[joint]
        leans[joint] = min(max(math.atan2(forward, up), 0.0), math.radians(stoop + LEAST_STOOP_DEG))
    pitches = np.zeros(len(skeleton) + 1)
    for joint, parent in enumerate(skeleton.parents.tolist()):
        pitches[joint] = leans.get(joint, pitches[parent])
    turns = quat.multiply(quat.from_rotvec(np.outer(-pitches[:-1], (1, 0, 0))), tpose.rotations)
    offsets = local_pose(skeleton, tpose).translations
    local = Pose(offsets, local_pose(skeleton, Pose(at, turns)).rotations)
    return forward_kinematics(skeleton, local)
