"""One body and one take, and the untidy ways in which files hold them."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

import jostle
from jostle._core import quat
from jostle._core.character import Character
from jostle._core.clip import clip_from_poses, poses
from jostle._core.reparenting import grafted, tree_with
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics
from jostle._core.skinning import skin
from tests.body.mapping import rigs
from tests.support.bodies import builtin, clip_of

MM = 0.001
FPS = 24.0
ORDERS = ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")
TURNS = Rotation.create_group("O").as_quat()
"""The 24 ways to lay three axes."""


@cache
def take():
    """A bare skeleton that lowers its hands onto its hips while it turns its head and travels.

    Its joints have world axes in its T-pose, and leaf joints mark where its bones end.
    """
    source = builtin("hands_on_hips")
    clip = clip_of(source)
    played = poses(source.skeleton, clip, (np.arange(0.3, 1.9, 0.1) * clip.fps).astype(int))
    played.rotations[:, 5] = quat.from_rotvec(np.outer(np.linspace(-0.5, 0.5, 16), [0, 1, 0]))
    played.translations[:, 0] += [0.4, 0.0, -0.2]
    old = source.skeleton
    kept = [j for j, name in enumerate(old.names) if name.removesuffix("Tip") in rigs.parts()]
    index = np.append(np.searchsorted(kept, np.arange(len(old))), -1)
    rest = Pose(old.rest.translations[kept], old.rest.rotations[kept])
    skeleton = Skeleton(tuple(old.names[j] for j in kept), index[old.parents[kept]], rest)
    played = Pose(played.translations[:, kept], played.rotations[:, kept])
    return playing(Character("take", skeleton), played)


@cache
def body():
    source = builtin("heavy")
    meshes = tuple(replace(mesh, morphs={}) for mesh in sorted(source.meshes, key=lambda m: m.name))
    return Character("body", source.skeleton, meshes)


def playing(character, played):
    return replace(character, clips={"take": clip_from_poses(character.skeleton, played, FPS)})


def played(character):
    return poses(character.skeleton, clip_of(character))


def joint(character, name):
    return character.skeleton.names.index(name)


def renamed(character, name_of):
    names = tuple(map(name_of, character.skeleton.names))
    return replace(character, skeleton=replace(character.skeleton, names=names))


def with_joint(character, name, parent=None, offset=(0, 0, 0)):
    old = character.skeleton
    skeleton = Skeleton(
        (*old.names, name),
        np.append(old.parents, -1 if parent is None else joint(character, parent)),
        Pose(
            np.vstack([old.rest.translations, offset]),
            np.vstack([old.rest.rotations, quat.IDENTITY]),
        ),
    )
    return replace(character, skeleton=skeleton)


def rehung(character, parents):
    """With these joints below those, or below none. All joints move as before."""
    joins = {joint(character, c): joint(character, p) if p else -1 for c, p in parents.items()}
    return grafted(character, tree_with(character.skeleton, joins))


def turned_pose(character, turns_deg):
    """The rest pose with turns of the left side's joints, mirrored onto the right."""
    index = {name: number for number, name in enumerate(character.skeleton.names)}
    return rigs.posed(character.skeleton, index, turns_deg)


def resting_in(character, pose):
    """The same clip and bind pose, with the nodes left in this pose."""
    moved = replace(character, skeleton=replace(character.skeleton, rest=pose))
    return playing(moved, played(character)) if character.clips else moved


def zeroed_in(character, pose):
    """The same take on a skeleton whose zero pose is this one."""
    skeleton, _, frames = rigs.rezeroed(character.skeleton, {}, played(character), pose)
    return playing(replace(character, skeleton=skeleton), frames)


def bvh(character, path, rng=None):
    """Write a take whose rest has no rotations. `rng` picks Euler orders and channel counts."""
    skeleton, frames = character.skeleton, played(character)
    columns = []

    def block(j):
        offset = "OFFSET " + " ".join(map("{:.9g}".format, skeleton.rest.translations[j]))
        children = np.flatnonzero(skeleton.parents == j)
        order = ORDERS[rng.integers(6)] if rng else "ZXY"
        channels = [f"{axis}rotation" for axis in order]
        moves = np.abs(frames.translations[:, j] - skeleton.rest.translations[j]).max() > 0
        if moves or skeleton.parents[j] < 0 or (rng and rng.random() < 0.3):
            channels[:0] = [f"{axis}position" for axis in "XYZ"]
            columns.append(frames.translations[:, j])
        turns = Rotation.from_quat(frames.rotations[:, j])
        columns.append(turns.as_euler(order, degrees=True, suppress_warnings=True))
        kind = "ROOT" if skeleton.parents[j] < 0 else "JOINT"
        lines = [f"{kind} {skeleton.names[j]}", "{", offset]
        lines.append(f"CHANNELS {len(channels)} {' '.join(channels)}")
        return [*lines, *(line for child in children for line in block(child)), "}"]

    lines = ["HIERARCHY", *(x for j in np.flatnonzero(skeleton.parents < 0) for x in block(j))]
    lines += ["MOTION", f"Frames: {len(frames.rotations)}"]
    lines.append(f"Frame Time: {1 / clip_of(character).fps:.9f}")
    lines += [" ".join(map("{:.9g}".format, row)) for row in np.hstack(columns)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def in_axes(character, turn):
    """A BVH's take as a program with other axes writes it: every joint keeps world axes."""

    def carried(pose):
        rotations = quat.multiply(turn, quat.multiply(pose.rotations, quat.inverse(turn)))
        return Pose(quat.rotate(turn, pose.translations), rotations)

    skeleton = replace(character.skeleton, rest=carried(character.skeleton.rest))
    return playing(replace(character, skeleton=skeleton), carried(played(character)))


def glb(character, path):
    """Write it as another program would, without the marks of our own clips."""
    jostle.save(character, path)
    path.write_bytes(path.read_bytes().replace(b'"jostle":', b'"others":'))
    return path


def skinned(motion, character, path, **options):
    """(frames, vertices, 3): a contact retarget of two loaded files, written and read back."""
    jostle.save(jostle.retarget(motion, character, **options), path)
    result = jostle.load(path)
    world = forward_kinematics(result.skeleton, played(result))
    frames = range(0, len(world.rotations), 3)
    shown = sorted((m for m in result.meshes if m.name != "worn"), key=lambda mesh: mesh.name)
    return np.array([np.concatenate([skin(mesh, world[f]) for mesh in shown]) for f in frames])


def gap_m(ours, theirs):
    return np.linalg.norm(ours - theirs, axis=-1).max()
