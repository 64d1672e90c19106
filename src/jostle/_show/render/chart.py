"""Line charts, stacked over one x axis, as PNG or SVG."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from jostle._core.arrays import Floats
from jostle._core.errors import JostleError
from jostle._core.names import printable
from jostle._io.atomic import FilePath, write_whole
from jostle._io.charts import SOFT, chart_bytes, colour

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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


def check_chart_path(path: FilePath) -> None:
    if Path(path).suffix.lower() not in (".png", ".svg"):
        raise JostleError(f"{path}: a plot is a picture; give a name that ends in .png or .svg")


def save_chart(chart: Chart, path: FilePath) -> None:
    check_chart_path(path)
    size, kind = (900, 112 + 202 * len(chart.panels)), Path(path).suffix.lower()[1:]
    write_whole(path, chart_bytes(partial(_draw, chart), size, kind, printable(chart.title)))


def _draw(chart: Chart, figure: "Figure") -> None:
    figure.get_layout_engine().set(w_pad=0.2, h_pad=0.1)  # type: ignore[union-attr, call-arg]
    heading = figure.suptitle(printable(chart.title)[:90] + "\n", x=0.02, ha="left", size=16)
    subtitle = printable(chart.subtitle)[:130]
    column = figure.subplots(len(chart.panels), sharex=True, squeeze=False)[:, 0]
    column[0].annotate(subtitle, (0, 0), xycoords=heading, size=11, color=SOFT, in_layout=False)
    column[-1].set_xlabel(chart.x_label)
    for panel, axes in zip(chart.panels, column, strict=True):
        axes.set_title(panel.title, loc="left", size=13)
        axes.grid()
        axes.spines["bottom"].set_visible(False)
        axes.tick_params(bottom=False)
        axes.margins(0, 0.08)
        axes.axhline(0, color=SOFT, lw=1)
        curves = enumerate(panel.curves.values())
        lines = [axes.plot(panel.x, curve, color=colour(index))[0] for index, curve in curves]
        if len(lines) > 1:
            names = map(printable, panel.curves)
            place = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0}
            axes.legend(lines, names, ncols=len(lines), **place)
        if chart.shaded is not None:
            axes.axvspan(*chart.shaded, color="#fdeccb", zorder=0)
        low, high = axes.get_ylim()
        low, high = axes.set_ylim(low, max(high, low + 0.1))  # so that noise is not magnified
        for label, value in panel.marks.items():
            if low <= value <= high:
                axes.axhline(value, color=SOFT, lw=1, dashes=(4, 8))
                beside = axes.get_yaxis_transform()
                axes.text(1.01, value, label, color=SOFT, va="center", transform=beside)
