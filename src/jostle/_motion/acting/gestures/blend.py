"""Keys into tracks. A movement is a sum of least-jerk strokes, one a key, as a person's is; so
whatever is cut short or overlaps, no speed ever jumps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jostle._motion.acting.gestures.schedule import Beat
from jostle._motion.timing import FPS, ease, least_jerk, pulse
from jostle._rig.arrays import Floats

_OVERLAP = 0.42  # of the shorter of two strokes that run into each other
_SETTLE_S = 0.3


@dataclass(frozen=True, eq=False)
class Stroke:
    beat: Beat
    goal: Floats
    """(columns,) or (frames, columns)."""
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

    value = under
    for i, stroke in enumerate(strokes):
        leave_s, arrive_s = stroke.beat.leave_s, stroke.beat.arrive_s
        if i > 0:
            leave_s -= _overlap_s(strokes[i - 1].beat, stroke.beat)
        if i + 1 < len(strokes):
            arrive_s += _overlap_s(stroke.beat, strokes[i + 1].beat)
        share = trailing(least_jerk((t - leave_s) / (arrive_s - leave_s)), lags[0])
        if stroke.overshoot and not stroke.beat.key.through:
            early_s = 0.4 * (arrive_s - leave_s)
            share += stroke.overshoot * pulse(t, arrive_s - early_s, arrive_s + _SETTLE_S)[:, None]
        value = value + share * (stroke.goal - value)
    return np.asarray(value + trailing(ease(t, *let_go_s), lags[1]) * (under - value))


def _overlap_s(first: Beat, second: Beat) -> float:
    shorter_s = min(beat.arrive_s - beat.leave_s for beat in (first, second))
    return _OVERLAP * shorter_s if first.key.through else 0.0
