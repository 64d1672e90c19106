"""Rows of plain decimals, read by a compiled loop: several times as fast as numpy's parser."""

import numpy as np

from jostle._core.arrays import Bytes, Floats
from jostle._core.compiled import realtime

_NEWLINE, _TAB, _SPACE, _PLUS, _COMMA, _MINUS, _POINT, _ZERO, _NINE, _SMALL_E, _E = b"\n\t +,-.09eE"


def scan_rows(text: str, width: int) -> Floats | None:
    """All the numbers, if every line is blank or one whole row. Otherwise None."""
    letters = np.frombuffer((text + "\n").encode("ascii", "replace"), dtype=np.uint8)
    numbers = np.empty(len(letters) // 2)
    count = _scan(letters, width, numbers)
    return numbers[:count] if count >= 0 else None


@realtime
def _scan(text: Bytes, width: int, numbers: Floats) -> int:
    """Fill `numbers` and give their count, or -1. The text must end with a newline."""
    at = count = row_start = 0
    while at < len(text):
        letter = text[at]
        if letter == _NEWLINE:
            if count != row_start and count != row_start + width:
                return -1
            row_start = count
        elif letter != _SPACE and letter != _TAB:
            if letter in (_MINUS, _PLUS):
                at += 1
            value, divisor, digits, in_fraction = 0.0, 1.0, 0, False
            while True:
                if _ZERO <= text[at] <= _NINE:
                    value = 10.0 * value + (text[at] - _ZERO)
                    divisor *= 10.0 if in_fraction else 1.0
                    digits += 1
                elif (text[at] == _POINT or text[at] == _COMMA) and not in_fraction:
                    in_fraction = True
                else:
                    break
                at += 1
            if text[at] == _SMALL_E or text[at] == _E:
                is_small = text[at + 1] == _MINUS
                at += 2 if is_small or text[at + 1] == _PLUS else 1
                first, power = at, 0.0
                while _ZERO <= text[at] <= _NINE:
                    power = 10.0 * power + (text[at] - _ZERO)
                    at += 1
                if at == first or power > 99:
                    return -1
                divisor *= 10.0 ** (power if is_small else -power)
            is_ended = text[at] == _SPACE or text[at] == _TAB or text[at] == _NEWLINE
            if not (is_ended and 0 < digits < 100):
                return -1
            numbers[count] = (-value if letter == _MINUS else value) / divisor
            count += 1
            continue
        at += 1
    return count
