"""What a library holds: its reactions, what was left out, and its tables of choices."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Hand: TypeAlias = Literal["right", "left"]
Table: TypeAlias = tuple[tuple[int, ...], ...]
"""Indices of reactions: a row for each step of level from 0, and a column for each degree."""

ROWS_A_LEVEL = 10
TOP_LEVEL = 6
WITHIN_DEG = 22
"""Published: the smallest error of direction that Hoyet et al. tried, which 71% accepted."""


@dataclass(frozen=True)
class LibraryReaction:
    """One clip of a library, and the push that it answers."""

    file: str
    """From the library's folder, with forward slashes."""
    clip: str
    level: float
    direction_deg: int
    start_s: float
    """When the push lands. Play the clip from here at the moment of contact."""
    end_s: float
    impulse_ns: float
    kind: str = "push"
    """Or "flinch", for a hit in place that hardly moves the body."""
    cut_short: bool = False
    """The clip starts or ends during the push, so its level is a lower bound."""


@dataclass(frozen=True)
class LeftOut:
    """A file or clip that is not in the library."""

    file: str
    clip: str | None
    reason: str
    failed: bool
    """It could not be read. Otherwise it was read, and shows no push."""
