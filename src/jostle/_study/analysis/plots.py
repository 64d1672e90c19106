"""The kinds of plot that perception papers use."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from jostle._stats.cells import Floats
from jostle._stats.psychometric import Threshold
from jostle._study.analysis.answers import are_numbers, numbers_of
from jostle._study.analysis.svg import (
    INK,
    LETTER,
    SOFT,
    WIDTH,
    Axis,
    Figure,
    Frame,
    categories,
    clipped,
    colour,
    legend,
    numeric,
    shape,
    spelt,
    text,
)

_RAMP = np.array([(196, 78, 10), (244, 178, 120), (222, 225, 231), (134, 189, 224), (8, 88, 158)])


@dataclass(frozen=True)
class Samples:
    """Each participant's score, by series and then by level. A lone series is called ``."""

    x_label: str
    levels: Sequence[str]
    y: Axis
    series: Mapping[str, Sequence[Floats]]
    legend: str = ""

    def frame(self, x: Axis) -> Frame:
        entries = [(name, colour(index)) for index, name in enumerate(self.series) if name]
        return Frame(x, self.y, self.legend, entries)


def standard_error(scores: Floats) -> float | None:
    return float(scores.std(ddof=1)) / math.sqrt(len(scores)) if len(scores) > 1 else None


def means_plot(caption: str, samples: Samples) -> Figure:
    """Lines along numbers, and bars for anything else, with standard errors."""
    as_lines = len(samples.levels) > 2 and are_numbers(samples.levels)
    xs = numbers_of(samples.levels).tolist() if as_lines else list(range(len(samples.levels)))
    x = numeric(samples.x_label, xs) if as_lines else categories(samples.x_label, samples.levels)
    frame, marks = samples.frame(x), []
    for index, series in enumerate(samples.series.values()):
        fill = colour(index)
        shift, half = _slot(index, len(samples.series))
        if as_lines:
            shift *= 0.04 * (x.high - x.low)
        points = sorted(
            (at + shift, float(scores.mean()), standard_error(scores) or 0.0)
            for at, scores in zip(xs, series, strict=True)
            if len(scores)
        )
        if as_lines:
            marks.append(frame.line([point[:2] for point in points], fill, stroke_width=2))
        for at, mean, error in points:
            bar = frame.box((at - half, at + half), (samples.y.low, mean), fill=fill, opacity=0.8)
            marks.append(frame.dot(at, mean, fill) if as_lines else bar)
            marks.append(frame.whisker(at, mean - error, mean + error, fill if as_lines else INK))
    return frame.figure(f"{caption}. Error bars are standard errors.", marks)


def box_plot(caption: str, samples: Samples) -> Figure:
    frame, marks = samples.frame(categories(samples.x_label, samples.levels)), []
    for index, series in enumerate(samples.series.values()):
        fill = colour(index)
        shift, half = _slot(index, len(samples.series))
        for place, scores in enumerate(series):
            if not len(scores):
                continue
            at, (low, median, high) = place + shift, np.quantile(scores, [0.25, 0.5, 0.75])
            near = np.abs(scores - (low + high) / 2) <= 2 * (high - low) + 1e-12
            sides = (at - 0.85 * half, at + 0.85 * half)
            marks += [
                frame.whisker(at, scores[near].min(), low, fill),
                frame.whisker(at, high, scores[near].max(), fill),
                frame.box(sides, (low, high), fill=fill, fill_opacity=0.3, stroke=fill),
                frame.line([(side, median) for side in sides], fill, stroke_width=2.5),
                *(frame.dot(at, score, "none", 2.5, stroke=fill) for score in scores[~near]),
            ]
    note = "Boxes are quartiles, and whiskers reach 1.5 times their height."
    return frame.figure(f"{caption}. {note}", marks)


def curves_plot(caption: str, samples: Samples, fits: Sequence[Threshold | None]) -> Figure:
    xs = numbers_of(samples.levels)
    x = numeric(samples.x_label, xs.tolist())
    frame = samples.frame(x)
    marks = [frame.line([(x.low, 0.5), (x.high, 0.5)], SOFT, stroke_dasharray="4 3")]
    for index, (series, fit) in enumerate(zip(samples.series.values(), fits, strict=True)):
        fill = colour(index)
        seen = [(at, scores) for at, scores in zip(xs, series, strict=True) if len(scores)]
        marks += [frame.dot(at, float(scores.mean()), fill) for at, scores in seen]
        if fit is None:
            continue
        low, high = (list(map(frame.at, fit.band_x, edge)) for edge in fit.band)
        curve = zip(fit.band_x, fit.curve.share(fit.band_x), strict=True)
        marks.append(shape("polygon", points=spelt(low + high[::-1]), fill=fill, opacity=0.13))
        marks.append(frame.line(curve, fill, stroke_width=2))
        if x.low <= (at := fit.curve.threshold) <= x.high:
            y = 0.035 + 0.04 * index
            marks += [
                frame.line([(at, 0.5), (at, y)], fill, stroke_dasharray="2 3"),
                frame.line([(end, y) for end in fit.interval], fill, stroke_width=3),
                frame.dot(at, y, "#fff", 3, stroke=fill, stroke_width=1.5),
            ]
    note = "Bands, and the bars at the foot, are 95% intervals of the curve and the threshold."
    return frame.figure(f"{caption}. {note}", marks)


def stack_plot(
    caption: str,
    title: str,
    parts: Sequence[str],
    counts: Mapping[str, Floats],
    fills: Sequence[str],
) -> Figure:
    """A bar of 100% for each row of counts."""
    left = min(LETTER * max(map(len, counts)), 160) + 18
    shapes, top = legend(title, list(zip(parts, fills, strict=True)), 12)
    top += 12
    for name, row in counts.items():
        shapes += text(left - 8, top + 17, clipped(name, 24), "end")
        x = left
        for share, fill in zip(row / max(row.sum(), 1), fills, strict=True):
            width = share * (WIDTH - 14 - left)
            shapes += shape("rect", x=x, y=top, width=width, height=26, fill=fill, stroke="#fff")
            if width > 26:
                ink = "#fff" if np.dot(list(bytes.fromhex(fill[1:])), (3, 6, 1)) < 1400 else INK
                shapes += text(x + width / 2, top + 17, f"{share:.0%}", fill=ink, font_size=11)
            x += width
        top += 32
    return Figure(caption, shapes, top + 4)


def ramp(count: int) -> list[str]:
    """From orange for the lowest, through grey, to blue for the highest."""
    places = np.linspace(0, len(_RAMP) - 1, count)
    mixed = np.array([np.interp(places, range(len(_RAMP)), channel) for channel in _RAMP.T]).T
    return ["#" + bytes(each.round().astype(np.uint8)).hex() for each in mixed]


def _slot(index: int, count: int) -> tuple[float, float]:
    """The middle of one of some bars that share a category, and half its width."""
    width = min(0.76 / count, 0.55)
    return (index - (count - 1) / 2) * width, 0.47 * width
