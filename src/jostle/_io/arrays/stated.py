"""What the user says of arrays, which do not say it themselves."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, NamedTuple

from jostle._core.errors import FormatError, JostleError, arg, worded

if TYPE_CHECKING:  # every command imports this module, and few need zipfile
    from jostle._io.arrays.numpy_file import Stored

RATE_NAMES = ("fps", "mocap_framerate", "mocap_frame_rate", "frame_rate", "framerate")
LEAST_FPS, MOST_FPS = 1.0, 2000.0


class Stated(NamedTuple):
    fps: float | None = None
    layout: str | None = None
    """A known layout's name, or a layout file."""
    smpl_model: str | None = None
    """A file or a folder."""


_stated = ContextVar("stated", default=Stated())  # noqa: B039 (it cannot change)


@contextmanager
def stating(
    fps: float | None = None, layout: object = None, smpl_model: object = None
) -> Iterator[None]:
    """These hold for every array file opened in the block, however it is reached.

    None does not withdraw an outer block's. Other threads and processes need their own block.
    """
    if fps is not None:
        check_rate("source_fps", fps)
    outer = _stated.get()
    layout = outer.layout if layout is None else str(layout)
    smpl_model = outer.smpl_model if smpl_model is None else str(smpl_model)
    token = _stated.set(Stated(fps or outer.fps, layout, smpl_model))
    try:
        yield
    finally:
        _stated.reset(token)


def stated() -> Stated:
    return _stated.get()


def check_rate(name: str, fps: float) -> None:
    if not LEAST_FPS <= fps <= MOST_FPS:
        raise JostleError(
            f"{arg(name, fps)} is not a frame rate; give one from {LEAST_FPS:g} to {MOST_FPS:g}"
        )


def frame_rate(name: str, arrays: Mapping[str, "Stored"], usual: float | None = None) -> float:
    """What the user stated, or else the file, or else its kind's `usual` rate."""
    if (fps := stated().fps) is not None:
        return float(fps)
    option = worded(program="jostle.load(FILE, source_fps=N)", command=arg("source_fps"))
    remedy = f"give its frames a second with {option}"
    for key, array in arrays.items():
        if key.lower() in RATE_NAMES and array.is_numbers:
            if not LEAST_FPS <= (fps := array.number()) <= MOST_FPS:
                raise FormatError(f"{array.place}: {fps:g} is no frame rate; {remedy}")
            return fps
    if usual is None:
        raise FormatError(f"{name}: it does not say its frame rate; {remedy}")
    return usual
