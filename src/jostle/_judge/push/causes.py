"""Whether a change of velocity came from outside. All thresholds are ours, for an adult."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from jostle._body.mass import GRAVITY_M_S2
from jostle._judge.push.spells import SEARCH_WIDTH_S, Path
from jostle._judge.push.track import Track
from jostle._judge.push.velocity import Change, velocity_of

CALM = 0.25
RECOVERY_S = 2.5
_STANDING_LEGS = 0.85
_SWAY_M_S = 0.05  # of one who stands still
_JOLT_S, _TOPPLING_S = 0.34, 1.4
_SLOW_S, _SLOWEST_S, _BRISK_M_S2 = 0.52, 0.8, 3.2
_SPRINT_M_S2 = 4.2  # of one who sets off at a run
_EDGE_LEGS, _AFTERMATH_S = 0.06, 0.2


def topples(track: Track, path: Path, change: Change) -> bool:
    """Whether a jolt out of stillness is followed by a lull, and then by a fall the same way."""
    way = change.gained_m_s / change.speed_m_s
    end, speed = round(change.end_s * path.fps), change.speed_m_s
    after = path.velocity_m_s[end : end + round(_TOPPLING_S * track.pace * path.fps)] @ way
    peak, lull = int(after.argmax()), min(round(0.12 * track.pace * path.fps), len(after) - 1)
    return bool(
        change.end_s - change.start_s < _JOLT_S
        and change.start_s > 0.2
        and np.linalg.norm(change.before_m_s) < 0.4 * speed
        and unrest_before(path, change) < 0.4
        and after[lull] - after[0] < 0.5 * speed
        and after[peak] > max(1.4 * speed, 0.35 * track.pace)
        and after[: peak + 1].min() > 0.5 * speed
        and stands(track, track.frame_at(path.first_s + change.start_s))
    )


def is_own_doing(track: Track, path: Path, change: Change, others: Sequence[Change]) -> bool:
    """Whether a change needs no push to explain it. `others` are all of the take's."""
    length_s, sharpness = change.end_s - change.start_s, _sharpness(change)
    is_gradual = length_s > _SLOWEST_S * track.pace or (
        length_s > _SLOW_S * max(track.pace, 1.0) and sharpness < _SPRINT_M_S2
    )
    has_no_lead = change.start_s == 0.0 and sharpness < _BRISK_M_S2
    unrest = max(unrest_before(path, change), 0.6 * unrest_before(path, change, 1.5))
    is_calm = unrest < CALM or unrest * change.speed_m_s < _SWAY_M_S * track.pace
    return (
        is_gradual
        or has_no_lead
        or not is_calm
        or _leaps(track, path, change)
        or (path.in_place and _is_wind_up(path, change))
        or _comes_from_below(track, path, change)
        or _is_one_of_many(path, change, others)
        or _pushes_off(track, path, change)
        or _only_stops(track, path, change)
    )


def _pushes_off(track: Track, path: Path, change: Change) -> bool:
    """Whether it was leaning out past its feet, as on a table, and goes back over them."""
    frame, way = track.frame_at(path.first_s + change.start_s), change.gained_m_s / change.speed_m_s
    rear_m = (track.feet_m[frame, :, ::2] @ way).min(initial=np.inf)
    centre_m, chest_m = track.centre_m[frame, ::2] @ way, track.upper_m[frame, :1, ::2] @ way
    edge_m = _EDGE_LEGS * track.leg_m
    leans = centre_m - edge_m < rear_m < np.inf and (chest_m + edge_m < rear_m).any()
    is_still = np.linalg.norm(change.before_m_s) < 0.25 * change.speed_m_s
    return bool(is_still and leans)


def _only_stops(track: Track, path: Path, change: Change) -> bool:
    """Whether it slows as the take ends or on the ground, where no stagger can show a push."""
    before, end = change.before_m_s, round((change.end_s + _AFTERMATH_S) * path.fps)
    is_up = stands(track, track.frame_at(path.first_s + change.start_s))
    slows = np.linalg.norm(before + change.gained_m_s) < np.linalg.norm(before)
    return bool(slows and (end >= len(path.places_m) or not is_up))


