"""Which pushes a library answers, and the takes that would complete it.

Pushes come at the five levels and from every direction. A reaction counts at its nearest level,
as viewers rated them. Directions are whole degrees, so every gap is a whole number of one-degree
cells, and no take between two degrees or two levels could do better than the best on them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jostle._core.arrays import Bools, Floats
from jostle._core.errors import JostleError, arg
from jostle._judge.push.levels import wrapped_deg
from jostle._motion.reaction_library.reactions import LibraryReaction
from jostle._motion.reaction_library.set_cover import ROWS, fewest_windows

_WIDEST_DEG = 45
_SIDES = (
    *("behind", "behind right", "the right", "front right"),
    *("the front", "front left", "the left", "behind left"),
)


@dataclass(frozen=True)
class WantedReaction:
    """A reaction to record or generate."""

    level: int
    direction_deg: int


def whole_level(level: float) -> int:
    return math.floor(level + 0.5)


def comes_from(direction_deg: float) -> str:
    """Where the pusher stands, as the pushed body has it."""
    return _SIDES[math.floor(direction_deg / 45 + 0.5) % 8]


def gaps_deg(reactions: Sequence[LibraryReaction | WantedReaction]) -> Floats:
    """(5 levels, 360): for the pushes between each degree and the next, the worst angle to the
    nearest reaction that is within a level. Infinite where there is none."""
    gaps, middles = np.full((ROWS, 360), np.inf), np.arange(360) + 0.5
    for level, direction in {(whole_level(each.level), each.direction_deg) for each in reactions}:
        rows = slice(max(level - 2, 0), level + 1)
        gaps[rows] = np.minimum(gaps[rows], np.abs((middles - direction + 180) % 360 - 180) + 0.5)
    return gaps


def covered(reactions: Sequence[LibraryReaction | WantedReaction], within_deg: int) -> Bools:
    """(5 levels, 360)."""
    check_within(within_deg)
    return gaps_deg(reactions) <= within_deg


def check_within(within_deg: int) -> None:
    if within_deg not in range(1, _WIDEST_DEG + 1):
        raise JostleError(
            f"{arg('within_deg', within_deg)} is out of range; give whole degrees from 1 to "
            f"{_WIDEST_DEG}"
        )


def extra_takes(
    reactions: Sequence[LibraryReaction | WantedReaction], within_deg: int
) -> tuple[WantedReaction, ...]:
    """By level, and then round from behind."""
    windows = fewest_windows(~covered(reactions, within_deg), 2 * int(within_deg))
    places = sorted((row + 2, (column + int(within_deg)) % 360) for row, column in windows)
    return tuple(WantedReaction(level, int(wrapped_deg(direction))) for level, direction in places)
