"""How far a take's height is wrong, told from what bears the body. Lengths are in body heights.

Whatever a body rests on stays where it is. So a support that rises or sinks shows drift, and one
that takes over at another level is a stair, a rung or a seat. Flight says nothing either way.
"""

from collections.abc import Sequence

import numpy as np

from jostle._body.floor import PLAINLY_OFF
from jostle._body.grounding.supports import (
    BOUNCING,
    CREEP_H_S,
    LIFTING_H_S,
    MOSTLY,
    RESTING_H_S,
    SAME_SPOT,
    TREND_S,
    drift_h_s,
    on_a_stair,
    pushing_off,
    supports_of,
)
from jostle._body.grounding.undersides import FEET, HANDS, SEAT, Undersides
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.series import runs_of, smoothed

# Our own limits.
_ON_FLOOR, _OFF_FLOOR = 0.01, 0.03
_HOPPING, _LOWEST_STAGE = 3, 0.1  # feet that only hop on a level show its height poorly
_SAME_LEVEL = 0.02
_DOUBT = 0.1  # of a body's height above the floor: less drift than that may be our own error
_PLAIN_S = (0.5, 2.0)  # for how long a fault must be plain, in a short and in a long stretch
_HOVER_S, _SMOOTH_S = 0.7, 0.1


def height_error_h(body: Undersides, *, is_floor_known: bool) -> Floats:
    """(samples,): where the floor seems to be, which is 0 in a sound take."""
    base, supports = 0.0 if is_floor_known else _base(body), supports_of(body)
    lowest, error = body.lowest - base, np.zeros(len(body.lowest))
    levels = np.minimum(_floor_levels(body, supports, base) - base, np.maximum(lowest, 0.0))
    is_plain = np.abs(levels) > _OFF_FLOOR * (1 + body.sitting) + _DOUBT * np.abs(lowest - levels)
    on_soles = body.on_soles[:, 0] | body.on_soles[:, 1]
    for start, stop in runs_of(np.abs(levels) > _ON_FLOOR / 2):
        span = slice(start, stop)
        # Only a body on its soles can be said to have sunk: others swim, hang or fit badly.
        is_credible = levels[span].mean() > 0.0 or on_soles[span].mean() > MOSTLY
        enough = np.clip((stop - start) / 4, _PLAIN_S[0] * body.rate_hz, _PLAIN_S[1] * body.rate_hz)
        if is_credible and is_plain[span].sum() >= enough:
            error[span] = levels[span]
    return smoothed(error, _SMOOTH_S * body.rate_hz) + base


def _base(body: Undersides) -> float:
    """0, or for a body that mostly stands and is never on its floor, the level nearest to that."""
    stands, away = body.standing.any(axis=1), np.abs(body.lowest)
    if away.min() < _SAME_LEVEL or away.max() < PLAINLY_OFF or stands.mean() < MOSTLY:
        return 0.0
    return float(min(body.lowest[stands], key=abs))


