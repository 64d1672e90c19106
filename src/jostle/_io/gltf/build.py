"""A new glTF from a character's values."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character
from jostle._core.mesh import Material, Mesh, Morph, MorphKey, objects_of
from jostle._core.skeleton import Skeleton, forward_kinematics
from jostle._core.skinning import inverse_binds, morphed
from jostle._io.events_file import note_events
from jostle._io.gltf.accessors import VERTEX_DATA
from jostle._io.gltf.draft import Draft
from jostle._io.gltf.entry import Json
from jostle._io.gltf.keys import add_animations
from jostle._io.gltf.vertices import add_target, add_triangles, influences
from jostle._io.root_joint import is_own_node, plain_bones


def built(character: Character) -> Draft:
    """Node i is joint i, under its own name. Nodes for the meshes follow."""
    skeleton = character.skeleton
    scene: Json = {"nodes": []}
    draft = Draft({"asset": {"version": "2.0", "generator": "jostle"}, "scene": 0})
    draft.add("scenes", scene)
    scene["nodes"].append(_add_joints(draft, skeleton))

    # Every skin lists every bone: importers make bones of a skin's joints and of nothing else.
    bones = np.flatnonzero(plain_bones(character))

    @cache
    def skin(columns: bytes) -> int:
        matrices = draft.add_accessor(np.frombuffer(columns, np.float32).reshape(-1, 16))
        return draft.add("skins", {"joints": bones.tolist(), "inverseBindMatrices": matrices})

    material = material_adder(draft)
    rest_binds = inverse_binds(forward_kinematics(skeleton, skeleton.rest))
    morphs = {}
    for parts in objects_of(character.meshes):
        mesh = parts[0]
        rests = {key: float(m.rest_weight) for part in parts for key, m in part.morphs.items()}
        primitives = [
            add_primitive(draft, _in_skin(part, bones), rests, material) for part in parts
        ]
        stored: Json = {"name": mesh.name, "primitives": primitives}
        if rests:
            stored["weights"] = list(rests.values())
            stored["extras"] = {"targetNames": [name for _, name in rests]}
        node: Json = {"name": mesh.name}
        node["mesh"] = draft.add("meshes", stored)
        joint = int(mesh.bind_joints[0])
        if is_own_node(character, mesh) and "mesh" not in draft.root["nodes"][joint]:
            draft.root["nodes"][index := joint] |= node
        elif mesh.rigid:
            _attach(draft, joint, index := draft.add("nodes", node))
        else:
            binds = rest_binds.copy()
            binds[mesh.bind_joints] = mesh.inverse_binds
            node["skin"] = skin(_columns(binds[bones]))
            scene["nodes"].append(index := draft.add("nodes", node))
        if rests:
            morphs[index] = rests
    if "skins" not in draft.root and len(bones):
        skin(_columns(rest_binds[bones]))

    rest = {"translation": skeleton.rest.translations, "rotation": skeleton.rest.rotations}
    names = sorted(character.clips, key=lambda name: name == character.default_clip)
    clips = {name: character.clips[name] for name in names}
    add_animations(draft, clips, (), rest, lambda joint, _, values: (joint, values), morphs)
    note_events(draft.root, character, clips)
    return draft


def material_adder(draft: Draft) -> Callable[[Mesh], int]:
    """Gives the index of a mesh's material. Each material and each image is stored once."""

    @cache
    def texture(image: bytes) -> int:
        return draft.add("textures", {"source": draft.add("images", draft.embedded_image(image))})

    @cache
    def material(source: Material, has_uvs: bool) -> int:
        return _add_material(draft, source, texture if has_uvs else None)

    return lambda mesh: material(mesh.material, mesh.uvs is not None)


def _in_skin(mesh: Mesh, bones: Ints) -> Mesh:
    """With its joints numbered as a skin of these bones has them."""
    return replace(mesh, bind_joints=np.searchsorted(bones, mesh.bind_joints))


