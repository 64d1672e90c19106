"""Find a push in the motion of the pushed body alone.

A push is a quick change in the level velocity of the centre of mass that the feet cannot account
for, or that breaks sharply into steady motion. All thresholds here are our own. They are for an
adult: speeds scale with the root of the leg's length, and accelerations do not scale.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from jostle._core.arrays import Floats
from jostle._judge.push.causes import (
    CALM,
    RECOVERY_S,
    is_doubtful,
    is_own_doing,
    stands,
    topples,
    unexplained_share,
    unrest_before,
    winds_up,
)
from jostle._judge.push.levels import direction_of, level_of_speed, wrapped_deg
from jostle._judge.push.spells import (
    LEAST_IN_STRIDE_M_S,
    LEAST_M_S,
    SEARCH_WIDTH_S,
    Path,
    changes_of,
    jolts_of,
    path_of,
)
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

_LEAST_JOLT_M_S = 0.1  # of one that topples the body
_SHARP_M_S2 = (1.4, 2.8)  # out of stillness, and out of the most unrest that is still calm
_UNEXPLAINED = 0.15
_STAGGER_S = 1.5
_HARDER = 1.6  # than a push, for a later change to be no part of its recovery
_FLINCH_M_S, _REBOUND_S = 0.2, 0.35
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


def find_reaction(track: Track) -> Reaction | None:
    """The plainest push, or failing that a flinch. Held frames at either end change nothing."""
    return next(iter(find_reactions(track)), None)


def find_pushes(track: Track) -> list[Reaction]:
    """The few that need a push to explain them, the plainest first; or one flinch; or nothing."""
    return _found(track, sure=True)


def find_reactions(track: Track) -> list[Reaction]:
    """Those, and then what may be a push, for when a pusher or the user says that there is one."""
    sure = find_pushes(track)
    return sure + [
        each for each in _found(track, sure=False, known=sure) if not sure or each.kind != "flinch"
    ]


def _found(track: Track, *, sure: bool, known: Sequence[Reaction] = ()) -> list[Reaction]:
    path = path_of(track, track.centre_m)
    pushes = _pushes(track, path, sure)
    if not pushes:  # then a leap from held frames into travel is no join, but an ideal impulse
        path = path_of(track, track.centre_m, keep_leap=True)
        pushes = _pushes(track, path, sure)
    if not pushes and not known and (light := _in_stride(track, sure)):
        return light
    if pushes:
        is_lively = len(pushes) > 1 and pushes[1].speed_m_s > 0.5 * pushes[0].speed_m_s
        return [
            replace(
                _reaction(track, *_steadied(track, path, each)),
                doubtful=is_lively and path.in_place
                if sure
                else is_lively or is_doubtful(track, path, each),
            )
            for each in pushes[:_MOST_FOUND]
            if not any(_belongs_to(k, path.first_s + each.start_s, each.speed_m_s) for k in known)
        ]
    may_flinch = path.in_place and not path.strides and not (sure and _pushes(track, path, False))
    flinch = _flinch(track) if may_flinch else None
    return [flinch] if flinch else []


def _belongs_to(known: Reaction, start_s: float, speed_m_s: float) -> bool:
    """Whether a change is that reaction again, or a step of its stagger."""
    after_s = start_s - known.start_s
    is_step = after_s < _STAGGER_S and speed_m_s < _HARDER * known.speed_m_s
    return after_s > -0.3 and (after_s < 0.3 or is_step)


def strongest_change(track: Track) -> Reaction | None:
    """The most sudden large change of velocity, whatever caused it."""
    path = path_of(track, track.centre_m)
    changes = changes_of(path)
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


def _pushes(track: Track, path: Path, sure: bool) -> list[Change]:
    """The plainest first. What follows a push is its recovery, unless it is much harder."""
    found: list[tuple[float, Change]] = []
    changes = changes_of(path)
    for change in changes:
        score = _plainness(track, path, change)
        recovers = any(
            change.start_s - earlier.end_s < RECOVERY_S
            and change.speed_m_s < (3.0 if path.in_place else _HARDER) * earlier.speed_m_s
            for _, earlier in found[-4:]
        )
        if score > 0 and not recovers and not (sure and is_own_doing(track, path, change, changes)):
            found.append((score, change))
    return [change for _, change in sorted(found, key=lambda each: -each[0])]


def _in_stride(track: Track, sure: bool) -> list[Reaction]:
    """A push that a walk's own surges hide."""
    path = path_of(track, track.centre_m)
    for change in sorted(changes_of(path), key=lambda each: -each.speed_m_s)[:_MOST_FOUND]:
        steady = _steadied(track, path, change)
        is_plain = steady[0] is not path and _plainness(track, *steady) > 0
        if is_plain and not (sure and is_own_doing(track, *steady, ())):
            return [replace(_reaction(track, *steady), doubtful=True)]
    for jolt in () if path.in_place else jolts_of(path, track.pace):
        if stands(track, track.frame_at(path.first_s + jolt.start_s)):
            return [replace(_reaction(track, path, jolt), doubtful=True)]
    return []


