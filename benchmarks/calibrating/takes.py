"""Calibration takes performed by a known body, checked on its skin and then stripped to bones."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import jostle
from jostle._body.parts import Part
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.box_tree import closest, refit
from jostle._core.character import Character, clip_name
from jostle._core.clip import clip_from_poses, poses
from jostle._core.easing import during
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics, subtree
from jostle._core.skinning import skin
from jostle._judge.measures.queries import deepest_vertex
from jostle._judge.measures.surface import Surface, surface_of
from jostle._motion.builtin import calibration_routine as routine
from jostle._motion.posture import posture
from jostle._motion.puppet import Puppet, held_tpose, puppet_of, with_angles, with_turns, with_wrist

FPS = 30.0

# For a left hand: height as a share of the body's, bearing from the front in degrees, the way
# that the fingers point, and the way that the elbow does. None of it is the built-in routine's.
_PLACES = {
    "crown": (0.95, None, (-1.0, 0.0, -0.2), (1.0, 0.0, 0.3)),
    "ear": (0.95, 90, (0.0, 1.0, -0.6), (1.0, -0.5, 0.8)),
    "chest": (0.73, 15, (-1.0, 0.3, 0.0), (1.0, -1.0, 0.0)),
    "belly": (0.61, 15, (-1.0, -0.3, 0.0), (1.0, -0.3, 0.0)),
    "belt": (0.555, 15, (-1.0, -0.6, 0.0), (1.0, 0.0, 0.0)),
    "ribs": (0.68, 80, (0.0, -0.4, 1.0), (1.0, 0.0, -1.0)),
    "waist": (0.61, 90, (0.0, -0.8, 1.0), (1.0, 0.0, -0.8)),
    "hip": (0.53, 90, (0.0, -1.0, 0.3), (0.6, 0.0, -1.0)),
    "back": (0.61, 150, (-0.5, -1.0, 0.0), (0.6, 0.0, -1.0)),
    "seat": (0.53, 150, (-0.2, -1.0, 0.0), (0.4, 0.0, -1.0)),
    "thigh": (0.46, 10, (0.0, -1.0, 0.0), (1.0, 0.0, -0.5)),
}
_ONE_HANDED = ("crown", "chest", "belly", "belt")
_FLAT = {"fan": 3, "oppose": -28, "adduct": 14, "thumb": 0, "knuckle": 3, "curl": 3}


@dataclass(frozen=True, eq=False)
class Performed:
    character: Character
    """The real body, with the take as its default clip."""
    gaps_m: np.ndarray
    """For each intended touch on the trunk or head: from the hand to the real skin."""


def by_retarget(body: Character) -> Performed:
    """The built-in routine, put on the body with its touches kept."""
    made = jostle.retarget(jostle.load("builtin:calibration"), body, fps=FPS, loop=False)
    surface, gaps = surface_of(body), []
    for step, hold in zip(routine.STEPS, routine.HOLDS_S, strict=True):
        pose = poses(body.skeleton, made.clip, np.array([round(np.mean(hold) * FPS)]))
        sides = [side for side, place in zip(SIDES, (step.left, step.right), strict=True) if place]
        gaps += [_gap_m(body, surface, pose, side) for side in sides]
    return Performed(made.character, np.array(gaps))


def by_ik(body: Character, seed: int) -> Performed:
    """Flat hands lowered on to the skin, at scattered places, in a shuffled order and at an
    uneven pace. One place is left out and two are repeated."""
    random, puppet, surface = np.random.default_rng(seed), puppet_of(body), surface_of(body)
    easy = held_tpose(puppet, 1)
    for side in SIDES:
        easy = with_angles(puppet, easy, side, posture(spread=16, **_FLAT)[None])
    names = list(random.permutation(list(_PLACES)))[1:]
    keys, gaps = [_palms_together(puppet, surface, easy)], []
    for name in random.permutation(names + names[:2]):
        bow = quat.from_rotvec(np.radians([[random.uniform(-2.0, 6.0), 0.0, 0.0]]))
        pose = with_turns(puppet, easy, {"spine": bow})
        for side in [random.choice(SIDES)] if name in _ONE_HANDED else SIDES:
            pose = _laid(puppet, surface, pose, str(side), name, random)
            gaps.append(_gap_m(body, surface, pose, str(side)))
        keys.append(pose)
    turns = []
    for key in keys:
        travel_s, hold_s, rest_s = random.uniform([0.6, 0.9, 0.0], [1.2, 2.0, 1.2])
        times = np.arange(0.0, 2 * travel_s + hold_s + rest_s, 1.0 / FPS)
        share = during(times, travel_s, travel_s + hold_s, travel_s)[:, None]
        turns.append(quat.slerp(easy.rotations, key.rotations, share))
    rotations = np.concatenate(turns)
    whole = Pose(np.repeat(easy.translations, len(rotations), axis=0), rotations)
    clip = clip_from_poses(body.skeleton, whole, FPS)
    return Performed(replace(body, clips={"take": clip}, default_clip="take"), np.array(gaps))


def as_bvh(
    performed: Character, path: Path, *, noise_m: float = 0.0, fingers: bool = True, seed: int = 0
) -> Character:
    """The take written as BVH and read back, so that only the skeleton's motion is left."""
    skeleton, clip = performed.skeleton, performed.clips[clip_name(performed)]
    pose, roles = poses(skeleton, clip), performed.humanoid.roles
    if noise_m:
        pose = _noisy(performed, pose, clip.fps, noise_m, np.random.default_rng(seed))
    kept = np.ones(len(skeleton), dtype=bool)
    for hand in () if fingers else (roles["leftHand"], roles["rightHand"]):
        kept &= ~subtree(skeleton, hand)
        kept[hand] = True
    parents = np.where(skeleton.parents < 0, -1, (np.cumsum(kept) - 1)[skeleton.parents])[kept]
    names = tuple(name for name, keep in zip(skeleton.names, kept, strict=True) if keep)
    bones = Skeleton(names, parents, skeleton.rest[kept])
    moves = Pose(pose.translations[:, kept], pose.rotations[:, kept])
    jostle.save(
        Character("take", bones, clips={"take": clip_from_poses(bones, moves, clip.fps)}), path
    )
    return jostle.load(path)


