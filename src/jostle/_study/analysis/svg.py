"""What all plots share: a frame, axes and a legend, as SVG that stands alone."""

import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

from jostle._study.analysis.tables import SIMULATED

WIDTH = 480
INK, SOFT, GRID = "#1c2230", "#5b6475", "#e3e6ec"
LETTER = 6.6  # about the width of one, in pixels

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b5b95", "#7f7f7f")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_STAMP_HEIGHT = 20


@dataclass(frozen=True)
class Figure:
    caption: str
    shapes: str
    height: float


def as_svg(figure: Figure, simulated: bool) -> str:
    """A whole file. The mark of simulated data is part of the picture, and travels with it."""
    height = figure.height + _STAMP_HEIGHT * simulated
    stamp = text(WIDTH / 2, height - 7, SIMULATED, fill="#b3261e", font_weight=700, font_size=11)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height:g}" role="img" '
        f'width="{WIDTH}" height="{height:g}" font-family="Helvetica, Arial, sans-serif" '
        f'font-size="12" fill="{INK}"><title>{safe(figure.caption)}</title>'
        f'<rect width="100%" height="100%" fill="#fff"/>{figure.shapes}{stamp * simulated}</svg>'
    )


def safe(words: str) -> str:
    return escape(_NOT_XML.sub("", words))


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def shape(tag: str, content: str = "", /, **attributes: str | float) -> str:
    values = {k: v if isinstance(v, str) else f"{round(v, 2):g}" for k, v in attributes.items()}
    listed = "".join(f' {name.replace("_", "-")}="{value}"' for name, value in values.items())
    return f"<{tag}{listed}>{content}</{tag}>"


def text(x: float, y: float, words: str, anchor: str = "middle", **attributes: str | float) -> str:
    return shape("text", safe(words), x=x, y=y, text_anchor=anchor, **attributes)


def line(points: Iterable[tuple[float, float]], stroke: str, **attributes: str | float) -> str:
    return shape("polyline", points=spelt(points), fill="none", stroke=stroke, **attributes)


