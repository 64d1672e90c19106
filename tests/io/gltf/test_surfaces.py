"""Refined meshes and added morph targets, written into the file that they came from."""

from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._core.mesh import Morph
from jostle._core.refinement import Refinement, extended
from jostle._core.transform import LazyClips, with_clip
from jostle._io.gltf.accessors import read_floats
from jostle._io.read import read
from jostle._io.save import save
from tests.io.files import (
    BODY,
    CORNERS,
    HEAD,
    WEIGHTS,
    Gltf,
    stored_tracks,
    turn,
    unpack,
    wiggle,
)
from tests.io.gltf.test_morphs import LIFT, SMILE, morphing
from tests.io.gltf.test_validator import errors  # noqa: F401
from tests.io.packed import with_draco, with_meshopt

BUMP = ("Body", "bump")


def split(mesh, key=BUMP):
    """With a vertex in the middle of its first triangle, which a new target alone moves."""
    count, (a, b, c) = len(mesh.positions), mesh.triangles[0]
    cut = Refinement(count, mesh.triangles[:1], np.array([[0.5, 0.25, 0.25]]))

    def more(values):
        return None if values is None else extended(values, cut)

    bump = np.zeros((count + 1, 3), dtype=np.float32)
    bump[-1] = 0.25
    morphs = {
        name: replace(morph, positions=more(morph.positions), normals=more(morph.normals))
        for name, morph in mesh.morphs.items()
    }
    return replace(
        mesh,
        **{name: more(getattr(mesh, name)) for name in ("positions", "normals", "uvs", "colours")},
        triangles=np.vstack([mesh.triangles[1:], [[a, b, count], [b, c, count], [c, a, count]]]),
        bones=mesh.bones[[*range(count), a]],
        weights=mesh.weights[[*range(count), a]],
        morphs=morphs | {key: Morph(bump, None if mesh.normals is None else bump)},
        refinement=cut,
    )


def bumped(character, index=0):
    """One mesh split, and its new target rising from 0 to 1 through every clip."""
    meshes = list(character.meshes)
    key = (next(iter(meshes[index].morphs), (meshes[index].name,))[0], "bump")
    meshes[index] = split(meshes[index], key)

    def played(name):
        clip = character.clips[name]
        columns = [*(clip.weights.T if clip.morphed else ()), np.linspace(0, 1, clip.frames)]
        return replace(clip, morphed=(*clip.morphed, key), weights=np.column_stack(columns))

    return replace(character, meshes=tuple(meshes), clips=LazyClips(character.clips, played))


@pytest.fixture
def again(tmp_path):
    def saved_and_read(character, name="out.glb"):
        save(character, tmp_path / name)
        return read(tmp_path / name)

    return saved_and_read


def attribute(character, name, mesh=0):
    document = character._origin.document
    owner = document.top.children("meshes")[mesh].children("primitives")[0].child("attributes")
    return read_floats(document, owner, name, "SCALAR", "VEC2", "VEC3", "VEC4")


def rich():
    """Attributes that a Mesh does not hold, a second primitive, lines, and two animations."""
    gltf = morphing()
    gltf.attributes["TANGENT"] = gltf.accessor(np.tile([1, 0, 0, -1], (4, 1)))
    gltf.attributes["TEXCOORD_0"] = gltf.accessor(CORNERS[:, :2])
    gltf.attributes["TEXCOORD_1"] = gltf.accessor(CORNERS[:, 1:] * 1000, "u2", normalized=True)
    gltf.attributes["_PIECE"] = gltf.accessor(np.tile([[10], [20], [30], [40]], 4), "u1")
    other = gltf.primitive | {"indices": gltf.accessor([1, 2, 3], "u2")}
    gltf.root["meshes"][0]["primitives"] += [other, gltf.primitive | {"mode": 1}]
    gltf.animate("nod", (HEAD, "rotation", [2, 3], [turn(0, 0, 0), turn(30, 0, 0)]))
    return gltf


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize("index", [0, 1])
def test_a_refined_mesh_comes_back_as_it_was_made(reread, again, index, mirror):
    gltf = rich()
    gltf.nodes[0]["scale"] = [mirror, 1, 1]
    made = bumped(reread(gltf), index)
    back = again(made)
    mesh, wanted = back.meshes[index], made.meshes[index]
    assert mesh.positions == pytest.approx(wanted.positions)
    assert np.array_equal(mesh.triangles, wanted.triangles)
    assert list(mesh.morphs) == [SMILE, LIFT, BUMP]
    for key, morph in wanted.morphs.items():
        assert mesh.morphs[key].positions == pytest.approx(morph.positions)
    assert mesh.morphs[BUMP].normals == pytest.approx(wanted.morphs[BUMP].normals)
    assert not back.meshes[1 - index].morphs[BUMP].positions.any()


def test_attributes_that_jostle_does_not_use_are_refined_too(reread, again):
    back = again(bumped(reread(rich())))
    middle = [0.5, 0.25, 0.25] @ CORNERS[[0, 2, 1]]
    assert attribute(back, "TEXCOORD_1")[4] * 65.535 == pytest.approx(middle[1:])
    assert attribute(back, "TANGENT")[4].tolist() == [1, 0, 0, -1]
    assert attribute(back, "_PIECE")[:, 0].tolist() == [10, 20, 30, 40, 10]


def test_the_files_clips_gain_weights_and_keep_their_keys(reread, again, tmp_path):
    source = reread(rich())
    back = again(bumped(source))
    assert list(back.clips) == ["grin", "nod"]
    grin = back.clips["grin"]
    assert grin.morphed == (LIFT, BUMP)
    assert grin.weights[:, 0] == pytest.approx(source.clips["grin"].weights[:, 0])
    before, after = stored_tracks(tmp_path / "in.glb"), stored_tracks(tmp_path / "out.glb")
    assert np.array_equal(after[HEAD, "rotation"][1], before[HEAD, "rotation"][1])
    times, weights = after[BODY, "weights"]
    assert (times[0], times[-1]) == (2, 3)
    assert weights.reshape(-1, 3)[-1].tolist() == [0.5, 0, 1]


