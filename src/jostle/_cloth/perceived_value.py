"""What each region of wrinkles is worth to a viewer, frame by frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from jostle._body.roles import SIDES
from jostle._body.sizes import height_of
from jostle._cloth.camera import Camera, Sight, aimed
from jostle._cloth.file_camera import filmed
from jostle._cloth.region import Region
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.clip import Clip, world_blocks
from jostle._core.mesh import Mesh
from jostle._core.skeleton import Pose
from jostle._core.skinning import skin
from jostle._judge.perception.model import WrinkleModel
from jostle._judge.perception.wrinkles import FACTORS, factor_share, lightness

PACE_S = 0.8
"""Speed is averaged over about this long: the instant at the end of a kick is no slow motion."""

_LIMBS = [side + bone for side in SIDES for bone in ("LowerArm", "Hand", "LowerLeg", "Foot")]


@dataclass(frozen=True, eq=False)
class Subject:
    """What the scores need to know of a character."""

    character: Character
    regions: Sequence[Region]
    probes: Mesh
    """For each region, its middle, and a step from there along its normal and along its folds."""
    height_m: float
    lightness: Floats
    """(regions,), like `contrast`, which is NaN if no skin shows."""
    contrast: Floats


@dataclass(frozen=True, eq=False)
class Placing:
    """Where the regions are in some frames."""

    centres_m: Floats
    """(frames, regions, 3), like the next two."""
    normals: Floats
    folds: Floats
    """The way that the crests run, which is square to the plane of the profile."""
    hips_m: Floats
    """(frames, 3), like `fronts`."""
    fronts: Floats
    about_hips_m: Floats
    """(frames, regions + limbs, 3): the centres and then the body's limbs, less the hips."""


@dataclass(frozen=True, eq=False)
class Worth:
    """Each array is (frames, regions)."""

    values: Mapping[str, Floats]
    """By factor, in the units of the model's curves."""
    shares: Mapping[str, Floats]
    in_picture: Floats
    """1 inside the picture, falling to 0 just outside it."""
    scores: Floats
    """The product of the shares and `in_picture`."""


def subject_of(
    character: Character, regions: Sequence[Region], skin_colour: Sequence[float] | None
) -> Subject:
    """There must be a region."""
    slots = max(region.curve.bones.shape[1] for region in regions)
    points, weights = np.zeros((len(regions), 3, 3)), np.zeros((len(regions), slots))
    joints = np.zeros((len(regions), slots), dtype=np.int64)
    binds = np.tile(np.eye(4), (len(regions), slots, 1, 1))
    for index, curve in enumerate(region.curve for region in regions):
        assert curve.normals is not None
        middle, own = len(curve.positions) // 2, slice(curve.bones.shape[1])
        normal = quat.unit(curve.normals.sum(axis=0))
        fold = quat.unit(np.cross(curve.positions[-1] - curve.positions[0], normal))
        points[index] = curve.positions[middle] + np.array([0.0 * normal, normal, fold])
        weights[index, own] = curve.weights[middle]
        joints[index, own] = curve.bind_joints[curve.bones[middle]]
        binds[index, own] = curve.inverse_binds[curve.bones[middle]]
    bones = np.arange(weights.size).reshape(weights.shape)
    probes = Mesh(
        "probes",
        points.reshape(-1, 3),
        np.zeros((0, 3), dtype=np.int64),
        bones.repeat(3, axis=0),
        weights.repeat(3, axis=0),
        joints.ravel(),
        binds.reshape(-1, 4, 4),
    )
    cloth = lightness([region.colour for region in regions])
    contrast = np.abs(cloth - (np.nan if skin_colour is None else lightness(skin_colour)))
    return Subject(character, regions, probes, height_of(character), cloth, contrast)


