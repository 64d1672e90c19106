"""Looping GIFs, written a frame at a time."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from jostle._core.arrays import Bytes, Ints
from jostle._core.errors import JostleError, arg
from jostle._io.atomic import write_whole
from jostle._show.render.film import Film, frames
from jostle._show.render.palette import COLOURS, indexed, palette_of

_MOST_FPS = 50.0  # browsers stretch a delay under two hundredths of a second to ten
_SURVEYED_FRAMES = 12
_SURVEYED_PIXELS = 200_000
_UNCHANGED = COLOURS
_KEEP = 1  # the disposal method that leaves a frame under the next


def check_gif(path: Path, fps: float) -> None:
    """Raise now what `save_gif` would, so that nothing is loaded in vain."""
    if fps > _MOST_FPS:
        raise JostleError(
            f"{path}: players slow a GIF down above {_MOST_FPS:g} fps; lower {arg('fps')} or write "
            "an MP4"
        )


def save_gif(film: Film, path: Path, progress: Callable[[float], None] | None = None) -> None:
    """Write the film, whole or not at all. Each frame stores only the pixels that changed."""
    check_gif(path, film.fps)
    write_whole(path, _chunks(film, progress))


def _chunks(film: Film, progress: Callable[[float], None] | None) -> Iterator[bytes]:
    chosen = np.unique(np.linspace(0, len(film.times_s) - 1, _SURVEYED_FRAMES).astype(int))
    palette = palette_of(frames(replace(film, times_s=film.times_s[chosen]), _thinned))
    yield b"GIF89a" + struct.pack("<HHBBB", *film.size, 0xF7, 0, 0)
    yield palette.colours.astype(np.uint8).tobytes() + bytes(3)
    yield b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"  # loop for ever
    before = None
    for index, now in enumerate(frames(film, partial(indexed, palette))):
        # Delays are whole hundredths of a second: rounding the ends keeps their sum true.
        delay_ms = 10 * (
            int(100 * (index + 1) / film.fps + 0.5) - int(100 * index / film.fps + 0.5)
        )
        patch, corner = (now, (0, 0)) if before is None else _changes(before, now)
        yield from GifImagePlugin.getdata(
            Image.fromarray(patch),
            corner,
            duration=delay_ms,
            disposal=_KEEP,
            transparency=_UNCHANGED,
        )
        before = now
        if progress is not None:
            progress((index + 1) / len(film.times_s))
    yield b";"


def _thinned(pixels: Bytes) -> Ints:
    packed = pixels.view(np.uint32).ravel()
    return packed[:: len(packed) // _SURVEYED_PIXELS | 1].copy()


def _changes(before: Bytes, now: Bytes) -> tuple[Bytes, tuple[int, int]]:
    """The least rectangle that turns one frame into the next, and its top left corner."""
    differs = before != now
    rows, columns = np.flatnonzero(differs.any(axis=1)), np.flatnonzero(differs.any(axis=0))
    if not len(rows):
        return now[:1, :1], (0, 0)
    box = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
    return np.where(differs[box], now[box], np.uint8(_UNCHANGED)), (int(columns[0]), int(rows[0]))
