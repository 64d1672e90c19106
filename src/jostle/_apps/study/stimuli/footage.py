"""Reading videos: the researcher's own, and the built ones.

An own video is encoded afresh, so that every browser plays it and its tags are left behind.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import av
import numpy as np
from PIL import Image, ImageOps

from jostle._apps.study.design.makers import OwnVideo
from jostle._apps.study.stimuli.encoding import finished, format_of
from jostle._core.arrays import Bytes
from jostle._core.errors import FormatError, JostleError, warn
from jostle._io.atomic import STATE, drafted
from jostle._show.render.mp4 import write_mp4

if TYPE_CHECKING:
    from av.container import InputContainer

_MOST_SIDE_PX = 3840
_MOST_FPS = 120.0
_TURNS = {
    1: Image.Transpose.ROTATE_90,
    2: Image.Transpose.ROTATE_180,
    3: Image.Transpose.ROTATE_270,
}


@dataclass(frozen=True)
class Facts:
    width: int
    height: int
    fps: float
    frames: int


def facts_of(path: Path) -> Facts:
    """Of a built video."""
    with _opened(path) as file:
        stream = file.streams.video[0]
        codec = stream.codec_context
        return Facts(codec.width, codec.height, float(stream.average_rate or 0), stream.frames)


def convert(recipe: OwnVideo, draft: bool, path: Path) -> None:
    """Upright, with square pixels and a steady rate; between black bars if its shape differs."""
    with _opened(Path(recipe.file)) as file:
        stream = file.streams.video[0]
        stream.codec_context.thread_type = "AUTO"
        if file.streams.audio:
            warn("the videos' sound is left out, since stimuli play muted")
        rate = float(stream.guessed_rate or stream.average_rate or 30)
        decoded = file.decode(stream)
        if (first := next(decoded, None)) is None:
            raise FormatError(f"{recipe.file}: it holds no frames; export it again")
        quarters = round(first.rotation / 90) % 4
        width = first.width * float(stream.sample_aspect_ratio or Fraction(1))
        shown = (first.height, width) if quarters % 2 else (width, first.height)
        shrink = min(_MOST_SIDE_PX / max(shown), 1.0)
        own = (round(shown[0] * shrink), round(shown[1] * shrink))
        form = format_of(recipe.size or own, recipe.fps or min(rate, _MOST_FPS), draft)
        fit = min(form.size[0] / shown[0], form.size[1] / shown[1])
        inner = tuple(max(round(side * fit), 2) for side in shown) if recipe.size else form.size

        def picture(frame: av.VideoFrame) -> Bytes:
            across, down = inner[::-1] if quarters % 2 else inner
            image = _rgb(frame, across, down)
            image = image.transpose(_TURNS[quarters]) if quarters else image
            return finished(np.array(ImageOps.pad(image, form.size).convert("RGBA")), form)

        shown_frames = _steady(first, decoded, recipe, rate, form.fps)
        write_mp4(path, form.size, form.fps, map(picture, shown_frames))


def write_poster(video: Path, path: Path, side_px: int) -> None:
    """Four moments of a built video, side by side."""
    with _opened(video) as file:
        stream = file.streams.video[0]
        wanted = [round((stream.frames - 1) * share) for share in (0.1, 0.35, 0.55, 0.9)]
        codec = stream.codec_context
        width, height = side_px, max(round(side_px * codec.height / codec.width), 2)
        strip = Image.new("RGB", (width * len(wanted), height))
        for index, frame in zip(range(wanted[-1] + 1), file.decode(stream), strict=False):
            for place in (place for place, at in enumerate(wanted) if at == index):
                strip.paste(_rgb(frame, width, height), (place * width, 0))
    with drafted(path, STATE) as draft:
        strip.save(draft, "JPEG", quality=85)


def _rgb(frame: av.VideoFrame, width: int, height: int) -> Image.Image:
    """A frame that does not say how its colours are coded is read as players would read it."""
    space = {1: "ITU709", 5: "ITU601", 6: "ITU601"}.get(frame.colorspace)
    space = space or ("ITU709" if frame.height >= 720 else "ITU601")
    scaled = frame.reformat(width, height, "rgb24", space, interpolation="AREA")
    return Image.fromarray(scaled.to_ndarray())


def _steady(
    first: av.VideoFrame, others: Iterator[av.VideoFrame], recipe: OwnVideo, rate: float, fps: float
) -> Iterator[av.VideoFrame]:
    """The frame that shows at each tick. With `seconds`, the last is held to the end."""
    shown, shown_s, following = first, 0.0, next(others, None)

    def time_of(frame: av.VideoFrame) -> float:
        if frame.time is None or first.time is None:
            return shown_s + 1 / rate
        return float(frame.time - first.time)

    for tick in range(max(round(recipe.seconds * fps), 1)) if recipe.seconds else count():
        # Containers round their times, so a frame that is nearly due counts as due.
        now_s = recipe.start + tick / fps + 0.25 / rate
        while following is not None and time_of(following) <= now_s:
            shown, shown_s, following = following, time_of(following), next(others, None)
        if following is None and now_s > shown_s + 1 / rate:
            if tick == 0:
                cause = f"it ends before `start`, at {shown_s + 1 / rate:.2f} s"
                raise JostleError(f"{recipe.file}: {cause}; give an earlier start")
            if not recipe.seconds:
                return
        yield shown


@contextmanager
def _opened(path: Path) -> Iterator["InputContainer"]:
    # As a file object, and with no protocols: a playlist cannot make FFmpeg open anything else.
    try:
        with (
            path.open("rb") as data,
            av.open(data, "r", options={"protocol_whitelist": "none"}) as file,
        ):
            if not file.streams.video:
                raise FormatError(f"{path}: it holds no video; give a file such as an MP4")
            yield file
    except UnicodeDecodeError as error:
        remedy = "save it without them, or upgrade PyAV to 19 or later, which reads them"
        raise FormatError(f"{path}: its tags are not UTF-8; {remedy}") from error
    except (av.FFmpegError, OSError) as error:
        cause = f"it cannot be read as a video ({error.strerror})"
        raise FormatError(f"{path}: {cause}; export it again, as an MP4") from error
