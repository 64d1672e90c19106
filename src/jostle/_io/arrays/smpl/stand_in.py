"""A skeleton of our own in the model's place, and the size at which its feet do not slide."""

import numpy as np

from jostle._body.mannequin import PRESETS
from jostle._body.mannequin.landmarks import figure_of, mirror
from jostle._body.mannequin.rig import joint_places
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.clip import Clip, world_poses
from jostle._core.skeleton import Skeleton

_COLLAR = 0.45  # of the way out to the shoulder: the family's collars pivot there
_JAW, _EYE = np.array([0.0, 0.0, 0.02]), np.array([0.032, 0.05, 0.08])  # from the head's joint

_STEP_S, _MOST_STEPS = 0.1, 3000
_LEAST_M_S = 0.1
_IN_LINE = np.cos(np.radians(15.0))
_AGREEING, _LEAST_SHARE, _LEAST_M = 0.12, 0.35, 0.25
_SIZES, _PER_METRE = (0.5, 1.4), (1.0, 100.0, 1000.0)


def average_places() -> tuple[dict[str, Floats], dict[str, Floats]]:
    """The mannequin's joints from its hips, and each last bone's end from its own joint."""
    places, ends = joint_places(figure_of(PRESETS["average"]))
    places["jaw"] = places["head"] + _JAW
    for side in SIDES:
        places[f"{side}Eye"] = places["head"] + _EYE * mirror(side)
        places[f"{side}Shoulder"] = places[f"{side}UpperArm"] * [_COLLAR, 1.0, 1.0]
    ends = {role: end - places[role] for role, end in ends.items() if not role.endswith("Foot")}
    return {role: place - places["hips"] for role, place in places.items()}, ends


def size_from_steps(skeleton: Skeleton, clip: Clip, feet: list[int]) -> float:
    """How many times as large the performer is, in the travel's units; 1 if nothing shows it.

    A planted foot goes back under the hips exactly as far as they travel.
    """
    gap = max(round(_STEP_S * clip.fps), 1)
    starts = np.arange(0, clip.frames - gap, max(1 + clip.frames // _MOST_STEPS, gap // 3))
    if not len(starts):
        return 1.0
    before, after = (world_poses(skeleton, clip, starts + k).translations for k in (0, gap))
    travel = (after - before)[:, :1]
    back = travel - (after - before)[:, feet]
    reach, went = np.linalg.norm(back, axis=-1), np.linalg.norm(travel[:, 0], axis=-1)
    is_in_line = np.sum(quat.unit(back) * quat.unit(travel), axis=-1) > _IN_LINE
    reach = np.where(is_in_line & (reach > _LEAST_M_S * gap / clip.fps), reach, 0.0).max(axis=1)
    if not (shown := np.flatnonzero(reach)).size:
        return 1.0
    sizes = went[shown] / reach[shown]
    order = np.argsort(sizes)
    sums = np.cumsum(reach[shown][order])
    size = float(sizes[order][np.searchsorted(sums, sums[-1] / 2)])
    agreeing = went[shown][np.abs(sizes / size - 1.0) < _AGREEING].sum()
    covered_m = agreeing / size * min((clip.frames - gap) / len(starts) / gap, 1.0)
    is_plain = agreeing > _LEAST_SHARE * went.sum() and covered_m > _LEAST_M
    is_person = any(_SIZES[0] < size / unit < _SIZES[1] for unit in _PER_METRE)
    return size if is_plain and is_person else 1.0
