"""Find a push in the motion of the pushed body alone.

A push is a quick change in the level velocity of the centre of mass that the feet cannot account
for, or that breaks sharply into steady motion. All thresholds here are our own. They are for an
adult: speeds scale with the root of the leg's length, and accelerations do not scale.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from jostle._core.arrays import Floats
from jostle._judge.push.levels import ADULT_LEG_M, direction_of, level_of_speed, wrapped_deg
from jostle._judge.push.track import Track
from jostle._judge.push.velocity import (
    Change,
    fitted,
    smoothing_s,
    value_at,
    velocity_of,
    without_glitches,
    without_stride,
)

_GRAVITY_M_S2 = 9.81
_LEAST_M_S = 0.25
_LEAST_IN_STRIDE_M_S = 0.5  # walking alone changes speed by up to this much in a step
_SHARP_M_S2 = (1.4, 2.8)  # out of stillness, and out of the most unrest that is still calm
_UNEXPLAINED = 0.15
_CALM = 0.25
_STANDING_LEGS = 0.85
_RECOVERY_S = 2.5
_SEARCH_WIDTH_S = 0.03
_REST_S = 0.4
_HELD_M = 2e-5
_IN_PLACE_S, _IN_PLACE_LEGS = 2.0, 0.15
_FLINCH_M_S = 0.2
_MOST_FOUND = 8


@dataclass(frozen=True)
class Reaction:
    """What a push did to a body. `levels` defines level and direction."""

    start_s: float
    end_s: float
    speed_m_s: float
    """The change in the level velocity of its centre of mass."""
    level: float
    direction_deg: float
    heading_deg: float
    """The same direction as a bearing in the world."""
    before_m_s: float
    """How fast it was already going."""
    after_m_s: float
    kind: Literal["push", "pull", "flinch", "movement"] = "push"
    """A flinch is timed and aimed by the chest or head, since the body's mass hardly moves.
    A pull is known only by whose hand it is. A movement does not look like a push."""
    cut_short: bool = False
    """The take starts or ends during the push, so the level is a lower bound."""
    doubtful: bool = False
    """The body was restless just before, or does as much again, so this may be its own doing."""


@dataclass(frozen=True, eq=False)
class _Path:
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


def find_reaction(track: Track) -> Reaction | None:
    """The plainest push, or failing that a flinch. Held frames at either end change nothing."""
    return next(iter(find_reactions(track)), None)


def find_reactions(track: Track) -> list[Reaction]:
    """The few plainest pushes, the plainest first; or one flinch; or nothing."""
    path = _path(track, track.centre_m)
    pushes = _pushes(track, path)
    if not pushes:  # then a leap from held frames into travel is no join, but an ideal impulse
        path = _path(track, track.centre_m, keep_leap=True)
        pushes = _pushes(track, path)
    if not pushes and (light := _in_stride(track)):
        return light
    if pushes:
        is_lively = len(pushes) > 1 and pushes[1].speed_m_s > 0.5 * pushes[0].speed_m_s
        return [
            replace(
                _reaction(track, *_steadied(track, path, each)),
                doubtful=is_lively or _is_own(track, path, each),
            )
            for each in pushes[:_MOST_FOUND]
        ]
    flinch = _flinch(track) if path.in_place and not path.strides else None
    return [flinch] if flinch else []


def strongest_change(track: Track) -> Reaction | None:
    """The most sudden large change of velocity, whatever caused it."""
    path = _path(track, track.centre_m)
    changes = _changes(path)
    if not changes:
        return None
    change = max(changes, key=lambda each: each.speed_m_s**2 / (each.end_s - each.start_s))
    return replace(_reaction(track, path, change), kind="movement")


def reaction_over(track: Track, start_s: float, end_s: float) -> Reaction:
    """Equation 1 of Hoyet et al.: the integral of the acceleration over a given period."""
    velocity = level_velocity(track)
    before, after = (value_at(velocity, track.fps, time_s) for time_s in (start_s, end_s))
    return _described(track, Change(start_s, end_s, before, after - before))


def level_velocity(track: Track) -> Floats:
    """(frames, 2): x and z of the centre of mass, smoothed no more than its noise needs."""
    places = without_glitches(track.centre_m[:, ::2])
    return velocity_of(places, track.fps, smoothing_s(places, track.fps))


def _path(track: Track, points_m: Floats, *, keep_leap: bool = False) -> _Path:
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
    from_rest = gathers or (len(steps) > 1 and steps[1] * fps < _LEAST_M_S)
    rest = 0
    if in_place or (first > 0 and (keep_leap or from_rest)):
        rest = math.ceil(_REST_S * fps)
        places, first = np.pad(places, ((rest, 0), (0, 0)), mode="edge"), first - rest
    velocity = velocity_of(places, fps, max(1.3 * width_s, _SEARCH_WIDTH_S))
    sweeps = np.linalg.norm(np.ptp(track.feet_m[..., ::2], axis=0), axis=-1)
    sway_m = np.linalg.norm(np.ptp(track.centre_m[:, ::2], axis=0))
    strides = in_place and len(sweeps) > 0 and sweeps.min() > 0.3 * track.leg_m + 2 * sway_m
    return _Path(places, first / fps, rest / fps, fps, width_s, velocity, in_place, bool(strides))


def _changes(path: _Path) -> list[Change]:
    """Each spell of acceleration in one direction, in order of time."""
    velocity, fps = path.velocity_m_s, path.fps
    if len(velocity) < 4:
        return []
    acceleration = velocity_of(velocity, fps, path.width_s / 2)
    size = np.linalg.norm(acceleration, axis=1)
    free, changes = size > 0.5, []
    for peak in np.argsort(-size).tolist():
        if not free[peak]:
            continue
        reach = math.ceil(1.5 * fps)
        low = max(peak - reach, 0)
        along = acceleration[low : peak + reach] @ acceleration[peak] / size[peak]
        slack = low + np.flatnonzero(along < 0.1 * size[peak])
        start = int(slack[slack < peak].max(initial=low))
        end = int(slack[slack > peak].min(initial=low + len(along) - 1))
        if free[start + 1 : end].mean() > 0.5 if end > start + 1 else False:
            gained = velocity[end] - velocity[start]
            changes.append(Change(start / fps, end / fps, velocity[start], gained))
        free[min(start + 1, peak) : max(end, peak + 1)] = False
    return sorted(changes, key=lambda each: each.start_s)


def _pushes(track: Track, path: _Path) -> list[Change]:
    """The plainest first. What follows a push is its recovery, unless it is much harder."""
    found: list[tuple[float, Change]] = []
    for change in _changes(path):
        score = _plainness(track, path, change)
        recovers = any(
            change.start_s - earlier.end_s < _RECOVERY_S
            and change.speed_m_s < (3.0 if path.in_place else 1.6) * earlier.speed_m_s
            for _, earlier in found[-4:]
        )
        if score > 0 and not recovers:
            found.append((score, change))
    return [change for _, change in sorted(found, key=lambda each: -each[0])]


def _in_stride(track: Track) -> list[Reaction]:
    """A push that a walk's own surges hide."""
    path = _path(track, track.centre_m)
    for change in sorted(_changes(path), key=lambda each: -each.speed_m_s)[:_MOST_FOUND]:
        steady = _steadied(track, path, change)
        if steady[0] is not path and _plainness(track, *steady) > 0:
            return [replace(_reaction(track, *steady), doubtful=True)]
    return []


