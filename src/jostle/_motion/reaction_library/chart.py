"""A library's coverage as text, and as a picture of the pushed body from above."""

import math
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from jostle._core.names import counted
from jostle._io.charts import INK, SOFT, chart_bytes
from jostle._judge.push.levels import LEVEL_NAMES
from jostle._motion.reaction_library.coverage import (
    WantedReaction,
    comes_from,
    covered,
    whole_level,
)
from jostle._motion.reaction_library.reactions import LibraryReaction

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STEP_DEG = 6
_COVERED, _OPEN, _REACTION, _TAKE = "#a9ddd3", "#f1f2f5", "#0a6b5e", "#c2610a"
_LISTED = 20
_BODY = (  # discs: shoulders, nose and head
    *((x, 0.495, 17, "#c5cad4") for x in np.linspace(0.47, 0.53, 13)),
    *((0.5, 0.528, 6, SOFT), (0.5, 0.5, 22, SOFT)),
)


def coverage_lines(
    reactions: Sequence[LibraryReaction], takes: Sequence[WantedReaction], within_deg: int
) -> list[str]:
    """In ASCII. A character stands for six degrees, and shows a gap if any of them is one."""
    cells, half = covered(reactions, within_deg), 180 // _STEP_DEG
    spans = np.arange(-half, half + 1)[:, None] * _STEP_DEG + np.arange(_STEP_DEG) - _STEP_DEG // 2
    grid = np.where(cells[:, spans % 360].all(axis=2), "=", ".")
    marks: list[tuple[str, LibraryReaction | WantedReaction]] = [("O", each) for each in reactions]
    for mark, each in [*marks, *(("+", take) for take in takes)]:
        row = min(max(whole_level(each.level), 1), 5) - 1
        grid[row, half + round(each.direction_deg / _STEP_DEG)] = mark
    width = 90 // _STEP_DEG

    def scale(title: str, labels: Sequence[object]) -> str:
        return (title.ljust(14 - width // 2) + "".join(f"{x!s:^{width}}" for x in labels)).rstrip()

    return [
        scale("from", ("front", "left", "behind", "right", "front")),
        scale("deg", (-180, -90, 0, 90, 180)),
        *(f"{row + 1} {LEVEL_NAMES[row]:<12}{''.join(grid[row])}" for row in reversed(range(5))),
        f"{'':14}O reaction   = covered   . gap   + take to add",
    ]


def coverage_picture(
    reactions: Sequence[LibraryReaction], takes: Sequence[WantedReaction], within_deg: int
) -> bytes:
    """A PNG with a ring for each level. Each push is drawn on the side that it comes from."""
    draw = partial(_draw, reactions, takes, within_deg)
    return chart_bytes(draw, (790, 540), "png", "Coverage of pushes")


def _draw(
    reactions: Sequence[LibraryReaction],
    takes: Sequence[WantedReaction],
    within_deg: int,
    figure: "Figure",
) -> None:
    cells = covered(reactions, within_deg)
    figure.set_layout_engine("none")
    # The body faces up the page, so a push from behind is below it.
    axes = figure.add_axes((0.06, 0.07, 0.59, 0.76), polar=True, theta_offset=-math.pi / 2)
    axes.set(ylim=(0.3, 5.7), rorigin=-1, rlabel_position=202, frame_on=False, axisbelow="line")
    gap = axes.bar(0, 5, 2 * math.pi, 0.5, color=_OPEN)
    for row, ring in enumerate(cells):
        first, last = np.radians(np.flatnonzero(np.diff(np.pad(ring, 1))).reshape(-1, 2).T)
        axes.bar(first, 1, last - first, row + 0.5, align="edge", color=_COVERED)
    directions = range(-135, 181, 45)
    sides = [f"{comes_from(each).removeprefix('the ')}\n{each}°" for each in directions]
    axes.set_xticks(np.radians(directions) % (2 * math.pi), sides, size=9, color=INK)
    axes.tick_params("x", pad=10)
    axes.set_yticks(np.arange(1.5, 5), [])
    axes.grid(color="white", lw=1.2)
    for level in range(1, 6):
        axes.text(
            math.radians(202), level, str(level), size=10, color=SOFT, ha="center", va="center"
        )
    for x, y, size, fill in _BODY:
        axes.plot(x, y, "o", ms=size, color=fill, transform=axes.transAxes, clip_on=False)

    def dots(pushes: Sequence[LibraryReaction | WantedReaction]) -> tuple[list[float], list[float]]:
        levels = [min(max(each.level, 0.3), 5.6) for each in pushes]
        return [math.radians(each.direction_deg) for each in pushes], levels

    key: dict[str, Any] = {
        "a reaction": axes.plot(*dots(reactions), "o", ms=10, color=_REACTION, mec="white")[0],
        f"within one level and {within_deg}° of one": axes.plot([], "s", ms=11, color=_COVERED)[0],
        "a gap": gap,
        "a take to add": axes.plot(*dots(takes), "P", ms=11, color=_TAKE, mec="white")[0],
    }
    figure.legend(key.values(), key, loc="upper left", bbox_to_anchor=(0.68, 0.89), fontsize=10)
    count = f"{len(reactions)} reaction{' covers' if len(reactions) == 1 else 's cover'}"
    figure.text(0.03, 0.945, f"{count} {math.floor(100 * cells.mean())}% of pushes", size=16)
    about = "Seen from above, by where the push comes from. Rings are levels 1 to 5."
    figure.text(0.03, 0.912, about, size=10, color=SOFT)
    title = f"{counted(len(takes), 'more take')} would cover all"
    figure.text(0.69, 0.69, title if takes else "No more takes are needed", size=12)
    rows = [
        f"level {t.level}, from {comes_from(t.direction_deg)} ({t.direction_deg}°)" for t in takes
    ]
    rows[_LISTED:] = [f"and {len(takes) - _LISTED} more"] * (len(takes) > _LISTED)
    figure.text(0.69, 0.67, "\n".join(rows), size=10, va="top", linespacing=1.4)
