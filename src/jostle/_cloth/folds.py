"""The folds of one region, as a height over distances along and across its control curve.

Larboulette and Cani sweep one profile straight across the region, which reads as corrugated pipe.
Here each wave is a ridge with its own course and reach, and some fork. With no irregularity the
two are the same.
"""

import math
import random
from dataclasses import dataclass

import numpy as np

from jostle._cloth.placement import Placement
from jostle._core.arrays import Floats
from jostle._core.easing import smoothstep

_STAGES = 3  # of a spread that travels; each costs a morph target
_PINCH = 5.0
_MERGE = 2.0  # ridges meet as this norm of their heights, which leaves a crease between them


@dataclass(frozen=True)
class Ridge:
    """Across the region, distances are shares of half its width."""

    along_m: float
    crest: float
    """Where across the region it is highest."""
    reach: tuple[float, float]
    """From there to its two tips."""
    slope_m: float
    bend_m: float
    sway_m: float
    phase: float
    half_width_m: float
    skew: float
    height: float
    stage: int


@dataclass(frozen=True)
class Folds:
    placement: Placement
    ridges: tuple[Ridge, ...]
    stages: int
    """Groups of ridges that rise one after another."""


def folds_of(placement: Placement) -> Folds:
    """The same in every Python: of its random numbers, only `random` is promised to repeat."""
    source, wild = random.Random(placement.seed), placement.irregularity

    def jitter(size: float) -> float:
        return wild * size * (2.0 * source.random() - 1.0)

    count = max(1, round(placement.length_m / placement.wavelength_m))
    gaps = np.array([1.0 + jitter(0.35) for _ in range(count)])
    gaps *= placement.length_m / gaps.sum()
    middles = np.cumsum(gaps) - 0.5 * gaps - 0.5 * placement.length_m
    stages = _stages(placement, count)
    wave = placement.length_m / count
    side = 1.0 if source.random() < 0.5 else -1.0
    is_centred = placement.spread in ("even", "middle")
    ridges = []
    for along, gap, stage in zip(middles.tolist(), gaps.tolist(), stages, strict=True):
        # A squeezed tube buckles in diamonds: neighbours lean and lie to opposite sides.
        side = -side
        outer = wild * is_centred * (2.0 * along / placement.length_m) ** 2
        crest = side * (0.2 * wild + jitter(0.14))
        reach = [(1.0 - 0.2 * outer - abs(jitter(0.3))) * (1.0 - way * crest) for way in (-1, 1)]
        main = Ridge(
            along_m=along,
            crest=crest,
            reach=(reach[0], reach[1]),
            slope_m=wave * (side * 0.5 * wild + jitter(0.4)),
            bend_m=wave * jitter(0.45),
            sway_m=wave * jitter(0.08),
            phase=math.tau * source.random(),
            half_width_m=gap * (0.5 + 0.3 * wild + 0.1 * outer),
            skew=jitter(0.25),
            height=math.sqrt(gap / wave) * (1.0 - 0.55 * outer) * (1.0 + jitter(0.2)),
            stage=stage,
        )
        ridges.append(main)
        if source.random() < 0.8 * wild:
            ridges.append(_fork(main, -side, wave, [source.random() for _ in range(4)]))
    return Folds(placement, tuple(ridges), max(stages) + 1)


def heights(folds: Folds, along_m: Floats, across_m: Floats) -> Floats:
    """(points, stages), about 1 on a crest. Never negative: cloth leaves the body, outwards."""
    placement, wild = folds.placement, folds.placement.irregularity
    across = across_m / (0.5 * placement.width_m)
    along = straightened(placement, along_m, across_m)
    powers = np.zeros((len(along), folds.stages))
    for ridge in folds.ridges:
        out = (across - ridge.crest) / np.where(across < ridge.crest, *ridge.reach)
        near = np.flatnonzero(np.abs(out) < 1.0)
        at, taper = across[near], (1.0 - out[near] ** 2) ** 1.4
        course = ridge.along_m + (ridge.slope_m + ridge.bend_m * at) * at
        course += ridge.sway_m * np.sin(5.0 * at + ridge.phase)
        narrowing = 1.0 - 0.25 * wild * (1.0 - taper)
        off = np.clip((along[near] - course) / (ridge.half_width_m * narrowing), -1.0, 1.0)
        off += ridge.skew * (1.0 - off**2)
        # A tight crest between hollow flanks reads as cloth, and a full one as a roll of fat.
        wave = (0.5 + 0.5 * np.cos(np.pi * off)) / (1.0 + _PINCH * wild * off**2)
        powers[near, ridge.stage] += (ridge.height * taper * wave) ** _MERGE
    total = powers.sum(axis=1, keepdims=True)
    to_end = (0.5 * placement.length_m - np.abs(along)) / placement.wavelength_m
    border = smoothstep(to_end / (0.8 * wild + 1e-9)) * (np.abs(across) < 1.0)
    return np.asarray(powers * (total + 1e-30) ** (1.0 / _MERGE - 1.0) * border[:, None])


def straightened(placement: Placement, along_m: Floats, across_m: Floats) -> Floats:
    """Where on the control curve a point's fold crosses it, once tilt, bow and fan are undone."""
    half = 0.5 * placement.width_m
    out = np.minimum(np.square(across_m / half), 1.0)
    shift = math.tan(math.radians(placement.tilt_deg)) * across_m + placement.bow * half * out
    return np.asarray((along_m - shift) / (1.0 + placement.fan * out))


def extent_m(placement: Placement) -> float:
    """How far from the middle the region reaches along its bone."""
    slant = abs(math.tan(math.radians(placement.tilt_deg))) + abs(placement.bow)
    return 0.5 * (placement.length_m * (1.0 + max(placement.fan, 0.0)) + placement.width_m * slant)


def _fork(main: Ridge, side: float, wave_m: float, draws: list[float]) -> Ridge:
    """A lesser ridge that leaves the main one towards the side on which that is short."""
    turn = math.copysign(wave_m * (0.7 + 0.5 * draws[0]), -main.slope_m)
    crest = side * (0.35 + 0.2 * draws[1])
    inner, outer = abs(crest) + 0.15, (1.0 - abs(crest)) * (0.75 + 0.25 * draws[2])
    return Ridge(
        along_m=main.along_m,
        crest=crest,
        reach=(inner, outer) if side > 0 else (outer, inner),
        slope_m=main.slope_m + turn,
        bend_m=main.bend_m,
        sway_m=main.sway_m,
        phase=main.phase,
        half_width_m=0.75 * main.half_width_m,
        skew=-main.skew,
        height=main.height * (0.4 + 0.25 * draws[3]),
        stage=main.stage,
    )


def _stages(placement: Placement, count: int) -> list[int]:
    """For each wave, when it rises."""
    index = np.arange(count)
    from_ends = np.minimum(index, index[::-1])
    rank = {
        "even": 0 * index,
        "start": index,
        "end": index[::-1],
        "both": from_ends,
        "middle": from_ends.max() - from_ends,
    }[placement.spread]
    ranks = int(rank.max()) + 1
    return [int(each) * min(_STAGES, ranks) // ranks for each in rank]
