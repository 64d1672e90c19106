"""What may fold: a character's cloth, less what is hard and what the user excludes."""

from dataclasses import dataclass

import numpy as np

from jostle._body.parts import Part
from jostle._cloth.cloth_detection import cloth_of, label_of
from jostle._cloth.exclusions import excluded
from jostle._cloth.hard_parts import metal, rigid_pieces
from jostle._cloth.parameterisation import Hits, Marked
from jostle._cloth.placement import Spec
from jostle._cloth.surface import Surface, share_on_parts, surface_of
from jostle._core.arrays import Bools, Floats
from jostle._core.mesh_patterns import is_named

_PROBES = np.vstack([np.full(3, 1 / 3), 0.1 + 0.7 * np.eye(3)])  # shares of a triangle's corners
_ENDS = (Part.HEAD, Part.LEFT_HAND, Part.RIGHT_HAND, Part.LEFT_FOOT, Part.RIGHT_FOOT)


@dataclass(frozen=True, eq=False)
class Wardrobe:
    is_cloth: Bools
    """(triangles,): some of it may fold."""
    is_held: Marked
    """The points of those triangles that may not, such as a plate painted across them."""
    covers: Surface | None
    """The unskinned meshes, which folds must not come through."""
    colours: Floats
    """(triangles, 3), linear."""
    skin_colour: tuple[float, float, float] | None
    notes: tuple[str, ...]
    """What was decided about each material, and why."""


def wardrobe_of(surface: Surface, spec: Spec) -> Wardrobe:
    cloth = cloth_of(surface, spec)
    is_rigid, is_metal = rigid_pieces(surface), metal(surface, cloth.is_named)
    is_told = _told_soft(surface, spec, is_rigid | _probed(surface, is_metal).all(axis=0))
    is_excluded = excluded(surface, spec)
    reasons: dict[str, Marked] = {
        "as told": is_excluded,
        "as metal": lambda hits: is_metal(hits) & ~is_told[hits.triangles],
        "as rigid pieces": lambda hits: (is_rigid & ~is_told)[hits.triangles],
    }
    is_cloth, notes = cloth.is_cloth.copy(), list(cloth.notes)
    is_worth_a_word = np.ones(len(is_cloth), dtype=bool)
    if surface.character.humanoid is not None:
        is_worth_a_word = share_on_parts(surface, *_ENDS)[surface.triangles].mean(axis=1) < 0.5
    for why, is_marked in reasons.items():
        probed = _probed(surface, is_marked)
        is_found = is_cloth & probed.any(axis=0) & is_worth_a_word
        is_whole = np.asarray(probed.all(axis=0))
        names = [
            ("" if is_whole[surface.owners == index].all() else "part of ") + label_of(mesh)
            for index, mesh in enumerate(surface.meshes)
            if is_found[surface.owners == index].any()
        ]
        notes += [f"left alone, {why}: {', '.join(dict.fromkeys(names))}"] if names else []
        is_cloth &= ~is_whole

    def is_held(hits: Hits) -> Bools:
        return np.asarray(np.any([is_marked(hits) for is_marked in reasons.values()], axis=0))

    character = surface.character
    covers = surface_of(character, rigid=True) if any(m.rigid for m in character.meshes) else None
    return Wardrobe(is_cloth, is_held, covers, cloth.colours, cloth.skin_colour, tuple(notes))


def _probed(surface: Surface, is_marked: Marked) -> Bools:
    """(probes, triangles)."""
    every = np.arange(len(surface.triangles))
    return np.array([is_marked(Hits(every, np.tile(at, (len(every), 1)))) for at in _PROBES])


def _told_soft(surface: Surface, spec: Spec, is_hard: Bools) -> Bools:
    """(triangles,). A name for cloth spares the plates on it, but one that names only what looks
    hard can have no other meaning than to overrule that."""
    is_told = np.zeros(len(is_hard), dtype=bool)
    for pattern in spec.cloth:
        own = np.array([is_named(mesh, pattern) for mesh in surface.meshes])[surface.owners]
        is_told |= own & is_hard[own].all()
    return is_told
