"""One body on odd rigs: a robot's, MikuMikuDance's, in heels, stooped and without a head."""

from dataclasses import replace
from functools import cache

import numpy as np

from jostle._body.roles import SIDES, leg
from jostle._core import quat
from jostle._core.character import Character
from jostle._core.mesh import Mesh
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics, subtree
from jostle._core.skinning import skin
from tests.body.mapping.disguise import disguised
from tests.io.inputs.untidy import joint, rehung, renamed, turned_pose, with_joint
from tests.support.bodies import builtin


def at_rest(rig):
    return forward_kinematics(rig.skeleton, rig.skeleton.rest)


def place_of(rig, name):
    return at_rest(rig).translations[joint(rig, name)]


def bound(rig, points, triangles, joints, weights, name="skin"):
    """A mesh whose world points are bound to the rig at rest."""
    world, binds = at_rest(rig), np.tile(np.eye(4), (len(rig.skeleton), 1, 1))
    binds[:, :3, :3] = quat.to_matrix(quat.inverse(world.rotations))
    binds[:, :3, 3] = -quat.rotate(quat.inverse(world.rotations), world.translations)
    used, triangles = np.unique(triangles, return_inverse=True)
    skinning = joints[used], weights[used], np.arange(len(binds)), binds
    return Mesh(name, points[used], triangles.reshape(-1, 3), *skinning)


def reskinned(rig, **changes):
    """With its one mesh changed, and bound again at rest."""
    (mesh,) = rig.meshes
    parts = {"points": skin(mesh, at_rest(rig)), "triangles": mesh.triangles}
    parts |= {"joints": mesh.bind_joints[mesh.bones], "weights": mesh.weights}
    return replace(rig, meshes=(bound(rig, **parts | changes),))


@cache
def plain(preset="average"):
    """A built-in body as one mesh. Its joints are named after their roles."""
    source = builtin(preset)
    rig = Character("body", source.skeleton)
    return with_meshes(rig, *source.meshes)


def with_meshes(rig, *added):
    meshes = (*rig.meshes, *added)
    firsts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)])

    def wide(values):
        return np.pad(values, ((0, 0), (0, 8 - values.shape[1])))

    joined = bound(
        rig,
        np.vstack([skin(mesh, at_rest(rig)) for mesh in meshes]),
        np.vstack([mesh.triangles + first for mesh, first in zip(meshes, firsts, strict=False)]),
        np.vstack([wide(mesh.bind_joints[mesh.bones]) for mesh in meshes]),
        np.vstack([wide(mesh.weights) for mesh in meshes]),
    )
    return replace(rig, meshes=(joined,))


def box(rig, bone, low, high):
    corners = np.array([[(low, high)[n >> k & 1][k] for k in range(3)] for n in range(8)])
    quads = np.array(
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]]
    )
    faces = np.vstack([quads[:, :3], quads[:, [0, 2, 3]]])
    return bound(rig, corners, faces, np.full((8, 1), joint(rig, bone)), np.ones((8, 1)))


def owners(rig):
    """(vertices,): the heaviest joint."""
    (mesh,) = rig.meshes
    return mesh.bind_joints[mesh.bones[np.arange(len(mesh.bones)), mesh.weights.argmax(axis=1)]]


def reweighted(rig, moves, where=True):
    """With the skin of these joints on those."""
    (mesh,) = rig.meshes
    table, joints = np.arange(len(rig.skeleton)), mesh.bind_joints[mesh.bones]
    table[[joint(rig, name) for name in moves]] = [joint(rig, name) for name in moves.values()]
    return reskinned(rig, joints=np.where(np.reshape(where, (-1, 1)), table[joints], joints))


def below(rig, name):
    return [rig.skeleton.names[j] for j in np.flatnonzero(subtree(rig.skeleton, joint(rig, name)))]


def without(rig, names):
    """Without these joints, whose children go to their parents, and whose skin must be gone."""
    old, gone = rig.skeleton, set(names)

    def parent(j):
        above = old.parents[j]
        return parent(above) if old.names[above] in gone else old.names[above]

    orphans = [j for j, p in enumerate(old.parents) if p >= 0 and old.names[p] in gone]
    rig = rehung(rig, {old.names[j]: parent(j) for j in orphans})
    old, (mesh,) = rig.skeleton, rig.meshes
    kept = np.flatnonzero([name not in gone for name in old.names])
    index = np.append(np.searchsorted(kept, np.arange(len(old))) % len(kept), -1)
    skeleton = Skeleton(tuple(old.names[j] for j in kept), index[old.parents[kept]], old.rest[kept])
    smaller = replace(rig, skeleton=skeleton)
    points, joints = skin(mesh, at_rest(rig)), index[mesh.bind_joints[mesh.bones]]
    return replace(smaller, meshes=(bound(smaller, points, mesh.triangles, joints, mesh.weights),))