def _floor_levels(body: Undersides, supports: Ints, base: float) -> Floats:
    """(samples,): the floor, followed from where the body is on it."""
    every, trend = np.arange(len(supports)), drift_h_s(body, supports)
    pushes_off = pushing_off(body)
    is_down = np.abs(body.moves[every, body.heights.argmin(axis=1), 1]) < RESTING_H_S
    on_floor = (supports >= 0) & (np.abs(body.lowest - base) < _SAME_LEVEL) & (is_down | pushes_off)
    if not on_floor.any():
        return np.full(len(every), base)
    # A sitter's feet may dangle or rest on a rung, and hands often go through the floor.
    is_seated = body.sitting & (np.linalg.norm(body.moves[:, SEAT, ::2], axis=1) < RESTING_H_S / 3)
    lowest = np.where(on_floor, body.lowest, np.delete(body.heights, HANDS, axis=1).min(axis=1))
    bears = (supports >= 0) & (np.abs(body.heights[every, supports] - lowest) < _SAME_LEVEL)
    bears &= (np.abs(body.moves[every, supports, 1] - trend) < LIFTING_H_S) | pushes_off
    borne = np.flatnonzero(on_floor | (bears & ~(is_seated & (supports != SEAT))))

    # Without the drift, the body stands on a series of levels, or treads.
    levels = lowest - np.cumsum(trend) / body.rate_hz
    on_stair = on_a_stair(body, supports) & ~on_floor
    edges = (np.abs(np.diff(levels[borne])) > body.lowest_step) | np.diff(on_stair[borne])
    treads = [each for each in np.split(borne, np.flatnonzero(edges) + 1) if not on_stair[each[0]]]
    is_floor = np.zeros(len(every), dtype=bool)
    # A stair may drift past the floor's height, so while it drifts only the lowest tread counts.
    met = sorted((t for t in treads if on_floor[t].any()), key=lambda tread: levels[tread].mean())
    for rank, tread in enumerate(met):
        is_floor[tread] = not rank or np.abs(trend[tread[on_floor[tread]]]).mean() < 3 * CREEP_H_S
    for order in (treads, [tread[::-1] for tread in treads[::-1]]):
        _spread_floor(body, order, levels, pushes_off, is_floor)

    # Treads can be hard to tell apart. On a climb, only drift that was seen can raise the floor.
    drift = lowest - levels
    for start, stop in runs_of(body.lowest - base > _SAME_LEVEL):
        if on_stair[start:stop].any():
            risen = drift[start:stop] - drift[start if start else stop - 1]
            is_floor[start:stop] &= body.lowest[start:stop] - base < 2 * risen + _SAME_LEVEL
    if not is_floor.any():
        return np.full(len(every), base)

    # Feet sag on a rung, so up there we believe no more drift than was seen on the floor.
    floor = np.flatnonzero(is_floor)
    is_raised = np.interp(every, borne, is_floor[borne]) < 1.0
    seen = float(np.median(trend[floor]))
    trend[is_raised] = np.clip(trend[is_raised], min(seen, 0.0), max(seen, 0.0))
    drift = np.cumsum(trend) / body.rate_hz
    return np.asarray(drift + np.interp(every, floor, (lowest - drift)[floor]))


def _spread_floor(
    body: Undersides, treads: Sequence[Ints], levels: Floats, pushes_off: Bools, is_floor: Bools
) -> None:
    """Mark as floor each tread that cannot be a step up or down from the floor before it."""
    last, edge = None, body.samples_in(TREND_S)
    for tread in treads:
        if last is not None and not is_floor[tread[0]]:
            during = pushes_off[tread.min() : tread.max() + 1]
            only_hops = len(runs_of(during)) >= _HOPPING and len(tread) < 0.4 * len(during)
            step = _LOWEST_STAGE if only_hops else body.lowest_step
            is_near = abs(np.median(levels[tread[:edge]]) - last) < step
            is_floor[tread] = is_near or _is_over(body, tread, np.flatnonzero(is_floor))
        if is_floor[tread[0]]:
            last = np.median(levels[tread[-edge:]])


def _is_over(body: Undersides, raised: Ints, on_floor: Ints) -> bool:
    """Whether the body stands freely, at another level, where it also stood on the floor."""
    free = (body.heights[raised][:, HANDS] < body.centre[raised, 1:2] + 0.1).all(axis=1)
    stands = raised[free & body.standing[raised].any(axis=1)]
    if len(stands) < body.samples_in(_HOVER_S):  # it may be the top of a slow jump
        stands = stands[body.lift[stands] > BOUNCING]
    stood = on_floor[body.standing[on_floor].any(axis=1)]
    theirs, ours = (_footholds(body, some[:: len(some) // 200 + 1]) for some in (stood, stands))
    if not (len(theirs) and len(ours)):
        return False
    return bool(np.linalg.norm(ours[:, None] - theirs, axis=-1).min() < SAME_SPOT / 2)


def _footholds(body: Undersides, samples: Ints) -> Floats:
    """(any, 2): where ankles are that have the body's weight over them, on a leg that is long."""
    ankles = body.ankles[samples]
    is_under = np.linalg.norm(ankles - body.centre[samples, None, ::2], axis=-1) < SAME_SPOT
    is_put = np.abs(body.moves[samples][:, FEET, 1]) < LIFTING_H_S
    is_put |= body.lift[samples, None] > BOUNCING
    is_long = body.legs[samples, :, 1] > 0.85
    return np.asarray(ankles[body.standing[samples] & is_under & is_put & is_long])
