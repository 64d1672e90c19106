"""A world pose that is adjusted one joint at a time, and the hinges that a take shows."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from jostle._body.mapping.evidence import Figure, Placed, skin_in
from jostle._body.mapping.geometry import about, arc, degrees_about, direction, length
from jostle._core import quat
from jostle._core.arrays import Floats

_BENT = np.sin(np.radians(20.0))  # a smaller bend may be the rig's own kink


@dataclass(frozen=True, eq=False)
class Puppet:
    """A figure and the pose being made of it, whose arrays change in place."""

    figure: Figure
    roles: Mapping[str, int]
    pose: Placed


def bone(puppet: Puppet, start: int, end: int) -> Floats:
    return np.asarray(puppet.pose.positions[end] - puppet.pose.positions[start])


def turn(puppet: Puppet, joint: int, matrix: Floats) -> None:
    """Turn a joint, and all below it, in the world."""
    below, pose = np.flatnonzero(puppet.figure.below[joint]), puppet.pose
    pivot = pose.positions[joint].copy()
    pose.positions[below] = (pose.positions[below] - pivot) @ matrix.T + pivot
    pose.turns[below] = matrix @ pose.turns[below]


def orient(puppet: Puppet, joint: int, matrix: Floats) -> None:
    """Give a joint this turn in the world."""
    turn(puppet, joint, matrix @ puppet.pose.turns[joint].T)


def aim(puppet: Puppet, joint: int, start: Floats, end: Floats) -> None:
    turn(puppet, joint, arc(start, end))


def roll(puppet: Puppet, joint: int, axis: Floats, start: Floats, end: Floats) -> None:
    turn(puppet, joint, about(axis, degrees_about(axis, start, end)))


def flesh_below(puppet: Puppet, joint: int) -> Floats:
    """(vertices, 3): the skin of a joint and all below it, in the world."""
    figure = puppet.figure
    return skin_in(figure, puppet.pose, (j for j in figure.flesh if figure.below[joint, j]))


def seen_fold(puppet: Puppet, upper: int, middle: int, end: int) -> Floats | None:
    """The way that the take folds a limb, square to its upper bone, if it keeps to one way."""
    if not puppet.figure.moving:
        return None
    seen = puppet.figure.seen
    first = quat.unit(seen.positions[:, middle] - seen.positions[:, upper])
    second = quat.unit(seen.positions[:, end] - seen.positions[:, middle])
    folds = second - first * np.sum(first * second, axis=1, keepdims=True)
    sines = np.linalg.norm(folds, axis=1)
    weights = np.where(sines > _BENT, sines**2, 0.0)
    total = np.einsum("f,fi,fij->j", weights, folds, seen.turns[:, upper])
    if length(total) <= 0.85 * float(weights @ sines):
        return None
    return direction(puppet.pose.turns[upper] @ total)
