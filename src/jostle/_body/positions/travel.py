"""Where a body went whose points are given from its hips: what it stands on stays put."""

import math

import numpy as np

from jostle._body.positions.landmarks import (
    ANKLE,
    BALL,
    HIP,
    KNEE,
    SHOULDER,
    SIDE,
    TOE_TIP,
    WRIST,
    Tracks,
    middle,
    norms,
)
from jostle._core.arrays import Floats
from jostle._core.compiled import realtime, routine
from jostle._core.vec import ZERO, Record, along, length, put, scale, sub, vec

SUPPORTS = (ANKLE, BALL, TOE_TIP, KNEE, WRIST, HIP, SHOULDER)
_THICKNESS_M = (0.075, 0.022, 0.018, 0.05, 0.03, 0.09, 0.06)
_TIED_M, _SAME_M_S, _LATELY_S = 0.015, 0.2, 0.2
_GRAVITY_M_S2, _LEAP_M_S, _ALOFT_M = 9.81, 3.5, 0.015
_FIXED_M, NEAR_ORIGIN_M = 0.015, 0.4

TRAVEL = np.dtype(
    [
        ("shift", "f8", (1, 3)),  # to be added to every point
        ("velocity", "f8", (1, 3)),  # lately over the floor, and just now upwards
        ("last", "f8", (2 * len(SUPPORTS), 3)),
        ("warm", "?"),
    ],
    align=True,
)


def _wander(track: Floats) -> float:
    return float(np.quantile(norms(track - np.median(track, axis=0)), 0.9))


def feet_move(tracks: Tracks) -> bool:
    return min(_wander(tracks["leftFoot"]), _wander(tracks["rightFoot"])) > _FIXED_M


def is_pinned(tracks: Tracks) -> bool:
    """Whether the hips are held at the origin, or exactly still while the feet move about."""
    roots = [middle(tracks, "UpperLeg"), *([tracks["hips"]] if "hips" in tracks else [])]
    least = min(map(_wander, roots))
    if norms(roots[0]).max() < NEAR_ORIGIN_M:
        return least < 3 * _FIXED_M
    return least < 1e-4 and feet_move(tracks)


@routine
def underside(has: Record, points: Floats) -> float:
    """The level of the lowest flesh."""
    lowest = math.inf
    for k in range(2 * len(SUPPORTS)):
        mark = SUPPORTS[k // 2] + SIDE * (k % 2)
        if has[mark]:
            lowest = min(lowest, points[mark, 1] - _THICKNESS_M[k // 2])
    return lowest


@routine
def travel_on(travel: Record, has: Record, points: Floats, dt_s: float) -> None:
    """Move the shift on by a frame. The body falls no faster than gravity, so it can jump."""
    lowest, before, shift = underside(has, points), vec(travel.velocity, 0), vec(travel.shift, 0)
    total, velocity = 0.0, ZERO
    for k in range(2 * len(SUPPORTS)):
        mark = SUPPORTS[k // 2] + SIDE * (k % 2)
        if has[mark]:
            back = scale(sub(vec(travel.last, k), vec(points, mark)), 1.0 / dt_s)
            height = points[mark, 1] - _THICKNESS_M[k // 2] - lowest
            # A swinging foot may be as low as the other, but would turn the body right round.
            change = length((back[0] - before[0], 0.0, back[2] - before[2])) / _SAME_M_S
            weight = math.exp(-max(height / _TIED_M - 1.0, 0.0)) / (1.0 + change * change)
            total, velocity = total + weight, along(velocity, back, weight)
            put(travel.last, k, vec(points, mark))
    if not travel.warm:
        put(travel.shift, 0, (shift[0], -lowest, shift[2]))
        put(travel.velocity, 0, ZERO)
        travel.warm = True
        return
    falling = shift[1] + (min(before[1], _LEAP_M_S) - _GRAVITY_M_S2 * dt_s) * dt_s
    level = max(falling, -lowest)
    velocity = before if level + lowest > _ALOFT_M else scale(velocity, 1.0 / total)
    velocity = (velocity[0], (level - shift[1]) / dt_s, velocity[2])
    put(travel.shift, 0, along(shift, velocity, dt_s))
    # One frame's speed is a poor guide: feet that spring apart would carry the body off.
    lately = along(velocity, sub(before, velocity), math.exp(-dt_s / _LATELY_S))
    put(travel.velocity, 0, (lately[0], velocity[1], lately[2]))


@realtime
def travel_frames(
    travels: Record, has: Record, points: Floats, dt_s: float, shifts: Floats
) -> None:
    for frame in range(len(points)):
        travel_on(travels[0], has, points[frame], dt_s)
        put(shifts, frame, vec(travels[0].shift, 0))
