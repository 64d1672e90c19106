"""A library of reactions, and the choice of one for a push."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeAlias

from jostle._core.errors import JostleError

if TYPE_CHECKING:
    pass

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


@dataclass(frozen=True)
class ReactionLibrary:
    """What `index_reactions` or `load_reactions` gives."""

    reactions: tuple[LibraryReaction, ...]
    left_out: tuple[LeftOut, ...]
    _tables: Mapping[str, Table] = field(repr=False, hash=False)

    def pick(self, *, level: float, direction_deg: float, hand: Hand = "right") -> LibraryReaction:
        """The reaction that viewers are most likely to accept, by one look-up in a table.

        Args:
            level: The push's, on the scale of 1 to 5. It is taken to a tenth, from 0 to 6.
            direction_deg: The way that it sends the body: 0 forward, 90 to the body's left.
            hand: The pusher's, which decides which way is outward.

        Raises:
            JostleError: The library is empty, or an argument is not a finite number or a hand.
        """
        try:
            table = self._tables[hand]
            row = min(max(math.floor(level * ROWS_A_LEVEL + 0.5), 0), len(table) - 1)
            return self.reactions[table[row][math.floor(direction_deg + 0.5) % 360]]
        except KeyError:
            raise JostleError(f"there is no hand {hand!r}; give right or left") from None
        except IndexError:
            raise JostleError("the library holds no reaction; index a folder with some") from None
        except (ValueError, OverflowError):
            raise JostleError(
                f"level {level} at {direction_deg}° is no push; give finite numbers"
            ) from None

    def extra_takes(self, *, within_deg: int = WITHIN_DEG) -> "tuple[WantedReaction, ...]":
        """The fewest takes that leave no push over one level or this angle from a reaction."""
        from jostle._motion.reaction_library.coverage import extra_takes

        return extra_takes(self.reactions, within_deg)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the index as JSON, for an engine or `load_reactions`. `overwrite` is `save`'s."""
        from jostle._io.atomic import guarding
        from jostle._motion.reaction_library.index_file import write_index

        with guarding(overwrite=overwrite):
            write_index(self, path)
