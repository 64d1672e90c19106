"""Light on each fragment, and the fragments laid over the backdrop.

Fragments go a batch at a time through short loops: those that look things up, then one of pure
float32 arithmetic, which the compiler vectorises.
"""

import numpy as np

from jostle._core.arrays import Floats, Ints
from jostle._core.compiled import realtime, routine
from jostle._core.vec import ZERO, Vec, add, along, scale, unit
from jostle._show.render.fragments import Fragments
from jostle._show.render.light import Sun, find_sunlit
from jostle._show.render.occlusion import Occlusion, find_hidden
from jostle._show.render.srgb import decode, encode

_BATCH = 512
_LIT, _HIDDEN, _RED, _GREEN, _BLUE = range(5)
_F = np.float32


def shade(
    fragments: Fragments,
    sun: Sun,
    occlusion: Occlusion,
    up: Vec,
    focal: float,
    picture: Ints,
    is_flat: bool,
) -> None:
    """Draw over (height, width) pixels. `up` is in the camera's axes, and `focal` in pixels."""
    _shade(
        fragments, sun, occlusion, up, focal, is_flat, np.empty((5, _BATCH), np.float32), picture
    )


@realtime
def _shade(
    fragments: Fragments,
    sun: Sun,
    occlusion: Occlusion,
    up: Vec,
    focal: float,
    is_flat: bool,
    work: Floats,
    picture: Ints,
) -> None:
    places, looks = fragments.places, fragments.looks
    lens = (0.5 * picture.shape[1] - 0.5, 0.5 * picture.shape[0] - 0.5, 1.0 / focal)
    total, covered, one_sample = ZERO, 0.0, 1.0 / fragments.samples
    for start in range(0, len(places), _BATCH):
        end = min(start + _BATCH, len(places))
        find_hidden(occlusion, places[start:end], looks[0, start:end], work[_HIDDEN])
        if is_flat:
            _flat_light(looks, start, end, work)
        else:
            find_sunlit(sun, lens, places[start:end], looks, start, work[_LIT])
            _light(looks, start, end, sun.towards, up, work)
        for i in range(np.uint64(start), np.uint64(end)):
            x, y, j = places[i, 0], places[i, 1], np.uint32(i - np.uint64(start))
            colour = (work[_RED, j] + 0.0, work[_GREEN, j] + 0.0, work[_BLUE, j] + 0.0)
            if places[i, 3] == fragments.samples:
                picture[y, x] = encode(colour, 1.0)
                continue
            share, after = places[i, 3] * one_sample, np.int64(i) + 1
            total, covered = along(total, colour, share), covered + share
            if after < len(places) and places[after, 0] == x and places[after, 1] == y:
                continue
            behind = (1.0 - covered) * (picture[y, x] >> 24) / 255.0
            total = scale(along(total, decode(picture[y, x]), behind), 1.0 / (covered + behind))
            picture[y, x] = encode(total, covered + behind)
            total, covered = ZERO, 0.0


@routine
def _light(looks: Floats, start: int, end: int, towards: Vec, up: Vec, work: Floats) -> None:
    """A warm key, a cool fill from the sky and the camera, and a faint sheen."""
    half = unit(add(towards, (0.0, 0.0, -1.0)))
    xs, ys, zs = looks[1, start:end], looks[2, start:end], looks[3, start:end]
    reds, greens, blues = looks[4, start:end], looks[5, start:end], looks[6, start:end]
    for i in range(len(xs)):
        x, y, z = xs[i], ys[i], zs[i]
        facing = x * _F(towards[0]) + y * _F(towards[1]) + z * _F(towards[2])
        glint = x * _F(half[0]) + y * _F(half[1]) + z * _F(half[2])
        skyward = x * _F(up[0]) + y * _F(up[1]) + z * _F(up[2])
        open_, grazing = _F(1.0) / (_F(1.0) + _F(3.0) * work[_HIDDEN, i]), _F(1.0) - abs(z)
        key = _F(0.38) * _positive(facing) * work[_LIT, i] * (_F(1.0) + open_)
        fill = (_F(0.5) + _F(0.1) * skyward - _F(0.24) * grazing) * open_
        glint, rim = _F(1.0) / (_F(13.0) - _F(12.0) * glint), grazing * grazing
        sheen = _F(0.08) * key * glint * glint * glint + _F(0.07) * open_ * rim * rim
        work[_RED, i] = _compressed(reds[i] * (_F(1.05) * key + _F(0.96) * fill) + sheen)
        work[_GREEN, i] = _compressed(greens[i] * (key + fill) + sheen)
        work[_BLUE, i] = _compressed(blues[i] * (_F(0.91) * key + _F(1.07) * fill) + sheen)


@routine
def _flat_light(looks: Floats, start: int, end: int, work: Floats) -> None:
    """White light from all around: darker only in hollows, and where a surface turns away."""
    zs = looks[3, start:end]
    reds, greens, blues = looks[4, start:end], looks[5, start:end], looks[6, start:end]
    for i in range(len(zs)):
        light = (_F(0.3) + _F(0.65) * abs(zs[i])) / (_F(1.0) + _F(3.0) * work[_HIDDEN, i])
        work[_RED, i] = reds[i] * light
        work[_GREEN, i] = greens[i] * light
        work[_BLUE, i] = blues[i] * light


@routine
def _compressed(linear: np.float32) -> np.float32:
    """Unchanged up to 0.7, and then easing to 1 at 1.3, so that white keeps its form."""
    over, beyond = _positive(linear - _F(0.7)), _positive(linear - _F(1.3))
    return linear - (over * over - beyond * beyond) * _F(1 / 1.2)


@routine
def _positive(value: np.float32) -> np.float32:
    return _F(0.5) * (value + abs(value))
