"""What the retargeter works out about a body, kept for as long as the character lives."""

from functools import cached_property
from weakref import WeakKeyDictionary

from jostle._body.armature import Armature, armature_of
from jostle._body.mannequin import with_skin
from jostle._core.character import Character
from jostle._core.vec import Record


class BodyFit:
    """A body's slots, and its proxy once that is asked for. Neither may be changed."""

    def __init__(self, body: Character) -> None:
        # Without its clips, and no longer the object by which the fit is looked up.
        self.body = Character(body.name, body.skeleton, body.meshes, humanoid=body.humanoid)
        self.armature: Armature = armature_of(body)

    @cached_property
    def proxy(self) -> Record:
        from jostle._body.proxy.fit import fit_proxy  # a rotation copy needs none

        return fit_proxy(self.body, self.armature)


_FITS: WeakKeyDictionary[Character, dict[bool, BodyFit]] = WeakKeyDictionary()


def fit_of(character: Character, *, skin: bool) -> BodyFit:
    """With `skin`, a bare skeleton is fitted with the average body."""
    fits, dressed = _FITS.setdefault(character, {}), skin and not character.meshes
    if dressed not in fits:
        fits[dressed] = BodyFit(with_skin(character) if dressed else character)
    return fits[dressed]