def _steadied(track: Track, path: _Path, change: Change) -> tuple[_Path, Change]:
    """The two with the stride before taken out, if the body was walking steadily."""
    scale = math.sqrt(track.leg_m / ADULT_LEG_M)
    start, end = (round(each * path.fps) for each in (change.start_s, change.end_s))
    if min(change.speed_m_s, float(np.linalg.norm(change.before_m_s))) < 0.4 * scale:
        return path, change
    places = without_stride(path.places_m, path.velocity_m_s, start, end, path.fps * scale)
    if places is None:
        return path, change
    velocity = velocity_of(places, path.fps, max(1.3 * path.width_s, _SEARCH_WIDTH_S))
    steady = replace(path, places_m=places, velocity_m_s=velocity)
    then = [c for c in _changes(steady) if c.start_s < change.end_s and change.start_s < c.end_s]
    same = max(then, key=lambda each: float(each.gained_m_s @ change.gained_m_s), default=change)
    lead = velocity[max(start - round(scale * path.fps), 0) : round(same.start_s * path.fps)]
    if not then or len(lead) < 2:
        return path, change
    pace_m_s, stray_m_s = np.linalg.norm([lead.mean(axis=0), np.ptp(lead, axis=0)], axis=1)
    return (steady, same) if pace_m_s > max(0.5 * scale, 4 * stray_m_s) else (path, change)


