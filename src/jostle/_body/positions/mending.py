"""A whole take's blunders: sides that change places for a while, and points that fly off."""

import numpy as np

from jostle._body.positions.landmarks import (
    ARMS,
    BONES_M,
    CORNERS,
    Tracks,
    carrier,
    dots,
    middle,
    norms,
    opposite,
    typical,
)
from jostle._core.arrays import Bools, Floats
from jostle._core.compiled import realtime
from jostle._core.series import runs_of, windows

SWAP_M = 0.05
"""How much shorter the two points' ways must be for an exchange of sides to be believed."""
_SWAPPED_M_S = 0.25  # what it costs to disbelieve the labels
LEAP_M = 0.35
"""No limb gets this far from its way in one frame."""
_SPIKE_M, _SPREAD_M = 0.05, 1.15
_STRETCHED, _TORN = 0.12, 0.6  # of a bone's length
_TRUNK_DART_M, _TRUNK_DART_M_S = 0.15, 4.5
_FOLDING, _FOLDED, _FOLD_S = 0.35, 0.6, 0.4  # radians beyond the lower back's usual bend


def unswapped(tracks: Tracks, fps: float, noise_m: float) -> Tracks:
    """Each pair of landmarks on the sides that make its paths shortest."""
    result = dict(tracks)
    for name in (each for each in tracks if each.startswith("left") and opposite(each) in tracks):
        left, right = tracks[name], tracks[opposite(name)]
        both = np.flatnonzero(~np.isnan(left[:, 0] + right[:, 0]))
        a, b = left[both], right[both]
        gains = norms(a[1:] - a[:-1]) + norms(b[1:] - b[:-1])
        gains -= norms(a[1:] - b[:-1]) + norms(b[1:] - a[:-1])
        gains[np.diff(both) > max(0.25 * fps, 3)] = 0.0  # a gap hides what they did
        gains -= SWAP_M + 2.0 * noise_m
        if not (gains > 0).any():
            continue
        states = np.zeros((len(both), 2), dtype=np.bool_)
        _likeliest(gains, _SWAPPED_M_S / fps, states)
        share = np.interp(np.arange(len(left)), both, states[:, 0])[:, None]
        for side, own, other in ((name, left, right), (opposite(name), right, left)):
            result[side] = np.where(share == 0, own, np.where(share == 1, other, np.nan))
    return result


@realtime
def _likeliest(gains: Floats, cost: float, states: Bools) -> None:
    """Viterbi's path through two states, left in the first column. `gains` are for a change."""
    plain, swapped = 0.0, cost
    for k in range(len(gains)):
        states[k, 0], states[k, 1] = swapped - gains[k] < plain, swapped <= plain - gains[k]
        plain, swapped = min(plain, swapped - gains[k]), min(swapped, plain - gains[k]) + cost
    states[len(gains), 0] = swapped < plain
    for k in range(len(gains) - 1, -1, -1):
        states[k, 0] = states[k, 1] if states[k + 1, 0] else states[k, 0]


def starts_in_a_tpose(tracks: Tracks, size: float) -> bool:
    """Whether its first frame is a reference pose, from which it jumps away."""
    if len(tracks["leftUpperArm"]) < 4 or not all(name in tracks for name in ARMS):
        return False
    arms = np.stack([tracks[name][:4] for name in ARMS], axis=1) / size
    first, *others = norms(np.diff(arms, axis=0)).mean(axis=1)
    return bool(norms(arms[0, 2] - arms[0, 5]) > _SPREAD_M and first > 0.05 + 3 * max(others))


def without_glitches(tracks: Tracks, fps: float, noise_m: float) -> Tracks:
    """NaN for whole frames in which the trunk darts away, or folds and unfolds in a moment."""
    if not all(name in tracks for name in CORNERS):
        return tracks
    least_m = max(_TRUNK_DART_M, _TRUNK_DART_M_S / fps)
    is_wrong = np.sum([_darts(tracks[name], noise_m) > least_m for name in CORNERS], axis=0) > 1
    if "spine" in tracks:
        lower = tracks["spine"] - middle(tracks, "UpperLeg")
        upper = middle(tracks, "UpperArm") - tracks["spine"]
        folds = np.arctan2(norms(np.cross(lower, upper)), dots(lower, upper))
        folds -= typical(folds) + 6.0 * noise_m / max(typical(norms(lower)), 0.01)
        for start, stop in runs_of(folds > _FOLDING):
            if stop - start < _FOLD_S * fps and folds[start:stop].max() > _FOLDED:
                is_wrong[start:stop] = True
    if not is_wrong.any():
        return tracks
    return {name: np.where(is_wrong[:, None], np.nan, track) for name, track in tracks.items()}


def _darts(track: Floats, noise_m: float) -> Floats:
    """(frames,): how far it is from where it is just before and after, beyond the noise."""
    seen, darts = np.flatnonzero(~np.isnan(track[:, 0])), np.zeros(len(track))
    if len(seen) > 4:
        median = np.sort(windows(track[seen], 2, "mirrored"), axis=-1)[..., 2]
        darts[seen] = norms(track[seen] - median) - 4.0 * noise_m
        darts[seen[[0, 1, -2, -1]]] *= 0.5  # a steady motion is off its mirrored median
    return darts


def without_strays(tracks: Tracks, noise_m: float) -> Tracks:
    """NaN for a point that darts out and back, or that tears its bone."""
    result: Tracks = {}
    for name, track in tracks.items():
        above = carrier(name, tracks)
        above = opposite(name) if name in CORNERS and opposite(name) in tracks else above
        off = np.zeros(len(track))
        if above is not None:
            lengths = norms(track - result.get(above, tracks[above]))
            usual = typical(lengths)
            off = (np.abs(lengths - usual) - 4.0 * noise_m) / max(usual, 0.15)
        darts = _darts(track, noise_m)
        is_stray = (darts > LEAP_M) | ((darts > _SPIKE_M) & (off > _STRETCHED))
        is_stray |= (off > _TORN) & ((above, name) in BONES_M or name not in CORNERS)
        result[name] = np.where(is_stray[:, None], np.nan, track)
    return result
