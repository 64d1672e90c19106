"""The joint that carries root motion: the top bone, on the floor. A rig without one is given one.

An added one lies exactly on its parent, so every other joint and every clip stays as it is.
"""

from dataclasses import replace

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Bools
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.errors import arg, warn
from jostle._core.following import carried_by
from jostle._core.mesh import Mesh
from jostle._core.names import free_name
from jostle._core.reparenting import Tree, in_order, tree_with_root, with_new_joints
from jostle._core.skeleton import forward_kinematics, lineage, subtree
from jostle._core.transform import LazyClips, added_names, transformed
from jostle._io.gltf.reader import GltfOrigin, file_of
from jostle._io.gltf.root_node import skin_joints, with_root_in_skins, with_root_node
from jostle._io.origin import Origin, as_filed

_ON_THE_FLOOR = 0.1  # body heights


def bones_of(filed: Character) -> Bools:
    """(joints,): those that engines make bones of, in a character that is `as_filed`.

    In a glTF they are the skins' joints, and an armature that is called `root` can become one.
    """
    skeleton, origin = filed.skeleton, file_of(filed)
    if origin is not None and (joints := skin_joints(origin)):
        return np.isin(range(len(skeleton)), joints) | [n.lower() == "root" for n in skeleton.names]
    return plain_bones(filed)


def plain_bones(filed: Character) -> Bools:
    """(joints,): all but Blender's `Armature` object and meshes, as Unreal takes an FBX."""
    skeleton = filed.skeleton
    bones = np.array([not name.lower().startswith("armature") for name in skeleton.names])
    bones |= (skeleton.parents >= 0) | ~np.isin(range(len(skeleton)), skeleton.parents)
    for mesh in filed.meshes:
        bones[mesh.bind_joints] = not is_own_node(filed, mesh)
    bones[list(filed.humanoid.roles.values() if filed.humanoid else ())] = True
    return bones


def is_own_node(character: Character, mesh: Mesh) -> bool:
    """Whether a rigid mesh's joint is only the node that it came on, as a sword's on a socket."""
    joint, skeleton = int(mesh.bind_joints[0]), character.skeleton
    is_leaf = mesh.rigid and skeleton.names[joint] == mesh.name and joint not in skeleton.parents
    return is_leaf and not any(joint in m.bind_joints for m in character.meshes if not m.rigid)


def root_bone(character: Character) -> int | None:
    """The top bone, if that is on the floor and no part of the body."""
    filed, humanoid = as_filed(character), humanoid_of(character)
    top = _top_bone(filed)
    joint = character.skeleton.names.index(filed.skeleton.names[top])
    is_above = joint in lineage(character.skeleton, humanoid.roles["hips"])[1:]
    return joint if is_above and _on_floor(filed)[top] else None


def with_root_bone(character: Character) -> tuple[Character, int]:
    """The character with a root bone that all its body's skins list, and that joint."""
    if (root := root_bone(character)) is None:
        character, name = _with_added_root(character)
        return character, character.skeleton.names.index(name)
    origin = character._origin
    if isinstance(origin, GltfOrigin) and file_of(as_filed(character)):
        joint = origin.rig.skeleton.names.index(character.skeleton.names[root])
        if (listed := with_root_in_skins(origin, joint)) is not origin:
            character = replace(character, _origin=listed)
    return character, root


def with_root_for(character: Character, clip: Clip) -> tuple[Character, int, Clip]:
    """Likewise, and a clip of the character's as it plays on the new one."""
    rooted, root = with_root_bone(character)
    _warn_of_bones_outside(rooted, root)
    if len(rooted.skeleton) == len(character.skeleton):
        return rooted, root, clip
    playing = replace(character, clips={"": clip})
    return (
        rooted,
        root,
        _on_tree(playing, Tree(rooted.skeleton.names, rooted.skeleton.parents)).clips[""],
    )