def _plainness(track: Track, path: _Path, change: Change) -> float:
    """How much a change looks like a push; 0 if it does not."""
    scale = math.sqrt(track.leg_m / ADULT_LEG_M)
    speed, before = change.speed_m_s, float(np.linalg.norm(change.before_m_s))
    least = _LEAST_IN_STRIDE_M_S if before > 0.4 * scale else _LEAST_M_S
    if speed < least * scale or path.strides:
        return 0.0
    end, unrest = round(change.end_s * path.fps), _unrest(path, change)
    kept = path.velocity_m_s[end : end + round(0.2 * path.fps) + 1].mean(axis=0) - change.before_m_s
    if kept @ change.gained_m_s < 0.5 * speed**2 and not path.in_place:
        return 0.0  # momentum lasts, and a pop in the capture does not
    if unrest > _CALM and speed < 1.5 * _LEAST_IN_STRIDE_M_S * scale:
        return 0.0
    slows = np.linalg.norm(change.before_m_s + change.gained_m_s) < before
    if slows and (unrest > 0.4 or change.start_s < 0.25):
        return 0.0
    stands = _stands(track, track.frame_at(path.first_s + change.start_s))
    sharp = np.interp(
        unrest if stands else max(unrest, _CALM), (0, _CALM), _SHARP_M_S2, right=np.inf
    )
    unexplained = _unexplained(track, path, change) if stands else 0.0
    is_sharp = speed / (change.end_s - change.start_s) > sharp
    if not is_sharp and (unexplained < _UNEXPLAINED or unrest > 0.6):
        return 0.0
    return speed * (0.25 + unexplained) / (1 + 2 * unrest)


def _is_own(track: Track, path: _Path, change: Change) -> bool:
    """Whether a change may well be the body's own: out of unrest, wound up for, or in a jump."""
    span = (track.frame_at(path.first_s + each) for each in (change.start_s, change.end_s))
    heights = track.centre_m[next(span) : next(span) + 1, 1]
    climb_m_s = np.ptp(heights) * track.fps / len(heights)
    return bool(
        _unrest(path, change) > _CALM
        or (path.in_place and _winds_up(path, change))
        or climb_m_s > 0.5 * change.speed_m_s
    )


def _winds_up(path: _Path, change: Change) -> bool:
    return change.start_s > path.rest_s + 0.05


def _unrest(path: _Path, change: Change) -> float:
    """How far the velocity strays in the moments before a change, as a share of that change."""
    start = round(change.start_s * path.fps)
    lead = path.velocity_m_s[max(start - round(0.6 * path.fps), 0) : start + 1]
    return float(np.linalg.norm(lead - lead.mean(axis=0), axis=1).max()) / change.speed_m_s


def _stands(track: Track, frame: int) -> bool:
    """One who sits, kneels or lies has more than feet to push off with."""
    floor = track.feet_m[frame, :, 1].min() if track.feet_m.shape[1] else -np.inf
    return bool(track.centre_m[frame, 1] - floor > _STANDING_LEGS * track.leg_m)