def _steadied(track: Track, path: Path, change: Change) -> tuple[Path, Change]:
    """The two with the stride before taken out, if the body was walking steadily."""
    start, end = (round(each * path.fps) for each in (change.start_s, change.end_s))
    if min(change.speed_m_s, float(np.linalg.norm(change.before_m_s))) < 0.4 * track.pace:
        return path, change
    places = without_stride(path.places_m, path.velocity_m_s, start, end, path.fps * track.pace)
    if places is None:
        return path, change
    velocity = velocity_of(places, path.fps, max(1.3 * path.width_s, SEARCH_WIDTH_S))
    steady = replace(path, places_m=places, velocity_m_s=velocity)
    then = [c for c in changes_of(steady) if c.start_s < change.end_s and change.start_s < c.end_s]
    same = max(then, key=lambda each: float(each.gained_m_s @ change.gained_m_s), default=change)
    lead = velocity[max(start - round(track.pace * path.fps), 0) : round(same.start_s * path.fps)]
    if not then or len(lead) < 2:
        return path, change
    pace_m_s, stray_m_s = np.linalg.norm([lead.mean(axis=0), np.ptp(lead, axis=0)], axis=1)
    return (steady, same) if pace_m_s > max(0.5 * track.pace, 4 * stray_m_s) else (path, change)


def _plainness(track: Track, path: Path, change: Change) -> float:
    """How much a change looks like a push; 0 if it does not."""
    speed, before = change.speed_m_s, float(np.linalg.norm(change.before_m_s))
    least = LEAST_IN_STRIDE_M_S if before > 0.4 * track.pace else LEAST_M_S
    if speed > _LEAST_JOLT_M_S * track.pace and not path.strides and topples(track, path, change):
        return speed * (1.0 + unexplained_share(track, path, change))
    if speed < least * track.pace or path.strides:
        return 0.0
    end, unrest = round(change.end_s * path.fps), unrest_before(path, change)
    kept = path.velocity_m_s[end : end + round(0.2 * path.fps) + 1].mean(axis=0) - change.before_m_s
    if kept @ change.gained_m_s < 0.5 * speed**2 and not path.in_place:
        return 0.0  # momentum lasts, and a pop in the capture does not
    if unrest > CALM and speed < 1.5 * LEAST_IN_STRIDE_M_S * track.pace:
        return 0.0
    slows = np.linalg.norm(change.before_m_s + change.gained_m_s) < before
    if slows and (unrest > 0.4 or change.start_s < 0.25):
        return 0.0
    is_up = stands(track, track.frame_at(path.first_s + change.start_s))
    sharp = np.interp(unrest if is_up else max(unrest, CALM), (0, CALM), _SHARP_M_S2, right=np.inf)
    unexplained = unexplained_share(track, path, change) if is_up else 0.0
    is_sharp = speed / (change.end_s - change.start_s) > sharp
    if not is_sharp and (unexplained < _UNEXPLAINED or unrest > 0.6):
        return 0.0
    return speed * (0.25 + unexplained) / (1 + 2 * unrest)


def _flinch(track: Track) -> Reaction | None:
    """The harder of the chest's and the head's jolts, if it comes straight out of stillness."""
    jolts = []
    for point in range(track.upper_m.shape[1]):
        path = path_of(track, track.upper_m[:, point])
        least = _FLINCH_M_S * track.pace
        changes = changes_of(path)
        later = [each for each in changes if each.speed_m_s > least]
        first = next(iter(later), None)
        # A jolt of a frame or two is smoothed away in part, and its rebound is the larger.
        if first is not None and changes[0].speed_m_s > 0.75 * least:
            first = changes[0]
        if first is None or first.end_s - first.start_s > 0.35 or winds_up(path, first):
            continue
        later = [each for each in later if each.start_s > first.end_s + _REBOUND_S]
        if any(each.speed_m_s > 1.3 * first.speed_m_s for each in later):
            continue  # it sways on harder, as in a dance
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


def _reaction(track: Track, path: Path, rough: Change) -> Reaction:
    change = fitted(path.places_m, path.fps, rough, path.width_s, topples=not path.in_place)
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
