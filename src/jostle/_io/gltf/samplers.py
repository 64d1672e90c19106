"""An animation's samplers: their keys, and their values between the keys."""

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._io.gltf.accessors import read_floats
from jostle._io.gltf.document import Document
from jostle._io.gltf.entry import Entry

_INTERPOLATIONS = ("LINEAR", "STEP", "CUBICSPLINE")
_NO_ROTATION = 0.1  # a quaternion this short points anywhere


def sampler_of(channel: Entry, samplers: list[Entry]) -> Entry:
    if (index := channel.integer("sampler")) >= len(samplers):
        raise channel.error(f"sampler refers to {index}, but there are {len(samplers)}")
    return samplers[index]


def key_times_of(document: Document, sampler: Entry) -> Floats:
    times = read_floats(document, sampler, "input", "SCALAR")[:, 0]
    if not len(times) or (np.diff(times) < 0).any():
        raise sampler.error("its key times are missing or go backwards")
    return times


def interpolation_of(sampler: Entry) -> tuple[str, int]:
    """A sampler's kind, and how many values it stores for each key."""
    kind = sampler.text("interpolation", "LINEAR")
    if kind not in _INTERPOLATIONS:
        raise sampler.error(f"interpolation {kind!r:.40} is not one of glTF's")
    return kind, 3 if kind == "CUBICSPLINE" else 1


def interpolate(
    key_times: Floats, stored: Floats, kind: str, times: Floats, error_s: float
) -> Floats:
    """(times, ..., width). Values that are four wide are rotations, and may need normalising."""
    key_times, stored = key_times.astype(float), stored.astype(float)
    # A key that rounding put just after its frame still belongs to it, or a step comes late.
    before = np.maximum(np.searchsorted(key_times, times + error_s, side="right") - 1, 0)
    if kind == "STEP":
        return stored[before]
    after = np.minimum(before + 1, len(key_times) - 1)
    column = (-1, *[1] * (stored.ndim - 1))
    span = (key_times[after] - key_times[before]).reshape(column)
    t = np.clip((times - key_times[before]).reshape(column) / np.maximum(span, 1e-12), 0, 1)
    if kind == "CUBICSPLINE":
        start, leaving = stored[1::3][before], span * stored[2::3][before]
        end, arriving = stored[1::3][after], span * stored[0::3][after]
        if stored.shape[-1] == 4:
            # From q to -q, tangents carry a full turn round zero. Without them it is a sign flip.
            middle = (start + end) / 2 + (leaving - arriving) / 8
            sign = np.where(np.linalg.norm(middle, axis=-1, keepdims=True) < _NO_ROTATION, -1, 1)
            end, arriving = sign * end, sign * arriving
        eased = start + t * t * (3 - 2 * t) * (end - start)
        return np.asarray(eased + t * (1 - t) * ((1 - t) * leaving - t * arriving))
    if stored.shape[-1] == 4:
        return quat.slerp(quat.unit(stored[before]), quat.unit(stored[after]), t[..., 0])
    return np.asarray(stored[before] + t * (stored[after] - stored[before]))
