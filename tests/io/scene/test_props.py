"""Props and events through a glTF file and back."""

import json
from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle import Curve, Event, JostleError, JostleWarning, Prop, Scene, Shot, Timeline
from jostle._body.props.small_props import box
from jostle._core import quat
from jostle._core.prop import corners_at, placed
from jostle._core.transform import transformed
from jostle._io.scene.props import props_in
from tests.io.gltf.test_validator import errors  # noqa: F401
from tests.io.scene.casts import assert_alike, json_of, rewritten, strip
from tests.io.scene.sets import PATH, TIMES, peopled, things
from tests.show.viewer.subjects import flag
from tests.show.viewer.test_view_command import run


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets")
    for name, scene in {"none": things(), "one": peopled(), "three": peopled(3)}.items():
        jostle.save(scene, folder / f"{name}.glb")
    return folder


def assert_props_alike(found, expected):
    for one, other in zip(found.values(), expected.values(), strict=True):
        np.testing.assert_allclose(corners_at(one, TIMES), corners_at(other, TIMES), atol=1e-4)


@pytest.mark.parametrize("name", ["none", "one", "three"])
def test_everything_comes_back(files, name):
    scene = {"none": things(), "one": peopled(), "three": peopled(3)}[name]
    found = jostle.load_scene(files / f"{name}.glb")
    assert (list(found.cast), list(found.props)) == (list(scene.cast), list(scene.props))
    assert (found.timelines, found.shot, found.duration_s) == (scene.timelines, scene.shot, 2.5)
    assert_alike(found, scene)
    assert_props_alike(found.props, scene.props)
    assert [each.scenery for each in found.props.values()] == [True, False, False]
    for one, other in zip(found.props["ball"].meshes, scene.props["ball"].meshes, strict=True):
        assert vars(one.material) == vars(other.material)
        assert np.array_equal(one.triangles, other.triangles)


def test_engines_get_plain_valid_nodes_in_one_animation(files, errors, tmp_path):  # noqa: F811
    jostle.save(things(), tmp_path / "bare.gltf", animation_only=True)
    assert errors([files / "none.glb", files / "one.glb", tmp_path / "bare.gltf"]) == [set()] * 3
    root = json_of(files / "none.glb")
    (animation,) = root["animations"]
    keys = {
        (root["nodes"][each["target"]["node"]]["name"], each["target"]["path"]): root["accessors"][
            animation["samplers"][each["sampler"]]["input"]
        ]["count"]
        for each in animation["channels"]
    }
    assert keys == {("ball", "translation"): 61, ("ball", "rotation"): 61, ("box", "scale"): 6}


def test_meshes_of_nobody_are_props_without_any_notes(files, tmp_path):
    def carry(root):
        strip(root)
        tops = root["scenes"][0]["nodes"]
        parent = {"translation": [0, 1, 0], "rotation": [0, 1, 0, 0], "scale": [2, 2, 2]}
        root["nodes"].append(parent | {"children": [tops.pop(-2)]})
        tops.append(len(root["nodes"]) - 1)

    found = jostle.load_scene(rewritten(files / "three.glb", tmp_path / "plain.glb", carry))
    assert (len(found.cast), found.timelines, found.shot) == (3, {}, None)
    _, ball, crate = found.props.values()
    assert ball.fps == crate.fps == 24
    expected = corners_at(things().props["ball"], TIMES) * (-2, 2, -2) + np.array([0, 1, 0])
    np.testing.assert_allclose(corners_at(ball, TIMES), expected, atol=1e-4)


def test_props_are_lowered_with_a_cast_that_floats(tmp_path):
    scene = peopled(2)
    cast = {name: transformed(each, shift=(0, 3, 0)) for name, each in scene.cast.items()}
    props = {"ball": placed(scene.props["ball"], PATH + np.array([0, 3, 0]))}
    jostle.save(Scene("high", cast, props), tmp_path / "high.glb")
    found = jostle.load_scene(tmp_path / "high.glb")
    np.testing.assert_allclose(found.props["ball"].translations, PATH, atol=0.02)


def test_a_rigid_mesh_of_another_format_moves_with_its_joint():
    sign, none = flag(), np.zeros(0, int)
    rise = np.array([[(0, 0, 0)], [(0, 2, 0)]], np.float32)
    clip = jostle.Clip(1.0, none, quat.identity(2, 0), np.array([0]), rise)
    raw = replace(sign, meshes=(replace(sign.meshes[0], rigid=True),), clips={"rise": clip})
    assert props_in(raw, {0}, None) == {}
    corners = corners_at(props_in(raw, set(), None)["pole"], np.array([0.5]))
    np.testing.assert_allclose(corners[0, [0, -1]], [(-0.2, 1, 0), (0.2, 2, 0)], atol=1e-6)


def test_names_that_two_files_share_are_told_apart(files):
    both = jostle.load_scene(files / "one.glb", files / "one.glb")
    assert list(both.props) == ["pitch", "ball", "box", "pitch_2", "ball_2", "box_2"]
    assert both.timelines["ann_2"] == both.timelines["ann"]
    assert list(both.cast) == ["ann", "ann_2"]


VERSION_1 = """{"version": 1, "shot": {"angle_deg": 10, "elevation_deg": 20, "frame": ["ball"],
"margin_m": 1}, "timelines": {"ball": {"events": [{"kind": "signal", "label": "wave", "start_s": 1,
"end_s": 2, "why": "is free", "intensity": 1}], "curves": [{"label": "confidence", "times_s": [0],
"values": [50], "threshold": null, "limits": [0, 100]}]}}}"""


