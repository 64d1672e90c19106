"""`jostle wrinkle`, `--wrinkles`, and the spec file's errors."""

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

import jostle
from jostle._api.wrinkles import wrinkle
from jostle._cli.main import app
from jostle._core.clip import sliced
from jostle._core.scene import Scene, played
from tests.cloth.sheet import REGION, sheet, spec_file
from tests.support.bodies import builtin

KNEE = "name: knee, joint: leftLowerLeg, length_m: 0.2, width_m: 0.2, wavelength_m: 0.1"


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def wrinkle_peak(clip):
    own = [i for i, (_, name) in enumerate(clip.morphed) if name.startswith("jostle_wrinkle_")]
    return clip.weights[:, own].max()


@pytest.fixture
def plain(tmp_path):
    character = sheet()
    clips = {
        "all": character.clips["squeeze"],
        "some": sliced(character.clips["squeeze"], slice(5)),
    }
    jostle.save(replace(character, clips=clips), tmp_path / "plain.glb")
    return tmp_path / "plain.glb"


def test_every_clip_is_baked_and_reported(plain, tmp_path):
    out, spec = tmp_path / "out.glb", spec_file(tmp_path, REGION)
    report = json.loads(run("wrinkle", plain, "-o", out, "--spec", spec, "--json").stdout)
    read = jostle.load(out)
    assert report["clips"] == ["all", "some"]
    assert [region["targets"] for region in report["regions"]] == [["jostle_wrinkle_mid"]]
    counts = [sum(len(m.positions) for m in c.meshes) for c in (read, jostle.load(plain))]
    assert report["vertices_added"] == counts[0] - counts[1]
    assert wrinkle_peak(read.clips["all"]) > wrinkle_peak(read.clips["some"]) > 0.2


def test_everyone_in_a_scene_is_wrinkled(tmp_path):
    walker = builtin("child")
    for end in (0.2, 1.0):  # the first is a clip that it has but does not play
        walker = jostle.retarget(builtin("walk"), walker, method="direct", end=end).character
    jostle.save(Scene("two", {"ann": walker, "bo": walker}), tmp_path / "two.glb")
    spec, out = spec_file(tmp_path, f"{KNEE}, around_deg: 180"), tmp_path / "out.glb"
    done = run("wrinkle", tmp_path / "two.glb", "-o", out, "--spec", spec, "--json")
    assert list(json.loads(done.stdout)["characters"]) == ["ann", "bo"]
    assert all(wrinkle_peak(played(each)) > 0.5 for each in jostle.load_scene(out).cast.values())


def test_retarget_and_batch_wrinkle_alike(tmp_path):
    spec, out = spec_file(tmp_path, f"{KNEE}, around_deg: 180"), tmp_path / "one.glb"
    shared = ["--method", "direct", "--end", 1, "--wrinkle-spec", spec]
    done = run("retarget", "builtin:walk", "builtin:child", "-o", out, "--json", *shared)
    assert json.loads(done.stdout)["wrinkles"]["regions"][0]["name"] == "knee"
    run("batch", "builtin:walk", "--onto", "builtin:child", "-o", tmp_path, "--jobs", 1, *shared)
    assert (tmp_path / "child" / "walk.glb").read_bytes() == out.read_bytes()
    assert wrinkle_peak(jostle.load(out).clips["walk"]) > 0.5


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("wrinkle builtin:average", "nothing to write"),
        ("wrinkle builtin:average -o out.bvh", "no mesh to wrinkle"),
        ("wrinkle builtin:average -o out.glb --max-active 0", "1 or more"),
        ("wrinkle builtin:average -o out.glb --cloth cape", "names no skinned mesh.*trousers"),
        ("wrinkle builtin:average -o out.glb --cloth hair", "there is no cloth at its knees"),
        ("wrinkle plain.glb -o out.glb", "not a humanoid.*give a spec"),
        ("wrinkle plain.glb --write-spec plain.glb", "input"),
        ("retarget builtin:walk builtin:child -o out.glb --wrinkles --animation-only", "mesh"),
    ],
)
def test_refusals_write_nothing(words, message, plain, monkeypatch):
    monkeypatch.chdir(plain.parent)
    with pytest.raises(jostle.JostleError, match=message):
        run(*words.split())
    assert list(plain.parent.iterdir()) == [plain]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (REGION, r"regions\[1\].name: an earlier region"),
        (KNEE, r"regions\[1\].joint: sheet has no role or joint 'leftLowerLeg'"),
        (f"{KNEE}, spread: out", "give even, start, end, both or middle"),
        (f"{KNEE}, hieght: 2", "nearest: 'height'"),
        (KNEE.replace("0.1", "-1"), "give metres from"),
        (REGION.replace("mid,", "b,").replace("0.05", "5"), "would have 0.06 waves"),
    ],
)
def test_a_wrong_spec_names_its_line(second, message, tmp_path):
    with pytest.raises(jostle.JostleError, match=f"spec.yaml: line 4: .*{message}"):
        wrinkle(sheet(), spec=spec_file(tmp_path, REGION, second))
