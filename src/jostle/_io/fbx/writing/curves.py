"""Tracks as FBX keys them, with rotations as Euler angles that can be blended."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.key_reduction import needed_keys
from jostle._io.bvh.euler import from_euler, to_euler

TRANSLATION, ROTATION, SCALING = "Lcl Translation", "Lcl Rotation", "Lcl Scaling"
WEIGHT = "DeformPercent"
ORDERS = ((0, 1, 2), (0, 2, 1), (1, 2, 0), (1, 0, 2), (2, 0, 1), (2, 1, 0))
"""The axes of each `RotationOrder`, from the turn that is applied first."""

_SAFE_SINE = np.sin(np.radians(70))  # of the middle angle
_SMALL_STEP_DEG = 10.0  # a blend of such steps is never `_SWERVE` off
_SWERVE, _SWERVE_SHARE = np.radians(0.5), 0.125
"""A blend of angles may leave the shortest way by this much, or by this share of its length."""
_HALVINGS = 4
_WORTH_THINNING = 0.7


class Curve(NamedTuple):
    """One property of one object through a take, in the file's own terms."""

    target: int
    name: str
    values: Floats
    """(keys, 3), or (keys, 1) for a weight in percent. One row is held throughout."""
    frames: Floats | Ints | None = None
    """(keys,), which may lie between frames. None if there is a key on every frame."""


def steadiest_orders(rotations: Floats) -> Ints:
    """(joints,) for (frames, joints, 4): XYZ, unless another keeps further from gimbal lock."""
    q = np.ascontiguousarray(rotations.T)
    halves = [q[3] * q[j] + (-1 if (j - i) % 3 == 1 else 1) * q[i] * q[k] for i, j, k in ORDERS]
    nearness = np.maximum(2 * np.abs(halves) - _SAFE_SINE, 0)
    return np.asarray(np.sum(nearness * nearness, axis=2).argmin(axis=0))


def euler_degrees(rotations: Floats, orders: Ints) -> Floats:
    """(frames, joints, 4) to (frames, joints, 3) about X, Y and Z, each in its `RotationOrder`."""
    degrees = np.empty((len(orders), 3, len(rotations)), dtype=rotations.dtype)
    # With its components renamed, every order is XYZ or the mirror image of that.
    axes = np.array(ORDERS)[orders]
    signs = np.where((axes[:, 1] - axes[:, 0]) % 3 == 1, 1, -1).astype(rotations.dtype)
    joints = np.arange(len(orders))[:, None]
    renamed = rotations.transpose(1, 2, 0)[joints, np.column_stack([axes, 0 * orders + 3])]
    renamed[:, :3] *= signs[:, None, None]
    angles = to_euler(renamed.transpose(2, 0, 1), (2, 1, 0)).transpose(1, 2, 0)
    degrees[joints, axes[:, ::-1]] = angles * signs[:, None, None]
    return degrees.transpose(2, 0, 1)


def rotation_curves(
    targets: Sequence[int],
    rotations: Floats,
    orders: Ints,
    slacks: Sequence[Floats | None] | None = None,
) -> list[Curve]:
    """For (frames, targets, 4) values of `Lcl Rotation`, and (frames,) radians to thin each by.

    Where straight lines between angles would swerve, as near gimbal lock, there are more keys.
    """
    degrees = euler_degrees(rotations, orders)
    between = _keys_between(rotations, degrees, orders)
    curves = []
    for slot, target in enumerate(targets):
        values, frames = degrees[:, slot], None
        if slacks and (slack := slacks[slot]) is not None:
            frames = _thinned(quat.unit(rotations[:, slot]), slack, np.radians(values))
        if slot in between:
            own, (places, added) = np.arange(len(values)), between[slot]
            if frames is not None:
                own = np.union1d(frames, np.r_[np.floor(places), np.ceil(places)].astype(int))
            times: Floats = np.concatenate([own, places], dtype=float)
            order = np.argsort(times)
            curves.append(
                Curve(target, ROTATION, np.concatenate([values[own], added])[order], times[order])
            )
        else:
            curves.append(
                Curve(target, ROTATION, values if frames is None else values[frames], frames)
            )
    return curves


def translation_curve(target: int, values: Floats, slack: Floats | None = None) -> Curve:
    """Thinned to a (frames,) distance in the values' own units, if one is given."""
    frames = None if slack is None else _thinned(values, slack)
    return Curve(target, TRANSLATION, values if frames is None else values[frames], frames)


def _thinned(values: Floats, slack: Floats, angles: Floats | None = None) -> Ints | None:
    """None if that would save nothing, since the times of every frame are stored compressed."""
    frames = needed_keys(values, slack, angles)
    return frames if len(frames) < _WORTH_THINNING * len(values) else None


def _keys_between(
    rotations: Floats, degrees: Floats, orders: Ints
) -> dict[int, tuple[Floats, Floats]]:
    """By joint: the places between frames that need a key, and their (keys, 3) angles."""
    x, y, z = np.abs(degrees[1:] - degrees[:-1]).transpose(2, 0, 1)
    frames, joints = np.nonzero(x + y + z > _SMALL_STEP_DEG)
    ends = frames + np.array([[0], [1]])
    turns, angles, places = quat.unit(rotations[ends, joints]), degrees[ends, joints], 1.0 * ends
    allowed = np.maximum(_SWERVE, _SWERVE_SHARE * quat.angle_between(*turns))
    found = []
    for _ in range(_HALVINGS):
        halfway = quat.unit(
            turns[0] + np.copysign(1, np.sum(turns[0] * turns[1], -1))[:, None] * turns[1]
        )
        blended = angles.mean(axis=0)
        is_off = quat.angle_between(halfway, _rotations(blended, orders[joints])) > allowed
        if not is_off.any():
            break
        joints, allowed, halfway = joints[is_off], allowed[is_off], halfway[is_off]
        middle = _nearest(halfway, orders[joints], blended[is_off])
        found.append((joints, places[:, is_off].mean(axis=0), middle))
        turns, angles, places = (
            np.concatenate([[old[0, is_off], new], [new, old[1, is_off]]], axis=1)
            for old, new in ((turns, halfway), (angles, middle), (places, found[-1][1]))
        )
        joints, allowed = np.tile(joints, 2), np.tile(allowed, 2)
    if not found:
        return {}
    joints, places, angles = map(np.concatenate, zip(*found, strict=True))
    return {j: (places[joints == j], angles[joints == j]) for j in set(joints.tolist())}


def _rotations(degrees: Floats, orders: Ints) -> Floats:
    """(keys, 3) angles, each in its own order, to (keys, 4)."""
    turns = np.empty((len(orders), 4))
    for order in set(orders.tolist()):
        axes = ORDERS[order][::-1]
        turns[orders == order] = from_euler(degrees[orders == order][:, axes], axes)
    return turns


def _nearest(rotations: Floats, orders: Ints, near: Floats) -> Floats:
    """Of all the angles that give each of (keys, 4) rotations, those nearest to (keys, 3)."""
    angles = euler_degrees(np.stack([_rotations(near, orders), rotations]), orders)[1]
    is_middle = np.arange(3) == np.array(ORDERS)[orders, 1:2]
    both = np.stack([angles, 180 + np.where(is_middle, -angles, angles)])
    both -= 360 * np.rint((both - near) / 360)
    return np.asarray(both[np.abs(both - near).sum(axis=2).argmin(axis=0), np.arange(len(near))])
