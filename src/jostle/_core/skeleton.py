"""Skeletons, poses and forward kinematics."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from jostle._core import quat, vec
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.compiled import realtime


@dataclass(frozen=True, eq=False)
class Pose:
    """A rigid transform for every joint, for one frame or over leading axes.

    Each is relative to its joint's parent, except where a function says that it is in the world.
    """

    translations: Floats
    """(..., joints, 3), metres."""
    rotations: Floats
    """(..., joints, 4), xyzw."""
    morphs: Mapping[tuple[str, str], float] | Mapping[str, float] | None = None
    """In a stream, the weights of morph targets by (mesh, name). A performer's may go by name
    alone, as a face tracker's do, which also serves for VRM expressions."""

    def __getitem__(self, frames: int | slice | Ints) -> "Pose":
        return Pose(self.translations[frames], self.rotations[frames])


@dataclass(frozen=True, eq=False)
class Skeleton:
    """A tree of rigid joints. A file's scales are folded into translations and bind matrices."""

    names: tuple[str, ...]
    """Unique and not empty."""
    parents: Ints
    """(joints,). A parent comes before its children; roots have -1."""
    rest: Pose

    def __len__(self) -> int:
        return len(self.names)


def repeated(pose: Pose, *counts: int) -> Pose:
    """(*counts, joints): copies of one pose."""
    return Pose(
        np.tile(pose.translations, (*counts, 1, 1)), np.tile(pose.rotations, (*counts, 1, 1))
    )


def forward_kinematics(skeleton: Skeleton, pose: Pose) -> Pose:
    """Parent-relative transforms to world transforms."""
    count = len(skeleton.parents)
    leading = np.broadcast_shapes(np.shape(pose.translations)[:-2], np.shape(pose.rotations)[:-2])
    positions, rotations = np.empty((*leading, count, 3)), np.empty((*leading, count, 4))
    positions[:], rotations[:] = pose.translations, pose.rotations
    parents = np.require(skeleton.parents, np.int64, ["C", "W"])
    _to_world(parents, positions.reshape(-1, 3), rotations.reshape(-1, 4))
    return Pose(positions, rotations)


@realtime
def _to_world(parents: Ints, positions: Floats, rotations: Floats) -> None:
    """In place, on the joints of one frame after another."""
    for first in range(0, len(positions), max(len(parents), 1)):
        for joint in range(len(parents)):
            if parents[joint] >= 0:
                own, above = first + joint, first + parents[joint]
                turn = vec.quat(rotations, above)
                offset = vec.rotate(turn, vec.vec(positions, own))
                vec.put(positions, own, vec.add(vec.vec(positions, above), offset))
                vec.put(rotations, own, vec.multiply(turn, vec.quat(rotations, own)))


def local_pose(skeleton: Skeleton, world: Pose) -> Pose:
    """World transforms to parent-relative ones: the inverse of `forward_kinematics`."""
    is_root = (skeleton.parents < 0)[:, None]
    undo = np.where(is_root, quat.IDENTITY, quat.inverse(world.rotations[..., skeleton.parents, :]))
    origins = np.where(is_root, 0.0, world.translations[..., skeleton.parents, :])
    return Pose(
        quat.rotate(undo, world.translations - origins), quat.multiply(undo, world.rotations)
    )


def depths(skeleton: Skeleton) -> Ints:
    """(joints,): how many ancestors each joint has."""
    depth: list[int] = []
    for parent in skeleton.parents.tolist():
        depth.append(0 if parent < 0 else depth[parent] + 1)
    return np.array(depth, dtype=np.int64)


def lineage(skeleton: Skeleton, joint: int) -> list[int]:
    """The joint, its parent, and so on up to the root."""
    chain = []
    while joint >= 0:
        chain.append(joint)
        joint = int(skeleton.parents[joint])
    return chain


def subtree(skeleton: Skeleton, joint: int) -> Bools:
    """(joints,): true for the joint and everything below it."""
    inside = [index == joint for index in range(len(skeleton))]
    for child, parent in enumerate(skeleton.parents.tolist()):
        inside[child] |= parent >= 0 and inside[parent]
    return np.array(inside)
