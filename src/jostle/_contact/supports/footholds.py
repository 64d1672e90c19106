"""Where feet stood, gathered into treads."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from jostle._body.grounding.supports import RESTING_H_S
from jostle._body.grounding.undersides import FEET, GRAVITY_H_S2, HANDS
from jostle._contact.supports.performance import Performance
from jostle._core.arrays import Bools, Floats
from jostle._core.series import runs_of

# Our own limits; lengths are in body heights.
_LEAST_S, _BEARS_S = 0.12, 0.08
_SAME_TREAD = 0.2
_OVERHEAD = 0.4  # of hands above the centre of mass
_UNDER = 0.5  # the y of a leg that can be stood on, in leg lengths


@dataclass(frozen=True, eq=False)
class Foothold:
    side: int
    start: int
    stop: int
    place: Floats
    """Metres: of the sole's lowest point."""

    @property
    def middle(self) -> int:
        return (self.start + self.stop) // 2


def footholds_in(take: Performance, is_seated: Bools) -> list[Foothold]:
    """In order of time. A raised foot counts if at some moment nothing lower bears the body."""
    body, found = take.body, []
    rests = np.linalg.norm(body.moves, axis=-1) < 1.5 * RESTING_H_S
    is_free = ~is_seated & (body.lift > -0.5 * GRAVITY_H_S2) & (body.trunk[:, 1] > 0.0)
    hangs = (body.heights[:, HANDS] > body.centre[:, 1:2] + _OVERHEAD).all(axis=1)
    for side in FEET:
        is_lower = body.heights < body.heights[:, side, None] - body.lowest_step / 2
        is_down = rests | (body.heights < body.lowest_step / 2)
        bears = is_free & ~(is_lower & is_down).any(axis=1) & (body.legs[:, side, 1] > _UNDER)
        bears &= body.flat[:, side] | ~hangs
        for start, stop in runs_of(rests[:, side] & ~is_seated, 1):
            place = np.median(body.places[start:stop, side], axis=0)
            is_borne = bears[start:stop].sum() >= body.samples_in(_BEARS_S)
            if stop - start >= body.samples_in(_LEAST_S) and (
                is_borne or place[1] < body.lowest_step
            ):
                found.append(Foothold(side, start, stop, place * take.height_m))
    return sorted(found, key=lambda each: each.start)


def treads_of(take: Performance, footholds: list[Foothold]) -> list[int]:
    """For each foothold, the number of the first on its tread, or -1 on the floor.

    Those on one level share a tread if they are close, or if one is the step after the other.
    """
    step_m = take.body.lowest_step * take.height_m
    places = np.array([each.place for each in footholds]).reshape(-1, 3)
    raised = np.flatnonzero(places[:, 1] > step_m)
    treads = np.full(len(places), -1)
    treads[raised] = raised
    apart = np.linalg.norm(places[raised, None, ::2] - places[raised, ::2], axis=-1)
    close = raised[np.argwhere(np.triu(apart < _SAME_TREAD * take.height_m, 1))].tolist()
    for a, b in (*pairwise(range(len(places))), *close):
        first, second = sorted(treads[[a, b]])
        if 0 <= first < second:
            levels_m = [places[treads == tread, 1].mean() for tread in (first, second)]
            if abs(levels_m[0] - levels_m[1]) < step_m:
                treads[treads == second] = first
    return [int(tread) for tread in treads]
