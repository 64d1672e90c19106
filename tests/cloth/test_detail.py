"""Level of detail: the study's directions, the budget, fades, cameras and advice."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import jostle
from jostle._api.wrinkles import Camera, wrinkle
from jostle._cli.wrinkle import camera_of
from jostle._cloth.advice import judged
from jostle._cloth.bake import baked
from jostle._cloth.file_camera import filmed
from jostle._cloth.level_of_detail import faded
from jostle._core.clip import cut, poses
from jostle._io.read import read
from jostle._judge.perception.model import load_model
from jostle._judge.perception.wrinkles import bases
from tests.io.files import HEAD, Gltf, played, turn
from tests.show.viewer.test_view_command import run

MODEL = load_model().wrinkles
SIDE, WHITE, BLACK = Camera(), (0.8, 0.8, 0.8), (0.008, 0.008, 0.008)


@cache
def source(motion):
    body = jostle.load(f"builtin:{motion}")
    return replace(body, clips={motion: cut(body.clips[motion], fps=20)})


@cache
def wrinkled(motion):
    return wrinkle(source(motion))


def advice(motion="sit_up", camera=SIDE, cloth=WHITE, skin=(0.1, 0.05, 0.03)):
    fitted = wrinkled(motion)._fitted
    regions = tuple(replace(region, colour=cloth) for region in fitted.regions)
    fitted = replace(fitted, regions=regions, skin_colour=skin)
    return {row.region: row for row in judged(fitted, MODEL, camera, None, keep_all=True).advice}


def test_scores_follow_the_study():
    def belly(**changes):
        return advice(**changes)["belly"].score

    best = belly()
    assert best > belly(camera=Camera(angle_deg=45)) > 5 * belly(camera=Camera(angle_deg=0))
    assert best > 10 * belly(cloth=BLACK)
    assert best > belly(skin=None) > belly(skin=WHITE)
    knees = [advice(motion)["left_knee_back"].score for motion in ("sit_up", "walk", "kick")]
    assert knees[0] > knees[1] > 2 * knees[2]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"camera": Camera(angle_deg=0)}, "not in profile"),
        ({"cloth": BLACK}, "dark cloth"),
        ({"camera": Camera(distance_m=60)}, "small on screen"),
        ({"camera": Camera(position_m=(3, 1, 0), target_m=(9, 1, 0))}, "out of the picture"),
    ],
)
def test_advice_names_the_cause(changes, reason):
    row = advice(**changes)["belly"]
    assert row.verdict == "drop"
    assert reason in row.reason


def test_every_value_that_ships_is_marked_assumed():
    assert all(found == ["assumed"] for found in bases(MODEL).values())


def test_a_budget_is_never_exceeded_and_nothing_pops():
    random = np.random.default_rng(0)
    scores = random.uniform(size=(12, 5)).repeat(40, axis=0)
    heights = np.linspace(1, 2, len(scores))[:, None] * np.ones(5)
    gains = faded(MODEL.detail, scores, heights, 60.0, 2)
    assert np.count_nonzero(gains, axis=1).max() == 2
    assert np.count_nonzero(gains.max(axis=0) == 1) > 2
    assert np.abs(np.diff(gains, axis=0)).max() < 1.51 / (0.3 * 60)


def test_near_ties_do_not_flicker():
    scores = 0.5 + 0.03 * np.sin(np.arange(300)[:, None] / 20 + [0, np.pi])
    assert not np.ptp(faded(MODEL.detail, scores, np.ones((300, 2)), 60.0, 1), axis=0).any()


def test_baking_keeps_the_best_and_leaves_out_the_rest():
    whole, result = wrinkled("sit_up"), wrinkle(source("sit_up"), camera=SIDE, budget=2)
    assert "belly" in result.regions
    assert len(result.regions) < len(whole.regions)
    assert {row.region for row in result.advice if row.verdict != "drop"} == set(result.regions)
    assert any("over the budget" in row.reason for row in result.advice)
    clip = result.character.clips["sit_up"]
    names = np.array([name.split(".")[0] for _, name in clip.morphed])
    assert max(len(set(names[row > 0])) for row in clip.weights) == 2


def test_a_baked_loop_joins_up():
    judgement = judged(wrinkled("kick")._fitted, MODEL, SIDE, 2, keep_all=True)
    weights = baked(judgement.wrinkles, judgement.gains).clips["kick"].weights
    assert weights[0].any()
    assert weights[0] == pytest.approx(weights[-1], abs=0.01)


def test_live_weights_fade_when_the_camera_cuts_away():
    result = wrinkled("sit_up")
    pose = poses(result.character.skeleton, result.character.clips["sit_up"])[20]
    detail, cameras = result.detail(budget=3), [SIDE] * 5 + [Camera(distance_m=500)] * 40
    weights = np.array([detail.weights(pose, camera=each, dt_s=1 / 60) for each in cameras])
    assert len(set(result._fitted.driver.regions[weights[0] > 0])) == 3
    assert not weights[-1].any()
    assert weights[0][weights[0] > 0] == pytest.approx(result.weights(pose)[weights[0] > 0])
    assert np.abs(np.diff(weights, axis=0)).max() < 0.1 * weights.max()


def test_a_files_camera_moves_with_its_own_animation(tmp_path):
    gltf = Gltf()
    lens = {"type": "perspective", "perspective": {"yfov": np.pi / 2, "znear": 0.1}}
    flat = {"type": "orthographic", "orthographic": {"xmag": 4, "ymag": 2, "znear": 0, "zfar": 9}}
    dolly = {"name": "Dolly", "camera": gltf.add("cameras", lens), "rotation": turn(0, 90, 0)}
    gltf.root["scenes"][0]["nodes"].append(node := gltf.add("nodes", dolly))
    worn = gltf.add("nodes", {"name": "Worn", "camera": gltf.add("cameras", flat)})
    gltf.nodes[HEAD]["children"] = [worn]
    gltf.animate("nod", (HEAD, "rotation", [0, 1], [turn(0, 0, 0), turn(30, 0, 0)]))
    gltf.animate("track", (node, "translation", [0, 1], [[3, 1, 0], [5, 1, 0]]))
    body = read(gltf.write(tmp_path / "in.glb"))
    sight = filmed(Camera(name="Dolly"), body, body.clips["nod"])
    assert sight.eye_m[[0, -1], 0] == pytest.approx([3, 5])
    assert sight.axes[0, 2] == pytest.approx([-1, 0, 0])
    assert sight.half_height == pytest.approx(1)
    sight = filmed(Camera(name="Worn"), body, body.clips["nod"])
    head = played(body, "nod").translations[:, body.skeleton.names.index("Head")]
    assert sight.eye_m == pytest.approx(head)
    assert (sight.is_orthographic, sight.aspect) == (True, 2)
    with pytest.raises(jostle.JostleError, match="no camera 'Crane'; choose from Dolly, Worn"):
        filmed(Camera(name="Crane"), body, body.clips["nod"])


def test_the_camera_option():
    behind = Camera(angle_deg=180, distance_m=5, size_px=(640, 480))
    assert camera_of("back", 5, None, "640x480") == behind
    assert camera_of("-45,30", None, None, None) == Camera(angle_deg=-45, elevation_deg=30)
    assert camera_of("1,2,3,0,1,0", None, None, None).target_m == [0, 1, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--budget", "2"], "give one, such as --camera side"),
        (["--camera", "side", "--budget", "0"], "--budget 0 is out of range"),
        (["--camera", "1,2,3,4"], "target is no point"),
        (["--camera", "nan"], "angle is nan"),
        (["--camera", "side", "--size", "big"], "is no size"),
        (["--fov", "30"], "give --camera too"),
    ],
)
def test_bad_options_get_one_line(options, message, tmp_path, capsys):
    assert run("wrinkle", "builtin:average", "-o", tmp_path / "out.glb", *options) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_model_file_can_leave_nothing_worth_showing(tmp_path, capsys):
    jostle.save(source("walk"), tmp_path / "walk.glb")
    model = tmp_path / "model.yaml"
    points = "[{at: 0, share: 0, basis: measured}, {at: 90, share: 0.01, basis: measured}]"
    model.write_text(f"version: 1\nwrinkles:\n  angle:\n    points: {points}\n")
    options = ["--camera", "side", "--model", model, "--advise", "--json"]
    assert run("wrinkle", tmp_path / "walk.glb", "-o", tmp_path / "out.glb", *options) == 0
    report = json.loads(capsys.readouterr().out)
    assert {row["verdict"] for row in report["advice"]} == {"drop"}
    assert (report["basis"]["angle"], report["basis"]["speed"]) == (["measured"], ["assumed"])
    assert (report["regions"], report["vertices_added"]) == ([], 0)
    assert not any(mesh.morphs for mesh in read(tmp_path / "out.glb").meshes)