def cut_off(rig, name):
    """Without the skin of a joint and of all below it."""
    gone = subtree(rig.skeleton, joint(rig, name))[owners(rig)]
    triangles = rig.meshes[0].triangles
    rig = reskinned(rig, triangles=triangles[~gone[triangles].any(axis=1)])
    above = rig.skeleton.names[rig.skeleton.parents[joint(rig, name)]]
    return reweighted(rig, dict.fromkeys(below(rig, name), above))


def resting(rig, turns_deg, lift_m=0.0):
    """With its nodes posed, and its bind pose as it was."""
    pose = turned_pose(rig, turns_deg)
    pose.translations[0, 1] += lift_m
    return replace(rig, skeleton=replace(rig.skeleton, rest=pose))


def nameless(rig, seed=1):
    rig = disguised(rig, {}, seed)[0]
    return replace(rig, meshes=tuple(replace(m, name=f"m{i}") for i, m in enumerate(rig.meshes)))


def robot(*, skinned=("leftHand", "rightHand"), loose=True, grouped=False):
    """In pieces below a root, from which `loose` feet hang too."""
    rig = with_joint(in_pieces(plain(), skinned, grouped), "root")
    return rehung(rig, {"hips": "root"} | {f"{side}Foot": "root" for side in SIDES if loose})


def in_pieces(rig, skinned=(), grouped=False):
    """Each bone has a rigid piece, but for those below the `skinned`."""
    (mesh,), names = rig.meshes, rig.skeleton.names
    soft = [joint(rig, name) for top in skinned for name in below(rig, top)]
    faces, points = owners(rig)[mesh.triangles[:, 0]], skin(mesh, at_rest(rig))
    meshes = list(reskinned(rig, triangles=mesh.triangles[np.isin(faces, soft)]).meshes)
    meshes = [
        replace(m, bones=np.where(np.isin(m.bones, soft), m.bones, owner(m, soft)))
        for m in meshes
        if soft
    ]
    for bone in np.setdiff1d(faces, soft):
        used, triangles = np.unique(mesh.triangles[faces == bone], return_inverse=True)
        centre, name = place_of(rig, names[bone]), names[bone]
        if grouped:
            centre, name = points[used].mean(axis=0), f"{names[bone]}_group"
            rig = with_joint(rig, name, names[bone], centre - place_of(rig, names[bone]))
        ones = np.ones((len(used), 1))
        binding = 0 * ones.astype(int), ones, np.array([joint(rig, name)]), np.eye(4)[None]
        meshes.append(
            Mesh(name, points[used] - centre, triangles.reshape(-1, 3), *binding, rigid=True)
        )
    return replace(rig, meshes=tuple(meshes))


def owner(mesh, among):
    """(vertices, 1): of these joints, the one nearest to each vertex."""
    at = np.linalg.inv(mesh.inverse_binds[among])[:, :3, 3]
    return np.array(among)[
        np.linalg.norm(mesh.positions[:, None] - at, axis=-1).argmin(axis=1), None
    ]


def handless(rig):
    """With a palm bone in place of each hand, and the fingers beside it on the forearm."""
    for side in SIDES:
        rig = with_joint(rig, f"{side}Palm", f"{side}Hand", (0, 0, 0.005))
        rig = without(reweighted(rig, {f"{side}Hand": f"{side}Palm"}), [f"{side}Hand"])
    return rig


_JAPANESE = {
    **{"hips": "下半身", "spine": "上半身", "chest": "上半身2", "upperChest": "上半身3"},
    **{"neck": "首", "head": "頭", "Shoulder": "肩", "UpperArm": "腕", "LowerArm": "ひじ"},
    **{"Hand": "手首", "UpperLeg": "足", "LowerLeg": "ひざ", "Foot": "足首", "Toes": "つま先"},
    **{"UpperLegD": "足D", "LowerLegD": "ひざD", "FootD": "足首D", "ToesD": "足先EX"},
    **{"FootIK": "足ＩＫ", "ToesIK": "つま先ＩＫ", "centre": "センター", "root": "全ての親"},
    **{"ThumbMetacarpal": "親指０", "ThumbProximal": "親指１", "ThumbDistal": "親指２"},
    **{
        name + bone: f"{finger}指{chr(0xFF10 + number)}"
        for name, finger in zip(("Index", "Middle", "Ring", "Little"), "人中薬小", strict=True)
        for bone, number in zip(("Proximal", "Intermediate", "Distal"), (1, 2, 3), strict=True)
    },
}


