"""Which of a character's triangles are cloth: by the user's word, by name, or by colour."""

import re
from dataclasses import dataclass

import numpy as np

from jostle._body.parts import Part
from jostle._cloth.placement import Spec
from jostle._cloth.surface import Surface, share_on_parts
from jostle._cloth.texels import texels
from jostle._core.arrays import Bools, Floats
from jostle._core.errors import JostleError
from jostle._core.mesh import Mesh
from jostle._core.mesh_patterns import is_named
from jostle._core.topology import area_vectors, islands

_CLOTH = re.compile(
    r"cloth(e|ing)?|outfit|garment|fabric|costume|uniform|top|bottom|\w*shirt|blouse|sweater"
    r"|hoodie|hoody|jumper|jacket|coat|vest|\w*suit|dress|skirt|robe|tunic|trouser|pant|jean"
    r"|short|legging|sleeve|overall|onepiece|denim"
)
# "Body" is missing on purpose: it is as often a whole dressed figure.
_NOT_CLOTH = re.compile(
    r"skin|flesh|face|head|hair|beard|fur|eye\w*|teeth|tongue|shoe|sole|boot|footwear|belt"
    r"|armou?r|metal|helmet|weapon|glasse|bag|backpack"
    r"|(breast|chest|shin)?plate|(shin|knee|arm)guard|(knee|elbow|shoulder)?pad|greave|pauldron|(vam)?bracer?|gauntlet|buckle"
)
_HANDS = (Part.LEFT_HAND, Part.RIGHT_HAND)
_LEAST_CLOTHES = 0.2  # of the surface; shoes alone are less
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
    is_named: tuple[bool, ...]
    """For each mesh, whether the file or the user calls it cloth."""
    notes: tuple[str, ...]
    """What was decided about each material, and why."""


def cloth_of(surface: Surface, spec: Spec) -> ClothMask:
    """Once the user names any cloth, nothing else is cloth."""
    _check_names(surface, spec)
    meshes = surface.meshes
    colours = np.concatenate([vertex_colours(mesh) for mesh in meshes])
    tones = _skin_tones(surface, colours)
    by_name = [_by_name(mesh, spec, meshes) for mesh in meshes]
    # Where names leave no cloth, a "skin" is the paint of a whole figure, which may be dressed.
    is_figure = [False] * len(meshes)
    if not spec.cloth and all(named is False for named, _ in by_name):
        is_figure = [_by_name(mesh, spec, meshes, but="skin")[0] is not False for mesh in meshes]
    if any(is_figure) and not tones:
        tones = _unusual_tones(surface, colours)
    looks_bare = _looks_bare(surface, colours, tones)
    is_cloth = np.zeros(len(surface.triangles), dtype=bool)
    verdicts: dict[str, list[str]] = {}
    for index, (mesh, (named, why)) in enumerate(zip(meshes, by_name, strict=True)):
        own = surface.owners == index
        if is_figure[index] and not _is_painted(colours, surface, is_figure):
            worn, why = _by_shape(surface, mesh, is_figure, bool(tones))
            is_cloth[own] = worn[own]
        elif is_figure[index] or named is None:
            is_cloth[own] = ~looks_bare[own]
            why = _by_colour(is_cloth[own], bool(tones))
        else:
            is_cloth[own] = named
        verdicts.setdefault(why, []).append(label_of(mesh))
    notes = [f"{why}: {', '.join(dict.fromkeys(names))}" for why, names in sorted(verdicts.items())]
    tone = (float(tones[0][0]), float(tones[0][1]), float(tones[0][2])) if tones else None
    is_told = tuple(named is True for named, _ in by_name)
    return ClothMask(is_cloth, colours[surface.triangles].mean(axis=1), tone, is_told, tuple(notes))


def label_of(mesh: Mesh) -> str:
    names = dict.fromkeys(filter(None, (mesh.name, mesh.material.name)))
    return "/".join(names)


def vertex_colours(mesh: Mesh) -> Floats:
    """(vertices, 3), linear: the material's colour, its texture and the vertex colours."""
    colours = np.tile(mesh.material.colour[:3], (len(mesh.positions), 1))
    if mesh.colours is not None:
        colours = colours * mesh.colours
    if mesh.material.texture and mesh.uvs is not None:
        painted = texels(mesh.material.texture, mesh.uvs)
        colours = colours if painted is None else colours * painted**2.2
    return colours


def _check_names(surface: Surface, spec: Spec) -> None:
    for option, patterns in (("cloth", spec.cloth), ("skin", spec.skin)):
        for pattern in patterns:
            if not any(is_named(mesh, pattern) for mesh in surface.meshes):
                names = (name for m in surface.meshes for name in (m.name, m.material.name))
                raise JostleError(
                    f"{surface.character.name}: {option} {pattern!r} names no skinned mesh or "
                    f"material; choose from {', '.join(dict.fromkeys(filter(None, names)))}"
                )