def _unexplained(track: Track, path: _Path, change: Change) -> float:
    """The share of a change that the feet cannot have made.

    A body on its own accelerates away from its centre of pressure like an inverted pendulum, and
    that centre cannot lie behind the last part of a foot that is on the floor.
    """
    if track.feet_m.shape[1] == 0:
        return 0.0
    span = np.arange(round(change.start_s * path.fps), round(change.end_s * path.fps) + 1)
    way = change.gained_m_s / change.speed_m_s
    gains = np.diff(path.velocity_m_s[span] @ way)
    frames = np.clip(span[1:] + round(path.first_s * path.fps), 0, len(track.centre_m) - 1)
    centre, feet = track.centre_m[frames], track.feet_m[frames]
    floor = feet[..., 1].min(axis=1)
    behind = (centre[:, None, ::2] - feet[..., ::2]) @ way
    down = feet[..., 1] < floor[:, None] + 0.08 * track.leg_m
    lever = np.where(down, behind, 0.0).max(axis=1).clip(min=0.0)
    height = centre[:, 1] - floor
    most = _GRAVITY_M_S2 * lever / np.maximum(height, 0.1 * track.leg_m)
    return float(np.maximum(gains - most / path.fps, 0.0).sum() / change.speed_m_s)


def _flinch(track: Track) -> Reaction | None:
    """The harder of the chest's and the head's jolts, if it comes straight out of stillness."""
    jolts = []
    for point in range(track.upper_m.shape[1]):
        path = _path(track, track.upper_m[:, point])
        least = _FLINCH_M_S * math.sqrt(track.leg_m / ADULT_LEG_M)
        first = next((each for each in _changes(path) if each.speed_m_s > least), None)
        if first is None or first.end_s - first.start_s > 0.35 or _winds_up(path, first):
            continue
        jolt = _reaction(track, path, first)
        # Some games' hits open at full recoil, and hold only the way back.
        along = (path.places_m - path.places_m[0]) @ first.gained_m_s
        if along[-1] > 0.9 * along.max():
            turned = (wrapped_deg(each + 180) for each in (jolt.direction_deg, jolt.heading_deg))
            jolt = replace(jolt, direction_deg=next(turned), heading_deg=next(turned))
        jolts.append(jolt)
    if not jolts:
        return None
    jolt = max(jolts, key=lambda each: each.speed_m_s)
    velocity = velocity_of(track.centre_m[:, ::2], track.fps, 0.0)
    during = velocity[track.frame_at(jolt.start_s) : track.frame_at(jolt.end_s) + 2]
    speed = float(np.linalg.norm(during, axis=1).max())
    return replace(jolt, speed_m_s=speed, level=level_of_speed(speed, track.leg_m), kind="flinch")


def _reaction(track: Track, path: _Path, rough: Change) -> Reaction:
    change = fitted(path.places_m, path.fps, rough, path.width_s)
    if not 0.6 < change.speed_m_s / max(rough.speed_m_s, 1e-9) < (4.0 if path.in_place else 1.5):
        change = rough  # too few frames before or after the push to hold the fit
    at_end = change.end_s * path.fps > len(path.places_m) - 1.5
    cut_short = (rough.start_s == 0 or at_end) and not path.in_place
    start_s, end_s = max(change.start_s, path.rest_s) + path.first_s, change.end_s + path.first_s
    timed = replace(change, start_s=start_s, end_s=end_s)
    return replace(_described(track, timed), cut_short=bool(cut_short))


def _described(track: Track, change: Change) -> Reaction:
    heading = direction_of(np.insert(change.gained_m_s, 1, 0.0))
    return Reaction(
        start_s=change.start_s,
        end_s=change.end_s,
        speed_m_s=change.speed_m_s,
        level=level_of_speed(change.speed_m_s, track.leg_m),
        direction_deg=wrapped_deg(heading - track.facing_deg(change.start_s)),
        heading_deg=heading,
        before_m_s=float(np.linalg.norm(change.before_m_s)),
        after_m_s=float(np.linalg.norm(change.before_m_s + change.gained_m_s)),
    )
