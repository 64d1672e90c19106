"""Taking the noise out of a whole take."""

import math
from collections.abc import Sequence

import numpy as np

from jostle._body.positions.landmarks import CORNERS, Tracks, carrier
from jostle._body.positions.proportions import shaking_of
from jostle._body.roles import SIDES
from jostle._core.arrays import Floats

_ROUNDING = 1e-6
_SLOWEST_HZ = 0.12
_CYCLES = 1.5  # of a band, over which its strength is judged
# How many times the noise's power a band must have for any of it to be kept. People move little
# above a few hertz, and what is wrongly kept there is all jitter.
_BAND_HZ, _LEAST_POWER = (0.5, 1.5, 3.0, 6.0), (1.4, 1.8, 2.6, 4.0)
_GROUPS = ("head", *(side + end for side in SIDES for end in ("Hand", "Foot")))
_TRUNK = (*CORNERS, "hips", "spine", "chest", "upperChest", "neck", "leftShoulder", "rightShoulder")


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


def denoised_apart(tracks: Sequence[Floats], fps: float) -> list[Floats]:
    """Any (frames, axes) tracks, each by the noise that it shows."""
    bands, noises = _bands(len(tracks[0]), fps), map(shaking_of, tracks)
    return [
        _shrunk(track, bands, fps, noise) if noise.max() > _ROUNDING else track
        for track, noise in zip(tracks, noises, strict=True)
    ]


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
    removed = np.zeros(scaled.shape)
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
