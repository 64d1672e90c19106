"""A body that lies in the air. Lengths are in body heights.

Markers are hidden under someone who lies down, and falls are captured on mats. So a lying body is
on the floor, unless the take shows something at that height to lie on.
"""

import numpy as np

from jostle._body.grounding.undersides import FEET, HANDS, KNEES, SEAT, TRUNK, Undersides
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.series import runs_of, smoothed, windows

# Our own limits.
_LEVEL = np.sin(np.radians(25.0))
_RESTING_H_S, _SEATED_H_S = 0.1, 0.04
_REST_S, _SMOOTH_S = 0.3, 0.05
_ON_FLOOR, _OFF_FLOOR = 0.025, 0.04
_BEARING, _BALANCE = 0.06, 0.1
_SAME_LEVEL, _WITHIN_REACH = 0.06, 0.7
_RISES = 0.02


def lying_error_h(body: Undersides, floor: Floats) -> Floats:
    """(samples,): how far a trunk that should be on the floor is above it, and otherwise 0.

    `floor` is where the floor seems to be by all other signs.
    """
    error, heights = np.zeros(len(floor)), body.heights - floor[:, None]
    trunk, lowest = heights[:, TRUNK].min(axis=1), heights.min(axis=1)
    if np.abs(lowest).min() > _ON_FLOOR:  # nothing shows where the floor is
        return error
    # A heel on the floor holds nothing up. A sole may, or toes with the hands on a bench.
    leans = (body.flat & (heights[:, FEET] < _ON_FLOOR)).any(axis=1)
    leans |= heights[:, HANDS].min(axis=1) < trunk - _BALANCE
    is_free = (body.lowest > _ON_FLOOR) | ~leans
    lies = _is_level_and_still(body) & ~_on_limbs(body) & is_free
    for start, stop in runs_of(lies & (trunk > _OFF_FLOOR)):
        if stop - start < body.samples_in(_REST_S) or _has_bed(body, floor, (start + stop) // 2):
            continue
        error[start:stop] = trunk[start:stop]
        # Nor can it go down from the floor: the seat is on it until it rises.
        for way in (np.arange(start, -1, -1), np.arange(stop - 1, len(floor))):
            raised = trunk[way]
            count = int(np.argmax(np.append(raised > np.minimum.accumulate(raised) + _RISES, True)))
            error[way[:count]] = trunk[way[:count]]
            _hand_over(error, lowest, way[count - 1 :])
    return smoothed(np.maximum(error, 0.0), _SMOOTH_S * body.rate_hz)


def lies_at_rest(body: Undersides) -> Bools:
    """(samples,): lying or sitting with its limbs still, unlike a swimmer, or on all fours."""
    is_lowest = body.heights < body.lowest[:, None] + _ON_FLOOR
    speeds = np.linalg.norm(np.nan_to_num(body.velocities), axis=-1)
    is_quiet = windows(speeds.max(axis=1), body.samples_in(_REST_S)).max(axis=-1) < _RESTING_H_S
    stays = is_lowest & (speeds < _RESTING_H_S)
    crawls = stays[:, HANDS].any(axis=1) & stays[:, FEET + KNEES].any(axis=1) & _on_limbs(body)
    lies = _is_level_and_still(body) | (body.sitting & is_lowest[:, SEAT])
    return np.asarray((lies & is_quiet) | crawls)


def _is_level_and_still(body: Undersides) -> Bools:
    speeds = np.linalg.norm(body.rate_of(body.roots[:, 1], 0.06), axis=1)
    return np.asarray((np.abs(body.trunk[:, 1]) < _LEVEL) & (speeds < _RESTING_H_S))


def _hand_over(error: Floats, lowest: Floats, way: Ints) -> None:
    """From the first sample of `way`, ease the error off by the time the body is on its floor."""
    count = int(np.argmax(np.append(lowest[way] < 0.4 * _ON_FLOOR, True)))
    way = way[: max(count, min(len(way), 4))]
    eased = error[way[0]] * (1.0 - np.arange(len(way)) / len(way))
    error[way] = np.maximum(error[way], np.minimum(eased, lowest[way]) if count else eased)


def _on_limbs(body: Undersides) -> Bools:
    """(samples,): the trunk is clear, and the body balanced on what is lowest, as in a plank."""
    bears = body.heights < body.lowest[:, None] + _BEARING
    spots = np.nan_to_num(body.places[..., ::2] - body.centre[:, None, ::2])
    middle = np.mean(spots, axis=1, where=bears[..., None])
    away = middle / (np.linalg.norm(middle, axis=1, keepdims=True) + 1e-9)
    nearest = np.where(bears, np.einsum("spa,sa->sp", spots, away), np.inf).min(axis=1)
    return np.asarray(~bears[:, TRUNK].any(axis=1) & (nearest < _BALANCE))


def _has_bed(body: Undersides, floor: Floats, sample: int) -> bool:
    """Whether the body also sits or kneels there from the floor, or stands at that level."""
    heights = body.heights - floor[:, None]
    near = np.linalg.norm(body.places - body.centre[sample], axis=-1) < _WITHIN_REACH
    speeds = np.linalg.norm(body.moves, axis=-1)
    is_level = np.abs(heights - heights[sample, TRUNK].min()) < _SAME_LEVEL
    rests = near & is_level & (speeds < _SEATED_H_S) & (heights > _OFF_FLOOR)
    planted = (body.flat & (np.abs(heights[:, FEET]) < _ON_FLOOR)).any(axis=1)
    kneels = rests[:, KNEES] & (heights[:, FEET] > heights[:, KNEES] - _SAME_LEVEL)
    from_floor = planted & ((body.sitting & rests[:, SEAT]) | kneels.any(axis=1))
    shown = from_floor | (rests[:, FEET] & body.standing).any(axis=1)
    return bool(shown.sum() >= body.samples_in(0.5 * _REST_S))
