"""FBX in and FBX out: the file stays as it was, and the new take plays as its clip does."""

import random
from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._cloth.refine import _grown
from jostle._core import quat
from jostle._core.clip import poses
from jostle._core.errors import FormatError, JostleError
from jostle._core.mesh import Material, Morph
from jostle._core.prop import Prop, prop_mesh
from jostle._core.refinement import Refinement
from jostle._core.skeleton import forward_kinematics
from jostle._core.skinning import morphed, skin
from jostle._core.touch import Making
from jostle._core.transform import LazyClips, with_clip, with_clips
from jostle._io.fbx.amending.binary import array_of, binary_records
from jostle._io.fbx.amending.bind_poses import skin_binds
from jostle._io.fbx.amending.filed import Filed, row_of, rows_of, value_of
from jostle._io.fbx.amending.text import text_records
from jostle._io.fbx.records import encoded
from jostle._io.origin import rescaled
from jostle._io.read import read
from jostle._io.root_joint import with_root_bone
from jostle._io.save import save
from tests.io.fbx_files import SQUARE, Z_UP, Fbx, layer, moved, people, picture
from tests.io.files import played, wiggle

PAINT = picture([[[200, 10, 20]]])
TWO_QUADS = np.vstack([SQUARE, [[200, 0, 0], [200, 100, 0]]])
LIGHTMAP = np.arange(16.0).reshape(8, 2)


def opened(path):
    return Filed(binary_records(path.read_bytes())[0], 1)


def named(filed, kind, name):
    return next(key for key in filed.ranked(kind) if filed.name(key) == name)


def stated(holder):
    return {row.values[0]: row.values[4:] for row in rows_of(row_of(holder, "Properties70"))}


def assert_plays_alike(one, other, name):
    own, theirs = played(one, name), played(other, name)
    order = [other.skeleton.names.index(joint) for joint in one.skeleton.names]
    assert np.allclose(own.translations, theirs.translations[:, order], atol=2e-5)
    assert quat.angle_between(own.rotations, theirs.rotations[:, order]).max() < 1e-5


def skinned(character, name):
    """The last frame's vertices."""
    clip = character.clips[name]
    world = forward_kinematics(character.skeleton, poses(character.skeleton, clip)[-1])
    weights = dict(zip(clip.morphed, clip.weights[-1:].ravel(), strict=True))
    return np.vstack([skin(morphed(mesh, weights), world) for mesh in character.meshes])


def assert_same_points(own, theirs):
    gaps = np.linalg.norm(own[:, None] - theirs, axis=2)
    assert max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < 1e-5


@pytest.fixture(scope="module")
def dressed(tmp_path_factory):
    """Two quads with two UV sets, a shape, a texture beside them, a hinge and a take at 24 fps."""
    folder, fbx = tmp_path_factory.mktemp("dressed"), Fbx(TimeMode=11, **Z_UP)
    upper = fbx.node("upper", MaxHandle=7)
    hinge = {"RotationMinX": 1, "RotationMaxX": 1, "RotationMaxZ": 1, "RotationMax": (0, 0, 900)}
    lower = fbx.node("lower", upper, Lcl_Translation=(0, 50, 0), **hinge)
    tip = fbx.node("tip", lower, Lcl_Translation=(0, 50, 0))
    layers = layer("UV", "ByVertice", "UV", TWO_QUADS[:, :2] / 200)
    layers += layer("UV", "ByPolygonVertex", "UV", LIGHTMAP).replace(": 0 {", ": 1 {")
    node, geometry = fbx.mesh("body", 0, TWO_QUADS, ((0, 1, 2, 3), (1, 4, 5, 2)), layers)
    below, above = dict.fromkeys((0, 1, 4), 1), dict.fromkeys((2, 3, 5), 1)
    fbx.skin(geometry, (upper, np.eye(4), below), (lower, moved(0, 50, 0), above))
    material = fbx.material(node, "cloth")
    fbx.texture(material, "DiffuseColor", "paint.png")
    fbx.texture(material, "SpecularColor", "private.txt")
    smile = fbx.shape(geometry, "smile", {2: (0, 0, 20)}, 25.0)
    wave = (tip, "Lcl Rotation", [(0, 0, 0), (0, 0, 90)])
    fbx.take("wave", [1, 2], wave, (smile, "DeformPercent", [[0], [100]]))
    fbx.take("Take 001", [0, 1])
    files = {"a.fbx": fbx.text().encode(), "paint.png": PAINT, "private.txt": b"no picture"}
    for name, data in files.items():
        (folder / name).write_bytes(data)
    character = read(folder / "a.fbx")
    for name in files:  # saving needs none of them
        (folder / name).unlink()
    return character


