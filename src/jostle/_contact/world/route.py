"""The way that characters take through a set, planned for a whole take before it is solved.

A rotation copy scales a path with the legs, and so arrives nowhere. The plan shifts each trunk and
each foot, so that the character stands, sits and leans on what the performer did.
A foot's shift changes only while it is lifted, so strides stretch and nothing slides. Wherever the
shifted body is still in the set, a goal is added that takes it out, and the shifts are found again.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from jostle._contact.lookahead import upsampled
from jostle._contact.pairing import Pairing
from jostle._contact.solver.route import level_route
from jostle._contact.world.bearings import Furnished
from jostle._contact.world.shift_paths import ShiftPaths
from jostle._contact.world.walker import TRUNK, Walker
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.clip import Clip
from jostle._core.easing import smoothstep
from jostle._core.vec import Record

_ROUNDS, _POSED_AGAIN = 10, (0, 5)
_TOGETHER_M, _APART_M = 1.0, 1.8
_TOGETHER_WEIGHT = 5.0


def plan_routes(
    pairings: Sequence[Pairing],
    rows: Ints,
    fps: float,
    room: Furnished,
    planted: Callable[[Record], list[Clip]],
) -> Record:
    """(rows, bodies) of `ROUTE`. `planted` gives the rotation copies with their feet on routes."""
    walkers = [Walker(who, pairing, rows, fps, room) for who, pairing in enumerate(pairings)]
    copies = planted(_routes(walkers, np.zeros((len(rows), len(walkers), 3, 3))))
    paths = ShiftPaths(len(rows), len(walkers))
    for walker, copy in zip(walkers, copies, strict=True):
        walker.set_out(copy, paths)
    for a, b in combinations(walkers, 2):
        near = smoothstep(np.linalg.norm(a.pelvis - b.pelvis, axis=1), _APART_M, _TOGETHER_M)
        paths.pull_level({a.who: TRUNK, b.who: -TRUNK}, np.zeros(3), _TOGETHER_WEIGHT * near)
    for number in range(_ROUNDS):
        aimed = paths.fork()
        for walker in walkers:
            walker.aim(aimed)
        shifts = aimed.solved()
        if number in _POSED_AGAIN and any(walker.seat.sits.any() for walker in walkers):
            for walker, posed in zip(walkers, planted(_routes(walkers, shifts)), strict=True):
                walker.seat.pose(posed, shifts[:, walker.who])
        for walker in walkers if number < _ROUNDS - 1 else ():
            walker.mend(shifts[:, walker.who], paths, is_first=number == 0)
    return _routes(walkers, shifts)


def _routes(walkers: Sequence[Walker], shifts: Floats) -> Record:
    return np.stack([walker.route(shifts[:, walker.who]) for walker in walkers], axis=1)


def routes_in_every_frame(routes: Record, every: int, frames: int) -> Record:
    """From those of every so many frames, as far as the last pass needs them."""
    result = level_route(frames, routes.shape[1])
    for field in ("lead", "level", "foothold", "tilt"):
        values = upsampled(routes[field].reshape(len(routes), -1), every, frames)
        result[field] = values.reshape(result[field].shape)
    result["tilt"] = quat.unit(result["tilt"])
    return result
