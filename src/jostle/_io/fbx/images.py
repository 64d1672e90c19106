"""Finding an FBX's textures, and making images the PNG or JPEG that everything takes."""

import io
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jostle._core.colour import from_srgb, to_srgb
from jostle._core.errors import FormatError, arg, warn
from jostle._core.mesh import Material
from jostle._core.names import printable
from jostle._io.uris import outside_allowed, referenced

if TYPE_CHECKING:
    from PIL.Image import Image

_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "DDS", "WEBP", "GIF", "PSD", "TGA")
PNG, _JPEG = b"\x89PNG", b"\xff\xd8\xff"
_NAMED = 3  # in a warning


@dataclass(frozen=True)
class Texture:
    """As the file states it."""

    relative: str
    absolute: str
    embedded: bytes = field(repr=False)

    @property
    def path(self) -> str:
        return self.relative or self.absolute

    @property
    def name(self) -> str:
        return PureWindowsPath(self.path).name


class Maps(NamedTuple):
    colour: Texture | None = None
    opacity: Texture | None = None
    normal: Texture | None = None
    emissive: Texture | None = None


@dataclass(frozen=True, eq=False)
class _Picture:
    image: "Image"
    original: bytes | None
    """The file's own bytes, if glTF takes them as they are."""

    @cached_property
    def encoded(self) -> bytes:
        return self.original or _png(self.image)


def images_beside(path: Path, textures: Iterable[Texture]) -> dict[str, bytes]:
    """Those that can be found, by their stated paths."""
    return {texture.path: data for texture in textures if (data := _beside(path, texture))}


def is_image(data: bytes) -> bool:
    """By its first bytes. A file may name anything that lies beside it as a texture."""
    from PIL import Image

    try:
        Image.open(io.BytesIO(data), formats=_FORMATS)
    except Exception:  # Pillow's decoders raise many kinds
        return False
    return True


def with_images(
    path: Path, wanted: Mapping[Material, Maps], beside: Mapping[str, bytes]
) -> dict[Material, Material]:
    """Each material with those of its images that can be found. The rest are warned of."""
    textures = dict.fromkeys(texture for maps in wanted.values() for texture in maps if texture)
    found = {texture: texture.embedded or beside.get(texture.path) for texture in textures}
    pictures: dict[Texture | None, _Picture | None] = {None: None}
    pictures |= {texture: _decoded(data) if data else None for texture, data in found.items()}
    leave = (
        "" if outside_allowed() else f", or pass {arg('allow_outside', True)} if they are elsewhere"
    )
    missing = [texture for texture, data in found.items() if not data]
    _warn(path, missing, "were not found", f"put them beside it{leave}")
    damaged = [texture for texture, data in found.items() if data and not pictures[texture]]
    _warn(path, damaged, "are damaged or of an unknown kind", "save them as PNG")
    return {material: _dressed(material, maps, pictures) for material, maps in wanted.items()}


def portable(data: bytes, tint: tuple[float, ...]) -> bytes | None:
    """An image times a linear RGBA, as PNG or JPEG. None if it cannot be decoded."""
    is_plain = min(tint) > 0.99
    if is_plain and data.startswith((PNG, _JPEG)):
        return data
    if (picture := _decoded(data)) is None:
        return None
    image = picture.image.convert("RGBA") if tint[3] < 1 else picture.image
    if not is_plain:
        image = image if image.mode == "RGBA" else image.convert("RGB")
        levels, shares = np.linspace(0, 1, 256), np.clip(tint, 0, 1)
        tables = [*to_srgb(np.outer(shares[:3], from_srgb(levels))), shares[3] * levels]
        image = image.point(np.rint(255 * np.ravel(tables[: len(image.mode)])).astype(int).tolist())
    is_lossy = data.startswith(_JPEG) or (data.startswith(b"WEBP", 8) and b"VP8L" not in data)
    if not is_lossy or image.mode == "RGBA":
        return _png(image)
    output = io.BytesIO()  # a PNG would take ten times as long, to keep only its artefacts
    image.save(output, "JPEG", quality=95, subsampling=0)
    return output.getvalue()