def _add_joints(draft: Draft, skeleton: Skeleton) -> int:
    """Add the joints' nodes, and give the one root that a skin must have."""
    moves, turns = skeleton.rest.translations.tolist(), quat.unit(skeleton.rest.rotations).tolist()
    roots = []
    for joint, parent in enumerate(skeleton.parents.tolist()):
        node = {"name": skeleton.names[joint], "translation": moves[joint]}
        draft.add("nodes", node | {"rotation": turns[joint]})
        if parent < 0:
            roots.append(joint)
        else:
            _attach(draft, parent, joint)
    return roots[0] if len(roots) == 1 else draft.add("nodes", {"name": "Rig", "children": roots})


def _attach(draft: Draft, parent: int, child: int) -> None:
    draft.root["nodes"][parent].setdefault("children", []).append(child)


def _columns(matrices: Floats) -> bytes:
    return matrices.swapaxes(1, 2).astype(np.float32).tobytes()


def add_primitive(
    draft: Draft, mesh: Mesh, keys: Iterable[MorphKey], material: Callable[[Mesh], int]
) -> Json:
    """`keys` are its whole object's morph targets, each of which every primitive must list."""
    base = morphed(mesh, dict.fromkeys(mesh.morphs, 0.0))
    positions, normals = base.positions, base.normals
    linear: Floats = np.eye(3)
    skinning = {}
    if mesh.rigid:
        linear, offset = mesh.inverse_binds[0, :3, :3], mesh.inverse_binds[0, :3, 3]
        positions = positions @ linear.T + offset
        normals = None if normals is None else normals @ np.linalg.pinv(linear)
    else:
        skinning = influences(mesh.bind_joints[mesh.bones], mesh.weights)
    if normals is not None:
        normals = np.where(normals.any(axis=1, keepdims=True), quat.unit(normals), [0, 1, 0])
    colours = None if mesh.colours is None else np.clip(mesh.colours, 0.0, 1.0)
    arrays = {"POSITION": positions, "NORMAL": normals, "TEXCOORD_0": mesh.uvs, "COLOR_0": colours}
    attributes = {
        key: draft.add_accessor(values, bounds=key == "POSITION", target=VERTEX_DATA)
        for key, values in (arrays | skinning).items()
        if values is not None
    }
    stored: Json = {
        "attributes": attributes,
        "indices": add_triangles(draft, mesh.triangles, len(positions)),
    }
    target = cache(lambda morph: _target(draft, morph, linear, normals is not None))
    unmoved = Morph(np.zeros_like(positions))
    targets = [target(mesh.morphs.get(key, unmoved)) for key in keys]
    return stored | ({"targets": targets} if targets else {}) | {"material": material(mesh)}


def _target(draft: Draft, morph: Morph, linear: Floats, has_normals: bool) -> Json:
    """`linear` takes bind space to the space that the mesh is stored in."""
    moves = morph.positions @ linear.T
    target = {"POSITION": moves}
    if has_normals and morph.normals is not None:
        scale = np.cbrt(abs(np.linalg.det(linear)))
        target["NORMAL"] = morph.normals @ np.linalg.pinv(linear) * scale
    return add_target(draft, target)


def _add_material(draft: Draft, material: Material, texture: Callable[[bytes], int] | None) -> int:
    """`texture` stores an image. It is None for a mesh without UVs, which may not have one."""
    model: Json = {
        "baseColorFactor": np.clip(material.colour, 0.0, 1.0).tolist(),
        "metallicFactor": material.metallic,
        "roughnessFactor": material.roughness,
    }
    stored: Json = {"name": material.name, "pbrMetallicRoughness": model}
    for holder, key, image in (
        (model, "baseColorTexture", material.texture),
        (stored, "normalTexture", material.normal_texture),
        (stored, "emissiveTexture", material.emissive_texture),
    ):
        if image is not None and texture is not None:
            holder[key] = {"index": texture(image)}
    if any(material.emissive) and (texture or material.emissive_texture is None):
        stored["emissiveFactor"] = np.clip(material.emissive, 0.0, 1.0).tolist()
    if material.blended:
        stored["alphaMode"] = "BLEND"
    elif material.alpha_cutoff is not None:
        # Hair, lashes and leaves are single sheets.
        stored |= {"alphaMode": "MASK", "alphaCutoff": material.alpha_cutoff, "doubleSided": True}
    return draft.add("materials", stored)
