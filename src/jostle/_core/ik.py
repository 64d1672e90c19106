"""Inverse kinematics for authoring poses: a limb in closed form, fingers by least squares.

Goals are plain values. Missing one is an ordinary outcome, and the result says by how much.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics

_EASE_M = 1e-3  # the miss that is worth turning a hinge one radian from where it is easy
_PROBE = 1e-4
_STEP_SHARES = np.array([1.0, 0.5, 0.2, 0.05])
_MOST_STEPS = 30


@dataclass(frozen=True, eq=False)
class Solved:
    pose: Pose
    miss_m: Floats
    """For `reach`, over the goal's leading axes; for `bend`, one for each goal."""


@dataclass(frozen=True, eq=False)
class Reach:
    """A two-bone limb's end at a place. Arrays are in the world, over any leading axes."""

    joints: tuple[int, int, int]
    """Such as shoulder, elbow and wrist. Other joints may lie between them."""
    hinge: Floats
    """The axis, in the first joint's frame, about which the middle joint flexes."""
    target: Floats
    pole: Floats
    """The direction in which the middle joint should stick out."""
    rotation: Floats | None = None
    """Of the end joint; None lets it follow the limb."""


def reach(skeleton: Skeleton, pose: Pose, goal: Reach) -> Solved:
    """Turn a limb's joints. Out of reach, it points straight at the target."""
    world = forward_kinematics(skeleton, pose)
    root, middle, end = (world.translations[..., joint, :] for joint in goal.joints)
    upper, lower, wanted = (_length(v) for v in (middle - root, end - middle, goal.target - root))
    span = np.clip(wanted, np.abs(upper - lower) + 1e-9, upper + lower)
    line = np.where(wanted > 1e-9, quat.unit(goal.target - root), quat.unit(middle - root))
    hinge = quat.rotate(world.rotations[..., goal.joints[0], :], goal.hinge)
    # A pole along the limb defines no plane, so the hinge then goes where the swing takes it.
    normal = np.cross(goal.pole, line)
    swung = np.cross(line, np.cross(quat.rotate(quat.between(end - root, line), hinge), line))
    normal = quat.unit(np.where(_length(normal) > 1e-6, normal, swung))
    forward = (upper**2 - lower**2 + span**2) / (2 * span)
    bone = forward * line + np.sqrt(np.maximum(upper**2 - forward**2, 0.0)) * np.cross(line, normal)

    first = _aligning(middle - root, hinge, bone, normal)
    second = _aligning(end - middle, hinge, span * line - bone, normal)
    third = second
    if goal.rotation is not None:
        third = quat.multiply(goal.rotation, quat.inverse(world.rotations[..., goal.joints[2], :]))
    leading = np.broadcast_shapes(second.shape, third.shape)[:-1]
    rotations = np.broadcast_to(pose.rotations, (*leading, len(skeleton), 4)).astype(float)
    carried: Floats = quat.IDENTITY
    for joint, turn in zip(goal.joints, (first, second, third), strict=True):
        before = world.rotations[..., joint, :]
        own = quat.multiply(
            quat.inverse(quat.multiply(carried, before)), quat.multiply(turn, before)
        )
        rotations[..., joint, :] = quat.multiply(rotations[..., joint, :], own)
        carried = turn
    translations = np.broadcast_to(pose.translations, (*leading, len(skeleton), 3))
    return Solved(Pose(translations, rotations), np.abs(wanted - span)[..., 0])


@dataclass(frozen=True, eq=False)
class Hinge:
    """One angle, in radians, that turns one joint or several together."""

    axes: Mapping[int, Floats]
    """Joints to axes in their own frames. An axis half as long turns half as far."""
    easy: float
    """The angle that it takes when no goal asks for another."""
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Pad:
    """Points of skin that move rigidly with a joint."""

    joint: int
    points: Floats
    """(points, 3), in the joint's frame."""

    def placed(self, world: Pose) -> Floats:
        """(poses, points, 3)."""
        turns = quat.to_matrix(world.rotations[:, self.joint])
        return np.asarray(self.points @ turns.mT + world.translations[:, self.joint, None])


class Goal(Protocol):
    @property
    def weight(self) -> float: ...

    def errors_m(self, world: Pose) -> Floats:
        """(poses, errors) for (poses, joints) world poses; all 0 when the goal is met."""


@dataclass(frozen=True, eq=False)
class Meet:
    """Each point of one pad on the same point of another."""

    one: Pad
    other: Pad
    weight: float = 1.0

    def errors_m(self, world: Pose) -> Floats:
        apart = self.one.placed(world) - self.other.placed(world)
        return np.asarray(apart.reshape(len(apart), -1))


