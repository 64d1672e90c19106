"""Line charts, stacked over one x axis, as PNG or SVG. Both are drawn from one list of shapes."""

import io
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from jostle._errors import JostleError
from jostle._formats.atomic import FilePath, write_whole
from jostle._rig.arrays import Floats
from jostle._rig.names import printable

_WIDTH, _PANEL, _HEADING = 900, 160, 42
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 80, 60, 52
_INK, _FAINT, _GRID, _SHADE = "#20242b", "#6a717c", "#e4e6ea", "#fdeccb"
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00")  # Okabe and Ito
_PNG_SCALE, _OVERSAMPLING = 1.5, 2


@dataclass(frozen=True, eq=False)
class Axes:
    """Curves that share a unit. NaN leaves a gap."""

    title: str
    x: Floats
    curves: Mapping[str, Floats]
    marks: Mapping[str, float] = field(default_factory=dict)
    """Labelled level lines. Those beyond the curves' range are left out."""


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    subtitle: str
    x_label: str
    panels: Sequence[Axes]
    shaded: tuple[float, float] | None = None
    """A span of x to stand out in every panel."""


@dataclass(frozen=True, eq=False)
class _Line:
    points: Sequence[tuple[float, float]]
    colour: str
    width: float = 1.0


@dataclass(frozen=True)
class _Box:
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class _Text:
    x: float
    y: float
    text: str
    anchor: Literal["start", "middle", "end"] = "start"
    size: int = 12
    colour: str = _FAINT


_Shape: TypeAlias = _Line | _Box | _Text


def check_chart_path(path: FilePath) -> None:
    if Path(path).suffix.lower() not in (".png", ".svg"):
        raise JostleError(f"{path}: a plot is a picture; give a name that ends in .png or .svg")


def save_chart(chart: Chart, path: FilePath) -> None:
    check_chart_path(path)
    height = _TOP + len(chart.panels) * (_HEADING + _PANEL) + _BOTTOM
    draw = _svg if Path(path).suffix.lower() == ".svg" else _png
    write_whole(path, draw(list(_shapes(chart, height)), height))


def _shapes(chart: Chart, height: int) -> Iterator[_Shape]:
    yield _Text(_LEFT, 24, printable(chart.title)[:90], size=18, colour=_INK)
    yield _Text(_LEFT, 48, printable(chart.subtitle)[:130], size=13)
    low = min(float(axes.x[0]) for axes in chart.panels)
    span = (low, max(low + 1e-3, *(float(axes.x[-1]) for axes in chart.panels)))
    for row, axes in enumerate(chart.panels):
        top = _TOP + _HEADING + row * (_HEADING + _PANEL)
        yield from _panel(axes, _Box(_LEFT, top, _WIDTH - _RIGHT, top + _PANEL), span, chart.shaded)
    for tick in _ticks(*span, 10):
        x = float(np.interp(tick, span, (_LEFT, _WIDTH - _RIGHT)))
        yield _Text(x, height - _BOTTOM + 14, f"{tick:g}", "middle")
    yield _Text((_LEFT + _WIDTH - _RIGHT) / 2, height - 16, chart.x_label, "middle", 13)


