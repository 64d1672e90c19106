"""Plays FBX files as assimp 5.2 imports them. benchmarks/fbx_playback.py gives the jobs.

assimp's exporters drop morph animation and all but four weights, so this reads its C structures.
It has no player: keys are joined by straight lines and skins are blended linearly, as is usual.
"""

import ctypes as c
import json
import sys
from collections.abc import Iterator
from ctypes.util import find_library
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

_COUNT, _ARRAY, _TEXT, _MATRIX = "u4", "uintp", [("size", "u4"), ("data", "S1024")], ("f4", (4, 4))


def _struct(**fields: object) -> np.dtype:
    """The leading fields of a C structure."""
    return np.dtype(list(fields.items()), align=True)


def _lists(*names: str) -> dict[str, str]:
    return {
        key: kind for name in names for key, kind in ((f"{name}_count", _COUNT), (name, _ARRAY))
    }


_SCENE = _struct(
    flags=_COUNT,
    root=_ARRAY,
    **_lists("meshes", "materials", "takes", "textures", "lights", "cameras"),
    metadata=_ARRAY,
)
_METADATA = _struct(count=_COUNT, keys=_ARRAY, values=_ARRAY)
_NODE = _struct(name=_TEXT, matrix=_MATRIX, parent=_ARRAY, **_lists("children", "meshes"))
_MESH = _struct(
    kinds=_COUNT,
    count=_COUNT,
    face_count=_COUNT,
    points=_ARRAY,
    other_layers=(_ARRAY, 19),
    uv_sizes=(_COUNT, 8),
    faces=_ARRAY,
    **_lists("bones"),
    material=_COUNT,
    name=_TEXT,
    **_lists("shapes"),
)
_BONE = _struct(name=_TEXT, count=_COUNT, nodes=(_ARRAY, 2), weights=_ARRAY, bind=_MATRIX)
_SHAPE = _struct(name=_TEXT, points=_ARRAY, other_layers=(_ARRAY, 19), count=_COUNT, weight="f4")
_TAKE = _struct(name=_TEXT, ticks="f8", rate="f8", **_lists("tracks", "swaps", "morphs"))
_TRACK = _struct(name=_TEXT, **_lists("moves", "turns", "scales"))
_MORPH = _struct(name=_TEXT, **_lists("keys"))
_MORPH_KEY = _struct(time="f8", shapes=_ARRAY, weights=_ARRAY, count=_COUNT)


def at(address: int, kind: object, count: int = 1) -> np.ndarray:
    return np.frombuffer(c.string_at(int(address), np.dtype(kind).itemsize * int(count)), kind)


def listed(owner: np.void, name: str, kind: np.dtype) -> list[np.void]:
    return [at(each, kind)[0] for each in at(owner[name], _ARRAY, owner[f"{name}_count"])]


def text(stored: np.void) -> str:
    return stored["data"][: stored["size"]].decode(errors="replace")


def between(times: np.ndarray, values: np.ndarray, tick: float) -> np.ndarray:
    return np.array([np.interp(tick, times, column) for column in values.T])


def local_matrix(track: np.void, tick: float) -> np.ndarray:
    def value(name: str, width: int) -> np.ndarray:
        keys = at(track[name], _struct(time="f8", value=("f4", width)), track[f"{name}_count"])
        return between(keys["time"], keys["value"], tick)

    matrix, turn = np.eye(4), Rotation.from_quat(np.roll(value("turns", 4), -1))
    matrix[:3, :3], matrix[:3, 3] = turn.as_matrix() * value("scales", 3), value("moves", 3)
    return matrix


def shape_weights(morph: np.void, tick: float, count: int) -> np.ndarray:
    keys = at(morph["keys"], _MORPH_KEY, morph["keys_count"])
    weights = np.zeros((len(keys), count))
    for row, key in zip(weights, keys, strict=True):
        shapes = at(key["shapes"], _COUNT, key["count"])
        row[shapes[shapes < count]] = at(key["weights"], "f8", key["count"])[shapes < count]
    return between(keys["time"], weights, tick)


def basis(scene: np.void) -> np.ndarray:
    """To Y up and metres. assimp reports the file's axes and unit, and leaves them as they are."""
    data = at(scene["metadata"], _METADATA)[0]
    keys = map(text, at(data["keys"], _TEXT, data["count"]))
    entries = at(data["values"], _struct(kind=_COUNT, data=_ARRAY), data["count"])
    kinds = {1: "i4", 3: "f4", 4: "f8"}
    said = {
        key: at(entry["data"], kinds[entry["kind"]])[0]
        for key, entry in zip(keys, entries, strict=True)
        if entry["kind"] in kinds
    }
    matrix = np.diag([0.0, 0.0, 0.0, 1.0])
    for row, axis in enumerate(("CoordAxis", "UpAxis", "FrontAxis")):
        matrix[row, said[axis]] = said[f"{axis}Sign"] * said["UnitScaleFactor"] / 100
    return matrix


