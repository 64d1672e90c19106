"""Poses of the mannequin's left arm that keep clear of its body, whatever its shape."""

import numpy as np

from jostle._body.mannequin.rig import TWISTS, whole_skin
from jostle._body.parts import Part, skin_of
from jostle._body.roles import arm
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.errors import JostleError
from jostle._core.ik import Reach, reach
from jostle._core.skeleton import Pose, forward_kinematics

_ELBOW_HINGE = np.array([0.0, -1.0, 0.0])
_MARGINS = np.array([0.002, 0.01, 0.016])  # of upper arm, forearm and hand, in body heights
_SLICES = 60
_BEARINGS = np.linspace(0.0, 2 * np.pi, 20, endpoint=False)
_COMPASS = np.stack([np.cos(_BEARINGS), 0 * _BEARINGS, np.sin(_BEARINGS)])


def raised(body: Character, hand: Pose, rotation: Floats, out_m: float, drop: float) -> Pose:
    """The hand before the chest at a world rotation, with the wrist `out_m` from the body's
    middle and about `drop` arm lengths below the shoulder."""
    pose = _with_collarbone(body, hand, [0.0, -8.0, -5.0])
    shoulder, length = _measure(body, pose)
    forward, flare, lift = np.mgrid[0.52:0.88:9j, 0.3:1.3:5j, 0.0:0.16:3j].reshape(3, -1)
    heights = shoulder[1] + (lift - drop) * length
    targets = np.stack([np.full_like(forward, out_m), heights, shoulder[2] + forward * length], -1)
    poles = np.stack([np.sin(flare), -np.cos(flare), np.full_like(flare, -0.2)], axis=-1)
    goal = Reach(_joints(body), _ELBOW_HINGE, targets, poles, rotation)
    return _best(body, pose, goal, 2.0 * forward + 0.6 * flare + 1.5 * lift)


def against_mirror(body: Character, hand: Pose, normal: Floats, pitch_deg: float) -> Pose:
    """The hand on the body's middle plane, where its mirror image will meet it.

    `normal` runs from the hand to that plane in the T-pose; the fingers rise by `pitch_deg`.
    """
    surface, world = skin_of(body), forward_kinematics(body.skeleton, hand)
    own = surface.parts == Part.LEFT_HAND
    out_m = ((surface.posed(world)[own] - world.translations[_joints(body)[2]]) @ normal).max()
    rotation = quat.multiply(palm_inwards(pitch_deg), quat.between(normal, [0.0, -1.0, 0.0]))
    pose = raised(body, hand, rotation, out_m, drop=0.36)
    # The heel of the hand has moved a little with the bend of the wrist.
    short_m = surface.posed(forward_kinematics(body.skeleton, pose))[own, 0].min()
    return moved(body, pose, np.array([-short_m, 0.0, 0.0]), rotation)


