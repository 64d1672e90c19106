"""What holds for every chart."""

from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest

from jostle._apps.study.analysis.plots import Axis, Samples, as_svg, box_plot
from jostle._show.render.chart import Axes, Chart, save_chart

NAMES = ["$x_$ & <b>", "_左足", "Оценка"]


def test_names_stay_text_as_they_were_typed():
    series = {name: [np.arange(4.0), np.empty(0)] for name in NAMES}
    samples = Samples("bell\a", ["$1 to $2", "none"], Axis("score", 0, 4), series)
    svg = ElementTree.fromstring(as_svg(box_plot("caption", samples), False))
    texts = {each.text for each in svg.iterfind(".//{*}text")}
    assert {*NAMES, "$1 to $2", "bell"} <= texts


@pytest.mark.parametrize("suffix", ["svg", "png"])
def test_the_same_data_give_the_same_bytes_whatever_the_settings(suffix, tmp_path):
    x = np.arange(3.0)
    chart = Chart(NAMES[0], NAMES[1], "time", [Axes("speed", x, dict.fromkeys(NAMES, x))])
    save_chart(chart, first := tmp_path / f"first.{suffix}")
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black"}):
        save_chart(chart, second := tmp_path / f"second.{suffix}")
    assert first.read_bytes() == second.read_bytes()
