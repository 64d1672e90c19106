"""Which reaction answers each push best, worked out once for a table.

The shares for force and for angle were measured apart, so they are never multiplied. A reaction
is as good as the lower of its two, then as the higher. They are compared in whole percent, as they
were published, and findings that have no published size only settle ties.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from jostle._core.arrays import Bools, Ints
from jostle._motion.reaction_library.reactions import (
    ROWS_A_LEVEL,
    TOP_LEVEL,
    LibraryReaction,
    Table,
)

if TYPE_CHECKING:
    from jostle._judge.perception.model import PushModel

_OUTWARD = {"right": -1, "left": 1}  # away from the pusher's body, toward the hand's own side


def choice_tables(reactions: Sequence[LibraryReaction], model: "PushModel") -> dict[str, Table]:
    """By the pusher's hand. With no reactions they have no rows."""
    from jostle._judge.perception.push import angle_share, force_share

    if not reactions:
        return dict.fromkeys(_OUTWARD, ())
    levels, kinds = np.unique([each.level for each in reactions], return_inverse=True)
    pushes = np.arange(360)[:, None]
    turns = (np.array([each.direction_deg for each in reactions]) - pushes + 180) % 360 - 180
    angle = _percent([angle_share(model, error).value for error in range(181)])[np.abs(turns)]
    from_behind = (pushes < 90) | (pushes > 270)
    tables: dict[str, list[tuple[int, ...]]] = {hand: [] for hand in _OUTWARD}
    for row in range(TOP_LEVEL * ROWS_A_LEVEL + 1):
        mismatches = levels - row / ROWS_A_LEVEL
        force = _percent([force_share(model, each).value for each in mismatches])[kinds]
        mismatch = mismatches[kinds]
        shares = 101 * np.minimum(force, angle) + np.maximum(force, angle)
        best = _narrowed(shares == shares.max(axis=1, keepdims=True), from_behind & (mismatch < 0))
        for hand, outward in _OUTWARD.items():
            tied = _narrowed(_narrowed(best, turns * outward < 0), np.abs(turns))
            tables[hand].append(tuple(_narrowed(tied, np.abs(mismatch)).argmax(axis=1).tolist()))
    return {hand: tuple(rows) for hand, rows in tables.items()}


def _percent(shares: list[float]) -> Ints:
    return np.asarray(np.floor(100 * np.array(shares) + 0.5 + 1e-9).astype(np.int64))


def _narrowed(tied: Bools, costs: ArrayLike) -> Bools:
    """(pushes, reactions): those of the tied that cost least."""
    own = np.where(tied, costs, np.inf)
    least: Bools = own == own.min(axis=1, keepdims=True)
    return least
