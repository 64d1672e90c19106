"""FBX materials, of whatever shader, to glTF's terms."""

from dataclasses import dataclass, field

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.mesh import Material
from jostle._core.names import printable
from jostle._io.fbx.binding import Element, kept, matrix
from jostle._io.fbx.images import Maps, Texture

_PLAIN = Material()
_CLASSIC = ("UNKNOWN", "FBX_LAMBERT", "FBX_PHONG")


@dataclass(frozen=True, eq=False)
class Paint:
    """A material before its images are read, and how they lie on a mesh."""

    material: Material = _PLAIN
    maps: Maps = field(default_factory=Maps)
    uv_set: str = ""
    uv_matrix: Floats = field(default_factory=lambda: np.eye(2, 3))


def read_paint(file: str, source: Element) -> Paint:
    pbr, classic = source.pbr, source.fbx
    base = _image(pbr.base_color, classic.diffuse_color)
    mask = _image(pbr.opacity, classic.transparency_color, classic.transparency_factor)
    normals = _image(pbr.normal_map, classic.normal_map, classic.bump)
    glow = _image(pbr.emission_color, classic.emission_color)
    # A texture replaces its colour, which is often left black beneath it.
    colour = np.array(_PLAIN.colour[:3])
    if base is None and pbr.base_color.has_value:
        colour = _rgb(pbr.base_color) * _share(pbr.base_factor, 1.0)
    emissive = _rgb(pbr.emission_color) if glow is None else np.ones(3)
    emissive *= _share(pbr.emission_factor, 1.0)
    opacity = _opacity(source) if mask is None else 1.0
    material = Material(
        name=printable(source.name),
        colour=(float(colour[0]), float(colour[1]), float(colour[2]), opacity),
        alpha_cutoff=0.5 if opacity < 1 else None,
        blended=opacity < 1,
        roughness=_share(pbr.roughness, _PLAIN.roughness),
        metallic=_share(pbr.metalness, _PLAIN.metallic),
        emissive=(float(emissive[0]), float(emissive[1]), float(emissive[2])),
    )
    images = [base, mask, normals, glow]
    maps = Maps(*map(_texture, images))
    first = next((image for image in images if image is not None), None)
    if first is None:
        return Paint(material)
    place = f"{file}: material {material.name!r}"
    placing = matrix(first.texture_to_uv, place)[:2, [0, 1, 3]]
    # A texture's scale is how often it repeats, but Blender writes the reciprocal.
    if source.shader_type.name == "BLENDER_PHONG":
        placing[:, :2] /= np.maximum(np.sum(placing[:, :2] ** 2, axis=0), 1e-12)
    return Paint(material, maps, first.uv_set, placing)


def texture_files(scene: Element) -> list[Texture]:
    """Every image that the file names and does not hold, whatever it is used for."""
    named = (_texture(each) for each in kept(scene.textures))
    return list(dict.fromkeys(each for each in named if each and not each.embedded))


def _image(*inputs: Element) -> Element | None:
    """The first image behind these inputs, through any layers or shader nodes."""
    textures = [each.texture for each in inputs if each.texture is not None]
    return next((image for texture in textures for image in kept(texture.file_textures)), None)


def _texture(image: Element | None) -> Texture | None:
    if image is None:
        return None
    return Texture(image.relative_filename, image.absolute_filename, image.content)


def _rgb(colour: Element) -> Floats:
    return np.asarray(np.clip(np.nan_to_num(colour.value_vec4[:3]), 0.0, 1.0))


def _share(number: Element, otherwise: float) -> float:
    """An input from 0 to 1, unless it is unset or a texture overrules it."""
    return float(_rgb(number)[0]) if number.has_value and number.texture is None else otherwise


def _opacity(source: Element) -> float:
    if source.shader_type.name in _CLASSIC:
        clear = _share(source.fbx.transparency_factor, 0.0) * _rgb(source.fbx.transparency_color)
        opacity = float(source.props.find_real("Opacity", 1 - float(clear.mean())))
    else:
        opacity = _share(source.pbr.opacity, 1.0)
    # Exporters disagree on which end is clear, and nobody models what cannot be seen.
    return opacity if 0 < opacity < 0.999 else 1.0
