"""A take as a few points, which is enough to tell whether a set goes with it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from jostle._contact.world.room import shape_of
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, poses
from jostle._core.errors import JostleError, warn
from jostle._core.prop import Prop, corners_at, transforms_at
from jostle._core.skeleton import forward_kinematics
from jostle._core.solid_queries import gaps_to, placements_of
from jostle._core.solids import solids_of

_MOMENTS = 120
_CORE = ("hips", "spine", "head", "leftLowerLeg", "rightLowerLeg", "leftFoot", "rightFoot")
_TRUNK = 3
# In body heights, and in those a second.
_STILL = 0.1
_RAISED = 0.06
_SEAT_BELOW_HIPS = 0.055
_LOWEST_SEAT = 0.12
_FLAT = 0.02
_WITHIN_REACH = 0.6
_STEEPEST_THIGH = 0.8  # the cosine from straight down, of one who perches on a high stool
_NOW_AND_THEN = 0.1  # the share of a take for which the trunk may be in a thing that is solid


class TakePoints(NamedTuple):
    times_s: Floats
    core: Floats
    """(times, joints, 3): joints that lie well under the skin, the trunk's first."""
    rests: Floats
    """(n, 3): where a sole or the seat stays put above the floor."""
    height_m: float
    floor_m: float


def points_of(motion: Character, clip: Clip, floor_m: float) -> TakePoints:
    skeleton, humanoid = motion.skeleton, humanoid_of(motion)
    roles, height_m = humanoid.roles, humanoid.height_m
    frames = np.linspace(0, clip.frames - 1, min(_MOMENTS, clip.frames)).astype(np.int64)
    later = np.minimum(frames + max(1, round(0.1 * clip.fps)), clip.frames - 1)
    at, then = (
        forward_kinematics(skeleton, poses(skeleton, clip, each)).translations
        for each in (frames, later)
    )
    is_still = np.linalg.norm(then - at, axis=-1) < 0.1 * _STILL * height_m
    over_sole = forward_kinematics(skeleton, humanoid.tpose).translations * (0.0, 1.0, 0.0)
    rests = []
    for side in ("left", "right"):
        ends = [roles[side + part] for part in ("Foot", "Toes") if side + part in roles]
        soles = at[:, ends] - over_sole[ends]
        lowest = soles[np.arange(len(at)), soles[..., 1].argmin(axis=1)]
        rests.append(lowest[is_still[:, ends[0]] & (lowest[:, 1] > floor_m + _RAISED * height_m)])
    hips, knees = (
        at[:, [roles[f"left{part}Leg"], roles[f"right{part}Leg"]]] for part in ("Upper", "Lower")
    )
    seats = hips.mean(axis=1) - (0.0, _SEAT_BELOW_HIPS * height_m, 0.0)
    is_seated = (-quat.unit(knees - hips)[..., 1] < _STEEPEST_THIGH).all(axis=1)
    is_seated &= is_still[:, roles["hips"]] & (seats[:, 1] > floor_m + _LOWEST_SEAT * height_m)
    core = at[:, [roles[role] for role in _CORE]]
    return TakePoints(
        frames / clip.fps, core, np.vstack([*rests, seats[is_seated]]), height_m, floor_m
    )


def furniture_among(props: Mapping[str, Prop], take: TakePoints) -> dict[str, Prop]:
    """Of the things in a take's own file, those that it was played among, which may be none.

    A ground disc adds nothing to the floor. A helper shape or a sky that the performer is inside,
    or walks through, is not solid. And unless something is within reach, there is no set.
    """
    reach_m, low, high = _WITHIN_REACH * take.height_m, take.core.min(1), take.core.max(1)
    kept, shapes = {}, {}
    for name, prop in props.items():
        corners = corners_at(prop, take.times_s if prop.frames > 1 else np.zeros(1))
        if not (corners[..., 1] > take.floor_m + _FLAT * take.height_m).any():
            continue
        try:
            shape = shape_of(name, prop)
        except JostleError:  # it swells and shrinks, as an effect does
            continue
        kept[name] = prop
        is_near = (corners.min(axis=1) < high + reach_m) & (corners.max(axis=1) > low - reach_m)
        if is_near.all(axis=1).any() and len(shape[1]):
            shapes[name] = shape
    is_met = False
    for name, shape in shapes.items():
        placements = placements_of(len(take.times_s), 1)
        moves, turns, scales = transforms_at(props[name], take.times_s)
        placements["origin"][:, 0, 0], placements["turn"][:, 0, 0] = moves, turns
        placements["is_there"][:, 0] = scales.any(axis=1)
        gaps = gaps_to(solids_of([shape]), placements, take.core, 2 * reach_m)[0]
        is_inside = (gaps[:, :_TRUNK] < 0.0).any(axis=1)
        is_deep = (gaps[:, :_TRUNK] < -_RAISED * take.height_m).any()
        if is_deep or is_inside.mean() > _NOW_AND_THEN:
            del kept[name]
            warn(f"the performer goes through {name!r} in the motion's file, so it is no obstacle")
        else:
            is_met |= bool(gaps.min() < reach_m)
    return kept if is_met else {}
