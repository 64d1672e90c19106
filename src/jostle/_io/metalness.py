"""Which surfaces a character's file says are metal. Only wrinkles ask, so it is read late."""

from dataclasses import dataclass, field

from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.mesh import Mesh
from jostle._core.refinement import extended
from jostle._io.gltf.accessors import read_floats
from jostle._io.gltf.materials import texture_image, uv_source
from jostle._io.gltf.meshes import used_vertices
from jostle._io.gltf.reader import GltfOrigin


@dataclass(frozen=True, eq=False)
class Metalness:
    """As in glTF, a texture's blue multiplies `metallic`, and its green `roughness`."""

    metallic: float = 0.0
    roughness: float = 1.0
    is_stated: bool = True
    """False where `metallic` is only glTF's default of 1."""
    texture: bytes | None = field(default=None, repr=False)
    uvs: Floats | None = None
    """(vertices, 2), with a texture."""


def metalness_of(character: Character, mesh: Mesh) -> Metalness:
    """Where a texture is needed and cannot be had, nothing is metal."""
    origin = character._origin
    filed = origin.meshes if isinstance(origin, GltfOrigin) else {}
    key = next((key for key, each in filed.items() if each.material is mesh.material), None)
    if key is None or not isinstance(origin, GltfOrigin):
        return Metalness(mesh.material.metallic, mesh.material.roughness)
    document = origin.document
    source = document.top.lookup("nodes", key[0]).follow("mesh", "meshes")
    primitive = source.children("primitives")[key[1]]
    if "material" not in primitive:
        return Metalness()
    material = primitive.follow("material", "materials")
    model, extensions = material.child("pbrMetallicRoughness"), material.child("extensions")
    if "KHR_materials_unlit" in extensions or "KHR_materials_pbrSpecularGlossiness" in extensions:
        return Metalness()
    factors = model.number("metallicFactor", 1.0), model.number("roughnessFactor", 1.0)
    if "metallicRoughnessTexture" not in model:
        return Metalness(*factors, "metallicFactor" in model)
    use, attributes = model.child("metallicRoughnessTexture"), primitive.child("attributes")
    uv_key, matrix = uv_source(use)
    if uv_key not in attributes or (texture := texture_image(document, use)) is None:
        return Metalness()
    uvs = read_floats(document, attributes, uv_key, "VEC2")
    uvs = uvs[used_vertices(document, primitive, len(uvs))] @ matrix[:, :2].T + matrix[:, 2]
    uvs = extended(uvs, mesh.refinement) if mesh.refinement else uvs
    return Metalness(*factors, True, texture, uvs)
