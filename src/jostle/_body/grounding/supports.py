"""What bears a body at each moment, and how it moves. Lengths are in body heights."""

import numpy as np

from jostle._body.grounding.undersides import FEET, GRAVITY_H_S2, HANDS, SEAT, Undersides
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.series import runs_of, windows

# Our own limits.
SAME_SPOT = 0.08
RESTING_H_S, _DRIFTING_H_S = 0.15, 0.35  # the most that a support moves along, and up or down
CREEP_H_S, LIFTING_H_S = 0.004, 0.06
_LOWER_IS_LIKELIER = 0.15  # a second: the speed that a part's height over the lowest counts as
_FALLING, BOUNCING = -0.5 * GRAVITY_H_S2, 0.5 * GRAVITY_H_S2
TREND_S = 0.5
MOSTLY = 0.7


def supports_of(body: Undersides) -> Ints:
    """(samples,): the part that most likely bears the body, or -1 if none is at rest."""
    along, up = np.linalg.norm(body.moves[..., ::2], axis=-1), np.abs(body.moves[..., 1])
    over = np.minimum(body.heights - body.lowest[:, None], 2.0)
    if np.ptp(body.roots[:, 0, ::2], axis=0).max() < SAME_SPOT:  # it may be walking in place
        along[:, FEET] *= ~body.standing
    can_bear = over < 2 * body.lowest_step
    can_bear[:, FEET] = body.legs[..., 1] > -0.2
    can_bear[:, SEAT] |= body.sitting
    can_bear[:, HANDS] |= body.heights[:, HANDS] > body.centre[:, 1:2] + 0.35  # it hangs
    rests = can_bear & (along < RESTING_H_S) & (up < _DRIFTING_H_S)
    rests &= body.lift[:, None] > _FALLING
    rests[:, FEET] |= (pushing_off(body) & ~rests.any(axis=1))[:, None] & (over[:, FEET] == 0.0)
    over[body.sitting, SEAT] = -body.lowest_step
    doubt = np.where(rests, up + _LOWER_IS_LIKELIER * over, np.inf)
    return np.where(rests.any(axis=1), doubt.argmin(axis=1), -1)


def pushing_off(body: Undersides) -> Bools:
    """(samples,): the bottom of a hop, which is too brief for a foot to rest."""
    return np.asarray(
        (body.lift > BOUNCING) & (body.lowest <= windows(body.lowest, 2).min(axis=-1))
    )


def on_a_stair(body: Undersides, supports: Ints) -> Bools:
    """(samples,): borne by a foot that stood, where it is, a step above the other."""
    result = np.zeros(len(supports), dtype=bool)
    rests = np.linalg.norm(body.moves[:, FEET], axis=-1) < 1.5 * RESTING_H_S
    for foot, other in (FEET, FEET[::-1]):
        is_above = body.heights[:, foot] > body.heights[:, other] + body.lowest_step
        shown = is_above & rests[:, other]
        for start, stop in runs_of(rests[:, foot]):
            is_plain = (shown[start:stop] * (1 + 2 * body.flat[start:stop, foot])).sum() >= 3
            result[start:stop] |= is_plain & (supports[start:stop] == foot)
    return result


def drift_h_s(body: Undersides, supports: Ints) -> Floats:
    """(samples,): how fast the supports rise, leaving out how each settles and lifts off."""
    every = np.arange(len(supports))
    speeds = body.moves[every, supports, 1]
    # Any part but a foot that is stood on shows drift only if the whole body goes with it.
    on_sole = (body.standing & (supports[:, None] == FEET)).any(axis=1)
    is_shared = np.abs(body.moves[..., 1] - speeds[:, None]) < LIFTING_H_S / 2
    speeds = np.where(
        (supports >= 0) & (on_sole | (is_shared.mean(axis=1) > MOSTLY)), speeds, np.nan
    )
    reach = body.samples_in(TREND_S)
    around = np.sort(windows(np.pad(speeds, reach, constant_values=np.nan), reach)[reach:-reach])
    known = np.isfinite(around).sum(axis=1)
    trend = around[np.arange(len(known)), known // 2]
    return np.where((known > reach / 2) & (np.abs(trend) > CREEP_H_S), trend, 0.0)
