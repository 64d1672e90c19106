"""What two askers want of the same bodies, such as an animator and the things that they hold."""

from collections.abc import Sequence

import numpy as np

from jostle._core.vec import Record


def merged_edits(
    first: Sequence[Record] | None, second: Sequence[Record] | None
) -> Sequence[Record] | None:
    """For each body, (frames, any number) of `EDIT`. The first overrule the second."""
    if not first or not second:
        return first or second
    return [np.hstack(both) for both in zip(first, second, strict=True)]


def merged_directions(
    first: Sequence[Record] | None, second: Sequence[Record] | None
) -> Sequence[Record] | None:
    """For each body, (frames, 1 or 0) of `DIRECTION`. The firmer shape or swivel stands."""
    if not first or not second:
        return first or second
    return [
        _merged(a[:, 0], b[:, 0])[:, None] if a.size and b.size else a if a.size else b
        for a, b in zip(first, second, strict=True)
    ]


def _merged(first: Record, second: Record) -> Record:
    both, most = first.copy(), first["reaches"].shape[1]
    for k in range(most):
        frames = np.flatnonzero((k < second["reach_count"]) & (both["reach_count"] < most))
        both["reaches"][frames, both["reach_count"][frames]] = second["reaches"][frames, k]
        both["reach_count"][frames] += 1
    for force, *others in (("swivel_force", "swivel"), ("shaping", "fingers", "firmness")):
        is_firmer = second[force] > first[force]
        for field in (force, *others):
            both[field][is_firmer] = second[field][is_firmer]
    return both
