"""A BVH file's text: its header, and its rows of numbers read a block at a time."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import TextIO

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.errors import FormatError, warn
from jostle._io import limits
from jostle._io.bvh.header import Header
from jostle._io.text import encoding_of

_BLOCK_LETTERS = 1 << 21
_HEAD_BYTES = 1 << 19  # holds the names of some thousands of joints
_LONG_BYTES = 1 << 19  # from here on, the compiled parser repays its start-up
_MOTION = re.compile(r"(?i)(?:^|\})\s*MOTION\b")
_ROW = re.compile(r"(?i)\s*(?:[-+.\d]|nan|inf)")
_PADDING = str.maketrans("\0\x1a", "  ")  # left by fixed buffers and by DOS


def open_text(path: Path) -> TextIO:
    with path.open("rb") as file:
        encoding = encoding_of(file.read(_HEAD_BYTES))
    return path.open(encoding=encoding, errors="replace")


def read_header_text(name: str, file: TextIO) -> tuple[str, str]:
    """The text before the first row, and that row."""
    lines, size, in_motion = [], 0, False
    while (line := file.readline(limits.MAX_HIERARCHY_BYTES)) and not (
        in_motion and _ROW.match(line)
    ):
        lines.append(line)
        size += len(line)
        limits.check_limit(name, size, limits.MAX_HIERARCHY_BYTES, "bytes before the first row")
        in_motion = in_motion or _MOTION.search(line) is not None
    return "".join(lines).translate(_PADDING), line


def read_rows(name: str, file: TextIO, header: Header, first_row: str, line: int) -> Floats:
    """(frames, width) float32. `first_row` has been read already, and is on this line."""
    width = header.width
    is_long = os.fstat(file.fileno()).st_size > _LONG_BYTES
    blocks = [np.empty(0, dtype=np.float32)]
    total = 0
    uneven: list[tuple[int, int]] = []  # the first lines that are not one row: (line, numbers)
    last_line = line
    lines = [first_row, *file.readlines(_BLOCK_LETTERS)] if first_row else []
    while lines:
        numbers = _even_rows(lines, width, compiled=is_long)
        if numbers is None:
            rows = [_row(name, text, line + index) for index, text in enumerate(lines)]
            sizes = [(line + index, len(row)) for index, row in enumerate(rows) if len(row)]
            uneven = [*uneven, *(size for size in sizes if size[1] != width)][:2]
            last_line = sizes[-1][0] if sizes else last_line
            numbers = np.concatenate(rows)
        else:
            last_line = line + len(lines) - 1
        blocks.append(numbers)
        total += len(numbers)
        limits.check_limit(name, total // max(width, 1), limits.MAX_FRAMES, "frames")
        limits.check_limit(name, total // 3, limits.MAX_KEYS, "keys")
        line += len(lines)
        lines = file.readlines(_BLOCK_LETTERS)
    # Rows may be wrapped or run together, but only if the total then vouches for them.
    if uneven and total != (header.frames or 0) * width:
        place, count = uneven[0]
        cut = place == last_line and count < width
        remedy = "the file is cut short, so copy it again or delete that row" if cut else None
        raise FormatError(
            f"{name}: line {place}: the row has {count} numbers but the joints have {width} "
            f"channels; {remedy or 'correct it or export the file again'}"
        )
    frames = total // max(width, 1)
    if header.frames and width and not frames:
        raise FormatError(
            f"{name}: line {line}: it declares {header.frames} frames and holds none; "
            "the file is cut short, so copy it again"
        )
    if width and header.frames not in (frames, None):
        warn(f"{name}: it declares {header.frames} frames but holds {frames}; using the {frames}")
    return np.concatenate(blocks).reshape(frames, width)


def _even_rows(lines: list[str], width: int, *, compiled: bool) -> Floats | None:
    """The quick way, for lines that are each a row of sound numbers. Otherwise None."""
    numbers = None
    if compiled:
        from jostle._io.bvh.scan import scan_rows  # short takes need no compiler

        numbers = scan_rows("".join(lines), width)
    elif any(map(str.strip, lines)):
        with suppress(ValueError):
            table = np.loadtxt(lines, comments=None, ndmin=2)
            numbers = table.ravel() if table.shape[1] == width else None
    if numbers is None or not np.abs(numbers).max(initial=0) <= limits.MAX_MAGNITUDE:
        return None
    return numbers.astype(np.float32)


def _row(name: str, text: str, line: int) -> Floats:
    if text.lstrip().startswith(("#", "//")):
        text = ""
    numbers: list[float] = []
    for word in text.translate(_PADDING).split():
        try:
            number = float(word.replace(",", "."))
        except ValueError:
            number = np.nan
        if not abs(number) <= limits.MAX_MAGNITUDE:
            raise FormatError(
                f"{name}: line {line}: value {len(numbers) + 1} is {word[:40]!r}, which is not a "
                "usable number; correct it or export the file again"
            )
        numbers.append(number)
    return np.array(numbers, dtype=np.float32)
