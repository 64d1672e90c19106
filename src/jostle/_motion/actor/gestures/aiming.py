"""Where a gesture is directed, smoothed, and as the figure finds it in place of the character."""

import cmath
import math

import numpy as np

from jostle._core.compiled import routine
from jostle._core.vec import Record, Vec, fade, vec
from jostle._motion.actor.figure import clamp, follow, way

SHOULDER_M, EYES_M = 1.42, 1.633
"""The figure's heights."""
BUILD = np.dtype(
    [
        ("shoulder_m", "f8"),  # the character's heights, in the figure's metres
        ("eyes_m", "f8"),
        ("arm", "f8"),  # the length of its arm, over the figure's
        ("broader_m", "f8"),  # by which its shoulder is further out than the figure's
        ("stout", "f8"),  # from 0 for a person's trunk, to 1 for one as wide as it is tall
    ],
    align=True,
)

_MOST_DEG, _SHOWS_DEG = 120.0, 140.0


@routine
def bearing(point: Vec, place: complex, height_m: float, heading: float) -> Vec:
    """Degrees to the left and down from a height above a place, and the metres over the floor."""
    line = (complex(point[2], point[0]) - place) * way(-heading)
    down = math.atan2(height_m - point[1], abs(line) + 1e-6)
    return math.degrees(cmath.phase(line)), math.degrees(down), abs(line)


@routine
def in_view(left_deg: float, last_deg: float) -> float:
    """A point that passes behind is kept over one shoulder until it shows over the other."""
    if abs(left_deg) > _SHOWS_DEG and abs(last_deg) > 60.0:
        return math.copysign(_MOST_DEG, last_deg)
    return clamp(left_deg, -_MOST_DEG, _MOST_DEG)


@routine
def directed(order: Record, build: Record, place: complex, heading: float) -> Vec:
    if not (order.has_aim or order.has_at):
        return 0.0, 0.0, 5.0
    point = vec(order.aim, 0) if order.has_aim else vec(order.at, 0)
    return bearing(point, place, build.shoulder_m, heading)


@routine
def _set(spring: Record, value: float) -> None:
    spring[0], spring[1] = value, 0.0


@routine
def begin_aiming(p: Record, order: Record, build: Record, place: complex, heading: float) -> None:
    left, down, far_m = directed(order, build, place, heading)
    _set(p.strength, order.intensity)
    _set(p.aimed, 1.0 * order.has_aim)
    _set(p.placed, 1.0 * order.has_at)
    _set(p.aside, in_view(left, 0.0))
    _set(p.down, down)
    _set(p.near, 1.0 / max(far_m, 0.3))
    for axis in range(3):
        _set(p.spot[axis], order.at[0, axis])


@routine
def keep_aiming(p: Record, build: Record, place: complex, heading: float, dt_s: float) -> None:
    order = p.order
    left, down, far_m = directed(order, build, place, heading)
    follow(p.strength, order.intensity, 0.3, dt_s)
    follow(p.aimed, 1.0 * order.has_aim, 0.25, dt_s)
    follow(
        p.aside, clamp(in_view(left, p.aside[0]) - p.aside[0], -60.0, 60.0) + p.aside[0], 0.18, dt_s
    )
    follow(p.down, down, 0.18, dt_s)
    follow(p.near, 1.0 / max(far_m, 0.3), 0.18, dt_s)
    if order.has_at:
        off_m = 0.0
        for axis in range(3):
            if p.placed[0] < 1e-3:
                _set(p.spot[axis], order.at[0, axis])
            off_m += abs(order.at[0, axis] - p.spot[axis, 0])
        for axis in range(3):
            follow(p.spot[axis], order.at[0, axis], 0.04 + 0.14 * fade(off_m, 0.4, 0.05), dt_s)
    follow(p.placed, 1.0 * order.has_at, 0.18, dt_s)


@routine
def aim_of(p: Record, place: complex, heading: float) -> Vec:
    """In the world, where it is to the figure's shoulders as its aim is to the character's."""
    far_m = 1.0 / max(p.near[0], 1e-3)
    spot = place + far_m * way(heading + math.radians(p.aside[0]))
    drop_m = far_m * math.tan(math.radians(clamp(p.down[0], -85.0, 85.0)))
    return spot.imag, SHOULDER_M - drop_m, spot.real
