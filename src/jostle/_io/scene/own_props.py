"""The props in a file of one character: the rigid meshes that are no part of its rig."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from jostle._body.mapping.names import read_name
from jostle._body.roles import REQUIRED
from jostle._core.character import Character
from jostle._core.prop import Prop, placed
from jostle._core.skeleton import lineage, subtree
from jostle._io.fbx.origin import FbxOrigin
from jostle._io.gltf.reader import GltfOrigin, character_of
from jostle._io.origin import Origin
from jostle._io.scene.props import noted_props, props_in


def without_saved_props(raw: Character) -> Character:
    """The character as it was before jostle saved props beside it."""
    origin = raw._origin
    if not isinstance(origin, GltfOrigin):
        return raw
    noted = noted_props(origin.document.top).keys() - origin.left_out
    return _without_nodes(raw, origin, noted) if noted else raw


def without_loose_meshes(raw: Character, body: Character, hips: str) -> Character:
    """A bare skeleton sheds its furniture, which would pass for its skin. `body` is it, mapped."""
    if not all(mesh.rigid and not mesh.piece for mesh in body.meshes) or not body.meshes:
        return raw
    owned, origin = _rig_joints(raw, hips), raw._origin
    own = tuple(mesh for mesh in raw.meshes if int(mesh.bind_joints[0]) in owned)
    if len(own) == len(raw.meshes):
        return raw
    if isinstance(origin, FbxOrigin):  # they stay in its file
        parts = tuple(p for p in origin.parts if p.mesh in own or p.mesh not in raw.meshes)
        return replace(raw, meshes=own, _origin=replace(origin, parts=parts))
    if not isinstance(origin, GltfOrigin):
        return replace(raw, meshes=own)
    loose = [node for node in origin.rig.shown if origin.rig.joints[node] not in owned]
    return _without_nodes(raw, origin, loose)


def beside_the_skin(raw: Character) -> set[int]:
    """The rigid meshes that hang from no bone of a whole skinned body, and are named as none.

    Furniture that touches a foot must not be joined to it as a part of the body.
    """
    bones = {joint for mesh in raw.meshes if not mesh.rigid for joint in mesh.bind_joints.tolist()}
    if len(bones) < len(REQUIRED):
        return set()
    hung = ((index, int(m.bind_joints[0])) for index, m in enumerate(raw.meshes) if m.rigid)
    return {
        index
        for index, joint in hung
        if bones.isdisjoint(lineage(raw.skeleton, joint))
        and not read_name(raw.skeleton.names[joint]).bones
    }


def has_unread_scenery(raw: Character) -> bool:
    return isinstance(raw._origin, Origin) and raw._origin.with_scenery is not None


def with_scenery(raw: Character) -> Character:
    """With the meshes that reading passes over round a bare take."""
    origin = raw._origin
    return origin.with_scenery() if isinstance(origin, Origin) and origin.with_scenery else raw


def props_beside(
    raw: Character, body_joints: Sequence[str], clip: str | None, is_cut: Callable[[], bool]
) -> Mapping[str, Prop]:
    """In the file's space. The hips come first. `is_cut` asks if the clip lost its first frame."""
    raw = with_scenery(raw)
    if not any(mesh.rigid for mesh in raw.meshes) and not isinstance(raw._origin, GltfOrigin):
        return {}
    owned = _rig_joints(raw, body_joints[0])
    for joint, name in enumerate(raw.skeleton.names):
        if name in body_joints and joint not in owned:  # a limb that hangs beside the hips
            owned.update(np.flatnonzero(subtree(raw.skeleton, joint)).tolist())
    props = props_in(raw, owned, clip, as_set=True)
    if any(prop.frames > 1 for prop in props.values()) and is_cut():
        return {name: _from_second_frame(prop) for name, prop in props.items()}
    return props


def _from_second_frame(prop: Prop) -> Prop:
    tracks = prop.translations, prop.rotations, prop.scales
    return placed(prop, *(track[min(1, len(track) - 1) :] for track in tracks))


def _rig_joints(raw: Character, hips: str) -> set[int]:
    """The hips, the bones of the skin, and what hangs from any of these."""
    skeleton = raw.skeleton
    bones = {joint for mesh in raw.meshes if not mesh.rigid for joint in mesh.bind_joints.tolist()}
    line = lineage(skeleton, skeleton.names.index(hips))
    tops = {line[0], *bones.intersection(line)}
    for mesh in (mesh for mesh in raw.meshes if not mesh.rigid and len(bones) > len(tops)):
        tops.update(mesh.bind_joints[np.unique(mesh.bones[mesh.weights > 0])].tolist())
    owned: set[int] = set()
    for joint, parent in enumerate(skeleton.parents.tolist()):
        if joint in tops or parent in owned:
            owned.add(joint)
    return owned


def _without_nodes(raw: Character, origin: GltfOrigin, nodes: Collection[int]) -> Character:
    anew = character_of(origin.document, origin.path, origin.left_out.union(nodes))
    return replace(anew, name=raw.name, default_clip=raw.default_clip, props=raw.props)
