"""Leading a performer through the routine, and keeping what a tracker sends meanwhile."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from math import ceil

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.clip import clip_from_poses
from jostle._core.errors import JostleError
from jostle._core.skeleton import Pose
from jostle._motion.builtin.calibration_routine import STEPS

CLIP = "calibration"
BREAK_S = 1.0
"""After this long without a pose, the step is begun again."""

_FPS = 30.0
_HOLD_SHARE = 0.4  # the end of each step
_PATIENCE_S = 10.0

Tracked = tuple[Character, Pose]
"""A performer and one pose of it, with NaN for joints that are lost."""


def cues(lead_s: float, step_s: float) -> list[tuple[float, str]]:
    """What to say, and how long after the first pose."""
    said = [(0.0, "Tracking. Stand at ease; lay each palm flat, and press lightly.")]
    said += [(lead_s - left, f"  starting in {left}") for left in range(ceil(lead_s), 0, -1)]
    for number, step in enumerate(STEPS):
        start_s = lead_s + number * step_s
        hold_s = start_s + (1.0 - _HOLD_SHARE) * step_s
        said.append((start_s, f"{number + 1}/{len(STEPS)}: {step.prompt}"))
        counts = range(min(int(hold_s - start_s - 0.5), 3), 0, -1)
        said += [*((hold_s - left, f"  {left}") for left in counts), (hold_s, "  hold still")]
    return [*said, (lead_s + len(STEPS) * step_s, "Done.")]


def record(
    arrivals: Iterable[tuple[float, Tracked | None]],
    script: list[tuple[float, str]],
    say: Callable[[str], None],
    name: str,
) -> Character:
    """The performer with one clip, from the first pose to the last cue.

    Args:
        arrivals: A clock in seconds, with a pose or, to let time pass, with None.
        script: What `cues` gives.
        say: Shows a cue.
        name: Of the stream, for messages.
    """
    performer, waiting, start_s = None, list(script), 0.0
    times_s: list[float] = []
    kept: list[Pose] = []
    for now_s, tracked in arrivals:
        if tracked is not None:
            if tracked[0] is not performer:
                if performer is not None and waiting != script:
                    say("The tracker's skeleton changed, so the routine starts again.")
                performer, waiting, times_s, kept = tracked[0], list(script), [], []
                start_s = now_s
            elif now_s - times_s[-1] > BREAK_S:
                waiting = _from_step(script, times_s[-1] - start_s)
                start_s = now_s - waiting[0][0]
            if not times_s or now_s - times_s[-1] > 0.5 / _FPS:
                times_s.append(now_s)
                kept.append(tracked[1])
        if times_s and now_s - times_s[-1] > _PATIENCE_S:
            say(f"Nothing has come for {_PATIENCE_S:g} s, so the routine ends here.")
            break
        if not times_s or now_s - times_s[-1] > BREAK_S:
            continue
        while waiting and start_s + waiting[0][0] <= now_s:
            say(waiting.pop(0)[1])
        if not waiting:
            break
    if performer is None:
        raise JostleError(f"{name}: no pose came; point the tracker's VMC sender at this port")
    pose = _evenly(performer.skeleton.rest, np.array(times_s) - times_s[0], kept)
    clip = clip_from_poses(performer.skeleton, pose, _FPS)
    return replace(performer, name=name, clips={CLIP: clip}, default_clip=CLIP)


def _from_step(script: list[tuple[float, str]], time_s: float) -> list[tuple[float, str]]:
    """The cues from the prompt that stood at a time. Its counts are indented."""
    begun = [k for k, (at_s, text) in enumerate(script) if at_s <= time_s and text[0] != " "]
    return script[max(begun, default=0) :]


def _evenly(rest: Pose, times_s: Floats, poses: list[Pose]) -> Pose:
    """Uneven poses at an even rate. A lost joint is at rest. A gap is crossed at a steady speed,
    since a pose that was merely held over would look like a touch."""
    places = np.array([each.translations for each in poses])
    turns = np.array([each.rotations for each in poses])
    places = np.where(np.isfinite(places).all(axis=-1, keepdims=True), places, rest.translations)
    turns = np.where(np.isfinite(turns).all(axis=-1, keepdims=True), turns, rest.rotations)
    at = np.interp(np.arange(int(times_s[-1] * _FPS) + 1) / _FPS, times_s, np.arange(len(poses)))
    before = at.astype(np.int64)
    after, share = np.minimum(before + 1, len(poses) - 1), (at - before)[:, None]
    return Pose(
        places[before] + share[..., None] * (places[after] - places[before]),
        quat.slerp(turns[before], turns[after], share),
    )
