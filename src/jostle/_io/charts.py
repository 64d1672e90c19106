"""What all charts share: one look, and the same bytes from the same data."""

import io
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INK, SOFT, GRID = "#1c2230", "#5b6475", "#e3e6ec"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b5b95", "#7f7f7f")
# matplotlib brings the first. The others stand in, where installed, for letters that it lacks.
_FONTS = (
    *("DejaVu Sans", "Yu Gothic", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI"),
    *("Hiragino Sans", "Arial Unicode MS", "Noto Sans CJK JP", "IPAGothic"),
)
_STYLE: dict[str, Any] = {
    "font.size": 12,
    "legend.fontsize": 11,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.parse_math": False,  # a name may hold dollar signs
    "svg.fonttype": "none",
    "svg.hashsalt": "jostle",
    **dict.fromkeys(("text.color", "axes.labelcolor"), INK),
    **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), SOFT),
    **{f"axes.spines.{side}": False for side in ("left", "top", "right")},
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": GRID,
    "ytick.left": False,
    "lines.linewidth": 2,
    "legend.frameon": False,
    "legend.handlelength": 1.0,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.0,
}


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def chart_bytes(
    draw: Callable[["Figure"], None], size_pt: tuple[float, float], kind: str, title: str
) -> bytes:
    """`kind` is svg, whose text stays text, or png. The user's matplotlibrc has no say."""
    from matplotlib import font_manager, style
    from matplotlib.figure import Figure

    installed = font_manager.get_font_names()
    fonts = [name for name in _FONTS if name in installed] if kind == "png" else ["sans-serif"]
    metadata = dict.fromkeys(("Creator", "Date", "Format", "Type")) | {"Title": title}
    with style.context(["default", _STYLE, {"font.family": fonts}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # an SVG's reader has its own fonts
        figure = Figure((size_pt[0] / 72, size_pt[1] / 72), layout="constrained")
        draw(figure)
        figure.savefig(data := io.BytesIO(), format=kind, dpi=108, metadata=metadata)
    return data.getvalue()
