"""What a clip's feet are doing: standing, stepping on the spot, or hanging in water or air."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Bools, Floats
from jostle._judge.check.bones import Bones
from jostle._judge.check.skin_samples import SkinSamples
from jostle._judge.check.standing import Standing
from jostle._judge.measures.ground import GRAZING_H, IN_PLACE_H, ON_FLOOR_H, STRIDE_S
from jostle._judge.measures.spans import lasting, moving, runs
from jostle._judge.measures.surface import FEET, SHINS

SAME_H = 0.01
"""Heights that are this near are one level."""
STAIR_H = 0.07
"""Nothing lower is built to be stood on."""
STANCE_S = 0.06

_UP = np.array([0.0, 1.0, 0.0])
_FLAT = np.cos(np.radians(20.0))
_STEEP = np.cos(np.radians(50.0))
_LEVEL_H_S = 0.06  # a sole that rises or falls slower than this keeps its level
_HANG_S = 0.4  # longer than any jump seems to rest at its top
_SHORTEST_GAIT_H = 0.1


@dataclass(frozen=True, eq=False)
class Footing:
    """Pairs are left, right. A step is from one sample of the skin to the next."""

    ankles_h: Floats
    """(samples, 2, 3)."""
    stances: Bools
    """(samples, 2): the foot looks as if it bore weight, at whatever height."""
    on_land: Bools
    """(samples,): false while y = 0 is the water, a ledge, or the root of a falling body."""
    planted: Bools
    """(steps, 2): the foot is on the floor."""
    slips_h_s: Floats
    """(steps, 2, x and z): the velocity over the ground of the sole's stillest point."""
    travel_h_s: Floats | None
    """(x and z): the travel that a gait in place implies, which the slips allow for."""
    dangling: Bools
    """(samples, 2): the foot is off the ground while the body sits, or gets on or off its seat."""
    is_over_set: Bools
    """(samples, 2)."""

    def ground(self, sample: int, side: int) -> str:
        return "the set" if self.is_over_set[sample, side] else "the floor"


def footing_of(bones: Bones, flesh: SkinSamples, standing: Standing | None = None) -> Footing:
    """In a set, `flesh` is that of `standing`."""
    hips, heights = bones.places_h["hips"][flesh.frames], flesh.lowest_h[:, FEET]
    in_place = np.ptp(hips[:, ::2], axis=0).max() < IN_PLACE_H
    turns = np.stack([bones.turns[f"{side}Foot"][flesh.frames] for side in SIDES], axis=1)
    flat = quat.rotate(turns, _UP)[..., 1] > _FLAT
    stances = _stances(bones, flesh, flat)
    carries, (dangling, is_over) = None, np.zeros((2, *heights.shape), bool)
    if standing is not None:
        carries, is_over = standing.carries_h, standing.is_over
        hips = hips - standing.levels_h[:, None] * _UP
        is_sitting = moving(np.max, standing.is_seated, round(STRIDE_S * flesh.rate_hz)) > 0
        dangling = is_sitting[:, None] & (heights > ON_FLOOR_H)
        stances = stances & ~(is_sitting[:, None] & (heights > GRAZING_H))
    on_land = _above_water(hips, stances, flesh.rate_hz) & (
        not (in_place and _dangles(flesh, flat))
    )

    # A clip that floats a little still has footfalls, at the lowest that each foot comes.
    reach = round(0.5 * STRIDE_S * flesh.rate_hz)
    levels = np.column_stack([moving(np.min, each, reach) for each in heights.T])
    # One that is sunken has them where it stands, and not all through its swings.
    stands_h = float(np.median(heights[stances])) if stances.any() else 0.0
    ground_h = stands_h if stands_h < -ON_FLOOR_H else 0.0
    down = (heights <= np.clip(levels, ground_h, ON_FLOOR_H) + GRAZING_H) & on_land[:, None]
    planted = down[:-1] & down[1:]
    slips = _slips(flesh, np.zeros(2), carries)
    travel = _implied_travel(planted, slips, flesh.rate_hz) if in_place else None
    if travel is not None:
        slips = _slips(flesh, travel, carries)
    ankles = _pair(bones, flesh, "Foot")
    return Footing(ankles, stances, on_land, planted, slips, travel, dangling, is_over)


def _pair(bones: Bones, flesh: SkinSamples, bone: str) -> Floats:
    return np.stack([bones.places_h[side + bone][flesh.frames] for side in SIDES], axis=1)


