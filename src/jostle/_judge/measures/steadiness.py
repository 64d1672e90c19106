"""Whether hands hold still when they should, and go to the same place every time."""

import numpy as np

from jostle._body.roles import SIDES
from jostle._core.arrays import Floats
from jostle._core.series import strays
from jostle._judge.measures.playback import AnimatedBody, Tracks, tracks_of

WANDER_S = 1.0
RESTING_H = 0.025
ENDS_S = 0.25
"""Two runs are not compared this near to either end."""

WRISTS = tuple(f"{side}Hand" for side in SIDES)


def wander_h(result: Tracks, copy: Tracks) -> Floats:
    """(frames, 2): how much further each wrist strays than the copy's, in the second from a frame.

    NaN unless the copy's wrist, head and hips all rest for the whole of that second.
    """
    reach = max(round(WANDER_S * copy.fps), 1)
    copied = strays(copy.of((*WRISTS, "head", "hips")), reach)
    is_resting = copied <= RESTING_H
    further = np.maximum(strays(result.of(WRISTS), reach) - copied[:, :2], 0.0)
    return np.where(is_resting[:, :2] & is_resting[:, 2:3] & is_resting[:, 3:], further, np.nan)


def change_h(first: AnimatedBody, again: AnimatedBody, later_s: float = 0.0) -> Floats:
    """(frames, 2): how far apart two runs put each wrist, relative to the hips.

    The second starts `later_s` into the first, and the frames are the first's. NaN near the ends.
    """
    times_s, fps = first.times_s, first.clip.fps
    end_s = min(first.clip.duration_s, later_s + again.clip.duration_s)
    shared = (times_s > later_s + ENDS_S - 1e-6) & (times_s < end_s - ENDS_S + 1e-6)
    change = np.full((len(times_s), 2), np.nan)
    if shared.any():
        a, b = (
            tracks_of(first, times_s[shared], fps),
            tracks_of(again, times_s[shared] - later_s, fps),
        )
        apart = (a.of(WRISTS) - a.of(["hips"])) - (b.of(WRISTS) - b.of(["hips"]))
        change[shared] = np.linalg.norm(apart, axis=-1)
    return change
