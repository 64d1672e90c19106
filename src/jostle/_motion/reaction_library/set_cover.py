"""The fewest windows that cover the wanted cells of a grid whose columns wrap around.

A window is three rows high and `width` columns wide. Cut the ring before column 0. Of two windows
on the same rows that both cross the cut, the later can be moved to start at it, so at most one a
kind need cross, and every such opening is tried. What is left is a strip. Some window must cover
its leftmost open cell, and loses nothing by starting in that column, so only its kind is a choice,
and every kind is tried. A branch is dropped only when a lower bound puts it over the budget, and
budgets are tried in rising order. So the first cover found is a smallest one.
"""

from itertools import count
from typing import NamedTuple

import numpy as np

from jostle._core.arrays import Bools, Ints

ROWS = 5
_KINDS = 3
_SPANS = np.array([[kind <= row < kind + 3 for row in range(ROWS)] for kind in range(_KINDS)])
_OUTER_FIRST = np.array([0, 4, 1, 3, 2])  # fewer kinds can cover an outer row


class Window(NamedTuple):
    row: int
    """Its top one, from 0 to 2."""
    column: int
    """Its first."""


def fewest_windows(wanted: Bools, width: int) -> list[Window]:
    """`wanted` is (5, columns). `width` is even, and at most the number of columns.

    Of the smallest covers, it is one that would still hold with the narrowest windows, centred on
    these. So each has as much room as can be had to be a little off.
    """
    if not wanted.any():
        return []
    search = _Search(wanted, width)
    best = next(filter(None, map(search.within, count(1))))
    fails, holds = 0, width // 2
    while holds - fails > 1:
        half = (holds + fails) // 2
        if found := _Search(wanted, 2 * half).within(len(best)):
            best, holds = found, half
        else:
            fails = half
    centred = _centred(wanted, best, 2 * holds)
    return sorted(Window(row, (at + holds - width // 2) % wanted.shape[1]) for row, at in centred)


class _Search:
    def __init__(self, wanted: Bools, width: int) -> None:
        self._width, self._columns = width, wanted.shape[1]
        columns = self._columns
        # A window need only start where it has a cell to cover, so cut where those are fewest.
        starts = (_SPANS[:, :, None] & wanted).any(axis=1)
        choices = 1 + np.sum([np.roll(starts, back, axis=1) for back in range(1, width)], axis=0)
        self._cut = int(choices.prod(axis=0).argmin())
        wanted, starts = (np.roll(each, -self._cut, axis=1) for each in (wanted, starts))

        # (rows, columns + width): the first wanted column from each on, or `columns`.
        own = np.where(np.pad(wanted, ((0, 0), (0, width))), np.arange(columns + width), columns)
        self._next = np.minimum.accumulate(own[:, ::-1], axis=1)[:, ::-1]
        # (rows, columns + width, width): the windows that a row alone needs from a column on,
        # when so many of its last columns are covered.
        self._needs = np.zeros((ROWS, columns + width, width), dtype=np.int16)
        rows, ends = np.arange(ROWS), columns - np.arange(width)
        for column in reversed(range(columns)):
            first = self._next[:, column]
            after = self._needs[rows, np.minimum(first + width, columns)]
            self._needs[:, column] = np.where(first[:, None] < ends, after + 1, 0)

        # (openings, kinds): how many columns before the cut each kind starts; 0 for none.
        backs = [[0, *(b for b in range(1, width) if each[-b])] for each in starts]
        self._backs = np.stack(np.meshgrid(*backs, indexing="ij"), axis=-1).reshape(-1, _KINDS)
        self._tails = _by_row(self._backs)
        self._reach = np.where(self._backs > 0, width - self._backs, 0)
        self._spent = (self._backs > 0).sum(axis=1)
        self._bounds = self._spent + self._at_least(_by_row(self._reach), self._tails)

    def within(self, budget: int) -> list[Window]:
        """A cover by at most so many windows; empty if there is none."""
        openings = np.flatnonzero(self._bounds <= budget)
        # A few openings are usually enough, where there is a cover at all. Those centred on the
        # cut come first, so that an empty library's takes start straight from behind.
        off_centre = np.abs(self._tails[openings] - self._width // 2).sum(axis=1)
        for some in np.split(openings[np.lexsort((off_centre, self._bounds[openings]))], [1, 256]):
            if found := self._from(some, budget):
                return [Window(row, (column + self._cut) % self._columns) for row, column in found]
        return []

    def _from(self, opening: Ints, budget: int) -> list[Window]:
        """Breadth first, with every branch a row of the arrays."""
        reach = self._reach[opening]
        steps: list[tuple[Ints, Ints, Ints]] = []
        while len(opening):
            firsts = self._next[np.arange(ROWS), _by_row(reach)]
            firsts[firsts >= self._columns - self._tails[opening]] = self._columns
            column = firsts.min(axis=1)
            if (column == self._columns).any():
                return self._traced(int(column.argmax()), opening, steps)
            row = _OUTER_FIRST[firsts[:, _OUTER_FIRST].argmin(axis=1)]
            parent, kind = np.nonzero(_SPANS.T[row])
            opening, column = opening[parent], column[parent]
            reach = np.maximum(reach[parent], column[:, None])
            reach[np.arange(len(kind)), kind] = np.minimum(column + self._width, self._columns)
            left = self._at_least(_by_row(reach), self._tails[opening])
            kept = np.flatnonzero(self._spent[opening] + len(steps) + 1 + left <= budget)
            sizes = (len(self._backs), *[self._columns + 1] * _KINDS)
            keys = np.ravel_multi_index((opening[kept], *reach[kept].T), sizes)
            kept = kept[np.unique(keys, return_index=True)[1]]
            opening, reach = opening[kept], reach[kept]
            steps.append((parent[kept], kind[kept], column[kept]))
        return []

    def _at_least(self, reach: Ints, tails: Ints) -> Ints:
        """No window serves two rows that are three apart, so their needs add up."""
        needs = self._needs[np.arange(ROWS), reach, tails].T
        sums = [needs[0] + needs[3], needs[0] + needs[4], needs[1] + needs[4], needs[2]]
        bound: Ints = np.max(sums, axis=0)
        return bound

    def _traced(self, at: int, opening: Ints, steps: list[tuple[Ints, Ints, Ints]]) -> list[Window]:
        backs = self._backs[opening[at]].tolist()
        windows = [Window(kind, -back) for kind, back in enumerate(backs) if back]
        for parent, kind, column in reversed(steps):
            windows.append(Window(int(kind[at]), int(column[at])))
            at = parent[at]
        return windows


def _by_row(of_kinds: Ints) -> Ints:
    """(n, kinds) to (n, rows): the most of the kinds that span each row."""
    top, middle, bottom = of_kinds.T
    upper, lower = np.maximum(top, middle), np.maximum(middle, bottom)
    return np.stack([top, upper, np.maximum(upper, lower), lower, bottom], axis=1)


def _centred(wanted: Bools, windows: list[Window], width: int) -> list[Window]:
    """Each window in turn moved to the middle of the cells that it alone covers."""
    windows, across = list(windows), np.arange(width)
    for index, (row, column) in enumerate(windows):
        alone = wanted.copy()
        for top, first in windows[:index] + windows[index + 1 :]:
            alone[top : top + 3, (first + across) % wanted.shape[1]] = False
        own = np.flatnonzero(alone[row : row + 3, (column + across) % wanted.shape[1]].any(axis=0))
        windows[index] = Window(row, column + int(own[0] + own[-1] + 1 - width) // 2)
    return windows