def _stances(bones: Bones, flesh: SkinSamples, flat: Bools) -> Bools:
    """A flat foot that keeps its level under an upright leg, and stays or has come down to it."""
    rate_hz, lowest = flesh.rate_hz, flesh.lowest_h.min(axis=1, keepdims=True)
    has_skin = np.isfinite(flesh.lowest_h[:, FEET])
    heights = np.where(has_skin, flesh.lowest_h[:, FEET], 0.0)
    hips, knees, ankles = (_pair(bones, flesh, bone) for bone in ("UpperLeg", "LowerLeg", "Foot"))
    upright = np.minimum(quat.unit(hips - ankles), quat.unit(hips - knees))[..., 1] > _STEEP
    standing = has_skin & upright & flat & (_speeds(heights[..., None], rate_hz) < _LEVEL_H_S)

    bearing = standing & (heights < lowest + SAME_H)
    beside = standing & (heights < lowest + 0.7 * STAIR_H) & (_speeds(ankles, rate_hz) < _LEVEL_H_S)
    valley = moving(np.min, lowest[:, 0], round(_HANG_S * rate_hz))
    landed = bearing & (heights < valley[:, None] + SAME_H)
    return np.column_stack(
        [
            lasting(stays, rate_hz, _HANG_S) | lasting(lands, rate_hz, STANCE_S)
            for stays, lands in zip((bearing | beside).T, landed.T, strict=True)
        ]
    )


def _speeds(places: Floats, rate_hz: float) -> Floats:
    """(samples, 2): the slower of the steps into and out of each sample."""
    steps = np.linalg.norm(np.diff(places, axis=0), axis=-1) * rate_hz
    if not len(steps):
        return np.zeros((1, 2))
    return np.asarray(np.minimum(np.vstack([steps[:1], steps]), np.vstack([steps, steps[-1:]])))


def _above_water(hips: Floats, stances: Bools, rate_hz: float) -> Bools:
    """Hips that stay under the floor swim or climb, unless the body plainly stands down there."""
    land = hips[:, 1] >= 0.0
    for run in runs(~land, rate_hz):
        is_dip = run.start > 0 and run.stop < min(len(land), run.start + STRIDE_S * rate_hz)
        land[run] = is_dip or stances[run].any(axis=1).mean() > 0.25
    return land


def _dangles(flesh: SkinSamples, flat: Bools) -> bool:
    """Whether what is down there is mostly a pointed foot, hanging lower than any flat one stands.

    Jumps, falls and treading water are keyed so, around a root that the game moves.
    """
    heights = flesh.lowest_h[:, FEET]
    lower = np.arange(len(heights)), heights.argmin(axis=1)
    lowest, is_flat = heights[lower], flat[lower]
    level = min(float(np.median(lowest[is_flat])), 0.0) if is_flat.any() else 0.0
    rest_is_clear = np.delete(flesh.lowest_h, (*FEET, *SHINS), axis=1).min(axis=1) > ON_FLOOR_H
    hanging = ~is_flat & (lowest < level - SAME_H) & rest_is_clear
    return bool(hanging.sum() > 0.5 * np.sum(flesh.lowest_h.min(axis=1) < level + ON_FLOOR_H))


def _slips(flesh: SkinSamples, travel_h_s: Floats, carries_h: Sequence[Floats] | None) -> Floats:
    """A foot that rolls or pivots has a point that rests, and so does not slide."""
    slips = np.zeros((len(flesh.frames) - 1, 2, 2))
    for side, points in enumerate(flesh.feet_h):
        if points.size and len(slips):
            heights = np.maximum(points[:-1, :, 1], points[1:, :, 1])
            touching = heights <= heights.min(axis=1, keepdims=True) + GRAZING_H
            moves = np.diff(points[..., ::2], axis=0) * flesh.rate_hz + travel_h_s
            if carries_h is not None:
                moves -= carries_h[side][..., ::2] * flesh.rate_hz
            # A sole of few vertices has none at the middle that it may turn about.
            middle = np.mean(moves, axis=1, where=touching[..., None], keepdims=True)
            moves = np.concatenate([np.where(touching[..., None], moves, np.inf), middle], axis=1)
            stillest = np.linalg.norm(moves, axis=-1).argmin(axis=1)
            slips[:, side] = moves[np.arange(len(moves)), stillest]
    return slips


def _implied_travel(planted: Bools, slips: Floats, rate_hz: float) -> Floats | None:
    """For a gait on the spot: each foot is carried one way while it is down, and steps back."""
    if not planted.any():
        return None
    travel = -np.median(slips[planted], axis=0)
    onwards = slips @ travel / max(float(travel @ travel), 1e-12)
    steps_back = (~planted & (onwards > 0.5)).any(axis=0).all()
    is_carried = np.mean(onwards[planted] < -0.25) > 0.6
    distance_h = np.linalg.norm(travel) * len(planted) / rate_hz
    return (
        np.asarray(travel) if steps_back and is_carried and distance_h > _SHORTEST_GAIT_H else None
    )
