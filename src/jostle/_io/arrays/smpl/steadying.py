"""Parameters from video shake, and feet on another's legs creep. A clean take is left as it is."""

from dataclasses import replace

import numpy as np

from jostle._body.positions.denoising import denoised_apart
from jostle._body.positions.landmarks import LIMBS
from jostle._body.positions.planting import planted
from jostle._body.positions.proportions import noise_of
from jostle._body.roles import SIDES, leg
from jostle._core import quat
from jostle._core.clip import Clip, sliced, world_poses
from jostle._core.joint_tracks import local_track, with_local_tracks, world_track
from jostle._core.skeleton import Pose, Skeleton
from jostle._io.arrays.smpl.joints import BODY

_LOOKED_AT, _FEWEST_FRAMES = 2000, 8


def noise_in(skeleton: Skeleton, clip: Clip) -> float:
    """How far the limbs' joints shake, in the skeleton's units; 0 for a clean take."""
    if clip.frames < _FEWEST_FRAMES:
        return 0.0
    start = max(clip.frames - _LOOKED_AT, 0) // 2
    at = world_poses(skeleton, sliced(clip, slice(start, start + _LOOKED_AT))).translations
    noise = noise_of({role: at[:, BODY.index(role)] for role in LIMBS})
    return float(np.sqrt(np.mean(noise**2)))


def without_noise(skeleton: Skeleton, clip: Clip) -> Clip:
    """The body's joints are smoothed in the world, where a chain's errors partly cancel."""
    turns, body = clip.rotations.copy(), len(BODY)
    parents = skeleton.parents[1:body]
    for joint, parent in enumerate(parents, 1):
        turns[:, joint] = quat.multiply(turns[:, parent], turns[:, joint])
    tracks = [*quat.continuous(turns).swapaxes(0, 1), clip.translations[:, 0]]
    *smooth, travel = denoised_apart(tracks, clip.fps)
    turns[:] = quat.unit(np.stack(smooth, axis=1))
    turns[:, 1:body] = quat.multiply(quat.inverse(turns[:, parents]), turns[:, 1:body])
    return replace(clip, rotations=turns, translations=travel[:, None].astype(np.float32))


def with_feet_held(skeleton: Skeleton, clip: Clip, noise_m: float, size: float) -> Clip:
    """Planted feet stay put, and each leg's two bones give by as much. `size` is a metre."""
    tracks = {}
    for side in SIDES:
        joints = [BODY.index(role) for role in leg(side)]
        thigh, shin, foot, toes = (world_track(skeleton, clip, joint) for joint in joints)
        ankle, ball = (
            size * planted(each.translations / size, clip.fps, noise_m) for each in (foot, toes)
        )
        aim = quat.between(toes.translations - foot.translations, ball - ankle)
        turned = quat.multiply(quat.inverse(shin.rotations), quat.multiply(aim, foot.rotations))
        half = (ankle - foot.translations) / 2
        for joint, above in zip(joints[1:3], (thigh, shin), strict=True):
            own = local_track(skeleton, clip, joint)
            moved = own.translations + quat.rotate(quat.inverse(above.rotations), half)
            tracks[joint] = Pose(moved, own.rotations if above is thigh else turned)
    return with_local_tracks(clip, tracks)
