"""A library of reactions, and the choice of one for a push."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from jostle._core.arguments import checked
from jostle._core.errors import JostleError
from jostle._io.atomic import FilePath, guarding
from jostle._motion.reaction_library.coverage import WantedReaction, extra_takes
from jostle._motion.reaction_library.index_file import read_index, write_index
from jostle._motion.reaction_library.reactions import (
    ROWS_A_LEVEL,
    WITHIN_DEG,
    Hand,
    LeftOut,
    LibraryReaction,
    Table,
)


@dataclass(frozen=True)
class ReactionLibrary:
    """What `index_reactions` or `load_reactions` gives."""

    reactions: tuple[LibraryReaction, ...]
    left_out: tuple[LeftOut, ...]
    _tables: Mapping[str, Table] = field(repr=False, hash=False)
    folder: Path | None = field(default=None, compare=False)
    """Where its clips are, for a `Reactor`."""

    @checked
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

    @checked
    def extra_takes(self, *, within_deg: int = WITHIN_DEG) -> tuple[WantedReaction, ...]:
        """The fewest takes that leave no push over one level or this angle from a reaction."""
        return extra_takes(self.reactions, within_deg)

    @checked
    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the index as JSON, for an engine or `load_reactions`. `overwrite` is `save`'s."""
        with guarding(overwrite=overwrite):
            write_index(path, self.reactions, self.left_out, self._tables, self.folder)


@checked
def load_reactions(path: FilePath, *, folder: FilePath | None = None) -> ReactionLibrary:
    """Read an index that `ReactionLibrary.save` or `jostle push library -o` wrote.

    Args:
        path: The index.
        folder: Where its clips are. That is known if they were beside the index, or below it.

    Raises:
        FormatError: The file is missing, damaged, of another kind or from a later release.
    """
    reactions, left_out, tables, stored = read_index(path)
    return ReactionLibrary(reactions, left_out, tables, stored if folder is None else Path(folder))