def placed(node: np.void, above: np.ndarray, tracks: dict, tick: float) -> Iterator[tuple]:
    track = tracks.get(text(node["name"]))
    world = above @ (node["matrix"] if track is None else local_matrix(track, tick))
    yield node, world
    for child in listed(node, "children", _NODE):
        yield from placed(child, world, tracks, tick)


def vertices(
    mesh: np.void, own: np.ndarray, worlds: dict, morph: object, tick: float
) -> np.ndarray:
    def points_of(owner: np.void) -> np.ndarray:
        return at(owner["points"], "f4", 3 * mesh["count"]).reshape(-1, 3).astype(float)

    base, shapes = points_of(mesh), listed(mesh, "shapes", _SHAPE)
    weights = [shape["weight"] for shape in shapes]
    if morph is not None and shapes:
        weights = shape_weights(morph, tick, len(shapes))
    moves = (w * (points_of(shape) - base) for w, shape in zip(weights, shapes, strict=True) if w)
    points = np.column_stack([base + sum(moves), np.ones(len(base))])
    blended = np.zeros_like(points)
    for bone in listed(mesh, "bones", _BONE):
        shares = at(bone["weights"], _struct(vertex=_COUNT, weight="f4"), bone["count"])
        carried = points[shares["vertex"]] @ (worlds[text(bone["name"])] @ bone["bind"]).T
        np.add.at(blended, shares["vertex"], shares["weight"][:, None] * carried)
    blended = np.where(blended[:, 3:] > 0, blended, points @ own.T)
    return blended[:, :3] / blended[:, 3:]


def play(library: c.CDLL, job: dict) -> None:
    # With helper nodes for pivots, which is its default, 5.2 applies an animated pre-rotation
    # twice, in 3ds Max's own files too.
    options = c.c_void_p(library.aiCreatePropertyStore())
    library.aiSetImportPropertyInteger(options, b"IMPORT_FBX_PRESERVE_PIVOTS", 0)
    address = library.aiImportFileExWithProperties(job["file"].encode(), 0, None, options)
    if not address:
        raise ValueError(library.aiGetErrorString().decode(errors="replace"))
    scene, tracks, morphs, rate = at(address, _SCENE)[0], {}, {}, 0.0
    if job["take"]:
        take = {text(take["name"]): take for take in listed(scene, "takes", _TAKE)}[job["take"]]
        tracks = {text(each["name"]): each for each in listed(take, "tracks", _TRACK)}
        # A morph track is named after its node, with "*" and the number of the geometry.
        morphs = {text(m["name"]).rpartition("*")[0]: m for m in listed(take, "morphs", _MORPH)}
        rate = take["rate"]
    meshes, joints, points = listed(scene, "meshes", _MESH), [], []
    for tick in rate * np.array(job["times_s"]):
        nodes = list(placed(at(scene["root"], _NODE)[0], basis(scene), tracks, tick))
        worlds = {text(node["name"]): world for node, world in reversed(nodes)}
        joints.append([world[:3, 3] for world in worlds.values()])
        parts = [
            vertices(meshes[index], world, worlds, morphs.get(text(node["name"])), tick)
            for node, world in nodes
            for index in at(node["meshes"], _COUNT, node["meshes_count"])
        ]
        points.append(np.vstack([np.zeros((0, 3)), *parts]))
    np.savez(job["answer"], names=list(worlds), joints=joints, points=points, notes="{}")
    library.aiReleaseImport(c.c_void_p(address))


if __name__ == "__main__":
    assimp = c.CDLL(find_library("assimp"))
    if (version := (assimp.aiGetVersionMajor(), assimp.aiGetVersionMinor())) != (5, 2):
        sys.exit(f"these structures are those of assimp 5.2, not {version}")
    assimp.aiImportFileExWithProperties.restype = assimp.aiCreatePropertyStore.restype = c.c_void_p
    assimp.aiGetErrorString.restype = c.c_char_p
    for each in json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")):
        try:
            play(assimp, each)
        except (ValueError, KeyError) as error:
            np.savez(each["answer"], error=repr(error))