def _is_wind_up(path: Path, change: Change) -> bool:
    """Whether it then goes faster another way, which no body does in coming back from a hit."""
    after = path.velocity_m_s[round(change.end_s * path.fps) :]
    back = after[after @ change.gained_m_s < 0.0]
    return bool(np.linalg.norm(back, axis=1).max(initial=0.0) > change.speed_m_s)


def _sharpness(change: Change) -> float:
    return change.speed_m_s / (change.end_s - change.start_s)


def _comes_from_below(track: Track, path: Path, change: Change) -> bool:
    """In a slip the feet go first, and when the legs start or stop a body its chest trails."""
    if track.feet_m.shape[1] == 0:
        return False
    first, last = (track.frame_at(path.first_s + each) for each in (change.start_s, change.end_s))
    way, low = change.gained_m_s / change.speed_m_s**2, max(first - round(0.2 * track.fps), 0)
    near = slice(low, last + round(0.2 * track.fps))
    points = np.concatenate([track.upper_m[near, :1], track.feet_m[near]], axis=1)
    speeds = velocity_of(points[..., ::2] @ way, track.fps, SEARCH_WIDTH_S)
    chest, *feet = speeds[last - low] - speeds[first - low]
    return bool(chest < 0.7 and (min(feet) > 1.5 or unexplained_share(track, path, change) < 0.3))


def _is_one_of_many(path: Path, change: Change, others: Sequence[Change]) -> bool:
    """Whether it does as much again out of unrest, like a dancer, and in no push's recovery."""
    like = [
        each
        for each in others
        if each.speed_m_s > 0.5 * change.speed_m_s and _sharpness(each) > 0.65 * _sharpness(change)
    ]
    calm = [unrest_before(path, each) < CALM for each in like]
    starts_s = [change.start_s, *(each.start_s for each in compress(like, calm))]
    return any(
        not is_calm and not any(-0.2 < each.start_s - start_s < RECOVERY_S for start_s in starts_s)
        for each, is_calm in zip(like, calm, strict=True)
    )


def is_doubtful(track: Track, path: Path, change: Change) -> bool:
    return unrest_before(path, change) > CALM or _leaps(track, path, change)


def _leaps(track: Track, path: Path, change: Change) -> bool:
    """Whether it is wound up for, or part of a jump."""
    span = (track.frame_at(path.first_s + each) for each in (change.start_s, change.end_s))
    heights = track.centre_m[next(span) : next(span) + 1, 1]
    climb_m_s = np.ptp(heights) * track.fps / len(heights)
    return bool((path.in_place and winds_up(path, change)) or climb_m_s > 0.5 * change.speed_m_s)


def winds_up(path: Path, change: Change) -> bool:
    return change.start_s > path.rest_s + 0.05


def unrest_before(path: Path, change: Change, over_s: float = 0.6) -> float:
    """How far the velocity strays in the moments before a change, as a share of that change."""
    start = round(change.start_s * path.fps)
    lead = path.velocity_m_s[max(start - round(over_s * path.fps), 0) : start + 1]
    return float(np.linalg.norm(lead - lead.mean(axis=0), axis=1).max()) / change.speed_m_s


def stands(track: Track, frame: int) -> bool:
    """One who sits, kneels or lies has more than feet to push off with."""
    floor = track.feet_m[frame, :, 1].min() if track.feet_m.shape[1] else -np.inf
    return bool(track.centre_m[frame, 1] - floor > _STANDING_LEGS * track.leg_m)


def unexplained_share(track: Track, path: Path, change: Change) -> float:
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
    most = GRAVITY_M_S2 * lever / np.maximum(height, 0.1 * track.leg_m)
    return float(np.maximum(gains - most / path.fps, 0.0).sum() / change.speed_m_s)