def _noted(files, tmp_path, text):
    def change(root):
        root["scenes"][0]["extras"] = {"jostle": json.loads(text)}

    return jostle.load_scene(rewritten(files / "none.glb", tmp_path / "noted.glb", change))


def test_version_1_opens_and_a_newer_one_is_refused(files, tmp_path):
    found = _noted(files, tmp_path, VERSION_1)
    told = Timeline((Event("signal", "wave", 1, 2, "is free"),), (Curve("confidence", [0], [50]),))
    assert (found.timelines, found.shot) == ({"ball": told}, Shot(10, 20, ("ball",), 1))
    with pytest.raises(JostleError, match=r"version 2.*upgrade jostle"):
        _noted(files, tmp_path, VERSION_1.replace('"version": 1', '"version": 2'))


@pytest.mark.parametrize(
    ("old", "new"),
    [('"signal"', "[]"), ('"end_s": 2', '"end_s": 0'), ("[50]", '"x"'), ('["ball"]', "7")],
)
def test_a_damaged_note_costs_only_itself(files, tmp_path, old, new):
    with pytest.warns(JostleWarning, match="1 of its notes"):
        found = _noted(files, tmp_path, VERSION_1.replace(old, new))
    told = found.timelines["ball"]
    assert len(told.events) + len(told.curves) + bool(found.shot) == 2


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Prop((), np.zeros((5, 2))), r"shape \(5, 2\)"),
        (lambda: Prop((), rotations=np.zeros(4)), "zero quaternion"),
        (lambda: Prop((), fps=0), "rate above 0"),
        (lambda: Event("wish", "x", 0, 1), "give one of interruptible"),
        (lambda: Event("note", "x", 0, np.nan), "no finite number"),
        (lambda: Curve("x", [1, 0], [0, 0]), "times in order"),
        (lambda: Shot(elevation_deg=120), "0 to 90"),
        (lambda: replace(peopled(), props={"ann": box()}), "a member and a prop"),
        (lambda: jostle.load_prop("builtin:sofa"), "choose football"),
    ],
)
def test_bad_values_are_refused_as_they_are_made(make, words):
    with pytest.raises(JostleError, match=words):
        make()


def test_a_model_becomes_a_prop_with_its_texture(tmp_path):
    jostle.save(transformed(flag(), scale=2.0, shift=(1, 0, 0)), tmp_path / "flag.glb")
    prop = jostle.load_prop(tmp_path / "flag.glb")
    jostle.save(Scene("x", {}, {"a": prop, "b": placed(prop, (0, 0, 1))}), tmp_path / "x.glb")
    assert len(json_of(tmp_path / "x.glb")["meshes"]) == 1
    found = jostle.load_scene(tmp_path / "x.glb").props["b"]
    assert found.meshes[0].material.texture == flag().meshes[0].material.texture
    corners = corners_at(found, np.zeros(1))[0, [0, -1]]
    np.testing.assert_allclose(corners, [(0.6, 0, 1), (1.4, 2, 1)], atol=1e-6)


def test_a_prop_is_never_taken_for_a_body(files):
    own = len(peopled().cast["ann"].meshes)
    assert len(jostle.load(files / "one.glb").meshes) == own
    assert len(jostle.load(f"{files / 'three.glb'}#cy").meshes) == own
    with pytest.raises(JostleError, match="no character 'ball'"):
        jostle.load(f"{files / 'three.glb'}#ball")
    with pytest.raises(JostleError, match="props and no character"):
        jostle.load(files / "none.glb")


def test_commands_on_props_alone(files, capsys):
    assert run("inspect", files / "none.glb", "--json") == 0
    report = json.loads(capsys.readouterr().out)
    assert [(each["name"], each["duration_s"]) for each in report["props"]] == [
        ("pitch", 0),
        ("ball", 2.5),
        ("box", 2.5),
    ]
    assert (report["joints"], report["timelines"][0]["events"]) == ([], 2)
    for command in (["check"], ["push", "analyse"]):
        assert run(*command, files / "none.glb") == 2
        assert "props and no character" in capsys.readouterr().err


def test_check_finds_the_same_with_untouched_props_as_without(capsys, tmp_path):
    aside = {"box": placed(things().props["box"], (0, 0, -9))}
    jostle.save(Scene("things", peopled(3).cast, aside), tmp_path / "props.glb")
    jostle.save(Scene("things", peopled(3).cast), tmp_path / "three.glb")
    reports = []
    for name in ("props.glb", "three.glb"):
        run("check", tmp_path / name, "--json")
        reports.append(json.loads(capsys.readouterr().out))
    assert reports[0]["findings"] == reports[1]["findings"]
    assert reports[0]["measures"] == pytest.approx(reports[1]["measures"] | {"in_set": 0.0})
    assert {each["character"] for each in reports[0]["findings"]} == {"ann", "bob", "cy"}


def test_wrinkling_keeps_the_set(files, tmp_path):
    assert run("wrinkle", files / "one.glb", "--all-places", "-o", tmp_path / "folded.glb") == 0
    found = jostle.load_scene(tmp_path / "folded.glb")
    assert found.timelines == peopled().timelines
    assert_props_alike(found.props, peopled().props)