def _warn(path: Path, textures: list[Texture], cause: str, remedy: str) -> None:
    if names := list(dict.fromkeys(printable(t.name) or "unnamed" for t in textures)):
        more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
        listed = ", ".join(names[:_NAMED]) + more
        warn(f"{path.name}: textures that {cause} are left out ({listed}); {remedy}")


def _beside(path: Path, texture: Texture) -> bytes | None:
    """Stated paths are often of the artist's machine, so the usual folders are tried too."""
    folders = ["", f"{path.stem}.fbm/", "textures/", "Textures/", "../textures/", "../Textures/"]
    spellings = [texture.relative, texture.absolute, *(f + texture.name for f in folders)]
    for spelling in dict.fromkeys(filter(None, spellings)) if texture.name else ():
        with suppress(FormatError):
            return referenced(path.name, path.parent, spelling, allow_outside=outside_allowed())
    return None


def _dressed(
    material: Material, maps: Maps, pictures: Mapping[Texture | None, _Picture | None]
) -> Material:
    colour, opacity, normal, emissive = (pictures[texture] for texture in maps)
    if opacity and (cut := _cut_out(colour, opacity)):
        material = replace(material, texture=cut[0], alpha_cutoff=0.5, blended=cut[1])
    elif colour:
        material = replace(material, texture=colour.encoded)
    if colour:
        material = replace(material, colour=(1.0, 1.0, 1.0, material.colour[3]))
    if normal and _is_normal_map(normal):
        material = replace(material, normal_texture=normal.encoded)
    if emissive:
        return replace(material, emissive_texture=emissive.encoded)
    return replace(material, emissive=(0.0, 0.0, 0.0)) if maps.emissive else material


def png_of(texels: NDArray[np.uint8]) -> bytes:
    """Of (height, width, 3)."""
    from PIL import Image

    return _png(Image.fromarray(texels))


def _png(image: "Image") -> bytes:
    output = io.BytesIO()
    image.save(output, "PNG", compress_level=2)
    return output.getvalue()


def _cut_out(colour: _Picture | None, opacity: _Picture) -> tuple[bytes, bool] | None:
    """The colour image with the opacity as its alpha, and whether it is mostly see-through.

    An opacity map is its alpha channel if it uses one, and else its brightness. None if that
    leaves everything opaque.
    """
    alpha = opacity.image.convert("RGBA").getchannel("A")
    if np.asarray(alpha).min() == 255 and opacity is not colour:
        alpha = opacity.image.convert("L")
    levels = np.asarray(alpha)
    if levels.min() == 255:
        return None
    merged = (colour.image if colour else alpha.point(lambda _: 255)).convert("RGB")
    size = max(merged.width, alpha.width), max(merged.height, alpha.height)
    merged = merged.resize(size)
    merged.putalpha(alpha.resize(size))
    return _png(merged), bool(np.sum((levels > 25) & (levels < 230)) > np.sum(levels >= 230))


def _is_normal_map(picture: _Picture) -> bool:
    """Whether it has the lilac of directions. The bump input holds either that or grey heights."""
    red, green, blue = np.asarray(picture.image.convert("RGB"))[::7, ::7].mean(axis=(0, 1))
    return bool(blue > 40 + max(red, green))


def _decoded(data: bytes) -> _Picture | None:
    from PIL import Image  # slow to import, and most takes have no textures

    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
        if image.mode.startswith("I"):  # 16 bits of grey, which `convert` would clip
            return _Picture(Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)), None)
        is_taken = image.format in ("PNG", "JPEG") and image.mode != "CMYK"
        mode = "RGBA" if image.has_transparency_data else "RGB"
        return _Picture(image.convert(mode), data if is_taken else None)
    except Exception:  # Pillow's decoders raise many kinds
        return None
