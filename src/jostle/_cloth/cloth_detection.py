"""Which of a character's triangles are cloth: by the user's word, by name, or by colour."""

import io
import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from jostle._body.parts import Part
from jostle._cloth.placement import Spec
from jostle._cloth.surface import Surface, share_on_parts
from jostle._core.arrays import Bools, Bytes, Floats
from jostle._core.errors import JostleError
from jostle._core.mesh import Mesh
from jostle._core.mesh_patterns import is_named

_CLOTH = re.compile(
    r"cloth(e|ing)?|outfit|garment|fabric|costume|uniform|top|bottom|\w*shirt|blouse|sweater"
    r"|hoodie|hoody|jumper|jacket|coat|vest|\w*suit|dress|skirt|robe|tunic|trouser|pant|jean"
    r"|short|legging|sleeve|overall|onepiece|denim"
)
# "Body" is missing on purpose: it is as often a whole dressed figure.
_NOT_CLOTH = re.compile(
    r"skin|flesh|face|head|hair|beard|fur|eye\w*|teeth|tongue|shoe|sole|boot|footwear|belt"
    r"|armou?r|metal|helmet|weapon|glasse|bag|backpack"
)
_TEXTURE_SIDE = 512
# Our assumptions, in sRGB: how far from the face's or hands' colour skin may be.
_SKIN_CHROMA = 0.055
_SKIN_BRIGHTNESS = 1.6


@dataclass(frozen=True, eq=False)
class ClothMask:
    is_cloth: Bools
    """(triangles,)."""
    colours: Floats
    """(triangles, 3), linear."""
    skin_colour: tuple[float, float, float] | None
    notes: tuple[str, ...]
    """What was decided about each material, and why."""


def wardrobe_of(surface: Surface, spec: Spec) -> ClothMask:
    """Once the user names any cloth, nothing else is cloth."""
    _check_names(surface, spec)
    colours = np.concatenate([vertex_colours(mesh) for mesh in surface.meshes])
    tones = _skin_tones(surface, colours)
    looks_bare = _looks_bare(surface, colours, tones)
    is_cloth = np.zeros(len(surface.triangles), dtype=bool)
    verdicts: dict[str, list[str]] = {}
    by_name = [_by_name(mesh, spec) for mesh in surface.meshes]
    if tones and not spec.cloth and not spec.skin and all(named is False for named, _ in by_name):
        # A "skin" may be the one texture of a whole dressed figure.
        by_name = [
            (None, "") if "skin" in label_of(mesh).lower() else verdict
            for mesh, verdict in zip(surface.meshes, by_name, strict=True)
        ]
    for index, (mesh, (named, why)) in enumerate(zip(surface.meshes, by_name, strict=True)):
        own = surface.owners == index
        is_cloth[own] = ~looks_bare[own] if named is None else named
        if named is None:
            why = _by_colour(is_cloth[own], bool(tones))
        verdicts.setdefault(why, []).append(label_of(mesh))
    notes = [f"{why}: {', '.join(dict.fromkeys(names))}" for why, names in sorted(verdicts.items())]
    tone = (float(tones[0][0]), float(tones[0][1]), float(tones[0][2])) if tones else None
    return ClothMask(is_cloth, colours[surface.triangles].mean(axis=1), tone, tuple(notes))


def label_of(mesh: Mesh) -> str:
    names = dict.fromkeys(filter(None, (mesh.name, mesh.material.name)))
    return "/".join(names)


def vertex_colours(mesh: Mesh) -> Floats:
    """(vertices, 3), linear: the material's colour, its texture and the vertex colours."""
    colours = np.tile(mesh.material.colour[:3], (len(mesh.positions), 1))
    if mesh.colours is not None:
        colours = colours * mesh.colours
    image = _decoded(mesh.material.texture) if mesh.material.texture else None
    if image is not None and mesh.uvs is not None:
        x, y = (np.nan_to_num(mesh.uvs) % 1.0 * (np.array(image.shape[1::-1]) - 1e-6)).T
        colours = colours * (image[y.astype(int), x.astype(int)] / 255.0) ** 2.2
    return colours


