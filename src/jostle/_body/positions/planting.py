"""Holding a whole take's planted feet exactly still, where noise has left them wandering."""

import math

import numpy as np

from jostle._body.positions.landmarks import norms
from jostle._body.roles import SIDES
from jostle._core.arrays import Floats

FEET = tuple(side + bone for side in SIDES for bone in ("Foot", "Toes", "ToeTip"))
LEAST_LEEWAY_M, _LEEWAY_SIGMAS = 0.004, 1.5
"""How far a point of a planted foot may seem to stray."""
_SETTLED_M_S, _STILL_M_S, _UNDER_WAY_M_S = 0.45, 0.07, 0.25
_CONTRAST = 0.2  # of the speed around it: a foot that only slows down is not planted
_SHORTEST_S, _AROUND_S = 0.12, 0.25
_EASE_S = (0.12, 0.4)
_SAME_PLACE = 1.6  # leeways

Span = tuple[int, int]


def planted(track: Floats, fps: float, noise_m: float) -> Floats:
    """A point of a foot, still for as long as it goes no further than noise would take it."""
    if len(track) < 3:
        return track
    leeway, result = LEAST_LEEWAY_M + _LEEWAY_SIGMAS * noise_m, track.copy()
    speeds = norms(np.gradient(track, axis=0)) * fps
    rests = [span for span in _rests(track, speeds, fps, leeway) if _is_plant(speeds, span, fps)]
    rests = [_trimmed(speeds, span) for span in _joined(track, rests, fps, leeway)]

    def ease(frame: int) -> int:
        """Frames in which to leave or arrive: about as many as the point takes for a leeway."""
        time_s = np.clip(leeway / max(speeds[frame], 1e-9), *_EASE_S)
        return max(round(time_s * fps), 2)

    for k, (start, stop) in enumerate(rests):
        first, last, before, after = start, stop - 1, ease(start), ease(stop - 1)
        # Two rests need time between them for the move, and each gives up some of its own.
        if k and (gap := start - rests[k - 1][1]) < before + ease(rests[k - 1][1] - 1):
            first = start + _given_up(before, gap, rests[k])
            before = gap + first - start + _given_up(ease(rests[k - 1][1] - 1), gap, rests[k - 1])
        if k + 1 < len(rests) and (gap := rests[k + 1][0] - stop) < after + ease(rests[k + 1][0]):
            last = stop - 1 - _given_up(after, gap, rests[k])
            after = gap + stop - 1 - last + _given_up(ease(rests[k + 1][0]), gap, rests[k + 1])
        frames = np.arange(max(first - before, 0), min(last + after + 1, len(track)))
        away = np.maximum((first - frames) / (before + 1), (frames - last) / (after + 1))
        share = 1.0 - np.maximum(away, 0.0)[:, None]
        offsets = np.median(track[start:stop], axis=0) - track[frames]
        # A foot that leaves briskly is not held back by more than it was while it stood.
        most = norms(offsets[first - frames[0] : last + 1 - frames[0]]).max()
        offsets *= np.minimum(most / np.maximum(norms(offsets), 1e-9), 1.0)[:, None]
        result[frames] += share * share * (3.0 - 2.0 * share) * offsets
    return result


def _given_up(ease: int, gap: int, rest: Span) -> int:
    return min(max(ease - gap + 1, 0) // 2, (rest[1] - rest[0] - 1) // 2)


def _rests(track: Floats, speeds: Floats, fps: float, leeway: float) -> list[Span]:
    """Spans in order, each grown both ways from the stillest frame that is left."""
    points, is_free, rests = track.tolist(), [True] * len(track) + [False], []
    for seed in np.argsort(speeds)[: np.count_nonzero(speeds < _SETTLED_M_S)].tolist():
        start, stop, centre = seed, seed + 1, points[seed]
        while is_free[seed]:
            before, after = (
                math.dist(points[k], centre) if is_free[k] else math.inf for k in (start - 1, stop)
            )
            if min(before, after) > leeway:
                break
            new = start - 1 if before < after else stop
            start, stop = min(start, new), max(stop, new + 1)
            count = stop - start
            centre = [c + (x - c) / count for c, x in zip(centre, points[new], strict=True)]
        if stop - start >= max(_SHORTEST_S * fps, 3):
            is_free[start:stop] = [False] * (stop - start)
            rests.append((start, stop))
    return sorted(rests)


def _is_plant(speeds: Floats, span: Span, fps: float) -> bool:
    reach, own = round(_AROUND_S * fps), np.sort(speeds[span[0] : span[1]])
    around = speeds[max(span[0] - reach, 0) : span[1] + reach].max()
    return bool(own[len(own) // 3] < max(_STILL_M_S, _CONTRAST * around))


def _trimmed(speeds: Floats, span: Span) -> Span:
    """Without the frames in which it is plainly still landing, or already leaving."""
    own = speeds[span[0] : span[1]]
    slow = np.flatnonzero(own <= own.min() + _UNDER_WAY_M_S)
    return span[0] + int(slow[0]), span[0] + int(slow[-1]) + 1


def _joined(track: Floats, rests: list[Span], fps: float, leeway: float) -> list[Span]:
    """Two rests in nearly one place, with no step between them, are one."""
    joined: list[Span] = []
    anchor = track[0]
    for start, stop in rests:
        own = np.median(track[start:stop], axis=0)
        if joined and start - joined[-1][1] < _EASE_S[1] * fps:
            between = np.vstack([track[joined[-1][1] : start], own])
            if norms(between - anchor).max() < _SAME_PLACE * leeway:
                joined[-1] = (joined[-1][0], stop)
                continue
        joined.append((start, stop))
        anchor = own
    return joined
