"""Where a clip carries the body: one joint's world transform, read out and put back."""

from dataclasses import replace

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.clip import Clip
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics, lineage


def local_track(skeleton: Skeleton, clip: Clip, joint: int) -> Pose:
    """(frames,) parent-relative transforms of one joint."""

    def track(joints: Ints, keys: Floats, rest: Floats) -> Floats:
        slots = np.flatnonzero(joints == joint)
        if len(slots):
            return keys[:, slots[0]].astype(float)
        return np.tile(rest[joint], (clip.frames, 1))

    rest = skeleton.rest
    turns = quat.unit(track(clip.rotated, clip.rotations, rest.rotations))
    return Pose(track(clip.moved, clip.translations, rest.translations), turns)


def composed(outer: Pose, inner: Pose) -> Pose:
    """`inner`, which is relative to `outer`, in the frame that `outer` is relative to."""
    return Pose(
        outer.translations + quat.rotate(outer.rotations, inner.translations),
        quat.multiply(outer.rotations, inner.rotations),
    )


def relative(outer: Pose, world: Pose) -> Pose:
    """The inverse of `composed`."""
    undo = quat.inverse(outer.rotations)
    return Pose(
        quat.rotate(undo, world.translations - outer.translations),
        quat.multiply(undo, world.rotations),
    )


def world_track(skeleton: Skeleton, clip: Clip, joint: int) -> Pose:
    """(frames,) world transforms of one joint."""
    world = local_track(skeleton, clip, joint)
    for above in lineage(skeleton, joint)[1:]:
        world = composed(local_track(skeleton, clip, above), world)
    return world


def with_world_track(skeleton: Skeleton, clip: Clip, joint: int, world: Pose) -> Clip:
    """The clip with a joint at these world transforms, and all that is above it at rest."""
    chain = lineage(skeleton, joint)
    if len(chain) > 1:
        world = relative(forward_kinematics(skeleton, skeleton.rest)[chain[1]], world)

    def put(joints: Ints, keys: Floats, own: Floats) -> tuple[Ints, Floats]:
        others = ~np.isin(joints, chain)
        tracks = np.concatenate([own[:, None], keys[:, others]], axis=1, dtype=np.float32)
        return np.concatenate([[joint], joints[others]]), np.ascontiguousarray(tracks)

    rotated, rotations = put(clip.rotated, clip.rotations, world.rotations)
    moved, moves = put(clip.moved, clip.translations, world.translations)
    return replace(clip, rotated=rotated, rotations=rotations, moved=moved, translations=moves)
