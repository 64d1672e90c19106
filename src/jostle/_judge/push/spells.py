"""A point's level path, and its spells of acceleration. All thresholds are ours, for an adult."""

import math
from dataclasses import dataclass

import numpy as np

from jostle._core.arrays import Floats
from jostle._judge.push.track import Track
from jostle._judge.push.velocity import Change, smoothing_s, velocity_of, without_glitches

LEAST_M_S = 0.25
LEAST_IN_STRIDE_M_S = 0.5
"""Walking alone changes speed by up to this much in a step."""
SEARCH_WIDTH_S = 0.03
_REST_S = 0.4
_HELD_M = 2e-5
_IN_PLACE_S, _IN_PLACE_LEGS = 2.0, 0.15
_FADED, _LULL_S = 0.35, 0.1
_JOLT_S, _LEAD_S = 0.16, 0.5
_GOING_M_S, _SURGE_M_S = 0.35, 0.32  # the most that a walk or a run gains in a jolt's time


@dataclass(frozen=True, eq=False)
class Path:
    """A point's level path without held frames, led into by rest if it starts from rest."""

    places_m: Floats
    first_s: float
    """The track's time at the first place."""
    rest_s: float
    """How long it is known to be still for."""
    fps: float
    width_s: float
    velocity_m_s: Floats
    in_place: bool
    """It is short and ends where it began, like a game's hit, which starts from rest."""
    strides: bool
    """It is in place while its feet travel, like a game's walk."""


def path_of(track: Track, points_m: Floats, *, keep_leap: bool = False) -> Path:
    fps, places = track.fps, without_glitches(points_m[:, ::2])
    everything = np.concatenate([track.centre_m[:, None], track.upper_m], axis=1)
    moving = np.flatnonzero(np.abs(np.diff(everything, axis=0)).max(axis=(1, 2)) > _HELD_M)
    first, last = (int(moving[0]), int(moving[-1]) + 1) if len(moving) else (0, 0)
    places = places[first : last + 1]
    travel_m = np.linalg.norm((track.centre_m[last] - track.centre_m[first])[::2])
    in_place = bool(last - first < _IN_PLACE_S * fps and travel_m < _IN_PLACE_LEGS * track.leg_m)
    width_s = smoothing_s(places, fps)
    steps = np.linalg.norm(np.diff(places[:5], axis=0), axis=1)
    gathers = len(steps) > 2 and steps[0] < 0.4 * steps[-1] and steps[1] < 0.8 * steps[-1]
    from_rest = gathers or (len(steps) > 1 and steps[1] * fps < LEAST_M_S)
    rest = 0
    if in_place or (first > 0 and (keep_leap or from_rest)) or _opens_at_rest(places, fps):
        rest = math.ceil(_REST_S * fps)
        places, first = np.pad(places, ((rest, 0), (0, 0)), mode="edge"), first - rest
    velocity = velocity_of(places, fps, max(1.3 * width_s, SEARCH_WIDTH_S))
    sweeps = np.linalg.norm(np.ptp(track.feet_m[..., ::2], axis=0), axis=-1)
    sway_m = np.linalg.norm(np.ptp(track.centre_m[:, ::2], axis=0))
    strides = in_place and len(sweeps) > 0 and sweeps.min() > 0.3 * track.leg_m + 2 * sway_m
    return Path(places, first / fps, rest / fps, fps, width_s, velocity, in_place, bool(strides))


def _opens_at_rest(places: Floats, fps: float) -> bool:
    """Whether it is all but still in its first frame and moves just after, as a take does that is
    cut to begin at the contact."""
    first, soon, later = (max(round(each * fps), k) for k, each in enumerate((0.033, 0.1, 0.2), 1))
    if len(places) <= later:
        return False
    opening = np.linalg.norm(places[first] - places[0]) / first
    return bool(opening < 0.45 * np.linalg.norm(places[later] - places[soon]) / (later - soon))


def changes_of(path: Path) -> list[Change]:
    """Each spell of acceleration in one direction, in order of time."""
    velocity, fps = path.velocity_m_s, path.fps
    if len(velocity) < 4:
        return []
    acceleration = velocity_of(velocity, fps, path.width_s / 2)
    size = np.linalg.norm(acceleration, axis=1)
    free, taken, changes = size > 0.5, np.zeros(len(size), bool), []
    for peak in np.argsort(-size).tolist():
        if not free[peak]:
            continue
        reach = math.ceil(1.5 * fps)
        low = max(peak - reach, 0)
        along = acceleration[low : peak + reach] @ acceleration[peak] / size[peak]
        # What another spell has taken is not taken again.
        along = np.where(taken[low : peak + reach], 0.0, along / size[peak])
        start = peak - _spell(along[: peak - low + 1][::-1], fps)
        end = peak + _spell(along[peak - low :], fps)
        if free[start + 1 : end].mean() > 0.5 if end > start + 1 else False:
            gained = velocity[end] - velocity[start]
            changes.append(Change(start / fps, end / fps, velocity[start], gained))
            taken[start:end] = True
        free[min(start + 1, peak) : max(end, peak + 1)] = False
    return sorted(changes, key=lambda each: each.start_s)


def jolts_of(path: Path, pace: float) -> list[Change]:
    """Where one who is going along evenly gains far more at once than any step before has given.

    The largest comes first. `pace` is the track's.
    """
    velocity, fps = path.velocity_m_s, path.fps
    span, lead, memory = (max(round(s * pace * fps), 1) for s in (_JOLT_S, _LEAD_S, 3 * _LEAD_S))
    gains = np.linalg.norm(velocity[span:] - velocity[:-span], axis=1) / pace
    jolts = []
    for start in (lead + np.flatnonzero(gains[lead:-span] > LEAST_IN_STRIDE_M_S)).tolist():
        surge = gains[max(start - memory, 0) : start - span + 1].max()
        gained = velocity[start + span] - velocity[start]
        if (
            gains[start] == gains[start - span : start + span].max()
            and surge < min(_SURGE_M_S, 0.55 * gains[start])
            and np.linalg.norm(velocity[start]) > _GOING_M_S * pace
            and (velocity[start + 2 * span] - velocity[start]) @ gained > 0.3 * gained @ gained
        ):
            jolts.append(Change(start / fps, (start + span) / fps, velocity[start], gained))
    return sorted(jolts, key=lambda each: -each.speed_m_s)


def _spell(shares: Floats, fps: float) -> int:
    """How many frames an acceleration lasts from its peak. One that fades, and then lingers or
    slowly grows, has given way to toppling."""
    slack = np.flatnonzero(shares < 0.1)
    last, lull = int(slack[0]) if len(slack) else len(shares) - 1, math.ceil(_LULL_S * fps)
    for frame in np.flatnonzero(shares[:last] < _FADED).tolist():
        if shares[frame + 1] > shares[frame] - 0.5 / fps and shares[frame:][:lull].max() < _FADED:
            return int(frame)
    return last
