"""Vertices that were added to a mesh, put into its file's own geometry.

Polygons that were not split stay as they are, and every layer and blend shape is carried over to
the new corners and control points.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.mesh import Mesh
from jostle._core.topology import distinct_rows
from jostle._io.fbx.amending.binary import array_of
from jostle._io.fbx.amending.filed import (
    Filed,
    Row,
    row_of,
    rows_of,
    value_of,
    with_children,
    with_rows,
)
from jostle._io.fbx.origin import Part
from jostle._io.fbx.records import Record, record

_WIDTHS = {"Normals": 3, "Tangents": 3, "Binormals": 3, "UV": 2, "Colors": 4}
_LABELS = ("Version", "Name", "MappingInformationType", "ReferenceInformationType")
_BY_POINT = ("ByVertice", "ByVertex", "ByControlPoint")


class _Mix(NamedTuple):
    """A list of things: some of those that there were, and then blends of three."""

    kept: Ints
    sources: Ints
    shares: Floats

    def blends(self, values: NDArray[Any]) -> NDArray[Any]:
        """(blends, n) from (things, n). Labels cannot be blended, so the heaviest is taken."""
        if values.dtype.kind != "f":
            heaviest = self.sources[np.arange(len(self.sources)), self.shares.argmax(axis=1)]
            return np.asarray(values[heaviest])
        return np.asarray(np.einsum("bs,bsn->bn", self.shares, values[self.sources]), values.dtype)


def refine(filed: Filed, geometry: int, pairs: Sequence[tuple[Mesh, Part]]) -> list[Ints]:
    """Give each mesh's control point for each of its vertices."""
    if all(mesh.refinement is None for mesh, _ in pairs):
        return [part.points for _, part in pairs]
    old = filed[geometry]
    points = _array(old, "Vertices").reshape(-1, 3)
    polygons = _array(old, "PolygonVertexIndex").copy()
    polygons[-1] = min(polygons[-1], ~polygons[-1])  # each one's last corner is negative
    faces: Ints = np.cumsum(polygons < 0) - (polygons < 0)
    by_point, numbers = _new_points(pairs, len(points))

    found = [_new_triangles(m, p, own, faces) for (m, p), own in zip(pairs, numbers, strict=True)]
    triangles, corners, shares = map(np.concatenate, zip(*found, strict=True))
    is_kept = np.ones(faces[-1] + 1, dtype=bool)
    is_kept[faces[corners[:, 0]]] = False
    mixes = dict.fromkeys(_BY_POINT, by_point) | {
        "ByPolygon": _Mix(np.flatnonzero(is_kept), faces[corners], np.ones(corners.shape)),
        "ByPolygonVertex": _Mix(
            np.flatnonzero(is_kept[faces]), corners.repeat(3, axis=0), shares.reshape(-1, 3)
        ),
    }
    triangles[:, 2] = ~triangles[:, 2]
    new = with_rows(
        _with_layers(old, mixes),
        record("Vertices", np.vstack([points, by_point.blends(points)])),
        record("PolygonVertexIndex", np.append(polygons[is_kept[faces]], triangles).astype("i4")),
    )
    filed[geometry] = new
    for deformer in filed.below(geometry, "Deformer", "BlendShape"):
        for channel in filed.below(deformer, "Deformer"):
            for shape in filed.below(channel, "Geometry"):
                _extend_shape(filed, channel, shape, by_point)
    return numbers


def _array(holder: Row, name: str) -> NDArray[Any]:
    return array_of(row_of(holder, name) or Record(name))


def _new_points(pairs: Sequence[tuple[Mesh, Part]], count: int) -> tuple[_Mix, list[Ints]]:
    """The vertices on both sides of a seam are one control point."""
    steps = [(mesh.refinement, part) for mesh, part in pairs if mesh.refinement is not None]
    shares = np.concatenate([step.shares for step, _ in steps])
    sources: Ints = np.concatenate([part.points[step.corners] for step, part in steps])
    sources[shares <= 0] = 0
    order = np.lexsort((shares, sources))
    sources, shares = np.take_along_axis(sources, order, 1), np.take_along_axis(shares, order, 1)
    firsts, renumbered = distinct_rows(np.hstack([sources, shares.round(9)]))
    ends = np.cumsum([len(mesh.positions) - len(part.points) for mesh, part in pairs])
    added = np.split(count + renumbered, ends[:-1])
    numbers = [np.append(part.points, own) for (_, part), own in zip(pairs, added, strict=True)]
    return _Mix(np.arange(count), sources[firsts], shares[firsts]), numbers


