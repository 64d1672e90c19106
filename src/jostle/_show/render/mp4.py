"""H.264 in MP4, in the form that browsers, phones and editors all play."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np

from jostle._core.arrays import Bytes, Ints
from jostle._core.colour import LUMINANCE
from jostle._core.compiled import realtime
from jostle._core.errors import JostleError, worded
from jostle._core.extras import require
from jostle._io.atomic import drafted
from jostle._io.rates import NTSC_RATES
from jostle._show.render.film import Film, frames

# The transfer curve is tagged as the sRGB that it is: as BT.709, some players lighten it.
_X264 = {
    "preset": "superfast",
    "x264-params": "mbtree=1:rc-lookahead=10:weightp=0",  # halves the file, at no cost in time
    "crf": "17",
    "profile": "high",
    "colorspace": "bt709",
    "color_primaries": "bt709",
    "color_trc": "iec61966-2-1",
    "color_range": "tv",
    "chroma_sample_location": "center",
}

# BT.709 at video range, from RGB bytes, in 65536ths.
_Y = tuple(np.rint(LUMINANCE * 219 / 255 * 65536).astype(np.int32))
_CB, _CR = (
    tuple(
        np.rint((np.eye(3)[k] - LUMINANCE) / (1 - LUMINANCE[k]) * 112 / 255 * 65536).astype(
            np.int32
        )
    )
    for k in (2, 0)
)


def check_mp4(path: Path, size: tuple[int, int]) -> None:
    """Raise now what `save_mp4` would, so that nothing is loaded in vain."""
    require("av", "video", f"{path}: writing MP4")
    if size[0] % 2 or size[1] % 2:
        width, height = size[0] + size[0] % 2, size[1] + size[1] % 2
        even = worded(program=f"size=({width}, {height})", command=f"--size {width}x{height}")
        raise JostleError(f"{path}: H.264 needs an even width and height; give {even}")


def save_mp4(film: Film, path: Path, progress: Callable[[float], None] | None = None) -> None:
    def pictures() -> Iterator[Bytes]:
        for done, planes in enumerate(frames(film, yuv_planes), 1):
            yield planes
            if progress is not None:
                progress(done / len(film.times_s))

    write_mp4(path, film.size, film.fps, pictures())


def write_mp4(path: Path, size: tuple[int, int], fps: float, pictures: Iterable[Bytes]) -> None:
    """Write `yuv_planes`, whole or not at all, with the index first so that the file streams."""
    check_mp4(path, size)
    import av

    if "libx264" not in av.codecs_available:
        raise JostleError(f"{path}: this build of av has no libx264; install its wheel instead")
    rate = _exact_rate(fps)
    try:
        with (
            drafted(path) as draft,
            av.open(str(draft), "w", format="mp4", options={"movflags": "+faststart"}) as file,
        ):
            stream = file.add_stream("libx264", rate, dict(_X264))
            codec = stream.codec_context
            codec.width, codec.height = size
            codec.pix_fmt, codec.thread_type = "yuv420p", "FRAME"
            codec.gop_size = round(2 * fps)  # short, for scrubbing
            file.start_encoding()
            for index, planes in enumerate(pictures):
                frame = av.VideoFrame.from_ndarray(planes, format="yuv420p")
                frame.pts, frame.time_base = index, 1 / rate
                file.mux(stream.encode(frame))
            file.mux(stream.encode(None))
    except av.FFmpegError as error:
        raise JostleError(f"{path}: encoding failed ({error.strerror}); try a GIF") from error


def _exact_rate(fps: float) -> Fraction:
    """29.97 and its like mean 30000/1001."""
    if any(abs(fps - rate) < 0.005 for rate in NTSC_RATES):
        return Fraction(1000 * round(fps), 1001)
    return Fraction(fps).limit_denominator(1000)


def yuv_planes(pixels: Bytes) -> Bytes:
    """(1.5 height, width): Y, then Cb and Cr at half size."""
    height, width, _ = pixels.shape
    planes = np.empty((3 * height // 2, width), dtype=np.uint8)
    chroma = planes[height:].reshape(2, height // 2, width // 2)
    _convert(pixels.view(np.uint32).reshape(height, width), planes[:height], chroma)
    return planes


@realtime
def _convert(pixels: Ints, luma: Bytes, chroma: Bytes) -> None:
    height, width = pixels.shape
    for y in range(height):
        for x in range(width):
            red, green, blue = pixels[y, x] & 255, pixels[y, x] >> 8 & 255, pixels[y, x] >> 16 & 255
            luma[y, x] = np.uint32(_Y[0] * red + _Y[1] * green + _Y[2] * blue + (33 << 15)) >> 16
    for y in range(height // 2):
        upper, lower = pixels[2 * y], pixels[2 * y + 1]
        for x in range(width // 2):
            a, b, c, d = upper[2 * x], upper[2 * x + 1], lower[2 * x], lower[2 * x + 1]
            outer = (a & 0xFF00FF) + (b & 0xFF00FF) + (c & 0xFF00FF) + (d & 0xFF00FF)
            green = ((a & 0xFF00) + (b & 0xFF00) + (c & 0xFF00) + (d & 0xFF00)) >> 8
            red, blue, zero = outer & 1023, outer >> 16, 257 << 17
            chroma[0, y, x] = np.uint32(_CB[0] * red + _CB[1] * green + _CB[2] * blue + zero) >> 18
            chroma[1, y, x] = np.uint32(_CR[0] * red + _CR[1] * green + _CR[2] * blue + zero) >> 18
