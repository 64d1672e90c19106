"""The levels of one factor compared on ranks, with the p values that suit the sample's size."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import TypeAlias

import numpy as np

from jostle._apps.study.stats import permutation, ranks
from jostle._apps.study.stats.cells import Floats
from jostle._apps.study.stats.permutation import DRAWS, PValue
from jostle._apps.study.stats.posthoc import holm

Two: TypeAlias = tuple[str, str]

_SMALL = 20  # people at a level


@dataclass(frozen=True)
class Ranked:
    """Each result is worked out when it is first asked for. None is a test that cannot be made."""

    paired: bool
    scores: Mapping[str, Floats]
    draws: int = DRAWS

    @property
    def is_too_few(self) -> bool:
        """With one score at each level, the statistics are the same whatever the answers."""
        return max(map(len, self.scores.values())) < 2

    @property
    def is_small(self) -> bool:
        """Whether p is by permutation. One small group is enough to spoil the approximation."""
        return min(map(len, self.scores.values())) <= _SMALL

    @cached_property
    def omnibus(self) -> ranks.Omnibus | None:
        if self.is_too_few:
            return None
        scores = list(self.scores.values())
        if self.paired:
            return ranks.friedman(np.column_stack(scores))
        return ranks.kruskal_wallis(scores)

    @cached_property
    def omnibus_p(self) -> PValue | None:
        if self.omnibus is None:
            return None
        if not self.is_small:
            return PValue(self.omnibus.p, "large_sample")
        scores = list(self.scores.values())
        if self.paired:
            return permutation.friedman_p(np.column_stack(scores), self.draws)
        return permutation.kruskal_wallis_p(scores, self.draws)

    @cached_property
    def pairs(self) -> dict[Two, ranks.RankPair | None]:
        test = ranks.wilcoxon if self.paired else ranks.mann_whitney
        return {
            (a, b): None if self.is_too_few else test(self.scores[a], self.scores[b])
            for a, b in combinations(self.scores, 2)
        }

    @cached_property
    def pair_ps(self) -> dict[Two, PValue | None]:
        return {two: self._pair_p(two, pair) if pair else None for two, pair in self.pairs.items()}

    @cached_property
    def holm(self) -> dict[Two, float | None]:
        """Of `pair_ps`."""
        adjusted = holm([each.p if each else None for each in self.pair_ps.values()])
        return dict(zip(self.pairs, adjusted, strict=True))

    @property
    def least_holm_p(self) -> float:
        """What no pair could get under, had the answers been as clear as can be."""
        if not self.is_small:
            return 0.0
        sizes = [(len(self.scores[a]), len(self.scores[b])) for a, b in self.pairs]
        least = min(
            2 / 2**m if self.paired else (1 + (m == n)) / math.comb(m + n, m) for m, n in sizes
        )
        return float(min(least * max(sum(map(bool, self.pairs.values())), 1), 1.0))

    def _pair_p(self, two: Two, pair: ranks.RankPair) -> PValue:
        a, b = self.scores[two[0]], self.scores[two[1]]
        if not self.is_small:
            return PValue(pair.p, "large_sample")
        if self.paired:
            return permutation.wilcoxon_p(a, b)
        return permutation.mann_whitney_p(a, b, self.draws)