def japanese(name, suffixed=False):
    for side, kanji in zip(SIDES, "左右", strict=True):
        if bone := _JAPANESE.get(name.removeprefix(side)) if name.startswith(side) else None:
            return f"{bone}.{side[0].upper()}" if suffixed else kanji + bone
    return _JAPANESE.get(name, name)


def mmd(*, sides=SIDES, shared=False):
    """Trunk and pelvis meet at the knees' height. The skin is on second legs, or `shared`."""
    rig = with_joint(with_joint(plain(), "root"), "centre", "root", (0, 0.5, 0))
    moves = {}
    for side in sides:
        above = "hips"
        for bone in leg(side):
            rig = with_joint(rig, bone + "D", above, place_of(rig, bone) - place_of(rig, above))
            above = moves[bone] = bone + "D"
        rig = with_joint(rig, f"{side}FootIK", "root", place_of(rig, f"{side}Foot"))
        rig = with_joint(rig, f"{side}ToesIK", f"{side}FootIK", (0, -0.05, 0.12))
    is_front = rig.meshes[0].positions[:, 2] > 0
    rig = reweighted(rig, moves, is_front if shared else True)
    return rehung(rig, {"hips": "centre", "spine": "centre"})


def doubled(*bones):
    """The skin of these bones is on a copy of each, and the rest of the limb is as it was."""
    rig, copies = plain(), {}
    for bone in (side + each for side in SIDES for each in bones):
        above = rig.skeleton.names[rig.skeleton.parents[joint(rig, bone)]]
        above, copies[bone] = copies.get(above, above), f"{bone}_jnt"
        rig = with_joint(rig, copies[bone], above, place_of(rig, bone) - place_of(rig, above))
    return reweighted(rig, copies)


def in_japanese(rig, suffixed=False):
    return renamed(rig, lambda name: japanese(name, suffixed))


def heeled(deg, *, posed=True, spikes=True):
    """Feet that are bound flat, and stand when they are pitched by `deg`."""
    turns = {"Foot": (deg, 0, 0), "Toes": (-deg, 0, 0)}
    rig = resting(plain(), turns)
    lift_m = -skin(rig.meshes[0], at_rest(rig))[:, 1].min()
    rig = resting(plain(), turns, lift_m)
    for side in SIDES if spikes else ():
        x, y, z = place_of(rig, f"{side}Foot")
        spike = box(rig, f"{side}Foot", (x - 0.01, 0, z - 0.07), (x + 0.01, y - 0.03, z - 0.05))
        rig = replace(rig, meshes=(*rig.meshes, replace(spike, name=f"{side} heel")))
    return rig if posed else replace(rig, skeleton=plain().skeleton)


def stooped(deg, *, arms="rolled", knees_deg=0, preset="average"):
    """Modelled with a trunk that leans, and a level head."""
    turns = {"spine": (deg * 0.7, 0, 0), "chest": (deg * 0.45, 0, 0)}
    turns |= {"neck": (-deg * 0.55, 0, 0), "head": (-deg * 0.6, 0, 0)}
    turns |= {"UpperLeg": (-knees_deg, 0, 0), "LowerLeg": (2 * knees_deg, 0, 0)}
    rig = resting(plain(preset), turns | {"Foot": (-knees_deg, 0, 0)})
    if arms != "rolled":
        rotations = rig.skeleton.rest.rotations.copy()
        for side, sign in zip(SIDES, (-1, 1), strict=True):
            lowered = [0, 0, sign * {"level": 0.0, "hanging": 1.3}[arms]]
            turn = quat.multiply(
                quat.from_rotvec([-np.radians(1.15 * deg), 0, 0]), quat.from_rotvec(lowered)
            )
            rotations[joint(rig, f"{side}UpperArm")] = turn
        rest = Pose(rig.skeleton.rest.translations, rotations)
        rig = replace(rig, skeleton=replace(rig.skeleton, rest=rest))
    return reskinned(rig)


def headless(*, lid=None, size=(0.24, 0.03, 0.2)):
    """With nothing on its shoulders, or a box of this size on a bone of that name."""
    rig = cut_off(plain(), "neck")
    at = place_of(rig, "neck")
    rig = without(rig, below(rig, "neck"))
    if lid is None:
        return rig
    rig = with_joint(rig, lid, "upperChest", at - place_of(rig, "upperChest"))
    low = at - np.multiply(size, (0.5, 0, 0.3))
    return with_meshes(rig, box(rig, lid, low, low + size))
