"""The things that a performer met and those that a character meets, as the solver's solids."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.errors import JostleError
from jostle._core.prop import Prop, transforms_at
from jostle._core.solid_queries import placements_of
from jostle._core.solids import Solids, solids_of
from jostle._core.topology import joined_triangles
from jostle._core.vec import Record

_RIGID = 0.01
_Thing = tuple[tuple[Floats, Ints], tuple[Prop, ...], tuple[bool, bool]]


@dataclass(frozen=True, eq=False)
class Room:
    """Props by name, in metres over a floor at y = 0. Their tracks are on the result's clock."""

    shared: Mapping[str, Prop] = field(default_factory=dict)
    """The set, which is the same for both."""
    replaced: Mapping[str, tuple[Prop, Prop]] = field(default_factory=dict)
    """What only the performer met, such as a seat that was found from the motion. The second is
    the same meshes, placed to coincide with what the character has in its stead."""
    added: Mapping[str, Prop] = field(default_factory=dict)
    """What only the character meets."""

    def __bool__(self) -> bool:
        return bool(self.shared or self.replaced or self.added)

    @cached_property
    def solids(self) -> Solids:
        return solids_of([shape for shape, _, _ in self._things])

    @property
    def moves(self) -> bool:
        return not all(is_still(prop) for _, props, _ in self._things for prop in props)

    def placements(self, times_s: Floats) -> Record:
        """(times, performer and character, solids) of `PLACEMENT`."""
        placements = placements_of(len(times_s), 2, len(self._things))
        for solid, (_, props, is_met) in enumerate(self._things):
            for which, prop in enumerate(props):
                own = placements[:, which, solid]
                own["origin"][:, 0], own["turn"][:, 0], scales = transforms_at(prop, times_s)
                own["is_there"] = is_met[which] & _is_shown(prop, scales)
        return placements

    @cached_property
    def _things(self) -> list[_Thing]:
        """Each solid's shape, what places it and who meets it. Still props are one solid."""
        found: list[_Thing] = [
            (shape_of(name, pair[0]), pair, (True, False)) for name, pair in self.replaced.items()
        ]
        for props, is_met in ((self.shared, (True, True)), (self.added, (False, True))):
            still = {name: prop for name, prop in props.items() if is_still(prop)}
            if still:
                found.append((as_one(still.items()), (), is_met))
            found += [(shape_of(n, p), (p, p), is_met) for n, p in props.items() if n not in still]
        return [(shape, props or (Prop(()), Prop(())), is_met) for shape, props, is_met in found]


def is_still(prop: Prop) -> bool:
    tracks = prop.translations, prop.rotations, prop.scales
    return all(np.ptp(track, axis=0).max() < 1e-6 for track in tracks)


def _full_size(prop: Prop) -> Floats:
    return np.asarray(prop.scales[np.abs(prop.scales).sum(axis=1).argmax()])


def _is_shown(prop: Prop, scales: Floats) -> Record:
    return np.abs(scales).sum(axis=1) > 0.5 * np.abs(_full_size(prop)).sum()


def shape_of(name: str, prop: Prop) -> tuple[Floats, Ints]:
    """Its positions at full size in its own frame, and its triangles."""
    size, shown = _full_size(prop), prop.scales[prop.scales.any(axis=1)]
    if (np.abs(shown - size) > _RIGID * np.abs(size)).any(axis=1).sum() > 2:
        raise JostleError(
            f"{name}: it changes size as it plays, and only rigid things can be touched; "
            "delete its scale keys, or leave it out of the set"
        )
    if not prop.meshes:
        return np.zeros((0, 3)), np.zeros((0, 3), np.int64)
    triangles = joined_triangles(prop.meshes).astype(np.int64)
    positions = np.vstack([mesh.positions for mesh in prop.meshes]) * size
    return positions, triangles if size.prod() > 0 else triangles[:, ::-1]


def as_one(props: Iterable[tuple[str, Prop]]) -> tuple[Floats, Ints]:
    """The shapes of named props together, as they stand in their first frame."""
    triangles: list[Ints] = [np.zeros((0, 3), np.int64)]
    positions, count = [np.zeros((0, 3))], 0
    for name, prop in props:
        own, faces = shape_of(name, prop)
        positions.append(quat.rotate(prop.rotations[0], own) + prop.translations[0])
        triangles.append(faces + count)
        count += len(own)
    return np.vstack(positions), np.vstack(triangles)
