"""Characters or scenes side by side and in step, as a stream of frames."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from PIL import Image

from jostle._core.arrays import Bytes, Floats
from jostle._core.errors import JostleError, arg
from jostle._core.workers.pool import core_count
from jostle._show.render import options
from jostle._show.render.backdrop import STUDIO, Setting
from jostle._show.render.cast import DrawnCast, Instant, Subject, instants, surface_of, troupe_of
from jostle._show.render.draw import draw
from jostle._show.render.labels import caption_px, stamp, stamp_captions, tag_of
from jostle._show.render.scratch import Scratch
from jostle._show.render.tracking import Movement, Track, View, camera_at, tracks_of

Result = TypeVar("Result")

_MOST_THREADS = 8
_MOST_FRAMES = 1_000_000
_MOST_FPS = 240.0


@dataclass(frozen=True, eq=False)
class Panel:
    troupe: DrawnCast
    track: Track
    box: tuple[int, int, int, int]
    """Left, top, width and height in the frame."""
    label: Image.Image | None


@dataclass(frozen=True, eq=False)
class Film:
    """All that is needed to draw any frame."""

    panels: tuple[Panel, ...]
    size: tuple[int, int]
    fps: float
    times_s: Floats
    """(frames,): the time in the clips that each shows."""
    setting: Setting


def film_of(
    subjects: Sequence[Subject],
    *,
    size: tuple[int, int],
    fps: float = 30.0,
    start_s: float = 0.0,
    end_s: float | None = None,
    at_s: float | None = None,
    speed: float = 1.0,
    angle_deg: float | None = None,
    elevation_deg: float | None = None,
    focus: str | None = None,
    camera: Movement = "auto",
    setting: Setting = STUDIO,
    clip: str | None = None,
    labels: Sequence[str] | None = None,
) -> Film:
    """Plan a film that runs until the longest clip ends, or with `at_s` one frame of it.

    The last instant gets no frame of its own, so the film lasts as long as the span and a loop
    joins up. `size` is the whole frame's. An empty label is not drawn.
    """
    if not subjects:
        raise JostleError("a film needs at least one file")
    options.check_view(size, angle_deg, elevation_deg)
    clips, texts = options.clips_of(subjects, clip), options.labels_of(subjects, labels)
    duration_s = max(each or 0.0 for each in map(options.length_of, subjects, clips))
    if at_s is None:
        start_s, end_s = options.span_of(duration_s, start_s, end_s)
    else:
        start_s = end_s = options.span_of(duration_s, at_s, None)[0]
    times_s = _frame_times(start_s, end_s, fps, speed)

    boxes = _boxes(len(subjects), size, options.best_aspect(subjects))
    width, height = boxes[0][2:]
    text_px = max(11, round(min(height / 36, width / 20)))
    troupes = list(map(troupe_of, subjects, clips))
    words_px = text_px * any(texts) + caption_px(height) * any(each.captions for each in troupes)
    headroom = min(2.2 * words_px / height, 0.3)
    view = View(width / height, angle_deg, elevation_deg, focus, camera, headroom)
    tracks = tracks_of(troupes, start_s, end_s, view)
    tags = [tag_of(text, text_px, (width, height)) for text in texts]
    return Film(tuple(map(Panel, troupes, tracks, boxes, tags)), size, fps, times_s, setting)


def still(film: Film) -> Image.Image:
    """The first frame, with finer edges than a moving picture needs."""
    now = [next(instants(panel.troupe, film.times_s[:1])) for panel in film.panels]
    samples = options.still_samples(film.panels[0].box[2:])
    pixels = _frame(film, film.times_s[0], now, samples, Scratch())
    return Image.fromarray(pixels).convert(film.setting.mode)


def frames(film: Film, finish: Callable[[Bytes], Result]) -> Iterator[Result]:
    """Every frame in order, drawn on several threads, with only a few in memory at a time.

    `finish` runs on those threads. It gets (height, width, 4) pixels, which it must not keep.
    """
    scratch, threads = Scratch(), min(core_count(), _MOST_THREADS)

    def work(time_s: float, *now: Instant) -> Result:
        return finish(_frame(film, time_s, now, 4, scratch))

    casts = [instants(panel.troupe, film.times_s) for panel in film.panels]
    jobs = zip(film.times_s, *casts, strict=True)
    yield work(*next(jobs))  # any compiling happens here, where Ctrl+C can stop it
    pool = ThreadPoolExecutor(threads)
    try:
        waiting: deque[Future[Result]] = deque()
        for job in jobs:
            waiting.append(pool.submit(work, *job))
            if len(waiting) > 2 * threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _frame(
    film: Film, time_s: float, now: Sequence[Instant], samples: int, scratch: Scratch
) -> Bytes:
    pixels: Bytes = scratch.array("frame", (film.size[1], film.size[0], 4), np.uint8)
    background = film.setting.background
    gaps = np.array((0, 0, 0, 0) if background is None else (*background, 255), dtype=np.uint8)
    pixels.view(np.uint32).fill(gaps.view(np.uint32)[0])
    for panel, instant in zip(film.panels, now, strict=True):
        left, top, width, height = panel.box
        surface, camera = surface_of(panel.troupe, instant), camera_at(panel.track, time_s)
        size, scale_m = (width, height), panel.troupe.scale_m
        picture = draw(surface, camera, size, scale_m, film.setting, samples, scratch)
        stamp_captions(picture, panel.troupe.captions, time_s, stamp(picture, panel.label))
        pixels[top : top + height, left : left + width] = picture
    return pixels


def _frame_times(start_s: float, end_s: float, fps: float, speed: float) -> Floats:
    if not 1 <= fps <= _MOST_FPS:
        raise JostleError(f"{arg('fps', fps)} is out of range; give a rate from 1 to {_MOST_FPS:g}")
    if not 0 < speed < math.inf:
        raise JostleError(
            f"{arg('speed', speed)} is out of range; give 1 for real time, 0.5 for half"
        )
    count = (end_s - start_s) * fps / speed
    if count > _MOST_FRAMES:
        raise JostleError(
            f"{count:,.0f} frames is over the limit of {_MOST_FRAMES:,}; give a shorter span with "
            f"{arg('start')} and {arg('end')}"
        )
    return start_s + np.arange(max(round(count), 1)) * (speed / fps)


def _boxes(count: int, size: tuple[int, int], aspect: float) -> list[tuple[int, int, int, int]]:
    """Equal panels, in the rows that show a figure largest. A short last row is centred."""
    rows = max(
        range(1, count + 1),
        key=lambda n: min(size[0] / math.ceil(count / n) / aspect, size[1] / n),
    )
    columns, gap = math.ceil(count / rows), max(2, round(max(size) / 400))
    width, height = (size[0] + gap) // columns - gap, (size[1] + gap) // rows - gap
    if min(width, height) < 8:
        raise JostleError(
            f"{count} files do not fit in {size[0]}x{size[1]}; give a larger {arg('size')}"
        )
    boxes = []
    for index in range(count):
        row, column = divmod(index, columns)
        spare = max((row + 1) * columns - count, 0) / 2
        left = round((column + spare) * (size[0] - width) / max(columns - 1, 1))
        boxes.append((left, round(row * (size[1] - height) / max(rows - 1, 1)), width, height))
    return boxes
