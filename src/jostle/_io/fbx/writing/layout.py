"""Which of a character's joints become bones, which nulls, and which are its meshes' own nodes."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.mesh import objects_of
from jostle._io.fbx.writing.models import Kind


@dataclass(frozen=True, eq=False)
class Layout:
    kinds: dict[int, Kind]
    """By joint, parents first. A joint that is not here is not written."""
    names: frozenset[str]
    """Those of the joints that are written."""


def layout_of(character: Character, clips: Collection[Clip], root: int | None) -> Layout:
    """`root` is the bone that carries root motion, if any does.

    A glTF has a node for a skinned mesh, whose transform means nothing. In FBX it would move the
    skin, so that node is left out, as is any null that holds nothing, and the mesh takes its name.
    """
    skeleton, objects = character.skeleton, objects_of(character.meshes)
    parents, keyed = skeleton.parents.tolist(), _keyed(clips)
    skins = [parts[0] for parts in objects if not parts[0].rigid]
    hung = Counter(int(parts[0].bind_joints[0]) for parts in objects if parts[0].rigid)
    marked = {joint for skin in skins for joint in skin.bind_joints.tolist()}
    marked |= {*(character.humanoid.roles.values() if character.humanoid else ())}
    marked |= set() if root is None else {root}
    leaves = set(range(len(parents))) - set(parents) - marked
    called = {int(parts[0].bind_joints[0]): parts[0].name for parts in objects if parts[0].rigid}
    alone = (joint for joint in leaves if hung[joint] == 1)
    meshes = {
        joint for joint in alone if skeleton.names[joint].startswith((called[joint], "node_"))
    }
    # Importers make a skeleton of bones alone, and mocap has no skin to mark its own.
    bones = marked if character.meshes and marked else set(range(len(parents)))
    kinds: dict[int, Kind] = {}
    for joint, parent in enumerate(parents):
        if joint in meshes:
            kinds[joint] = "Mesh"
        else:
            is_bone = joint in bones or kinds.get(parent) == "LimbNode"
            kinds[joint] = "LimbNode" if is_bone else "Null"
    skin_names, needed = {skin.name for skin in skins}, keyed | hung.keys() | marked
    for joint in reversed(range(len(parents))):
        if joint in needed or (kinds[joint] != "Null" and skeleton.names[joint] not in skin_names):
            needed.add(parents[joint])
        else:
            del kinds[joint]
    return Layout(kinds, frozenset(skeleton.names[joint] for joint in kinds))


def _keyed(clips: Collection[Clip]) -> set[int]:
    return {joint for clip in clips for joint in (*clip.rotated.tolist(), *clip.moved.tolist())}
