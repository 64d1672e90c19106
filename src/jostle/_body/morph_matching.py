"""Which of a character's morph targets follow which of a performer's, and how far."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from jostle._body.face_shapes import ARKIT, from_arkit, in_arkit, shape_of
from jostle._core.arrays import Bools, Floats
from jostle._core.mesh import MorphKey


class Matching(NamedTuple):
    targets: list[MorphKey]
    named: Floats
    """(targets, sources): 1 where they mean the same."""
    to_arkit: Floats
    """(ARKit's shapes, sources), of the sources that no target means."""
    from_arkit: Floats
    """(targets, ARKit's shapes)."""
    spare: Bools
    """(ARKit's shapes,): those that a source moves and no target shows."""

    def applied(self, sources: Floats) -> tuple[Floats, dict[str, Floats]]:
        """(sources, frames) weights to (targets, frames), and the spare shapes' by name."""
        weights, shapes = self.named @ sources, np.clip(self.to_arkit @ sources, 0.0, 1.0)
        weights += np.clip(self.from_arkit @ shapes, 0.0, np.maximum(1.0 - weights, 0.0))
        return weights, {ARKIT[k]: shapes[k] for k in np.flatnonzero(self.spare).tolist()}


def matching(
    sources: Sequence[MorphKey],
    expressions: Sequence[MorphKey],
    morphs: Sequence[MorphKey],
    *,
    numbered: bool,
) -> Matching:
    """By name, then by meaning, and what is left by way of ARKit's shapes.

    A character's `expressions` serve before its `morphs` of the same meaning. Targets that have
    only a number match when `numbered`, by their whole key.
    """
    ours = _by_shape(morphs) | _by_shape(expressions)
    names = {name: k for k, (_, name) in reversed(list(enumerate(sources))) if shape_of(name)}
    keys = {key: k for k, key in enumerate(sources) if numbered or shape_of(key[1])}
    same = {key: keys.get(key, names.get(key[1], -1)) for key in (*expressions, *morphs)}
    named = {key: k for key, k in same.items() if k >= 0}
    met = {shape_of(key[1]) for key in named if key in expressions}
    named = {
        key: k for key, k in named.items() if key in expressions or shape_of(key[1]) not in met
    }
    served = {(group, shape_of(name)) for group, name in named}
    to_arkit = np.zeros((len(ARKIT), len(sources)))
    for shape, (source, *_) in _by_shape(sources).items():
        for key in ours.get(shape, ()):
            if (key[0], shape) not in served:
                named[key] = keys[source]
        for name, share in ({} if shape in ours else in_arkit(shape)).items():
            to_arkit[ARKIT.index(name), keys[source]] = share

    is_moved = to_arkit.any(axis=1)
    read = {
        key: np.array([shares.get(name, 0.0) for name in ARKIT])
        for shape, shares in from_arkit(ours.keys()).items()
        for key in ours[shape]
    }
    read = {key: row for key, row in read.items() if (row[is_moved] > 0).any()}
    targets = list(named | dict.fromkeys(read, -1))
    direct, indirect = np.zeros((len(targets), len(sources))), np.zeros((len(targets), len(ARKIT)))
    for row, key in enumerate(targets):
        indirect[row] = read.get(key, 0.0)
        if key in named:
            direct[row, named[key]] = 1.0
    return Matching(
        targets, direct, to_arkit, indirect, np.asarray(is_moved & ~(indirect > 0).any(axis=0))
    )


def _by_shape(keys: Iterable[MorphKey]) -> dict[str, list[MorphKey]]:
    """One key in each group for each shape. One that spells its shape out comes before an alias."""
    found: dict[str, dict[str, MorphKey]] = {}
    for key in sorted(keys, key=lambda key: shape_of(key[1]) not in key[1].lower()):
        if shape := shape_of(key[1]):
            found.setdefault(shape, {}).setdefault(key[0], key)
    return {shape: list(groups.values()) for shape, groups in found.items()}
