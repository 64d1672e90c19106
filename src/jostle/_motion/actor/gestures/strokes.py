"""Keys into movement. It is a sum of least-jerk strokes, one a key, as a person's is; so whatever
is cut short or overlaps, no speed ever jumps."""

import math

import numpy as np

from jostle._core.compiled import routine
from jostle._core.vec import Record
from jostle._motion.actor.figure import clamp
from jostle._motion.actor.gestures.keys import CHANNELS

WIDTH, MOST_STROKES = 37, 10
NOBODY = -1
_SETTLE_S = 0.3

_STROKE = np.dtype(
    [
        ("leave_s", "f8"),
        ("takes_s", "f8"),
        ("overshoot", "f8"),  # the share of the way by which it passes its goal before it settles
        ("lets_go", "?"),  # it goes back to what the body would be doing otherwise
        ("turn", "i8"),  # whose it is
        ("life", "i8"),  # when that turn's is another, the goal stays as it last was
        ("key", "i8"),  # of an arm
        ("centre", "i8"),  # the key that a milder loop keeps nearer to
        ("short_m", "f8"),  # how far its `at` is out of reach
        ("asked", "f8", len(CHANNELS)),  # of the trunk
        ("goal", "f8", WIDTH),
    ],
    align=True,
)
TRACK = np.dtype(
    [
        ("strokes", _STROKE, MOST_STROKES),  # a ring
        ("first", "i8"),
        ("count", "i8"),
        ("owner", "i8"),  # the turn that it follows
        ("take", "i8"),  # and its take, side and key when it last set out
        ("key", "i8"),
        ("let_go_s", "f8"),
        ("gentle_s", "f8"),  # a gesture that gets it back in full swing has it no sooner
        ("lags", "f8", (2, WIDTH)),  # how far each column trails half way through, and letting go
        ("value", "f8", WIDTH),
    ],
    align=True,
)


@routine
def stroke_of(track: Record, k: int) -> Record:
    """From the oldest."""
    return track.strokes[(track.first + k) % MOST_STROKES]


@routine
def _drop(track: Record, count: int) -> None:
    track.first, track.count = (track.first + count) % MOST_STROKES, track.count - count


@routine
def new_stroke(track: Record, leave_s: float, takes_s: float) -> Record:
    if track.count and stroke_of(track, track.count - 1).leave_s > leave_s:
        track.count -= stroke_of(track, track.count - 1).lets_go  # it had not begun to
    if track.count == MOST_STROKES:
        # Orders that change at every step: all that went before stops where it has got to.
        _drop(track, track.count - 1)
        last = stroke_of(track, 0)
        last.leave_s, last.takes_s, last.lets_go, last.life = leave_s - 9.0, 1.0, False, NOBODY
        for column in range(WIDTH):
            last.goal[column] = track.value[column]
    track.count += 1
    stroke = stroke_of(track, track.count - 1)
    stroke.leave_s, stroke.takes_s, stroke.overshoot, stroke.lets_go = leave_s, takes_s, 0.0, False
    return stroke


@routine
def forget_settled(track: Record, now_s: float) -> None:
    """Once a stroke has settled, nothing is left of those before it."""
    for k in range(track.count - 1, -1, -1):
        stroke = stroke_of(track, k)
        if now_s > stroke.leave_s + stroke.takes_s + (_SETTLE_S if stroke.overshoot else 0.0):
            _drop(track, k + stroke.lets_go)
            return


@routine
def play(track: Record, under: Record, width: int, now_s: float) -> None:
    """Set the track's value: `under`, taken through each stroke in turn."""
    for column in range(width):
        track.value[column] = under[column] if column < len(under) else 0.0
    for k in range(track.count):
        stroke = stroke_of(track, k)
        t = clamp((now_s - stroke.leave_s) / stroke.takes_s, 0.0, 1.0)
        if stroke.lets_go:
            t += 0.22 * t * (1.0 - t)
            for column in range(width):
                stroke.goal[column] = under[column] if column < len(under) else 0.0
        share = t * t * t * (10.0 - 15.0 * t + 6.0 * t * t)
        past = (now_s - stroke.leave_s - 0.6 * stroke.takes_s) / (0.4 * stroke.takes_s + _SETTLE_S)
        over = stroke.overshoot * math.sin(math.pi * clamp(past, 0.0, 1.0)) ** 2
        trail, lags = 4.0 * share * (1.0 - share), track.lags[1 if stroke.lets_go else 0]
        for column in range(width):
            way = stroke.goal[column] - track.value[column]
            track.value[column] += (share + over - trail * lags[column]) * way
