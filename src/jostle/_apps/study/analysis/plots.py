"""The kinds of plot that perception papers use."""

import math
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from jostle._apps.study.analysis.answers import are_numbers, numbers_of
from jostle._apps.study.analysis.tables import SIMULATED
from jostle._apps.study.stats.cells import Floats
from jostle._apps.study.stats.psychometric import Threshold
from jostle._io.charts import INK, SOFT, chart_bytes, colour

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

_LETTERS = 58  # that fit across a plot
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_RAMP = np.array([(196, 78, 10), (244, 178, 120), (222, 225, 231), (134, 189, 224), (8, 88, 158)])


@dataclass(frozen=True, eq=False)
class Figure:
    """Nothing is drawn until `as_svg` asks."""

    caption: str
    draw: Callable[["Axes"], None]
    height_pt: float = 280
    key: Sequence[tuple[str, str]] = ()
    """The legend's names and colours."""
    key_title: str = ""


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    is_share: bool = False


@dataclass(frozen=True)
class Samples:
    """Each participant's score, by series and then by level. A lone series is called ``."""

    x_label: str
    levels: Sequence[str]
    y: Axis
    series: Mapping[str, Sequence[Floats]]
    legend: str = ""

    def figure(self, caption: str, draw: Callable[["Axes"], None], *, numeric: bool) -> Figure:
        def framed(axes: "Axes") -> None:
            draw(axes)
            _frame(axes, self.x_label, self.y)
            if numeric:
                _mark_numbers(axes, numbers_of(self.levels))
            else:
                _mark_categories(axes, self.levels)

        key = [(name, colour(index)) for index, name in enumerate(self.series) if name]
        return Figure(caption, framed, key=key, key_title=self.legend)


