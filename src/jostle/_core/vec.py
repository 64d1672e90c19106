"""Vectors and xyzw quaternions as tuples, for compiled code."""

import math
from typing import Any, TypeAlias

from jostle._core.compiled import routine

Vec: TypeAlias = tuple[float, float, float]
Quat: TypeAlias = tuple[float, float, float, float]
Record: TypeAlias = Any
"""One element of a structured array, or a field of it. Compiled code takes it by reference."""

ZERO: Vec = (0.0, 0.0, 0.0)
UP: Vec = (0.0, 1.0, 0.0)
NO_TURN: Quat = (0.0, 0.0, 0.0, 1.0)


@routine
def vec(rows: Record, i: int) -> Vec:
    return (rows[i, 0] + 0.0, rows[i, 1] + 0.0, rows[i, 2] + 0.0)


@routine
def quat(rows: Record, i: int) -> Quat:
    return (rows[i, 0] + 0.0, rows[i, 1] + 0.0, rows[i, 2] + 0.0, rows[i, 3] + 0.0)


@routine
def put(rows: Record, i: int, value: Vec | Quat) -> None:
    for k in range(len(value)):
        rows[i, k] = value[k]


@routine
def add(a: Vec, b: Vec) -> Vec:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


@routine
def sub(a: Vec, b: Vec) -> Vec:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


@routine
def scale(a: Vec, k: float) -> Vec:
    return (a[0] * k, a[1] * k, a[2] * k)


@routine
def along(a: Vec, b: Vec, k: float) -> Vec:
    """a + k b."""
    return (a[0] + b[0] * k, a[1] + b[1] * k, a[2] + b[2] * k)


@routine
def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@routine
def cross(a: Vec, b: Vec) -> Vec:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


@routine
def length(a: Vec) -> float:
    return math.sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2])


@routine
def unit(a: Vec) -> Vec:
    """At length 1; zero stays zero."""
    k = 1.0 / math.sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2] + 1e-30)
    return (a[0] * k, a[1] * k, a[2] * k)


@routine
def basis(k: int) -> Vec:
    return (1.0 * (k == 0), 1.0 * (k == 1), 1.0 * (k == 2))


@routine
def multiply(a: Quat, b: Quat) -> Quat:
    """The rotation b, then a."""
    return (
        a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
        a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0],
        a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3],
        a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
    )


@routine
def inverse(q: Quat) -> Quat:
    return (-q[0], -q[1], -q[2], q[3])


@routine
def normalised(q: Quat) -> Quat:
    k = 1.0 / math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] + 1e-30)
    return (q[0] * k, q[1] * k, q[2] * k, q[3] * k)


@routine
def rotate(q: Quat, v: Vec) -> Vec:
    x = 2.0 * (q[1] * v[2] - q[2] * v[1])
    y = 2.0 * (q[2] * v[0] - q[0] * v[2])
    z = 2.0 * (q[0] * v[1] - q[1] * v[0])
    return (
        v[0] + q[3] * x + q[1] * z - q[2] * y,
        v[1] + q[3] * y + q[2] * x - q[0] * z,
        v[2] + q[3] * z + q[0] * y - q[1] * x,
    )


@routine
def from_rotvec(v: Vec) -> Quat:
    angle = math.sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2])
    if angle < 1e-6:
        return (0.5 * v[0], 0.5 * v[1], 0.5 * v[2], 1.0)
    k = math.sin(0.5 * angle) / angle
    return (v[0] * k, v[1] * k, v[2] * k, math.cos(0.5 * angle))


@routine
def to_rotvec(q: Quat) -> Vec:
    """Axis times angle, the short way round."""
    sine = math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + 1e-30)
    k = math.copysign(2.0 * math.atan2(sine, abs(q[3])) / sine, q[3])
    return (q[0] * k, q[1] * k, q[2] * k)


@routine
def between(a: Vec, b: Vec) -> Quat:
    """The shortest turn from one unit vector to another; opposites turn about any normal."""
    w = 1.0 + dot(a, b)
    axis = cross(a, b if w > 1e-12 else basis(0 if abs(a[0]) < 0.7 else 1))
    return normalised((axis[0], axis[1], axis[2], w))


@routine
def twist_angle(q: Quat, axis: Vec) -> float:
    """Radians, within ±π, of the part of a rotation that is about this unit axis."""
    sine = q[0] * axis[0] + q[1] * axis[1] + q[2] * axis[2]
    return 2.0 * math.atan2(sine if q[3] >= 0.0 else -sine, abs(q[3]))


@routine
def fade(value: float, full: float, none: float) -> float:
    """1 at `full` and beyond, 0 at `none` and beyond, and smooth between."""
    t = min(max((value - none) / (full - none), 0.0), 1.0)
    return t * t * (3.0 - 2.0 * t)
