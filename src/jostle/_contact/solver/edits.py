"""What the animator, or the program, asks of a frame's touches."""

import numpy as np

from jostle._body.proxy.layout import FOREARM, HAND, SIDE
from jostle._contact.solver.surfaces import GROUND
from jostle._core.arrays import Floats, Ints
from jostle._core.compiled import routine
from jostle._core.vec import Record

EDIT = np.dtype(
    [
        ("effector", "i4"),  # a part of a limb; a frame's list ends at the first 0
        ("surface", "i4"),  # a row of the table of surfaces
        ("emphasis", "f4"),  # 0 ignores their touch, 1 leaves it be and 2 pins it
    ],
    align=True,
)
MAX_EDITS = 64


def edits_of(emphasis: Floats, rows: Ints) -> Record:
    """(frames, edits) of `EDIT`, for a (frames, hand, surface) table whose surfaces are `rows`."""
    table = emphasis.reshape(len(emphasis), -1)
    order = np.argsort(table == 1.0, axis=1, kind="stable")[:, : (table != 1.0).sum(axis=1).max()]
    edits = np.zeros(order.shape, EDIT)
    edits["emphasis"] = np.take_along_axis(table, order, axis=1)
    edits["effector"] = (HAND + SIDE * (order // len(rows))) * (edits["emphasis"] != 1.0)
    edits["surface"] = rows[order % len(rows)]
    return edits


@routine
def emphasis_on(s: Record, effector: int, surface: int) -> float:
    """A forearm's touches are let go with its hand's."""
    emphasis, hand = 1.0, effector + 1 if effector in (FOREARM, FOREARM + SIDE) else -1
    for k in range(s.edit_count):
        edit = s.edits[k]
        if edit.surface == surface and edit.effector == effector:
            return float(edit.emphasis)
        if edit.surface == surface and edit.effector == hand:
            emphasis = min(edit.emphasis, 1.0)
    return emphasis


@routine
def least_emphasis(s: Record, effector: int) -> float:
    """The least on any body."""
    least = 1.0
    for k in range(s.edit_count):
        if s.edits[k].surface != GROUND:
            least = min(least, emphasis_on(s, effector, s.edits[k].surface))
    return least
