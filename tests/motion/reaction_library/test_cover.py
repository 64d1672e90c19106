from itertools import combinations

import numpy as np
import pytest

from jostle._motion.reaction_library.coverage import WantedReaction, extra_takes
from jostle._motion.reaction_library.set_cover import fewest_windows


def cells(row, column, width, columns):
    """A window as bits. It may hang over the top or the bottom."""
    rows = range(max(row, 0), min(row + 3, 5))
    return sum(1 << (r * columns + (column + c) % columns) for r in rows for c in range(width))


def covers(windows, wanted):
    for window in windows:
        wanted &= ~window
    return wanted == 0


@pytest.mark.parametrize("seed", range(60))
def test_no_smaller_set_of_windows_covers_a_small_grid(seed):
    random = np.random.default_rng(seed)
    columns, width = [(5, 2), (7, 4), (9, 4), (10, 4), (13, 6), (6, 6)][seed % 6]
    grid = random.random((5, columns)) < random.uniform(0.1, 0.6, (5, 1))
    wanted = sum(1 << int(bit) for bit in np.flatnonzero(grid))
    found = [cells(*window, width, columns) for window in fewest_windows(grid, width)]
    assert covers(found, wanted)
    every = {cells(r, c, width, columns) & wanted for r in range(-1, 4) for c in range(columns)}
    useful = [a for a in every if not any(a != b and a & b == a for b in every)]
    assert not found or not any(covers(s, wanted) for s in combinations(useful, len(found) - 1))


def is_complete(takes, within_deg=22):
    pushes = np.arange(0, 360, 0.25)
    near = [[t.direction_deg for t in takes if abs(t.level - level) <= 1] for level in range(1, 6)]
    errors = (np.abs((np.array(each)[:, None] - pushes + 180) % 360 - 180) for each in near)
    return all(each.min(axis=0, initial=180).max() <= within_deg for each in errors)


@pytest.mark.parametrize("seed", range(8))
def test_the_takes_complete_a_library_and_each_is_needed(seed):
    random = np.random.default_rng(seed)
    held = [
        WantedReaction(random.integers(1, 6), random.integers(-179, 181)) for _ in range(4 * seed)
    ]
    takes = extra_takes(held, 22)
    assert is_complete([*held, *takes])
    assert not any(is_complete([*held, *some]) for some in combinations(takes, len(takes) - 1))
    assert extra_takes([*held, *takes], 22) == ()


def test_an_empty_library_needs_two_even_rings():
    takes = extra_takes([], 22)
    assert [(t.level, t.direction_deg % 360) for t in takes] == [
        (level, direction) for level in (2, 4) for direction in range(0, 360, 40)
    ]


def test_a_gap_gets_a_take_in_its_middle_even_across_the_seam():
    for missing in (0, 160):
        ring = [WantedReaction(level, d) for level in (2, 4) for d in range(0, 360, 40)]
        ring.remove(WantedReaction(4, missing))
        assert extra_takes(ring, 22) == (WantedReaction(4, missing),)


def test_eight_directions_just_miss_22_degrees():
    ring = [WantedReaction(level, d) for level in (2, 4) for d in range(0, 360, 45)]
    assert (len(extra_takes(ring, 22)), len(extra_takes(ring, 23))) == (16, 0)
