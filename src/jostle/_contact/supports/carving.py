"""The largest box that a body never went through."""

from dataclasses import replace

import numpy as np

from jostle._contact.supports.values import Box
from jostle._core.arrays import Floats

GIVE_H = 0.01
"""How far flesh and a capture's error may sink into what bears them, in body heights."""


def carved(box: Box, core: Floats, skin: Floats, give_m: float) -> Box:
    """With its sides drawn in past (any, 3) points, but not past `core`, which is an extent.

    The point that costs most to leave out goes first, by the side where it costs least.
    """
    low, high = box.low.copy(), box.high.copy()
    points = skin[(skin[:, 1] > low[1]) & (skin[:, 1] < high[1] - give_m), ::2]
    sides = np.stack([low[::2], high[::2]])
    sides = np.stack([np.minimum(sides[0], core[0]), np.maximum(sides[1], core[1])])
    points = points[((points < core[0]) | (points > core[1])).any(axis=1)]
    while len(points := points[((points > sides[0]) & (points < sides[1])).all(axis=1)]):
        losses = np.abs(points[:, None] - sides) / (sides[1] - sides[0])
        losses[np.stack([points >= core[0], points <= core[1]], axis=1)] = np.inf
        worst = losses.min(axis=(1, 2)).argmax()
        end, axis = divmod(int(losses[worst].argmin()), 2)
        sides[end, axis] = points[worst, axis]
    low[::2], high[::2] = sides
    return replace(box, low=low, high=high)


def extent_of(points: Floats) -> Floats:
    """(2, 2): the least and the most x and z of (any, 3) points."""
    return np.stack([points[:, ::2].min(axis=0), points[:, ::2].max(axis=0)])


def box_over(extent: Floats, bottom_m: float, top_m: float) -> Box:
    low, high = np.insert(extent, 1, (bottom_m, top_m), axis=1)
    return Box(low, high)


def widened(extent: Floats, across_m: float, along_m: float) -> Floats:
    return np.asarray(extent + np.outer((-1.0, 1.0), (across_m, along_m)))


def base_under(top: Box, skin: Floats, height_m: float) -> list[Box]:
    """A post from the floor to a slab, unless the legs have been there."""
    whole = extent_of(np.stack([top.low, top.high]))
    core = widened(extent_of(top.centre[None]), 0.01 * height_m, 0.01 * height_m)
    post = box_over(core + 0.6 * (whole - core), 0.0, top.low[1])
    post = carved(post, core, skin, 0.0)
    return [] if is_crossed(post, skin, GIVE_H * height_m / 4) else [replace(post, role="base")]


def is_crossed(box: Box, skin: Floats, give_m: float) -> bool:
    return bool(((skin > box.low + give_m) & (skin < box.high - give_m)).all(axis=1).any())