def _noisy(body: Character, pose: Pose, fps: float, rms_m: float, random) -> Pose:
    """Errors in the arms' joints that put the wrists `rms_m` off. Half of their variance is
    jitter, and half a drift over seconds, which a hold does not average away."""
    roles, frames = body.humanoid.roles, len(pose.rotations)
    joints = [roles[side + bone] for side in SIDES for bone in ("UpperArm", "LowerArm", "Hand")]
    knots = np.arange(0.0, frames + 3.0 * fps, 3.0 * fps)
    drifts = random.normal(size=(3 * len(joints), len(knots)))
    drift = np.transpose([np.interp(np.arange(frames), knots, each) for each in drifts])
    errors = (drift / drift.std() + random.normal(size=drift.shape)).reshape(frames, -1, 3)

    def turned(radians: float) -> Pose:
        rotations = pose.rotations.copy()
        rotations[:, joints] = quat.multiply(
            rotations[:, joints], quat.from_rotvec(radians * errors)
        )
        return Pose(pose.translations, rotations)

    true, probed = (
        forward_kinematics(body.skeleton, each[::5]).translations[:, joints[2::3]]
        for each in (pose, turned(0.01))
    )
    return turned(0.01 * rms_m / np.sqrt(np.square(probed - true).sum(axis=-1).mean()))


def _gap_m(body: Character, surface: Surface, pose: Pose, side: str) -> float:
    """From a hand to the trunk and head, on the real mesh; negative for its deepest vertex."""
    points = skin(surface.mesh, forward_kinematics(body.skeleton, pose[0]))
    hand = surface.hands[SIDES.index(side)]
    refit(surface.trunk, points)
    depth = deepest_vertex(surface.trunk, surface.trunk_rim, points, hand, 1e-4)[0]
    gap = 1.0
    for point in () if depth else points[hand].tolist():
        gap = closest(surface.trunk, points, tuple(point), gap)[0]
    return -depth or gap


def _palms_together(puppet: Puppet, surface: Surface, pose: Pose) -> Pose:
    """Each hand brought in until its skin reaches the body's middle plane."""
    for side, flip, hand in zip(SIDES, (1.0, -1.0), surface.hands, strict=True):
        x, y = flip * quat.unit([0.0, 1.0, 1.0]), np.array([flip, 0.0, 0.0])
        turn = quat.from_matrix(np.column_stack([x, y, np.cross(x, y)]))[None]
        wrist = puppet.at(f"{side}UpperArm") + puppet.arm_m(side) * np.array([0.0, -0.15, 0.7])
        for _ in range(3):
            laid = with_wrist(puppet, pose, side, wrist[None], np.array([flip, -1.0, 0.0]), turn)
            wrist[0] -= flip * (flip * skin(surface.mesh, puppet.world(laid)[0])[hand, 0]).min()
        pose = laid
    return pose


def _laid(puppet: Puppet, surface: Surface, pose: Pose, side: str, name: str, random) -> Pose:
    """The pose with a hand brought down on a place until it meets the skin."""
    share, bearing, pointing, elbow = _PLACES[name]
    flip, height_m = np.array([1.0 if side == "left" else -1.0, 1.0, 1.0]), puppet.height_m
    parts = {"crown": [Part.HEAD], "ear": [Part.HEAD], "thigh": [Part[f"{side.upper()}_THIGH"]]}
    own = np.isin(surface.parts, parts.get(name, [Part.TORSO, Part.LEFT_THIGH, Part.RIGHT_THIGH]))
    points = skin(surface.mesh, puppet.world(pose)[0])[own]
    level_m = (share + random.uniform(-0.012, 0.012)) * height_m
    ring = points[np.argsort(np.abs(points[:, 1] - level_m))[: max(len(points) // 12, 20)]]
    centre = 0.5 * (ring.min(axis=0) + ring.max(axis=0))
    centre[1], normal = level_m, np.array([0.0, 1.0, 0.0])
    if bearing is None:
        spot = points[points[:, 1].argmax()]
    else:
        angle = np.radians(bearing + random.uniform(-10.0, 10.0))
        normal = np.array([np.sin(angle), 0.0, np.cos(angle)]) * flip
        spot = points[(quat.unit(points - centre) @ normal).argmax()]
        patch = points[np.linalg.norm(points - spot, axis=1) < 0.04 * height_m]
        if name != "ear" and len(patch) > 5:
            flattest = np.linalg.svd(patch - patch.mean(axis=0), full_matrices=False)[2][2]
            normal = flattest * np.sign(flattest @ normal)
    along = pointing * flip + random.normal(0.0, 0.12, 3)
    along = quat.unit(along - (along @ normal) * normal)
    x = along * flip[0]
    turn = quat.from_matrix(np.column_stack([x, normal, np.cross(x, normal)]))[None]
    lift_m = 0.04 * height_m
    for _ in range(7):
        wrist = spot - 0.04 * height_m * along + lift_m * normal
        laid = with_wrist(puppet, pose, side, wrist[None], elbow * flip, turn)
        gap_m = _gap_m(puppet.body, surface, laid, side)
        if abs(gap_m) < 5e-4:
            break
        lift_m -= gap_m
    return laid
