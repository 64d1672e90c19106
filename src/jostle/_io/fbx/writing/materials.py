"""Materials as Phong surfaces, with their images inside the file."""

import re
import zlib
from collections.abc import Callable
from dataclasses import fields
from functools import cache

import numpy as np

from jostle._core.errors import warn
from jostle._core.mesh import Material, Mesh
from jostle._core.names import free_name
from jostle._io.fbx.images import PNG, portable
from jostle._io.fbx.records import Record, record
from jostle._io.fbx.writing.draft import Draft, animatable, properties, setting, titled

UV_SET = "UVMap"
_WHITE = (1.0, 1.0, 1.0)
_LONGEST_STEM = 40


def material_adder(draft: Draft) -> Callable[[Mesh], int]:
    """Gives the id of a mesh's material. Each material and each image is stored once."""
    names: set[str] = set()
    known: dict[tuple[object, ...], int] = {}
    videos: dict[bytes, tuple[int, str]] = {}
    converted = cache(portable)

    def material(mesh: Mesh) -> int:
        source, key = mesh.material, material_key(mesh)
        if key not in known:
            names.add(name := free_name(source.name or "Material", names))
            images = {} if mesh.uvs is None else _images(source, name, converted)
            known[key] = _add_material(draft, name, source, images)
            for channel, image in images.items():
                if image not in videos:
                    videos[image] = _add_video(draft, name, image)
                draft.connect(_add_texture(draft, *videos[image]), known[key], channel)
        return known[key]

    return material


def material_key(mesh: Mesh) -> tuple[object, ...]:
    """Equal for meshes that can share one material."""
    return mesh.uvs is None, *(getattr(mesh.material, each.name) for each in fields(Material))


def _images(
    source: Material, name: str, converted: Callable[[bytes, tuple[float, ...]], bytes | None]
) -> dict[str, bytes]:
    """By channel. In FBX an image replaces its channel's colour, so it is tinted beforehand."""
    opacity = 1.0 if source.alpha_cutoff is None and not source.blended else source.colour[3]
    wanted = {
        "DiffuseColor": (source.texture, (*source.colour[:3], opacity)),
        "NormalMap": (source.normal_texture, (*_WHITE, 1.0)),
        "EmissiveColor": (
            source.emissive_texture if any(source.emissive) else None,
            (*source.emissive, 1.0),
        ),
    }
    images = {}
    for channel, (data, tint) in wanted.items():
        if data is not None and (image := converted(data, tint)):
            images[channel] = image
        elif data is not None:
            warn(
                f"material {name!r}: its {channel} texture is damaged or of a kind that FBX cannot "
                "hold, and is left out; save it as PNG"
            )
    is_clear = source.blended or source.alpha_cutoff is not None
    if is_clear and images.get("DiffuseColor", b"").startswith(PNG):
        images["TransparentColor"] = images["DiffuseColor"]
    return images


def _add_material(draft: Draft, name: str, source: Material, images: dict[str, bytes]) -> int:
    colour = _WHITE if "DiffuseColor" in images else np.clip(source.colour[:3], 0.0, 1.0)
    glow = source.emissive if source.emissive_texture is None else (0.0, 0.0, 0.0)
    opacity = source.colour[3] if source.blended and "TransparentColor" not in images else 1.0
    shininess = 100 * (1 - source.roughness) ** 2  # as Blender and ufbx read it
    rows = properties(
        animatable("DiffuseColor", "Color", colour),
        animatable("DiffuseFactor", "Number", 1),
        animatable("AmbientColor", "Color", (0, 0, 0)),
        animatable("EmissiveColor", "Color", _WHITE if "EmissiveColor" in images else glow),
        animatable("EmissiveFactor", "Number", 1),
        animatable("TransparentColor", "Color", np.full(3, float(opacity < 1))),
        animatable("TransparencyFactor", "Number", 1 - opacity),
        setting("Opacity", "double", float(opacity)),
        animatable("SpecularColor", "Color", _WHITE),
        animatable("SpecularFactor", "Number", 0.25),
        animatable("ShininessExponent", "Number", shininess),
        setting("Shininess", "double", float(shininess)),
        animatable("ReflectionFactor", "Number", source.metallic),
    )
    head = record("Version", 102), record("ShadingModel", "phong"), record("MultiLayer", 0)
    return draft.add("Material", titled(name, "Material"), "", *head, rows)


def _add_video(draft: Draft, material: str, image: bytes) -> tuple[int, str]:
    """Its id and file name. Importers unpack it, and may take any file of that name for it."""
    stem = re.sub(r"[^\w-]", "_", material, flags=re.ASCII)[:_LONGEST_STEM]
    file = f"{stem}_{zlib.crc32(image):08x}.{'png' if image.startswith(PNG) else 'jpg'}"
    video = draft.add(
        "Video",
        titled(file, "Video"),
        "Clip",
        record("Type", "Clip"),
        properties(record("P", "Path", "KString", "XRefUrl", "", file)),
        record("UseMipMap", 0),
        record("Filename", file),
        record("RelativeFilename", file),
        record("Content", image),
    )
    return video, file


def _add_texture(draft: Draft, video: int, file: str) -> int:
    title = titled(file.rpartition(".")[0], "Texture")
    children: list[Record] = [
        record("Type", "TextureVideoClip"),
        record("Version", 202),
        record("TextureName", title),
        properties(setting("UVSet", "KString", UV_SET), setting("UseMaterial", "bool", 1)),
        record("Media", titled(file, "Video")),
        record("FileName", file),
        record("RelativeFilename", file),
    ]
    texture = draft.add("Texture", title, "", *children)
    draft.connect(video, texture)
    return texture
