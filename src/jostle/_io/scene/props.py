"""Props from files: a whole model as one, and the meshes of a scene that belong to nobody."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, reduce
from typing import TypeAlias

import numpy as np

from jostle._body.roles import REQUIRED
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.clip import poses
from jostle._core.errors import FormatError
from jostle._core.facets import reshaped
from jostle._core.mesh import Mesh
from jostle._core.names import printable, unique_names
from jostle._core.prop import Prop, prop_mesh
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics, lineage
from jostle._core.skinning import bone_matrices, heaviest_bones, skin
from jostle._io.fbx.origin import FbxOrigin
from jostle._io.gltf.animations import NodeSampler
from jostle._io.gltf.entry import Entry, Json
from jostle._io.gltf.extras import note_of
from jostle._io.gltf.materials import finished
from jostle._io.gltf.meshes import is_mirrored
from jostle._io.gltf.node_tree import parents_of, scene_nodes
from jostle._io.gltf.nodes import transform_of
from jostle._io.gltf.reader import GltfOrigin
from jostle._io.scene.fbx import noted_joints

_PATHS = ("translation", "rotation", "scale")
_Transform: TypeAlias = tuple[Floats, Floats, Floats]


def as_prop(raw: Character) -> Prop:
    """All of a file's meshes at rest, around the file's own origin."""
    if not raw.meshes:
        raise FormatError(f"{raw.name}: it holds no mesh; give a glTF, FBX or OBJ model as a prop")
    world = forward_kinematics(raw.skeleton, raw.skeleton.rest)
    return Prop(tuple(_fixed(mesh, world) for mesh in finished_meshes(raw)))


def finished_meshes(character: Character) -> tuple[Mesh, ...]:
    """With all that a `Material` holds, of which a glTF's have only what a preview needs."""
    meshes, origin = character.meshes, character._origin
    if not isinstance(origin, GltfOrigin):
        return meshes
    keys = {mesh.material: key for key, mesh in origin.meshes.items()}
    return tuple(
        _finished(origin, keys[m.material], m) if m.material in keys else m for m in meshes
    )


def noted_props(top: Entry) -> dict[int, Json]:
    """The nodes that jostle saved as props, with their notes."""
    nodes = top.children("nodes")
    notes = {node: note_of(nodes[node], "prop") for node in scene_nodes(top)}
    return {node: note for node, note in notes.items() if note is not None}


def props_in(
    raw: Character, owned: set[int], clip: str | None, *, as_set: bool = False
) -> dict[str, Prop]:
    """One for each joint that carries rigid meshes and is not `owned`, in the file's space.

    Each plays `clip` if that drives it, and else the file's default or the first that does.
    `as_set` makes them scenery, unless jostle saved them otherwise, and keeps them from playing a
    person's other clips.
    """
    if isinstance(raw._origin, GltfOrigin):
        found = _gltf_props(raw._origin, owned, clip, as_set)
    else:
        carried: dict[int, list[Mesh]] = {joint: [] for joint in noted_joints(raw, "prop")}
        for mesh in raw.meshes:
            if mesh.rigid and (joint := int(mesh.bind_joints[0])) not in owned:
                carried.setdefault(joint, []).append(mesh)
        found = _carried(raw, carried, clip, owned if as_set else None)
    names = unique_names([name for name, _ in found])
    return {name: prop for name, (_, prop) in zip(names, found, strict=True)}


def _fixed(mesh: Mesh, world: Pose) -> Mesh:
    """The mesh as this pose shapes it, with no more need of its skeleton."""
    normals = mesh.normals
    if normals is not None:
        turns = np.linalg.pinv(bone_matrices(mesh, world)[:, :, :3])
        heaviest = heaviest_bones(mesh)
        normals = quat.unit(np.einsum("va,vab->vb", normals, turns[heaviest]))
    return _loose(replace(mesh, positions=skin(mesh, world), normals=normals))


