"""Repeated-measures, mixed and between-participants ANOVA, with any number of factors.

Each within effect is projected on orthonormal contrasts, and the result is regressed on the
groups, coded to sum to zero. So each has its own error term, as in R's afex and car.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from itertools import combinations, product
from typing import Literal

import numpy as np
from scipy.special import chdtrc, fdtrc

from jostle._apps.study.stats.cells import Cells, DesignError, Floats

Term = tuple[str, ...]
_ROUNDING = 1e-26  # a sum of squares under this share of the data's is only rounding error


@dataclass(frozen=True)
class Effect:
    """None is not defined: F where the error is zero, sphericity with one degree of freedom."""

    ss: float
    ss_error: float
    df1: int
    df2: int
    F: float | None
    p: float | None
    gg_epsilon: float | None
    p_gg: float | None
    hf_epsilon: float | None
    """Not capped, though `p_hf` takes it as 1 at most."""
    p_hf: float | None
    mauchly_w: float | None
    mauchly_p: float | None
    """An approximation, which as in R can pass 1 where there are few people."""
    partial_eta_sq: float | None
    generalized_eta_sq: float | None

    def is_corrected(self, alpha: float = 0.05) -> bool:
        """Whether to report Greenhouse-Geisser: Mauchly's test rejects, or cannot be made."""
        return self.p_gg is not None and (self.mauchly_p is None or self.mauchly_p < alpha)

    def reported_p(self, alpha: float = 0.05) -> float | None:
        return self.p_gg if self.is_corrected(alpha) else self.p


def anova(cells: Cells, ss_type: Literal[2, 3] = 3) -> dict[str, Effect]:
    """Keyed like `A:B`: the factors between, then those within, each in the order given."""
    _check(cells)
    columns = {term: _group_columns(cells, term) for term in _terms(list(cells.between))}
    whole = np.linalg.qr(np.hstack(list(columns.values())))[0]
    tested = {term: _own_space(columns, term, ss_type) for term in columns}
    df = len(cells.people) - whole.shape[1]
    floor = _ROUNDING * float(np.square(cells.means).sum())
    centred = cells.means - cells.means.mean()

    strata = {}
    for term in _terms(list(cells.within)):
        scores = _contrasted(cells, centred, term)
        residuals = scores - whole @ (whole.T @ scores)
        spread = np.square(np.linalg.svd(residuals, compute_uv=False))
        strata[term] = scores, spread * (spread.sum() > floor)
    all_error = sum(float(spread.sum()) for _, spread in strata.values())

    effects = {}
    for (term, (scores, spread)), (groups, space) in product(strata.items(), tested.items()):
        if not term and not groups:
            continue
        ss = float(np.square(space.T @ scores).sum())
        ss, error, size = ss * (ss > floor), float(spread.sum()), scores.shape[1]
        df1, df2 = space.shape[1] * size, df * size
        f = ss / df1 / (error / df2) if error else None
        gg, hf = _epsilons(spread, size, df)
        w, w_p = _mauchly(spread, size, df, cells.means[0].size)
        effects[":".join(groups + term)] = Effect(
            ss=ss,
            ss_error=error,
            df1=df1,
            df2=df2,
            F=f,
            p=_tail(f, df1, df2, 1.0),
            gg_epsilon=gg,
            p_gg=_tail(f, df1, df2, gg),
            hf_epsilon=hf,
            p_hf=_tail(f, df1, df2, hf),
            mauchly_w=w,
            mauchly_p=w_p,
            partial_eta_sq=ss / (ss + error) if ss + error else None,
            generalized_eta_sq=ss / (ss + all_error) if ss + all_error else None,
        )
    return dict(sorted(effects.items(), key=lambda each: each[0].count(":")))


