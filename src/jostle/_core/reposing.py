"""A clip with some of its joints posed anew, from whole poses."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.clip import Clip, poses
from jostle._core.series import blocks
from jostle._core.skeleton import Pose, Skeleton

_BLOCK_FRAMES = 512
_AT_REST = 2e-6  # metres, or a quaternion's parts: what single precision leaves


def reposed(
    skeleton: Skeleton,
    clip: Clip,
    change: Callable[[Pose, slice], None],
    turned: Ints,
    moved: Ints,
) -> Clip:
    """`change` sets these joints in the (frames, joints) poses of each block of frames."""
    turns = np.empty((clip.frames, len(turned), 4), np.float32)
    moves = np.empty((clip.frames, len(moved), 3), np.float32)
    for block in blocks(clip.frames, _BLOCK_FRAMES):
        change(pose := poses(skeleton, clip, block), block)
        turns[block], moves[block] = pose.rotations[:, turned], pose.translations[:, moved]
    return with_tracks(skeleton, clip, turned, turns, moved, moves)


def with_tracks(
    skeleton: Skeleton, clip: Clip, turned: Ints, turns: Floats, moved: Ints, moves: Floats
) -> Clip:
    """With (frames, joints) keys in place of those joints' own. One that rests gets no track."""

    def put(
        joints: Ints, keys: Floats, new: Ints, own: Floats, rest: Floats
    ) -> tuple[Ints, Floats]:
        others = ~np.isin(joints, new)
        leaves = np.abs(own - rest[new]).max(axis=(0, 2), initial=0.0) > _AT_REST
        tracks = np.concatenate([keys[:, others], own[:, leaves]], axis=1, dtype=np.float32)
        return np.concatenate([joints[others], new[leaves]]), np.ascontiguousarray(tracks)

    rest = skeleton.rest
    rotated, rotations = put(
        clip.rotated, clip.rotations, turned, quat.continuous(turns), rest.rotations
    )
    moved, moves = put(clip.moved, clip.translations, moved, moves, rest.translations)
    return replace(clip, rotated=rotated, rotations=rotations, moved=moved, translations=moves)