@pytest.mark.parametrize(
    "settings",
    [Z_UP | {"UnitScaleFactor": 2.54}, {"CoordAxisSign": -1}],
    ids=["z-up inches", "left-handed"],
)
def test_pivots_orders_inherit_modes_and_uneven_or_mirrored_scales(reread, tmp_path, settings):
    chance, fbx, parent = np.random.default_rng(0), Fbx(**settings), 0
    keys = "Lcl_Translation Lcl_Rotation PreRotation PostRotation RotationOffset RotationPivot"
    for order in range(6):
        values = {key: chance.uniform(-60, 60, 3) for key in keys.split()}
        values |= {key: chance.uniform(-9, 9, 3) for key in ("ScalingOffset", "ScalingPivot")}
        values |= {"Lcl_Scaling": chance.uniform(0.7, 1.4, 3) * chance.choice([-1, 1], 3)}
        mode = (1, 1, 0, 1, 2, 1)[order]
        parent = fbx.node(f"bone{order}", parent, RotationOrder=order, InheritType=mode, **values)
    filed = reread(fbx.text(), "a.fbx")
    character = rescaled(filed, 0.1)
    clip = wiggle(character.skeleton, joints=[0, 1, 2, 4])
    save(character := with_clip(character, "new", clip), tmp_path / "b.fbx")
    result = read(tmp_path / "b.fbx")
    assert result._origin.layout.joints == filed._origin.layout.joints
    assert np.array_equal(result._origin.layout.tree.basis, filed._origin.layout.tree.basis)
    assert_plays_alike(character, rescaled(result, 0.1), "new")


def test_the_file_is_kept_and_gains_a_take(dressed, tmp_path):
    clip = wiggle(dressed.skeleton, 9, fps=60.0, joints=[0, 1])
    clip = replace(clip, labels={"loop": 1.0}, making=Making("direct", 0.5))
    character = with_clips(dressed, {"Take 001": clip, "wave": clip})
    save(character, path := tmp_path / "b.fbx")
    result, filed = read(path), opened(path)
    assert (list(result.clips), result.default_clip) == (
        ["wave_original", "Take 001", "wave"],
        "wave",
    )
    assert_plays_alike(character, result, "wave")
    assert (result.clips["wave"].making, result.clips["wave"].loops) == (("direct", 0.5), True)
    assert np.array_equal(result.clips["wave_original"].rotations, dressed.clips["wave"].rotations)
    assert stated(filed.section("GlobalSettings"))["TimeMode"] == [3]  # 60 fps
    assert value_of(filed.section("Takes"), "Current") == "wave"
    assert stated(filed[named(filed, "Model", "upper")])["MaxHandle"] == [7]
    geometry = filed[named(filed, "Geometry", "body")]
    assert array_of(row_of(geometry, "PolygonVertexIndex")).tolist() == [0, 1, 2, -4, 1, 4, 5, -3]
    assert result.meshes[0].material.texture == PAINT
    assert b"no picture" not in path.read_bytes()
    # What only the file's own take moves is held, and only the limits that are passed are lifted.
    assert len(filed.below(named(filed, "Model", "tip"), "AnimationCurveNode")) == 3
    assert np.allclose(result.clips["wave"].weights, 0.25)
    hinge = stated(filed[named(filed, "Model", "lower")])
    assert (hinge["RotationMinX"], hinge["RotationMaxZ"]) == ([0], [1])
    # A bone that moves is not bound just at its parent's tip, where Blender would fix it.
    upper, lower = (skin_binds(filed)[named(filed, "Model", name)] for name in ("upper", "lower"))
    assert 1e-4 < abs(upper[0, 3] - lower[0, 3]) < 2e-3

    # From the binary file now: the same nodes, with no meshes and only what is newer still.
    again = replace(result.clips["wave"], weights=np.linspace([0], [1], 9, dtype=np.float32))
    save(with_clip(result, "again", again), path := tmp_path / "c.fbx", animation_only=True)
    bare, filed = read(path), opened(path)
    assert (list(bare.clips), bare.meshes, bare.skeleton.names) == (
        ["again"],
        (),
        result.skeleton.names,
    )
    assert np.allclose(played(bare).translations, played(character).translations, atol=2e-5)
    assert not any(map(filed.ranked, ("Material", "Texture", "Video")))
    assert bare.clips["again"].morphed == again.morphed
    assert np.allclose(bare.clips["again"].weights, again.weights)
    assert [row.values for row in rows_of(filed.section("Takes"), "Take")] == [["again"]]


