"""Keys into tracks. A movement is a sum of least-jerk strokes, one a key, as a person's is; so
whatever is cut short or overlaps, no speed ever jumps."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.easing import FPS, ease, least_jerk, pulse
from jostle._motion.acting.gestures.schedule import Beat

_OVERLAP = 0.42  # of the shorter of two strokes that run into each other
_SETTLE_S = 0.3


@dataclass(frozen=True, eq=False)
class Stroke:
    beat: Beat
    goal: Floats
    """(frames or 1, columns)."""
    overshoot: float = 0.0
    """The share of the way by which it passes its goal before it settles."""


def frames_of(start_s: float, end_s: float, count: int) -> slice:
    """The frames that cover a span, out of so many."""
    first, last = np.clip([np.floor(start_s * FPS), np.ceil(end_s * FPS) + 1], 0, count)
    return slice(int(first), int(last))


def played(
    t: Floats,
    under: Floats,
    strokes: Sequence[Stroke],
    let_go_s: tuple[float, float],
    lags: tuple[Floats, Floats],
) -> Floats:
    """(frames, columns) that leave `under`, go through the strokes, and return to it over a span.

    `lags` are the shares by which each column trails half way through a stroke, and the return.
    """

    def trailing(share: Floats, lag: Floats) -> Floats:
        return np.asarray(share[:, None] - 4.0 * lag * (share * (1.0 - share))[:, None])

    beats = [stroke.beat for stroke in strokes]
    overlaps_s = np.array([0.0, *(_overlap_s(*pair) for pair in pairwise(beats)), 0.0])
    leaves_s = [beat.leave_s for beat in beats] - overlaps_s[:-1]
    arrivals_s = [beat.arrive_s for beat in beats] + overlaps_s[1:]
    value = under.copy()
    for i, stroke in enumerate(strokes):
        # Once the next stroke has settled, nothing is left of this one.
        gone_s = arrivals_s[i : i + 2].max() + _SETTLE_S if i + 1 < len(strokes) else np.inf
        span = slice(*np.searchsorted(t, [leaves_s[i], gone_s + 1.0 / FPS]))
        takes_s = arrivals_s[i] - leaves_s[i]
        share = trailing(least_jerk((t[span] - leaves_s[i]) / takes_s), lags[0])
        if stroke.overshoot and not stroke.beat.key.through:
            past = pulse(t[span], arrivals_s[i] - 0.4 * takes_s, arrivals_s[i] + _SETTLE_S)
            share += stroke.overshoot * past[:, None]
        value[span] += share * (np.broadcast_to(stroke.goal, value.shape)[span] - value[span])
    return np.asarray(value + trailing(ease(t, *let_go_s), lags[1]) * (under - value))


def _overlap_s(first: Beat, second: Beat) -> float:
    shorter_s = min(beat.arrive_s - beat.leave_s for beat in (first, second))
    return _OVERLAP * shorter_s if first.key.through else 0.0
