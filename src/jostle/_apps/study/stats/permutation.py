"""The rank tests' p values for small samples, from the ways in which the ranks could have fallen.

Tied ranks are moved about as they are, so p is right with ties. Two-sided means as far from the
expected value or further, on either side. Ranks are doubled, which makes them whole numbers.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Literal

import numpy as np
from scipy.stats import rankdata

from jostle._apps.study.stats.cells import Floats, Ints
from jostle._apps.study.stats.ranks import differences, ranks_of

DRAWS = 100_000
_MOST_SUMS = 500_000  # in the table of the Mann-Whitney test
_AT_ONCE = 2_000_000  # ranks that are shuffled


@dataclass(frozen=True)
class PValue:
    p: float
    method: Literal["exact", "monte_carlo", "large_sample"]


def wilcoxon_p(a: Floats, b: Floats) -> PValue:
    """Over every choice of signs for the pairs that differ."""
    changes = differences(a, b)
    changes = changes[changes != 0]
    signed = _doubled(rankdata(np.abs(changes)) * np.sign(changes))
    total = int(np.abs(signed).sum())
    chances = np.zeros(total + 1)
    chances[0] = 1.0
    for rank in np.abs(signed).tolist():
        chances[rank:] += chances[:-rank]
        chances /= 2
    return _exact(chances, np.abs(2 * np.arange(total + 1) - total) >= abs(signed.sum()))


def mann_whitney_p(a: Floats, b: Floats, draws: int = DRAWS) -> PValue:
    """Over every way to share the scores between groups of these sizes."""
    few, many = sorted((a, b), key=len)
    ranks, size = _doubled(ranks_of(np.concatenate([few, many]))), len(few)
    rising = sorted(ranks.tolist())
    most = sum(rising[-size:])
    if size * most > _MOST_SUMS:
        return kruskal_wallis_p([a, b], draws)
    ways = np.zeros((size + 1, most + 1))  # to take so many of the ranks so far, with that sum
    ways[0, 0] = 1.0
    for seen, rank in enumerate(rising, 1):
        low, high = max(1, seen - len(many)), min(seen, size)
        reach = sum(rising[seen - high : seen]) + 1
        ways[low : high + 1, rank:reach] += ways[low - 1 : high, : reach - rank]
    expected = size * (len(ranks) + 1)
    extreme = np.abs(np.arange(most + 1) - expected) >= abs(ranks[:size].sum() - expected)
    return _exact(ways[size], extreme)


def friedman_p(scores: Floats, draws: int = DRAWS) -> PValue:
    """Of (people, conditions), over every order of each person's scores.

    It is exact unless that takes more than `draws` sums at a time.
    """
    ranks = _doubled(ranks_of(scores))
    seen = np.sort(ranks.sum(axis=0))
    rows = np.array(sorted(np.sort(ranks).tolist()))
    if counted := _friedman_sums(rows, draws):
        sums, ways = counted
        return _exact(ways, np.square(sums).sum(axis=1) >= seen @ seen)
    random, sums = _seeded(seen), np.tile(rows[0], (draws, 1))
    for row in rows[1:]:
        sums += random.permuted(np.tile(row, (draws, 1)), axis=1)
    return _sampled(np.square(sums).sum(axis=1) >= seen @ seen)


def kruskal_wallis_p(groups: Sequence[Floats], draws: int = DRAWS) -> PValue:
    """Over every way to share the scores among groups of these sizes. Exact as Friedman's is."""
    groups = sorted(groups, key=len)
    sizes, ranks = np.array([len(g) for g in groups]), _doubled(ranks_of(np.concatenate(groups)))
    starts = np.cumsum(sizes) - sizes
    seen = np.add.reduceat(ranks, starts)
    least = np.square(seen) @ (1 / sizes) * (1 - 1e-13)  # equal values differ in their last bits
    ranks = np.sort(ranks)
    if counted := _group_sums(ranks, sizes, draws):
        sums, ways = counted
        return _exact(ways, np.square(sums) @ (1 / sizes) >= least)
    random, batch, extreme = _seeded(np.sort(seen)), max(_AT_ONCE // len(ranks), 1), []
    for done in range(0, draws, batch):
        shuffled = random.permuted(np.tile(ranks, (min(batch, draws - done), 1)), axis=1)
        extreme.append(np.square(np.add.reduceat(shuffled, starts, axis=1)) @ (1 / sizes) >= least)
    return _sampled(np.concatenate(extreme))


def _friedman_sums(rows: Ints, most: int) -> tuple[Ints, Floats] | None:
    """Each set of rank sums that the conditions can have, and its weight."""
    count = rows.shape[1]
    if math.factorial(count) > most:
        return None
    orders = np.array(list(permutations(range(count))))
    sums, ways = rows[:1], np.ones(1)
    for row in rows[1:]:
        added = np.unique(row[orders], axis=0)
        if len(sums) * len(added) > most:
            return None
        sums, ways = _merged((sums[:, None] + added).reshape(-1, count), ways.repeat(len(added)))
    return sums, ways


def _group_sums(ranks: Ints, sizes: Ints, most: int) -> tuple[Ints, Floats] | None:
    """Each set of rank sums that groups of these rising sizes can have, and its weight."""
    # A group is one number, whose digits are its size, the places left in it, and its sum so far.
    place = int(ranks.sum()) + 1
    size = place * (int(sizes.max()) + 1)
    groups, ways = (sizes * (size + place))[None], np.ones(1)
    for rank in ranks.tolist():
        state, taker = np.nonzero(groups % size >= place)
        if len(state) > most:
            return None
        groups = groups[state]
        groups[np.arange(len(state)), taker] += rank - place
        groups, ways = _merged(groups, ways[state])
    return groups % place, ways


def _merged(states: Ints, ways: Floats) -> tuple[Ints, Floats]:
    """Rows that hold the same numbers in any order become one, sorted."""
    states = np.sort(states, axis=1)
    order = np.lexsort(states.T)
    states = states[order]
    firsts = np.flatnonzero(np.r_[True, (states[1:] != states[:-1]).any(axis=1)])
    return states[firsts], np.add.reduceat(ways[order], firsts) / ways.sum()


def _doubled(ranks: Floats) -> Ints:
    return np.rint(2 * ranks).astype(np.int64)


def _seeded(sums: Ints) -> np.random.Generator:
    """By the data, so that they always give the same p, while simulated studies err apart."""
    return np.random.default_rng(sums.tolist())


def _exact(ways: Floats, extreme: np.ndarray) -> PValue:
    return PValue(min(float(ways[extreme].sum() / ways.sum()), 1.0), "exact")


def _sampled(extreme: np.ndarray) -> PValue:
    """The data count as one of the draws, so p is never 0."""
    return PValue((int(extreme.sum()) + 1) / (len(extreme) + 1), "monte_carlo")
