"""The numbers of a C3D in its processor's format, and its parameter section."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from jostle._core.arrays import Floats, Ints
from jostle._core.errors import FormatError
from jostle._core.names import printable
from jostle._io.text import decoded

BLOCK_BYTES = 512
_PROCESSORS = {84: "Intel", 85: "DEC", 86: "MIPS"}
_TEXT, _BYTE, _INTEGER, _FLOAT = -1, 1, 2, 4


@dataclass(frozen=True, eq=False)
class Parameters:
    """By names such as "POINT:RATE"."""

    processor: str
    numbers: Mapping[str, Floats]
    """Integers are read as unsigned, since those that we use are counts."""
    texts: Mapping[str, list[str]]

    def number(self, name: str) -> float | None:
        return next(iter(self.listed(name)), None)

    def listed(self, name: str) -> list[float]:
        return [float(value) for value in self.numbers.get(name, ())]

    def text(self, name: str) -> str:
        return next(iter(self.texts.get(name, ())), "")

    def continued(self, name: str) -> list[str]:
        """A list holds 255 names at most, and goes on in NAME2, NAME3 and so on."""
        found, part = list(self.texts.get(name, ())), 2
        while f"{name}{part}" in self.texts:
            found += self.texts[f"{name}{part}"]
            part += 1
        return found


def integers(raw: bytes, processor: str) -> Ints:
    """Signed 16-bit words."""
    return np.frombuffer(raw, ">i2" if processor == "MIPS" else "<i2").astype(np.int32)


def floats(raw: bytes, processor: str) -> Floats:
    if processor != "DEC":
        return np.frombuffer(raw, ">f4" if processor == "MIPS" else "<f4").astype(np.float32)
    # DEC's two words come in the other order, and its exponent is biased by two more.
    swapped = np.frombuffer(raw, "<u2").reshape(-1, 2)[:, ::-1].copy()
    with np.errstate(invalid="ignore"):
        return np.asarray(swapped.view("<f4")[:, 0] / 4)


def read_parameters(file: str, data: bytes) -> Parameters:
    """Every record up to the last, or up to the first that runs off the end."""
    start = (data[0] - 1) * BLOCK_BYTES
    if not BLOCK_BYTES <= start <= len(data) - 4:
        raise FormatError(
            f"{file}: byte 0: its parameters are said to be in block {data[0]}, which it does not "
            "have; export or download it again"
        )
    processor = _PROCESSORS.get(data[start + 3])
    if processor is None:
        raise FormatError(
            f"{file}: byte {start + 3}: its processor type is {data[start + 3]}, not 84, 85 or 86; "
            "export it again"
        )
    # Writers miscount the section's blocks, so only the most that it can have bounds it.
    section = data[start : start + 255 * BLOCK_BYTES]
    groups, records, at = {}, [], 4
    while at + 2 <= len(section) and section[at]:
        length, group = np.frombuffer(section, np.int8, 2, at).tolist()
        link = at + 2 + abs(length)  # the sign is a lock
        name = section[at + 2 : link].decode("latin-1").strip().upper()
        if group < 0:
            groups[-group] = name
        else:
            records.append((group, name, link + 2))
        step = int.from_bytes(section[link : link + 2], "big" if processor == "MIPS" else "little")
        at = link + step if step else len(section)
    numbers, texts = {}, {}
    for group, name, at in records:
        value = _value(section, at, processor)
        if isinstance(value, list):
            texts[f"{groups.get(group)}:{name}"] = value
        elif value is not None:
            numbers[f"{groups.get(group)}:{name}"] = value
    return Parameters(processor, numbers, texts)


def _value(section: bytes, at: int, processor: str) -> Floats | list[str] | None:
    if at + 2 > len(section):
        return None
    kind, start = int.from_bytes(section[at : at + 1], signed=True), at + 2 + section[at + 1]
    shape = list(section[at + 2 : start])
    size = abs(kind) * math.prod(shape)
    if start + size > len(section):
        return None
    raw = section[start : start + size]
    if kind == _TEXT:
        width = max(shape[0], 1) if shape else 1
        return [printable(decoded(raw[i : i + width])) for i in range(0, size, width)]
    if kind == _BYTE:
        return np.frombuffer(raw, np.uint8).astype(float)
    if kind == _INTEGER:
        return (integers(raw, processor) & 0xFFFF).astype(float)
    return floats(raw, processor) if kind == _FLOAT else None
