"""Rotations as unit quaternions, xyzw, over any leading axes."""

import numpy as np
from numpy.typing import ArrayLike

from jostle._core.arrays import Floats

IDENTITY = np.array([0.0, 0.0, 0.0, 1.0])
IDENTITY.setflags(write=False)
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def identity(*shape: int) -> Floats:
    return np.tile(IDENTITY, (*shape, 1))


def unit(vectors: ArrayLike) -> Floats:
    """Vectors or quaternions scaled to length 1; zero stays zero."""
    v = np.asarray(vectors, dtype=float)
    return np.asarray(v / np.maximum(np.linalg.norm(v, axis=-1, keepdims=True), 1e-30))


def multiply(a: Floats, b: Floats) -> Floats:
    """The rotation b, then a."""
    ax, ay, az, aw = a[..., 0], a[..., 1], a[..., 2], a[..., 3]
    bx, by, bz, bw = b[..., 0], b[..., 1], b[..., 2], b[..., 3]
    return np.stack(
        [
            aw * bx + ax * bw + ay * bz - az * by,
            aw * by - ax * bz + ay * bw + az * bx,
            aw * bz + ax * by - ay * bx + az * bw,
            aw * bw - ax * bx - ay * by - az * bz,
        ],
        axis=-1,
    )


def inverse(q: Floats) -> Floats:
    return np.asarray(q * np.array([-1, -1, -1, 1], dtype=q.dtype))


def cross(a: Floats, b: Floats) -> Floats:
    """Of the first three components. On small arrays it is several times as quick as numpy's."""
    return np.asarray(a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1))


def rotate(q: Floats, vectors: ArrayLike) -> Floats:
    v = np.asarray(vectors, dtype=float)
    twice = 2.0 * cross(q, v)
    return np.asarray(v + q[..., 3:] * twice + cross(q, twice))


def from_rotvec(rotvec: ArrayLike) -> Floats:
    """From axis times angle in radians."""
    v = np.asarray(rotvec, dtype=float)
    half = 0.5 * np.linalg.norm(v, axis=-1, keepdims=True)
    return np.concatenate([0.5 * np.sinc(half / np.pi) * v, np.cos(half)], axis=-1)


def about(axis: ArrayLike, degrees: ArrayLike) -> Floats:
    """(..., 4): turns by (...) angles about one unit axis."""
    return from_rotvec(np.multiply.outer(np.radians(degrees), axis))


def to_rotvec(q: Floats) -> Floats:
    """To axis times angle, the short way round."""
    q = np.where(q[..., 3:] < 0, -q, q)
    half = np.arctan2(np.linalg.norm(q[..., :3], axis=-1, keepdims=True), q[..., 3:])
    return np.asarray(2.0 * q[..., :3] / np.sinc(half / np.pi))


def angle_between(a: Floats, b: Floats) -> Floats:
    """Radians from one rotation to another."""
    return np.asarray(np.linalg.norm(to_rotvec(multiply(inverse(a), b)), axis=-1))


def between(start: ArrayLike, end: ArrayLike) -> Floats:
    """The shortest turn from one direction to another; opposites turn about any normal."""
    a, b = np.broadcast_arrays(unit(start), unit(end))
    w = 1.0 + np.sum(a * b, axis=-1, keepdims=True)
    spare = np.cross(a, np.eye(3)[np.argmin(np.abs(a), axis=-1)])
    return unit(np.concatenate([np.where(w < 1e-12, spare, np.cross(a, b)), w], axis=-1))


def slerp(a: Floats, b: Floats, share: ArrayLike) -> Floats:
    """From a (share 0) to b (share 1) the short way. `share` has the leading axes only."""
    turn = to_rotvec(multiply(inverse(a), b))
    return multiply(a, from_rotvec(turn * np.asarray(share)[..., None]))


def to_matrix(q: Floats) -> Floats:
    """(..., 4) to (..., 3, 3), for column vectors."""
    x, y, z, w = q[..., 0], q[..., 1], q[..., 2], q[..., 3]
    cells = [
        *(1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        *(2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        *(2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
    ]
    return np.stack(cells, axis=-1).reshape(*q.shape[:-1], 3, 3)


def from_matrix(matrix: ArrayLike) -> Floats:
    """(..., 3, 3) rotation matrices to (..., 4)."""
    m = np.asarray(matrix, dtype=float)
    trace = np.trace(m, axis1=-2, axis2=-1)
    # Four times the outer product of the quaternion with itself; its largest row is the safest.
    outer = np.empty((*m.shape[:-2], 4, 4))
    outer[..., :3, :3] = m + np.swapaxes(m, -1, -2) + (1 - trace)[..., None, None] * np.eye(3)
    outer[..., 3, :3] = outer[..., :3, 3] = (m - np.swapaxes(m, -1, -2))[..., [2, 0, 1], [1, 2, 0]]
    outer[..., 3, 3] = 1 + trace
    best = np.argmax(np.diagonal(outer, axis1=-2, axis2=-1), axis=-1)
    return unit(np.take_along_axis(outer, best[..., None, None], axis=-2)[..., 0, :])


def continuous(q: Floats) -> Floats:
    """The same rotations, with signs chosen so that neighbours along axis 0 never flip."""
    flips = np.cumsum(np.sum(q[1:] * q[:-1], axis=-1) < 0, axis=0) % 2 == 1
    result = q.copy()
    result[1:][flips] *= -1
    return result
