"""A stream's set, whose props a game moves from frame to frame."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from jostle._contact.solver.surfaces import PERFORMER
from jostle._contact.solver.terrain import Scenery
from jostle._contact.world.room import as_one, is_still, shape_of
from jostle._core.errors import JostleError
from jostle._core.prop import Prop
from jostle._core.solid_queries import placements_of
from jostle._core.solids import solids_of

GROUND = "ground"
_LISTED = 12


class LiveSet:
    """The props that never move are its first solid, and each of the others is one of its own."""

    def __init__(self, props: Mapping[str, Prop]) -> None:
        self.props = props
        moving = (name for name, prop in props.items() if not is_still(prop))
        self._solid_of = {name: solid for solid, name in enumerate(moving, 1)}
        self.scenery = self._indexed()

    def _indexed(self) -> Scenery:
        rest = [(n, p) for n, p in self.props.items() if n not in self._solid_of and p.scales.any()]
        shapes = [as_one(rest), *(shape_of(name, self.props[name]) for name in self._solid_of)]
        shapes = shapes if self.props else []
        placed, seen = placements_of(len(shapes) + 1), placements_of(2, len(shapes))
        for name, solid in self._solid_of.items():
            prop = self.props[name]
            placed[solid] = prop.translations[:1], prop.rotations[:1], prop.scales[0].any()
        placed["is_there"][-1] = seen["is_there"][PERFORMER] = False
        return Scenery(solids_of(shapes), placed, placed.copy(), seen)

    def place(self, name: str, translation: ArrayLike | None, rotation: ArrayLike | None) -> bool:
        """Says whether `scenery` is a new one."""
        at, turn = _numbers(name, translation, 3), _numbers(name, rotation, 4)
        is_new = name in self.props and name not in self._solid_of
        if is_new:
            old, self._solid_of[name] = self.scenery, len(self._solid_of) + 1
            self.scenery = self._indexed()
            kept = [*range(len(old.placed) - 1), -1]
            self.scenery.placed[kept], self.scenery.before[kept] = old.placed, old.before
        elif name not in self.props and name != GROUND:
            names = ", ".join([GROUND, *self.props][:_LISTED])
            raise JostleError(f"the stream's world has no prop {name!r}; choose from {names}")
        solid, placed = self._solid_of.get(name, -1), self.scenery.placed
        was_there, placed["is_there"][solid] = placed["is_there"][solid], at is not None
        if at is not None:
            placed["origin"][solid] = at
        elif solid < 0:
            placed[solid] = placements_of(1)[0]
            placed["is_there"][solid] = False
        if turn is not None:
            placed["turn"][solid] = np.divide(turn, math.hypot(*turn))
        if not was_there:  # it did not travel here
            self.scenery.before[solid] = placed[solid]
        return is_new


def _numbers(name: str, given: ArrayLike | None, count: int) -> list[float] | None:
    if given is None:
        return None
    try:
        numbers: list[float] = np.asarray(given, float).reshape(count).tolist()
    except (TypeError, ValueError):
        numbers = [math.nan]
    if not math.isfinite(sum(numbers)) or (count == 4 and not any(numbers)):
        kind = "a translation; give three metres" if count == 3 else "a rotation; give xyzw"
        raise JostleError(f"{name}: {given!r:.60} is not {kind}")
    return numbers
