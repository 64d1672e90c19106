"""The measures of a retarget, as sums that can be pooled over takes and bodies."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from jostle._core.arrays import Bools, Floats


@dataclass(frozen=True)
class Tally:
    total: float = 0.0
    count: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.total + other.total, self.count + other.count)

    @property
    def mean(self) -> float | None:
        """None when nothing was counted, such as touches kept in a take with no touch."""
        return self.total / self.count if self.count else None


def tally(values: Floats | Bools) -> Tally:
    """The values that are not NaN."""
    return Tally(float(np.nansum(values)), int(np.count_nonzero(~np.isnan(values))))


@dataclass(frozen=True)
class Worst:
    """The greatest of some sizes. It pools as a `Tally` does."""

    value: float = 0.0
    count: int = 0

    def __add__(self, other: "Worst") -> "Worst":
        return Worst(max(self.value, other.value), self.count + other.count)

    @property
    def most(self) -> float | None:
        return self.value if self.count else None


def worst(values: Floats) -> Worst:
    """Of the values that are not NaN."""
    known = values[~np.isnan(values)]
    return Worst(float(known.max(initial=0.0)), len(known))


def values_of(sums: Mapping[str, Tally | Worst]) -> dict[str, float | None]:
    return {name: one.most if isinstance(one, Worst) else one.mean for name, one in sums.items()}


@dataclass(frozen=True)
class Figures:
    """Shares run from 0 to 1, and `_h` is in body heights. Read a `Tally` by its `mean`."""

    touches_kept: Tally = Tally()
    right_place: Tally = Tally()
    penetrating: Tally = Tally()
    foot_slide_cm_s: Tally = Tally()
    floor_h: Tally = Tally()
    raised_feet_h: Tally = Tally()
    bone_error_deg: Tally = Tally()
    squared_jerk: Tally = Tally()
    squared_jerk_direct: Tally = Tally()
    buried: Tally = Tally()
    wander_h: Worst = Worst()
    set_touches_kept: Tally = Tally()
    in_set: Tally = Tally()

    @property
    def jerk(self) -> float | None:
        """RMS jerk over the rotation copy's; None if there is no copy, or it has no jerk."""
        own, direct = self.squared_jerk.mean, self.squared_jerk_direct.mean
        return math.sqrt(own / direct) if own is not None and direct else None

    def means(self) -> dict[str, float | None]:
        """Every measure by name: its mean, or the worst for those that are defined so."""
        shown = {name: each for name, each in vars(self).items() if not name.startswith("squared")}
        return {**values_of(shown), "jerk": self.jerk}


def pooled(figures: Iterable[Figures]) -> Figures:
    """The figures of all the samples together, so a take weighs as much as it has samples."""
    every, empty = list(figures), vars(Figures())
    return Figures(**{n: sum((getattr(one, n) for one in every), no) for n, no in empty.items()})
