"""Materials, as far as a preview needs them."""

from dataclasses import replace

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.mesh import Material
from jostle._io.gltf.document import Document
from jostle._io.gltf.entry import Entry


def read_material(document: Document, primitive: Entry) -> tuple[Material, str, Floats]:
    """A primitive's material, the attribute with its texture's UVs, and their (2, 3) transform."""
    if "material" not in primitive:
        return Material(), "TEXCOORD_0", np.eye(2, 3)
    material = primitive.follow("material", "materials")
    model, stem = material.child("extensions", "KHR_materials_pbrSpecularGlossiness"), "diffuse"
    if not model.data:
        model, stem = material.child("pbrMetallicRoughness"), "baseColor"
    red, green, blue, alpha = model.numbers(f"{stem}Factor", (1, 1, 1, 1)).tolist()
    is_opaque = material.text("alphaMode", "OPAQUE") == "OPAQUE"
    cutoff = None if is_opaque else material.number("alphaCutoff", 0.5)
    use = model.child(f"{stem}Texture")
    return (
        Material(material.name, (red, green, blue, alpha), texture_image(document, use), cutoff),
        *uv_source(use),
    )


def finished(document: Document, primitive: Entry, preview: Material) -> Material:
    """With the rest of what a `Material` holds, for a mesh that will be saved from its values."""
    if "material" not in primitive:
        return preview
    material = primitive.follow("material", "materials")
    model = material.child("pbrMetallicRoughness")
    # A factor that scales a texture is no use without it: it would turn the whole into chrome.
    is_plain = bool(model.data) and "metallicRoughnessTexture" not in model
    red, green, blue = material.numbers("emissiveFactor", (0, 0, 0)).tolist()
    return replace(
        preview,
        blended=material.text("alphaMode", "OPAQUE") == "BLEND",
        roughness=model.number("roughnessFactor", 1.0) if is_plain else preview.roughness,
        metallic=model.number("metallicFactor", 1.0) if is_plain else preview.metallic,
        normal_texture=texture_image(document, material.child("normalTexture")),
        emissive=(red, green, blue),
        emissive_texture=texture_image(document, material.child("emissiveTexture")),
    )


def texture_image(document: Document, use: Entry) -> bytes | None:
    if use.data.get("index") in (None, -1):
        return None
    texture = use.follow("index", "textures")
    for holder in (texture, texture.child("extensions", "EXT_texture_webp")):
        if "source" in holder:
            return document.image(holder.index("source", "images"))
    return None


def uv_source(use: Entry) -> tuple[str, Floats]:
    """The attribute with a texture's UVs, and their (2, 3) transform."""
    transform = use.child("extensions", "KHR_texture_transform")
    uv_set = transform.integer("texCoord", use.integer("texCoord", 0))
    return f"TEXCOORD_{uv_set}", _uv_matrix(transform)


def _uv_matrix(transform: Entry) -> Floats:
    angle = transform.number("rotation", 0.0)
    # Anticlockwise in a picture, where V points down.
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    scaled = turn * transform.numbers("scale", (1, 1))
    return np.column_stack([scaled, transform.numbers("offset", (0, 0))])