def _panel(
    axes: Axes, box: _Box, span: tuple[float, float], shaded: tuple[float, float] | None
) -> Iterator[_Shape]:
    values = np.concatenate([[0.0], *axes.curves.values()])
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    room = 0.08 * max(high - low, 0.1)
    heights = (low - room * (low < 0), high + room)

    def level(value: float, colour: str) -> _Line:
        y = float(np.interp(value, heights, (box.bottom, box.top)))
        return _Line([(box.left, y), (box.right, y)], colour)

    if shaded is not None:
        left, right = np.interp(shaded, span, (box.left, box.right)).tolist()
        yield _Box(left, box.top, max(right, left + 1), box.bottom)
    for x in np.interp(_ticks(*span, 10), span, (box.left, box.right)).tolist():
        yield _Line([(x, box.top), (x, box.bottom)], _GRID)
    for tick in _ticks(*heights, 5):
        yield (line := level(tick, _FAINT if tick == 0 else _GRID))
        yield _Text(box.left - 8, line.points[0][1], f"{tick:g}", "end")
    for label, value in axes.marks.items():
        if heights[0] <= value <= heights[1]:
            y = level(value, _FAINT).points[0][1]
            dashes = np.arange(box.left, box.right, 12.0).tolist()
            yield from (_Line([(x, y), (x + 4, y)], _FAINT) for x in dashes)
            yield _Text(box.right + 8, y, label)

    yield _Text(box.left, box.top - 14, axes.title, size=14, colour=_INK)
    key, xs = box.right, np.interp(axes.x, span, (box.left, box.right))
    for index, (name, curve) in reversed(list(enumerate(axes.curves.items()))):
        colour, ys = (
            _COLOURS[index % len(_COLOURS)],
            np.interp(curve, heights, (box.bottom, box.top)),
        )
        for run in np.split(np.arange(len(xs)), np.flatnonzero(np.isnan(ys))):
            if len(shown := run[~np.isnan(ys[run])]) > 1:
                yield _Line(
                    list(zip(xs[shown].tolist(), ys[shown].tolist(), strict=True)), colour, 2
                )
        if len(axes.curves) > 1:
            key -= 6.4 * len(name) + 36
            yield _Line([(key + 12, box.top - 14), (key + 28, box.top - 14)], colour, 3)
            yield _Text(key + 34, box.top - 14, printable(name), colour=_INK)


def _ticks(low: float, high: float, most: int) -> list[float]:
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(power * each for each in (1, 2, 5, 10) if (high - low) / (power * each) <= most)
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [round(count * step, 12) for count in counts]


def _svg(shapes: Sequence[_Shape], height: int) -> bytes:
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" '
        f'width="{_WIDTH}" height="{height}" font-family="Helvetica, Arial, sans-serif">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for s in shapes:
        if isinstance(s, _Line):
            points = " ".join(f"{x:.1f},{y:.1f}" for x, y in s.points)
            style = f'fill="none" stroke="{s.colour}" stroke-width="{s.width:g}"'
            lines.append(f'<polyline points="{points}" {style} stroke-linejoin="round"/>')
        elif isinstance(s, _Box):
            size = f'width="{s.right - s.left:.1f}" height="{s.bottom - s.top:.1f}"'
            lines.append(f'<rect x="{s.left:.1f}" y="{s.top:.1f}" {size} fill="{_SHADE}"/>')
        else:
            style = f'text-anchor="{s.anchor}" font-size="{s.size}" fill="{s.colour}"'
            place = f'x="{s.x:.1f}" y="{s.y + 0.35 * s.size:.1f}"'
            lines.append(f"<text {place} {style}>{escape(s.text)}</text>")
    return "\n".join([*lines, "</svg>\n"]).encode()


def _png(shapes: Sequence[_Shape], height: int) -> bytes:
    scale = _PNG_SCALE * _OVERSAMPLING
    picture = Image.new("RGB", (round(_WIDTH * scale), round(height * scale)), "white")
    pen = ImageDraw.Draw(picture)
    for s in shapes:
        if isinstance(s, _Line):
            points = [(x * scale, y * scale) for x, y in s.points]
            pen.line(points, s.colour, round(s.width * scale), joint="curve")
        elif isinstance(s, _Box):
            pen.rectangle([each * scale for each in (s.left, s.top, s.right, s.bottom)], _SHADE)
        else:
            anchor = {"start": "lm", "middle": "mm", "end": "rm"}[s.anchor]
            font = ImageFont.load_default(s.size * scale)
            pen.text((s.x * scale, s.y * scale), s.text, s.colour, font, anchor=anchor)
    data = io.BytesIO()
    picture.reduce(_OVERSAMPLING).save(data, "PNG")
    return data.getvalue()