def _by_name(mesh: Mesh, spec: Spec, meshes: list[Mesh], but: str = "") -> tuple[bool | None, str]:
    """None if no name tells. The word `but` is passed over."""
    if any(is_named(mesh, pattern) for pattern in spec.skin):
        return False, "not cloth, as told"
    if spec.cloth:
        told = any(is_named(mesh, pattern) for pattern in spec.cloth)
        return told, "cloth, as told" if told else "not cloth, as told"
    material, own = (_by_words(name, but) for name in (mesh.material.name, mesh.name))
    # A mesh called "Greave" that borrows the trousers' material is a greave.
    shares_it = any(m.material.name == mesh.material.name and m.name != mesh.name for m in meshes)
    is_whole = sum(other.name == mesh.name for other in meshes) == 1
    verdict = own if material is None or (own is False and shares_it and is_whole) else material
    return verdict, "cloth, by name" if verdict else "not cloth, by name"


def _by_words(name: str, but: str) -> bool | None:
    # The last word is the noun: "Outfit_Shoes" is shoes, and "SkinTightSuit" a suit.
    for word in reversed(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)):
        forms = word.lower(), word.lower().removesuffix("s")
        for words, verdict in ((_NOT_CLOTH, False), (_CLOTH, True)):
            if but not in forms and any(map(words.fullmatch, forms)):
                return verdict
    return None


def _is_painted(colours: Floats, surface: Surface, is_figure: list[bool]) -> bool:
    own = np.repeat(is_figure, np.diff(surface.firsts))
    return bool(np.ptp(colours[own], axis=0).max() > 0.0)


def _by_shape(
    surface: Surface, mesh: Mesh, is_figure: list[bool], has_tones: bool
) -> tuple[Bools, str]:
    """(triangles,) and why, for a figure that is all of one colour."""
    if surface.character.humanoid is None:
        return np.zeros(len(surface.triangles), dtype=bool), "not cloth, by name"
    corners = surface.welds[surface.triangles]
    pieces = islands(corners, len(surface.points))[corners[:, 0]]
    is_end = share_on_parts(surface, Part.HEAD, *_HANDS)[surface.triangles].mean(axis=1) > 0.5
    is_loose = ~np.isin(pieces, pieces[is_end]) & np.array(is_figure)[surface.owners]
    areas = np.linalg.norm(area_vectors(surface.points, surface.triangles), axis=1)
    if areas[is_loose].sum() > _LEAST_CLOTHES * areas.sum():
        return is_loose, "cloth where it is a piece apart from the head and hands"
    # Clothes may yet be painted on it in the engine, unless it is one material among others.
    is_only = all(other.material.name == mesh.material.name for other in surface.meshes)
    if mesh.uvs is None or has_tones or not is_only:
        return np.zeros_like(is_loose), "bare, being one piece of plain skin"
    return ~is_end, "taken for cloth but for head and hands, with no texture to show its skin"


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
    for parts in (_HANDS, (Part.HEAD,)):
        own = share_on_parts(surface, *parts) > 0.9
        if (own & is_warm).sum() > 0.2 * own.sum():
            tones.append(np.median(colours[own & is_warm], axis=0))
    return tones


def _unusual_tones(surface: Surface, colours: Floats) -> list[Floats]:
    """The colour of an orc's hands, say, if much of the head has it and it is no grey."""
    if surface.character.humanoid is None:
        return []
    hands, head = (share_on_parts(surface, *parts) > 0.9 for parts in (_HANDS, (Part.HEAD,)))
    if not hands.any() or not head.any():
        return []
    tone = np.median(colours[hands], axis=0)
    is_skin = np.ptp(tone) > 0.2 * tone.max() and _is_like(colours[head], tone).mean() > 0.2
    return [tone] if is_skin else []


def _is_like(colours: Floats, tone: Floats) -> Bools:
    seen, shown = np.maximum(colours, 1e-6) ** (1 / 2.2), tone ** (1 / 2.2)
    chroma = np.linalg.norm(seen / seen.sum(axis=1)[:, None] - shown / shown.sum(), axis=1)
    brightness = np.abs(np.log(seen.sum(axis=1) / shown.sum()))
    return np.asarray((chroma < _SKIN_CHROMA) & (brightness < np.log(_SKIN_BRIGHTNESS)))


def _looks_bare(surface: Surface, colours: Floats, tones: list[Floats]) -> Bools:
    """(triangles,). Neighbours vote, so that neither a print nor a tattoo changes the verdict."""
    votes = np.zeros(len(colours))
    for tone in tones:
        votes[_is_like(colours, tone)] = 1.0
    corners = surface.triangles.ravel()
    counts = np.maximum(np.bincount(corners, minlength=len(votes)), 1)
    for _ in range(2):
        spread = np.repeat(votes[surface.triangles].mean(axis=1), 3)
        votes = np.bincount(corners, spread, len(votes)) / counts
    return np.asarray(votes[surface.triangles].mean(axis=1) > 0.5)
