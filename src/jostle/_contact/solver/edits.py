"""What the animator, or the program, asks of a frame's touches."""

import numpy as np

from jostle._body.proxy.layout import FOREARM, SIDE
from jostle._contact.solver.surfaces import GROUND
from jostle._core.compiled import routine
from jostle._core.vec import Record

EDIT = np.dtype(
    [
        ("effector", "i4"),  # a part of a limb; a frame's list ends at the first 0
        ("surface", "i4"),  # a row of the table of surfaces, or `ANYWHERE`
        ("emphasis", "f4"),  # 0 ignores their touch, 1 leaves it be and 2 pins it
    ],
    align=True,
)
MAX_EDITS = 64
ANYWHERE = -1
"""Every surface that has no edit of its own."""


@routine
def _said_of(s: Record, effector: int, surface: int) -> float:
    emphasis = 1.0
    for k in range(s.edit_count):
        edit = s.edits[k]
        if edit.effector == effector and edit.surface == surface:
            return float(edit.emphasis)
        if edit.effector == effector and edit.surface == ANYWHERE:
            emphasis = edit.emphasis
    return emphasis


@routine
def emphasis_on(s: Record, effector: int, surface: int) -> float:
    """A forearm's touches are let go with its hand's."""
    emphasis = _said_of(s, effector, surface)
    if effector in (FOREARM, FOREARM + SIDE):
        return min(emphasis, _said_of(s, effector + 1, surface))
    return emphasis


@routine
def least_emphasis(s: Record, effector: int) -> float:
    """The least on any body."""
    least = 1.0
    for k in range(s.edit_count):
        if s.edits[k].surface != GROUND:
            least = min(least, emphasis_on(s, effector, s.edits[k].surface))
    return least
