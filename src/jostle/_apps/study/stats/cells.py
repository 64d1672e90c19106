"""Answers averaged for each participant and each combination of levels."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from jostle._core.errors import JostleError

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]

_MOST_CELLS = 20_000_000


class DesignError(JostleError):
    """The data cannot support the test that was asked for."""


@dataclass(frozen=True)
class Factor:
    """A column of labels."""

    levels: tuple[str, ...]
    codes: Ints
    """Each row's level, or -1 where it has none."""

    def __getitem__(self, rows: Mask | Ints) -> "Factor":
        return Factor(self.levels, self.codes[rows])

    def label(self, row: int) -> str:
        return self.levels[self.codes[row]] if self.codes[row] >= 0 else ""

    def among(self, levels: Iterable[str]) -> Mask:
        wanted = set(levels)
        return np.array([*(level in wanted for level in self.levels), False])[self.codes]

    def compact(self) -> "Factor":
        """Without the levels that no row has."""
        used = np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:] > 0
        codes = np.append(np.cumsum(used) - 1, -1)[self.codes]
        return Factor(tuple(self.levels[i] for i in np.flatnonzero(used)), codes)


def factor_of(labels: Sequence[str], levels: Iterable[str] | None = None) -> Factor:
    """Unless `levels` are given they are sorted, numbers by size. Other labels get no level."""
    order = tuple(sorted(set(labels) - {""}, key=_naturally) if levels is None else levels)
    index = {level: code for code, level in enumerate(order)}
    return Factor(order, np.array([index.get(label, -1) for label in labels], dtype=np.intp))


def number_in(label: str) -> float | None:
    try:
        value = float(label.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _naturally(label: str) -> tuple[float, str]:
    value = number_in(label)
    return math.inf if value is None else value, label


@dataclass(frozen=True)
class Cells:
    people: tuple[str, ...]
    within: Mapping[str, tuple[str, ...]]
    """Each factor's levels, in the order of the axes."""
    between: Mapping[str, Factor]
    """One row for each person."""
    means: Floats
    """(people, *within); NaN where there is no answer."""
    counts: Floats

    def levels(self, name: str) -> tuple[str, ...]:
        return self.within[name] if name in self.within else self.between[name].levels

    def missing(self) -> list[tuple[str, str]]:
        """Each empty cell: whose it is, and its levels in words."""
        return [
            (self.people[person], self.named(place))
            for person, *place in np.argwhere(self.counts == 0)
        ]

    def complete(self) -> "Cells":
        """Only the people who have no empty cell."""
        kept = np.asarray((self.counts > 0).all(axis=tuple(range(1, self.counts.ndim))))
        return replace(
            self,
            people=tuple(self.people[i] for i in np.flatnonzero(kept)),
            between={name: group[kept].compact() for name, group in self.between.items()},
            means=self.means[kept],
            counts=self.counts[kept],
        )

    def scores(self, at: Mapping[str, str]) -> Floats:
        """One mean for each person who saw these levels, over the other factors."""
        rows = np.ones(len(self.people), dtype=bool)
        for name in self.between.keys() & at.keys():
            rows &= self.between[name].among([at[name]])
        place = [
            levels.index(at[name]) if name in at else slice(None)
            for name, levels in self.within.items()
        ]
        values = self.means[(slice(None), *place)][rows]
        return np.asarray(values.mean(axis=tuple(range(1, values.ndim))))

    def named(self, place: Sequence[int]) -> str:
        pairs = zip(self.within.items(), place, strict=True)
        return ", ".join(f"{name}={levels[code]}" for (name, levels), code in pairs)


def cells_of(
    people: Factor, values: Floats, within: Mapping[str, Factor], between: Mapping[str, Factor]
) -> Cells:
    """Repetitions are averaged. A value of NaN is no answer, but its row's levels still count."""
    if not len(values):
        raise DesignError("no answer has a level of every factor")
    people = people.compact()
    within = {name: factor.compact() for name, factor in within.items()}
    shape = (len(people.levels), *(len(factor.levels) for factor in within.values()))
    if math.prod(shape) > _MOST_CELLS:
        sizes = " × ".join(f"{len(factor.levels)} {name}" for name, factor in within.items())
        raise DesignError(f"{sizes} are too many cells; check that each column is a factor")
    given = ~np.isnan(values)
    flat = np.ravel_multi_index((people.codes, *(f.codes for f in within.values())), shape)[given]
    counts = np.bincount(flat, minlength=math.prod(shape)).reshape(shape).astype(float)
    sums = np.bincount(flat, values[given], minlength=math.prod(shape)).reshape(shape)
    return Cells(
        people.levels,
        {name: factor.levels for name, factor in within.items()},
        {name: _group_of(people, name, factor.compact()) for name, factor in between.items()},
        np.divide(sums, counts, out=np.full(shape, np.nan), where=counts > 0),
        counts,
    )


def _group_of(people: Factor, name: str, factor: Factor) -> Factor:
    codes = np.zeros(len(people.levels), dtype=np.intp)
    codes[people.codes] = factor.codes
    strays = np.flatnonzero(codes[people.codes] != factor.codes)
    if len(strays):
        row = int(strays[0])
        both = f"{factor.label(row)!r} and {factor.levels[codes[people.codes[row]]]!r}"
        raise DesignError(
            f"{people.label(row)} has both {both} for {name}; a factor between participants has "
            "one level for each of them, so correct that, or name it as a factor within"
        )
    return Factor(factor.levels, codes)
