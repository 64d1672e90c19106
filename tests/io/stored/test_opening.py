"""What release 0.1.0 stored opens whole. `write_samples.py` says how each sample was made."""

import csv
import gzip
import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
import yaml

import jostle
from jostle._agents.protocol import converse
from jostle._apps.batch import worker
from jostle._apps.batch.state import opened_state
from jostle._apps.pucks.replay_file import encode_replay, read_replay
from jostle._apps.study.design.conditions import stimuli_of
from jostle._apps.study.design.folder import open_study
from jostle._apps.study.design.manifest import read_manifest
from jostle._apps.study.design.settings import settings_digest
from jostle._cloth.spec_file import read_spec
from jostle._io.edits_file import read_edits
from jostle._io.map_file import read_map
from jostle._io.read import read
from jostle._judge.check.limits import read_limits
from jostle.agents import World
from jostle.push import load_model, load_reactions
from jostle.stage import tell
from tests.apps.batch.conftest import _WorkerHere
from tests.apps.batch.support import batch, command
from tests.support.bodies import builtin, clip_of

pytestmark = pytest.mark.filterwarnings("error::jostle.JostleWarning")


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("0.1.0"), tmp_path / "copy"))


def stored(name):
    text = Path(name).read_text("utf-8")
    return json.loads(text) if name.endswith(".json") else yaml.safe_load(text)


def assert_holds(found, wanted, place=""):
    """Every stored value is there. Keys may have been added since."""
    if isinstance(wanted, dict):
        for key in wanted.keys() - {"version"}:
            assert_holds(found[key], wanted[key], f"{place}.{key}")
    elif isinstance(wanted, list):
        for index, (one, other) in enumerate(zip(found, wanted, strict=True)):
            assert_holds(one, other, f"{place}[{index}]")
    else:
        assert found == (pytest.approx(wanted) if isinstance(wanted, float) else wanted), place


def gltf_of(name):
    data = Path(name).read_bytes()
    return json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])


def assert_marked(clip, mark):
    assert (clip.fps, clip.frames) == (mark["fps"], mark["frames"]) == (10, 11)
    assert_holds([asdict(touch) for touch in clip.touches], mark.get("touches", []))


def test_a_map():
    take = read("mocap/clap.bvh")
    roles = read_map("map.yaml", take).roles
    names = {role: None if j is None else take.skeleton.names[j] for role, j in roles.items()}
    assert names == stored("map.yaml")["roles"]
    assert jostle.load("mocap/clap.bvh", map="map.yaml").humanoid.roles["hips"] == roles["hips"]


def test_edits():
    edits = read_edits("edits.yaml")
    assert_holds([each.model_dump() for each in edits.touches], stored("edits.yaml")["touches"])
    assert list(edits.not_body) == ["Cape", "Backpack*"]


def test_limits():
    assert_holds(read_limits("limits.yaml").model_dump(), stored("limits.yaml"))


def test_a_model_of_what_viewers_notice():
    assert_holds(load_model("model.yaml").model_dump(), stored("model.yaml"))


def test_the_notes_on_an_animation():
    clip = clip_of(jostle.load("clip.glb"))
    assert_marked(clip, gltf_of("clip.glb")["animations"][0]["extras"]["jostle"])
    assert {clip.touches[0].limb, clip.touches[0].surface} == {"left hand", "right hand"}


def test_a_scene_with_its_members_props_timelines_and_shot():
    scene = jostle.load_scene("scene.glb")
    marks = gltf_of("scene.glb")["animations"][0]["extras"]["jostle"]["cast"]
    assert list(scene.cast) == ["ann", "bob"]
    for name, member in scene.cast.items():
        assert_marked(clip_of(member), marks[name])
        assert set(member.skeleton.names) == set(builtin("average").skeleton.names)
    assert clip_of(scene.cast["ann"]).touches
    box = scene.props["box"]
    assert (box.fps, box.translations[:, 1]) == (10, pytest.approx(np.linspace(0.1, 1.1, 11)))
    (event,), (curve,) = scene.timelines["ann"].events, scene.timelines["ann"].curves
    assert event == jostle.Event("emotion", "hope", 0.0, 1.0, "the goal is open", intensity=0.6)
    assert (curve.label, list(curve.values), curve.threshold) == ("confidence", [55, 85], 40)
    assert scene.shot == jostle.Shot(angle_deg=70, elevation_deg=15, frame=("ann",), margin_m=0.5)


def test_a_batch_goes_on_over_its_own_results(monkeypatch):
    line = json.loads(Path("batch/.jostle-batch/state.jsonl").read_text().splitlines()[-1])
    with opened_state(Path("batch")) as state:
        assert_holds(asdict(state.made[line.pop("output")]), line)
    monkeypatch.setattr(worker, "worker_for", _WorkerHere)
    summary = Path("batch/summary.csv").read_bytes()
    words = "mocap --onto builtin:thin --format bvh --method direct --jobs 1 -o batch"
    assert (batch(words)[0], batch(words)[1]["up_to_date"]) == (0, 1)
    assert [path.read_bytes() for path in Path("batch").glob("*-old-*")] == [summary]


def test_a_reaction_index():
    library = load_reactions("reactions.json")
    picked = library.pick(level=2, direction_deg=90)
    assert (picked.file, picked.level, picked.direction_deg) == ("side.glb", 2.02, 90)
    library.save("again.json")
    assert_holds(stored("again.json"), stored("reactions.json"))


def test_a_body():
    body = jostle.load("body.json")
    assert body.humanoid.height_m == pytest.approx(1.72, abs=0.005)
    assert set(body.skeleton.names) >= set(stored("body.json")["joints"])
    assert body.meshes


def test_a_wrinkle_spec():
    regions = read_spec("wrinkles.yaml", builtin("average")).placements
    assert_holds([asdict(each) for each in regions], stored("wrinkles.yaml")["regions"])


def test_the_agents_protocol_and_a_saved_run():
    replies = [json.loads(line) for line in Path("replies.jsonl").read_bytes().splitlines()]
    today = converse(Path("requests.jsonl").read_bytes().splitlines())
    assert_holds([json.loads(line) for line in today], replies)
    events = World.restore(replies[-2]["saved"]).step(3)
    assert_holds([asdict(each) for each in events], replies[-1]["events"])


def test_a_scene_file_tells_its_trace():
    assert_holds(tell("throw.yaml").as_json(), stored("trace.json"))


def test_a_replay():
    again = encode_replay(read_replay("scene-full.pucks"))
    files = (again, Path("scene-full.pucks").read_bytes())
    assert_holds(*(json.loads(gzip.decompress(data)) for data in files))


def test_a_design_and_the_manifest_of_its_stimuli():
    design, manifest = open_study(Path("study")).design, read_manifest(Path("study/manifest.json"))
    assert (design.title, list(design.factors)) == ("Rating short videos", ["method", "scene"])
    assert_holds(manifest.model_dump(), stored("study/manifest.json"))
    settings = {key: settings_digest(design, each) for key, each in stimuli_of(design).items()}
    assert settings == {key: entry.settings for key, entry in manifest.stimuli.items()}


def test_a_database_of_simulated_answers():
    assert command("study export study/answers.sqlite -o again.csv")[0] == 0
    again, before = (
        list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines()))
        for name in ("again.csv", "study/answers.csv")
    )
    assert [row["value"] for row in again] == ["2", "7", "4", "5"]
    assert_holds(again, before)
