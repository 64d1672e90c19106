"""A clip's keys, and what the camera needs in order to follow it."""

from collections.abc import Sequence

import numpy as np

from jostle._body.floor import floor_height
from jostle._rig import quat
from jostle._rig.arrays import Floats
from jostle._rig.character import Character
from jostle._rig.clip import Clip, clip_from_poses, poses
from jostle._rig.mesh import MorphKey
from jostle._rig.skeleton import Pose, forward_kinematics
from jostle._viewer.blobs import Blobs, Json
from jostle._viewer.bodies import height_of, rest_points

_PATH_HZ = 10.0
_PATH_POINTS = 3000
_SMOOTHING_S = 0.5
_FACING_S = 3.0
_QUANTUM = 32767  # 16-bit quaternions are right to 0.004°


def rest_clip(character: Character) -> Clip:
    """One frame of the rest pose."""
    rest = character.skeleton.rest
    return clip_from_poses(
        character.skeleton, Pose(rest.translations[None], rest.rotations[None]), 30.0
    )


def pack_clip(character: Character, clip: Clip, morphs: Sequence[MorphKey], blobs: Blobs) -> Json:
    return {
        "fps": float(clip.fps),
        "frames": clip.frames,
        "rotated": clip.rotated.tolist(),
        "rotations": blobs.add(np.rint(quat.unit(clip.rotations) * _QUANTUM), "i2"),
        "moved": clip.moved.tolist(),
        "translations": blobs.add(clip.translations, "f4"),
        "morphed": [morphs.index(key) for key in clip.morphed],
        "weights": blobs.add(clip.weights, "f4"),
        **_framing(character, clip, blobs),
    }


def _framing(character: Character, clip: Clip, blobs: Blobs) -> Json:
    """A smooth path along the body's travel, the room that it needs, its facing and its floor."""
    count = int(np.clip(clip.duration_s * _PATH_HZ, 1, _PATH_POINTS)) + 1
    frames = np.rint(np.linspace(0, clip.frames - 1, count)).astype(np.int64)
    step_s = max(clip.duration_s / (count - 1), 1e-3)
    skeleton, humanoid, height_m = character.skeleton, character.humanoid, height_of(character)
    world = forward_kinematics(skeleton, poses(skeleton, clip, frames))
    if humanoid is None:
        rest = forward_kinematics(skeleton, skeleton.rest).translations
        travel = world.translations.mean(axis=1) - rest.mean(axis=0)
        hull = rest_points(character)
        points = np.array([hull.min(axis=0), hull.max(axis=0)]) + travel[:, None]
        floor_m, facing, crown_m = float(np.median(points[:, 0, 1])), 0.0, 0.0
        centres = points.mean(axis=1)
    else:
        hips, head = humanoid.roles["hips"], humanoid.roles["head"]
        tpose = forward_kinematics(skeleton, humanoid.tpose)
        points = world.translations[:, list(humanoid.roles.values())]
        turns = quat.multiply(world.rotations[:, hips], quat.inverse(tpose.rotations[hips]))
        left = quat.rotate(turns[: int(_FACING_S / step_s) + 1], (1.0, 0.0, 0.0)).mean(axis=0)
        floor_m, facing = floor_height(character, clip), float(np.arctan2(-left[2], left[0]))
        crown_m = world.translations[:, head, 1] + height_m - tpose.translations[head, 1]
        centres = world.translations[:, hips]

    path = _smoothed(centres, _SMOOTHING_S / step_s)
    # The camera rises only with a body that has left the floor for good, as on a ladder.
    lowest = _smoothed(points[..., 1].min(axis=1, keepdims=True), _SMOOTHING_S / step_s)[:, 0]
    path[:, 1] = lowest - np.clip(lowest - floor_m, -0.1 * height_m, 0.25 * height_m)
    top_m = np.maximum(points[..., 1].max(axis=1), crown_m) - path[:, 1]
    reach_m = np.linalg.norm((points - path[:, None])[..., ::2], axis=-1).max(axis=1)
    return {
        "path": blobs.add(path, "f4"),
        "floor": floor_m,
        "facing": facing,
        "top": float(np.quantile(top_m, 0.98)),
        "reach": float(np.quantile(reach_m, 0.9)),
    }


def _smoothed(values: Floats, sigma: float) -> Floats:
    """(samples, axes) under a Gaussian. Odd reflection keeps steady travel steady at the ends."""
    half = int(min(3 * sigma, len(values) - 1))
    kernel = np.exp(-0.5 * (np.arange(-half, half + 1) / sigma) ** 2)
    padded = np.pad(values, ((half, half), (0, 0)), "reflect", reflect_type="odd")
    return np.column_stack([np.convolve(axis, kernel / kernel.sum(), "valid") for axis in padded.T])
