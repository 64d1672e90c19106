"""Looking: the eyes jump first, the head follows, and the trunk comes last and only if it must."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.easing import FPS, blurred, ease
from jostle._core.skeleton import Pose
from jostle._motion.acting.cues import Look, points_of

_EYES_S, _LONGEST_SHIFT_S = 0.08, 2.0
_MOST_DEG, _SHOWS_DEG = 120.0, 140.0
_BLINKS_AT_DEG = 25.0  # a shift of gaze this large brings a blink
_BLINK_EVERY_S = (2.0, 5.0)
_GLANCE_EVERY_S = (0.5, 1.8)
_GLANCE_DEG = np.array([2.0, 1.0])


@dataclass(frozen=True, eq=False)
class Gaze:
    """Each track is (frames, 3): degrees to the left and down, and how much it looks at anything,
    by which both angles are already multiplied."""

    eyes: Floats
    head: Floats
    trunk: Floats
    blinks_s: list[float]


def bearing_deg(frame: Pose, points: Floats) -> Floats:
    """(frames, 2): how far to the left and down the points are from a frame's +Z. The first runs
    on past 180 without a jump, and is least when the point is most nearly ahead."""
    x, y, z = quat.rotate(quat.inverse(frame.rotations), points - frame.translations).T
    left = np.unwrap(np.arctan2(x, z))
    left -= 2 * np.pi * np.round(left[np.cos(left).argmax()] / (2 * np.pi))
    return np.asarray(np.degrees(np.column_stack([left, np.arctan2(-y, np.hypot(x, z))])))


def softly(degrees: Floats, most: float) -> Floats:
    """Angles that are as given when small, and never reach a limit."""
    return np.asarray(degrees / (1.0 + (degrees / most) ** 4) ** 0.25)


def gaze_of(looks: Sequence[Look], t: Floats, eyes: Pose, random: np.random.Generator) -> Gaze:
    """`eyes` is (frames,): between the eyes of a head that looks at nothing. Of two looks, the one
    that began later has the gaze, and the other gets it back."""
    holder, wanted = np.full(len(t), -1), np.zeros((len(t), 3))
    for i, look in sorted(enumerate(looks), key=lambda each: each[1].start_s):
        span = slice(
            *np.searchsorted(t, [look.start_s, np.inf if look.end_s is None else look.end_s])
        )
        if span.stop > span.start:
            left, down = bearing_deg(eyes[span], points_of(look.target, t[span])).T
            holder[span] = i
            wanted[span] = np.column_stack([_in_view(left), down, np.ones(len(down))])

    tracks, blinks_s = np.zeros((3, len(t), 3)), []
    jumps = np.abs(np.diff(wanted[:, 0], prepend=0.0)) > _BLINKS_AT_DEG
    starts = np.flatnonzero(np.diff(holder, prepend=-1) | jumps).tolist()
    for first, last in zip(starts, [*starts[1:], len(t)], strict=False):
        # It runs on under the next shift, which starts from it.
        span = slice(first, last + round(_LONGEST_SHIFT_S * FPS))
        goal = wanted[np.minimum(np.arange(len(t))[span], last - 1)]
        shift_deg = float(np.linalg.norm(goal[0, :2] - tracks[1, first, :2]))
        head_s = 0.26 + shift_deg / 330.0 + 0.25 * (holder[first] < 0)
        timings = ((0.0, _EYES_S), (0.03, head_s), (0.1, 1.5 * head_s))
        for track, (late_s, takes_s) in zip(tracks, timings, strict=True):
            start_s = t[first] + late_s if first else -10.0
            track[span] += ease(t[span], start_s, start_s + takes_s)[:, None] * (goal - track[span])
        if shift_deg > _BLINKS_AT_DEG and first:
            blinks_s.append(t[first] + 0.1)

    # A head cannot keep up with a ball that flies past it.
    head, trunk = (
        np.column_stack([blurred(column, width_s) for column in track.T])
        for track, width_s in zip(tracks[1:], (0.3, 0.6), strict=True)
    )
    tracks[0, :, :2] += _glances(t, random)
    return Gaze(tracks[0], head, trunk, _with_idle_blinks(blinks_s, t[-1], random))


def _in_view(left_deg: Floats) -> Floats:
    """A point that passes behind is watched over one shoulder until it shows over the other."""
    laps_deg = 360.0 * np.round(left_deg / 360.0)
    shows = np.abs(left_deg - laps_deg) < _SHOWS_DEG
    last = np.maximum.accumulate(np.where(shows, np.arange(len(shows)), 0))
    return np.asarray(np.clip(left_deg - laps_deg[last], -_MOST_DEG, _MOST_DEG))


def _glances(t: Floats, random: np.random.Generator) -> Floats:
    """(frames, 2): the small jumps of eyes that rest on one thing."""
    times_s = np.cumsum(random.uniform(*_GLANCE_EVERY_S, int(t[-1] / _GLANCE_EVERY_S[0]) + 1))
    places = _GLANCE_DEG * random.uniform(-1.0, 1.0, (len(times_s) + 1, 2))
    return np.column_stack([blurred(axis, 0.08) for axis in places[np.searchsorted(times_s, t)].T])


def _with_idle_blinks(
    blinks_s: Sequence[float], duration_s: float, random: np.random.Generator
) -> list[float]:
    result = [-random.uniform(0.5, _BLINK_EVERY_S[0])]
    for due_s in [*blinks_s, duration_s + 1.0]:
        while (idle_s := result[-1] + random.uniform(*_BLINK_EVERY_S)) < due_s - 0.6:
            result.append(idle_s)
        if due_s > result[-1] + 0.5:
            result.append(due_s)
    return result
