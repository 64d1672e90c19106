"""Where a clip carries the body: one joint's world transform, read out and put back."""

from collections.abc import Mapping, Sequence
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
    return with_local_tracks(at_rest(clip, chain), {joint: world})


def at_rest(clip: Clip, joints: Sequence[int]) -> Clip:
    """The clip without these joints' tracks, or itself if it has none of them."""
    turns, moves = ~np.isin(clip.rotated, joints), ~np.isin(clip.moved, joints)
    if turns.all() and moves.all():
        return clip
    clip = replace(clip, rotated=clip.rotated[turns], rotations=clip.rotations[:, turns].copy())
    return replace(clip, moved=clip.moved[moves], translations=clip.translations[:, moves].copy())


def with_local_tracks(clip: Clip, tracks: Mapping[int, Pose]) -> Clip:
    """The clip with these joints at these (frames,) parent-relative transforms."""
    joints = np.array(list(tracks), dtype=np.int64)
    clip = at_rest(clip, list(tracks))

    def put(own: list[Floats], others: Floats) -> Floats:
        keys = np.concatenate([*(each[:, None] for each in own), others], axis=1, dtype=np.float32)
        return np.ascontiguousarray(keys)

    return replace(
        clip,
        rotated=np.append(joints, clip.rotated),
        rotations=put([track.rotations for track in tracks.values()], clip.rotations),
        moved=np.append(joints, clip.moved),
        translations=put([track.translations for track in tracks.values()], clip.translations),
    )
