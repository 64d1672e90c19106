"""Small humanoid skeletons under the common naming schemes, and BVH files of them."""

import numpy as np

from jostle._body.roles import FINGERS, PARENT, SIDES, finger
from jostle._core import quat
from jostle._core.character import Character
from jostle._core.clip import clip_from_poses
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics

TRUNK = ("hips", "spine", "chest", "upperChest", "neck", "head")
SIDED = ("Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot", "Toes")

# Trunk names, limb names, a finger joint's name, the fingers, and the two sides.
SCHEMES = {
    "mixamo": (
        "m:Hips m:Spine m:Spine1 m:Spine2 m:Neck m:Head",
        "m:{}Shoulder m:{}Arm m:{}ForeArm m:{}Hand m:{}UpLeg m:{}Leg m:{}Foot m:{}ToeBase",
        "m:{s}Hand{f}{n}", "Thumb Index Middle Ring Pinky", "Left Right",
    ),
    "unreal": (
        "pelvis spine_01 spine_02 spine_03 neck_01 head",
        "clavicle_{} upperarm_{} lowerarm_{} hand_{} thigh_{} calf_{} foot_{} ball_{}",
        "{f}_0{n}_{s}", "thumb index middle ring pinky", "l r",
    ),
    "rigify": (
        "DEF-spine DEF-spine.001 DEF-spine.002 DEF-spine.003 DEF-spine.004 DEF-spine.006",
        "DEF-shoulder.{} DEF-upper_arm.{} DEF-forearm.{} DEF-hand.{} "
        "DEF-thigh.{} DEF-shin.{} DEF-foot.{} DEF-toe.{}",
        "DEF-{f}.0{n}.{s}", "thumb f_index f_middle f_ring f_pinky", "L R",
    ),
    "biped": (
        "Bip01_Pelvis Bip01_Spine Bip01_Spine1 Bip01_Spine2 Bip01_Neck Bip01_Head",
        "Bip01_{}_Clavicle Bip01_{}_UpperArm Bip01_{}_Forearm Bip01_{}_Hand "
        "Bip01_{}_Thigh Bip01_{}_Calf Bip01_{}_Foot Bip01_{}_Toe0",
        "Bip01_{s}_Finger{f}{n}", "0 1 2 3 4", "L R",
    ),
    "daz": (
        "hip abdomenLower chestLower chestUpper neckLower head",
        "{}Collar {}ShldrBend {}ForearmBend {}Hand {}ThighBend {}Shin {}Foot {}Toe",
        "{s}{f}{n}", "Thumb Index Mid Ring Pinky", "l r",
    ),
    "xsens": (
        "Pelvis L5 T12 T8 Neck Head",
        "{}Shoulder {}UpperArm {}ForeArm {}Hand {}UpperLeg {}LowerLeg {}Foot {}Toe",
        "{s}{f}P{n}", "First Second Third Fourth Fifth", "Left Right",
    ),
    "smpl": (
        "pelvis spine1 spine2 spine3 neck head",
        "{}_collar {}_shoulder {}_elbow {}_wrist {}_hip {}_knee {}_ankle {}_foot",
        "{s}_{f}{n}", "thumb index middle ring pinky", "left right",
    ),
    "makehuman": (
        "root spine04 spine02 spine01 neck01 head",
        "clavicle.{} upperarm01.{} lowerarm01.{} wrist.{} upperleg01.{} lowerleg01.{} "
        "foot.{} toe.{}",
        "finger{f}-{n}.{s}", "1 2 3 4 5", "L R",
    ),
    "vroid": (
        "J_Bip_C_Hips J_Bip_C_Spine J_Bip_C_Chest J_Bip_C_UpperChest J_Bip_C_Neck J_Bip_C_Head",
        "J_Bip_{}_Shoulder J_Bip_{}_UpperArm J_Bip_{}_LowerArm J_Bip_{}_Hand "
        "J_Bip_{}_UpperLeg J_Bip_{}_LowerLeg J_Bip_{}_Foot J_Bip_{}_ToeBase",
        "J_Bip_{s}_{f}{n}", "Thumb Index Middle Ring Little", "L R",
    ),
}  # fmt: skip

