"""A character whose joints hang from other parents, and move exactly as before."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character
from jostle._core.clip import Clip, poses
from jostle._core.series import blocks
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics, local_pose
from jostle._core.transform import LazyClips

_BLOCK_TRANSFORMS = 200_000  # bounds the temporaries on long takes


@dataclass(frozen=True, eq=False)
class Tree:
    """An order and a parent for each of a skeleton's joints."""

    names: tuple[str, ...]
    parents: Ints
    added: int = 0
    """How many of the last joints are jostle's own, and no part of the file."""


def with_joint(skeleton: Skeleton, name: str, parent: int, offset: Floats) -> Skeleton:
    """The skeleton with one more joint, last."""
    rest = Pose(
        np.vstack([skeleton.rest.translations, offset]),
        np.vstack([skeleton.rest.rotations, quat.IDENTITY]),
    )
    return Skeleton((*skeleton.names, name), np.append(skeleton.parents, parent), rest)


def without_last(character: Character, count: int) -> Character:
    """The character without its last joints, which must carry nothing, and their roles."""
    old, humanoid, clips = character.skeleton, character.humanoid, character.clips
    size = len(old) - count

    def make(name: str) -> Clip:
        clip = clips[name]
        turns, moves = clip.rotated < size, clip.moved < size
        clip = replace(clip, rotated=clip.rotated[turns], rotations=clip.rotations[:, turns])
        return replace(clip, moved=clip.moved[moves], translations=clip.translations[:, moves])

    if humanoid is not None:
        roles = {role: joint for role, joint in humanoid.roles.items() if joint < size}
        tips = {role: tip for role, tip in humanoid.tips.items() if role in roles}
        humanoid = replace(humanoid, roles=roles, tpose=humanoid.tpose[:size], tips=tips)
    skeleton = Skeleton(old.names[:size], old.parents[:size], old.rest[:size])
    return replace(character, skeleton=skeleton, clips=LazyClips(clips, make), humanoid=humanoid)


def tree_with(skeleton: Skeleton, joins: Mapping[int, int]) -> Tree:
    """The skeleton's tree with some joints given other parents, which must form no cycle."""
    parents = [joins.get(joint, parent) for joint, parent in enumerate(skeleton.parents.tolist())]
    children: dict[int, list[int]] = {}
    for joint, parent in enumerate(parents):
        children.setdefault(parent, []).append(joint)
    order, pending = [], children[-1][::-1]
    while pending:
        order.append(pending.pop())
        pending += children.get(order[-1], [])[::-1]
    index = np.append(np.argsort(order), -1)
    return Tree(tuple(skeleton.names[joint] for joint in order), index[parents][order])


def in_order(tree: Tree, names: Sequence[str]) -> Tree:
    """The same tree with these joints first, in their order."""
    places = {name: joint for joint, name in enumerate(tree.names)}
    order = [places.pop(name) for name in names]
    order += places.values()
    index = np.append(np.argsort(order), -1)
    return Tree(tuple(tree.names[joint] for joint in order), index[tree.parents][order], tree.added)


def places_in(tree: Tree, skeleton: Skeleton) -> Ints:
    """(joints,): where each of the skeleton's joints is in the tree."""
    places = {name: joint for joint, name in enumerate(tree.names)}
    return np.array([places[name] for name in skeleton.names])


def grafted(character: Character, tree: Tree) -> Character:
    """The character on another tree of the same joints. Every world transform is kept."""
    old, humanoid, clips = character.skeleton, character.humanoid, character.clips
    index = places_in(tree, old)
    order = np.argsort(index)
    cut = np.flatnonzero(np.append(index, -1)[old.parents][order] != tree.parents)
    shape = Skeleton(tree.names, tree.parents, old.rest)

    def rehung(pose: Pose) -> Pose:
        world = forward_kinematics(old, pose)
        world = Pose(world.translations[..., order, :], world.rotations[..., order, :])
        local = local_pose(shape, world)
        result = Pose(pose.translations[..., order, :], pose.rotations[..., order, :])
        result.translations[..., cut, :] = local.translations[..., cut, :]
        result.rotations[..., cut, :] = local.rotations[..., cut, :]
        return result

    def make(name: str) -> Clip:
        clip = clips[name]
        rotated, moved = np.union1d(index[clip.rotated], cut), np.union1d(index[clip.moved], cut)
        rotations = np.empty((clip.frames, len(rotated), 4), dtype=np.float32)
        translations = np.empty((clip.frames, len(moved), 3), dtype=np.float32)
        step = max(_BLOCK_TRANSFORMS // len(old), 1)
        for block in blocks(clip.frames, step):
            pose = rehung(poses(old, clip, block))
            rotations[block] = pose.rotations[:, rotated]
            translations[block] = pose.translations[:, moved]
        rotations = quat.continuous(rotations).astype(np.float32)
        return replace(
            clip, rotated=rotated, rotations=rotations, moved=moved, translations=translations
        )

    if humanoid is not None:
        roles = {role: int(index[joint]) for role, joint in humanoid.roles.items()}
        humanoid = replace(humanoid, roles=roles, tpose=rehung(humanoid.tpose))
    return replace(
        character,
        skeleton=replace(shape, rest=rehung(old.rest)),
        meshes=tuple(replace(m, bind_joints=index[m.bind_joints]) for m in character.meshes),
        clips=LazyClips(clips, make),
        humanoid=humanoid,
    )


def tree_with_root(tree: Tree, name: str, parent: str | None, children: Collection[str]) -> Tree:
    """The tree with a joint between `parent` and those of these joints that hang from it."""
    above = -1 if parent is None else tree.names.index(parent)
    adopted = np.isin(tree.names, list(children)) & (tree.parents == above)
    place = int(adopted.argmax())
    parents = np.where(adopted, place, tree.parents + (tree.parents >= place))
    names = (*tree.names[:place], name, *tree.names[place:])
    return Tree(names, np.insert(parents, place, above), tree.added)


def with_new_joints(character: Character, tree: Tree) -> Character:
    """The character on a tree whose further joints lie exactly on their parents.

    So no transform changes, and only the joints' numbers do.
    """
    old, humanoid = character.skeleton, character.humanoid
    index = places_in(tree, old)

    def widened(pose: Pose) -> Pose:
        result = Pose(np.zeros((len(tree.names), 3)), quat.identity(len(tree.names)))
        result.translations[index], result.rotations[index] = pose.translations, pose.rotations
        return result

    if humanoid is not None:
        roles = {role: int(index[joint]) for role, joint in humanoid.roles.items()}
        humanoid = replace(humanoid, roles=roles, tpose=widened(humanoid.tpose))
    return replace(
        character,
        skeleton=Skeleton(tree.names, tree.parents, widened(old.rest)),
        meshes=tuple(replace(m, bind_joints=index[m.bind_joints]) for m in character.meshes),
        clips=renumbered_clips(character.clips, index),
        humanoid=humanoid,
    )


def renumbered_clips(clips: Mapping[str, Clip], index: Ints) -> LazyClips:
    """`index` has each joint's new number."""

    def make(name: str) -> Clip:
        clip = clips[name]
        return replace(clip, rotated=index[clip.rotated], moved=index[clip.moved])

    return LazyClips(clips, make)