def test_a_track_that_plays_no_new_target_keeps_its_spline(reread, again):
    source = reread(morphing((0, 0, 0.5, 0, 0, 2, 0, 0, 0.5, 1, 0, 0), "CUBICSPLINE"))
    back = again(replace(source, meshes=(split(source.meshes[0]),)))
    assert back._origin.document.top.data["animations"][0]["samplers"][0]["interpolation"] == (
        "CUBICSPLINE"
    )
    assert back.clips["grin"].weights[:, 1] == pytest.approx(source.clips["grin"].weights[:, 1])


def test_targets_made_again_in_the_same_shape_take_their_new_weights(reread, again):
    source = reread(morphing())
    (mesh,), clip = source.meshes, source.clips["grin"]
    clips = LazyClips(["grin"], lambda _: replace(clip, weights=0.5 * clip.weights))
    back = again(replace(source, meshes=(replace(mesh, morphs=dict(mesh.morphs)),), clips=clips))
    assert back.clips["grin"].weights == pytest.approx(0.5 * clip.weights)


def test_an_animation_of_something_else_gains_no_channel(reread, again, gltf, tmp_path):
    lamp = gltf.add("nodes", {"name": "Lamp"})
    gltf.animate("swing", (lamp, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]]))
    source = reread(gltf)
    again(replace(source, meshes=(split(source.meshes[0]),)))
    assert list(stored_tracks(tmp_path / "out.glb")) == [(lamp, "translation")]


def test_a_shared_mesh_is_copied_for_the_node_that_changed(reread, again):
    gltf = morphing()
    gltf.root["scenes"][0]["nodes"].append(gltf.add("nodes", gltf.nodes[BODY] | {"name": "Twin"}))
    gltf.make_vrm(0, {"head": HEAD})
    smile = {"binds": [{"mesh": 0, "index": 0, "weight": 100}]}
    gltf.root["extensions"]["VRM"]["blendShapeMaster"] = {"blendShapeGroups": [smile]}
    back = again(bumped(reread(gltf)))
    assert [(len(mesh.positions), len(mesh.morphs)) for mesh in back.meshes] == [(5, 3), (4, 2)]
    avatar = back._origin.document.top.data["extensions"]["VRM"]
    assert [b["mesh"] for b in avatar["blendShapeMaster"]["blendShapeGroups"][0]["binds"]] == [0, 1]


@pytest.mark.parametrize(("dropped", "left"), [(LIFT, [SMILE]), (SMILE, [SMILE, LIFT])])
def test_dropping_a_target_moves_no_other(reread, again, dropped, left):
    source = reread(morphing())
    (mesh,) = source.meshes
    morphs = {key: morph for key, morph in mesh.morphs.items() if key != dropped}
    (back,) = again(replace(source, meshes=(replace(mesh, morphs=morphs),))).meshes
    assert list(back.morphs) == left
    assert [key for key in left if back.morphs[key].positions.any()] == list(morphs)


def test_replaced_data_is_not_left_in_the_file(reread, again, tmp_path):
    again(bumped(reread(Gltf())))
    root, _ = unpack(tmp_path / "out.glb")
    # The binds, three attributes, the triangles and the target, which is sparse.
    assert len(root["accessors"]) == 6
    assert root["accessors"][-1]["sparse"]["count"] == 1


def test_a_view_that_is_shared_loses_only_what_was_replaced(reread, again, gltf, tmp_path):
    shared = gltf.view(np.float32([CORNERS, 2 * CORNERS]).tobytes(), byteStride=12)
    larger = gltf.attributes | {"POSITION": gltf.accessor(2 * CORNERS)}
    gltf.root["meshes"][0]["primitives"].append(gltf.primitive | {"attributes": larger})
    for attributes, offset in ((gltf.attributes, 0), (larger, 48)):
        gltf.root["accessors"][attributes["POSITION"]] |= {
            "bufferView": shared,
            "byteOffset": offset,
        }
    assert again(bumped(reread(gltf))).meshes[1].positions == pytest.approx(2 * CORNERS)
    views = unpack(tmp_path / "out.glb")[0]["bufferViews"]
    assert [view["byteLength"] for view in views if view.get("byteStride") == 12] == [48]


def test_an_unknown_extension_keeps_every_index(reread, again, gltf, tmp_path):
    gltf.root |= {"extensionsUsed": ["ACME_x"], "extensions": {"ACME_x": {"accessor": 1}}}
    again(bumped(reread(gltf)))
    kept = unpack(tmp_path / "out.glb")[0]["accessors"][: len(gltf.root["accessors"])]
    assert kept == gltf.root["accessors"]


def test_nothing_written_has_an_error(errors, reread, tmp_path):  # noqa: F811
    sources = [rich(), with_draco(Gltf(), WEIGHTS * 0.999), with_meshopt(Gltf())]
    made = [reread(each) for each in sources]
    made = [bumped(with_clip(each, "added", wiggle(each.skeleton))) for each in made]
    made += [replace(made[0], _origin=None), jostle.Scene("two", {"a": made[0], "b": made[2]})]
    paths = [tmp_path / f"{index}.glb" for index in range(len(made))]
    for value, path in zip(made, paths, strict=True):
        jostle.save(value, path)
        assert any(key[1] == "bump" for clip in read(path).clips.values() for key in clip.morphed)
    assert errors(paths) == [set()] * len(paths)
