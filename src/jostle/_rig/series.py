"""Rows of values over time."""

import numpy as np

from jostle._rig.arrays import Bools


def runs_of(flags: Bools) -> list[tuple[int, int]]:
    """The first index of each run of true values, and the one after its last."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
