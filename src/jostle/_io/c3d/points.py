"""A C3D's point data, in the file's units and axes."""

from dataclasses import dataclass

import numpy as np

from jostle._core.arrays import Bools, Floats
from jostle._core.errors import FormatError
from jostle._io.c3d.parameters import BLOCK_BYTES, Parameters, floats, integers
from jostle._io.limits import MAX_FRAMES, MAX_JOINTS, MAX_KEYS, MAX_MAGNITUDE, check_limit
from jostle._io.rates import snapped_rate

_LARGEST_WORD = 0xFFFF


@dataclass(frozen=True, eq=False)
class Points:
    positions: Floats
    """(frames, points, 3); meaningless where not `seen`."""
    seen: Bools
    fps: float


def read_points(file: str, data: bytes, parameters: Parameters) -> Points:
    """The header lays the frames out. Analogue samples between them are skipped."""
    processor = parameters.processor
    words = (integers(data[:24], processor) & _LARGEST_WORD).tolist()
    count, analogue, first, last = words[1:5]
    scale, rate = floats(data[12:16] + data[20:24], processor).tolist()
    rate = rate or parameters.number("POINT:RATE") or 0.0
    start = (words[8] - 1) * BLOCK_BYTES
    if not count:
        raise FormatError(f"{file}: it holds no markers; export it again with its trajectories")
    for name, value, is_sound in (
        ("frame rate", rate, 0.01 <= rate <= 1e6),
        ("scale", scale, 0 < abs(scale) <= MAX_MAGNITUDE),
        ("first data block", words[8], start > BLOCK_BYTES),
    ):
        if not is_sound:
            raise FormatError(f"{file}: header: its {name} is {value:g}; export it again")
    frames = _frames(parameters, first, last)
    if frames < 1:
        raise FormatError(f"{file}: header: it holds no frames; export it again")
    check_limit(file, count, MAX_JOINTS, "markers")
    check_limit(file, frames, MAX_FRAMES, "frames")
    check_limit(file, frames * count, MAX_KEYS, "keys")

    # A negative scale marks floating-point data, which is already scaled.
    size = 4 if scale < 0 else 2
    stride = size * (4 * count + analogue)
    if start + frames * stride > len(data):
        whole = max(len(data) - start, 0) // stride
        raise FormatError(
            f"{file}: byte {len(data):,}: it is cut short, after {whole:,} of {frames:,.0f} "
            "frames; export or download it again"
        )
    table = np.frombuffer(data, np.uint8, int(frames) * stride, start).reshape(-1, stride)
    raw = table[:, : 4 * size * count].tobytes()
    values = (floats if scale < 0 else integers)(raw, processor).reshape(-1, count, 4)
    positions = np.asarray(values[..., :3] if scale < 0 else values[..., :3] * scale, np.float32)
    # A negative residual marks a gap. Some systems write NaN or the origin instead.
    with np.errstate(invalid="ignore"):
        seen = (values[..., 3] >= 0) & (np.abs(positions) <= MAX_MAGNITUDE).all(axis=-1)
        seen &= positions.any(axis=-1)
    return Points(positions, seen, snapped_rate(1 / rate, 1e-5 / rate))


def _frames(parameters: Parameters, first: int, last: int) -> float:
    """The header counts in 16 bits, and each maker has its own way of saying more."""
    stated = [float(last - first + 1)]
    ends = [parameters.listed(f"TRIAL:ACTUAL_{end}_FIELD") for end in ("START", "END")]
    longer = [parameters.number(f"POINT:{name}") or 0.0 for name in ("LONG_FRAMES", "FRAMES")]
    if all(len(end) == 2 for end in ends):
        start, end = (low + 65536 * high for low, high in ends)
        longer.append(end - start + 1)
    has_overflowed = last == _LARGEST_WORD or last < first
    return max(stated + [n for n in longer if n > _LARGEST_WORD or (has_overflowed and n > 0)])
