"""Morph targets as blend shapes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from jostle._core.arrays import Floats, Ints
from jostle._core.mesh import Mesh, Morph, MorphKey
from jostle._core.skinning import some_vertices
from jostle._io.fbx.records import record
from jostle._io.fbx.writing.curves import WEIGHT
from jostle._io.fbx.writing.draft import Draft, animatable, note, properties, titled
from jostle._io.fbx.writing.meshes import normal_matrix

STAND_IN = note({"stand_in": True})
_SPECK = 1e-4  # of the mesh's size
_VERSION = record("Version", 100)


class Channel(NamedTuple):
    key: MorphKey
    target: int
    rest_weight: float


def add_shapes(draft: Draft, geometry: int, parts: Sequence[Mesh], linear: Floats) -> list[Channel]:
    """Those of the parts that the geometry was made from, under the same (3, 3) matrix."""
    rests = {key: morph.rest_weight for part in parts for key, morph in part.morphs.items()}
    if not rests:
        return []
    deformer = add_deformer(draft, geometry, parts[0].name)
    firsts = np.cumsum([0, *(len(part.positions) for part in parts)])
    turn, channels = normal_matrix(linear), []
    for key, rest in rests.items():
        found = []
        for part, first in zip(parts, firsts, strict=False):
            if (morph := part.morphs.get(key)) is not None:
                x, y, z = (morph.positions != 0).T
                moved = np.flatnonzero(x | y | z)
                bends = np.zeros((len(moved), 3)) if morph.normals is None else morph.normals[moved]
                found.append((first + moved, morph.positions[moved], bends))
        indices, offsets, normals = map(np.concatenate, zip(*found, strict=True))
        shape = indices, offsets @ linear.T, normals @ turn
        channels.append(Channel(key, add_channel(draft, deformer, key[1], *shape, rest), rest))
    return channels


def stand_in(parts: Sequence[Mesh]) -> Mesh:
    """A speck with an object's blend shapes, by which importers bind a take's weights.

    Its model is noted as `STAND_IN`.
    """
    first, corners = parts[0], np.zeros(3, dtype=np.int64)
    size = _SPECK * (float(np.abs(first.positions).max()) or 1.0)
    steps = size * np.eye(3)
    rests = {key: morph.rest_weight for part in parts for key, morph in part.morphs.items()}
    return replace(
        some_vertices(first, corners),
        positions=first.positions[0] + steps,
        triangles=np.arange(3)[None],
        normals=np.full((3, 3), 3**-0.5),
        uvs=None,
        colours=None,
        morphs={key: Morph(steps, None, rest) for key, rest in rests.items()},
    )


def add_deformer(draft: Draft, geometry: int, name: str) -> int:
    """What a geometry's channels hang from."""
    deformer = draft.add("Deformer", titled(name, "Deformer"), "BlendShape", _VERSION)
    draft.connect(deformer, geometry)
    return deformer


def add_channel(
    draft: Draft,
    deformer: int,
    name: str,
    indices: Ints,
    offsets: Floats,
    normals: Floats,
    rest_weight: float,
) -> int:
    """One shape, by what it adds to some control points. Give the id that a take animates."""
    if not len(indices):  # importers drop a shape that lists nothing, and its name with it
        indices, offsets, normals = np.zeros(1, np.int64), np.zeros((1, 3)), np.zeros((1, 3))
    shape = draft.add(
        "Geometry",
        titled(name, "Geometry"),
        "Shape",
        _VERSION,
        record("Indexes", indices.astype(np.int32)),
        record("Vertices", np.asarray(offsets, dtype=float)),
        record("Normals", np.asarray(normals, dtype=float)),
    )
    percent = 100.0 * float(rest_weight)
    channel = draft.add(
        "Deformer",
        titled(name, "SubDeformer"),
        "BlendShapeChannel",
        _VERSION,
        properties(animatable(WEIGHT, "Number", percent)),
        record(WEIGHT, percent),
        record("FullWeights", np.array([100.0])),
    )
    draft.connect(channel, deformer)
    draft.connect(shape, channel)
    return channel
