"""Sets from files, props in a motion's own file, and results that are saved with props."""

import pickle
import warnings
from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle import JostleError
from jostle._api.world import in_set, props_of, props_with
from jostle._core.character import body_meshes
from jostle._core.prop import placed
from jostle._io.performer import as_performer
from tests.io.fbx_files import Fbx
from tests.io.figures import BONES, NODES, stick, stick_bvh, stick_vrm
from tests.io.files import node_matrices, turn, unpack
from tests.io.gltf.test_validator import errors  # noqa: F401
from tests.support.boxes import CUBE, QUADS, add_box, corners, extent, obj_text

TABLE = corners((0.4, 0, 0.2), (1.0, 0.7, 0.6))
STEP = corners((-0.3, 0, -0.2), (0.3, 0.4, 0.4))
Z_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


def standing(skinned=True):
    gltf = stick(skinned)
    gltf.animate("nod", (NODES["head"], "rotation", [0, 1], [turn(0, 0, 0), turn(20, 0, 0)]))
    return gltf


def test_a_gltf_set_has_a_prop_for_each_node_even_under_an_uneven_scale(tmp_path):
    gltf = stick()
    shelf = add_box(gltf, "shelf", CUBE, scale=[3, 1, 1], translation=[0, 1, 0])
    book = add_box(gltf, "book", CUBE, shelf, rotation=turn(0, 0, 40), translation=[1, 0, 0])
    lift = add_box(gltf, "lift", CUBE)
    gltf.animate("rise", (lift, "translation", [0, 1], [[0, 0, 0], [0, 2, 0]]))
    world = jostle.load_world(gltf.write(tmp_path / "set.glb"), "builtin:crate")
    assert (list(world.props), world.cast) == (["shelf", "book", "lift", "crate"], {})
    matrix = node_matrices(gltf.nodes)[book]
    exact = CUBE @ matrix[:3, :3].T + matrix[:3, 3]
    np.testing.assert_allclose(extent(world.props["book"]), [exact.min(0), exact.max(0)], atol=1e-5)
    assert extent(world.props["lift"], -1)[:, 1] == pytest.approx([2, 3])
    with pytest.raises(JostleError, match="input"):
        jostle.save(world, tmp_path / "set.glb", overwrite=True)


def test_an_fbx_set_has_the_units_and_axes_that_it_states(tmp_path):
    fbx = Fbx(UpAxis=2, FrontAxis=1, FrontAxisSign=-1)
    fbx.mesh("table", points=100 * TABLE @ Z_UP, faces=QUADS.tolist())
    lift = fbx.mesh("lift", points=100 * CUBE, faces=QUADS.tolist())[0]
    fbx.take("rise", [0, 1], (lift, "Lcl Translation", [[0, 0, 0], [0, 0, 200]]))
    (tmp_path / "set.fbx").write_text(fbx.text())
    props = props_of(tmp_path / "set.fbx")
    np.testing.assert_allclose(extent(props["table"]), TABLE[[0, -1]], atol=1e-6)
    assert extent(props["lift"], -1)[:, 1] == pytest.approx([2, 3])


@pytest.mark.parametrize("skinned", [True, False])
def test_a_motions_loose_meshes_are_its_props_and_not_its_skin(tmp_path, skinned):
    gltf = standing(skinned)
    table = add_box(gltf, "table", TABLE)
    add_box(gltf, "ground", corners((-5, -0.1, -5), (5, 0, 5)))
    add_box(gltf, "helper", corners((-0.5, -1.2, -0.5), (0.5, 1.2, 0.5)))
    if skinned:
        add_box(gltf, "sword", CUBE / 9, NODES["leftHand"])
    head = NODES["head"], "rotation", [0, 1], [turn(0, 0, 0), turn(0, 20, 0)]
    gltf.animate("push", head, (table, "translation", [0, 1], [[0, 0, 0], [0, 0, 1]]))
    motion = jostle.load(gltf.write(tmp_path / "take.glb"))
    assert [mesh.name for mesh in body_meshes(motion)] == ["Body"] * skinned
    assert list(motion.props) == list(pickle.loads(pickle.dumps(motion.props)))
    assert list(motion.props) == ["table", "ground", "helper"]
    with pytest.warns(UserWarning, match="goes through 'helper'"):
        still, pushed = (props_with(motion, clip) for clip in ("nod", "push"))
    assert list(still) == ["table"]
    assert [extent(each["table"], -1)[0, 2] for each in (still, pushed)] == pytest.approx(
        [0.2, 1.2]
    )


