"""A library's coverage as text, and as a picture of the pushed body from above."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from jostle._push.levels import LEVEL_NAMES
from jostle._push.library import LibraryReaction
from jostle._push.library_coverage import Take, comes_from, covered, whole_level

_STEP_DEG = 6
_SIZE, _CENTRE = (1180, 800), (420, 430)
_HOLE_PX, _RING_PX = 70, 48
_FINE = 2  # it is drawn this much larger, since Pillow does not smooth edges
_PAPER, _INK, _SOFT = "#ffffff", "#1c2230", "#626b7d"
_COVERED, _OPEN, _REACTION, _TAKE = "#a9ddd3", "#f1f2f5", "#0a6b5e", "#c2610a"
_LISTED = 20


def coverage_lines(
    reactions: Sequence[LibraryReaction], takes: Sequence[Take], within_deg: int
) -> list[str]:
    """In ASCII. A character stands for six degrees, and shows a gap if any of them is one."""
    cells, half = covered(reactions, within_deg), 180 // _STEP_DEG
    spans = np.arange(-half, half + 1)[:, None] * _STEP_DEG + np.arange(_STEP_DEG) - _STEP_DEG // 2
    grid = np.where(cells[:, spans % 360].all(axis=2), "=", ".")
    marks: list[tuple[str, LibraryReaction | Take]] = [("O", each) for each in reactions]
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
    reactions: Sequence[LibraryReaction], takes: Sequence[Take], within_deg: int
) -> Image.Image:
    """A ring for each level. Each push is drawn on the side that it comes from."""
    cells, pen = covered(reactions, within_deg), _Pen()
    for row in reversed(range(5)):
        radius = _HOLE_PX + (row + 1) * _RING_PX
        pen.disc(_CENTRE, radius + 1, _PAPER)
        pen.disc(_CENTRE, radius - 1, _OPEN)
        edges = np.flatnonzero(np.diff(np.pad(cells[row], 1)))
        for first, last in edges.reshape(-1, 2).tolist():
            pen.slice(radius - 1, first, last, _COVERED)
    pen.disc(_CENTRE, _HOLE_PX, _PAPER)
    _draw_body(pen)
    rim = _HOLE_PX + 5 * _RING_PX
    for direction in range(-135, 181, 45):
        pen.line(_at(direction, _HOLE_PX), _at(direction, rim), _PAPER, 1)
        x, y = _at(direction, rim + 26 + 30 * abs(math.sin(math.radians(direction))))
        pen.text((x, y - 8), comes_from(direction).removeprefix("the "), 14, _INK, "mm")
        pen.text((x, y + 9), f"{direction}°", 13, _SOFT, "mm")
    for level in range(1, 6):
        pen.text(_at(-158, _radius(level)), str(level), 14, _SOFT, "mm")
    for each in reactions:
        pen.reaction(_at(each.direction_deg, _radius(each.level)))
    for take in takes:
        pen.take(_at(take.direction_deg, _radius(take.level)))

    count = f"{len(reactions)} reaction{' covers' if len(reactions) == 1 else 's cover'}"
    pen.text((32, 36), f"{count} {math.floor(100 * cells.mean())}% of pushes", 24, _INK)
    legend = "Seen from above, by where the push comes from. Rings are levels 1 to 5."
    pen.text((32, 64), legend, 14, _SOFT)
    _draw_key(pen, takes, within_deg)
    return pen.image.reduce(_FINE)


def _draw_body(pen: "_Pen") -> None:
    x, y = _CENTRE
    pen.line((x - 26, y + 4), (x + 26, y + 4), "#c5cad4", 26)
    for side in (-26, 26):
        pen.disc((x + side, y + 4), 13, "#c5cad4")
    pen.disc((x, y - 17), 5, _SOFT)
    pen.disc((x, y), 17, _SOFT)


def _draw_key(pen: "_Pen", takes: Sequence[Take], within_deg: int) -> None:
    x, y = 860, 110
    pen.reaction((x, y))
    pen.disc((x, y + 28), 9, _COVERED)
    pen.disc((x, y + 56), 9, "#e2e4ea")
    pen.take((x, y + 84))
    meanings = (
        "a reaction",
        f"within one level and {within_deg}° of one",
        "a gap",
        "a take to add",
    )
    for row, meaning in enumerate(meanings):
        pen.text((x + 20, y + 28 * row), meaning, 15, _INK)
    title = f"{len(takes)} more take{'s' * (len(takes) != 1)} would cover all"
    pen.text((x - 9, y + 140), title if takes else "No more takes are needed", 18, _INK)
    for row, take in enumerate(takes[:_LISTED]):
        line = y + 172 + 23 * row
        pen.text((x - 9, line), f"level {take.level}", 15, _INK)
        pen.text((x + 96, line), f"{take.direction_deg}°", 15, _INK, "rm")
        pen.text((x + 114, line), f"from {comes_from(take.direction_deg)}", 15, _SOFT)
    if len(takes) > _LISTED:
        pen.text((x - 9, y + 172 + 23 * _LISTED), f"and {len(takes) - _LISTED} more", 15, _SOFT)


def _radius(level: float) -> float:
    return _HOLE_PX + (min(max(level, 0.3), 5.6) - 0.5) * _RING_PX


def _at(direction_deg: float, radius: float) -> tuple[float, float]:
    """The body faces up the page, so a push from behind is below it."""
    angle = math.radians(direction_deg)
    return _CENTRE[0] + radius * math.sin(angle), _CENTRE[1] + radius * math.cos(angle)


class _Pen:
    """Draws in the finished picture's pixels."""

    def __init__(self) -> None:
        self.image = Image.new("RGB", (_SIZE[0] * _FINE, _SIZE[1] * _FINE), _PAPER)
        self._draw = ImageDraw.Draw(self.image)

    def disc(self, at: tuple[float, float], radius: float, colour: str) -> None:
        self._draw.ellipse(self._box(at, radius), colour)

    def slice(self, radius: float, first_deg: float, last_deg: float, colour: str) -> None:
        self._draw.pieslice(self._box(_CENTRE, radius), 90 - last_deg, 90 - first_deg, colour)

    def line(self, a: tuple[float, float], b: tuple[float, float], colour: str, width: int) -> None:
        self._draw.line([_FINE * each for each in (*a, *b)], colour, width * _FINE)

    def text(
        self, at: tuple[float, float], words: str, size: int, colour: str, anchor: str = "lm"
    ) -> None:
        font = ImageFont.load_default(size * _FINE)
        self._draw.text((at[0] * _FINE, at[1] * _FINE), words, colour, font, anchor=anchor)

    def reaction(self, at: tuple[float, float]) -> None:
        self.disc(at, 8, _PAPER)
        self.disc(at, 6.5, _REACTION)

    def take(self, at: tuple[float, float]) -> None:
        x, y = at
        self.disc(at, 10, _TAKE)
        self.disc(at, 8, _PAPER)
        self.line((x - 5, y), (x + 5, y), _TAKE, 2)
        self.line((x, y - 5), (x, y + 5), _TAKE, 2)

    @staticmethod
    def _box(at: tuple[float, float], radius: float) -> list[float]:
        return [_FINE * (each + side * radius) for side in (-1, 1) for each in at]
