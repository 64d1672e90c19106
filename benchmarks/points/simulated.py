"""SIMULATED output of pose estimators and generators, made from takes that have rotations."""

import numpy as np

from jostle._body.positions.landmarks import FACE_M, LANDMARKS, carrier
from jostle._body.positions.layouts import KNOWN, Layout
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, world_poses
from jostle._core.scene import played
from jostle._core.skeleton import forward_kinematics


def layout_named(spelling: str) -> Layout:
    """Such as "smpl:22"."""
    return next(each for each in KNOWN if f"{each.name}:{each.count}" == spelling)


def points_of(character: Character, spelling: str, clip: Clip | None = None) -> Floats:
    """(frames, points, 3). A point that the rig lacks is NaN, but for those on its skin."""
    humanoid, skeleton, layout = humanoid_of(character), character.skeleton, layout_named(spelling)
    roles, world = humanoid.roles, world_poses(skeleton, clip or played(character))
    tpose = forward_kinematics(skeleton, humanoid.tpose)
    points = np.full((len(world.translations), layout.count, 3), np.nan)
    for name in (each for each in LANDMARKS if each in layout.marks):
        joint, offset = roles.get(name), np.zeros(3)
        if name in FACE_M and name != "head":
            joint, undo = roles["head"], quat.inverse(tpose.rotations[roles["head"]])
            offset = quat.rotate(undo, np.array(FACE_M[name]) * humanoid.height_m / 1.75)
        elif name.endswith(("Tip", "Top", "Palm")):
            above = str(carrier(name, roles))
            joint = roles[above]
            offset = offset if "Palm" in name else humanoid.tips.get(above, offset)
        if joint is not None:
            at = world.translations[:, joint] + quat.rotate(world.rotations[:, joint], offset)
            points[:, layout.marks[name]] = at[:, None]
    return points


def spoilt(points: Floats, noise_m: float, missing: float, seed: int = 0) -> Floats:
    """With normal noise on each coordinate, and a share of the points missing at random."""
    random = np.random.default_rng(seed)
    noisy = points + random.normal(0.0, noise_m, points.shape)
    noisy[random.random(points.shape[:2]) < missing] = np.nan
    return np.asarray(noisy)


def as_from_video(points: Floats, spelling: str, tilt_deg: float = 0.0) -> Floats:
    """From between the hips, in the axes of a camera in front: Y down and Z away."""
    marks = layout_named(spelling).marks
    hips = points[:, [marks["leftUpperLeg"][0], marks["rightUpperLeg"][0]]].mean(axis=1)
    return quat.rotate(quat.about([1.0, 0.0, 0.0], 180.0 + tilt_deg), points - hips[:, None])