def test_a_distant_backdrop_is_no_set(tmp_path):
    add_box(gltf := standing(), "backdrop", corners((-5, 0, -3.1), (5, 4, -3)))
    assert props_with(jostle.load(gltf.write(tmp_path / "take.glb")), "nod") == {}


def test_props_follow_a_take_that_is_in_centimetres_with_z_up(tmp_path):
    gltf = standing()
    add_box(gltf, "table", TABLE)
    scene = gltf.root["scenes"][0]
    top = {"children": scene["nodes"], "scale": [100] * 3, "rotation": turn(90, 0, 0)}
    scene["nodes"] = [gltf.add("nodes", top)]
    motion = as_performer(jostle.load(gltf.write(tmp_path / "take.glb")), "nod")
    np.testing.assert_allclose(extent(motion.props["table"]), TABLE[[0, -1]], atol=1e-5)


def test_the_furniture_round_a_bare_fbx_take_is_read_when_asked_for(tmp_path):
    fbx, nodes = Fbx(), {None: 0}
    for role, (parent, offset) in BONES.items():
        nodes[role] = fbx.node(
            role, nodes[parent], Lcl_Translation=tuple(100.0 * x for x in offset)
        )
    fbx.mesh("table", points=100 * TABLE, faces=QUADS.tolist())
    fbx.take("nod", [0, 1], (nodes["head"], "Lcl Rotation", [[0, 0, 0], [20, 0, 0]]))
    (tmp_path / "take.fbx").write_text(fbx.text())
    motion = jostle.load(tmp_path / "take.fbx")
    assert not motion.meshes
    np.testing.assert_allclose(
        extent(props_with(motion, "nod")["table"]), TABLE[[0, -1]], atol=1e-6
    )


