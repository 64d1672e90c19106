"""The parts of one object as one geometry, with a material for each part."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.colour import to_srgb
from jostle._core.mesh import Mesh
from jostle._core.skinning import morphed
from jostle._core.topology import area_vectors, joined_triangles, vertex_normals
from jostle._io.fbx.records import Record, record
from jostle._io.fbx.writing.draft import Draft, titled
from jostle._io.fbx.writing.materials import UV_SET, material_key


def add_geometry(
    draft: Draft, parts: Sequence[Mesh], placing: Floats, *, flip: bool = False
) -> int:
    """Their vertices in order, with every morph at zero, and moved by a (4, 4) matrix.

    `flip` reverses the triangles, for a file whose axes are left-handed.
    """
    parts = [morphed(part, dict.fromkeys(part.morphs, 0.0)) for part in parts]
    linear = placing[:3, :3]
    points = _joined([part.positions for part in parts]) @ linear.T
    points += placing[:3, 3]
    corners = joined_triangles(parts)[:, :: -1 if flip else 1].astype(np.int32)
    layers = {}
    if any(part.normals is not None for part in parts):
        normals: Floats = _joined([_normals(part) for part in parts]) @ normal_matrix(linear)
        if not np.allclose(linear @ linear.T / np.sum(linear[0] ** 2), np.eye(3), atol=1e-4):
            normals = quat.unit(normals)
        layers["Normal"] = _layer("", "ByVertice", "Direct", record("Normals", normals))
    else:
        flat = quat.unit(area_vectors(points, corners)).repeat(3, axis=0)
        layers["Normal"] = _layer("", "ByPolygonVertex", "Direct", record("Normals", flat))
    counts = [len(part.triangles) for part in parts]
    groups = np.repeat(np.array([part.normals is not None for part in parts], np.int32), counts)
    layers["Smoothing"] = _layer("", "ByPolygon", "Direct", record("Smoothing", groups))
    if (colours := _filled([part.colours for part in parts], parts, (1.0, 1.0, 1.0))) is not None:
        opaque = np.column_stack([to_srgb(np.clip(colours, 0.0, 1.0)), np.ones(len(colours))])
        arrays = record("Colors", opaque), record("ColorIndex", corners)
        layers["Color"] = _layer("Col", "ByPolygonVertex", "IndexToDirect", *arrays)
    if (uvs := _filled([part.uvs for part in parts], parts, (0.0, 0.0))) is not None:
        uvs[:, 1] = 1 - uvs[:, 1]
        arrays = record("UV", uvs), record("UVIndex", corners)
        layers["UV"] = _layer(UV_SET, "ByPolygonVertex", "IndexToDirect", *arrays)
    slots = np.array(_slots(parts)[1], dtype=np.int32)
    mapping, slots = ("ByPolygon", slots.repeat(counts)) if slots.any() else ("AllSame", slots[:1])
    layers["Material"] = _layer("", mapping, "IndexToDirect", record("Materials", slots))

    polygons = corners.copy()
    polygons[:, 2] = ~polygons[:, 2]  # marks each one's last corner
    listed = (
        Record("LayerElement", (), [record("Type", f"LayerElement{key}"), record("TypedIndex", 0)])
        for key in layers
    )
    return draft.add(
        "Geometry",
        titled(parts[0].name, "Geometry"),
        "Mesh",
        record("GeometryVersion", 124),
        record("Vertices", points),
        record("PolygonVertexIndex", polygons),
        *(Record(f"LayerElement{key}", (0,), children) for key, children in layers.items()),
        Record("Layer", (0,), [record("Version", 100), *listed]),
    )


def dress(
    draft: Draft,
    model: int,
    geometry: int,
    parts: Sequence[Mesh],
    material: Callable[[Mesh], int] | None,
) -> None:
    """Give a model the geometry of these parts, and their materials."""
    draft.connect(geometry, model)
    if material:
        for part in _slots(parts)[0]:
            draft.connect(material(part), model)


def normal_matrix(linear: Floats) -> Floats:
    """For rows of normals, whose length it keeps if the scale is even."""
    return np.asarray(np.linalg.pinv(linear) * np.cbrt(abs(np.linalg.det(linear))))


def _slots(parts: Sequence[Mesh]) -> tuple[list[Mesh], list[int]]:
    """A part for each material, and each part's place among those."""
    keys = [material_key(part) for part in parts]
    distinct = dict(zip(keys, parts, strict=True))
    return list(distinct.values()), [[*distinct].index(key) for key in keys]


def _layer(name: str, mapping: str, reference: str, *arrays: Record) -> list[Record]:
    return [
        record("Version", 101),
        record("Name", name),
        record("MappingInformationType", mapping),
        record("ReferenceInformationType", reference),
        *arrays,
    ]


def _normals(part: Mesh) -> Floats:
    return vertex_normals(part.positions, part.triangles) if part.normals is None else part.normals


def _joined(arrays: Sequence[NDArray[Any]]) -> Floats:
    return np.concatenate(arrays, dtype=float)


def _filled(
    arrays: Sequence[Floats | None], parts: Sequence[Mesh], otherwise: tuple[float, ...]
) -> Floats | None:
    """An attribute that only some of the parts may have."""
    if all(values is None for values in arrays):
        return None
    return _joined(
        [
            np.tile(otherwise, (len(part.positions), 1)) if values is None else values
            for values, part in zip(arrays, parts, strict=True)
        ]
    )