@lru_cache(maxsize=4)
def _decoded(encoded: bytes) -> Bytes | None:
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(encoded)).convert("RGBA").convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    image.thumbnail((_TEXTURE_SIDE, _TEXTURE_SIDE))
    return np.asarray(image)


def _check_names(surface: Surface, spec: Spec) -> None:
    for option, patterns in (("cloth", spec.cloth), ("skin", spec.skin)):
        for pattern in patterns:
            if not any(is_named(mesh, pattern) for mesh in surface.meshes):
                names = (name for m in surface.meshes for name in (m.name, m.material.name))
                raise JostleError(
                    f"{surface.character.name}: {option} {pattern!r} names no skinned mesh or "
                    f"material; choose from {', '.join(dict.fromkeys(filter(None, names)))}"
                )


def _by_name(mesh: Mesh, spec: Spec) -> tuple[bool | None, str]:
    if any(is_named(mesh, pattern) for pattern in spec.skin):
        return False, "not cloth, as told"
    if spec.cloth:
        told = any(is_named(mesh, pattern) for pattern in spec.cloth)
        return told, "cloth, as told" if told else "not cloth, as told"
    for name in (mesh.material.name, mesh.name):
        # The last word is the noun: "Outfit_Shoes" is shoes, and "SkinTightSuit" a suit.
        for word in reversed(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)):
            for words, verdict in ((_NOT_CLOTH, False), (_CLOTH, True)):
                if any(map(words.fullmatch, (word.lower(), word.lower().removesuffix("s")))):
                    return verdict, "cloth, by name" if verdict else "not cloth, by name"
    return None, ""


def _by_colour(is_cloth: Bools, has_tones: bool) -> str:
    if not has_tones:
        return "taken for cloth, since neither name nor colour shows skin"
    if is_cloth.all():
        return "cloth, by colour"
    if is_cloth.any():
        return "cloth except where it has the colour of the face or hands"
    return "not cloth, by colour"


def _skin_tones(surface: Surface, colours: Floats) -> list[Floats]:
    """The colours of the hands and of the head, if they could be skin's."""
    if surface.character.humanoid is None:
        return []
    tones = []
    red, green, blue = colours.T ** (1 / 2.2)
    is_warm = (red > 1.06 * green) & (green > 0.9 * blue) & (green > 0.35 * red) & (red > 0.1)
    for parts in ((Part.LEFT_HAND, Part.RIGHT_HAND), (Part.HEAD,)):
        own = share_on_parts(surface, *parts) > 0.9
        if (own & is_warm).sum() > 0.2 * own.sum():
            tones.append(np.median(colours[own & is_warm], axis=0))
    return tones


def _looks_bare(surface: Surface, colours: Floats, tones: list[Floats]) -> Bools:
    """(triangles,). Neighbours vote, so that neither a print nor a tattoo changes the verdict."""
    seen = np.maximum(colours, 1e-6) ** (1 / 2.2)
    votes = np.zeros(len(colours))
    for tone in tones:
        shown = tone ** (1 / 2.2)
        chroma = np.linalg.norm(seen / seen.sum(axis=1)[:, None] - shown / shown.sum(), axis=1)
        brightness = np.abs(np.log(seen.sum(axis=1) / shown.sum()))
        votes[(chroma < _SKIN_CHROMA) & (brightness < np.log(_SKIN_BRIGHTNESS))] = 1.0
    corners = surface.triangles.ravel()
    counts = np.maximum(np.bincount(corners, minlength=len(votes)), 1)
    for _ in range(2):
        spread = np.repeat(votes[surface.triangles].mean(axis=1), 3)
        votes = np.bincount(corners, spread, len(votes)) / counts
    return np.asarray(votes[surface.triangles].mean(axis=1) > 0.5)
