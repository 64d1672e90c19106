"""Filling a whole take's gaps, and standing in for limbs that were never seen."""

from itertools import pairwise

import numpy as np

from jostle._body.positions.landmarks import (
    BONES_M,
    CORNERS,
    HIPS_M,
    LANDMARKS,
    TRUNK_M,
    Tracks,
    breadth,
    carrier,
    middle,
    norms,
    typical,
)
from jostle._body.roles import SIDES, arm, leg
from jostle._core import quat
from jostle._core.arrays import Bools, Floats
from jostle._core.series import runs_of

BLINK_S = 0.25
"""A point goes on its way through a gap this short. In a longer one its body carries it."""
FADE_S = 0.3
"""A hand or foot that is lost for longer gives way to the inferred one in this time."""
HANGING = (0.12, -0.98, 0.15)
"""The way that a left arm points when nothing shows it."""
_STAYED_M, _SWAY_M = 0.1, 0.25
_DOWN = np.array([0.0, -1.0, 0.0])


def bridged(tracks: Tracks, fps: float) -> Tracks:
    """With no NaN. Both shoulders must have been seen."""
    if not any(np.isnan(track).any() for track in tracks.values()):
        return tracks
    result = {name: _curved(track, fps) for name, track in tracks.items()}
    corners = [name for name in CORNERS if name in tracks]
    # The corners of the trunk carry one another, and the trunk carries the rest.
    guesses = np.stack([result[name] for name in corners])
    is_seen = np.stack([~_long_gaps(tracks[name], fps) for name in corners])[..., None]
    if (is_whole := is_seen.all(axis=0)).any() and not is_whole.all():
        offsets = [
            _curved(np.where(is_whole, own - guesses.mean(axis=0), np.nan), fps) for own in guesses
        ]
        counts = is_seen.sum(axis=0)
        centre = ((guesses - offsets) * is_seen).sum(axis=0) / np.where(counts, counts, np.nan)
        for name, offset, seen in zip(corners, offsets, is_seen, strict=True):
            result[name] = np.where(seen, result[name], _curved(centre, fps) + offset)
    axes = trunk_axes(result)
    for name in (each for each in LANDMARKS if each in tracks and each not in corners):
        is_lost = _long_gaps(tracks[name], fps)
        if is_lost.any():
            above = carrier(name, tracks)
            origin = middle(result, "UpperArm") if above is None else result[above]
            result[name] = _carried(result[name], is_lost, origin, axes, fps, name)
    return result


def trust_in(track: Floats, fps: float) -> Floats:
    """(frames,): 1 where it was seen or only blinked, and falling to 0 within a long gap."""
    frames, seen = np.arange(len(track)), np.flatnonzero(~_long_gaps(track, fps))
    after = np.minimum(np.searchsorted(seen, frames), len(seen) - 1)
    away = np.minimum(np.abs(seen[after] - frames), np.abs(frames - seen[np.maximum(after - 1, 0)]))
    share = np.clip(1.0 - away / (FADE_S * fps), 0.0, 1.0)
    return np.asarray(share * share * (3.0 - 2.0 * share))


def trunk_axes(tracks: Tracks) -> Floats:
    """(frames, 3, 3): left, up and forward, as rows."""
    left, up = quat.unit(breadth(tracks, "UpperArm")), -_DOWN
    if all(name in tracks for name in CORNERS):
        up = middle(tracks, "UpperArm") - middle(tracks, "UpperLeg")
    forward = quat.unit(np.cross(left, up))
    return np.stack([left, np.cross(forward, left), forward], axis=1)


def with_unseen_limbs(tracks: Tracks) -> Tracks:
    """An arm that is not there hangs. Such legs stand under the body, still unless it travels."""
    result = dict(tracks)
    if not all(name in tracks for name in CORNERS):
        left = quat.unit(_settled(breadth(tracks, "UpperArm")) * [1.0, 0.0, 1.0])
        under = _settled(middle(tracks, "UpperArm")) + TRUNK_M * _DOWN
        for side, sign in zip(SIDES, (0.5, -0.5), strict=True):
            result[f"{side}UpperLeg"] = under + sign * HIPS_M * left
    axes = trunk_axes(result)
    for side, sign in zip(SIDES, (1.0, -1.0), strict=True):
        hanging = quat.unit(HANGING * np.array([sign, 1.0, 1.0])) @ axes
        for start, end in pairwise(arm(side)[1:]):
            result.setdefault(end, result[start] + BONES_M[start, end] * hanging)
        for start, end in pairwise(leg(side)[:3]):
            if end not in result:
                top = (
                    result[start]
                    if start in tracks and start not in CORNERS
                    else _settled(result[start])
                )
                result[end] = top + BONES_M[start, end] * _DOWN
    return result


def _settled(track: Floats) -> Floats:
    """Its usual value throughout, if it never goes far from that."""
    usual = np.median(track, axis=0)
    return np.tile(usual, (len(track), 1)) if norms(track - usual).max() < _SWAY_M else track


def _long_gaps(track: Floats, fps: float) -> Bools:
    is_lost = np.isnan(track[:, 0])
    for start, stop in runs_of(is_lost):
        is_lost[start:stop] = stop - start > max(BLINK_S * fps, 2)
    return is_lost


def _carried(
    track: Floats, is_lost: Bools, origin: Floats, axes: Floats, fps: float, name: str
) -> Floats:
    offsets = np.einsum("fab,fb->fa", axes, np.where(is_lost[:, None], np.nan, track - origin))
    lengths = _curved(norms(offsets)[:, None], fps)
    moved = origin + np.einsum("fab,fa->fb", axes, quat.unit(_curved(offsets, fps)) * lengths)
    if name.endswith("Foot"):  # one that is found where it was lost has stood there
        usual = typical(lengths[:, 0])
        for start, stop in runs_of(is_lost):
            stretch = np.abs(norms(track[start:stop] - origin[start:stop]) - usual).max()
            if max(norms(track[stop - 1] - track[start]), stretch) < _STAYED_M:
                moved[start:stop] = track[start:stop]
    return np.asarray(np.where(is_lost[:, None], moved, track))


def _curved(track: Floats, fps: float) -> Floats:
    """Each gap as a cubic that leaves and arrives as the point was moving. The ends are held."""
    is_lost = np.isnan(track[:, 0])
    seen, lost = np.flatnonzero(~is_lost), np.flatnonzero(is_lost)
    if not len(lost):
        return track
    values, result = track[seen], track.copy()
    if len(seen) < 2:
        result[lost] = values
        return result
    slopes = np.gradient(values, seen, axis=0)
    after = np.clip(np.searchsorted(seen, lost), 1, len(seen) - 1)
    span = (seen[after] - seen[after - 1])[:, None]
    t = np.clip((lost - seen[after - 1])[:, None] / span, 0.0, 1.0)
    reach = np.minimum(span, max(BLINK_S * fps, 3))  # or it would swing wide in a long gap
    result[lost] = values[after - 1] + t * t * (3 - 2 * t) * (values[after] - values[after - 1])
    result[lost] += reach * t * (1 - t) * ((1 - t) * slopes[after - 1] - t * slopes[after])
    return result
