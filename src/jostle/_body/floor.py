"""Where the floor is under a clip."""

from dataclasses import dataclass

import numpy as np

from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, Humanoid, humanoid_of
from jostle._core.clip import Clip, poses
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics, lineage

_SAMPLED_FRAMES = 240
_MOST_TRANSFORMS = 200_000
_FLAT = np.cos(np.radians(15.0))
_UP = np.array([0.0, 1.0, 0.0])
_LOWEST_HIPS, _HIGHEST_HIPS = 0.08, 1.4  # of their height in standing

# Lengths from here on are shares of the body's height.
_BAND = 0.02  # how far the readings of one floor scatter
PLAINLY_OFF = 0.04
GUESSWORK = 0.025
"""How wrong a bare skeleton's guessed flesh may be: a floor this near to zero is zero."""
THICKNESS = {
    "hips": 0.06,
    "head": 0.05,
    **{f"{side}UpperLeg": 0.05 for side in SIDES},
    **{f"{side}LowerLeg": 0.03 for side in SIDES},
    **{f"{side}UpperArm": 0.035 for side in SIDES},
    **{f"{side}LowerArm": 0.025 for side in SIDES},
    **{f"{side}Hand": 0.018 for side in SIDES},
    **{f"{side}Foot": 0.025 for side in SIDES},
}
"""From a joint down to the floor when the body lies on it."""


@dataclass(frozen=True)
class Floor:
    """A reading of the floor from a clip."""

    level_m: float
    standing: float
    """The share of frames in which a flat foot stands on it. At 0 it is the body's underside."""
    aloft: float
    """The share of frames in which the whole body is well above it."""


def floor_height(character: Character, clip: Clip) -> float:
    """The world y of the floor: a flat planted ankle is its T-pose height above it.

    A clip on a skinned character was authored on y = 0, and may jump, swim or fly. Its floor is
    elsewhere only if the character plainly stands there for most of the clip.
    """
    humanoid = humanoid_of(character)
    if humanoid.floor_m is not None:
        return humanoid.floor_m
    floor = read_floor(character.skeleton, humanoid, clip)
    if character.meshes and floor.standing < 0.5:
        return 0.0
    near = PLAINLY_OFF if character.meshes else 1e-4 if floor.standing else GUESSWORK
    return floor.level_m if abs(floor.level_m) > near * humanoid.height_m else 0.0


def read_floor(skeleton: Skeleton, humanoid: Humanoid, clip: Clip, up: Floats = _UP) -> Floor:
    """The lowest level that feet stand on, or failing that, that the body rests on."""
    height = humanoid.height_m
    local = spread_poses(skeleton, clip, _SAMPLED_FRAMES)
    if humanoid.legless:
        return _under_hips(skeleton, humanoid, local, up)
    lowest, sole = guessed_undersides(skeleton, humanoid, local, up)
    sole = sole[sole < lowest + 2 * PLAINLY_OFF * height]
    level, standing = _lowest_band(lowest, _BAND * height), 0.0
    if len(sole) >= min(3, len(lowest)):
        stood_on = _lowest_band(sole, _BAND * height)
        if stood_on < level + 2 * PLAINLY_OFF * height:
            level = stood_on
            standing = float(np.sum(np.abs(sole - level) < _BAND * height) / len(lowest))
    return Floor(level, standing, float(np.mean(lowest > level + PLAINLY_OFF * height)))


def _under_hips(skeleton: Skeleton, humanoid: Humanoid, local: Pose, up: Floats) -> Floor:
    """An upper body's floor is at 0 if legs could hold it there, and else where it would stand."""
    joints = sorted(lineage(skeleton, humanoid.roles["hips"]))
    level = float(np.median(_world(skeleton, local, joints).translations[:, -1] @ up))
    standing = float(_world(skeleton, humanoid.tpose, joints).translations[-1, 1])
    is_held = _LOWEST_HIPS * standing < level < _HIGHEST_HIPS * standing
    return Floor(0.0 if is_held else level - standing, 0.0, 0.0)


def guessed_undersides(
    skeleton: Skeleton, humanoid: Humanoid, local: Pose, up: Floats = _UP
) -> tuple[Floats, Floats]:
    """(frames,) levels by the joints alone: the body's lowest, and a flat sole's or else inf."""
    height, roles = humanoid.height_m, humanoid.roles
    joints = sorted({j for role in THICKNESS for j in lineage(skeleton, roles[role])})
    world, tpose = (_world(skeleton, pose, joints) for pose in (local, humanoid.tpose))
    slot = {role: joints.index(roles[role]) for role in THICKNESS}
    levels = world.translations @ up

    undersides = [levels[:, slot[role]] - share * height for role, share in THICKNESS.items()]
    soles = []
    for side in SIDES:
        hip, ankle = slot[f"{side}UpperLeg"], slot[f"{side}Foot"]
        turn = quat.multiply(world.rotations[:, ankle], quat.inverse(tpose.rotations[ankle]))
        hip_m, ankle_m = tpose.translations[[hip, ankle], 1]
        ball = quat.rotate(turn, [0.0, -ankle_m, 0.07 * height]) @ up
        undersides.append(levels[:, ankle] + ball)
        flat = quat.rotate(turn, _UP) @ up > _FLAT
        beneath = levels[:, hip] - levels[:, ankle] > 0.4 * (hip_m - ankle_m)
        soles.append(np.where(flat & beneath, levels[:, ankle] - ankle_m, np.inf))
    return np.min(undersides, axis=0), np.min(soles, axis=0)


def spread_poses(skeleton: Skeleton, clip: Clip, count: int) -> Pose:
    """Up to `count` frames from all over a clip. Frame 0 may be a calibration pose, so is left."""
    count = min(count, max(_MOST_TRANSFORMS // len(skeleton), 1))
    step = max((clip.frames - 2) / count, 1.0)
    frames = np.arange(min(1, clip.frames - 1), clip.frames, step)
    return poses(skeleton, clip, np.minimum(frames.astype(np.int64), clip.frames - 1))


def _lowest_band(levels: Floats, band: float) -> float:
    """The middle of the lowest readings, ignoring a few strays beneath them."""
    ordered = np.sort(levels)
    inside = ordered[ordered <= ordered[len(ordered) // 20] + band]
    quarter = len(inside) // 4
    return float(inside[quarter : len(inside) - quarter].mean())


def _world(skeleton: Skeleton, pose: Pose, joints: list[int]) -> Pose:
    """World transforms of some joints, whose ancestors are all among them."""
    parents = [joints.index(p) if p >= 0 else -1 for p in skeleton.parents[joints].tolist()]
    part = Pose(pose.translations[..., joints, :], pose.rotations[..., joints, :])
    names = tuple(skeleton.names[joint] for joint in joints)
    return forward_kinematics(Skeleton(names, np.array(parents), part), part)
