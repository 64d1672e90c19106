"""One palette for a whole film, and pictures in it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from jostle._core.arrays import Bytes, Floats, Ints
from jostle._core.compiled import realtime, routine

COLOURS = 255
"""The index after them is left free to mean "unchanged"."""

_MOST_SHADES = 24_000
_ROUNDS = 8
_BAND_WEIGHTS = (3, 4, 2)
_CLOSE_ENOUGH = 12  # weighted squared miss: about one level in each band
_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]])


class Palette(NamedTuple):
    colours: Ints
    """(COLOURS, 3), sRGB."""
    nearest: Bytes
    """(2**24,): each colour's index plus one, or 0 until it is first met. Threads share it, since
    they can only write the same value."""


def palette_of(pictures: Iterable[Ints]) -> Palette:
    """By k-means over packed pixels.

    A shade counts by the root of its area, or the floor would take the colours that faces need.
    """
    pixels = np.concatenate([picture.ravel() for picture in pictures]) & 0xFFFFFF
    packed, counts = np.unique(pixels, return_counts=True)
    shades, weights = ((packed[:, None] >> np.array([0, 8, 16])) & 255).astype(float), counts**0.5
    for bits in range(1, 4):  # rare shades are merged until there are few enough
        if len(shades) > _MOST_SHADES:
            cells = (shades.astype(np.int64) >> bits) @ (1, 256, 65536)
            shades, weights = _means(shades, weights, np.unique(cells, return_inverse=True)[1])
    stretch = np.sqrt(_BAND_WEIGHTS)
    centres = np.rint(_clusters(shades * stretch, weights) / stretch).astype(np.int64)
    colours = np.resize(centres, (COLOURS, 3))
    # The commonest shade is a flat background, which should match the page that it is put on.
    flat = (int(packed[counts.argmax()]) >> np.array([0, 8, 16])) & 255
    colours[np.abs(colours - flat).sum(axis=1).argmin()] = flat
    return Palette(colours, np.zeros(2**24, dtype=np.uint8))


def indexed(palette: Palette, pixels: Bytes) -> Bytes:
    """(height, width) indices for (height, width, 4) pixels.

    The dither is tied to the pixel's place, so what does not move does not flicker.
    """
    indices = np.empty(pixels.shape[:2], dtype=np.uint8)
    _dither(pixels, palette.colours, palette.nearest, indices)
    return indices


def _clusters(points: Floats, weights: Floats) -> Floats:
    """Each seed is the point that the seeds so far serve worst."""
    seeds: list[Floats] = []
    misses = np.full(len(points), 1e9)
    while len(seeds) < COLOURS and misses.any():
        seeds.append(points[np.argmax(misses * weights)])
        offsets = points - seeds[-1]
        misses = np.minimum(misses, np.einsum("pa,pa->p", offsets, offsets))
    centres: Floats = np.array(seeds)
    for _ in range(_ROUNDS):
        closeness = points.astype(np.float32) @ centres.T.astype(np.float32)
        closeness -= 0.5 * (centres * centres).sum(axis=1)
        centres = _means(points, weights, closeness.argmax(axis=1))[0]
    return centres


def _means(points: Floats, weights: Floats, groups: Ints) -> tuple[Floats, Floats]:
    """The centre and weight of each group that has members."""
    totals = np.bincount(groups, weights)
    sums = np.column_stack([np.bincount(groups, weights * axis) for axis in points.T])
    return sums[totals > 0] / totals[totals > 0, None], totals[totals > 0].astype(float)


@realtime
def _dither(pixels: Bytes, colours: Ints, nearest: Bytes, indices: Bytes) -> None:
    """A pixel takes its nearest colour, or at some places the one beyond it on the other side."""
    for y in range(indices.shape[0]):
        for x in range(indices.shape[1]):
            red, green, blue = pixels[y, x, 0] + 0, pixels[y, x, 1] + 0, pixels[y, x, 2] + 0
            index = _nearest(colours, nearest, red, green, blue)
            r, g, b = red - colours[index, 0], green - colours[index, 1], blue - colours[index, 2]
            if _miss(r, g, b) > _CLOSE_ENOUGH:
                other = _nearest(colours, nearest, red + 2 * r, green + 2 * g, blue + 2 * b)
                dr, dg = (
                    colours[other, 0] - colours[index, 0],
                    colours[other, 1] - colours[index, 1],
                )
                db = colours[other, 2] - colours[index, 2]
                along, length = r * dr + g * dg + b * db, dr * dr + dg * dg + db * db
                if 32 * along > (2 * _BAYER[y & 3, x & 3] + 1) * length:
                    index = other
            indices[y, x] = index


@routine
def _nearest(colours: Ints, nearest: Bytes, red: int, green: int, blue: int) -> int:
    red, green, blue = min(max(red, 0), 255), min(max(green, 0), 255), min(max(blue, 0), 255)
    key = red | green << 8 | blue << 16
    if not nearest[key]:
        least = 2**40
        for i in range(len(colours)):
            miss = _miss(red - colours[i, 0], green - colours[i, 1], blue - colours[i, 2])
            least = min(least, miss << 8 | i)
        nearest[key] = (least & 255) + 1
    return int(nearest[key]) - 1


@routine
def _miss(red: int, green: int, blue: int) -> int:
    return _BAND_WEIGHTS[0] * red**2 + _BAND_WEIGHTS[1] * green**2 + _BAND_WEIGHTS[2] * blue**2