def _new_triangles(mesh: Mesh, part: Part, points: Ints, faces: Ints) -> tuple[Ints, Ints, Floats]:
    """For the polygons that were split: (triangles, 3) control points, the corners of the read
    triangle that each lies in, and (triangles, 3, 3) shares of those."""
    step, read = mesh.refinement, part.mesh.triangles
    if step is None:
        return np.zeros((0, 3), np.int64), np.zeros((0, 3), np.int64), np.zeros((0, 3, 3))
    split = mesh.triangles[(mesh.triangles >= step.kept).any(axis=1)]
    sources = np.vstack([np.arange(step.kept).repeat(3).reshape(-1, 3), step.corners])[split]
    weights = np.vstack([np.tile([1.0, 0.0, 0.0], (step.kept, 1)), step.shares])[split]
    heaviest = np.take_along_axis(sources, weights.argmax(axis=2)[..., None], axis=2)
    spanned = np.where(weights > 0, sources, heaviest).reshape(-1, 9)
    firsts, kinds = distinct_rows(np.vstack([_as_set(read), _as_set(spanned)]))
    owners = np.full(len(firsts), -1)
    owners[kinds[: len(read)]] = np.arange(len(read))
    parents = owners[kinds[len(read) :]]
    if (parents < 0).any():
        raise ValueError("a new triangle lies in none of the mesh's own")
    shares = np.einsum("tcs,tcsp->tcp", weights, sources[..., None] == read[parents, None, None])
    shares /= shares.sum(axis=2, keepdims=True)

    is_split = np.isin(kinds[: len(read)], kinds[len(read) :])
    own = faces[part.corners[:, 0]]
    spared = np.flatnonzero(~is_split & np.isin(own, own[is_split]))
    shares = np.concatenate([shares, np.tile(np.eye(3), (len(spared), 1, 1))])
    way = -1 if np.linalg.det(part.placing) < 0 else 1  # reading reversed them
    triangles = points[np.vstack([split, read[spared]])]
    return triangles[:, ::way], part.corners[np.append(parents, spared)], shares[:, ::way]


def _as_set(ids: Ints) -> Ints:
    """(rows, 3), the same for rows that hold the same three or fewer numbers."""
    low, high = ids.min(axis=1, keepdims=True), ids.max(axis=1, keepdims=True)
    return np.hstack([low, np.where(ids < high, ids, low).max(axis=1, keepdims=True), high])


def _with_layers(geometry: Row, mixes: dict[str, _Mix]) -> Record:
    """Edges are no longer the same, so what is told of them is left out. Normals show it."""
    rows: list[Row] = []
    lost = set()
    for row in rows_of(geometry):
        mapping = value_of(row, "MappingInformationType") if "Element" in row.name else None
        if mapping == "ByEdge" or row.name in ("Edges", "LayerElementUserData"):
            lost.add(row.name)
        else:
            rows.append(_layer(row, mixes[mapping]) if mapping in mixes else row)
    for place, row in enumerate(rows):
        if row.name == "Layer":
            listed = (each for each in rows_of(row) if value_of(each, "Type") not in lost)
            rows[place] = with_children(row, listed)
    return with_children(geometry, rows)


def _layer(layer: Row, mix: _Mix) -> Record:
    arrays = {row.name: array_of(row) for row in rows_of(layer) if row.name not in _LABELS}
    indexing = next((name for name in arrays if name.endswith("Index")), "")
    index = arrays.pop(indexing, None)
    is_indexed = index is not None and value_of(layer, "ReferenceInformationType") != "Direct"
    new, first = [], 0
    for name, flat in arrays.items():
        values = flat.reshape(-1, _WIDTHS.get(name, 1))
        if not len(values):
            continue
        if index is not None and is_indexed and (not first or len(values) == first):
            first = len(values)
            blends = mix.blends(values.take(index, axis=0, mode="clip"))
        else:
            values, blends = values[mix.kept], mix.blends(values)
        blends = quat.unit(blends).astype(values.dtype) if values.shape[1] == 3 else blends
        new.append(record(name, np.vstack([values, blends])))
    if index is not None and first:
        added = first + np.arange(len(mix.sources))
        new.append(record(indexing, np.append(index[mix.kept], added).astype(np.int32)))
    return with_rows(layer, *new)


def _extend_shape(filed: Filed, channel: int, shape: int, mix: _Mix) -> None:
    indices, count = _array(filed[shape], "Indexes"), len(mix.kept)
    mask = _array(filed[channel], "FullWeights")
    is_masked = len(mask) == len(indices) > 1 and len(filed.below(channel, "Geometry")) == 1
    is_valid, moved, new = (indices >= 0) & (indices < count), np.zeros(0, np.int64), []
    for name in ("Vertices", "Normals"):
        listed = _array(filed[shape], name).reshape(-1, 3)
        if len(listed) == len(indices):
            dense = np.zeros((count, 3))
            dense[indices[is_valid]] = (listed * (mask[:, None] / 100 if is_masked else 1))[
                is_valid
            ]
            blends = mix.blends(dense)
            moved = np.flatnonzero(blends.any(axis=1)) if name == "Vertices" else moved
            new.append(record(name, np.vstack([listed, blends[moved]])))
    listing = record("Indexes", np.append(indices, count + moved).astype(np.int32))
    filed[shape] = with_rows(filed[shape], listing, *new)
    if is_masked:  # Blender's vertex group, which the new offsets already hold
        whole = record("FullWeights", np.append(mask, np.full(len(moved), 100.0)))
        filed[channel] = with_rows(filed[channel], whole)