@dataclass(frozen=True, eq=False)
class Touch:
    """Two convex pads in contact, anywhere on them, without overlap."""

    one: Pad
    other: Pad
    weight: float = 1.0

    def errors_m(self, world: Pose) -> Floats:
        """The widest gap along any direction, which is their signed distance."""
        one, other = self.one.placed(world), self.other.placed(world)
        best = quat.unit(other.mean(axis=1) - one.mean(axis=1))
        grid = np.mgrid[-1:1:7j, -1:1:7j].reshape(2, -1).T
        for spread in (1.0, 0.3, 0.08, 0.02):
            across = quat.unit(np.cross(best, np.eye(3)[np.abs(best).argmin(axis=1)]))
            sideways = np.stack([across, np.cross(best, across)], axis=1)
            directions = quat.unit(best[:, None] + spread * grid @ sideways)
            gaps = (other @ directions.mT).min(axis=1) - (one @ directions.mT).max(axis=1)
            best = directions[np.arange(len(gaps)), gaps.argmax(axis=1)]
        return np.asarray(gaps.max(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Level:
    """Pads that all rest on one plane, wherever along its normal that plane comes to lie."""

    pads: Sequence[Pad]
    normal: Floats
    """In the world, from the pads towards the plane."""
    weight: float = 1.0

    def errors_m(self, world: Pose) -> Floats:
        depths = np.stack([(pad.placed(world) @ self.normal).max(axis=1) for pad in self.pads], 1)
        return np.asarray(depths - depths.mean(axis=1, keepdims=True))


def turned(pose: Pose, hinges: Sequence[Hinge], angles: Floats) -> Pose:
    """One pose with its hinges turned, in order, by (..., hinges) angles."""
    leading = angles.shape[:-1]
    rotations = np.tile(pose.rotations, (*leading, 1, 1))
    for i, hinge in enumerate(hinges):
        joints = list(hinge.axes)
        turns = quat.from_rotvec(angles[..., i, None, None] * np.array(list(hinge.axes.values())))
        rotations[..., joints, :] = quat.multiply(rotations[..., joints, :], turns)
    return Pose(np.tile(pose.translations, (*leading, 1, 1)), rotations)


def bend(skeleton: Skeleton, pose: Pose, hinges: Sequence[Hinge], goals: Sequence[Goal]) -> Solved:
    """Turn one pose's hinges, within their limits and as little as possible, to meet goals."""
    easy, low, high = np.array([(hinge.easy, hinge.low, hinge.high) for hinge in hinges]).T

    def errors(angles: Floats) -> Floats:
        world = forward_kinematics(skeleton, turned(pose, hinges, angles))
        weighted = [goal.weight * goal.errors_m(world) for goal in goals]
        return np.concatenate([*weighted, _EASE_M * (angles - easy)], axis=1)

    angles = np.clip(easy, low, high)
    for _ in range(_MOST_STEPS):
        probed = errors(np.vstack([angles, angles + _PROBE * np.eye(len(angles))]))
        slopes = (probed[1:] - probed[0]).T / _PROBE
        downhill = -probed[0] @ slopes
        free = ~((angles <= low) & (downhill < 0) | (angles >= high) & (downhill > 0))
        step = np.linalg.lstsq(slopes * free, -probed[0], rcond=None)[0]
        trials = np.clip(angles + _STEP_SHARES[:, None] * step, low, high)
        costs = np.square(errors(trials)).sum(axis=1)
        if costs.min() >= (1 - 1e-4) * np.square(probed[0]).sum():
            break
        angles = trials[costs.argmin()]
    world = forward_kinematics(skeleton, turned(pose, hinges, angles[None]))
    misses = [np.abs(goal.errors_m(world)).max() for goal in goals]
    return Solved(turned(pose, hinges, angles), np.array(misses))


def _length(vectors: Floats) -> Floats:
    return np.asarray(np.linalg.norm(vectors, axis=-1, keepdims=True))


def _aligning(bone: Floats, hinge: Floats, new_bone: Floats, new_hinge: Floats) -> Floats:
    """The turn that takes a bone to another, and its hinge as near as it can to another."""

    def frame(along: Floats, about: Floats) -> Floats:
        x, z = np.broadcast_arrays(quat.unit(along), quat.unit(np.cross(along, about)))
        return np.stack([x, np.cross(z, x), z], axis=-1)

    return quat.from_matrix(frame(new_bone, new_hinge) @ frame(bone, hinge).mT)
