"""Taking the noise out of a whole take, and holding its planted feet still."""

import math

import numpy as np

from jostle._body.positions.landmarks import CORNERS, Tracks, carrier, norms
from jostle._body.roles import SIDES
from jostle._core.arrays import Floats

_SLOWEST_HZ = 0.12
_CYCLES = 1.5  # of a band, over which its strength is judged
# How many times the noise's power a band must have for any of it to be kept. People move little
# above a few hertz, and what is wrongly kept there is all jitter.
_BAND_HZ, _LEAST_POWER = (0.5, 1.5, 3.0, 6.0), (1.4, 1.8, 2.6, 4.0)
_GROUPS = ("head", *(side + end for side in SIDES for end in ("Hand", "Foot")))
_TRUNK = (*CORNERS, "hips", "spine", "chest", "upperChest", "neck", "leftShoulder", "rightShoulder")

FEET = tuple(side + bone for side in SIDES for bone in ("Foot", "Toes", "ToeTip"))
LEAST_LEEWAY_M, _LEEWAY_SIGMAS = 0.004, 1.5
"""How far a point of a planted foot may seem to stray."""
_SETTLED_M_S, _SHORTEST_S, _EASE_S = 0.45, 0.12, 0.12


def denoised(tracks: Tracks, fps: float, noise_m: Floats) -> Tracks:
    """Points that go together are smoothed as their middle, and each one's way from it."""
    groups: dict[str, list[str]] = {}
    for name in tracks:
        own = "trunk" if name in _TRUNK else name if name in _GROUPS else carrier(name, _GROUPS)
        groups.setdefault(name if own is None or "Lower" in name else own, []).append(name)
    frames = len(tracks["leftUpperArm"])
    bands, result = _bands(frames, fps), {}
    for names in groups.values():
        centre, count = np.mean([tracks[name] for name in names], axis=0), len(names)
        smooth = _shrunk(centre, bands, fps, noise_m / math.sqrt(count))
        for name in names:
            result[name] = smooth
            if count > 1:
                own_m = noise_m * math.sqrt(1 - 1 / count)
                result[name] = smooth + _shrunk(tracks[name] - centre, bands, fps, own_m)
    return {name: result[name] for name in tracks}


def _bands(frames: int, fps: float) -> list[tuple[float, Floats]]:
    """Octaves from the quickest down: each one's lower edge, and its response on the take's DFT."""
    octaves = np.log2(np.maximum(np.fft.rfftfreq(2 * frames, 1 / fps), 1e-9))
    bands, above, edge_hz = [], np.ones(len(octaves)), fps / 4
    while edge_hz > max(_SLOWEST_HZ, 0.5 * fps / frames):
        below = 0.5 - 0.5 * np.sin(np.pi * np.clip(octaves - math.log2(edge_hz), -0.5, 0.5))
        bands.append((edge_hz, above - below))
        above, edge_hz = below, edge_hz / 2
    return bands


def _shrunk(
    track: Floats, bands: list[tuple[float, Floats]], fps: float, noise_m: Floats
) -> Floats:
    """Each octave is kept where it is stronger than the noise, and by as much."""
    frames, noise_m = len(track), np.maximum(noise_m, 0.1 * noise_m.max())
    scaled = ((track - track.mean(axis=0)) / noise_m).T.astype(np.float32)
    spectrum = np.fft.rfft(np.hstack([scaled, scaled[:, ::-1]]))
    removed = np.zeros((3, frames))
    for edge_hz, response in bands:
        band = np.fft.irfft(spectrum * response.astype(np.float32))[:, :frames]
        power = (band * band).mean(axis=0) / np.mean(response**2)
        reach = min(round(0.5 * _CYCLES * fps / edge_hz), frames - 1)
        power = _averaged(_averaged(power, reach), reach)
        least = np.interp(edge_hz, _BAND_HZ, _LEAST_POWER)
        # The gain is smoothed too, since its corners would be jolts.
        removed += band * _averaged(least / np.maximum(power, least), reach // 2)
    return np.asarray(track - removed.T * noise_m)


def _averaged(values: Floats, reach: int) -> Floats:
    sums = np.cumsum(np.pad(values, (reach + 1, reach), "symmetric"), dtype=float)
    return np.asarray((sums[2 * reach + 1 :] - sums[: len(values)]) / (2 * reach + 1))


def planted(track: Floats, fps: float, noise_m: float) -> Floats:
    """A point of a foot, exactly still for as long as it goes no further than noise would."""
    ease, result = max(round(_EASE_S * fps), 2), track.copy()
    rests = _rests(track, fps, LEAST_LEEWAY_M + _LEEWAY_SIGMAS * noise_m)
    for k, (start, stop) in enumerate(rests):
        # Two rests need time between them for the move.
        short_before = ease - (start - rests[k - 1][1]) if k else 0
        short_after = ease - (rests[k + 1][0] - stop) if k + 1 < len(rests) else 0
        first, last = start + max(short_before + 1, 0) // 2, stop - 1 - max(short_after, 0) // 2
        frames = np.arange(max(first - ease, 0), min(last + ease + 1, len(track)))
        share = 1.0 - np.maximum(np.maximum(first - frames, frames - last), 0) / (ease + 1)
        share = (share * share * (3.0 - 2.0 * share))[:, None]
        result[frames] += share * (np.median(track[start:stop], axis=0) - track[frames])
    return result


def _rests(track: Floats, fps: float, leeway: float) -> list[tuple[int, int]]:
    """Spans in order, each grown both ways from the stillest frame that is left."""
    if len(track) < 3:
        return []
    speeds, points = norms(np.gradient(track, axis=0)) * fps, track.tolist()
    is_free, rests = [True] * len(track) + [False], []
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
            centre = [
                c + (x - c) / (stop - start) for c, x in zip(centre, points[new], strict=True)
            ]
        if stop - start >= max(_SHORTEST_S * fps, 3):
            is_free[start:stop] = [False] * (stop - start)
            rests.append((start, stop))
    return sorted(rests)
