"""A file that was read, with a root bone put into its nodes, its skins and its animations."""

from dataclasses import replace

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.errors import collected_warnings
from jostle._core.reparenting import Tree, places_in
from jostle._core.skeleton import forward_kinematics, lineage, subtree
from jostle._core.transform import LazyClips
from jostle._io.gltf.accessors import read_floats
from jostle._io.gltf.animations import joint_target
from jostle._io.gltf.document import Document
from jostle._io.gltf.draft import Draft, Pack, add_channel
from jostle._io.gltf.entry import Entry, Json
from jostle._io.gltf.nodes import NodeRig
from jostle._io.gltf.reader import GltfOrigin, character_of
from jostle._io.gltf.samplers import key_times_of


def skin_joints(origin: GltfOrigin) -> list[int]:
    """The joints that any skin lists."""
    skins, joints = origin.document.top.children("skins"), origin.rig.joints
    return [joints[n] for skin in skins for n in skin.indices("joints", "nodes") if n in joints]


def with_root_node(origin: GltfOrigin, tree: Tree, name: str) -> GltfOrigin:
    """`tree` is the file's own, with the joint of that name added. No node's index changes."""
    top, rig = origin.document.top, origin.rig
    nodes = dict(zip(places_in(tree, rig.skeleton).tolist(), rig.joints, strict=True))
    joint = tree.names.index(name)
    children = [nodes[child] for child in np.flatnonzero(tree.parents == joint).tolist()]
    draft = _draft_of(origin.document)
    node = draft.add("nodes", {"name": name, "children": children})

    def adopted(holder: Json, key: str) -> Json:
        listed = (node if each in children else each for each in holder.get(key, ()))
        return holder | {key: list(dict.fromkeys(listed))} if key in holder else holder

    if (parent := int(tree.parents[joint])) >= 0:
        draft.root["nodes"][nodes[parent]] = adopted(draft.root["nodes"][nodes[parent]], "children")
    elif "scenes" in top:
        draft.root["scenes"] = [adopted(scene.data, "nodes") for scene in top.children("scenes")]
    _hold_at_rest(draft, origin, node)

    document = _document_of(draft, origin.document)
    with collected_warnings():  # they were given when the file was first read
        read = character_of(document, origin.path, origin.left_out)._origin
    assert isinstance(read, GltfOrigin)
    index = np.array([read.rig.joints[each] for each in rig.joints])
    clips, filed = read.clips, dict(zip(origin.clips, read.clips, strict=True))
    origin = replace(
        origin.renumbered(index),
        document=document,
        rig=read.rig,
        clips=LazyClips(filed, lambda own: clips[filed[own]]),
        meshes={k: replace(m, bind_joints=index[m.bind_joints]) for k, m in origin.meshes.items()},
    )
    return with_root_in_skins(origin, read.rig.joints[node])


def with_root_in_skins(origin: GltfOrigin, root: int) -> GltfOrigin:
    """Each skin with a joint under the root lists it too, last, so that no vertex changes."""
    document, rig = origin.document, origin.rig
    nodes, is_below, draft = list(rig.joints), subtree(rig.skeleton, root), _draft_of(document)
    for index, skin in enumerate(document.top.children("skins")):
        listed = skin.indices("joints", "nodes")
        own = [rig.joints[n] for n in listed if n in rig.joints and is_below[rig.joints[n]]]
        if not own or root in own:
            continue
        # Importers want no plain node between two bones.
        first = min(own)
        line = lineage(rig.skeleton, first)
        added = line[1 : line.index(root) + 1]
        binds: Floats = np.tile(np.eye(4), (len(listed), 1, 1))
        if "inverseBindMatrices" in skin:
            columns = read_floats(document, skin, "inverseBindMatrices", "MAT4")[: len(listed)]
            binds = columns.reshape(-1, 4, 4).swapaxes(1, 2)
        world = _world_matrices(rig)
        bound = world[first] @ binds[listed.index(nodes[first])]
        more = np.linalg.pinv(world[added]) @ bound
        more[:, 3] = 0, 0, 0, 1
        matrices = np.concatenate([binds, more]).swapaxes(1, 2).reshape(-1, 16)
        stored = skin.data | {"inverseBindMatrices": draft.add_accessor(matrices)}
        stored["joints"] = [*listed, *(nodes[joint] for joint in added)]
        if (stated := rig.joints.get(stored.get("skeleton", -1))) is not None and is_below[stated]:
            stored["skeleton"] = nodes[root]
        draft.root["skins"][index] = stored
    return replace(origin, document=_document_of(draft, document)) if draft.size else origin


def _world_matrices(rig: NodeRig) -> Floats:
    """(joints, 4, 4): the nodes' own at rest, scales and all."""
    world = forward_kinematics(rig.skeleton, rig.skeleton.rest)
    matrices = np.tile(np.eye(4), (len(rig.skeleton), 1, 1))
    matrices[:, :3, :3] = quat.to_matrix(world.rotations) @ rig.stretches[:-1]
    matrices[:, :3, 3] = world.translations
    return matrices


def _hold_at_rest(draft: Draft, origin: GltfOrigin, node: int) -> None:
    """Engines leave a joint that a clip does not key wherever the last clip put it."""
    pack = Pack(draft)
    for index, animation in enumerate(origin.document.top.children("animations")):
        if not any(joint_target(each, origin.rig) for each in animation.children("channels")):
            continue
        own = animation.data | {key: [*animation.data[key]] for key in ("channels", "samplers")}
        start_s = key_times_of(origin.document, animation.children("samplers")[0])[:1]
        for path, value in (("translation", np.zeros(3)), ("rotation", quat.IDENTITY)):
            add_channel(own, node, path, pack.add_keys(start_s, value[None]))
        draft.root["animations"][index] = own


def _draft_of(document: Document) -> Draft:
    """Its lists can be changed, and its bytes become one more buffer."""
    lists = {key: [*value] for key, value in document.top.data.items() if isinstance(value, list)}
    return Draft(document.top.data | lists)


def _document_of(draft: Draft, old: Document) -> Document:
    buffers = old.buffers
    if draft.size:
        for view in draft.root["bufferViews"][len(old.top.children("bufferViews")) :]:
            view["buffer"] = len(buffers)
        draft.add("buffers", {"byteLength": draft.size})
        buffers = [*buffers, b"".join(draft.pieces)]
    return replace(old, top=Entry(draft.root, old.top.file, "", draft.root), buffers=buffers)