def warn_of_added_root(character: Character) -> None:
    """For a file without meshes, which is played on a character that is in the project already."""
    if isinstance(origin := character._origin, Origin) and origin.added_root:
        warn(
            f"{character.name}: it had no root bone, so {origin.added_root!r} was added, and these "
            "clips travel only on a character that has it; write the character once with "
            f"{arg('root_motion', 'root-bone')} and no {arg('animation_only')}, and import that"
        )


def _warn_of_bones_outside(character: Character, root: int) -> None:
    """They move with the body in the file, but not once an engine has taken the root's track."""
    filed = as_filed(character)
    skeleton, name = filed.skeleton, character.skeleton.names[root]
    is_outside = ~subtree(skeleton, skeleton.names.index(name))
    moving = carried_by(character, humanoid_of(character).roles["hips"])
    is_outside &= moving[[character.skeleton.names.index(each) for each in skeleton.names]]
    for mesh in filed.meshes:
        if (own := is_outside[mesh.bind_joints]).any() and mesh.weights[own[mesh.bones]].any():
            warn(
                f"{character.name}: {mesh.name!r} is on bones that do not hang from {name!r}, so "
                "it runs ahead where an engine takes out the root's motion; put it on the body's "
                "own armature"
            )
            return


def _line(filed: Character) -> list[int]:
    """From the hips up. Hips that jostle made up are not in the file, so a thigh stands in."""
    roles = humanoid_of(filed).roles
    return lineage(filed.skeleton, roles["hips" if "hips" in roles else "leftUpperLeg"])


def _top_bone(filed: Character) -> int:
    line, bones = _line(filed), bones_of(filed)
    return next((joint for joint in reversed(line) if bones[joint]), line[0])


def _on_floor(filed: Character) -> Bools:
    heights_m = forward_kinematics(filed.skeleton, filed.skeleton.rest).translations[:, 1]
    humanoid = humanoid_of(filed)
    away_m = np.abs(heights_m - (humanoid.floor_m or 0.0))
    return np.asarray(away_m < _ON_THE_FLOOR * humanoid.height_m)


def _with_added_root(character: Character) -> tuple[Character, str]:
    filed, origin = as_filed(character), character._origin
    skeleton, bones, on_floor = filed.skeleton, bones_of(filed), _on_floor(filed)
    parent = next((j for j in lineage(skeleton, _top_bone(filed))[1:] if on_floor[j]), -1)
    line, own = _line(filed), character.skeleton
    carried = {own.names[j] for j in lineage(own, humanoid_of(character).roles["hips"])}
    children = [
        skeleton.names[joint]
        for joint in np.flatnonzero(skeleton.parents == parent).tolist()
        if bones[joint] or joint in line or skeleton.names[joint] in carried
    ]
    # Unreal does not tell names apart by their case.
    taken = {name.lower() for name in own.names}
    name = free_name("root_motion", taken) if "root" in taken else "root"
    place = name, (skeleton.names[parent] if parent >= 0 else None), children

    tree = tree_with_root(Tree(own.names, own.parents), *place)
    if isinstance(origin, Origin):
        is_repaired = filed is not character
        before = origin.tree if origin.tree and is_repaired else Tree(own.names, own.parents)
        after = tree_with_root(before, *place)
        if gltf := file_of(filed):
            origin = with_root_node(gltf, after, name)
            after = in_order(after, origin.rig.skeleton.names)
            tree = tree if is_repaired else after
        else:
            origin = origin.renumbered(np.array([after.names.index(n) for n in before.names]))
        origin = replace(origin, tree=after if is_repaired else None, added_root=name)
    return replace(_on_tree(character, tree), _origin=origin), name


def _on_tree(character: Character, tree: Tree) -> Character:
    """A VRM 0.x was turned round by its top joints, of which the root may now be one."""
    turn = character._origin.turn if isinstance(character._origin, GltfOrigin) else quat.IDENTITY
    rooted = with_new_joints(transformed(character, turn=quat.inverse(turn)), tree)
    rooted = transformed(rooted, turn=turn)
    assert isinstance(rooted.clips, LazyClips)
    rooted.clips.added = added_names(character)
    return rooted
