"""A character's morph weights: an array for compiled steps, and by name for a `Pose`."""

from collections.abc import Iterator, Mapping
from weakref import WeakKeyDictionary

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.compiled import realtime
from jostle._core.mesh import MorphKey
from jostle._motion.actor.gestures.mouth import with_mouth_shapes

_SHAPED: WeakKeyDictionary[Character, Character | None] = WeakKeyDictionary()


class Morphs(Mapping[MorphKey, float]):
    """Each step begins with the `weights` at `rest`."""

    def __init__(self, character: Character) -> None:
        rest = rest_weights(character)
        self.slots = {key: slot for slot, key in enumerate(rest)}
        self.rest = np.array([*rest.values()], dtype=float)
        self.weights = self.rest.copy()

    def __getitem__(self, key: MorphKey) -> float:
        return float(self.weights[self.slots[key]])

    def __iter__(self) -> Iterator[MorphKey]:
        return iter(self.slots)

    def __len__(self) -> int:
        return len(self.slots)

    def __repr__(self) -> str:
        return repr(dict(self))


def with_mouth(character: Character) -> Character:
    """`with_mouth_shapes`, as one object for all actors of a character."""
    if character not in _SHAPED:
        shaped = with_mouth_shapes(character)
        _SHAPED[character] = None if shaped is character else shaped
    return _SHAPED[character] or character


def rest_weights(character: Character) -> dict[MorphKey, float]:
    return {k: morph.rest_weight for mesh in character.meshes for k, morph in mesh.morphs.items()}


@realtime
def relax(weights: Floats, rest: Floats) -> None:
    for slot in range(len(rest)):
        weights[slot] = rest[slot]