def palm_inwards(pitch_deg: float, open_deg: float = 0.0, roll_deg: float = 0.0) -> Floats:
    """The world rotation of a hand that points forward with its thumb up, then rolled palm down,
    swung outwards and pitched up."""
    rotation = quat.from_matrix(np.array([[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]))
    for turn in ([0, 0, roll_deg], [0, open_deg, 0], [-pitch_deg, 0, 0]):
        rotation = quat.multiply(quat.from_rotvec(np.radians(turn)), rotation)
    return rotation


def moved(body: Character, pose: Pose, by_m: Floats, rotation: Floats) -> Pose:
    """The arm with its wrist shifted and its hand at a new world rotation."""
    shoulder, elbow, wrist = forward_kinematics(body.skeleton, pose).translations[[*_joints(body)]]
    pole = elbow - 0.5 * (shoulder + wrist)
    goal = Reach(_joints(body), _ELBOW_HINGE, wrist + by_m, pole, rotation)
    return _rolled(body, reach(body.skeleton, pose, goal).pose)


def _joints(body: Character) -> tuple[int, int, int]:
    shoulder, elbow, wrist = (humanoid_of(body).roles[role] for role in arm("left")[1:])
    return shoulder, elbow, wrist


def _measure(body: Character, pose: Pose) -> tuple[Floats, float]:
    """Where the shoulder is, and the length of the straight arm."""
    shoulder, _, wrist = forward_kinematics(body.skeleton, pose).translations[[*_joints(body)]]
    return shoulder, float(np.linalg.norm(wrist - shoulder))


def _with_collarbone(body: Character, pose: Pose, degrees: list[float]) -> Pose:
    rotations = pose.rotations.copy()
    rotations[humanoid_of(body).roles["leftShoulder"]] = quat.from_rotvec(np.radians(degrees))
    return Pose(pose.translations, rotations)


def _best(body: Character, pose: Pose, goals: Reach, effort: Floats) -> Pose:
    """Of several ways to reach, the easiest that arrives, spares the wrist and clears the body."""
    solved = reach(body.skeleton, pose, goals)
    height = humanoid_of(body).height_m
    inside = _intrusion_m(body, forward_kinematics(body.skeleton, solved.pose))
    pointing = quat.rotate(solved.pose.rotations[:, goals.joints[2]], [1.0, 0.0, 0.0])
    strain = np.maximum(np.arccos(np.clip(pointing[:, 0], -1.0, 1.0)) - np.radians(35.0), 0.0)
    # A wrist bends far less towards the thumb than it does up and down.
    strain += 3.0 * np.maximum(np.arcsin(pointing[:, 2]) - np.radians(18.0), 0.0)
    cost = effort + 2.0 * strain + (200.0 * inside + 2000.0 * solved.miss_m) / height
    best = int(cost.argmin())
    if solved.miss_m[best] > 1e-6 or inside[best] > height * _MARGINS.max():
        raise JostleError(
            f"{body.name}: this body's hands cannot reach round its trunk; "
            "lengthen its arms, or lessen its belly, girth or shoulders"
        )
    return _rolled(body, solved.pose[best])


def _rolled(body: Character, pose: Pose) -> Pose:
    """The pose with the hand's roll shared along the forearm."""
    hand = pose.rotations[_joints(body)[2]]
    roll = quat.to_rotvec(quat.unit(hand * [1.0, 0.0, 0.0, 1.0]))
    rotations = pose.rotations.copy()
    for twist, share in TWISTS.items():
        rotations[body.skeleton.names.index("left" + twist)] = quat.from_rotvec(share * roll)
    return Pose(pose.translations, rotations)


def _intrusion_m(body: Character, worlds: Pose) -> Floats:
    """(poses,): how far the arm, from above the elbow, comes inside a margin round the body.

    The body is taken as a stack of convex slices, each known by its reach in every direction.
    """
    surface, points = skin_of(body), whole_skin(body).positions
    height = humanoid_of(body).height_m
    rest = forward_kinematics(body.skeleton, body.skeleton.rest).translations
    shoulder, elbow, _ = rest[[*_joints(body)]]

    def slice_of(y: Floats) -> Ints:
        return np.asarray(np.clip(y / height * _SLICES, 0, _SLICES - 1).astype(np.int64))

    trunk = points[surface.parts < Part.LEFT_UPPER_ARM]
    outline = np.full((_SLICES, len(_BEARINGS)), -height)
    for lift in (-0.5, 0.5):  # slices overlap, so that none falls between two rings of the mesh
        np.maximum.at(outline, slice_of(trunk[:, 1] + lift * height / _SLICES), trunk @ _COMPASS)
    limb = np.flatnonzero(points[:, 0] > 0.8 * elbow[0] + 0.2 * shoulder[0])
    limb = limb[surface.parts[limb] >= Part.LEFT_UPPER_ARM][::5]
    joints = surface.joints[limb]
    carried = quat.rotate(worlds.rotations[:, joints], points[limb] - rest[joints])
    placed = worlds.translations[:, joints] + carried
    outside = (placed @ _COMPASS - outline[slice_of(placed[..., 1])]).max(axis=-1)
    margin = height * _MARGINS[surface.parts[limb] - Part.LEFT_UPPER_ARM]
    return np.asarray(np.maximum(margin - outside, 0.0).max(axis=1))
