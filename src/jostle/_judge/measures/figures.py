"""The measures of a retarget, as sums that can be pooled over takes and bodies."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields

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
class Figures:
    """Shares run from 0 to 1, and `_h` is in body heights. Read each by its `mean`."""

    touches_kept: Tally = Tally()
    right_place: Tally = Tally()
    penetrating: Tally = Tally()
    foot_slide_cm_s: Tally = Tally()
    floor_h: Tally = Tally()
    raised_feet_h: Tally = Tally()
    bone_error_deg: Tally = Tally()
    squared_jerk: Tally = Tally()
    squared_jerk_direct: Tally = Tally()

    @property
    def jerk(self) -> float | None:
        """RMS jerk over the rotation copy's; None if there is no copy, or it has no jerk."""
        own, direct = self.squared_jerk.mean, self.squared_jerk_direct.mean
        return math.sqrt(own / direct) if own is not None and direct else None

    def means(self) -> dict[str, float | None]:
        """Every measure by name."""
        names = [each.name for each in fields(self) if not each.name.startswith("squared")]
        return {**{name: getattr(self, name).mean for name in names}, "jerk": self.jerk}


def pooled(figures: Iterable[Figures]) -> Figures:
    """The figures of all the samples together, so a take weighs as much as it has samples."""
    every = list(figures)
    names = [each.name for each in fields(Figures)]
    return Figures(**{name: sum((getattr(one, name) for one in every), Tally()) for name in names})