def _loose(mesh: Mesh) -> Mesh:
    paint = {"normals": mesh.normals, "uvs": mesh.uvs, "colours": mesh.colours}
    return prop_mesh(mesh.name, mesh.positions, mesh.triangles, mesh.material, **paint)


def _carried(
    raw: Character, meshes: Mapping[int, Sequence[Mesh]], clip: str | None, people: set[int] | None
) -> list[tuple[str, Prop]]:
    """From a file whose reader keeps only rigid motion. `people` are given for a set."""
    skeleton, found = raw.skeleton, []
    origins = Pose(np.zeros((len(skeleton), 3)), quat.identity(len(skeleton)))
    rest = forward_kinematics(skeleton, skeleton.rest)
    keyed = cache(lambda name: {*raw.clips[name].rotated.tolist(), *raw.clips[name].moved.tolist()})
    whole = cache(lambda name: poses(skeleton, raw.clips[name]))
    names = sorted(raw.clips, key=lambda name: (name != clip, name != raw.default_clip))
    notes = noted_joints(raw, "prop")
    saved = raw._origin.props if isinstance(raw._origin, FbxOrigin) else {}
    for joint, own in meshes.items():
        chain, note = lineage(skeleton, joint)[::-1], notes.get(joint, {})
        tracks = saved.get(skeleton.names[joint])
        playable = (n for n in names if clip in (n, None) or keyed(n).isdisjoint(people or ()))
        if tracks is not None:
            prop = tracks[next((name for name in playable if name in tracks), None)]
        elif name := next((name for name in playable if not keyed(name).isdisjoint(chain)), None):
            local = Pose(whole(name).translations[:, chain], whole(name).rotations[:, chain])
            line = Skeleton(tuple(map(str, chain)), np.arange(len(chain)) - 1, local[0])
            world, fps = forward_kinematics(line, local), raw.clips[name].fps
            prop = Prop((), world.translations[:, -1], world.rotations[:, -1], fps=fps)
        else:
            prop = Prop((), rest.translations[joint], rest.rotations[joint])
        scenery = note.get("scenery") is True if note else people is not None
        prop = replace(prop, meshes=tuple(_fixed(mesh, origins) for mesh in own), scenery=scenery)
        found.append((printable(str(note.get("name", ""))) or skeleton.names[joint], prop))
    return found


def _finished(origin: GltfOrigin, key: tuple[int, int], mesh: Mesh) -> Mesh:
    source = origin.document.top.lookup("nodes", key[0]).follow("mesh", "meshes")
    primitive = source.children("primitives")[key[1]]
    return replace(mesh, material=finished(origin.document, primitive, mesh.material))


def _gltf_props(
    origin: GltfOrigin, owned: set[int], clip: str | None, as_set: bool
) -> list[tuple[str, Prop]]:
    top, rig = origin.document.top, origin.rig
    notes, nodes = noted_props(top), top.children("nodes")
    slots: dict[int, list[int]] = {node: [] for node in notes}
    for (node, slot), mesh in origin.meshes.items():
        if mesh.rigid and rig.joints[node] not in owned:
            slots.setdefault(node, []).append(slot)
    if not slots:
        return []
    named = list(zip(origin.clips, top.children("animations"), strict=True))
    named.sort(key=lambda each: (each[0] != clip, note_of(each[1]) is None))
    sampler = cache(lambda index: NodeSampler(origin.document, rig, named[index][1]))
    people = {node for node, joint in rig.joints.items() if as_set and clip and joint in owned}
    may_play = cache(lambda index: named[index][0] == clip or not sampler(index).drives(people))
    parents, rests = parents_of(top), cache(lambda node: transform_of(nodes[node]))
    models: dict[object, tuple[Mesh, ...]] = {}
    found = []
    for node in sorted(slots):
        chain, note = [node], notes.get(node, {})
        while chain[0] in parents:
            chain.insert(0, parents[chain[0]])
        noted_fps = note.get("fps", 0)
        fps = float(noted_fps) if type(noted_fps) in (int, float) and 1 <= noted_fps < 1e4 else None
        playable = (sampler(index) for index in range(len(named)) if may_play(index))
        driving = next((each for each in playable if each.drives(chain)), None)
        fps, tracks = driving.sampled(chain, fps) if driving else (fps or 30.0, {})
        source = nodes[node].data.get("mesh"), str(nodes[node].data.get("weights"))
        if source not in models:  # the copies of a model share it
            models[source] = tuple(_node_mesh(origin, (node, slot)) for slot in slots[node])
        meshes = models[source]
        if (shear := _shear([rests(each) for each in chain])) is not None:
            meshes = tuple(reshaped(mesh, shear) for mesh in meshes)
        is_scenery = note.get("scenery") is True if note else as_set
        prop = Prop(meshes, *_in_world(rests, chain, tracks), fps, is_scenery)
        found.append((printable(str(note.get("name", ""))) or nodes[node].name or "prop", prop))
    return found


