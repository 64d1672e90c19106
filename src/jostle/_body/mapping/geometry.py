"""Single directions and 3×3 turns, for which the batched quaternion routines are too slow."""

import math

import numpy as np

from jostle._core.arrays import Floats

X, Y, Z = np.eye(3)
AXES = {"+X": X, "-X": -X, "+Y": Y, "-Y": -Y, "+Z": Z, "-Z": -Z}
OUTWARD = {"left": X, "right": -X}


def length(v: Floats) -> float:
    return math.sqrt(float(v @ v))


def direction(v: Floats) -> Floats:
    """At length 1; zero stays zero."""
    return v / max(length(v), 1e-30)


def cross(a: Floats, b: Floats) -> Floats:
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])


def across(v: Floats, axis: Floats) -> Floats:
    """The part of a vector that is square to a unit axis."""
    return v - float(v @ axis) * axis


def degrees(a: Floats, b: Floats) -> float:
    """The angle between two vectors; 0 if either is zero."""
    return math.degrees(math.atan2(length(cross(a, b)), float(a @ b)))


def degrees_about(axis: Floats, start: Floats, end: Floats) -> float:
    """The signed turn about a unit axis that takes `start` nearest to `end`."""
    a, b = across(start, axis), across(end, axis)
    return math.degrees(math.atan2(float(cross(a, b) @ axis), float(a @ b)))


def about(axis: Floats, angle_deg: float) -> Floats:
    """The turn about a unit axis."""
    x, y, z = axis.tolist()
    skew = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
    angle = math.radians(angle_deg)
    return np.asarray(np.eye(3) + math.sin(angle) * skew + (1 - math.cos(angle)) * (skew @ skew))


def arc(start: Floats, end: Floats) -> Floats:
    """The shortest turn from one direction to another."""
    axis = cross(direction(start), direction(end))
    if length(axis) < 1e-9:
        axis = cross(start, np.eye(3)[np.argmin(np.abs(start))])
    return about(direction(axis), degrees(start, end))


def standing(up: Floats, left: Floats) -> Floats:
    """The turn that takes `up` to +Y and `left` as near as it can to +X."""
    upright = arc(up, Y)
    return np.asarray(about(Y, degrees_about(Y, upright @ left, X)) @ upright)


def nearest_axis(v: Floats) -> str:
    index = int(np.argmax(np.abs(v)))
    return ("-" if v[index] < 0 else "+") + "XYZ"[index]


def snapped(v: Floats, within_deg: float) -> Floats:
    """The nearest coordinate axis if it is that close, else the vector's own direction."""
    axis = AXES[nearest_axis(v)]
    return axis if degrees(v, axis) <= within_deg else direction(v)


def nearest_turns(matrices: Floats) -> Floats:
    """(..., 3, 3): the rotations nearest to these matrices, such as sums of rotations."""
    u, _, vt = np.linalg.svd(matrices)
    u[..., 2] *= np.sign(np.linalg.det(u @ vt))[..., None]
    return np.asarray(u @ vt)


def ramp(value: float, start: float, end: float) -> float:
    """0 at `start`, 1 at `end`, and level beyond them."""
    return min(max((value - start) / (end - start), 0.0), 1.0)
