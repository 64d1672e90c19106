"""A body's underside against whatever is under it, for the floor's rules to judge in a set."""

from dataclasses import dataclass, replace

import numpy as np

from jostle._body.parts import Part
from jostle._core.arrays import Bools, Floats, Ints
from jostle._judge.check.skin_samples import SkinSamples
from jostle._judge.furniture.gaps import SetGaps, Visitor
from jostle._judge.furniture.touches import LIMBS
from jostle._judge.furniture.underfoot import ground_under
from jostle._judge.furniture.zones import HANDS, ZONES_OF_PARTS
from jostle._judge.measures.ground import ON_FLOOR_H
from jostle._judge.measures.surface import FEET

NEAR_H = 0.15
"""The set is not looked for further from the skin than this."""


@dataclass(frozen=True, eq=False)
class Standing:
    """Pairs are left, right. A step is from one sample of the skin to the next."""

    visitor: Visitor
    gaps: SetGaps
    flesh: SkinSamples
    """With every height taken from what supports that part."""
    carries_h: tuple[Floats, ...]
    """Each foot's (steps, points, 3): how far the ground under it moves."""
    is_over: Bools
    """(samples, 2): the foot's lowest point is over the set."""
    is_seated: Bools
    """(samples,)."""
    levels_h: Floats
    """(samples,): the lowest ground that a foot is over, where that is under y = 0; else 0."""


def standing_of(visitor: Visitor, flesh: SkinSamples) -> Standing:
    times_s, height_m = flesh.times_s, visitor.player.height_m
    gaps = visitor.gaps(times_s, NEAR_H)
    # What is carried holds nobody up.
    is_moving = visitor.moves(gaps.pieces)
    is_holding = (is_moving & (gaps.gaps_h < ON_FLOOR_H))[:, HANDS].any(axis=1, keepdims=True)
    rests_h = np.where(is_moving & is_holding, np.inf, np.maximum(gaps.gaps_h, 0.0))

    feet, carries, soles, levels = [], [], [], np.zeros(len(times_s))
    is_over = np.zeros((len(times_s), 2), bool)
    for side, points_h in enumerate(flesh.feet_h):
        ground_h, solids = ground_under(visitor, points_h, times_s)
        over_h = points_h - ground_h[..., None] * (0.0, 1.0, 0.0)
        feet.append(over_h)
        carries.append(_carries(visitor, points_h[:-1] * height_m, solids, times_s) / height_m)
        soles.append(flesh.lowest_h[:, FEET[side]])
        if points_h.size:
            lowest = np.arange(len(times_s)), over_h[..., 1].argmin(axis=1)
            is_over[:, side], levels = solids[lowest] >= 0, np.minimum(levels, ground_h.min(axis=1))
            # The points are only some of the foot's, and the lowest vertex is under them by this.
            soles[side] = soles[side] + over_h[..., 1][lowest] - points_h[..., 1].min(axis=1)
    lowest_h = flesh.lowest_h - levels[:, None]
    for part in Part:
        lowest_h[:, part] = np.minimum(lowest_h[:, part], rests_h[:, ZONES_OF_PARTS[part]].min(1))
    lowest_h[:, FEET] = np.column_stack(soles)
    is_seated = np.asarray(rests_h[:, LIMBS["seat"]].min(axis=1) < ON_FLOOR_H)
    over = replace(flesh, lowest_h=lowest_h, feet_h=tuple(feet))
    return Standing(visitor, gaps, over, tuple(carries), is_over, is_seated, levels)


def _carries(visitor: Visitor, points_m: Floats, solids: Ints, times_s: Floats) -> Floats:
    return visitor.carried(points_m, solids[:-1], times_s[:-1], times_s[1:]) - points_m