def spelt(points: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def clipped(words: str, letters: int) -> str:
    return words if len(words) <= letters else words[: letters - 1] + "…"


def legend(title: str, entries: Sequence[tuple[str, str]], left: float) -> tuple[str, float]:
    """Entries are (name, colour). Gives the shapes, and the height that they take."""
    if not entries:
        return "", 0.0
    shapes, x, y = [], left, 18.0
    if title:
        shapes.append(text(x, y, title, "start", fill=SOFT))
        x += LETTER * len(title) + 10
    for name, fill in entries:
        name = clipped(name, int((WIDTH - left - 24) / LETTER))
        width = LETTER * len(name) + 26
        if x + width > WIDTH + 8 and x > left:
            x, y = left, y + 17
        shapes.append(shape("rect", x=x, y=y - 10, width=11, height=11, rx=2, fill=fill))
        shapes.append(text(x + 15, y, name, "start"))
        x += width
    return "".join(shapes), y


def ticks(low: float, high: float) -> list[float]:
    """Up to seven round numbers from low to high."""
    least = (high - low) / 6
    power = 10 ** math.floor(math.log10(least))
    step = next(power * each for each in (1, 2, 2.5, 5, 10) if power * each >= least * (1 - 1e-9))
    return [step * i for i in range(math.ceil(low / step - 1e-9), int(high / step + 1e-9) + 1)]


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    is_share: bool = False
    marks: tuple[tuple[float, str], ...] = ()
    """Places and their names. By default, round numbers."""

    def named_ticks(self) -> Sequence[tuple[float, str]]:
        form = ".0%" if self.is_share else "g"
        found = ticks(self.low, self.high)
        return self.marks or [(at, format(at, form).replace("-", "−")) for at in found]


def categories(label: str, names: Sequence[str]) -> Axis:
    return Axis(label, -0.5, len(names) - 0.5, marks=tuple(enumerate(names)))


def numeric(label: str, values: Sequence[float]) -> Axis:
    low, high = min(values), max(values)
    room = 0.05 * (high - low) or 0.5
    gaps = [abs(a - b) for a in values for b in values if a != b]
    are_apart = min(gaps, default=room) > 0.07 * (high - low)
    marks = tuple((at, f"{at:g}".replace("-", "−")) for at in values) if are_apart else ()
    return Axis(label, low - room, high + room, marks=marks)


class Frame:
    """Two axes with a legend above, and the pixels of a point."""

    _LEFT, _RIGHT, _TALL = 60.0, WIDTH - 14.0, 220.0

    def __init__(self, x: Axis, y: Axis, title: str = "", entries: Sequence[tuple[str, str]] = ()):
        self._x, self._y = x, y
        self._legend, used = legend(title, entries, self._LEFT)
        self._top = used + 14
        self._bottom = self._top + self._TALL

    def at(self, x: float, y: float) -> tuple[float, float]:
        """What lies beyond an axis is drawn at its end."""
        across = min(max((x - self._x.low) / (self._x.high - self._x.low), 0.0), 1.0)
        up = min(max((y - self._y.low) / (self._y.high - self._y.low), 0.0), 1.0)
        return self._LEFT + across * (self._RIGHT - self._LEFT), self._bottom - up * self._TALL

    def line(self, points: Iterable[tuple[float, float]], stroke: str, **more: str | float) -> str:
        return line((self.at(x, y) for x, y in points), stroke, **more)

    def box(self, xs: tuple[float, float], ys: tuple[float, float], **more: str | float) -> str:
        (left, top), (right, bottom) = self.at(min(xs), max(ys)), self.at(max(xs), min(ys))
        return shape("rect", x=left, y=top, width=right - left, height=bottom - top, **more)

    def dot(self, x: float, y: float, fill: str, r: float = 3.5, **more: str | float) -> str:
        cx, cy = self.at(x, y)
        return shape("circle", cx=cx, cy=cy, r=r, fill=fill, **more)

    def whisker(self, x: float, low: float, high: float, stroke: str) -> str:
        (at, bottom), (_, top) = self.at(x, low), self.at(x, high)
        caps = [[(at + side, end) for side in (-3, 3, 0)] for end in (bottom, top)]
        return line([*caps[0], *caps[1][::-1]], stroke, stroke_width=1.2)

    def figure(self, caption: str, marks: Iterable[str]) -> Figure:
        shapes = [self._legend]
        for value, name in self._y.named_ticks():
            _, y = self.at(0, value)
            shapes.append(line([(self._LEFT, y), (self._RIGHT, y)], GRID))
            shapes.append(text(self._LEFT - 7, y + 4, name, "end", fill=SOFT))
        shapes += [*marks, line([(self._LEFT, self._bottom), (self._RIGHT, self._bottom)], SOFT)]
        names, used = self._x_names()
        middle = self._top + self._TALL / 2
        turned = f"rotate(-90 16 {middle:g})"
        shapes.append(text(16, middle, clipped(self._y.label, 38), transform=turned))
        shapes.append(text((self._LEFT + self._RIGHT) / 2, used + 20, self._x.label))
        return Figure(caption, "".join([*shapes, *names]), used + 28)

    def _x_names(self) -> tuple[list[str], float]:
        """Wrapped if that makes them fit, and else slanted. Also gives where they end."""
        marks = self._x.named_ticks()
        room = max(int((self._RIGHT - self._LEFT) / len(marks) / LETTER), 1)
        wrapped = [
            textwrap.wrap(name.replace("_", "_ "), room, break_long_words=False) or [""]
            for _, name in marks
        ]
        fits = all(len(rows) <= 3 and max(map(len, rows)) <= room for rows in wrapped)
        shapes, y = [], self._bottom + 17
        for (value, name), rows in zip(marks, wrapped, strict=True):
            x, _ = self.at(value, 0)
            shapes.append(line([(x, self._bottom), (x, self._bottom + 4)], SOFT))
            if fits:
                rows = [row.replace("_ ", "_") for row in rows]
                shapes += [text(x, y + 14 * i, row, fill=SOFT) for i, row in enumerate(rows)]
            else:
                turned = f"rotate(-40 {x:.1f} {y - 4:g})"
                shapes.append(text(x, y - 4, clipped(name, 16), "end", fill=SOFT, transform=turned))
        longest = min(max(len(name) for _, name in marks), 16)
        return shapes, y + (14 * (max(map(len, wrapped)) - 1) if fits else 0.6 * LETTER * longest)
