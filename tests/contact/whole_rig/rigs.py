"""Mannequins with the further bones and morph targets of a production character."""

from dataclasses import replace

import numpy as np

import jostle
from jostle._core import quat
from jostle._core.mesh import Morph
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics
from tests.support.bodies import builtin, world


def with_bones(rig, *bones):
    """Each is a name, its parent's or None, a place from that one, and perhaps a rotation."""
    names, parents = list(rig.skeleton.names), rig.skeleton.parents.tolist()
    for name, parent, *_ in bones:
        parents.append(-1 if parent is None else names.index(parent))
        names.append(name)
    moves = [bone[2] for bone in bones]
    turns = [(*bone, quat.IDENTITY)[3] for bone in bones]

    def longer(pose):
        return Pose(np.vstack([pose.translations, moves]), np.vstack([pose.rotations, turns]))

    skeleton = Skeleton(tuple(names), np.array(parents), longer(rig.skeleton.rest))
    humanoid = replace(rig.humanoid, tpose=longer(rig.humanoid.tpose))
    return replace(rig, skeleton=skeleton, humanoid=humanoid)


def on_a_copy(rig, meshes, names=None, called="{}.001"):
    """With some meshes on a second armature: all of its bones, or a chain of these."""
    skeleton, count = rig.skeleton, len(rig.skeleton)
    joints = range(count) if names is None else [skeleton.names.index(name) for name in names]
    rest, copy = forward_kinematics(skeleton, skeleton.rest), np.arange(count)
    bones = []
    for joint in joints:
        parent, copy[joint] = skeleton.parents[joint], count + len(bones)
        above = called.format(skeleton.names[parent]) if parent in joints else None
        place = (skeleton.rest if above else rest).translations[joint]
        bones.append((called.format(skeleton.names[joint]), above, place))
    moved = (
        replace(mesh, bind_joints=copy[mesh.bind_joints]) if mesh.name in meshes else mesh
        for mesh in rig.meshes
    )
    return replace(with_bones(rig, *bones), meshes=tuple(moved))


def with_morphs(*names, body="average"):
    rig = builtin(body)
    mesh = next(mesh for mesh in rig.meshes if mesh.name == "soles")
    morphs = {("soles", name): Morph(0.0 * mesh.positions + 0.001) for name in names}
    meshes = (replace(each, morphs=morphs) if each is mesh else each for each in rig.meshes)
    return replace(rig, meshes=tuple(meshes))


def reread(character, path):
    jostle.save(character, path)
    return jostle.load(path)


def track(character, name):
    """(frames,) world transforms of a joint in the default clip."""
    joint, pose = character.skeleton.names.index(name), world(character)
    return Pose(pose.translations[:, joint], pose.rotations[:, joint])


def apart(one, other):
    """The most metres, and the most degrees."""
    gap_m = np.linalg.norm(one.translations - other.translations, axis=-1).max()
    return gap_m, np.degrees(quat.angle_between(one.rotations, other.rotations).max())


def together(one, other):
    gap_m, degrees = apart(one, other)
    return gap_m < 1e-5 and degrees < 0.1