def test_new_vertices_weights_and_shapes_go_into_the_files_own_geometry(dressed, tmp_path):
    (mesh,), fold = dressed.meshes, ("body", "fold")
    a, b, c = mesh.triangles[0]
    step = Refinement(6, np.array([[a, b, c]]), np.array([[0.5, 0.25, 0.25]]))
    mesh = _grown(mesh, np.vstack([[[a, b, 6], [b, c, 6], [c, a, 6]], mesh.triangles[1:]]), step)
    weights, bones = np.tile([0.7, 0.3], (7, 1)), np.tile([0, 1], (7, 1))
    morphs = {**mesh.morphs, fold: Morph(np.outer(np.arange(7) == 6, [0.0, 0.1, 0.0]))}
    mesh = replace(mesh, weights=weights, bones=bones, morphs=morphs)
    own = dressed.clips["wave"]
    own = replace(own, morphed=(*own.morphed, fold), weights=own.weights * np.float32([1, 0.5]))
    character = replace(dressed, meshes=(mesh,), clips=LazyClips(["wave"], lambda _: own))
    character = with_clip(character, "new", wiggle(dressed.skeleton))
    save(character, path := tmp_path / "b.fbx")
    result, filed = read(path), opened(path)
    for name in ("wave", "new"):
        assert_same_points(skinned(character, name), skinned(result, name))
    geometry = filed[named(filed, "Geometry", "body")]
    corners = array_of(row_of(geometry, "PolygonVertexIndex"))
    assert (corners[:4].tolist(), len(corners)) == ([1, 4, 5, -3], 4 + 4 * 3)
    lightmap = array_of(row_of(rows_of(geometry, "LayerElementUV")[1], "UV")).reshape(-1, 2)
    assert np.array_equal(lightmap[:4], LIGHTMAP[4:])
    assert np.allclose(lightmap[corners == ~6], [0.5, 0.25, 0.25] @ LIGHTMAP[:3])


def test_one_of_two_people_with_a_root_bone_and_a_prop(tmp_path):
    fbx = people("ann:", "bob:")
    fbx.settings |= {"UnitScaleFactor": 0.9, "CoordAxis": 2, "FrontAxis": 0, "FrontAxisSign": -1}
    (tmp_path / "a.fbx").write_text(fbx.text())
    bob = with_root_bone(jostle.load(f"{tmp_path}/a.fbx#bob"))[0]
    box = Prop(
        (prop_mesh("box", SQUARE[:3] / 100, np.array([[0, 1, 2]]), Material()),), [1.0, 2.0, 3.0]
    )
    bob = with_clip(replace(bob, props={"box": box}), "new", wiggle(bob.skeleton, joints=[0, 1, 2]))
    save(bob, path := tmp_path / "b.fbx")
    result = jostle.load(path)
    assert result.skeleton.names == bob.skeleton.names
    for name in ("glide", "new"):
        assert np.allclose(
            played(result, name).translations, played(bob, name).translations, atol=2e-5
        )
    hips, root = (result._origin.layout.joints[name] for name in bob.skeleton.names[1::-1])
    assert hips.values == bob._origin.layout.joints[hips.name].values
    assert not any(np.any(root.values.get(n, 0)) for n in ("Lcl Translation", "Lcl Rotation"))
    filed = opened(path)
    assert "jostle_events" in stated(filed[named(filed, "Model", "root")])
    assert np.allclose(result.props["box"].translations, [[1, 2, 3]])

    sheared = replace(bob._origin.layout, stretches=bob._origin.layout.stretches * [1, 2, 1])
    bob = with_clip(bob, "touch", replace(bob.clips["new"], making=Making("contact")))
    with pytest.raises(JostleError, match="scaled unevenly"):
        save(replace(bob, _origin=replace(bob._origin, layout=sheared)), tmp_path / "c.fbx")