def _node_mesh(origin: GltfOrigin, key: tuple[int, int]) -> Mesh:
    """As its node holds it, since the node's scale stays in the prop's track."""
    mesh = _finished(origin, key, origin.meshes[key])
    return _loose(replace(mesh, triangles=mesh.triangles[:, ::-1]) if is_mirrored(mesh) else mesh)


def _shear(chain: Sequence[_Transform]) -> Floats | None:
    """(3, 3): what a parent's uneven scale does to a turned child at rest, beyond its tracks."""
    if all(np.ptp(np.abs(scale)) <= 1e-6 * np.abs(scale).max() for _, _, scale in chain[:-1]):
        return None
    exact = reduce(np.matmul, (quat.to_matrix(turn) * scale for _, turn, scale in chain))
    _, turns, scales = _in_world(chain.__getitem__, range(len(chain)), {})
    if not scales.all():
        return None
    return np.asarray(quat.to_matrix(turns[0]).T @ exact / scales.T)


def _in_world(
    rests: Callable[[int], _Transform],
    chain: Sequence[int],
    tracks: Mapping[tuple[int, str], Floats],
) -> tuple[Floats, Floats, Floats]:
    """The tracks of the last of a chain of nodes."""
    if len(chain) == 1 and not tracks:
        move, turn, scale = rests(chain[0])
        return move[None], turn[None], scale[None]
    moves, turns, scales = np.zeros((1, 3)), quat.identity(1), np.ones((1, 3))
    linear = np.eye(3)[None]
    for node in chain:
        stored = zip(_PATHS, rests(node), strict=True)
        move, turn, scale = (tracks.get((node, path), rest[None]) for path, rest in stored)
        moves = moves + (linear @ move[..., None])[..., 0]
        linear = linear @ (quat.to_matrix(turn) * scale[:, None])
        # Seen through a mirror, an axis of rotation is reflected and then reversed.
        signs = np.where(scales[0] < 0, -1.0, 1.0)
        turns = quat.multiply(turns, turn * np.append(signs * signs.prod(), 1.0))
        scales = scales * scale
    # Between thinned keys, the rounding of their times leaves a speck of what should be hidden.
    sizes = np.abs(scales).max(axis=1, keepdims=True)
    return moves, turns, np.where(sizes < 1e-3 * sizes.max(), 0.0, scales)


def holds_only_props(raw: Character) -> bool:
    """Of a file in which no cast was found."""
    origin = raw._origin
    if isinstance(origin, FbxOrigin):
        return len(noted_joints(raw, "prop")) == len(raw.skeleton)
    if not isinstance(origin, GltfOrigin) or "skins" in origin.document.top:
        return False
    top = origin.document.top
    return len(scene_nodes(top)) - len(noted := noted_props(top)) < len(REQUIRED) and bool(noted)