_OFFSETS = {
    "hips": (0, 0.96, 0),
    "spine": (0, 0.1, 0),
    "chest": (0, 0.12, 0),
    "upperChest": (0, 0.12, 0),
    "neck": (0, 0.17, 0),
    "head": (0, 0.1, 0),
    "Shoulder": (0.03, 0.12, 0),
    "UpperArm": (0.15, 0, 0),
    "LowerArm": (0.28, 0, 0),
    "Hand": (0.26, 0, 0),
    "UpperLeg": (0.09, -0.05, 0),
    "LowerLeg": (0, -0.42, 0),
    "Foot": (0, -0.41, 0),
    "Toes": (0, -0.06, 0.13),
}
_KNUCKLES = {
    "Thumb": (0.02, -0.01, 0.025),
    "Index": (0.09, 0, 0.022),
    "Middle": (0.093, 0, 0),
    "Ring": (0.088, 0, -0.02),
    "Little": (0.08, 0, -0.038),
}
ANKLE_M = 0.08


def parts(fingers=FINGERS, sizes=None):
    """Key to [parent key, offset], in an exact T-pose. Keys are roles; "end" keys are tips."""
    rig = {role: [PARENT[role], np.array(_OFFSETS[role], dtype=float)] for role in TRUNK}
    rig["head end"] = ["head", np.array([0, 0.18, 0])]
    for side, mirror in zip(SIDES, (np.ones(3), np.array([-1.0, 1, 1])), strict=True):
        for bone in SIDED:
            size = (sizes or {}).get(bone, 1.0)
            rig[side + bone] = [PARENT[side + bone], size * mirror * _OFFSETS[bone]]
        rig[f"{side}Toes end"] = [f"{side}Toes", np.array([0, 0, 0.07])]
        for name in fingers:
            chain = finger(side, name)
            along = mirror * (quat.unit([0.7, -0.3, 0.65]) if name == "Thumb" else [1, 0, 0])
            rig[chain[0]] = [f"{side}Hand", mirror * _KNUCKLES[name]]
            steps = zip((*chain[1:], f"{chain[2]} end"), chain, (0.04, 0.027, 0.022), strict=True)
            rig |= {key: [parent, size * along] for key, parent, size in steps}
    return rig


def names(scheme):
    """Role to joint name."""
    trunk, sided, knuckle, fingers, sides = SCHEMES[scheme]
    result = dict(zip(TRUNK, trunk.split(), strict=True))
    for side, s in zip(SIDES, sides.split(), strict=True):
        result |= {side + b: n.format(s) for b, n in zip(SIDED, sided.split(), strict=True)}
        for name, f in zip(FINGERS, fingers.split(), strict=True):
            chain = enumerate(finger(side, name), 1)
            result |= {role: knuckle.format(s=s, f=f, n=n) for n, role in chain}
    return result


def insert(rig, key, above, share):
    """Put a joint on the bone that leads to `above`, that share of the way along it."""
    parent, offset = rig[above]
    rig[key], rig[above] = [parent, share * offset], [key, (1 - share) * offset]


def remove(rig, key):
    parent, offset = rig.pop(key)
    for part in rig.values():
        if part[0] == key:
            part[:] = parent, part[1] + offset


def add_chain(rig, key, parent, start, step, count):
    for n in range(count):
        rig[f"{key}{n}"] = [f"{key}{n - 1}" if n else parent, np.array(step if n else start)]


def build(rig, scheme="mixamo"):
    """A character of these parts, its end sites, and each key's joint."""
    keys = []

    def visit(parent):
        for key in [k for k, part in rig.items() if part[0] == parent and not k.endswith(" end")]:
            keys.append(key)
            visit(key)

    visit(None)
    index = {key: joint for joint, key in enumerate(keys)}
    known = names(scheme)
    skeleton = Skeleton(
        tuple(known.get(key, key) for key in keys),
        np.array([index.get(rig[key][0], -1) for key in keys]),
        Pose(np.array([rig[key][1] for key in keys], dtype=float), quat.identity(len(keys))),
    )
    ends = {index[parent]: end for key, (parent, end) in rig.items() if key.endswith(" end")}
    return Character("rig", skeleton, clips={}), ends, index


