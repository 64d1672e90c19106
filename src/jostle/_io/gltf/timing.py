"""The even frame rate that an animation's key times show."""

import numpy as np

from jostle._core.arrays import Floats
from jostle._io.rates import NTSC_RATES, WHOLE_RATES, snapped_rate

_SLOWEST_FPS = 10.0  # keys further apart are poses to move between, not frames
_FASTEST_FPS = 2000.0
_DEFAULT_FPS = 30.0


def time_error_s(last_s: float) -> float:
    """How far off a float32 time of up to this size may be, after an exporter's arithmetic."""
    return 2e-6 + 2.5e-7 * abs(last_s)


def frame_grid(tracks: list[Floats]) -> tuple[float, float, int]:
    """(first key's time, fps, frames) for rising key times. If it can, it hits every key."""
    times = np.unique(np.concatenate(tracks)).astype(float)
    start, span, error = float(times[0]), float(times[-1] - times[0]), time_error_s(times[-1])
    if span <= max(2 * error, 0.5 / _FASTEST_FPS):
        return start, _DEFAULT_FPS, 1

    def fits(fps: float, slack: float) -> bool:
        places = (times - start) * fps
        return bool(np.abs(places - np.rint(places)).max() <= slack + error * fps)

    densest = max(tracks, key=len).astype(float)
    steps = max(len(densest) - 1, 1)
    step = float(densest[-1] - densest[0]) / steps
    if 1 / _FASTEST_FPS <= step <= 1.001 / _SLOWEST_FPS:
        fps = snapped_rate(step, error / steps)
        if fits(fps, 1e-3):
            return start, fps, round(span * fps) + 1
    # Keys were thinned out, or their times rounded to milliseconds.
    for slack in (1e-3, 0.07):
        for fps in (*WHOLE_RATES, *NTSC_RATES):
            if fits(fps, slack) and span * fps > 0.5:
                return start, fps, round(span * fps) + 1
    usual_step = float(np.median(np.diff(densest))) if len(densest) > 1 else span
    fps = min(max(1 / max(usual_step, 1e-9), _DEFAULT_FPS), max(WHOLE_RATES))
    steps = max(round(span * fps), 1)
    return start, steps / span, steps + 1