FBX_6 = """; FBX 6.1.0 project file
FBXHeaderExtension: {\nFBXVersion: 6100\n}
Objects: {
Model: "Model::bone", "Limb" {
Properties60: {
Property: "Lcl Translation", "Lcl Translation", "A+",0,3,0
Property: "Lcl Scaling", "Lcl Scaling", "A+",2,2,2
Property: "PreRotation", "Vector3D", "",0,0,90
Property: "RotationOrder", "enum", "",4
}\n}
Model: "Model::body", "Mesh" {
Properties60: {\nProperty: "Lcl Rotation", "Lcl Rotation", "A+",30,0,0\n}
Vertices: 0,0,0,9,0,0,0,9,0\nPolygonVertexIndex: 0,1,-3\n}
Deformer: "Deformer::skin", "Skin" {\n}
Deformer: "SubDeformer::cluster", "Cluster" {
Indexes: 0,1,2\nWeights: 1,1,1
Transform: 1,0,0,0,0,1,0,0,0,0,1,0,0,-3,0,1\nTransformLink: 1,0,0,0,0,1,0,0,0,0,1,0,0,3,0,1\n}
GlobalSettings: {\nProperties60: {
Property: "UpAxis", "int", "",2\nProperty: "FrontAxis", "int", "",1
Property: "FrontAxisSign", "int", "",-1\nProperty: "CoordAxis", "int", "",0
Property: "UnitScaleFactor", "double", "",2.54
}\n}\n}
Connections: {
Connect: "OO", "Model::bone", "Model::Scene"\nConnect: "OO", "Model::body", "Model::Scene"
Connect: "OO", "Deformer::skin", "Model::body"
Connect: "OO", "SubDeformer::cluster", "Deformer::skin"
Connect: "OO", "Model::bone", "SubDeformer::cluster"\n}
"""


def test_an_fbx_6_is_restated_on_its_own_nodes(reread, tmp_path):
    old = reread(FBX_6, "a.fbx")
    save(character := with_clip(old, "new", wiggle(old.skeleton)), tmp_path / "b.fbx")
    result = read(tmp_path / "b.fbx")
    before, after = old._origin, result._origin
    assert after.layout.joints == before.layout.joints
    assert np.allclose(after.layout.tree.basis, before.layout.tree.basis)
    assert np.allclose(after.parts[0].placing, before.parts[0].placing)
    filed = opened(tmp_path / "b.fbx")
    assert stated(filed[named(filed, "Model", "body")])["Lcl Rotation"] == [30, 0, 0]
    assert row_of(filed.section("Documents"), "Document").id not in filed  # or the SDK loses one
    assert_same_points(skinned(character, "new"), skinned(result, "new"))


def test_text_is_given_the_types_of_a_binary_file():
    text = """FBXHeaderExtension: {\r\nFBXVersion: 7500 ; a "comment" {\r\n}
    Objects: { Model: 5, "Model::a &quot;b&quot;::c", "Null" { Shading: Y
    P: "n", "Number", "", "A",1\nP: "t", "KTime", "Time", "",2\nP: "e", "enum", "", "",3
    KeyAttrDataFloat: *2 { a: 1065353216,\n0 } Vertices: *2 { a: 1,-1.#INF }
    Content: , "YWJj", "ZA==" } }"""
    sections, version = binary_records(b"".join(encoded(*text_records(text.encode()))))
    (model,) = rows_of(sections[-1])
    assert (version, model.values[1]) == (7500, 'a "b"::c\0\1Model')
    numbers = [model.values[0], *(row.values[4] for row in rows_of(model, "P"))]
    assert list(map(type, numbers)) == [np.int64, float, np.int64, int]
    assert array_of(row_of(model, "KeyAttrDataFloat")).tolist() == [1, 0]
    assert array_of(row_of(model, "Vertices")).tolist() == [1, -np.inf]
    assert (value_of(model, "Content"), value_of(model, "Shading")) == (b"abcd", b"CY")


@pytest.mark.filterwarnings("ignore::jostle._core.errors.JostleWarning")
@pytest.mark.parametrize("is_binary", [True, False])
def test_damaged_records_are_saved_or_refused_in_one_line(dressed, tmp_path, is_binary):
    origin, chance, outcomes = dressed._origin, random.Random(0), set()
    whole = b"".join(encoded(*text_records(origin.data))) if is_binary else origin.data
    character = with_clip(dressed, "new", wiggle(dressed.skeleton))
    for turn in range(40):
        data = bytearray(whole[: chance.randrange(len(whole))] if turn % 8 == 0 else whole)
        for _ in range(3):
            data[chance.randrange(len(data))] = chance.choice(b'\0\1\x7f\xff\n {}*":,-9')
        damaged = replace(character, _origin=replace(origin, data=bytes(data)))
        try:
            save(damaged, tmp_path / "b.fbx", animation_only=turn % 2 == 1)
            outcomes.add("saved")
        except FormatError as error:
            outcomes.add(str(error)[:20] if str(error).isprintable() else "")
    assert outcomes == {"saved", "a.fbx: it is damaged"}
