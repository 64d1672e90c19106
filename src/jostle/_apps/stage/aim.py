"""Whether a throw or a kick arrives, from skill and geometry. Every figure is ours.

A ball leaves at an angle to its aim that is normally distributed, and more widely the less the
skill. It arrives if that angle is within what the mark fills of the player's view.
"""

import math
from dataclasses import dataclass
from random import Random
from statistics import NormalDist
from typing import Literal

import numpy as np

from jostle._apps.stage.places import LEVEL, UP, apart_m, left_of, way_to
from jostle._core.arrays import Floats
from jostle._core.directions import way_of

BALL_RADIUS_M = {"ball": 0.05, "football": 0.11}

_SPREAD_DEG = {"throw": (0.5, 9.0), "shoot": (2.0, 30.0), "pass": (1.0, 14.0)}
"""The standard deviation at skill 1, and how much more it is at skill 0."""
_SPEED_M_S = {"throw": 5.0, "shoot": 8.0, "pass": 4.5}
_PLAIN_MISS_M, _WIDEST_MISS_M = 0.4, 1.2  # beyond the edge, so that no miss looks like a hit
_STEEPEST = 0.7  # a ball that climbs faster goes through the kicker's knee
_RUN_ON_M = 2.6
_IN_NET_M = 0.7
_NORMAL = NormalDist()


@dataclass(frozen=True, eq=False)
class Mark:
    """What a ball is sent at."""

    centre: Floats
    half_width_m: float
    does: Literal["yields", "rebounds", "nets", "keeps"]
    """To a ball that arrives: lets it on, sends it back, holds it in a net, or takes it."""
    facing_deg: float | None = None
    """Of a flat mark, which is narrower from the side."""
    top_m: float = 0.0
    """Of a net."""


@dataclass(frozen=True, eq=False)
class Flight:
    arrives: bool
    lands: Floats
    """Where the ball is when the action is resolved."""
    rests: Floats


def flight_s(kind: str, stand: Floats, mark: Mark) -> float:
    return max(apart_m(stand, mark.centre) / _SPEED_M_S[kind], 0.4)


def chance(kind: str, stand: Floats, mark: Mark, skill: float) -> float:
    return 2.0 * _NORMAL.cdf(_allowed(kind, stand, mark, skill)) - 1.0


def attempt(
    kind: str,
    stand: Floats,
    mark: Mark,
    skill: float,
    radius_m: float,
    random: Random,
    arrives: bool | None = None,
) -> Flight:
    """One try. Given `arrives`, only where it lands is left to chance."""
    odds, draw, side = chance(kind, stand, mark, skill), random.random(), random.choice((-1, 1))
    if arrives is None:
        arrives = draw < odds
    else:
        draw = draw * odds if arrives else odds + draw * (1.0 - odds)
    error = _NORMAL.inv_cdf(min(0.5 + 0.5 * draw, 1.0 - 1e-9))
    off_m = mark.half_width_m * error / max(_allowed(kind, stand, mark, skill), 1e-6)
    if not arrives:
        off_m = min(off_m + _PLAIN_MISS_M, mark.half_width_m + _WIDEST_MISS_M)
    else:
        off_m *= 0.0 if mark.does == "keeps" else 0.7
    front = way_to(mark.centre, stand) if mark.facing_deg is None else way_of(mark.facing_deg)
    lands = mark.centre + side * off_m * left_of(front)
    is_steep = mark.top_m + _PLAIN_MISS_M > _STEEPEST * apart_m(stand, lands)
    if mark.does == "nets" and not arrives and is_steep:  # it misses by the far post instead
        side = 1 if (mark.centre - stand) @ left_of(front) > 0.0 else -1
        lands = mark.centre + side * off_m * left_of(front)
    rests = lands + _run_on_m(mark, arrives) * way_to(stand, lands)
    if mark.does == "nets":  # the side netting turns it, from within or without
        across_m = side * float((rests - mark.centre) @ left_of(front))
        if arrives:
            across_m = float(np.clip(across_m, -0.8 * mark.half_width_m, 0.8 * mark.half_width_m))
            rests = mark.centre - _IN_NET_M * front + side * across_m * left_of(front)
        else:
            # From the side, a ball that is only wide is seen through the net, like a goal.
            lands = lands * LEVEL + (mark.top_m + _PLAIN_MISS_M) * UP
            rests += side * max(mark.half_width_m + _PLAIN_MISS_M - across_m, 0.0) * left_of(front)
    return Flight(arrives, lands, rests * LEVEL + radius_m * UP)


def _allowed(kind: str, stand: Floats, mark: Mark, skill: float) -> float:
    """Half of what the mark fills of the view, in standard deviations."""
    width_m = mark.half_width_m
    if mark.facing_deg is not None:
        width_m *= max(float(way_of(mark.facing_deg) @ way_to(mark.centre, stand)), 0.0)
    least, more = _SPREAD_DEG[kind]
    filled_deg = math.degrees(math.atan2(width_m, apart_m(stand, mark.centre)))
    return filled_deg / (least + more * (1.0 - skill))


def _run_on_m(mark: Mark, arrives: bool) -> float:
    return {"yields": 1.1, "rebounds": -0.9}.get(mark.does, 0.0) if arrives else _RUN_ON_M