@lru_cache(maxsize=64)  # each is wanted on the page, in its link and as a file
def as_svg(figure: Figure, simulated: bool) -> str:
    """A whole file. The mark of simulated data is part of the picture, and travels with it."""
    names = [_clipped(name, _LETTERS) for name, _ in figure.key]
    widths = [len(name) + 4 for name in names] or [1]
    columns = len(widths) if sum(widths) <= _LETTERS + 10 else max(_LETTERS // max(widths), 1)
    rows = math.ceil(len(names) / columns) + bool(names and figure.key_title)

    def draw(canvas: "Canvas") -> None:
        figure.draw(axes := canvas.subplots())
        if names:
            swatches = [axes.plot([], "s", ms=10, color=fill)[0] for _, fill in figure.key]
            title = figure.key_title or None
            canvas.legend(swatches, names, title=title, ncols=columns, loc="outside upper center")
        if simulated:
            canvas.supxlabel(SIMULATED, color="#b3261e", weight="bold", size=11)

    size = (480, figure.height_pt + 18 * rows + 20 * simulated)
    svg = chart_bytes(draw, size, "svg", figure.caption).decode()
    return _NOT_XML.sub("", svg[svg.index("<svg") :]).replace("<svg", '<svg role="img"', 1)


def standard_error(scores: Floats) -> float | None:
    return float(scores.std(ddof=1)) / math.sqrt(len(scores)) if len(scores) > 1 else None


def means_plot(caption: str, samples: Samples) -> Figure:
    """Lines along numbers, and bars for anything else, with standard errors."""
    as_lines = len(samples.levels) > 2 and are_numbers(samples.levels)
    xs = numbers_of(samples.levels) if as_lines else np.arange(len(samples.levels), dtype=float)

    def draw(axes: "Axes") -> None:
        for index, series in enumerate(samples.series.values()):
            shift, width = _slot(index, len(samples.series))
            shift *= 0.044 * float(np.ptp(xs)) if as_lines else 1
            at, means, errors = _means(xs + shift, series)
            if as_lines:
                axes.errorbar(at, means, errors, fmt="o-", c=colour(index), elinewidth=1, capsize=3)
            else:
                low = samples.y.low
                axes.bar(at, means - low, width, low, color=colour(index), alpha=0.8)
                axes.errorbar(at, means, errors, fmt="none", c=INK, elinewidth=1, capsize=3)

    return samples.figure(f"{caption}. Error bars are standard errors.", draw, numeric=as_lines)


def box_plot(caption: str, samples: Samples) -> Figure:
    def draw(axes: "Axes") -> None:
        for index, series in enumerate(samples.series.values()):
            (shift, width), fill = _slot(index, len(samples.series)), colour(index)
            axes.boxplot(
                list(series),
                positions=np.arange(len(series)) + shift,
                widths=0.85 * width,
                manage_ticks=False,
                patch_artist=True,
                boxprops={"facecolor": (fill, 0.3), "edgecolor": fill},
                medianprops={"color": fill, "linewidth": 2.5},
                whiskerprops={"color": fill},
                capprops={"color": fill},
                flierprops={"markeredgecolor": fill, "markersize": 5},
            )

    note = "Boxes are quartiles, and whiskers reach 1.5 times their height."
    return samples.figure(f"{caption}. {note}", draw, numeric=False)


def curves_plot(caption: str, samples: Samples, fits: Sequence[Threshold | None]) -> Figure:
    def draw(axes: "Axes") -> None:
        axes.axhline(0.5, color=SOFT, lw=1, ls="--")
        for index, (series, fit) in enumerate(zip(samples.series.values(), fits, strict=True)):
            fill, foot = colour(index), 0.035 + 0.04 * index
            axes.plot(*_means(numbers_of(samples.levels), series)[:2], "o", color=fill)
            if fit is None:
                continue
            axes.fill_between(fit.band_x, fit.band[0], fit.band[1], color=fill, alpha=0.13, lw=0)
            axes.plot(fit.band_x, fit.curve.share(fit.band_x), color=fill)
            low, high = _span(numbers_of(samples.levels))
            if low <= (at := fit.curve.threshold) <= high:
                axes.plot([at, at], [foot, 0.5], ":", color=fill, lw=1)
                axes.plot(np.clip(fit.interval, low, high), [foot, foot], color=fill, lw=3)
                axes.plot(at, foot, "o", color=fill, mfc="white", mew=1.5)

    note = "Bands, and the bars at the foot, are 95% intervals of the curve and the threshold."
    return samples.figure(f"{caption}. {note}", draw, numeric=True)


def power_plot(curves: Mapping[str, Mapping[int, float]], target: float) -> Figure:
    def draw(axes: "Axes") -> None:
        axes.axhline(target, color=SOFT, lw=1, ls="--")
        for index, curve in enumerate(curves.values()):
            axes.plot(list(curve), list(curve.values()), "o-", color=colour(index))
        axes.set_xlim(left=0)
        axes.locator_params("x", integer=True)
        _frame(axes, "Participants", Axis("Power", 0, 1, is_share=True))

    key = [(goal, colour(index)) for index, goal in enumerate(curves)]
    return Figure("The share of simulated studies that met each goal.", draw, key=key)


def stack_plot(
    caption: str,
    title: str,
    parts: Sequence[str],
    counts: Mapping[str, Floats],
    fills: Sequence[str],
) -> Figure:
    """A bar of 100% for each row of counts."""
    shares = np.array([row / max(row.sum(), 1) for row in counts.values()]).T

    def draw(axes: "Axes") -> None:
        rows = range(len(counts))
        for share, left, fill in zip(shares, shares.cumsum(axis=0) - shares, fills, strict=True):
            bars = axes.barh(rows, share, left=left, color=fill, edgecolor="white")
            ink = "white" if np.dot(list(bytes.fromhex(fill[1:])), (3, 6, 1)) < 1400 else INK
            labels = [f"{each:.0%}" * bool(each > 0.07) for each in share]
            axes.bar_label(bars, labels, label_type="center", color=ink, size=10)
        axes.set(xlim=(0, 1), xticks=[], ylim=(len(counts) - 0.5, -0.5), frame_on=False)
        axes.set_yticks(rows, [_clipped(name, 24) for name in counts], color=INK)

    return Figure(caption, draw, 32 * len(counts) + 24, list(zip(parts, fills, strict=True)), title)


def ramp(count: int) -> list[str]:
    """From orange for the lowest, through grey, to blue for the highest."""
    places = np.linspace(0, len(_RAMP) - 1, count)
    mixed = np.array([np.interp(places, range(len(_RAMP)), channel) for channel in _RAMP.T]).T
    return ["#" + bytes(each.round().astype(np.uint8)).hex() for each in mixed]


def _slot(index: int, count: int) -> tuple[float, float]:
    """The middle of one of some bars that share a category, and its width."""
    width = min(0.76 / count, 0.55)
    return (index - (count - 1) / 2) * width, 0.94 * width


def _means(xs: Floats, series: Sequence[Floats]) -> Floats:
    """Rows of x, mean and standard error, from left to right, where there are scores."""
    pairs = zip(xs, series, strict=True)
    points = sorted((x, s.mean(), standard_error(s) or 0.0) for x, s in pairs if len(s))
    return np.reshape(points, (-1, 3)).T


def _frame(axes: "Axes", x_label: str, y: Axis) -> None:
    room = 0.02 * (y.high - y.low)  # for a dot at the end of the scale
    axes.set(xlabel=x_label, ylabel=_clipped(y.label, 38), ylim=(y.low - room, y.high + room))
    axes.spines["bottom"].set_position(("data", y.low))
    axes.locator_params("y", nbins=6, steps=[1, 2, 5, 10])
    axes.grid(axis="y")
    if y.is_share:
        axes.yaxis.set_major_formatter("{x:.0%}")


def _span(xs: Floats) -> tuple[float, float]:
    room = 0.05 * np.ptp(xs) or 0.5
    return xs.min() - room, xs.max() + room


def _mark_numbers(axes: "Axes", xs: Floats) -> None:
    """At the levels themselves, unless they are crowded."""
    if (np.diff(np.unique(xs)) > 0.07 * np.ptp(xs)).all():
        axes.set_xticks(xs, [f"{x:g}".replace("-", "−") for x in xs])
    axes.set_xlim(_span(xs))


def _mark_categories(axes: "Axes", names: Sequence[str]) -> None:
    """Wrapped if that makes them fit, and else slanted."""
    places, room = range(len(names)), max(_LETTERS // len(names), 1)
    wrapped = [textwrap.wrap(n.replace("_", "_ "), room, break_long_words=False) for n in names]
    if all(len(rows) <= 3 and all(len(row) <= room for row in rows) for rows in wrapped):
        axes.set_xticks(places, ["\n".join(rows).replace("_ ", "_") for rows in wrapped])
    else:
        slanted = [_clipped(name, 16) for name in names]
        axes.set_xticks(places, slanted, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_xlim(-0.5, len(names) - 0.5)


def _clipped(words: str, letters: int) -> str:
    return words if len(words) <= letters else words[: letters - 1] + "…"