def _check(cells: Cells) -> None:
    if not cells.within and not cells.between:
        raise DesignError("there is no factor to compare; name one")
    if gaps := cells.missing():
        raise DesignError(f"{gaps[0][0]} has no answer for {gaps[0][1]}; every cell needs one")
    if len(cells.people) < 2:
        count = "is one participant" if cells.people else "are no participants"
        raise DesignError(f"there {count}; an ANOVA needs two or more")
    for name in (*cells.between, *cells.within):
        if len(cells.levels(name)) < 2:
            raise DesignError(f"{name} has the one level {cells.levels(name)[0]!r}; leave it out")
    groups = cells.between.values()
    filled = set(zip(*(group.codes.tolist() for group in groups), strict=True))
    for codes in product(*(range(len(group.levels)) for group in groups)):
        if codes and codes not in filled:
            pairs = zip(cells.between.items(), codes, strict=True)
            named = ", ".join(f"{name}={group.levels[code]}" for (name, group), code in pairs)
            raise DesignError(f"nobody is in the group {named}; every combination needs someone")
    if len(cells.people) <= len(filled):
        raise DesignError("each group has one participant; an ANOVA needs more in at least one")


def _terms(names: Sequence[str]) -> Iterator[Term]:
    for count in range(len(names) + 1):
        yield from combinations(names, count)


@cache
def _contrasts(levels: int) -> Floats:
    """(levels, levels - 1): orthonormal columns that each sum to zero."""
    return np.asarray(np.linalg.qr(np.ones((levels, 1)), mode="complete")[0][:, 1:])


def _contrasted(cells: Cells, values: Floats, term: Term) -> Floats:
    """(people, the term's degrees of freedom)."""
    for name, levels in cells.within.items():
        count = len(levels)
        weights = _contrasts(count) if name in term else np.full((count, 1), count**-0.5)
        values = np.moveaxis(values, 1, -1) @ weights
    return values.reshape(len(values), -1)


def _group_columns(cells: Cells, term: Term) -> Floats:
    count = len(cells.people)
    coded = (_contrasts(len(cells.levels(name)))[cells.between[name].codes] for name in term)
    return reduce(
        lambda a, b: (a[:, :, None] * b[:, None, :]).reshape(count, -1), coded, np.ones((count, 1))
    )


def _own_space(columns: dict[Term, Floats], term: Term, ss_type: int) -> Floats:
    """An orthonormal basis of what a term adds to all others (III), or those without it (II)."""
    before = [
        each
        for other, each in columns.items()
        if other != term and (ss_type == 3 or not set(term) <= set(other))
    ]
    basis = np.linalg.qr(np.hstack([*before, columns[term]]))[0]
    return np.asarray(basis[:, -columns[term].shape[1] :])


def _epsilons(spread: Floats, size: int, df: int) -> tuple[float | None, float | None]:
    """Greenhouse-Geisser, and Huynh-Feldt with Lecoutre's correction, from the eigenvalues."""
    if size < 2 or not spread.any():
        return None, None
    gg = 1 / (size * float(np.square(spread / spread.sum()).sum()))
    room = df - size * gg
    return gg, ((df + 1) * size * gg - 2) / (size * room) if room > 1e-9 else None


def _mauchly(spread: Floats, size: int, df: int, cells: int) -> tuple[float | None, float | None]:
    """Undefined where the covariance is singular, as it is with fewer people than contrasts."""
    if size < 2 or df < size or spread.min() <= 1e-12 * spread.max():
        return None, None
    log_w = min(float(np.log(spread / spread.mean()).sum()), 0.0)
    rho = 1 - (2 * size**2 + size + 2) / (6 * size * df)
    # Anderson's expansion has 3 * size here. R has 3 * cells, and people compare us with R.
    second = (size + 2) * (size - 1) * (size - 2) * (2 * size**3 + 6 * size**2 + 3 * cells + 2)
    second_weight = second / (288 * (df * size * rho) ** 2)
    z, freedom = -df * rho * log_w, size * (size + 1) / 2 - 1
    near, far = chdtrc(freedom, z), chdtrc(freedom + 4, z)
    return math.exp(log_w), float(near + second_weight * (far - near))


def _tail(f: float | None, df1: int, df2: int, epsilon: float | None) -> float | None:
    if f is None or epsilon is None:
        return None
    return float(fdtrc(df1 * min(epsilon, 1.0), df2 * min(epsilon, 1.0), f))