def posed(skeleton, index, turns_deg):
    """The rest pose with left-side turns, as rotation vectors, mirrored onto the right."""
    rotations = skeleton.rest.rotations.copy()
    for key, turn in turns_deg.items():
        sided = {f"left{key}": (1, 1, 1), f"right{key}": (1, -1, -1)}
        for role, mirror in ({key: 1} if key in index else sided).items():
            rotations[index[role]] = quat.from_rotvec(np.radians(turn) * mirror)
    return Pose(skeleton.rest.translations.copy(), rotations)


def exercise(skeleton, index, frames=40):
    """(frames, joints) poses: shallow squats on flat feet at y = 0, with hanging arms that curl."""
    result = []
    for phase in 0.5 - 0.5 * np.cos(np.linspace(0, 4 * np.pi, frames)):
        pose = posed(
            skeleton,
            index,
            {
                "UpperArm": (0, 0, -75),
                "LowerArm": (0, -10 - 80 * phase, 0),
                "UpperLeg": (-25 * phase, 0, 0),
                "LowerLeg": (50 * phase, 0, 0),
                "Foot": (-25 * phase, 0, 0),
            },
        )
        ankle = forward_kinematics(skeleton, pose).translations[index["leftFoot"]]
        pose.translations[0, 1] += ANKLE_M - ankle[1]
        result.append(pose)
    return stacked(result)


def stacked(poses):
    return Pose(np.stack([p.translations for p in poses]), np.stack([p.rotations for p in poses]))


def take(skeleton, poses):
    return clip_from_poses(skeleton, poses, 30.0)


def rezeroed(skeleton, ends, poses, zero):
    """The same motion on a skeleton whose joints have world axes in the pose `zero`, as in BVH."""
    axes = forward_kinematics(skeleton, zero).rotations
    above = np.where(skeleton.parents[:, None] < 0, quat.IDENTITY, axes[skeleton.parents])
    rest = Pose(quat.rotate(above, skeleton.rest.translations), quat.identity(len(skeleton)))
    moved = Pose(
        quat.rotate(above, poses.translations),
        quat.multiply(above, quat.multiply(poses.rotations, quat.inverse(axes))),
    )
    ends = {joint: quat.rotate(axes[joint], end) for joint, end in ends.items()}
    return Skeleton(skeleton.names, skeleton.parents, rest), ends, moved


def write_bvh(path, skeleton, ends, poses, scale=1.0):
    """The skeleton must be in depth-first order, with no rest rotations."""
    from scipy.spatial.transform import Rotation

    def numbers(values):
        return " ".join(f"{value:.6f}" for value in values)

    def block(joint):
        kind, moves = ("JOINT", "3") if joint else ("ROOT", "6 Xposition Yposition Zposition")
        offset = skeleton.rest.translations[joint] * scale * (joint > 0)
        lines = [f"{kind} {skeleton.names[joint]}", "{", f"OFFSET {numbers(offset)}"]
        lines.append(f"CHANNELS {moves} Yrotation Zrotation Xrotation")
        for child in np.flatnonzero(skeleton.parents == joint):
            lines += block(child)
        if joint in ends:
            lines += ["End Site", "{", f"OFFSET {numbers(ends[joint] * scale)}", "}"]
        return [*lines, "}"]

    frames = len(poses.rotations)
    turns = Rotation.from_quat(poses.rotations.reshape(-1, 4))
    angles = turns.as_euler("YZX", degrees=True).reshape(frames, -1)
    rows = map(numbers, np.hstack([poses.translations[:, 0] * scale, angles]))
    header = ["HIERARCHY", *block(0), "MOTION", f"Frames: {frames}", "Frame Time: 0.0333333"]
    path.write_text("\n".join([*header, *rows]) + "\n", encoding="utf-8")
    return path