@pytest.fixture
def judged(tmp_path):
    """A figure stands on the floor, and then for a while 40 cm higher."""
    gltf, heights = stick(), [[0, 0.95, 0]] * 2 + [[0, 1.35, 0]] * 2
    gltf.animate("up", (NODES["hips"], "translation", [0, 1, 1.1, 2], heights))
    motion = jostle.load(gltf.write(tmp_path / "take.glb"))

    def judge(*texts, motion=motion):
        paths = [tmp_path / f"set{number}.obj" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return in_set(props_of(paths), [motion])[0]

    return judge


@pytest.mark.parametrize(
    ("points", "message"),
    [
        (STEP * 100, r"in centimetres: it is 60 by 60 m and 40 m high .* set0\.obj#cm$"),
        (STEP * 1000, r"in millimetres: .*#mm$"),
        (STEP / 0.0254, r"in inches: .*#in$"),
        (STEP @ Z_UP * 100, r"in centimetres and has Z up: .*#cm,z-up$"),
        (TABLE * 100, r"in centimetres: .* stands on the floor by the take"),
        (TABLE @ Z_UP, r"has Z up: .*#z-up$"),
        (
            STEP + np.array([40, 0, 0]),
            r"nowhere near .* around \(40\.0, 0\.2, 0\.1\), 39\.7 m from",
        ),
    ],
    ids=range(7),
)
def test_a_set_in_another_space_is_refused_with_the_cause(judged, points, message):
    with pytest.raises(JostleError, match=message):
        judged(obj_text(thing=points))


def test_a_level_a_room_and_a_thing_passed_by_are_taken_as_they_are(judged):
    level = obj_text(ground=corners((-400, -1, -400), (400, 0, 400)), step=STEP)
    room = obj_text(inward=True, room=corners((-2, 0, -2), (2, 2.6, 2)))
    with warnings.catch_warnings(action="error"):
        for texts in ([level], [obj_text(step=STEP), room], [obj_text(cup=TABLE / 9 + (2, 0, 0))]):
            assert all(not each.translations.any() for each in judged(*texts).values())


@pytest.mark.parametrize("unit", [1, 100])
def test_a_set_may_have_the_numbers_of_a_bvh_in_centimetres(judged, tmp_path, unit):
    (tmp_path / "take.bvh").write_text(stick_bvh())
    motion = jostle.load(tmp_path / "take.bvh")
    table = judged(obj_text(table=TABLE * unit), motion=motion)["table"]
    np.testing.assert_allclose(extent(table), TABLE[[0, -1]], atol=0.02)


@pytest.fixture
def furnished(tmp_path):
    """Onto a character, a result with a table and with a lift that outlasts the clip."""
    (tmp_path / "set.obj").write_text(obj_text(table=TABLE, head=CUBE))
    props = props_of(tmp_path / "set.obj")
    props["head"] = placed(props["head"], np.outer(np.arange(21), (0, 0.1, 0)), fps=10)
    motion = jostle.load(standing().write(tmp_path / "take.glb"))
    return lambda body: replace(jostle.retarget(motion, body, method="direct"), props=props)


def test_a_result_is_saved_with_its_props(furnished, errors, tmp_path):  # noqa: F811
    big = stick()
    big.nodes[0]["scale"] = [100] * 3
    big.nodes[0]["translation"] = [0, 95, 0]
    (tmp_path / "c.bvh").write_text(stick_bvh())
    bodies = [big.write(tmp_path / "a.glb"), stick_vrm(0).write(tmp_path / "b.vrm")]
    outputs = []
    for path in [*bodies, tmp_path / "c.bvh"]:
        result = furnished(body := jostle.load(path))
        outputs += [tmp_path / f"{path.stem}_{each}.glb" for each in ("out", "keys", "scene")]
        jostle.save(result, outputs[-3])
        jostle.save(result, outputs[-2], animation_only=True)
        again, scene = jostle.load(outputs[-3]), jostle.load_scene(outputs[-3])
        assert again.skeleton.names == body.skeleton.names
        assert len(again.meshes) == len(body.meshes)
        with warnings.catch_warnings(action="ignore"):  # a scene is no avatar
            jostle.save(scene, outputs[-1])
        for props in (again.props, scene.props, jostle.load_scene(outputs[-1]).props):
            assert list(props) == ["table", "head_2"]  # a bone keeps its name
            np.testing.assert_allclose(extent(props["table"]), TABLE[[0, -1]], atol=1e-5)
            assert extent(props["head_2"], -1)[:, 1] == pytest.approx([1, 2])
        assert np.abs(again.props["table"].meshes[0].normals).max(axis=1).min() == 1
        assert "head_2" in [node.get("name") for node in unpack(outputs[-2])[0]["nodes"]]
    assert not any(errors(outputs))


def test_a_format_that_holds_no_props_says_so_and_the_set_is_never_replaced(furnished, tmp_path):
    result = furnished(jostle.load(stick().write(tmp_path / "body.glb")))
    with pytest.warns(
        UserWarning, match=r"cannot hold props, .* without table, head; save a \.glb"
    ):
        jostle.save(result, tmp_path / "out.bvh")
    jostle.save(jostle.load_world(tmp_path / "set.obj"), path := tmp_path / "set.glb")
    with pytest.raises(JostleError, match="input"):
        jostle.save(replace(result, props=props_of(path)), path, overwrite=True)