def placing(subject: Subject, worlds: Pose) -> Placing:
    """For (frames, joints) world poses."""
    frames, humanoid = len(worlds.rotations), subject.character.humanoid
    probed = np.array([skin(subject.probes, worlds[frame]) for frame in range(frames)])
    centres, normals, folds = np.moveaxis(probed.reshape(frames, -1, 3, 3), 2, 0)
    if humanoid is None:
        hips, fronts = centres.mean(axis=1), np.tile([0.0, 0.0, 1.0], (frames, 1))
        limbs = centres
    else:
        roles = [humanoid.roles[role] for role in ("hips", "leftUpperLeg", "rightUpperLeg")]
        hips, left, right = worlds.translations[:, roles].swapaxes(0, 1)
        fronts = np.cross(left - right, [0.0, 1.0, 0.0])  # which holds lying down too
        limbs = worlds.translations[:, [humanoid.roles[role] for role in _LIMBS]]
    about_hips = np.concatenate([centres, limbs], axis=1) - hips[:, None]
    normals, folds = quat.unit(normals - centres), quat.unit(folds - centres)
    return Placing(centres, normals, folds, hips, fronts, about_hips)


def speeds(subject: Subject, about_hips_m: Floats, fps: float) -> Floats:
    """(frames - 1, regions) in body heights a second: each one's own, or the limbs' if more.

    What the study varied was the pace of the whole motion, which hid the standing leg's wrinkles
    too. Travel does not count: its camera followed the character, as a viewer's eyes do.
    """
    steps_m = np.linalg.norm(np.diff(about_hips_m, axis=0), axis=-1)
    own_m, limbs_m = np.split(steps_m, [len(subject.regions)], axis=1)
    body_m = np.sqrt(np.mean(limbs_m**2, axis=1, keepdims=True))
    return np.asarray(np.maximum(own_m, body_m) * fps / subject.height_m)


def worth_of(
    model: WrinkleModel,
    subject: Subject,
    placed: Placing,
    speed: Floats,
    heights_m: Floats,
    sight: Sight,
) -> Worth:
    """`speed` and `heights_m` are (frames, regions)."""
    away = placed.centres_m - sight.eye_m[:, None]
    across, up, depth = np.einsum("fab,frb->afr", sight.axes, away)
    if sight.is_orthographic:
        line, half_m = sight.axes[:, None, 2], np.full(depth.shape, sight.half_height)
    else:
        line, half_m = quat.unit(away), sight.half_height * np.maximum(depth, 1e-6)
    px_per_m = 0.5 * sight.height_px / half_m
    reach_m = 0.5 * np.array([max(each.length_m, each.width_m) for each in subject.regions])
    outside_m = np.max([np.abs(across) - sight.aspect * half_m, np.abs(up) - half_m, -depth], 0)
    in_picture = np.clip(2.0 - outside_m / reach_m, 0.0, 1.0)
    values = {
        "speed": speed,
        "angle": np.degrees(np.arcsin(np.minimum(np.abs((line * placed.folds).sum(-1)), 1.0))),
        "brightness": np.broadcast_to(subject.lightness, depth.shape),
        "contrast": np.broadcast_to(subject.contrast, depth.shape),
        "size": px_per_m * [region.wavelength_m for region in subject.regions],
        "height": px_per_m * heights_m,
        "facing": np.degrees(np.arccos(np.clip(-(line * placed.normals).sum(-1), -1.0, 1.0))),
    }
    shares = {name: factor_share(model, name, values[name]) for name in FACTORS}
    return Worth(values, shares, in_picture, in_picture * np.prod(list(shares.values()), axis=0))


def clip_worth(
    model: WrinkleModel, subject: Subject, clip: Clip, heights_m: Floats, camera: Camera
) -> Worth:
    """Through a whole clip, whose exact wrinkle heights are (frames, regions)."""
    skeleton = subject.character.skeleton
    blocks = [vars(placing(subject, world)) for world in world_blocks(skeleton, clip)]
    placed = Placing(**{key: np.concatenate([each[key] for each in blocks]) for key in blocks[0]})
    if camera.name is None:
        sight = aimed(camera, placed.hips_m, placed.fronts.mean(axis=0), subject.height_m)
    else:
        sight = filmed(camera, subject.character, clip)
    pace = np.zeros(heights_m.shape)
    if clip.frames > 1:
        squares = speeds(subject, placed.about_hips_m, clip.fps) ** 2
        half = max(round(0.5 * PACE_S * clip.fps), 1)
        sums = np.cumsum(np.pad(squares, ((half + 1, half), (0, 0)), "symmetric"), axis=0)
        pace = np.sqrt(np.maximum(sums[2 * half :] - sums[: -2 * half], 0.0) / (2 * half))
    return worth_of(model, subject, placed, pace, heights_m, sight)
