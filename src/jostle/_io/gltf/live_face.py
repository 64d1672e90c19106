"""A stream's morph weights, as they come."""

import math
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import cast

import numpy as np

from jostle._core.character import Character
from jostle._core.errors import JostleError
from jostle._core.mesh import MorphKey
from jostle._core.skeleton import Pose
from jostle._io.gltf.expression_transfer import FaceTransfer


class LiveFace:
    """Keeps the weights and the face's bones of a stream's `result`, but for the `taken` joints."""

    def __init__(
        self, character: Character, performer: Character, result: Pose, taken: Collection[int]
    ) -> None:
        self._bodies, self._result, self._taken = (character, performer), result, taken
        self._given: dict[MorphKey, float] = {}
        self.step: Callable[[], None] | None = None
        """What shows them after the solver's step, once any have come."""

    def take(self, morphs: Mapping[MorphKey, float] | Mapping[str, float]) -> bool:
        """A weight that is missing or NaN stays as it was. Says whether `step` is new."""
        try:
            for key, weight in morphs.items():
                group, name = ("", key) if isinstance(key, str) else key
                if math.isfinite(weight):
                    self._given[group, name + ""] = weight
        except (AttributeError, TypeError, ValueError):
            raise JostleError(
                f"{self._bodies[1].name}: a pose's morphs are not weights by name; give a dict "
                "such as {'jawOpen': 0.4}"
            ) from None
        if is_new := self.step is None and bool(self._given):
            self.step = self._show
        return is_new

    def _show(self) -> None:
        weights = np.array(list(self._given.values()), dtype=float)[:, None]
        curves, joints, bones = self._transfer.shown(dict(zip(self._given, weights, strict=True)))
        shown = cast(dict[MorphKey, float], self._result.morphs)
        shown |= dict.fromkeys(shown, 0.0) | {key: float(c[0]) for key, c in curves.items()}
        self._result.translations[joints] = bones.translations[0]
        self._result.rotations[joints] = bones.rotations[0]

    @cached_property
    def _transfer(self) -> FaceTransfer:
        return FaceTransfer(*self._bodies, self._taken)
