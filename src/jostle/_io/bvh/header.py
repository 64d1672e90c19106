"""Everything in a BVH file before its rows of numbers."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal

from jostle._core.errors import FormatError
from jostle._core.names import printable
from jostle._io import limits
from jostle._io.rates import snapped_rate

CHANNELS = tuple(axis + kind for kind in ("position", "rotation", "scale") for axis in "xyz")

_TOKEN = re.compile(r"(?:(?:#|//)[^\n]*|\s+)*+([{}]|[^\s{}:]+|:|\Z)")
_NAME = re.compile(r"[^\n{]*")
_COLON = re.compile(r"[ \t]*:?")


@dataclass
class Joint:
    name: str
    parent: int
    offset: list[float] | None = None
    columns: list[tuple[str, int]] = field(default_factory=list)
    """Each channel's name in lower case, and its place in a row."""
    end_site: list[float] | None = None


@dataclass
class Header:
    joints: list[Joint]
    width: int = 0
    """Numbers in a row."""
    frames: int | None = None
    """As declared."""
    fps: float | None = None


class _Scanner:
    """Words and braces, with the line that they are on for messages."""

    def __init__(self, file: str, text: str) -> None:
        self.file, self.text, self.position = file, text, 0

    def word(self) -> str:
        """The next word in lower case; empty at the end."""
        return self.take(_TOKEN, 1).lower()

    def take(self, pattern: re.Pattern[str], group: int = 0) -> str:
        match = pattern.match(self.text, self.position)
        assert match is not None
        self.position = match.end()
        return match[group]

    def number(self, what: str) -> float:
        return float(self.decimal(what))

    def decimal(self, what: str) -> Decimal:
        word = self.word()
        with suppress(ArithmeticError):
            value = Decimal(word.replace(",", "."))  # some exporters follow the locale
            if abs(value) <= limits.MAX_MAGNITUDE:
                return value
        raise self.unexpected(word, f"a number for {what}")

    def count(self, what: str) -> int:
        value = self.number(what)
        if value < 0 or not value.is_integer():
            raise self.error(f"{what} is {value:g}, which is not a count")
        return int(value)

    def unexpected(self, word: str, wanted: str) -> FormatError:
        if not word:
            return self.error(f"the file ends before {wanted}", "it is cut short, so copy it again")
        return self.error(f"expected {wanted} but found {word[:40]!r}")

    def error(self, cause: str, remedy: str = "correct it or export the file again") -> FormatError:
        line = self.text[: self.position].rstrip().count("\n") + 1
        return FormatError(f"{self.file}: line {line}: {cause}; {remedy}")


def parse_header(file: str, text: str) -> Header:
    """The joints and timing in a header's text. `file` is its name, for messages."""
    scanner, header = _Scanner(file, text), Header([])
    start = re.search(r"(?im)^[ \t]*(?:HIERARCHY\b|(?=ROOT\s))", text)
    scanner.position = start.end() if start else 0
    while (word := scanner.word()) in ("root", "joint"):
        _parse_tree(scanner, header)
    if not header.joints:
        raise scanner.unexpected(word, "ROOT")
    if word != "motion":
        raise scanner.unexpected(word, "MOTION")
    while word := scanner.word():
        if word == "frames":
            scanner.take(_COLON)
            header.frames = scanner.count("Frames")
        elif word == "frametime" or (word == "frame" and scanner.word() == "time"):
            scanner.take(_COLON)
            header.fps = _rate(scanner, header)
        elif word != ":":
            raise scanner.unexpected(word, "Frames, Frame Time or a row of numbers")
    if header.fps is None and header.frames != 0:
        raise scanner.error("Frame Time is missing", "add it, or copy the file again if cut short")
    return header


def _rate(scanner: _Scanner, header: Header) -> float:
    step = scanner.decimal("Frame Time")
    if step == 0 and header.frames in (0, 1):
        return 30.0  # a single pose has no rate
    if not 1e-5 <= step <= 3600:
        raise scanner.error(f"Frame Time is {step}", "give seconds a frame, such as 0.0333333")
    # Exporters both round and truncate, and some print a float32 with every digit.
    last_digit = 10.0 ** int(step.as_tuple().exponent)
    return snapped_rate(float(step), max(0.9 * last_digit, 1e-7 * float(step)))


def _parse_tree(scanner: _Scanner, header: Header) -> None:
    path = [_open_joint(scanner, header, -1)]
    while path:
        joint, word = header.joints[path[-1]], scanner.word()
        if word == "offset":
            joint.offset = [scanner.number("OFFSET") for _ in range(3)]
        elif word == "channels":
            _parse_channels(scanner, header, joint)
        elif word == "joint":
            path.append(_open_joint(scanner, header, path[-1]))
            limits.check_limit(scanner.file, len(path), limits.MAX_DEPTH, "nested joints")
        elif word in ("end", "endsite", "end_site"):
            joint.end_site = _parse_end_site(scanner)
        elif word != "}":
            raise scanner.unexpected(word, f"the rest of joint {joint.name!r} or its }}")
        elif joint.offset is None:
            raise scanner.error(f"joint {joint.name!r} has no OFFSET")
        else:
            path.pop()


def _open_joint(scanner: _Scanner, header: Header, parent: int) -> int:
    index = len(header.joints)
    limits.check_limit(scanner.file, index + 1, limits.MAX_JOINTS, "joints")
    name = printable(scanner.take(_NAME)).strip('"') or f"joint_{index}"
    _expect(scanner, "{")
    header.joints.append(Joint(name, parent))
    return index


def _parse_channels(scanner: _Scanner, header: Header, joint: Joint) -> None:
    for _ in range(scanner.count("CHANNELS")):
        channel = scanner.word()
        if channel not in CHANNELS:
            raise scanner.unexpected(channel, "a channel such as Xposition or Zrotation")
        joint.columns.append((channel, header.width))
        header.width += 1


def _parse_end_site(scanner: _Scanner) -> list[float]:
    scanner.take(_NAME)
    _expect(scanner, "{")
    _expect(scanner, "OFFSET")
    offset = [scanner.number("OFFSET") for _ in range(3)]
    _expect(scanner, "}")
    return offset


def _expect(scanner: _Scanner, wanted: str) -> None:
    if (word := scanner.word()) != wanted.lower():
        raise scanner.unexpected(word, wanted)
