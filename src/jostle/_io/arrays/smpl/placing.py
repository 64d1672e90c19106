"""Parameters in a camera's frame, put in the world: level, and with the travel that they lack."""

from dataclasses import replace

import numpy as np

from jostle._body.positions.landmarks import Tracks
from jostle._body.positions.space import levelling, up_axis, upright
from jostle._body.positions.take import travel_of, turned
from jostle._body.positions.travel import feet_move
from jostle._core import quat
from jostle._core.clip import Clip, world_blocks
from jostle._core.skeleton import Skeleton
from jostle._io.arrays.smpl.joints import BODY


def travels(clip: Clip) -> bool:
    return bool(np.ptp(clip.translations, axis=0).any())


def in_the_world(skeleton: Skeleton, clip: Clip, size: float, up: str | None) -> Clip:
    """Still in the file's own axes. `size` is a metre."""
    at = np.concatenate([p.translations[:, : len(BODY)] for p in world_blocks(skeleton, clip)])
    tracks: Tracks = dict(zip(BODY, at.swapaxes(0, 1) / size, strict=True))
    is_pinned = not travels(clip)
    if is_pinned and not feet_move(tracks):
        return clip
    up = up or up_axis(tracks, None, is_pinned=is_pinned)
    if up != "-Y" and not is_pinned:
        return clip
    turn = upright(up)
    back = quat.inverse(turn)
    if up == "-Y":  # only a camera's axes are tilted
        turn = quat.multiply(levelling(turned(tracks, turn), is_pinned=is_pinned), turn)
    tracks = turned(tracks, turn)
    hips = tracks["hips"] + (travel_of(tracks, clip.fps) if is_pinned else 0.0)
    rotations = clip.rotations.copy()
    rotations[:, 0] = quat.multiply(quat.multiply(back, turn), rotations[:, 0])
    places = (size * quat.rotate(back, hips)).astype(np.float32)
    return replace(clip, rotations=rotations, translations=places[:, None])
